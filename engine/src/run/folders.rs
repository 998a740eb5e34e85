//! Where a user's files live.

use crate::sim::Simulation;
use std::path::PathBuf;

/// A game's folders for this user, by the platform's convention.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folders {
    /// Settings, players' identities and the server's key.
    pub config: PathBuf,
    /// Recorded matches.
    pub replays: PathBuf,
    /// Desync reports.
    pub desyncs: PathBuf,
}

impl Folders {
    /// The folders of `G`, unless the user has no home. They may not exist yet.
    pub fn of<G: Simulation>() -> Option<Self> {
        let dirs = directories::ProjectDirs::from("", "", G::NAME)?;
        let data = dirs.data_local_dir();
        Some(Self {
            config: dirs.config_local_dir().into(),
            replays: data.join("replays"),
            desyncs: data.join("desyncs"),
        })
    }
}
