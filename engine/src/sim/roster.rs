//! Who is in a match. Names are not state, so they never affect a checksum.

use super::{PeerId, Seat};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A player's name: short, and safe to print anywhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    /// The most characters in a name.
    pub const MAX_CHARS: usize = 24;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name with a number after it, shortened to make room.
    #[must_use]
    pub fn numbered(&self, number: usize) -> Self {
        self.with_suffix(&format!(" {number}"))
    }

    /// The name with a short ASCII text after it, shortened to make room.
    pub(crate) fn with_suffix(&self, suffix: &str) -> Self {
        Self(self.0.chars().take(Self::MAX_CHARS - suffix.len()).chain(suffix.chars()).collect())
    }

    /// What the engine calls its bots, counted from 1.
    #[cfg(feature = "net")]
    pub(crate) fn of_bot(number: usize) -> Self {
        Self("Bot".to_owned()).numbered(number)
    }
}

impl Default for Name {
    fn default() -> Self {
        Self("Player".to_owned())
    }
}

/// Why some text cannot be a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// It is empty or too long.
    #[error("a name needs 1 to {} characters", Name::MAX_CHARS)]
    Length,
    /// It could steer a terminal, or reverse the text around it.
    #[error("a name cannot hold control characters")]
    Control,
}

/// Whether a character moves the cursor, breaks the line or changes the direction of writing.
pub(crate) fn steers_text(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        if !(1..=Self::MAX_CHARS).contains(&text.chars().count()) {
            Err(NameError::Length)
        } else if text.contains(steers_text) {
            Err(NameError::Control)
        } else {
            Ok(Self(text.to_owned()))
        }
    }
}

impl TryFrom<String> for Name {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A player or a spectator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// The connection that they are on. Several players may share one.
    pub peer: PeerId,
    /// Their seat, or `None` for a spectator.
    pub seat: Option<Seat>,
    /// What they call themselves, with a number after it if it looks like another member's name.
    pub name: Name,
    /// False while their connection is lost and their seat is held for them.
    pub connected: bool,
}

/// Everyone in a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    pub(crate) host: PeerId,
    pub(crate) members: Vec<Member>,
}

impl Roster {
    /// The players and spectators, in the order in which they came.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The peer that hosts. It has no member if it is a dedicated server.
    pub fn host(&self) -> PeerId {
        self.host
    }

    /// Whoever is in `seat`.
    pub fn in_seat(&self, seat: Seat) -> Option<&Member> {
        self.members.iter().find(|member| member.seat == Some(seat))
    }

    /// The seats that `peer` owns.
    pub fn seats_of(&self, peer: PeerId) -> impl Iterator<Item = Seat> {
        self.members
            .iter()
            .filter(move |member| member.peer == peer)
            .filter_map(|member| member.seat)
    }
}
