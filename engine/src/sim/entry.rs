//! What the log holds for one seat in one tick.

use super::{MAX_SEATS, Simulation};
use crate::state::{List, State};

/// One tick's entries, by seat.
pub type Entries<G> = List<Entry<<G as Simulation>::Input>, MAX_SEATS>;

/// What one seat did in one tick. Only `Empty` and `Joined` should reset a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Entry<I> {
    /// Nobody is in the seat.
    #[default]
    Empty,
    /// A new occupant took the seat.
    Joined,
    /// The occupant's input.
    Input(I),
    /// The same occupant, from whom nothing arrived.
    Away,
}

impl<I: State + Copy> Entry<I> {
    /// The input, or all zeros if there is none.
    #[inline]
    pub fn input(self) -> I {
        match self {
            Self::Input(input) => input,
            _ => I::zero(),
        }
    }

    /// The input as readable JSON, or else the kind of entry as a word.
    #[cfg(feature = "replay-tools")]
    pub(crate) fn dump(&self) -> crate::state::Dump {
        match self {
            Self::Input(input) => input.dump(),
            Self::Empty => "empty".into(),
            Self::Joined => "joined".into(),
            Self::Away => "away".into(),
        }
    }

    /// The number under which the kind of entry is stored.
    pub(crate) fn kind(self) -> u8 {
        match self {
            Self::Empty => 0,
            Self::Joined => 1,
            Self::Input(_) => 2,
            Self::Away => 3,
        }
    }

    /// The entry stored under `kind`.
    pub(crate) fn of_kind<E>(kind: u8, input: impl FnOnce() -> Result<I, E>) -> Result<Self, E> {
        match kind {
            0 => Ok(Self::Empty),
            1 => Ok(Self::Joined),
            2 => input().map(Self::Input),
            _ => Ok(Self::Away),
        }
    }

    /// The entry that probably follows this one.
    #[cfg(feature = "net")]
    pub(crate) fn guess_next<G: Simulation<Input = I>>(self) -> Self {
        match self {
            Self::Joined => Self::Input(I::zero()),
            Self::Input(input) => Self::Input(G::guess(input)),
            Self::Empty | Self::Away => self,
        }
    }
}
