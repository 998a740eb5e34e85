//! What a server counts. Labels are fixed words, so no name or code can get in.

#[cfg(feature = "monitoring")]
mod open_metrics;

use crate::run::refusals::Refusals;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// A number that any thread may change. Nothing is ordered by it.
#[derive(Default)]
pub(super) struct Count(AtomicU64);

impl Count {
    pub(super) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    pub(super) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    /// Replaces one contributor's share of the total, which may have grown or shrunk.
    pub(super) fn replace_share(&self, old: u64, new: u64) {
        self.add(new.wrapping_sub(old));
    }
}

#[derive(Default)]
pub(super) struct Metrics {
    pub(super) rooms: Count,
    pub(super) rooms_stalled: Count,
    pub(super) guests: Count,
    pub(super) rooms_opened: Count,
    pub(super) rooms_crashed: Count,
    pub(super) refusals: Mutex<Refusals>,
    pub(super) desyncs: Count,
    pub(super) bytes_received: Count,
    pub(super) bytes_sent: Count,
    #[cfg(feature = "monitoring")]
    pub(super) tick_lateness: open_metrics::Lateness,
}
