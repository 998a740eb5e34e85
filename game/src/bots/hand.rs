//! Aiming as a hand on a mouse does: late, smoothly, and never quite still.

use truestep::{Angle, Rng};

/// In 65,536ths of a turn in a tick: 720 degrees a second.
const FASTEST_TURN: i32 = 2185;
const TREMOR: u32 = 40;

#[derive(Default)]
pub(super) struct Hand {
    aim: Angle,
    turning: i32,
}

impl Hand {
    /// Turns toward `wanted`, and returns the aim and how far off it still is.
    pub(super) fn follow(&mut self, wanted: Option<Angle>, rng: &mut Rng) -> (Angle, u16) {
        let error = wanted.map_or(0, |wanted| self.aim.turn_to(wanted));
        let tremor = rng.below(2 * TREMOR + 1) as i32 - TREMOR as i32;
        self.turning =
            ((self.turning + i32::from(error) / 4) / 2 + tremor).clamp(-FASTEST_TURN, FASTEST_TURN);
        self.aim += Angle(self.turning as u16);
        (self.aim, error.unsigned_abs())
    }
}
