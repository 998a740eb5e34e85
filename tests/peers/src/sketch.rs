//! Two yardsticks for the even crowd: the plain step on columns, and no step at all.

use crate::scene::{Disc, Scene, side};
use crate::{Frame, on_ggrs};
use fixed::types::I16F16 as Fx;
use std::hint::black_box;

/// The same rules on columns: counting sort, branch-free candidate filter, pushes in a second pass.
#[derive(Default)]
struct FlatStep {
    start: Vec<u32>,
    cell: Vec<u32>,
    order: Vec<u32>,
    xy: Vec<[i32; 2]>,
    sorted_cell: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}
impl FlatStep {
    fn run(&mut self, state: &mut [i32], side: usize) {
        let n = state.len() / 4;
        let (pos, vel) = state.split_at_mut(2 * n);
        let ((x, y), (vx, vy)) = (pos.split_at_mut(n), vel.split_at_mut(n));
        let w = side + 2;
        self.start.clear();
        self.start.resize(w * w + 3, 0);
        self.cell.clear();
        self.cell.extend(
            x.iter().zip(&*y).map(|(x, y)| (((y >> 16) + 1) * w as i32 + (x >> 16) + 1) as u32),
        );
        for &c in &self.cell {
            self.start[c as usize + 2] += 1
        }
        let mut sum = 0;
        for s in &mut self.start {
            sum += *s;
            *s = sum
        }
        self.order.resize(n, 0);
        self.xy.resize(n + 4, [1 << 30; 2]);
        self.sorted_cell.resize(n, 0);
        for (i, &c) in self.cell.iter().enumerate() {
            let at = self.start[c as usize + 1] as usize;
            self.start[c as usize + 1] += 1;
            self.order[at] = i as u32;
            self.xy[at] = [x[i], y[i]];
            self.sorted_cell[at] = c;
        }
        self.pairs.resize(n * 16, [0; 2]);
        let mut found = 0;
        for (a, &c) in self.sorted_cell.iter().enumerate() {
            let c = c as usize;
            for (from, to) in [
                (a + 1, self.start[c + 2] as usize),
                (self.start[c + w - 1] as usize, self.start[c + w + 2] as usize),
            ] {
                for b in from..from + 2 {
                    self.pairs[found] = [a as u32, b as u32];
                    found += usize::from(b < to)
                }
                for b in from + 2..to {
                    self.pairs[found] = [a as u32, b as u32];
                    found += 1
                }
            }
        }
        let delta = |xy: &[[i32; 2]], [a, b]: [u32; 2]| {
            let (p, q) = (xy[a as usize], xy[b as usize]);
            let (dx, dy) = (i64::from(p[0] - q[0]), i64::from(p[1] - q[1]));
            (dx, dy, (dx * dx + dy * dy) as u64)
        };
        let mut hits = 0;
        for k in 0..found {
            let pair = self.pairs[k];
            self.pairs[hits] = pair;
            hits += usize::from(delta(&self.xy, pair).2.wrapping_sub(1) < (1 << 32) - 1);
        }
        for &pair in &self.pairs[..hits] {
            let (dx, dy, d2) = delta(&self.xy, pair);
            let d = (d2 as u32).isqrt();
            let k = i64::from((((1 << 16) - d) << 15) / d);
            let (px, py) = ((dx * k >> 16) as i32, (dy * k >> 16) as i32);
            let (i, j) =
                (self.order[pair[0] as usize] as usize, self.order[pair[1] as usize] as usize);
            x[i] += px;
            y[i] += py;
            x[j] -= px;
            y[j] -= py;
        }
        let (lo, hi) = (1 << 15, ((side as i32) << 16) - (1 << 15));
        for (p, v) in [(x, vx), (y, vy)] {
            for (p, v) in p.iter_mut().zip(v) {
                let q = *p + *v;
                *v = if q < lo {
                    v.abs()
                } else if q > hi {
                    -v.abs()
                } else {
                    *v
                };
                *p = q.clamp(lo, hi);
            }
        }
    }
}

pub fn flat(scene: Scene, n: usize) -> Frame {
    let discs = scene.discs(n);
    let columns: [fn(&Disc) -> Fx; 4] = [|d| d.x, |d| d.y, |d| d.vx, |d| d.vy];
    let state: Vec<i32> =
        columns.iter().flat_map(|c| discs.iter().map(|d| c(d).to_bits())).collect();
    let mut step = FlatStep::default();
    on_ggrs(
        state,
        move |s| step.run(s, side(n)),
        |s| xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(s)),
    )
}

pub fn copy_and_hash_only(_: Scene, n: usize) -> Frame {
    on_ggrs(
        vec![1i32; 4 * n],
        |s| {
            black_box(s);
        },
        |s| xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(s)),
    )
}
