//! One number that stands for a whole state.

use super::State;
use super::layout::{Key, Sink, Word};
use crate::math::mix;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{cell::Cell, fmt};
use twox_hash::XxHash3_64;

/// The checksum of a state. It is written as 16 hexadecimal digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checksum(pub u64);

/// The checksum of `state`: the same on every machine, whatever its word size and byte order.
///
/// It finds accidents, and is no defence against forgery.
pub fn checksum<S: State>(state: &S) -> Checksum {
    checksum_of_each(std::slice::from_ref(state))
}

pub(crate) fn checksum_of_each<S: State>(values: &[S]) -> Checksum {
    thread_local!(static GATHERED: Cell<Vec<u64>> = const { Cell::new(Vec::new()) });
    let mut hasher = Hasher { sum: 0, gathered: GATHERED.take() };
    S::emit_slice(values, Key::ROOT, &mut hasher);
    GATHERED.set(hasher.gathered);
    Checksum(hasher.sum)
}

struct Hasher {
    /// A sum, so that the order of fields does not matter.
    sum: u64,
    /// Room for a column that is not contiguous in the state.
    gathered: Vec<u64>,
}

#[inline]
fn hash_column(key: Key, bytes: &[u8]) -> u64 {
    let is_zero = |block: &[u8]| block.iter().fold(0, |any, byte| any | byte) == 0;
    if bytes.chunks(256).all(is_zero) {
        return 0;
    }
    mix(XxHash3_64::oneshot(bytes) ^ u64::from(key.0))
}

impl Sink for Hasher {
    #[inline]
    fn words<W: Word>(&mut self, key: Key, words: impl Iterator<Item = W> + Clone) {
        let count = words.clone().count();
        if self.gathered.len() < count {
            self.gathered.resize(count, 0);
        }
        let column = &mut bytemuck::cast_slice_mut::<u64, W>(&mut self.gathered)[..count];
        column.iter_mut().zip(words).for_each(|(slot, word)| *slot = word.to_le());
        self.sum = self.sum.wrapping_add(hash_column(key, bytemuck::cast_slice(column)));
    }

    #[inline]
    fn slice<W: Word>(&mut self, key: Key, words: &[W]) {
        if cfg!(target_endian = "little") {
            self.sum = self.sum.wrapping_add(hash_column(key, bytemuck::cast_slice(words)));
        } else {
            self.words(key, words.iter().copied());
        }
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Checksum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.to_le_bytes().serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Checksum {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let digits = String::deserialize(deserializer)?;
            u64::from_str_radix(&digits, 16).map(Self).map_err(serde::de::Error::custom)
        } else {
            Deserialize::deserialize(deserializer).map(|bytes| Self(u64::from_le_bytes(bytes)))
        }
    }
}
