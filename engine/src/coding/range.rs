//! An adaptive binary range coder.

/// The learned chance that a bit is false.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Odds {
    false_in_65536: u16,
    seen: u8,
}

impl Default for Odds {
    fn default() -> Self {
        Self { false_in_65536: 1 << 15, seen: 0 }
    }
}

impl Odds {
    #[inline]
    fn split(self, range: u32) -> u32 {
        (range >> 16) * u32::from(self.false_in_65536)
    }

    /// Moves fast at first, for short packets, and then settles.
    #[inline]
    fn learn(&mut self, bit: bool) {
        let shift = (self.seen + 2).ilog2();
        self.seen = (self.seen + 1).min(62);
        let chance = self.false_in_65536;
        self.false_in_65536 =
            if bit { chance - (chance >> shift) } else { chance + (!chance >> shift) };
    }
}

/// Writes a value and returns it, or ignores it and returns the value read.
pub(crate) trait Coder {
    /// A bit that is cheap when it is what `odds` has come to expect.
    fn bit(&mut self, odds: &mut Odds, bit: bool) -> bool;

    /// Up to 16 bits with no pattern.
    fn short(&mut self, value: u32, bits: u32) -> u32;

    /// The low `bits` of a value with no pattern.
    #[inline]
    fn raw(&mut self, value: u64, bits: u32) -> u64 {
        (0..bits).step_by(16).fold(0, |whole, shift| {
            let width = (bits - shift).min(16);
            let part = (value >> shift) as u32 & ((1 << width) - 1);
            whole | u64::from(self.short(part, width)) << shift
        })
    }
}

/// A byte moves out, or in, whenever the range falls below this.
const REFILL: u32 = 1 << 24;

pub(crate) struct Encoder {
    low: u32,
    range: u32,
    bytes: Vec<u8>,
}

impl Encoder {
    pub(crate) fn new() -> Self {
        Self { low: 0, range: u32::MAX, bytes: Vec::with_capacity(128) }
    }

    #[inline]
    fn narrow(&mut self, skipped: u32, range: u32) {
        let carry;
        (self.low, carry) = self.low.overflowing_add(skipped);
        if carry {
            for byte in self.bytes.iter_mut().rev() {
                *byte = byte.wrapping_add(1);
                if *byte != 0 {
                    break;
                }
            }
        }
        self.range = range;
        while self.range < REFILL {
            self.bytes.push((self.low >> 24) as u8);
            self.low <<= 8;
            self.range <<= 8;
        }
    }

    /// The coded bytes, without the zeros that a decoder assumes past the end.
    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.narrow(self.low.wrapping_neg() % REFILL, REFILL - 1);
        while self.bytes.pop_if(|byte| *byte == 0).is_some() {}
        self.bytes
    }
}

impl Coder for Encoder {
    #[inline]
    fn bit(&mut self, odds: &mut Odds, bit: bool) -> bool {
        let split = odds.split(self.range);
        let (skipped, range) = if bit { (split, self.range - split) } else { (0, split) };
        self.narrow(skipped, range);
        odds.learn(bit);
        bit
    }

    #[inline]
    fn short(&mut self, value: u32, bits: u32) -> u32 {
        let share = self.range >> bits;
        self.narrow(value * share, share);
        value
    }
}

/// Any bytes decode to something, so each format bounds its own counts.
pub(crate) struct Decoder<'a> {
    offset: u32,
    range: u32,
    bytes: std::slice::Iter<'a, u8>,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let mut bytes = bytes.iter();
        let offset = u32::from_be_bytes([(); 4].map(|()| *bytes.next().unwrap_or(&0)));
        Self { offset, range: u32::MAX, bytes }
    }

    #[inline]
    fn narrow(&mut self, skipped: u32, range: u32) {
        self.offset -= skipped;
        self.range = range;
        while self.range < REFILL {
            self.offset = self.offset << 8 | u32::from(*self.bytes.next().unwrap_or(&0));
            self.range <<= 8;
        }
    }
}

impl Coder for Decoder<'_> {
    #[inline]
    fn bit(&mut self, odds: &mut Odds, _: bool) -> bool {
        let split = odds.split(self.range);
        let bit = self.offset >= split;
        let (skipped, range) = if bit { (split, self.range - split) } else { (0, split) };
        self.narrow(skipped, range);
        odds.learn(bit);
        bit
    }

    #[inline]
    fn short(&mut self, _: u32, bits: u32) -> u32 {
        let share = self.range >> bits;
        let value = (self.offset / share).min((1 << bits) - 1);
        self.narrow(value * share, share);
        value
    }
}
