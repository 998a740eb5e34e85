//! The host's clock: real time, less the ticks for which it stood still.

use crate::session::clock::{TICK, duration, fine_ticks, ticks_in_ms};
use crate::sim::{Simulation, Tick};
use std::time::Duration;

pub(super) struct HostClock {
    started: Duration,
    first_tick: Tick,
    pub(super) beats: u64,
    pub(super) slipped_ticks: u64,
}

impl HostClock {
    pub(super) fn new(now: Duration, first_tick: Tick) -> Self {
        Self { started: now, first_tick, beats: 0, slipped_ticks: 0 }
    }

    pub(super) fn tick(&self) -> Tick {
        self.first_tick + (self.beats - self.slipped_ticks)
    }

    pub(super) fn next_beat_at<G: Simulation>(&self) -> Duration {
        self.started + duration::<G>((self.beats as i64 + 1) * TICK)
    }

    /// Takes the next beat, if it is due. After a long freeze the match resumes where it was.
    pub(super) fn beat<G: Simulation>(&mut self, now: Duration) -> bool {
        let due = (fine_ticks::<G>(now.saturating_sub(self.started)) / TICK) as u64;
        let Some(overdue) = due.checked_sub(self.beats + 1) else { return false };
        if overdue > ticks_in_ms::<G>(250) {
            self.beats += overdue;
            self.slipped_ticks += overdue;
        }
        self.beats += 1;
        true
    }

    /// Keeps the beat just taken from moving the clock.
    pub(super) fn slip(&mut self) {
        self.slipped_ticks += 1;
    }
}
