//! How a session is doing, and how it ended.

use super::MAX_ATTENDEES;
use crate::net::{DialError, RefusalReason};
use crate::sim::{Mode, printable};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Where a session stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is reaching the host, or receiving the match.
    Joining,
    /// The match is running.
    Playing,
    /// The host has gone silent. The session is looking for it, or for a successor.
    Reconnecting {
        /// For how long it has looked.
        waited: Duration,
    },
    /// It is over. The last datagrams may still be on their way out.
    Ended(Result<Closure, SessionError>),
}

/// How a session ended well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Closure {
    /// This peer left.
    Left,
    /// The host ended the match.
    HostClosed,
}

/// Why a session could not start, or could not go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// No connection was made.
    #[error(transparent)]
    Dial(#[from] DialError),
    /// The host turned this guest away, or dropped it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The host went silent, and no successor could be reached.
    #[error(
        "the connection to the host was lost, and no successor could be reached. Check your network and join again"
    )]
    Lost,
    /// The host sent something that no honest host does.
    #[error("the host cannot be followed, as {0}")]
    BadHost(String),
    /// The thread that ran the match panicked.
    #[error("the match crashed. Please report it, with the message above")]
    Panicked,
    /// The game refused the rules.
    #[error("the rules cannot be played: {0}")]
    BadRules(String),
    /// A guest lists no attendees, or a peer more than [`MAX_ATTENDEES`].
    #[error("one machine brings 1 to {MAX_ATTENDEES} players, bots and spectators to a match")]
    Attendees,
    /// This peer's own players outnumber the game's seats.
    #[error("{players} players and bots were asked for, and this game has {seats} seats")]
    TooManyPlayers {
        /// How many there are.
        players: usize,
        /// How many fit.
        seats: usize,
    },
}

/// Why a host has no place for a guest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// There are not enough free seats.
    #[error(
        "the match is full, or has too few seats for your players. Wait for more, or join as a spectator"
    )]
    Full,
    /// There is no room for another connection.
    #[error("the match has as many players and spectators as it can take. Try again later")]
    Crowded,
    /// The host removed this guest.
    #[error("the host removed you from the match")]
    Kicked,
    /// The same identity connected again.
    #[error("you joined this match again from another place")]
    Replaced,
    /// The guest has the host's own key.
    #[error("you have the same identity as the host. Delete the identity file that was copied")]
    SameIdentity,
    /// The guest broke the protocol.
    #[error("the host dropped this connection, as {0}")]
    Misbehaved(String),
    /// The server has as many rooms as it allows.
    #[error("the server is full. Try again later, or join a room that is open already")]
    ServerFull,
    /// This address has opened as many rooms as it may.
    #[error("too many rooms were opened from your address. Leave one of them first")]
    TooManyRooms,
    /// The server takes no new guests.
    #[error("the server is shutting down. Try another one")]
    ShuttingDown,
    /// The server does not have the rule set asked for.
    #[error("the server does not have that rule set. Choose a built-in one")]
    UnknownRules,
    /// The room's simulation panicked.
    #[error("the match crashed on the server. Tell its operator")]
    Crashed,
    /// The match that the guest was in is over.
    #[error("the match ended while the connection was lost")]
    MatchOver,
    /// The server has no room of the name given, and was asked not to open one.
    #[error(
        "there is no such room on this server. It has closed, or the invite is mistyped: ask for a new one"
    )]
    NoSuchRoom,
    /// A room was asked of a host that is no dedicated server.
    #[error("this host plays one match, and has no rooms. Join it without naming a room")]
    NoRooms,
    /// The match has another mode or other rules than the guest asked for.
    #[error(
        "that match plays {rules} in {mode} mode, which is not what you asked for. Join it as it is, or open another room"
    )]
    OtherMatch {
        /// The title of its rules.
        rules: String,
        /// Its mode.
        mode: Mode,
    },
}

impl Refusal {
    pub(crate) fn malformed() -> Self {
        Self::Misbehaved("its request is malformed".to_owned())
    }

    /// The same, with a host's own words made safe to show.
    pub(super) fn printable(self) -> Self {
        match self {
            Self::Misbehaved(why) => Self::Misbehaved(printable(&why)),
            Self::OtherMatch { rules, mode } => Self::OtherMatch { rules: printable(&rules), mode },
            other => other,
        }
    }

    pub(crate) fn reason(&self) -> RefusalReason {
        match self {
            Self::Full => "full",
            Self::Crowded => "crowded",
            Self::Kicked => "kicked",
            Self::Replaced => "replaced",
            Self::SameIdentity => "same_identity",
            Self::Misbehaved(_) => "misbehaved",
            Self::ServerFull => "server_full",
            Self::TooManyRooms => "too_many_rooms",
            Self::ShuttingDown => "shutting_down",
            Self::UnknownRules => "unknown_rules",
            Self::Crashed => "crashed",
            Self::MatchOver => "match_over",
            Self::NoSuchRoom => "no_such_room",
            Self::NoRooms => "no_rooms",
            Self::OtherMatch { .. } => "other_match",
        }
    }
}

/// Why the state was not edited.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// This peer is a guest, or the mode is another.
    #[error("only the host of a match in server mode may edit its state")]
    NotAllowed,
    /// The game's `validate` refused the result.
    #[error("the edited state is not valid: {0}")]
    Invalid(String),
}
