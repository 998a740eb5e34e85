//! ggrs alone: `fixed`, a `Vec` of structs, a bucket grid and `Hash`.

use crate::scene::{Body, Disc, Scene, side};
use crate::{Frame, on_ggrs};
use fixed::types::I16F16 as Fx;
use std::hash::{Hash, Hasher};

/// A step over one kind of thing, which bevy_ggrs runs too.
pub trait Rules: Default + Send + Sync + 'static {
    type Thing: Copy + Hash + Send + Sync + 'static;
    fn run(&mut self, things: &mut [Self::Thing], side: usize);
}

fn bounce(p: &mut Fx, v: &mut Fx, side: usize) {
    let (lo, hi) = (Fx::from_bits(1 << 15), Fx::from_num(side) - Fx::from_bits(1 << 15));
    if *p < lo {
        *p = lo;
        *v = v.abs()
    } else if *p > hi {
        *p = hi;
        *v = -v.abs()
    }
}

/// The step as a careful developer writes it on `fixed`: a reused bucket grid, each pair once.
#[derive(Default)]
pub struct PlainStep {
    cells: Vec<Vec<u32>>,
    push: Vec<(Fx, Fx)>,
}
impl Rules for PlainStep {
    type Thing = Disc;
    fn run(&mut self, discs: &mut [Disc], side: usize) {
        let w = side + 2;
        self.cells.resize_with(w * w, Vec::new);
        self.cells.iter_mut().for_each(Vec::clear);
        let cell = |d: &Disc| (d.y.to_num::<usize>() + 1) * w + d.x.to_num::<usize>() + 1;
        for (i, d) in discs.iter().enumerate() {
            self.cells[cell(d)].push(i as u32)
        }
        self.push.clear();
        self.push.resize(discs.len(), (Fx::ZERO, Fx::ZERO));
        for (i, a) in discs.iter().enumerate() {
            let c = cell(a);
            for near in [c, c + 1, c + w - 1, c + w, c + w + 1] {
                for &j in &self.cells[near] {
                    let j = j as usize;
                    if near == c && j <= i {
                        continue;
                    }
                    let (dx, dy) = (a.x - discs[j].x, a.y - discs[j].y);
                    let d2 = dx * dx + dy * dy;
                    if d2 >= Fx::ONE || d2 == Fx::ZERO {
                        continue;
                    }
                    let d = d2.sqrt();
                    let k = (Fx::ONE - d) / d / 2;
                    self.push[i].0 += dx * k;
                    self.push[i].1 += dy * k;
                    self.push[j].0 -= dx * k;
                    self.push[j].1 -= dy * k;
                }
            }
        }
        for (d, p) in discs.iter_mut().zip(&self.push) {
            d.x += d.vx + p.0;
            d.y += d.vy + p.1;
            bounce(&mut d.x, &mut d.vx, side);
            bounce(&mut d.y, &mut d.vy, side);
        }
    }
}

/// The same with radii, and with bullets swept through the grid.
#[derive(Default)]
pub struct MixedStep(PlainStep);

impl Rules for MixedStep {
    type Thing = Body;
    fn run(&mut self, bodies: &mut [Body], side: usize) {
        let (PlainStep { cells, push }, w) = (&mut self.0, side + 2);
        cells.resize_with(w * w, Vec::new);
        cells.iter_mut().for_each(Vec::clear);
        let cell = |d: &Disc| (d.y.to_num::<usize>() + 1) * w + d.x.to_num::<usize>() + 1;
        for (i, body) in bodies.iter().enumerate().filter(|(_, body)| body.radius > 0) {
            cells[cell(&body.disc)].push(i as u32)
        }
        push.clear();
        push.resize(bodies.len(), (Fx::ZERO, Fx::ZERO));
        for i in 0..bodies.len() {
            let Body { disc: a, radius } = bodies[i];
            if radius == 0 {
                let band = |p: Fx, v: Fx| {
                    let at = |p: Fx| (p + Fx::ONE).to_num::<i32>().clamp(0, w as i32 - 1) as usize;
                    at(p.min(p + v) - Fx::ONE / 2)..=at(p.max(p + v) + Fx::ONE / 2)
                };
                let near = band(a.y, a.vy)
                    .flat_map(|row| band(a.x, a.vx).map(move |column| row * w + column));
                let times =
                    near.flat_map(|c| &cells[c]).filter_map(|&j| hit_time(a, bodies[j as usize]));
                if let Some(t) = times.min() {
                    push[i] = (a.vx * t + a.vx, a.vy * t + a.vy);
                    (bodies[i].disc.vx, bodies[i].disc.vy) = (-a.vx, -a.vy);
                }
                continue;
            }
            let c = cell(&a);
            for near in [c, c + 1, c + w - 1, c + w, c + w + 1] {
                for j in cells[near].iter().map(|&j| j as usize).filter(|&j| near != c || j > i) {
                    let (dx, dy, reach) =
                        (a.x - bodies[j].disc.x, a.y - bodies[j].disc.y, radius + bodies[j].radius);
                    let d2 = dx * dx + dy * dy;
                    if d2 < reach * reach && d2 != Fx::ZERO {
                        let d = d2.sqrt();
                        let k = (reach - d) / d / 2;
                        push[i] = (push[i].0 + dx * k, push[i].1 + dy * k);
                        push[j] = (push[j].0 - dx * k, push[j].1 - dy * k);
                    }
                }
            }
        }
        for (Body { disc: d, .. }, p) in bodies.iter_mut().zip(push) {
            d.x += d.vx + p.0;
            d.y += d.vy + p.1;
            bounce(&mut d.x, &mut d.vx, side);
            bounce(&mut d.y, &mut d.vy, side);
        }
    }
}

/// When a bullet that is outside a disc meets it, as a share of one tick.
fn hit_time(bullet: Disc, target: Body) -> Option<Fx> {
    let (dx, dy) = (bullet.x - target.disc.x, bullet.y - target.disc.y);
    let a = bullet.vx * bullet.vx + bullet.vy * bullet.vy;
    let b = -(dx * bullet.vx + dy * bullet.vy);
    let c = dx * dx + dy * dy - target.radius * target.radius;
    let discriminant = b * b - a * c;
    (c > 0 && b > 0 && discriminant >= 0).then(|| (b - discriminant.sqrt()) / a).filter(|t| *t <= 1)
}

fn frame<R: Rules>(things: Vec<R::Thing>) -> Frame {
    let (mut step, side) = (R::default(), side(things.len()));
    on_ggrs(
        things,
        move |s| step.run(s, side),
        |s| {
            let mut h = std::hash::DefaultHasher::new();
            s.hash(&mut h);
            h.finish()
        },
    )
}

pub fn plain(scene: Scene, n: usize) -> Frame {
    match scene {
        Scene::Mixed => frame::<MixedStep>(scene.bodies(n)),
        _ => frame::<PlainStep>(scene.discs(n)),
    }
}
