//! Finding points by place.

use super::Aabb;
use crate::math::{Fx, Vec2};
use std::ops::Range;

/// Cells are at least 1/16 wide.
const MIN_SHIFT: u32 = 12;

/// Points sorted into square cells, row by row. It is scratch memory: rebuild it after things move.
///
/// Time and memory follow the number of points, however far apart they lie.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    cells: Cells,
    /// The points' indices, by cell and then by index.
    pub(super) order: Vec<u32>,
    /// The points, in that order.
    pub(super) points: Vec<Vec2>,
    /// Their cells, in that order.
    pub(super) keys: Vec<u64>,
    /// Where each cell starts in that order. It is empty when the cells far outnumber the points.
    starts: Vec<u32>,
    unsorted_keys: Vec<u64>,
}

/// Numbers the cells of a box row by row, with a border of empty ones all round.
#[derive(Clone, Copy, Debug, Default)]
struct Cells {
    shift: u32,
    bounds: Aabb,
    first: [i64; 2],
    width: u64,
}

impl Cells {
    /// Cells are centred on multiples of their width, which is the same seen in a mirror.
    #[inline]
    fn along(self, coordinate: Fx) -> i64 {
        let bits = i64::from(coordinate.to_bits());
        (bits + (1 << self.shift >> 1) + (bits >> 63)) >> self.shift
    }

    #[inline]
    fn column_and_row(self, point: Vec2) -> (u64, u64) {
        ((self.along(point.x) - self.first[0]) as u64, (self.along(point.y) - self.first[1]) as u64)
    }

    #[inline]
    fn key(self, point: Vec2) -> u64 {
        let (column, row) = self.column_and_row(point);
        row * self.width + column
    }
}

impl Grid {
    /// Sorts `points` into cells whose width is `cell_width` rounded up to a power of two.
    pub fn rebuild(&mut self, points: &[Vec2], cell_width: Fx) {
        let first = points.first().copied().unwrap_or_default();
        let (min, max) =
            points.iter().fold((first, first), |(min, max), &at| (min.min(at), max.max(at)));
        let shift = (cell_width.to_bits().max(1 << MIN_SHIFT) as u32).next_power_of_two().ilog2();
        let mut cells = Cells { shift, bounds: Aabb { min, max }, ..Cells::default() };
        cells.first = [cells.along(min.x) - 1, cells.along(min.y) - 1];
        let (last_column, last_row) = cells.column_and_row(max);
        cells.width = last_column + 2;
        self.cells = cells;

        self.unsorted_keys.clear();
        self.unsorted_keys.extend(points.iter().map(|&point| cells.key(point)));
        self.order.clear();
        self.order.extend(0..points.len() as u32);
        self.starts.clear();
        let cell_count = cells.width * (last_row + 2);
        if cell_count <= 32 * points.len() as u64 {
            self.counting_sort(cell_count as usize);
        } else {
            self.order.sort_unstable_by_key(|&index| (self.unsorted_keys[index as usize], index));
        }
        self.points.clear();
        self.points.extend(self.order.iter().map(|&index| points[index as usize]));
        self.keys.clear();
        self.keys.extend(self.order.iter().map(|&index| self.unsorted_keys[index as usize]));
    }

    fn counting_sort(&mut self, cell_count: usize) {
        // Counted two places up, so that filling leaves each cell's start in its own place.
        self.starts.resize(cell_count + 3, 0);
        for &key in &self.unsorted_keys {
            self.starts[key as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for (&key, index) in self.unsorted_keys.iter().zip(0..) {
            let next = &mut self.starts[key as usize + 1];
            self.order[*next as usize] = index;
            *next += 1;
        }
    }

    /// Calls `visit` with the index of each point in `area`, edges included.
    ///
    /// The order is not defined: break ties by index or id.
    pub fn for_each_in(&self, area: Aabb, mut visit: impl FnMut(usize)) {
        let Cells { bounds, width, .. } = self.cells;
        if self.points.is_empty() || !area.touches(bounds) {
            return;
        }
        let (left, mut row) = self.cells.column_and_row(bounds.nearest(area.min));
        let (right, last_row) = self.cells.column_and_row(bounds.nearest(area.max));
        while row <= last_row {
            let slots = self.slots(row * width + left..row * width + right + 1);
            for slot in slots.clone().filter(|&slot| area.contains(self.points[slot])) {
                visit(self.order[slot] as usize);
            }
            // Straight on to the next row that holds anything.
            let Some(next_key) = self.keys.get(slots.end) else { return };
            row = (row + 1).max(next_key / width);
        }
    }

    /// How far apart the keys of two cells are when one lies above the other.
    pub(super) fn row_stride(&self) -> u64 {
        self.cells.width
    }

    /// Where the points of a run of cells lie in the sorted order.
    #[inline]
    pub(super) fn slots(&self, keys: Range<u64>) -> Range<usize> {
        let start = |key: u64| {
            if self.starts.is_empty() {
                self.keys.partition_point(|&other| other < key)
            } else {
                self.starts[key as usize] as usize
            }
        };
        start(keys.start)..start(keys.end)
    }
}
