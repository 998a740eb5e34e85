//! Time measured in ticks.

use crate::sim::Simulation;
use std::time::Duration;

/// One tick, in the fine units that clocks count.
pub(super) const TICK: i64 = 1 << 16;
const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// A time in 65,536ths of one of `G`'s ticks, rounded down.
pub(super) fn fine_ticks<G: Simulation>(time: Duration) -> i64 {
    (time.as_nanos() as i128 * i128::from(G::TICK_RATE) * i128::from(TICK) / NANOS_PER_SECOND)
        as i64
}

/// The shortest time that holds this many 65,536ths of a tick.
pub(super) fn duration<G: Simulation>(fine_ticks: i64) -> Duration {
    let nanos = fine_ticks.max(0) as u128 * NANOS_PER_SECOND as u128;
    Duration::from_nanos(nanos.div_ceil(u128::from(G::TICK_RATE) * TICK as u128) as u64)
}

/// The number of `G`'s ticks that cover this many milliseconds.
pub(super) const fn ticks_in_ms<G: Simulation>(milliseconds: u64) -> u64 {
    (milliseconds * G::TICK_RATE as u64).div_ceil(1000)
}

/// How far a rollback session may run ahead of its inputs: 32 ticks at 60 Hz. That is four times the
/// usual, because Wi-Fi holds packets for 250 ms and resimulating is cheap.
pub(super) const fn rollback_window_ticks<G: Simulation>() -> u64 {
    match ticks_in_ms::<G>(533) {
        ..8 => 8,
        // ggrs's own ring holds 128.
        100.. => 100,
        ticks => ticks,
    }
}

/// How long final ticks are kept, for a guest that is behind or comes back.
pub(super) const fn log_history_ticks<G: Simulation>() -> u64 {
    ticks_in_ms::<G>(15_000)
}

/// How far an input may be ahead of the host.
pub(super) const fn input_horizon_ticks<G: Simulation>() -> u64 {
    ticks_in_ms::<G>(4000)
}

/// A whole number of ticks of input delay that follows a measurement without flapping.
#[derive(Clone, Copy, Default)]
pub(super) struct Delay(pub(super) u64);

impl Delay {
    pub(super) fn follow(&mut self, needed_fine_ticks: i64) {
        let held = self.0 as i64 * TICK;
        if needed_fine_ticks > held || needed_fine_ticks < held - TICK * 5 / 4 {
            self.0 = (needed_fine_ticks.max(0) as u64).div_ceil(TICK as u64);
        }
    }

    /// Rollback hides the trip to the host, up to 50 ms of it. Only on a link too slow for the
    /// window does it add more.
    pub(super) fn follow_for_rollback<G: Simulation>(&mut self, one_way: Duration) {
        let [one_way, usual_limit] = [one_way, Duration::from_millis(50)].map(fine_ticks::<G>);
        let beyond_window = one_way - rollback_window_ticks::<G>() as i64 * TICK * 3 / 8;
        self.follow(one_way.min(usual_limit).max(beyond_window));
    }
}
