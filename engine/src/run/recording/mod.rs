//! Writing replays to disk. Nothing is overwritten or deleted, and no failure ends a match.
//!
//! A match hands its bytes to a [`Recording`], and an [`Archive`]'s own thread writes them, so no
//! tick waits for the disk. When there is no room, that thread closes every replay properly. When
//! there is room again, each match starts a new one.

mod file;
mod naming;
mod space;
#[cfg(test)]
mod tests;
mod writer;

pub(super) use naming::{create_numbered, timestamp};
pub(super) use space::spare_disk_bytes;

use super::StartError;
use crate::session::{Recorded, Session};
use crate::sim::Simulation;
use crate::sync::lock;
use space::Space;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use writer::{Condition, Order, Stream, Writer};

/// The most that waits for a slow disk: a quarter of an hour of 200 rooms.
const MAX_QUEUED_BYTES: usize = 64 << 20;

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

impl Record {
    /// Refuses, before a match starts, a named file that exists or cannot be made.
    fn check(&self) -> Result<(), StartError> {
        let Self::File(path) = self else { return Ok(()) };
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
}

/// The thread that writes the replays of one match, or of all of a server's rooms.
pub(super) struct Archive {
    orders: Sender<Order>,
    condition: Arc<Condition>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Archive {
    /// It stops short of `max_bytes`, in which the replays that are there already count.
    pub(super) fn start(record: &Record, max_bytes: u64) -> Result<Self, StartError> {
        record.check()?;
        Self::start_in(Space::new(record.clone(), max_bytes, Box::new(spare_disk_bytes)))
    }

    fn start_in(space: Space) -> Result<Self, StartError> {
        let ((orders, inbox), condition) = (channel(), Arc::<Condition>::default());
        let is_needed = *space.record() != Record::Off;
        let writer = Writer::new(space, condition.clone());
        let builder = std::thread::Builder::new().name("replays".to_owned());
        let thread = is_needed.then(|| builder.spawn(move || writer.run(&inbox))).transpose();
        Ok(Self { orders, condition, thread: Mutex::new(thread.map_err(StartError::Thread)?) })
    }

    /// `label` ends the names of the match's files, if they go into a folder.
    pub(super) fn record(&self, label: String) -> Recording {
        let (orders, condition) = (self.orders.clone(), self.condition.clone());
        Recording { orders, condition, stream: Arc::new(Stream::new(label)), part: None }
    }

    /// Why nothing is being recorded, while that is so.
    pub(super) fn problem(&self) -> Option<String> {
        self.condition.problem()
    }

    /// Waits until all that was handed over is written, and every replay is closed.
    pub(super) fn finish(&self) {
        _ = self.orders.send(Order::Finish);
        _ = lock(&self.thread).take().map(JoinHandle::join);
    }
}

impl Condition {
    fn problem(&self) -> Option<String> {
        // Half of the limit, so that the queue has time to empty before a new replay adds to it.
        let is_behind = self.queued_bytes.load(Ordering::Relaxed) > MAX_QUEUED_BYTES / 2;
        lock(&self.stoppage).clone().or_else(|| is_behind.then(|| "the disk is too slow".into()))
    }
}

/// One match's way into an [`Archive`]. Dropping it closes the match's replay.
pub(super) struct Recording {
    orders: Sender<Order>,
    condition: Arc<Condition>,
    stream: Arc<Stream>,
    /// The part that was last handed over.
    part: Option<u32>,
}

impl Recording {
    /// Hands over what the session has recorded since the last call. It never waits.
    pub(super) fn follow<G: Simulation>(&mut self, session: &mut Session<G>) {
        if self.stream.is_lost(self.part) && self.condition.problem().is_none() {
            session.restart_recording();
        }
        session.take_recorded().into_iter().for_each(|recorded| self.hand_over(recorded));
    }

    fn hand_over(&mut self, recorded: Recorded) {
        let is_first = self.part.replace(recorded.part) != Some(recorded.part);
        let queued_bytes = &self.condition.queued_bytes;
        if self.stream.is_lost(self.part) {
            return;
        } else if queued_bytes.load(Ordering::Relaxed) > MAX_QUEUED_BYTES {
            tracing::warn!("recording has stopped until the disk has caught up");
            self.stream.lose(recorded.part);
            _ = self.orders.send(Order::Close(self.stream.clone()));
            return;
        }
        queued_bytes.fetch_add(recorded.bytes.len(), Ordering::Relaxed);
        _ = self.orders.send(Order::Append { stream: self.stream.clone(), recorded, is_first });
    }

    /// The files that have been written so far.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        lock(&self.stream.paths).clone()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        _ = self.orders.send(Order::Close(self.stream.clone()));
    }
}
