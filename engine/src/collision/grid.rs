//! Finding points by place.

use super::Aabb;
use super::buckets::{Buckets, Cells, cell_shifts, nearest};
use crate::math::{Fx, Vec2};
use fearless_simd::{Level, dispatch};

/// So few are quicker to go through than to sort.
const FEW_POINTS: usize = 32;

/// Points sorted into square cells, row by row. It is scratch memory: rebuild it after things move.
///
/// Time and memory follow the number of points, however far apart they lie.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    is_sorted: bool,
    shift: u32,
    bounds: Aabb,
    cells: Cells,
    buckets: Buckets,
    /// By slot.
    points: Vec<Vec2>,
}

#[inline(always)]
fn cell_of(point: Vec2, shift: u32) -> [i32; 2] {
    [nearest(point.x.to_bits(), shift), nearest(point.y.to_bits(), shift)]
}

impl Grid {
    /// Sorts `points` into cells whose width is `cell_width` rounded up to a power of two.
    /// The width affects only the speed of queries.
    pub fn rebuild(&mut self, points: &[Vec2], cell_width: Fx) {
        self.rebuild_limited(points, cell_width, u32::MAX);
    }

    /// Like [`rebuild`](Self::rebuild), but queries find only the first `most_per_cell` points of
    /// each cell, by index, so that a pile cannot make them slow. Cells are centred on multiples of
    /// their width, which doubles until fewer than 2^31 of them cover the points.
    pub fn rebuild_limited(&mut self, points: &[Vec2], cell_width: Fx, most_per_cell: u32) {
        self.points.clear();
        self.is_sorted = points.len() > FEW_POINTS.min(most_per_cell as usize);
        if !self.is_sorted {
            return self.points.extend(points);
        }
        dispatch!(Level::new(), simd => {
            let bounds = Aabb::enclosing(points);
            let span = |shift| Some((shift, Cells::spanning(cell_of(bounds.min, shift), cell_of(bounds.max, shift))?));
            let (shift, cells) = cell_shifts(cell_width).find_map(span).expect("the widest cells are few");
            (self.shift, self.bounds, self.cells) = (shift, bounds, cells);
            self.buckets.keys.resize(points.len(), 0);
            for (key, &point) in self.buckets.keys.iter_mut().zip(points) {
                *key = cells.key(cell_of(point, shift));
            }
            self.buckets.sort(simd, cells, most_per_cell);
        });
        self.points.extend(
            self.buckets.order[..self.buckets.housed].iter().map(|&index| points[index as usize]),
        );
    }

    /// Calls `visit` with the index of each point in `area`, edges included.
    ///
    /// The order is not defined: break ties by index or id.
    pub fn for_each_in(&self, area: Aabb, mut visit: impl FnMut(usize)) {
        if !self.is_sorted {
            return (0..self.points.len())
                .filter(|&index| area.contains(self.points[index]))
                .for_each(visit);
        } else if !area.touches(self.bounds) {
            return;
        }
        let [first, last] = [area.min, area.max]
            .map(|corner| self.cells.key(cell_of(self.bounds.nearest(corner), self.shift)));
        let stride = self.cells.stride;
        let (left, right, mut row) = (first % stride, last % stride, first / stride);
        while row <= last / stride && left <= right {
            let [start, end] =
                [left, right + 1].map(|column| self.buckets.start(row * stride + column));
            for slot in (start..end).filter(|&slot| area.contains(self.points[slot])) {
                visit(self.buckets.order[slot] as usize);
            }
            // Straight on to the next row that holds anything.
            let Some(&next) = self.buckets.order[..self.buckets.housed].get(end) else { return };
            let next_key = self.buckets.keys[next as usize];
            row = (row + 1).max(next_key / stride);
        }
    }
}
