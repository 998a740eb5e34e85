//! Coding one image against another. A whole image is a delta against the empty one.
//!
//! The writer looks for two patterns, and the reader is told what it found: rows that have changed
//! places, and columns that advance by a multiple of another, as positions do by velocities.

use super::{Image, MAX_VALUES, Values};
use crate::coding::{Coder, Differences, Magnitudes, Odds};
use crate::state::DecodeError;
use crate::state::layout::Key;
use std::collections::{BTreeMap, btree_map};

const MAX_COLUMNS: u64 = 1 << 16;
/// How many rows the writer looks at to judge a column.
const SAMPLE_ROWS: usize = 12;
/// How many columns it tries as another's rate.
const MAX_RATES: usize = 32;

/// For each row, the row of the baseline that it continues, unless it is new.
type Origins = Vec<Option<u32>>;

/// That a column has gained `steps` times the old values of the baseline's column `rate`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Drift {
    rate: usize,
    steps: u8,
}

struct Delta<'a, C> {
    coder: &'a mut C,
    baseline: &'a Image,
    /// It is empty when reading.
    image: &'a Image,
    /// Columns with the same old and new lengths are taken for one table's, and share their origins.
    tables: BTreeMap<(usize, usize), Origins>,
    drifts: Odds,
}

impl Image {
    /// ```text
    /// count of new columns, then each one's key (32 bits) and width (2 bits)
    /// for each old column, then each new one:  changed?  length  [origins]  [drift]  values
    /// ```
    pub(super) fn code(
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

        let mut delta = Delta {
            coder,
            baseline,
            image: self,
            tables: BTreeMap::new(),
            drifts: Odds::default(),
        };
        let (mut changed, mut lengths) = (Odds::default(), Differences::default());
        let mut image = Self::default();
        for (key, bits) in shapes {
            let (old, new) = (baseline.values(key), self.values(key));
            let changed = delta.coder.bit(&mut changed, old != new);
            let mut length = old.len();
            if changed {
                length = lengths.code(delta.coder, length as u64, new.len() as u64, 32) as usize;
            }
            values_left = values_left.checked_sub(length).ok_or(DecodeError::TooLarge)?;
            let values = if changed { delta.column(old, new, length, bits)? } else { old.to_vec() };
            if values.iter().any(|&value| value != 0) {
                image.columns.push(Values { key, bits, values });
            } else if length > 0 || old.is_empty() {
                // No writer codes a column of zeros, and reading many would be work for no bytes.
                return Err(DecodeError::Malformed);
            }
        }
        if image.sort() { Ok(image) } else { Err(DecodeError::Malformed) }
    }
}

impl<C: Coder> Delta<'_, C> {
    /// Codes each value against its origin's, or if it has none, against the last row to be added.
    fn column(
        &mut self,
        old: &[u64],
        new: &[u64],
        length: usize,
        bits: u32,
    ) -> Result<Vec<u64>, DecodeError> {
        let Self { coder, baseline, image, tables, drifts } = self;
        let origins = match tables.entry((old.len(), length)) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(slot) => {
                let is_writing = !image.columns.is_empty();
                let found =
                    is_writing.then(|| find_origins(baseline, image, *slot.key())).flatten();
                slot.insert(code_origins(*coder, found, old.len(), length))
            }
        };

        let mut drift = None;
        if old.len() > 1 && bits == 32 {
            let found = find_drift(baseline, old, new, origins);
            if coder.bit(drifts, found.is_some()) {
                let Drift { rate, steps } = found.unwrap_or_default();
                let rate = coder.raw(rate as u64, index_bits(baseline.columns.len())) as usize;
                let rates = baseline.columns.get(rate).filter(|it| it.values.len() == old.len());
                drift = Some((
                    &rates.ok_or(DecodeError::Malformed)?.values,
                    coder.raw(steps.into(), 8),
                ));
            }
        }

        let (mut continued, mut fresh) = (Differences::default(), Differences::default());
        let mut last_fresh = old.last().copied().unwrap_or(0);
        let code = |(row, origin): (usize, &Option<u32>)| {
            let value = new.get(row).copied().unwrap_or(0);
            let Some(origin) = origin.map(|origin| origin as usize) else {
                last_fresh = fresh.code(*coder, last_fresh, value, bits);
                return last_fresh;
            };
            let gain = drift.map_or(0, |(rates, steps)| rates[origin].wrapping_mul(steps));
            continued.code(*coder, old[origin].wrapping_add(gain), value, bits)
        };
        Ok(origins.iter().enumerate().map(code).collect())
    }
}

fn index_bits(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}

/// ```text
/// any found?  then for each row:  [in its place?]  [moved?  [from which row]]
/// ```
fn code_origins(
    coder: &mut impl Coder,
    found: Option<Origins>,
    old_rows: usize,
    rows: usize,
) -> Origins {
    let existing = |row: usize| (row < old_rows).then_some(row as u32);
    if old_rows < 2 || coder.short(found.is_some().into(), 1) == 0 {
        return (0..rows).map(existing).collect();
    }
    let (found, mut stays, mut moves) =
        (found.unwrap_or_default(), Odds::default(), Odds::default());
    let (mut sources, mut last_source) = (Differences::default(), old_rows as u64);
    let code = |row: usize| {
        let origin = found.get(row).copied().flatten();
        if row < old_rows && coder.bit(&mut stays, origin == existing(row)) {
            return existing(row);
        }
        coder.bit(&mut moves, origin.is_some()).then_some(())?;
        last_source = sources.code(coder, last_source, origin.unwrap_or(0).into(), 32);
        existing(last_source as usize)
    };
    (0..rows).map(code).collect()
}

/// Follows rows by the column that looks most like their ids: distinct, and lasting.
fn find_origins(baseline: &Image, image: &Image, lengths: (usize, usize)) -> Option<Origins> {
    let pairs =
        baseline.columns.iter().filter(|old| old.bits >= 32 && old.values.len() == lengths.0);
    let pairs = pairs.map(|old| (&old.values[..], image.values(old.key)));
    let is_distinct = |values: &[u64]| {
        (1..values.len().min(SAMPLE_ROWS)).all(|row| !values[..row].contains(&values[row]))
    };
    let (old, new) = pairs
        .filter(|(old, new)| new.len() == lengths.1 && is_distinct(old) && is_distinct(new))
        .max_by_key(|(old, new)| old.iter().zip(*new).filter(|(old, new)| old == new).count())?;

    let displaced = (0..old.len()).filter(|&row| new.get(row) != Some(&old[row]));
    let displaced: BTreeMap<u64, u32> = displaced.map(|row| (old[row], row as u32)).collect();
    let has_moved = new.iter().any(|id| displaced.contains_key(id));
    let origin = |(id, row): (&u64, u32)| {
        if old.get(row as usize) == Some(id) { Some(row) } else { displaced.get(id).copied() }
    };
    // Otherwise it may be no id at all, but a number that changes in an array.
    (has_moved || old.len() != new.len()).then(|| new.iter().zip(0..).map(origin).collect())
}

/// The drift that explains the most of a column's first rows, if it explains two.
fn find_drift(baseline: &Image, old: &[u64], new: &[u64], origins: &Origins) -> Option<Drift> {
    let sample =
        new.iter().zip(origins).filter_map(|(new, origin)| Some((new, (*origin)? as usize)));
    let rates = baseline
        .columns
        .iter()
        .enumerate()
        .filter(|(_, it)| it.bits == 32 && it.values.len() == old.len());
    let mut votes = BTreeMap::<Drift, u32>::new();
    for (&new, origin) in sample.take(SAMPLE_ROWS) {
        let gain = new.wrapping_sub(old[origin]) as i32;
        for (rate, column) in rates.clone().take(MAX_RATES) {
            let per_step = column.values[origin] as i32;
            if gain.checked_rem(per_step) == Some(0)
                && let Ok(steps @ 1..) = u8::try_from(gain / per_step)
            {
                *votes.entry(Drift { rate, steps }).or_default() += 1;
            }
        }
    }
    votes
        .into_iter()
        .filter(|(_, votes)| *votes >= 2)
        .max_by_key(|(_, votes)| *votes)
        .map(|(drift, _)| drift)
}

#[test]
fn a_column_of_zeros_or_of_nothing_is_refused() {
    use crate::coding::Encoder;
    for length in [0, 1000] {
        let column = Values { key: Key(1), bits: 8, values: vec![0; length] };
        let mut encoder = Encoder::new();
        // It writes the whole column before it objects.
        _ = Image { columns: vec![column] }.code(&mut encoder, &Image::default(), usize::MAX);
        assert_eq!(Image::from_bytes(&encoder.finish()), Err(DecodeError::Malformed));
    }
}
