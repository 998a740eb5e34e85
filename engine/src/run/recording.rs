//! Writing a session's replays to disk. Nothing is overwritten, and no failure ends the match.

use super::StartError;
use crate::replay::EXTENSION;
use crate::session::Recorded;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Where a match is recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// Nowhere.
    Off,
    /// Into a file in this folder, named after the date and time.
    Folder(PathBuf),
    /// Into this file, which must not exist yet.
    File(PathBuf),
}

/// The local date and time, as every file system accepts it.
pub(super) fn timestamp() -> String {
    jiff::ZonedDateTime::now().strftime("%Y-%m-%d_%H-%M-%S").to_string()
}

/// Makes `path`, or failing that `path` with the lowest free number after its stem.
pub(super) fn create_numbered<T>(
    path: &Path,
    create: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(T, PathBuf)> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut candidate = path.to_owned();
    for number in 2..10_000 {
        match create(&candidate) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return made.map(|made| (made, candidate)),
        }
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.extension().into_iter().for_each(|extension| name.extend([".".as_ref(), extension]));
        candidate.set_file_name(name);
    }
    Err(ErrorKind::AlreadyExists.into())
}

pub(super) struct Recording {
    record: Record,
    /// Ends the names of files in a folder.
    label: String,
    /// How many more bytes may be written, by this and by whatever shares it.
    allowance: Arc<AtomicU64>,
    open: Option<(u32, File)>,
    pub(super) paths: Vec<PathBuf>,
}

impl Recording {
    /// Refuses, before a match starts, a named file that exists or cannot be made.
    pub(super) fn check(record: &Record) -> Result<(), StartError> {
        let Record::File(path) = record else { return Ok(()) };
        let made = path
            .parent()
            .map(fs::create_dir_all)
            .transpose()
            .and_then(|_| File::create_new(path).map(drop));
        made.and_then(|()| fs::remove_file(path)).map_err(|cause| match path.symlink_metadata() {
            Ok(_) => StartError::FileExists(path.clone()),
            Err(_) => StartError::File { path: path.clone(), cause },
        })
    }

    pub(super) fn new(record: Record, label: String, allowance: Arc<AtomicU64>) -> Self {
        Self { record, label, allowance, open: None, paths: Vec::new() }
    }

    pub(super) fn append(&mut self, recorded: Vec<Recorded>) {
        for Recorded { part, bytes } in recorded {
            if let Err(error) = self.write(part, &bytes) {
                tracing::warn!("recording has stopped, and the match goes on: {error}");
                (self.record, self.open) = (Record::Off, None);
            }
        }
    }

    fn write(&mut self, part: u32, bytes: &[u8]) -> io::Result<()> {
        let name = || match &self.record {
            Record::Folder(folder) => {
                Some(folder.join(format!("{}{}.{EXTENSION}", timestamp(), self.label)))
            }
            Record::File(path) => Some(path.clone()),
            Record::Off => None,
        };
        if self.record == Record::Off {
            return Ok(());
        }
        let spent = self.allowance.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| {
            left.checked_sub(bytes.len() as u64)
        });
        spent
            .map_err(|_| io::Error::other("the replays have reached their limit of disk space"))?;
        if self.open.as_ref().is_none_or(|(open, _)| *open != part)
            && let Some(path) = name()
        {
            let (file, path) = create_numbered(&path, |path| File::create_new(path))?;
            self.open = Some((part, file));
            self.paths.push(path);
        }
        self.open.iter_mut().try_for_each(|(_, file)| file.write_all(bytes))
    }
}
