//! The fixed-point vector.

use super::fx::operator;
use super::{Angle, Fx, Wide};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// A point or a displacement in the plane.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Vec2 {
    /// The first coordinate.
    pub x: Fx,
    /// The second coordinate.
    pub y: Fx,
}

/// A [`Vec2`] from two decimal literals, read exactly at compile time.
#[macro_export]
macro_rules! vec2 {
    ($x:literal, $y:literal) => {
        $crate::Vec2::new($crate::fx!($x), $crate::fx!($y))
    };
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::splat(Fx::ZERO);

    /// A vector from its coordinates.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// A vector with both coordinates alike.
    #[inline]
    pub const fn splat(both: Fx) -> Self {
        Self::new(both, both)
    }

    /// The exact dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Wide {
        self.x.wide_mul(other.x) + self.y.wide_mul(other.y)
    }

    /// The exact cross product: positive when `other` lies on the side of [`Self::perp`].
    #[inline]
    pub fn cross(self, other: Self) -> Wide {
        self.x.wide_mul(other.y) - self.y.wide_mul(other.x)
    }

    /// The exact squared length.
    #[inline]
    pub fn length_squared(self) -> Wide {
        self.dot(self)
    }

    /// The length, rounded down.
    #[inline]
    pub fn length(self) -> Fx {
        self.length_squared().sqrt()
    }

    /// Whether `other` is nearer than `distance`. It is exact, and takes no root.
    #[inline]
    pub fn is_within(self, distance: Fx, other: Self) -> bool {
        (other - self).length_squared() < distance.squared()
    }

    /// This direction at the given length. The zero vector stays zero.
    #[inline]
    pub fn with_length(self, length: Fx) -> Self {
        let (x, y) = (i64::from(self.x.to_bits()), i64::from(self.y.to_bits()));
        // Scaled to 30 or 31 bits first, so that the root of a tiny vector is as precise as any.
        let shift = (x.abs() | y.abs()).leading_zeros().saturating_sub(34);
        let (x, y) = (x << shift, y << shift);
        let norm = ((x * x) as u64 + (y * y) as u64).isqrt().max(1) as i64;
        let scale = |part: i64| Fx::saturating_from_bits(part * i64::from(length.to_bits()) / norm);
        Self::new(scale(x), scale(y))
    }

    /// This direction at length 1. The zero vector stays zero.
    #[inline]
    pub fn normalize(self) -> Self {
        self.with_length(Fx::ONE)
    }

    /// The vector, shortened to `limit` if it is longer.
    #[inline]
    pub fn clamp_length(self, limit: Fx) -> Self {
        if self.length_squared() > limit.squared() { self.with_length(limit) } else { self }
    }

    /// The vector turned a quarter, from +x toward +y.
    #[inline]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The vector turned by `angle`, from +x toward +y.
    #[inline]
    pub fn rotate(self, angle: Angle) -> Self {
        let Self { x: cos, y: sin } = angle.direction();
        Self::new(self.dot(Self::new(cos, -sin)).narrow(), self.dot(Self::new(sin, cos)).narrow())
    }

    /// The vector bounced off a surface with the unit `normal`.
    #[inline]
    pub fn reflect(self, normal: Self) -> Self {
        self - normal * (self.dot(normal).narrow() * 2)
    }

    /// The point `share` of the way from `self` to `target`.
    #[inline]
    pub fn lerp(self, target: Self, share: Fx) -> Self {
        self + (target - self) * share
    }

    /// Each coordinate without its sign.
    #[inline]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs())
    }

    /// The smaller of each coordinate.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The larger of each coordinate.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The coordinates as floats, for drawing. Never feed them back into a simulation.
    #[inline]
    #[expect(clippy::disallowed_types, reason = "the view's way in")]
    pub fn to_f32(self) -> [f32; 2] {
        [self.x.to_f32(), self.y.to_f32()]
    }
}

operator!(Vec2, Vec2, Add::add, AddAssign::add_assign, |a, b| Vec2::new(a.x + b.x, a.y + b.y));
operator!(Vec2, Vec2, Sub::sub, SubAssign::sub_assign, |a, b| Vec2::new(a.x - b.x, a.y - b.y));
operator!(Vec2, Fx, Mul::mul, MulAssign::mul_assign, |a, b| Vec2::new(a.x * b, a.y * b));
operator!(Vec2, Fx, Div::div, DivAssign::div_assign, |a, b| Vec2::new(a.x / b, a.y / b));
operator!(Vec2, i32, Mul::mul, MulAssign::mul_assign, |a, b| Vec2::new(a.x * b, a.y * b));
operator!(Vec2, i32, Div::div, DivAssign::div_assign, |a, b| Vec2::new(a.x / b, a.y / b));

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
