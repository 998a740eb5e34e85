//! Pushing many discs out of each other.

mod pairs;

use super::Aabb;
use super::buckets::{Buckets, Cells, cell_shifts, nearest};
use crate::math::{Fx, Vec2};
use fearless_simd::{Level, Simd, dispatch};
use pairs::{Discs, LANES, Pairs, spot_at};

/// A cell is 2 to this many steps wide, and to that many tall. Tall cells put most of a disc's
/// neighbours right after it in the sorted order, where whole vectors of them can be compared.
const WIDTH_BITS: u32 = 11;
const HEIGHT_BITS: u32 = 13;

/// Scratch memory for separating discs.
///
/// Each pair that overlaps is pushed apart along the line between their centres, each by half the
/// overlap. All pushes are worked out from the positions given and then summed, so their order
/// cannot matter. Two discs on the very same spot part in a direction drawn from their indices.
///
/// The plane is cut into cells four times as tall as wide. Their width is the smallest power of two
/// that holds the largest disc and covers the crowd in under 2^31 cells. Positions and radii are
/// rounded to 2,048ths of it. So that a pile costs little more than a crowd, only the first
/// [`SOLID_PER_CELL`](Self::SOLID_PER_CELL) discs of each cell, by index, push others. The rest are
/// only pushed, so keep a few much larger bodies out of a crowd of small ones.
///
/// ```
/// use truestep::{collision::Crowd, fx, vec2};
/// let mut crowd = Crowd::default();
/// let pushes = crowd.separate(&[vec2!(0, 0), vec2!(0.5, 0)], |_| fx!(0.5));
/// assert_eq!(pushes, [vec2!(-0.25, 0), vec2!(0.25, 0)]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    buckets: Buckets,
    /// By index, like the radii.
    spots: Vec<i32>,
    radii: Vec<i32>,
    sorted_spots: Vec<i32>,
    sorted_keys: Vec<i32>,
    /// The slots of the discs that may reach into the row of cells below.
    low_slots: Vec<i32>,
    pairs: Box<Pairs>,
    /// By index: in steps, and at last as bits of [`Fx`].
    pushes: Vec<[i32; 2]>,
}

impl Crowd {
    /// The most discs in one cell that push others.
    pub const SOLID_PER_CELL: usize = 32;
    /// Radii count as no larger than this, so that no sum can overflow.
    pub const MAX_RADIUS: Fx = Fx::from_int(32);
    /// The most discs in a crowd.
    pub const MAX_DISCS: usize = 1 << pairs::SLOT_BITS;

    /// The push on each disc, given their centres and the radius of each by index.
    ///
    /// # Panics
    /// With more than [`MAX_DISCS`](Self::MAX_DISCS).
    pub fn separate(&mut self, centres: &[Vec2], radius: impl Fn(usize) -> Fx) -> &[Vec2] {
        self.separate_at(Level::new(), centres, radius)
    }

    fn separate_at(
        &mut self,
        level: Level,
        centres: &[Vec2],
        radius: impl Fn(usize) -> Fx,
    ) -> &[Vec2] {
        assert!(
            centres.len() <= Self::MAX_DISCS,
            "a crowd holds at most {} discs",
            Self::MAX_DISCS
        );
        dispatch!(level, simd => {
            let (cells, step_shift, largest_radius) = self.measure(centres, radius);
            self.buckets.sort(simd, cells, Self::SOLID_PER_CELL as u32);
            self.sum_pushes(simd, cells.stride, 2 * largest_radius);
            self.pushes.as_flattened_mut().iter_mut().for_each(|part| *part <<= step_shift);
        });
        bytemuck::cast_slice(&self.pushes)
    }

    /// Rounds each disc to steps and finds its cell. Returns the cells, a step's size as a power of
    /// two, and the largest radius.
    #[inline(always)]
    fn measure(&mut self, centres: &[Vec2], radius: impl Fn(usize) -> Fx) -> (Cells, u32, i32) {
        let Self { spots, radii, buckets, .. } = self;
        radii.resize(centres.len(), 0);
        let mut largest = 0;
        for (index, bits) in radii.iter_mut().enumerate() {
            *bits = radius(index).to_bits().clamp(0, Self::MAX_RADIUS.to_bits());
            largest = largest.max(*bits);
        }
        let steps = |point: Vec2, shift| {
            [nearest(point.x.to_bits(), shift), nearest(point.y.to_bits(), shift)]
        };
        let cell = |[x, y]: [i32; 2]| [nearest(x, WIDTH_BITS), nearest(y, HEIGHT_BITS)];
        let Aabb { min, max } = Aabb::enclosing(centres);
        let span = |shift| {
            Some((shift, Cells::spanning(cell(steps(min, shift)), cell(steps(max, shift)))?))
        };
        let mut shifts = cell_shifts(Fx::from_bits(2 * largest)).map(|shift| shift - WIDTH_BITS);
        let (shift, cells) = shifts.find_map(span).expect("cells a metre wide are few enough");
        radii.iter_mut().for_each(|radius| *radius = nearest(*radius, shift));
        spots.resize(centres.len(), 0);
        buckets.keys.resize(centres.len(), 0);
        for ((spot, key), &centre) in spots.iter_mut().zip(&mut buckets.keys).zip(centres) {
            (*spot, *key) = (spot_at(steps(centre, shift)), cells.key(cell(steps(centre, shift))));
        }
        (cells, shift, nearest(largest, shift))
    }

    #[inline(always)]
    fn sum_pushes<S: Simd>(&mut self, simd: S, stride: u32, reach: i32) {
        let Self { buckets, spots, radii, sorted_spots, sorted_keys, low_slots, pairs, pushes } =
            self;
        let (keys, housed) = (&buckets.keys[..spots.len()], buckets.housed);
        // Whole vectors are read and written at any slot.
        for column in [&mut *sorted_spots, &mut *sorted_keys, &mut *low_slots] {
            column.resize(spots.len() + 2 * LANES, 0);
        }
        for ((spot, key), &index) in
            sorted_spots.iter_mut().zip(&mut *sorted_keys).zip(&buckets.order)
        {
            (*spot, *key) = (spots[index as usize], keys[index as usize] as i32);
        }
        pushes.clear();
        pushes.resize(spots.len(), [0; 2]);
        let discs = Discs { spots: sorted_spots, order: &buckets.order, radii, reach };
        let around = |key: u32| buckets.start(key - 1)..buckets.start(key + 2);

        // Among solid discs each pair is worked out once, for both.
        let low_count = pairs::find_low(simd, discs, housed, low_slots);
        let below = low_slots[..low_count]
            .iter()
            .map(|&slot| (slot as usize, around(sorted_keys[slot as usize] as u32 + stride)));
        pairs.sum_across::<S, true>(simd, discs, below, pushes);
        let rows_around = |slot: usize| {
            [0, 1, 2].map(|row| (slot, around(sorted_keys[slot] as u32 + row * stride - stride)))
        };
        pairs.sum_across::<S, false>(
            simd,
            discs,
            (housed..spots.len()).flat_map(rows_around),
            pushes,
        );
        sorted_keys[housed..housed + 2 * LANES].fill(i32::MAX);
        pairs.sum_along(simd, discs, &sorted_keys[..housed + 2 * LANES], pushes);
    }
}

#[cfg(test)]
mod tests;
