//! Key files. One that exists is never replaced, whatever it holds.

use super::{Folders, ServerSetup, StartError};
use crate::net::Identity;
use crate::sim::Simulation;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// The most copies of a game that one user can run with lasting identities.
pub(super) const MAX_IDENTITIES: u32 = 256;
const MAX_FILE_BYTES: u64 = 1024;

struct Stored {
    identity: Identity,
    /// Whether the file is the key's 32 bytes and not text, as release 0.1.0 wrote it.
    is_raw: bool,
}

/// The file of one of a user's identities, counted from 1.
pub(super) fn identity_path(config: &Path, number: u32) -> PathBuf {
    config.join(format!("identity-{number}.key"))
}

fn parse(bytes: &[u8]) -> Option<Stored> {
    if let Some(identity) = str::from_utf8(bytes).ok().and_then(Identity::from_text) {
        return Some(Stored { identity, is_raw: false });
    }
    // An editor may have added a line break. Text that was cut to this length is no key.
    let (secret, rest) = bytes.split_first_chunk()?;
    let is_text = secret.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    (rest.trim_ascii().is_empty() && !is_text)
        .then(|| Stored { identity: Identity::from_secret(*secret), is_raw: true })
}

fn read(path: &Path) -> Result<Option<Stored>, StartError> {
    let mut bytes = Vec::new();
    let cause = match File::open(path)
        .and_then(|it| it.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
    {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(error) => error,
        Ok(_) => match parse(&bytes) {
            None => io::Error::other("it is damaged"),
            stored => return Ok(stored),
        },
    };
    Err(StartError::Key { path: path.to_owned(), cause })
}

/// The key in a file. If there is no such file, `new` is stored there, for this user's eyes alone.
pub(super) fn read_or_store(path: &Path, new: &Identity) -> Result<Identity, StartError> {
    if let Some(stored) = read(path)? {
        return Ok(stored.identity);
    }
    // Through another file, so that no crash and no other process ever finds half a key.
    let store = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(new.to_text().as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path).map_err(|failure| failure.error)
    };
    match store() {
        Ok(_) => Ok(new.clone()),
        // Another process may have been quicker.
        Err(cause) => read(path)?
            .map(|stored| stored.identity)
            .ok_or_else(|| StartError::File { path: path.to_owned(), cause }),
    }
}

impl<G: Simulation> ServerSetup<G> {
    /// Takes the server's key from a file. If there is no such file, it is made.
    pub fn use_key_file(&mut self, path: &Path) -> Result<(), StartError> {
        self.identity = read_or_store(path, &self.identity)?;
        Ok(())
    }

    /// Takes the key that all of a user's servers have: `server.key`, among the settings.
    ///
    /// A server of release 0.1.0 had no such file, and used any of the user's identities. So the first
    /// of those from that release becomes the server's key, and the others its former ones.
    pub fn use_users_key(&mut self, folders: &Folders) -> Result<(), StartError> {
        let path = folders.config.join("server.key");
        let identity = |number| read(&identity_path(&folders.config, number));
        if read(&path)?.is_none() {
            // It would be the server's key, so its damage must not pass for its absence.
            identity(1)?;
        }
        let stored = (1..=MAX_IDENTITIES).filter_map(|number| identity(number).ok()?);
        self.former_identities = stored.filter(|it| it.is_raw).map(|it| it.identity).collect();
        if let Some(first) = self.former_identities.first() {
            self.identity = first.clone();
        }
        self.use_key_file(&path)
    }
}
