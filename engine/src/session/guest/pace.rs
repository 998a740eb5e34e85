//! A guest's estimate of the host's clock, and its own clock, which follows that smoothly.

use crate::session::clock::{TICK, duration, fine_ticks};
use crate::session::wire::Downstream;
use crate::sim::{Simulation, Tick};
use std::time::Duration;

/// The quickest packet of the last one to two of these sets the estimate.
const WINDOW: Duration = Duration::from_millis(750);
/// A tick is stretched or shortened by at most this share.
const MAX_STRETCH: i64 = TICK * 4 / 100;
const JUMP: i64 = 4 * TICK;

/// Times here are in fine ticks.
pub(super) struct Pace {
    /// The host's beats less our time: the greatest of this window and of the last.
    offsets: Option<[i64; 2]>,
    window_ends: Duration,
    slipped: i64,
    position: i64,
    /// How far the position moves in one tick of real time.
    rate: i64,
    moved_at: Duration,
}

impl Pace {
    pub(super) fn new(now: Duration) -> Self {
        Self { offsets: None, window_ends: now, slipped: 0, position: 0, rate: TICK, moved_at: now }
    }

    pub(super) fn observe<G: Simulation>(&mut self, now: Duration, header: &Downstream) {
        let offset = (header.clock.0 + header.slipped_ticks) as i64 * TICK - fine_ticks::<G>(now);
        self.slipped = self.slipped.max(header.slipped_ticks as i64 * TICK);
        let [current, last] = self.offsets.get_or_insert([offset; 2]);
        if now >= self.window_ends {
            (*last, *current, self.window_ends) = (*current, offset, now + WINDOW);
        }
        *current = offset.max(*current);
    }

    /// What the host's clock read when the quickest packet that could arrive now was sent.
    pub(super) fn base<G: Simulation>(&self, now: Duration) -> Option<i64> {
        self.offsets.map(|[current, last]| fine_ticks::<G>(now) + current.max(last) - self.slipped)
    }

    pub(super) fn position(&self) -> i64 {
        self.position
    }

    pub(super) fn tick(&self) -> Tick {
        tick_at(self.position)
    }

    /// When the position reaches its next whole tick.
    pub(super) fn next_beat_at<G: Simulation>(&self) -> Duration {
        let remaining = TICK - self.position.rem_euclid(TICK);
        self.moved_at + duration::<G>((remaining * TICK + self.rate - 1) / self.rate)
    }

    /// Moves on to `now`, and steers toward being at `target`.
    pub(super) fn advance<G: Simulation>(&mut self, now: Duration, target: Option<i64>) {
        self.position += fine_ticks::<G>(now - self.moved_at) * self.rate / TICK;
        self.moved_at = now;
        let mut error = target.map_or(0, |target| target - self.position);
        if error.abs() > JUMP {
            // By whole ticks, so that the beats stay evenly spaced.
            self.position += error - error % TICK;
            error %= TICK;
        }
        self.rate = TICK + (error / 8).clamp(-MAX_STRETCH, MAX_STRETCH);
    }
}

pub(super) fn tick_at(fine_ticks: i64) -> Tick {
    Tick(((fine_ticks / TICK).max(0) as u64).min(Tick::LIMIT - (1 << 16)))
}
