//! How fast a link can take snapshots.

use super::CHUNK_BYTES;
use crate::net::Quality;
use std::time::Duration;

/// Bytes a second. The start fits a 2 Mbit/s link.
const START_RATE: u32 = 180 * CHUNK_BYTES as u32;
const RATES: std::ops::RangeInclusive<u32> = 16 << 10..=900 << 10;
/// A round trip this much above the quickest means that our chunks are queueing.
pub(super) const QUEUEING: Duration = Duration::from_millis(45);

/// Loss alone does not slow it, since radio links lose packets at any rate. Loss behind a queue does.
pub(super) struct Pace {
    bytes_per_second: u32,
    /// When the chunks sent so far have had their time on the link.
    free_at: Duration,
    /// Until when a loss is put down to a queue that was seen.
    wary_until: Duration,
    /// When the last cut in the rate has had time to show, if there was one.
    cut_until: Option<Duration>,
}

fn is_queueing(quality: &Quality) -> bool {
    quality.latest_rtt > quality.fastest_rtt + QUEUEING
}

impl Pace {
    pub(super) const fn new() -> Self {
        Self {
            bytes_per_second: START_RATE,
            free_at: Duration::ZERO,
            wary_until: Duration::ZERO,
            cut_until: None,
        }
    }

    pub(super) fn begin_tick(&mut self, now: Duration, quality: &Quality) {
        self.free_at = self.free_at.max(now);
        if is_queueing(quality) {
            self.wary_until = now + 2 * quality.latest_rtt;
        }
    }

    /// Whether a chunk may leave before `deadline`. If not, there is more to send than the rate allows,
    /// and so it is raised, unless a queue is building: boldly at first, and gently after a cut.
    pub(super) fn admit(&mut self, bytes: usize, deadline: Duration, quality: &Quality) -> bool {
        let (rate, has_room) = (self.bytes_per_second, self.free_at < deadline);
        if has_room {
            self.free_at += Duration::from_secs(1) * bytes as u32 / rate;
        } else {
            let step = rate / if self.cut_until.is_some() { 192 } else { 32 };
            self.set_rate(if is_queueing(quality) { rate - 2 * step } else { rate + step });
        }
        has_room
    }

    pub(super) fn note_loss(&mut self, now: Duration, quality: &Quality) {
        if now < self.wary_until && self.cut_until.is_none_or(|until| now >= until) {
            self.set_rate(self.bytes_per_second * 2 / 3);
            self.cut_until = Some(now + 2 * quality.rtt);
        }
    }

    fn set_rate(&mut self, bytes_per_second: u32) {
        self.bytes_per_second = bytes_per_second.clamp(*RATES.start(), *RATES.end());
    }
}
