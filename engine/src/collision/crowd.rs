//! Pushing many discs out of each other.

use super::Grid;
use crate::math::{Angle, Fx, Vec2, mix};
use std::ops::Range;

/// Scratch memory for separating discs.
///
/// Each pair that overlaps is pushed apart along the line between their centres, each by half the
/// overlap. All pushes are worked out from the positions given and then summed, so their order
/// cannot matter. Two discs on the very same spot part in a direction drawn from their indices.
///
/// So that a pile costs no more than a crowd, only the first [`SOLID_PER_CELL`](Self::SOLID_PER_CELL)
/// discs of each cell, by index, push others. The rest are only pushed. The cells are those of a
/// [`Grid`] as wide as the largest disc.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    grid: Grid,
    /// By the grid's order.
    radii: Vec<i32>,
    sorted_pushes: Vec<[i32; 2]>,
    pairs: Vec<[u32; 2]>,
    pushes: Vec<Vec2>,
}

/// Candidate pairs are gathered in batches of about this many, which stay in the fastest cache.
const BATCH: usize = 1024;

impl Crowd {
    /// The most discs in one cell that push others.
    pub const SOLID_PER_CELL: usize = 12;
    /// Radii count as no larger than this, so that no sum can overflow.
    pub const MAX_RADIUS: Fx = Fx::from_int(64);

    /// The push on each disc, given their centres and the radius of each by index.
    pub fn separate(&mut self, centres: &[Vec2], radius: impl Fn(usize) -> Fx) -> &[Vec2] {
        let radius = |index: usize| radius(index).clamp(Fx::ZERO, Self::MAX_RADIUS);
        let largest = (0..centres.len()).map(radius).max().unwrap_or_default();
        self.grid.rebuild(centres, largest * 2);
        self.radii.clear();
        self.radii.extend(self.grid.order.iter().map(|&index| radius(index as usize).to_bits()));
        self.sum_pushes();

        self.pushes.clear();
        self.pushes.resize(centres.len(), Vec2::ZERO);
        for (&index, &push) in self.grid.order.iter().zip(&self.sorted_pushes) {
            self.pushes[index as usize] = bytemuck::cast(push);
        }
        &self.pushes
    }

    fn sum_pushes(&mut self) {
        let keys = &self.grid.keys;
        self.sorted_pushes.clear();
        self.sorted_pushes.resize(keys.len(), [0; 2]);
        let beyond_solid = keys.get(Self::SOLID_PER_CELL..).unwrap_or_default();
        if keys.iter().zip(beyond_solid).fold(false, |piled, (a, b)| piled | (a == b)) {
            self.sum_with_piles();
        } else {
            self.sum_pairs();
        }
    }

    /// Every disc is solid, so each pair is worked out once for both.
    fn sum_pairs(&mut self) {
        let stride = self.grid.row_stride();
        self.pairs.resize(BATCH + 6 * Self::SOLID_PER_CELL, [0; 2]);
        let mut found = 0;
        for a in 0..self.grid.keys.len() {
            let key = self.grid.keys[a];
            let ahead = a + 1..self.grid.slots(key..key + 2).end;
            for others in [ahead, self.grid.slots(key + stride - 1..key + stride + 2)] {
                found = gather(&mut self.pairs, found, a, others);
            }
            if found >= BATCH {
                self.resolve(std::mem::take(&mut found));
            }
        }
        self.resolve(found);
    }

    fn resolve(&mut self, candidates: usize) {
        let mut overlapping = 0;
        for candidate in 0..candidates {
            let pair = self.pairs[candidate];
            self.pairs[overlapping] = pair;
            overlapping += usize::from(self.contact(pair[0] as usize, pair[1] as usize).overlaps());
        }
        for &[a, b] in &self.pairs[..overlapping] {
            let (a, b) = (a as usize, b as usize);
            let push = self.push(a, b);
            for (axis, push) in push.into_iter().enumerate() {
                self.sorted_pushes[a][axis] += push;
                self.sorted_pushes[b][axis] -= push;
            }
        }
    }

    /// Each disc collects the pushes of the solid ones around it.
    fn sum_with_piles(&mut self) {
        let stride = self.grid.row_stride();
        for (a, &key) in self.grid.keys.iter().enumerate() {
            for cell in
                [key - stride, key, key + stride].into_iter().flat_map(|key| key - 1..key + 2)
            {
                for b in self.grid.slots(cell..cell + 1).take(Self::SOLID_PER_CELL) {
                    if a != b && self.contact(a, b).overlaps() {
                        let ([x, y], sum) = (self.push(a, b), &mut self.sorted_pushes[a]);
                        *sum = [sum[0] + x, sum[1] + y];
                    }
                }
            }
        }
    }

    #[inline]
    fn contact(&self, a: usize, b: usize) -> Contact {
        let (from, to) = (self.grid.points[b], self.grid.points[a]);
        let apart = |to: Fx, from: Fx| i64::from(to.to_bits()) - i64::from(from.to_bits());
        let offset = [apart(to.x, from.x), apart(to.y, from.y)];
        Contact { offset, reach: (self.radii[a] + self.radii[b]).into() }
    }

    /// The push on `a` from `b`, which it overlaps.
    #[inline]
    fn push(&self, a: usize, b: usize) -> [i32; 2] {
        let contact = self.contact(a, b);
        let distance = (contact.distance_squared() as u64).isqrt() as i64;
        if distance == 0 {
            let [a, b] = [a, b].map(|slot| u64::from(self.grid.order[slot]));
            let direction = Angle(mix(a.min(b) << 32 | a.max(b)) as u16).direction();
            let push = direction * Fx::from_bits(contact.reach as i32 / 2);
            return bytemuck::cast(if a < b { push } else { -push });
        }
        let share = ((contact.reach - distance) << 15) / distance;
        contact.offset.map(|part| (part * share / (1 << 16)) as i32)
    }
}

/// Appends the pairs of `a` with `others`. The first two need no branch, which is most of them.
#[inline]
fn gather(pairs: &mut [[u32; 2]], mut found: usize, a: usize, others: Range<usize>) -> usize {
    for b in others.start..others.start + 2 {
        pairs[found] = [a as u32, b as u32];
        found += usize::from(b < others.end);
    }
    for b in others.start + 2..others.end {
        pairs[found] = [a as u32, b as u32];
        found += 1;
    }
    found
}

struct Contact {
    offset: [i64; 2],
    reach: i64,
}

impl Contact {
    #[inline]
    fn distance_squared(&self) -> i64 {
        self.offset[0] * self.offset[0] + self.offset[1] * self.offset[1]
    }

    #[inline]
    fn overlaps(&self) -> bool {
        self.distance_squared() < self.reach * self.reach
    }
}
