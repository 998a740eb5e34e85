//! Measuring a link's round trip and loss.

use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::time::Duration;

const STAMP_INTERVAL: Duration = Duration::from_millis(60);
const SAMPLES: usize = 48;
/// Enough to trust, and until then every datagram is stamped.
const FIRST_SAMPLES: usize = 6;

/// What a link has measured lately.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Quality {
    /// The median, which a stall of a second does not move.
    pub(crate) rtt: Duration,
    pub(crate) fastest_rtt: Duration,
    pub(crate) latest_rtt: Duration,
    /// Of the datagrams sent to this side.
    pub(crate) loss_ppm: u32,
    pub(crate) is_measured: bool,
}

impl Quality {
    /// About how much later than its quickest a datagram may come, in one direction.
    pub(crate) fn jitter(&self) -> Duration {
        self.rtt - self.fastest_rtt
    }
}

/// Wrapping milliseconds on the sender's clock, and the receiver's own last stamp advanced by the
/// time for which the sender held it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stamp {
    sent: [u8; 2],
    echo: Option<[u8; 2]>,
}

#[derive(Default)]
pub(super) struct Meter {
    pub(super) quality: Quality,
    rtts_ms: VecDeque<u16>,
    stamp_at: Duration,
    /// The peer's newest stamp, and when it came.
    to_echo: Option<(u16, Duration)>,
}

fn wrapping_ms(time: Duration) -> u16 {
    time.as_millis() as u16
}

impl Meter {
    pub(super) fn stamp(&mut self, now: Duration) -> Option<Stamp> {
        if now < self.stamp_at && self.rtts_ms.len() >= 3 * FIRST_SAMPLES {
            return None;
        }
        self.stamp_at = now + STAMP_INTERVAL;
        let echo =
            self.to_echo.take().map(|(sent, came)| sent.wrapping_add(wrapping_ms(now - came)));
        Some(Stamp { sent: wrapping_ms(now).to_le_bytes(), echo: echo.map(u16::to_le_bytes) })
    }

    pub(super) fn read(&mut self, now: Duration, stamp: Stamp) {
        self.to_echo = Some((u16::from_le_bytes(stamp.sent), now));
        let Some(echo) = stamp.echo else { return };
        // Rounding can make a very short trip negative.
        let rtt_ms = (wrapping_ms(now).wrapping_sub(u16::from_le_bytes(echo)) as i16).max(0) as u16;
        self.rtts_ms.retain_back(SAMPLES - 1);
        self.rtts_ms.push_back(rtt_ms);
        let mut sorted: crate::List<u16, SAMPLES> = self.rtts_ms.iter().copied().collect();
        sorted.sort_unstable();
        self.quality.latest_rtt = Duration::from_millis(rtt_ms.into());
        self.quality.fastest_rtt = Duration::from_millis(sorted[0].into());
        self.quality.rtt = Duration::from_millis(sorted[sorted.len() / 2].into());
        self.quality.is_measured = sorted.len() >= FIRST_SAMPLES;
    }

    /// Counts a datagram that came after `skipped` missing ones.
    pub(super) fn count(&mut self, skipped: u64) {
        let loss = &mut self.quality.loss_ppm;
        for _ in 0..skipped.min(256) {
            *loss += (1_000_000 - *loss) / 256;
        }
        *loss -= loss.div_ceil(256);
    }
}
