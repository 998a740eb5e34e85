//! What derived code calls. It is not part of the supported API.

use super::{Column, DecodeError, Dump};
use crate::math::mix;
use bytemuck::Pod;

/// The hashed path of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub(crate) u32);

impl Key {
    pub const ROOT: Self = Self(0);

    /// FNV-1a of a field's name, taken at compile time.
    pub const fn name(name: &str) -> u32 {
        let (mut hash, mut rest) = (0x811c_9dc5_u32, name.as_bytes());
        while let [byte, tail @ ..] = rest {
            (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), tail);
        }
        hash
    }

    #[inline]
    pub const fn child(self, name: u32) -> Self {
        Self(mix((self.0 as u64) << 32 | name as u64) as u32)
    }
}

/// An unsigned number of a fixed width: what columns are made of.
pub trait Word: Pod + Into<u64> {
    const BITS: u32;
    fn truncate(value: u64) -> Self;
    fn to_le(self) -> Self;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const BITS: u32 = <$word>::BITS;
            #[inline]
            fn truncate(value: u64) -> Self {
                value as Self
            }
            #[inline]
            fn to_le(self) -> Self {
                <$word>::to_le(self)
            }
        }
    )*};
}
words!(u8, u16, u32, u64);

/// Receives a state's columns.
pub trait Sink {
    fn words<W: Word>(&mut self, key: Key, words: impl Iterator<Item = W> + Clone);

    #[inline]
    fn slice<W: Word>(&mut self, key: Key, words: &[W]) {
        self.words(key, words.iter().copied());
    }
}

/// Supplies a state's columns, one number at a time. A column that it lacks is zeros.
pub trait Source {
    fn word<W: Word>(&mut self, key: Key) -> Result<W, DecodeError>;

    /// The number of tables or lists read under `key` before this call.
    fn next_collection(&mut self, _key: Key) -> u32 {
        0
    }
}

pub(super) struct Zeros;

impl Source for Zeros {
    #[inline]
    fn word<W: Word>(&mut self, _: Key) -> Result<W, DecodeError> {
        Ok(W::zeroed())
    }
}

pub fn object<const N: usize>(fields: [(&str, Dump); N]) -> Dump {
    fields.into_iter().collect()
}

#[inline]
pub fn cells<T>(column: &mut Column<T>) -> &mut Vec<T> {
    &mut column.0
}
