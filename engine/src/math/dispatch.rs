//! Letting plain loops use the widest instructions that the processor has.

/// Runs `work` compiled for the processor at hand, so that its loops over columns become as wide as
/// they can. Integer results are the same either way.
///
/// Only what is inlined into the closure gains, so mark it `#[inline(always)]`.
///
/// ```
/// use truestep::{Fx, vectorized};
/// let mut heights = [Fx::ONE; 100];
/// vectorized(#[inline(always)] || heights.iter_mut().for_each(|height| *height += Fx::ONE));
/// assert_eq!(heights[99], Fx::from_int(2));
/// ```
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
}
