//! From the seconds of the rules to the ticks of the simulation.

use truestep::{Fx, Vec2};

/// Steps in a second.
pub const TICK_RATE: i32 = 60;

/// A duration in whole ticks, to the nearest.
#[inline]
pub fn ticks(seconds: Fx) -> u32 {
    ((i64::from(seconds.to_bits().max(0)) * i64::from(TICK_RATE) + (1 << 15)) >> 16) as u32
}

/// The same, for a timer that many things have and that is therefore kept small.
#[inline]
pub(super) fn short_ticks(seconds: Fx) -> u16 {
    ticks(seconds).try_into().unwrap_or(u16::MAX)
}

/// How far something at this velocity moves in one tick.
#[inline]
pub(super) fn stride(velocity: Vec2) -> Vec2 {
    velocity / TICK_RATE
}

/// Counts a timer down, and says whether it has run out.
#[inline]
pub(super) fn count_down(timer: &mut u16) -> bool {
    *timer = timer.saturating_sub(1);
    *timer == 0
}
