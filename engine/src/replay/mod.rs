//! Recorded matches: the rules, a state, and every final tick's entries with the host's check.
//!
//! [`Writer`] and [`Reader`] handle the file, a [`Cursor`] resimulates it, and [`verify`] judges it.

mod cursor;
mod dump;
mod format;
mod live;
mod reader;
mod verify;
mod writer;

pub(crate) use cursor::Bookmark;
pub use cursor::{Cursor, clip};
pub use dump::StateDump;
#[cfg(feature = "net")]
pub(crate) use format::{CLOSING_BYTES, closing_record};
pub use format::{EXTENSION, Ending, FORMAT_VERSION, Header, Opening, Platform};
pub(crate) use live::is_being_recorded;
#[cfg(feature = "net")]
pub(crate) use live::mark_as_recording;
pub use reader::{Item, Reader};
pub use verify::{Outcome, Verdict, verify};
pub use writer::Writer;

use crate::sim::{Check, Entries, Rejected, Simulation, Tick};
use crate::state::DecodeError;
use std::sync::Arc;

/// A tick that the host has settled for good.
#[derive(Clone)]
#[non_exhaustive]
pub struct FinalTick<G: Simulation> {
    /// Which tick it is.
    pub tick: Tick,
    /// What each seat did.
    pub entries: Entries<G>,
    /// The host's hash of those entries and of the state that they led to.
    pub check: Check,
    /// A change that the host made to the state just before the step, as a delta.
    pub edit: Option<Arc<[u8]>>,
}

/// Why a replay cannot be read, or not to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file itself could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It does not begin as a replay does.
    #[error("it is not a replay")]
    NotAReplay,
    /// It is a replay of the named game.
    #[error("it is a replay of another game, \"{0}\"")]
    OtherGame(String),
    /// It was recorded by a later version.
    #[error("{0}: update the game to play it")]
    NeedsNewer(String),
    /// It stops with no closing record, as when the recording process was killed.
    #[error("it ends without being closed: the recording was cut short")]
    CutShort,
    /// Its bytes were changed, or make no sense.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// It does not hold the tick that was asked for.
    #[error("it does not hold tick {0}")]
    NoSuchTick(Tick),
}

impl From<Rejected> for ReplayError {
    fn from(rejected: Rejected) -> Self {
        match rejected {
            Rejected::Undecodable(DecodeError::Unknown) => {
                Self::NeedsNewer("it holds a field that this version does not know".to_owned())
            }
            other => Self::Damaged(format!("its rules or state cannot be used, as {other}")),
        }
    }
}
