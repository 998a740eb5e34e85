//! Names for new files, which never take an existing one's.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The local date and time, as every file system accepts it.
pub(in crate::run) fn timestamp() -> String {
    jiff::ZonedDateTime::now().strftime("%Y-%m-%d_%H-%M-%S").to_string()
}

/// Makes `path`, or failing that `path` with the lowest free number after its stem.
pub(in crate::run) fn create_numbered<T>(
    path: &Path,
    create: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(T, PathBuf)> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut candidate = path.to_owned();
    for number in 2..1_000_000 {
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
