//! Models for whole numbers.

use super::{Coder, Odds};

/// Numbers whose size repeats: it learns their lengths in bits, and writes the digits raw.
#[derive(Clone, Debug)]
pub(crate) struct Magnitudes {
    zero: Odds,
    /// A binary tree over the position of the top bit, with its root at 1.
    top_bit: [Odds; 64],
}

impl Default for Magnitudes {
    fn default() -> Self {
        Self { zero: Odds::default(), top_bit: [Odds::default(); 64] }
    }
}

impl Magnitudes {
    /// Codes a number that fits in `bits`, which is 8, 16, 32 or 64.
    #[inline]
    pub(crate) fn code(&mut self, coder: &mut impl Coder, value: u64, bits: u32) -> u64 {
        if coder.bit(&mut self.zero, value == 0) { 0 } else { self.positive(coder, value, bits) }
    }

    #[inline(always)]
    fn positive(&mut self, coder: &mut impl Coder, value: u64, bits: u32) -> u64 {
        let top = (value | 1).ilog2();
        let node = (0..bits.ilog2()).rev().fold(1, |node, level| {
            2 * node + usize::from(coder.bit(&mut self.top_bit[node], top >> level & 1 == 1))
        });
        let top = node as u32 - bits;
        1 << top | coder.raw(value, top)
    }
}

/// Values that lie near a prediction. No change is cheapest, then the same change as last time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Differences {
    last_change: i64,
    last_was_still: bool,
    still: [Odds; 2],
    repeats: Odds,
    negative: [Odds; 2],
    sizes: Magnitudes,
}

impl Differences {
    /// Codes a value of `bits` (8, 16, 32 or 64), by the shorter way round from `predicted`.
    #[inline(always)]
    pub(crate) fn code(
        &mut self,
        coder: &mut impl Coder,
        predicted: u64,
        value: u64,
        bits: u32,
    ) -> u64 {
        let spare = 64 - bits;
        let change = (value.wrapping_sub(predicted) << spare) as i64 >> spare;
        let still = &mut self.still[usize::from(self.last_was_still)];
        self.last_was_still = coder.bit(still, change == 0);
        if self.last_was_still {
            return predicted << spare >> spare;
        }
        if !coder.bit(&mut self.repeats, change == self.last_change) {
            let negative = &mut self.negative[usize::from(self.last_change < 0)];
            let negative = coder.bit(negative, change < 0);
            let size = self.sizes.positive(coder, change.unsigned_abs(), bits) as i64;
            self.last_change = if negative { size.wrapping_neg() } else { size };
        }
        predicted.wrapping_add_signed(self.last_change) << spare >> spare
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coding::{Decoder, Encoder};
    use crate::math::Rng;

    fn code_all(coder: &mut impl Coder, values: &[u64], bits: u32) -> Vec<[u64; 3]> {
        let (mut near, mut sized, mut last) = (Differences::default(), Magnitudes::default(), 0);
        let code = |&value: &u64| {
            last = near.code(coder, last, value, bits);
            [last, sized.code(coder, value, bits), coder.raw(value, bits)]
        };
        values.iter().map(code).collect()
    }

    #[test]
    fn numbers_of_every_size_come_back() {
        let mut rng = Rng::new(1);
        for round in 0..4000 {
            let bits = 8 << (round % 4);
            let value =
                |_| (rng.next_u64() >> (64 - bits)) >> rng.below(bits) & !(round as u64 & 1);
            let values: Vec<u64> = (0..round % 97).map(value).collect();
            let mut encoder = Encoder::new();
            code_all(&mut encoder, &values, bits);
            let bytes = encoder.finish();
            let read = code_all(&mut Decoder::new(&bytes), &vec![0; values.len()], bits);
            assert_eq!(read, values.iter().map(|&value| [value; 3]).collect::<Vec<_>>());
        }
    }

    #[test]
    fn junk_decodes_to_numbers_in_range() {
        for junk in [[0xff; 64], [0x80; 64], [0; 64]] {
            let read = code_all(&mut Decoder::new(&junk), &[0; 500], 16);
            assert!(read.as_flattened().iter().all(|&value| value <= 0xffff));
        }
    }

    #[test]
    fn a_steady_count_costs_almost_nothing() {
        let (mut encoder, mut model) = (Encoder::new(), Differences::default());
        for value in 1..=10_000 {
            model.code(&mut encoder, value - 1, value, 32);
        }
        assert!(encoder.finish().len() < 16);
    }
}
