//! The small types that name ticks, seats, peers and modes.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Add, AddAssign, Sub};

/// The most seats that a game may have.
pub const MAX_SEATS: usize = 32;

/// A moment in a match. Tick T is the state after T steps, and the entries that led to it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    crate::State,
)]
#[serde(try_from = "u64")]
pub struct Tick(pub u64);

impl Tick {
    /// Ticks from outside are refused past this, 145 years at the highest rate, so sums never wrap.
    pub(crate) const LIMIT: u64 = 1 << 40;

    /// The number of ticks from `earlier` to this one, or 0 if that is later.
    pub const fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// The ticks after this one, up to and including `last`.
    pub fn through(self, last: Self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.0 + 1..=last.0).map(Self)
    }
}

impl TryFrom<u64> for Tick {
    type Error = &'static str;

    fn try_from(number: u64) -> Result<Self, Self::Error> {
        if number <= Self::LIMIT { Ok(Self(number)) } else { Err("no match has such a tick") }
    }
}

impl Add<u64> for Tick {
    type Output = Self;
    fn add(self, ticks: u64) -> Self {
        Self(self.0 + ticks)
    }
}

impl AddAssign<u64> for Tick {
    fn add_assign(&mut self, ticks: u64) {
        self.0 += ticks;
    }
}

/// It stops at tick 0.
impl Sub<u64> for Tick {
    type Output = Self;
    fn sub(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A place for one player, counted from 0. Seats are fixed; their occupants come and go.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    crate::State,
)]
pub struct Seat(pub u8);

impl Seat {
    /// The seat's place in a tick's entries.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The first `count` seats.
    pub fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count as u8).map(Self)
    }
}

/// One participant of a match: the host, or a guest with any number of seats.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct PeerId(pub u64);

/// When a tick becomes final, and what guests see until then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The host never waits; guests predict and reconcile
    #[default]
    Server,
    /// Everyone predicts, and rolls back when a guess was wrong
    Rollback,
    /// Nobody predicts; inputs are delayed and waited for
    Lockstep,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Server, Self::Rollback, Self::Lockstep];

    /// What to call the mode of a match. An offline one has no network, whatever schedules its ticks.
    pub(crate) fn name_or_offline(self, is_offline: bool) -> &'static str {
        match self {
            _ if is_offline => "offline",
            Self::Server => "server",
            Self::Rollback => "rollback",
            Self::Lockstep => "lockstep",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name_or_offline(false))
    }
}
