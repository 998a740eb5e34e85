//! Sorting things by the square cell that they lie in.

use crate::math::Fx;
use fearless_simd::{Simd, prelude::*, u32x8};

/// Numbers the cells of a box row by row, with a border of empty ones all round.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cells {
    first: [i32; 2],
    /// How far apart the keys of two cells are when one lies above the other.
    pub(super) stride: u32,
    count: u32,
}

impl Cells {
    /// The cells from column and row `min` to `max`, unless there are 2^31 or more.
    pub(super) fn spanning(min: [i32; 2], max: [i32; 2]) -> Option<Self> {
        let [columns, rows] = [0, 1].map(|axis| max[axis] - min[axis] + 3);
        Some(Self {
            first: min.map(|least| least - 1),
            stride: columns as u32,
            count: columns.checked_mul(rows)? as u32,
        })
    }

    #[inline(always)]
    pub(super) fn key(self, [column, row]: [i32; 2]) -> u32 {
        (row - self.first[1]) as u32 * self.stride + (column - self.first[0]) as u32
    }
}

/// The powers of two, in 65,536ths, that cells at least `width` wide may have: from 1/16 up.
pub(super) fn cell_shifts(width: Fx) -> impl Iterator<Item = u32> {
    (width.to_bits().max(1 << 12) as u32).next_power_of_two().ilog2()..32
}

/// `value` over 2 to the `shift`, with halves away from zero, which is the same seen in a mirror.
#[inline(always)]
pub(super) fn nearest(value: i32, shift: u32) -> i32 {
    let size = ((value.unsigned_abs() + (1 << shift >> 1)) >> shift) as i32;
    if value < 0 { -size } else { size }
}

/// Gives each thing a slot: by cell, and then by index. Time and memory follow the number of things.
#[derive(Clone, Debug, Default)]
pub(super) struct Buckets {
    /// Each thing's cell, by index. The caller fills it.
    pub(super) keys: Vec<u32>,
    /// The index of the thing in each slot.
    pub(super) order: Vec<u32>,
    /// The number of slots in cell order. Things that their cell had no room for come after them.
    pub(super) housed: usize,
    /// Each cell's first slot. It is empty when the cells far outnumber the things.
    starts: Vec<u32>,
    /// Each thing's place within its cell; or, without `starts`, the things by cell.
    ranks: Vec<u32>,
}

impl Buckets {
    /// Sorts the things by their keys. A cell has room for `capacity` of them.
    #[inline(always)]
    pub(super) fn sort<S: Simd>(&mut self, simd: S, cells: Cells, capacity: u32) {
        self.order.resize(self.keys.len(), 0);
        self.ranks.resize(self.keys.len(), 0);
        self.starts.clear();
        if cells.count as usize / 32 <= self.keys.len() {
            self.count(simd, cells.count as usize, capacity);
        } else {
            self.compare(capacity as usize);
        }
    }

    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, cell_count: usize, capacity: u32) {
        self.starts.resize((cell_count + 1).next_multiple_of(8), 0);
        let (starts, order) = (&mut self.starts[..], &mut self.order[..]);
        for (&key, rank) in self.keys.iter().zip(&mut self.ranks) {
            *rank = starts[key as usize];
            starts[key as usize] = *rank + 1;
        }
        let mut total = 0;
        for eight in starts.as_chunks_mut::<8>().0 {
            let counts = u32x8::load_array_ref(simd, eight).min(capacity);
            let sums = counts + counts.shift_elements_right::<1>(0);
            let sums = sums + sums.shift_elements_right::<2>(0);
            let sums = sums + sums.shift_elements_right::<4>(0);
            (sums - counts + total).store_array(eight);
            total += sums[7];
        }
        self.housed = total as usize;
        for ((&key, &rank), index) in self.keys.iter().zip(&self.ranks).zip(0..) {
            if rank < capacity {
                order[(starts[key as usize] + rank) as usize] = index;
            } else {
                order[total as usize] = index;
                total += 1;
            }
        }
    }

    fn compare(&mut self, capacity: usize) {
        let (keys, by_cell) = (&self.keys, &mut self.ranks);
        by_cell.iter_mut().zip(0..).for_each(|(slot, index)| *slot = index);
        by_cell.sort_unstable_by_key(|&index| (keys[index as usize], index));
        let cells = by_cell.chunk_by(|&a, &b| keys[a as usize] == keys[b as usize]);
        self.order.clear();
        self.order.extend(cells.clone().flat_map(|cell| cell.iter().take(capacity)));
        self.housed = self.order.len();
        self.order.extend(cells.flat_map(|cell| cell.iter().skip(capacity)));
    }

    /// The first slot of the cell `key`, or of the next one that holds anything.
    #[inline(always)]
    pub(super) fn start(&self, key: u32) -> usize {
        self.starts.get(key as usize).map_or_else(|| self.search(key), |&start| start as usize)
    }

    #[cold]
    fn search(&self, key: u32) -> usize {
        self.order[..self.housed].partition_point(|&index| self.keys[index as usize] < key)
    }
}
