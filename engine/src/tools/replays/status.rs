//! The one word for the condition of a replay, and the exit status that goes with it.

use crate::replay::ReplayError;
use crate::tools::output::Exit;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ok,
    Recording,
    Diverged,
    Damaged,
    Unreadable,
}

impl Status {
    /// For a file that could not be read on. Ask whether it `was_being_recorded` before reading it,
    /// since the writer may finish meanwhile.
    pub(super) fn of(error: &ReplayError, was_being_recorded: bool) -> Self {
        match error {
            // A file that has only just been made is still empty.
            ReplayError::CutShort | ReplayError::NotAReplay if was_being_recorded => {
                Self::Recording
            }
            ReplayError::CutShort | ReplayError::Damaged(_) => Self::Damaged,
            _ => Self::Unreadable,
        }
    }

    pub(super) fn exit(self) -> Exit {
        match self {
            Self::Ok | Self::Recording => Exit::Done,
            Self::Diverged | Self::Damaged => Exit::Found,
            Self::Unreadable => Exit::Failed,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Ok => "ok",
            Self::Recording => "recording",
            Self::Diverged => "diverged",
            Self::Damaged => "damaged",
            Self::Unreadable => "unreadable",
        })
    }
}

impl serde::Serialize for Status {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
