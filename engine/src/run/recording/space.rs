//! How much more may be recorded.

use super::Record;
use std::path::Path;
use std::time::{Duration, Instant};

/// Left free for everything else on the disk, unless that is more than a twentieth of it.
const DISK_MARGIN_BYTES: u64 = 100_000_000;
/// Recording starts again once there is this much room, or a tenth of the limit if that is less.
/// With less, it would stop again within seconds, and leave many tiny files.
const RESTART_BYTES: u64 = 1_000_000;
const SHORTEST_MEASURING_GAP: Duration = Duration::from_millis(100);
/// Adding up a large folder takes long, so it is done for one part in this many of the time at most.
const MEASURING_SHARE: u32 = 100;

/// What is free above the margin on the disk that holds `path`, which need not exist yet.
pub(in crate::run) fn spare_disk_bytes(path: &Path) -> u64 {
    let path = std::path::absolute(path).unwrap_or_default();
    // Where the system cannot tell, a failed write will.
    path.ancestors().find_map(|folder| fs4::statvfs(folder).ok()).map_or(u64::MAX, |disk| {
        disk.available_space().saturating_sub(DISK_MARGIN_BYTES.min(disk.total_space() / 20))
    })
}

pub(super) struct Space {
    record: Record,
    max_bytes: u64,
    spare_disk_bytes: Box<dyn Fn(&Path) -> u64 + Send>,
    /// What was left under the limit and on the disk when last measured, less what was spent since.
    left_bytes: [u64; 2],
    measure_at: Instant,
}

impl Space {
    pub(super) fn new(
        record: Record,
        max_bytes: u64,
        spare_disk_bytes: Box<dyn Fn(&Path) -> u64 + Send>,
    ) -> Self {
        Self { record, max_bytes, spare_disk_bytes, left_bytes: [0; 2], measure_at: Instant::now() }
    }

    pub(super) fn record(&self) -> &Record {
        &self.record
    }

    /// The room that recording needs to start again, beyond the bytes that last did not fit.
    pub(super) fn restart_bytes(&self) -> u64 {
        RESTART_BYTES.min(self.max_bytes / 10)
    }

    /// Says why, if this many bytes do not fit.
    pub(super) fn require(&mut self, bytes: u64) -> Result<(), &'static str> {
        let started = Instant::now();
        if started >= self.measure_at {
            self.left_bytes = self.measure();
            let gap = SHORTEST_MEASURING_GAP.max(started.elapsed() * MEASURING_SHARE);
            self.measure_at = started + gap;
        }
        let [under_limit, on_disk] = self.left_bytes;
        (bytes <= under_limit).ok_or("the replays have reached their limit of disk space")?;
        (bytes <= on_disk).ok_or("the disk is nearly full")
    }

    pub(super) fn spend(&mut self, bytes: u64) {
        self.left_bytes = self.left_bytes.map(|left| left.saturating_sub(bytes));
    }

    fn measure(&self) -> [u64; 2] {
        let (folder, prefix) = match &self.record {
            Record::Folder(folder) => (folder.clone(), Default::default()),
            Record::File(path) => (path.with_file_name("."), path.file_stem().unwrap_or_default()),
            Record::Off => return [0; 2],
        };
        let entries = (self.max_bytes < u64::MAX).then(|| folder.read_dir().ok()).flatten();
        let ours = entries.into_iter().flatten().flatten().filter(|entry| {
            entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes())
        });
        // Windows updates a folder's own record of a size only when the file is closed.
        let stored_bytes = ours.filter_map(|entry| Some(entry.path().metadata().ok()?.len())).sum();
        [self.max_bytes.saturating_sub(stored_bytes), (self.spare_disk_bytes)(&folder)]
    }
}
