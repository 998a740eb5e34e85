//! Binary angles, with tables built from integers at compile time.

use super::fx::operator;
use super::{Fx, Vec2};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Neg, Sub, SubAssign};

/// An angle in 65,536ths of a turn, from +x toward +y. It wraps.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub struct Angle(pub u16);

const QUARTER: u16 = 1 << 14;
/// Table entries are this many angle steps apart.
const STRIDE: usize = 16;
const ENTRIES: usize = QUARTER as usize / STRIDE;
/// Pi in 2^60ths.
const PI: i128 = 0x3243_F6A8_885A_308D;

/// The sine over a quarter turn, in 2^30ths, with a spare entry for interpolating at the end.
static SINE: [i32; ENTRIES + 2] = {
    let mut table = [0; ENTRIES + 2];
    let mut index = 0;
    while index < table.len() {
        let x = PI * index as i128 / (2 * ENTRIES as i128);
        let (mut term, mut sum, mut power) = (x, 0, 1);
        while term != 0 {
            sum += term;
            term = -term * x / (1 << 60) * x / (1 << 60) / ((power + 1) * (power + 2));
            power += 2;
        }
        table[index] = ((sum + (1 << 29)) >> 30) as i32;
        index += 1;
    }
    table
};

/// The arctangent of 0 to 1, in 2^32nds of a turn, by Euler's series. It has a spare entry too.
static ARCTANGENT: [i32; ENTRIES + 2] = {
    let mut table = [0; ENTRIES + 2];
    let mut index = 0;
    while index < table.len() {
        let (rise, run) = (index as i128, ENTRIES as i128);
        let hypotenuse_squared = rise * rise + run * run;
        let (mut term, mut sum, mut n) = (((rise * run) << 60) / hypotenuse_squared, 0, 1);
        while term != 0 {
            sum += term;
            term = term * 2 * n * rise * rise / ((2 * n + 1) * hypotenuse_squared);
            n += 1;
        }
        table[index] = ((sum << 31) / PI) as i32;
        index += 1;
    }
    table
};

/// Reads a table between its entries, at `position` in 65,536ths of an entry.
#[inline]
fn interpolate(table: &[i32; ENTRIES + 2], position: u64) -> i64 {
    let index = (position >> 16) as usize;
    let (low, high) = (i64::from(table[index]), i64::from(table[index + 1]));
    low + (((high - low) * (position & 0xffff) as i64) >> 16)
}

impl Angle {
    /// Along +x.
    pub const ZERO: Self = Self(0);
    /// Along +y.
    pub const QUARTER_TURN: Self = Self(QUARTER);
    /// Along -x.
    pub const HALF_TURN: Self = Self(2 * QUARTER);

    /// An angle from degrees, rounded toward zero.
    #[inline]
    pub const fn from_degrees(degrees: Fx) -> Self {
        Self((degrees.to_bits() / 360) as u16)
    }

    /// The direction of a vector, to the nearest step. That of the zero vector is zero.
    pub fn of(vector: Vec2) -> Self {
        let [x, y] = [vector.x, vector.y].map(|part| u64::from(part.to_bits().unsigned_abs()));
        let slope = ((x.min(y) * ENTRIES as u64) << 16) / x.max(y).max(1);
        let octant = ((interpolate(&ARCTANGENT, slope) + (1 << 15)) >> 16) as u16;
        let quadrant = Self(if y > x { QUARTER - octant } else { octant });
        let half = if vector.x < Fx::ZERO { Self::HALF_TURN - quadrant } else { quadrant };
        if vector.y < Fx::ZERO { -half } else { half }
    }

    /// The sine, within one step of [`Fx`].
    #[inline]
    pub fn sin(self) -> Fx {
        let half = self.0 % (2 * QUARTER);
        let folded = u64::from(half.min(2 * QUARTER - half));
        let sine = interpolate(&SINE, (folded << 16) / STRIDE as u64);
        let size = Fx::from_bits(((sine + (1 << 13)) >> 14) as i32);
        if self.0 < 2 * QUARTER { size } else { -size }
    }

    /// The cosine, within one step of [`Fx`].
    #[inline]
    pub fn cos(self) -> Fx {
        (self + Self::QUARTER_TURN).sin()
    }

    /// The unit vector at this angle.
    #[inline]
    pub fn direction(self) -> Vec2 {
        Vec2::new(self.cos(), self.sin())
    }

    /// The shortest turn from this angle to `target`, in steps.
    #[inline]
    pub fn turn_to(self, target: Self) -> i16 {
        (target - self).0 as i16
    }

    /// The angle in radians, for drawing.
    #[expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "the view's way in")]
    pub fn to_radians(self) -> f32 {
        f32::from(self.0) * (std::f32::consts::TAU / 65536.0)
    }
}

operator!(Angle, Angle, Add::add, AddAssign::add_assign, |a, b| Angle(a.0.wrapping_add(b.0)));
operator!(Angle, Angle, Sub::sub, SubAssign::sub_assign, |a, b| Angle(a.0.wrapping_sub(b.0)));

impl Neg for Angle {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}
