//! The crowd's inner loops, eight pairs at a time: find the pairs that are near, work out their
//! pushes, and add them up. No loop branches on a single pair.

use super::{Crowd, HEIGHT_BITS};
use crate::math::{Angle, Fx, mix};
use fearless_simd::{Simd, i16x16, i32x8, prelude::*};
use std::ops::Range;

pub(super) const LANES: usize = 8;
pub(super) const SLOT_BITS: u32 = 20;
/// The most slots between the first discs of one batch's pairs.
const BATCH_SPAN: usize = (1 << (31 - SLOT_BITS)) - LANES;
/// Pairs are handled in batches of about this many, which stay in the fastest cache.
const BATCH: usize = 256;
const ROOM: usize = 1024;
const _: () = assert!(BATCH + LANES * (2 * Crowd::SOLID_PER_CELL + 2) <= ROOM);

/// For each set of lanes, their numbers.
static CHOSEN_LANES: [[i32; LANES]; 256] = {
    let mut table = [[0; LANES]; 256];
    let mut entry = 0;
    while entry < 256 * LANES {
        let (set, lane) = (entry / LANES, entry % LANES);
        table[set][(set & ((1 << lane) - 1)).count_ones() as usize] = lane as i32;
        entry += 1;
    }
    table
};

/// The low 16 bits of x and y in steps, which is enough between neighbouring cells.
#[inline(always)]
pub(super) fn spot_at([x, y]: [i32; 2]) -> i32 {
    x & 0xffff | y << 16
}

/// Lengths are in steps.
#[derive(Clone, Copy)]
pub(super) struct Discs<'a> {
    /// By slot.
    pub(super) spots: &'a [i32],
    /// The index of the disc in each slot.
    pub(super) order: &'a [u32],
    /// By index.
    pub(super) radii: &'a [i32],
    /// No two discs farther apart than this overlap.
    pub(super) reach: i32,
}

#[derive(Clone, Debug)]
pub(super) struct Pairs {
    /// The first disc's slot, counted from the batch's start, above the second disc's.
    slots: [i32; ROOM],
    indices: [[u32; 2]; ROOM],
    first_spots: [i32; ROOM],
    second_spots: [i32; ROOM],
    reaches: [i32; ROOM],
    /// On the first disc.
    pushes: [[i32; 2]; ROOM],
}

impl Default for Pairs {
    fn default() -> Self {
        let zeros = [0; ROOM];
        Self {
            slots: zeros,
            indices: [[0; 2]; ROOM],
            first_spots: zeros,
            second_spots: zeros,
            reaches: zeros,
            pushes: [[0; 2]; ROOM],
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[i32], at: usize) -> i32x8<S> {
    i32x8::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
fn store<S: Simd>(lanes: i32x8<S>, values: &mut [i32], at: usize) {
    lanes.store_slice(&mut values[at..at + LANES]);
}

/// From the second spots to the first: the offsets, packed alike, and their squared lengths.
#[inline(always)]
fn offsets<S: Simd>(first: i32x8<S>, second: i32x8<S>) -> (i32x8<S>, i32x8<S>) {
    let halves = first.bitcast::<i16x16<S>>() - second.bitcast::<i16x16<S>>();
    (halves.bitcast(), halves.pairwise_dot_product(halves))
}

/// The lanes in which the two spots are within reach.
#[inline(always)]
fn near_lanes<S: Simd>(first: i32x8<S>, second: i32x8<S>, reach: i32) -> u64 {
    offsets(first, second).1.simd_lt(reach * reach).to_bitmask()
}

#[inline(always)]
fn chosen<S: Simd>(simd: S, lanes: u64) -> i32x8<S> {
    i32x8::load_array_ref(simd, &CHOSEN_LANES[lanes as usize % 256])
}

/// Lists the slots before `end` whose discs are within reach of their cell's lower edge.
#[inline(always)]
pub(super) fn find_low<S: Simd>(simd: S, discs: Discs<'_>, end: usize, found: &mut [i32]) -> usize {
    const HEIGHT: i32 = 1 << HEIGHT_BITS;
    let mut count = 0;
    for slot in (0..end).step_by(LANES) {
        let depth = ((load(simd, discs.spots, slot) >> 16) + (HEIGHT / 2 - 1)) & (HEIGHT - 1);
        let lanes = depth.simd_ge(HEIGHT - 1 - discs.reach).to_bitmask() & first_lanes(end - slot);
        // A whole vector is written, and the next one overwrites the lanes not chosen.
        store(chosen(simd, lanes) + slot as i32, found, count);
        count += lanes.count_ones() as usize;
    }
    count
}

#[inline(always)]
fn first_lanes(count: usize) -> u64 {
    !(!0 << count.min(LANES))
}

impl Pairs {
    /// Adds the pushes between discs in one cell or in two side by side. `keys` are by slot, and end
    /// in two vectors of the largest key.
    #[inline(always)]
    pub(super) fn sum_along<S: Simd>(
        &mut self,
        simd: S,
        discs: Discs<'_>,
        keys: &[i32],
        sums: &mut [[i32; 2]],
    ) {
        let (all_spots, mut batch_start, mut count) = (&discs.spots[..keys.len()], 0, 0);
        for slot in (0..keys.len() - 2 * LANES).step_by(LANES) {
            if count >= BATCH || slot - batch_start >= BATCH_SPAN {
                self.resolve::<S, true>(simd, discs, batch_start, count, sums);
                (batch_start, count) = (slot, 0);
            }
            // The lanes of the largest key wrap round, and so have no neighbours.
            let (spots, last_keys) = (load(simd, all_spots, slot), load(simd, keys, slot) + 1);
            let mut pair = i32x8::splat(simd, ((slot - batch_start) << SLOT_BITS | slot) as i32);
            for other in slot + 1.. {
                let in_range = load(simd, keys, other).simd_le(last_keys).to_bitmask();
                if in_range == 0 {
                    break;
                }
                let lanes = in_range & near_lanes(spots, load(simd, all_spots, other), discs.reach);
                let both = chosen(simd, lanes);
                pair += 1;
                store(pair + both + (both << SLOT_BITS), &mut self.slots, count);
                count += lanes.count_ones() as usize;
            }
        }
        self.resolve::<S, true>(simd, discs, batch_start, count, sums);
    }

    /// Adds the pushes on each disc given from a run of others, and if `MUTUAL` those on them too.
    #[inline(always)]
    pub(super) fn sum_across<S: Simd, const MUTUAL: bool>(
        &mut self,
        simd: S,
        discs: Discs<'_>,
        runs: impl Iterator<Item = (usize, Range<usize>)>,
        sums: &mut [[i32; 2]],
    ) {
        let (mut batch_start, mut count) = (0, 0);
        for (slot, Range { mut start, end }) in runs {
            if count >= BATCH || slot - batch_start >= BATCH_SPAN {
                self.resolve::<S, MUTUAL>(simd, discs, batch_start, count, sums);
                (batch_start, count) = (slot, 0);
            }
            let spot = i32x8::splat(simd, discs.spots[slot]);
            loop {
                let lanes = near_lanes(spot, load(simd, discs.spots, start), discs.reach)
                    & first_lanes(end - start);
                store(
                    chosen(simd, lanes) + ((slot - batch_start) << SLOT_BITS | start) as i32,
                    &mut self.slots,
                    count,
                );
                (count, start) = (count + lanes.count_ones() as usize, start + LANES);
                if start >= end {
                    break;
                }
            }
        }
        self.resolve::<S, MUTUAL>(simd, discs, batch_start, count, sums);
    }

    #[inline(always)]
    fn resolve<S: Simd, const MUTUAL: bool>(
        &mut self,
        simd: S,
        discs: Discs<'_>,
        batch_start: usize,
        count: usize,
        sums: &mut [[i32; 2]],
    ) {
        self.look_up(discs, batch_start, count);
        self.work_out_pushes(simd, count);
        for (&[first, second], &[x, y]) in self.indices[..count].iter().zip(&self.pushes) {
            let sum = &mut sums[first as usize];
            *sum = [sum[0] + x, sum[1] + y];
            if MUTUAL {
                let sum = &mut sums[second as usize];
                *sum = [sum[0] - x, sum[1] - y];
            }
        }
    }

    #[inline(always)]
    fn look_up(&mut self, discs: Discs<'_>, batch_start: usize, count: usize) {
        let spots = &discs.spots[..discs.order.len()];
        for (pair, &slots) in self.slots[..count].iter().enumerate() {
            let slots =
                [batch_start + (slots as usize >> SLOT_BITS), slots as usize % (1 << SLOT_BITS)];
            let [first, second] = slots.map(|slot| discs.order[slot]);
            [self.first_spots[pair], self.second_spots[pair]] = slots.map(|slot| spots[slot]);
            self.indices[pair] = [first, second];
            self.reaches[pair] = discs.radii[first as usize] + discs.radii[second as usize];
        }
    }

    /// ```text
    /// distance = isqrt(x * x + y * y)
    /// share    = max(reach - distance, 0) * 1024 / distance
    /// push     = (x, y) * share / 2048
    /// ```
    /// That is integer arithmetic, rounded toward zero. No processor divides integers or takes their
    /// roots in vectors, so it is done in float lanes, where for numbers below 2^22 it is exact.
    #[inline(always)]
    fn work_out_pushes<S: Simd>(&mut self, simd: S, count: usize) {
        type Exact<S> = fearless_simd::f32x8<S>;
        // Spare lanes get a pair that does not coincide.
        store(i32x8::splat(simd, 1), &mut self.first_spots, count);
        store(i32x8::splat(simd, 0), &mut self.second_spots, count);
        let mut any_coincide = false;
        for at in (0..count).step_by(LANES) {
            let (offsets, squared) =
                offsets(load(simd, &self.first_spots, at), load(simd, &self.second_spots, at));
            any_coincide |= offsets.simd_eq(0).any_true();
            let distance: i32x8<S> = squared.max(1).to_float::<Exact<S>>().sqrt().to_int();
            let overlap = (load(simd, &self.reaches, at) - distance).max(0);
            let share: i32x8<S> =
                ((overlap << 10).to_float::<Exact<S>>() / distance.to_float::<Exact<S>>()).to_int();
            let (x, y) = (((offsets << 16) >> 16) * share, (offsets >> 16) * share);
            let (low, high) =
                ((x + ((x >> 31) & 2047)) >> 11).interleave((y + ((y >> 31) & 2047)) >> 11);
            store(low, self.pushes.as_flattened_mut(), 2 * at);
            store(high, self.pushes.as_flattened_mut(), 2 * at + LANES);
        }
        if any_coincide {
            self.part_coinciding(count);
        }
    }

    #[cold]
    fn part_coinciding(&mut self, count: usize) {
        for pair in (0..count).filter(|&pair| self.first_spots[pair] == self.second_spots[pair]) {
            let [first, second] = self.indices[pair];
            self.pushes[pair] = parting_push(first as usize, second as usize, self.reaches[pair]);
        }
    }
}

/// The push on `first` from `second`, which is on the very same spot.
pub(super) fn parting_push(first: usize, second: usize, reach: i32) -> [i32; 2] {
    let direction =
        Angle(mix((first.min(second) as u64) << 32 | first.max(second) as u64) as u16).direction();
    let push = direction * Fx::from_bits(reach / 2);
    bytemuck::cast(if first < second { push } else { -push })
}
