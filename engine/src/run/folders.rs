//! Where a user's files live.

use crate::net::Identity;
use crate::sim::Simulation;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::PathBuf;

/// The most copies of a game that one user can run with lasting identities.
const MAX_IDENTITIES: u32 = 256;

/// A game's folders for this user, by the platform's convention.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folders {
    /// Settings and identities.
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

    /// The user's lowest identity that no other process holds. It is ours while the file is open.
    pub(super) fn lock_identity(&self) -> io::Result<(Identity, File)> {
        fs::create_dir_all(&self.config)?;
        let mut options = File::options();
        options.read(true).append(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        for number in 1..=MAX_IDENTITIES {
            let mut file = options.open(self.config.join(format!("identity-{number}.key")))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                result => result?,
            }
            let mut stored = Vec::new();
            (&file).take(33).read_to_end(&mut stored)?;
            if let Ok(secret) = stored[..].try_into() {
                return Ok((Identity::from_secret(secret), file));
            } else if stored.is_empty() {
                let identity = Identity::generate();
                return file.write_all(identity.secret()).map(|()| (identity, file));
            }
        }
        Err(io::Error::other("every identity file is in use or damaged"))
    }
}
