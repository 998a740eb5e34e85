//! A state apart from its type: the form in which it is stored, sent and delta-coded.

mod delta;

use super::layout::{Key, Sink, Source, Word};
use super::{DecodeError, State};
use crate::coding::{Decoder, Encoder};
use crate::math::Rng;
use std::collections::BTreeMap;

/// The most numbers that a decoded state may hold.
pub const MAX_VALUES: usize = 4 << 20;

/// The columns of a state that are not all zero.
///
/// ```
/// use truestep::state::Image;
/// let (old, new) = (Image::of(&[1_u32, 2, 3]), Image::of(&[1_u32, 2, 4]));
/// let delta = new.to_delta(&old);
/// assert_eq!(Image::from_delta(&old, &delta)?.to_state(), Ok([1_u32, 2, 4]));
/// # Ok::<(), truestep::state::DecodeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// In the order of their keys.
    columns: Vec<Values>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Values {
    key: Key,
    bits: u32,
    values: Vec<u64>,
}

impl Image {
    /// The image of a state.
    ///
    /// # Panics
    /// If the names of two fields hash alike, which is a one in a million chance for a game of a
    /// hundred fields. Renaming either cures it.
    pub fn of<S: State>(state: &S) -> Self {
        let mut image = Self::default();
        S::emit(std::iter::once(state), Key::ROOT, &mut image);
        assert!(image.sort(), "two fields of {} hash alike", std::any::type_name::<S>());
        image
    }

    /// The state that this is an image of.
    pub fn to_state<S: State>(&self) -> Result<S, DecodeError> {
        let mut reader = Reader {
            image: self,
            taken: vec![0; self.columns.len()],
            collections: BTreeMap::new(),
            // Rows of zeros cost no bytes, so reading has a limit of its own.
            reads_left: 4 * MAX_VALUES,
        };
        let state = S::read(Key::ROOT, &mut reader)?;
        for (column, taken) in self.columns.iter().zip(reader.taken) {
            match taken {
                0 => return Err(DecodeError::Unknown),
                _ if taken != column.values.len() => return Err(DecodeError::Malformed),
                _ => {}
            }
        }
        Ok(state)
    }

    /// The size of the columns before compression.
    pub fn size_bytes(&self) -> usize {
        self.columns.iter().map(|column| column.values.len() * column.bits as usize / 8).sum()
    }

    /// The canonical bytes: equal states give equal bytes on every machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_delta(&Self::default())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::from_delta(&Self::default(), bytes)
    }

    /// The bytes that turn `baseline` into this image, without loss.
    pub fn to_delta(&self, baseline: &Self) -> Vec<u8> {
        let mut encoder = Encoder::new();
        self.code(&mut encoder, baseline, usize::MAX).expect("an image is well formed");
        encoder.finish()
    }

    /// Applies what [`to_delta`](Self::to_delta) wrote to the same baseline.
    pub fn from_delta(baseline: &Self, delta: &[u8]) -> Result<Self, DecodeError> {
        Self::default().code(&mut Decoder::new(delta), baseline, MAX_VALUES)
    }

    /// Sorts the columns, and says whether their keys are distinct.
    fn sort(&mut self) -> bool {
        self.columns.sort_unstable_by_key(|column| column.key);
        self.columns.is_sorted_by(|a, b| a.key < b.key)
    }

    #[inline]
    fn position(&self, key: Key) -> Option<usize> {
        self.columns.binary_search_by_key(&key, |column| column.key).ok()
    }

    fn values(&self, key: Key) -> &[u64] {
        self.position(key).map_or(&[], |index| &self.columns[index].values)
    }
}

/// Flips one bit of one number that is part of `state`, such that `accept` holds for the result.
///
/// It is for testing that desyncs are found. It gives up, and changes nothing, after 100 tries.
pub fn flip_random_bit<S: State>(state: &mut S, rng: &mut Rng, accept: impl Fn(&S) -> bool) {
    let original = Image::of(state);
    let mut attempt = || {
        let mut image = original.clone();
        let index = rng.below(image.columns.len() as u32) as usize;
        let Values { bits, values, .. } = image.columns.get_mut(index)?;
        let row = rng.below(values.len() as u32) as usize;
        values[row] ^= 1 << rng.below(*bits);
        // Not a bit that the state has no place for, such as one inside a `None`.
        image.to_state().ok().filter(|flipped| accept(flipped) && Image::of(flipped) != original)
    };
    if let Some(flipped) = (0..100).find_map(|_| attempt()) {
        *state = flipped;
    }
}

impl Sink for Image {
    fn words<W: Word>(&mut self, key: Key, words: impl Iterator<Item = W> + Clone) {
        let values = words.map(Into::into);
        if values.clone().any(|value: u64| value != 0) {
            self.columns.push(Values { key, bits: W::BITS, values: values.collect() });
        }
    }
}

struct Reader<'a> {
    image: &'a Image,
    taken: Vec<usize>,
    collections: BTreeMap<Key, u32>,
    reads_left: usize,
}

impl Source for Reader<'_> {
    #[inline]
    fn word<W: Word>(&mut self, key: Key) -> Result<W, DecodeError> {
        self.reads_left = self.reads_left.checked_sub(1).ok_or(DecodeError::TooLarge)?;
        let Some(index) = self.image.position(key) else { return Ok(W::zeroed()) };
        let column = &self.image.columns[index];
        let value = column.values.get(self.taken[index]).filter(|_| column.bits == W::BITS);
        self.taken[index] += 1;
        value.map(|&value| W::truncate(value)).ok_or(DecodeError::Malformed)
    }

    fn next_collection(&mut self, key: Key) -> u32 {
        *self.collections.entry(key).and_modify(|count| *count += 1).or_default()
    }
}
