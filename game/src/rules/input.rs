//! What a player does in one tick.

use truestep::{Angle, Fx, State, Vec2};

/// Held buttons and quantised directions. All zeros means standing still, aiming right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub struct Input {
    /// Rightward movement, at full speed from [`Self::FULL_TILT`].
    pub move_x: i8,
    /// Downward movement.
    pub move_y: i8,
    /// Where the gun points.
    pub aim: Aim,
    /// Fires while held.
    pub fire: bool,
    /// A press dashes.
    pub dash: bool,
    /// A press toggles being ready.
    pub ready: bool,
    /// A press pauses, or ends one's own pause.
    pub pause: bool,
}

impl Input {
    /// The size of a movement at full speed. Few steps keep a stick's inputs small on the wire.
    pub const FULL_TILT: i8 = 16;

    /// The movement as a vector no longer than 1, whatever a peer sends.
    pub fn movement(self) -> Vec2 {
        let [x, y] =
            [self.move_x, self.move_y].map(|part| Fx::ratio(part.into(), Self::FULL_TILT.into()));
        Vec2::new(x, y).clamp_length(Fx::ONE)
    }
}

/// A direction in 4,096ths of a turn: under 2 cm off at 20 m.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State)]
pub struct Aim(pub u16);

impl From<Angle> for Aim {
    fn from(angle: Angle) -> Self {
        Self(angle.0.wrapping_add(8) >> 4)
    }
}

impl From<Aim> for Angle {
    fn from(aim: Aim) -> Self {
        Self(aim.0 << 4)
    }
}
