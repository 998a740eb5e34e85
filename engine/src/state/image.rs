//! A state apart from its type: the form in which it is stored, sent and delta-coded.

use super::layout::{Key, Sink, Source, Word};
use super::{DecodeError, State};
use crate::coding::{Coder, Decoder, Differences, Encoder, Magnitudes, Odds};
use crate::math::Rng;
use std::collections::BTreeMap;

/// The most numbers that a decoded state may hold.
pub const MAX_VALUES: usize = 4 << 20;
const MAX_COLUMNS: u64 = 1 << 16;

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

    /// ```text
    /// count of new columns, then each one's key (32 bits) and width (2 bits)
    /// for each old column, then each new one:
    ///     changed?  length  each value against the old one, or else against the row above
    /// ```
    fn code(
        &self,
        coder: &mut impl Coder,
        baseline: &Self,
        mut values_left: usize,
    ) -> Result<Self, DecodeError> {
        let mut added = self.columns.iter().filter(|new| baseline.position(new.key).is_none());
        let added_count = Magnitudes::default().code(coder, added.clone().count() as u64, 32);
        if added_count > MAX_COLUMNS && values_left <= MAX_VALUES {
            return Err(DecodeError::TooLarge);
        }
        let mut shapes: Vec<_> = baseline.columns.iter().map(|old| (old.key, old.bits)).collect();
        for _ in 0..added_count {
            let (key, bits) = added.next().map_or((0, 8), |new| (new.key.0, new.bits));
            let key = Key(coder.raw(key.into(), 32) as u32);
            shapes.push((key, 8 << coder.short(bits.ilog2() - 3, 2)));
        }

        let (mut changed, mut lengths) = (Odds::default(), Differences::default());
        let mut image = Self::default();
        for (key, bits) in shapes {
            let (old, new) = (baseline.values(key), self.values(key));
            let changed = coder.bit(&mut changed, old != new);
            let mut length = old.len();
            if changed {
                length = lengths.code(coder, length as u64, new.len() as u64, 32) as usize;
            }
            values_left = values_left.checked_sub(length).ok_or(DecodeError::TooLarge)?;
            let values =
                if changed { code_values(coder, old, new, length, bits) } else { old.to_vec() };
            if values.iter().any(|&value| value != 0) {
                image.columns.push(Values { key, bits, values });
            }
        }
        if image.sort() { Ok(image) } else { Err(DecodeError::Malformed) }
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

fn code_values(
    coder: &mut impl Coder,
    old: &[u64],
    new: &[u64],
    length: usize,
    bits: u32,
) -> Vec<u64> {
    let (mut model, mut above) = (Differences::default(), 0);
    let code = |row: usize| {
        let predicted = old.get(row).copied().unwrap_or(above);
        above = model.code(coder, predicted, new.get(row).copied().unwrap_or(0), bits);
        above
    };
    (0..length).map(code).collect()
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
