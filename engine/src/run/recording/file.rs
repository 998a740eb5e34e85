//! One replay on disk, which can be closed properly after any write, even a failed one.

use super::create_numbered;
use crate::replay::{closing_record, mark_as_recording};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub(super) struct ReplayFile {
    file: File,
    pub(super) path: PathBuf,
    /// After the last whole write and the one before it: the file's length, and its last hash.
    ends: [Option<(u64, [u8; 4])>; 2],
}

impl ReplayFile {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let (file, path) = create_numbered(path, |path| File::create_new(path))?;
        mark_as_recording(&file);
        Ok(Self { file, path, ends: [None; 2] })
    }

    /// Adds whole records.
    pub(super) fn append(&mut self, records: &[u8]) -> io::Result<()> {
        self.file.write_all(records)?;
        let length = self.ends[0].map_or(0, |(length, _)| length) + records.len() as u64;
        self.ends = [records.last_chunk().map(|&hash| (length, hash)), self.ends[0]];
        Ok(())
    }

    /// Ends the replay before its match has ended, and says whether a file is left.
    pub(super) fn close_early(self) -> bool {
        let Self { mut file, path, ends } = self;
        let close_at = |(length, hash)| {
            file.seek(SeekFrom::Start(length))?;
            file.write_all(&closing_record(hash))?;
            file.stream_position().and_then(|length| file.set_len(length))
        };
        // On a full disk, the closing record takes the place of the last second.
        let is_closed = ends.into_iter().flatten().map(close_at).any(|closed| closed.is_ok());
        drop(file);
        // With no more than its opening, it holds nothing of the match.
        is_closed || ends[1].is_some() || fs::remove_file(path).is_err()
    }
}
