//! The random generator that lives in the state.

use super::{Angle, Fx};
use bytemuck::{Pod, Zeroable};

/// SplitMix64. Replays depend on its exact output, so it is spelled out here and never changes.
///
/// It is not for secrets: every player holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Rng(u64);

/// SplitMix64's finaliser: a one-to-one scramble of 64 bits.
#[inline]
pub(crate) const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Rng {
    /// A generator. Any seed is as good as another.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    /// A number from 0 up to, but not including, `bound`; 0 if that is 0.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u32
    }

    /// A number between `low` and `high`, both included, in either order.
    #[inline]
    pub fn between(&mut self, low: Fx, high: Fx) -> Fx {
        let span = low.to_bits().abs_diff(high.to_bits()).saturating_add(1);
        Fx::from_bits(low.min(high).to_bits().wrapping_add_unsigned(self.below(span)))
    }

    /// True with the given probability, from 0 to 1.
    #[inline]
    pub fn chance(&mut self, probability: Fx) -> bool {
        Fx::from_bits(self.below(1 << 16) as i32) < probability
    }

    /// Any direction.
    #[inline]
    pub fn angle(&mut self) -> Angle {
        Angle(self.below(1 << 16) as u16)
    }
}
