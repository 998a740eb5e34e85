//! The fixed-point scalar.

use bytemuck::{Pod, Zeroable};
use fixed::types::{I16F16, I32F32};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::{cell::Cell, fmt, panic::Location, str::FromStr};

/// A number between -32,767.99998 and 32,767.99998, in steps of 1/65,536.
///
/// Arithmetic saturates and rounds toward zero. Dividing by zero gives the limit with the
/// dividend's sign, and 0 / 0 is 0.
///
/// ```
/// use truestep::{Fx, fx};
/// assert_eq!(fx!(1.5) * fx!(-2), fx!(-3));
/// assert_eq!(fx!(30000) * 2, Fx::MAX);
/// assert_eq!(fx!(-1) / Fx::ZERO, Fx::MIN);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fx(I16F16);

/// An [`Fx`] from a decimal literal, read exactly at compile time.
#[macro_export]
macro_rules! fx {
    (-$decimal:literal) => {
        const { $crate::Fx::from_bits(-$crate::Fx::literal(stringify!($decimal)).to_bits()) }
    };
    ($decimal:literal) => {
        const { $crate::Fx::literal(stringify!($decimal)) }
    };
}

const ONE_BITS: i64 = 1 << 16;

thread_local!(static SATURATED_AT: Cell<Option<&'static Location<'static>>> = const { Cell::new(None) });

/// Where an operand or a result on this thread first was at a limit since the last call. Only a build with debug
/// assertions watches.
#[cfg(feature = "net")]
pub(crate) fn take_saturation() -> Option<&'static Location<'static>> {
    SATURATED_AT.take()
}

impl Fx {
    /// 0.
    pub const ZERO: Self = Self(I16F16::ZERO);
    /// 1.
    pub const ONE: Self = Self(I16F16::ONE);
    /// The smallest step, 1/65,536.
    pub const EPSILON: Self = Self(I16F16::DELTA);
    /// The largest value.
    pub const MAX: Self = Self(I16F16::MAX);
    /// The smallest value, which is `-MAX`.
    pub const MIN: Self = Self::from_bits(-i32::MAX);

    #[doc(hidden)]
    pub const fn literal(decimal: &str) -> Self {
        Self(I16F16::lit(decimal))
    }

    /// The value of this many 65,536ths.
    #[inline]
    pub const fn from_bits(bits: i32) -> Self {
        Self(I16F16::from_bits(bits))
    }

    /// The number of 65,536ths in this value.
    #[inline]
    pub const fn to_bits(self) -> i32 {
        self.0.to_bits()
    }

    #[inline]
    pub(crate) const fn saturating_from_bits(bits: i64) -> Self {
        const LIMIT: i64 = i32::MAX as i64;
        Self::from_bits(if bits > LIMIT {
            LIMIT
        } else if bits < -LIMIT {
            -LIMIT
        } else {
            bits
        } as i32)
    }

    /// A whole number, saturating.
    ///
    /// A `const fn` can keep no record of that. So `sync-test` notices a saturated result when it
    /// meets an operator or is left in the state.
    #[inline]
    pub const fn from_int(whole: i32) -> Self {
        Self::saturating_from_bits(whole as i64 * ONE_BITS)
    }

    /// `numerator / denominator`, where neither needs to fit in an `Fx`.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn ratio(numerator: i32, denominator: i32) -> Self {
        Self::quotient(i64::from(numerator) * ONE_BITS, denominator)
    }

    /// The whole part.
    #[inline]
    pub const fn trunc(self) -> i32 {
        self.to_bits() / ONE_BITS as i32
    }

    /// The nearest whole number, with halves away from zero.
    #[inline]
    pub const fn round(self) -> i32 {
        let bits = self.to_bits() as i64;
        ((bits + bits.signum() * (ONE_BITS / 2)) / ONE_BITS) as i32
    }

    /// The distance from zero.
    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// -1, 0 or 1.
    #[inline]
    pub const fn signum(self) -> Self {
        Self(self.0.signum())
    }

    /// The square root, rounded down. That of a negative number is 0.
    #[inline]
    pub fn sqrt(self) -> Self {
        Wide::from(self).sqrt()
    }

    /// The exact square.
    #[inline]
    pub const fn squared(self) -> Wide {
        self.wide_mul(self)
    }

    /// The exact product.
    #[inline]
    pub const fn wide_mul(self, other: Self) -> Wide {
        Wide(self.0.wide_mul(other.0))
    }

    /// `self * numerator / denominator`, rounded once.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn mul_div(self, numerator: Self, denominator: Self) -> Self {
        Self::watch([self, numerator, denominator]);
        Self::quotient(self.wide_mul(numerator).to_bits(), denominator.to_bits())
    }

    /// The value `share` of the way from `self` to `target`.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn lerp(self, target: Self, share: Self) -> Self {
        self + (target - self) * share
    }

    /// The value as a float, for drawing. Never feed it back into a simulation.
    #[inline]
    #[expect(clippy::disallowed_types, reason = "the view's way in")]
    pub fn to_f32(self) -> f32 {
        self.0.to_num()
    }

    /// Notes the caller if any of these is at a limit. An operand that is has most likely been
    /// clamped by a function that cannot watch for itself, such as [`from_int`](Self::from_int).
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    fn watch<const N: usize>(values: [Self; N]) {
        if cfg!(debug_assertions) && values.iter().any(|value| value.abs() == Self::MAX) {
            SATURATED_AT.set(SATURATED_AT.get().or(Some(Location::caller())));
        }
    }

    /// The result of an operation, with `fixed`'s one value below `MIN` raised to it.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    fn watched(self) -> Self {
        Self::watch([self]);
        self.max(Self::MIN)
    }

    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    fn quotient(dividend: i64, divisor: i32) -> Self {
        let limit = dividend.signum() * i64::MAX;
        Self::saturating_from_bits(dividend.checked_div(divisor.into()).unwrap_or(limit)).watched()
    }
}

/// The exact product of two [`Fx`], such as a squared length, which would overflow an `Fx`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wide(I32F32);

impl Wide {
    /// 0.
    pub const ZERO: Self = Self(I32F32::ZERO);
    /// The largest value.
    pub const MAX: Self = Self(I32F32::MAX);

    /// The number of 2^32nds in this value.
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// The square root, rounded down. That of a negative number is 0.
    #[inline]
    pub fn sqrt(self) -> Fx {
        // The same bits as `fixed`'s own root, in under half the time.
        Fx::saturating_from_bits((self.to_bits().max(0) as u64).isqrt() as i64)
    }

    /// The value as an [`Fx`], rounded toward zero and saturating.
    #[inline]
    pub const fn narrow(self) -> Fx {
        // Not `fixed`'s narrowing, which floors: under friction, bodies would drift left for ever.
        Fx::saturating_from_bits(self.to_bits() / ONE_BITS)
    }
}

impl From<Fx> for Wide {
    #[inline]
    fn from(value: Fx) -> Self {
        Self(value.0.into())
    }
}

impl Add for Wide {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Wide {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// Implements an operator and its assigning form from one expression.
macro_rules! operator {
    ($left:ty, $right:ty, $op:ident::$method:ident, $assign:ident::$assign_method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl $op<$right> for $left {
            type Output = Self;
            #[inline]
            #[cfg_attr(debug_assertions, track_caller)]
            fn $method(self, $b: $right) -> Self {
                let $a = self;
                $body
            }
        }
        impl $assign<$right> for $left {
            #[inline]
            #[cfg_attr(debug_assertions, track_caller)]
            fn $assign_method(&mut self, other: $right) {
                *self = $op::$method(*self, other);
            }
        }
    };
}
pub(super) use operator;

operator!(Fx, Fx, Add::add, AddAssign::add_assign, |a, b| {
    Fx::watch([a, b]);
    Fx(a.0.saturating_add(b.0)).watched()
});
operator!(Fx, Fx, Sub::sub, SubAssign::sub_assign, |a, b| {
    Fx::watch([a, b]);
    Fx(a.0.saturating_sub(b.0)).watched()
});
operator!(Fx, Fx, Mul::mul, MulAssign::mul_assign, |a, b| {
    Fx::watch([a, b]);
    a.wide_mul(b).narrow().watched()
});
operator!(Fx, Fx, Div::div, DivAssign::div_assign, |a, b| a.mul_div(Fx::ONE, b));
operator!(Fx, i32, Mul::mul, MulAssign::mul_assign, |a, b| {
    Fx(a.0.saturating_mul_int(b)).watched()
});
operator!(Fx, i32, Div::div, DivAssign::div_assign, |a, b| {
    Fx::watch([a]);
    Fx::quotient(a.to_bits().into(), b)
});

impl Neg for Fx {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

/// The shortest decimal that reads back as the same bits.
impl fmt::Display for Fx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Not `fixed`'s own, which prints some values, such as the one below 0.8, as their neighbours.
        let bits = u64::from(self.to_bits().unsigned_abs());
        let scaled = |places: u32| (bits * 10_u64.pow(places) + (1 << 15)) >> 16;
        let reads_back =
            |&places: &u32| ((scaled(places) << 17) / 10_u64.pow(places)).div_ceil(2) == bits;
        let places = (0..5).find(reads_back).unwrap_or(5);
        let (whole, fraction) =
            (scaled(places) / 10_u64.pow(places), scaled(places) % 10_u64.pow(places));
        let digits = if places == 0 {
            whole.to_string()
        } else {
            format!("{whole}.{fraction:0width$}", width = places as usize)
        };
        formatter.pad_integral(*self >= Self::ZERO, "", &digits)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Text that is not a decimal number in the range of [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a decimal number between -32767 and 32767")]
pub struct ParseFxError;

impl FromStr for Fx {
    type Err = ParseFxError;

    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        text.trim().parse().ok().map(Self).filter(|value| *value >= Self::MIN).ok_or(ParseFxError)
    }
}
