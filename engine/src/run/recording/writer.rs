//! The thread that owns the replay files.

use super::file::ReplayFile;
use super::space::Space;
use super::{Record, timestamp};
use crate::replay::{CLOSING_BYTES, EXTENSION};
use crate::session::Recorded;
use crate::sync::lock;
use std::collections::{BTreeMap, btree_map::Entry};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// How often it looks at the disk while it has nothing to write.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);
/// How long it waits after a failed write. Only another write can tell whether the cause is gone.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// What the matches may know of the writer.
#[derive(Default)]
pub(super) struct Condition {
    pub(super) queued_bytes: AtomicUsize,
    /// Why it has stopped, while it has.
    pub(super) stoppage: Mutex<Option<String>>,
}

/// The replays of one match.
pub(super) struct Stream {
    /// No two streams of one writer have the same.
    label: String,
    pub(super) paths: Mutex<Vec<PathBuf>>,
    /// The latest part whose further bytes are of no use, since its file was closed or never made.
    lost_part: Mutex<Option<u32>>,
}

impl Stream {
    pub(super) fn new(label: String) -> Self {
        Self { label, paths: Mutex::default(), lost_part: Mutex::default() }
    }

    pub(super) fn lose(&self, part: u32) {
        let mut lost_part = lock(&self.lost_part);
        *lost_part = lost_part.max(Some(part));
    }

    pub(super) fn is_lost(&self, part: Option<u32>) -> bool {
        part.is_some() && *lock(&self.lost_part) == part
    }
}

pub(super) enum Order {
    Append { stream: Arc<Stream>, recorded: Recorded, is_first: bool },
    Close(Arc<Stream>),
    Finish,
}

struct OpenReplay {
    stream: Arc<Stream>,
    part: u32,
    file: ReplayFile,
}

/// What must hold before recording starts again.
#[derive(Clone, Copy)]
struct Stop {
    needed_bytes: u64,
    until: Instant,
}

pub(super) struct Writer {
    space: Space,
    condition: Arc<Condition>,
    /// By the labels of their streams.
    open: BTreeMap<String, OpenReplay>,
    stop: Option<Stop>,
    /// The cause that was last logged, until a write succeeds.
    logged_cause: Option<String>,
}

impl Writer {
    pub(super) fn new(space: Space, condition: Arc<Condition>) -> Self {
        Self { space, condition, open: BTreeMap::new(), stop: None, logged_cause: None }
    }

    pub(super) fn run(mut self, orders: &Receiver<Order>) {
        self.admit(1);
        loop {
            match orders.recv_timeout(IDLE_INTERVAL) {
                Ok(Order::Append { stream, recorded, is_first }) => {
                    self.append(&stream, &recorded, is_first);
                    self.condition.queued_bytes.fetch_sub(recorded.bytes.len(), Ordering::Relaxed);
                }
                Ok(Order::Close(stream)) => {
                    self.open.remove(&stream.label).into_iter().for_each(OpenReplay::close_early);
                }
                Err(RecvTimeoutError::Timeout) => _ = self.admit(1),
                Ok(Order::Finish) | Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.open.into_values().for_each(OpenReplay::close_early);
    }

    fn append(&mut self, stream: &Arc<Stream>, recorded: &Recorded, is_first: bool) {
        let length = recorded.bytes.len() as u64;
        if !(is_first || self.open.contains_key(&stream.label)) || !self.admit(length) {
            return stream.lose(recorded.part);
        }
        self.space.spend(length);
        match self.write(stream, recorded) {
            Ok(()) if self.logged_cause.take().is_some() => tracing::info!("recording again"),
            Ok(()) => {}
            Err(error) => {
                stream.lose(recorded.part);
                self.stop(format!("a replay cannot be written: {error}"), length, RETRY_INTERVAL);
            }
        }
    }

    fn write(&mut self, stream: &Arc<Stream>, recorded: &Recorded) -> std::io::Result<()> {
        let open = match self.open.entry(stream.label.clone()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => {
                let file = ReplayFile::create(&match self.space.record() {
                    Record::Folder(folder) => {
                        folder.join(format!("{}{}.{EXTENSION}", timestamp(), stream.label))
                    }
                    Record::File(path) => path.clone(),
                    Record::Off => return Ok(()),
                })?;
                lock(&stream.paths).push(file.path.clone());
                slot.insert(OpenReplay { stream: stream.clone(), part: recorded.part, file })
            }
        };
        open.file.append(&recorded.bytes)?;
        if recorded.is_last {
            self.open.remove(&stream.label);
        }
        Ok(())
    }

    /// Whether this many bytes may be written now. It stops or restarts recording to suit.
    fn admit(&mut self, bytes: u64) -> bool {
        if let Some(Stop { needed_bytes, until }) = self.stop {
            if Instant::now() < until || self.space.require(needed_bytes).is_err() {
                return false;
            }
            (self.stop, *lock(&self.condition.stoppage)) = (None, None);
        }
        let closing_bytes = CLOSING_BYTES * (self.open.len() as u64 + 1);
        let fits = self.space.require(bytes + closing_bytes);
        fits.map_err(|cause| self.stop(cause.to_owned(), bytes, Duration::ZERO)).is_ok()
    }

    fn stop(&mut self, cause: String, refused_bytes: u64, pause: Duration) {
        if self.logged_cause.replace(cause.clone()).as_ref() != Some(&cause) {
            tracing::warn!("recording has stopped, and starts again when it can: {cause}");
        }
        *lock(&self.condition.stoppage) = Some(cause);
        let needed_bytes = refused_bytes + CLOSING_BYTES + self.space.restart_bytes();
        self.stop = Some(Stop { needed_bytes, until: Instant::now() + pause });
        std::mem::take(&mut self.open).into_values().for_each(OpenReplay::close_early);
    }
}

impl OpenReplay {
    fn close_early(self) {
        self.stream.lose(self.part);
        if !self.file.close_early() {
            lock(&self.stream.paths).pop();
        }
    }
}
