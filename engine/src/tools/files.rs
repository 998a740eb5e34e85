//! Opening the files that commands are given, with errors that name them.

use crate::replay::Cursor;
use crate::sim::{Simulation, printable, steers_text};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::{MAIN_SEPARATOR, Path};

/// A path that is safe to print.
pub(super) fn shown(path: &Path) -> String {
    path.to_string_lossy().split('/').map(printable).collect::<Vec<_>>().join("/")
}

/// A word as a POSIX shell needs it, for a command that the user is to copy.
pub(super) fn quoted(word: &OsStr) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/:._-=".contains(c) || c == MAIN_SEPARATOR;
    match word.to_str().filter(|text| !text.contains(steers_text)) {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', "'\\''")),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).with_context(|| format!("cannot read {}", shown(path)))
}

pub(super) fn cursor<G: Simulation>(path: &Path) -> Result<Cursor<G, BufReader<File>>> {
    Cursor::new(open(path)?).with_context(|| format!("cannot play {}", shown(path)))
}

pub(super) fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?
        .take(max_bytes + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", shown(path)))?;
    ensure!(
        bytes.len() as u64 <= max_bytes,
        "{} is larger than the limit of {} MiB",
        shown(path),
        max_bytes >> 20
    );
    let text = String::from_utf8(bytes)
        .ok()
        .with_context(|| format!("{} is not UTF-8 text. Save it as UTF-8", shown(path)))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub(super) fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    // Half a file would be taken for a whole one, and would stand in the way of another try.
    let write =
        |mut file: File| file.write_all(bytes).inspect_err(|_| _ = std::fs::remove_file(path));
    match File::create_new(path).and_then(write) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} exists already. Choose another name, or move it away", shown(path))
        }
        written => written.with_context(|| format!("cannot write {}", shown(path))),
    }
}
