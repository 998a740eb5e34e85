//! The one texture. It holds distances to each shape's edge, so shapes are sharp at any size.

use macroquad::prelude::*;
use std::f32::consts::{PI, TAU};

const CELL_PIXELS: usize = 80;
const COLUMNS: usize = 6;
/// A cell reaches this many radii from its middle, which leaves room for glow.
pub(super) const REACH: f32 = 1.7;
/// Stored distances run from minus this to this, in radii.
pub(super) const DEPTH: f32 = 0.6;

macro_rules! shapes {
    ($($shape:ident),*) => {
        /// Each faces right, and has a radius of about 1.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(in crate::view) enum Shape { $($shape),* }
        const SHAPES: &[Shape] = &[$(Shape::$shape),*];
    };
}
shapes!(
    Disc, Square, Shard, Splat, Chevron, Round, Delta, Block, Star, Hexagon, Cross, Kite, Claw,
    Lunger, Spitter, Splitter, Mite, Boss, Damage, Speed, Reload, Spread, Pierce, Ricochet
);

fn disc(point: Vec2, x: f32, y: f32, radius: f32) -> f32 {
    point.distance(vec2(x, y)) - radius
}

fn segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    point.distance(
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)),
    )
}

fn stroke(point: Vec2, path: &[[f32; 2]], half_width: f32) -> f32 {
    path.windows(2)
        .map(|ends| segment(point, ends[0].into(), ends[1].into()))
        .fold(f32::MAX, f32::min)
        - half_width
}

/// A polygon that is the same above and below the x axis, from its corners on one side, front first.
fn mirrored(point: Vec2, corners: &[[f32; 2]]) -> f32 {
    let point = vec2(point.x, point.y.abs());
    let crosses = |ends: &&[[f32; 2]]| {
        let (from, to) = (Vec2::from(ends[0]), Vec2::from(ends[1]));
        (from.x > point.x) != (to.x > point.x)
            && point.y < from.y + (to.y - from.y) * (point.x - from.x) / (to.x - from.x)
    };
    stroke(point, corners, 0.0)
        * if corners.windows(2).filter(crosses).count() % 2 == 1 { -1.0 } else { 1.0 }
}

/// The point turned into the first of `count` equal sectors.
fn folded(point: Vec2, count: f32) -> Vec2 {
    Vec2::from_angle((point.to_angle() + PI / count).rem_euclid(TAU / count) - PI / count)
        * point.length()
}

/// A star, or with `inner` at the middle of its sides, a regular polygon.
fn star(point: Vec2, points: f32, outer: f32, inner: f32) -> f32 {
    let (point, tip, notch) =
        (folded(point, points).abs(), vec2(outer, 0.0), Vec2::from_angle(PI / points) * inner);
    segment(point, tip, notch) * (point - tip).perp_dot(notch - tip).signum()
}

impl Shape {
    /// The distances from a point to the body, and to the bright marks on it. Inside is negative.
    fn distances(self, p: Vec2) -> [f32; 2] {
        let (plain, cockpit, badge) =
            (DEPTH, disc(p, 0.0, 0.0, 0.26), star(p.yx(), 6.0, 1.0, 0.866));
        let sides = vec2(p.x, p.y.abs());
        match self {
            Self::Disc => [p.length() - 1.0, plain],
            Self::Square => [p.abs().max_element() - 1.0, plain],
            Self::Shard => [mirrored(p, &[[1.0, 0.0], [-0.7, 0.55], [-0.7, 0.0]]), plain],
            Self::Splat => [
                (star(p, 7.0, 0.75, 0.4) - 0.08).min(disc(folded(p.yx(), 5.0), 0.98, 0.1, 0.09)),
                plain,
            ],
            Self::Chevron => [stroke(sides, &[[0.4, 0.0], [-0.4, 0.8]], 0.16), plain],
            Self::Round => [p.length() - 1.0, cockpit],
            Self::Delta => [star(p, 3.0, 1.1, 0.6) - 0.12, cockpit],
            Self::Block => [
                (p.abs() - 0.68).max(Vec2::ZERO).length() + (p.abs().max_element() - 0.68).min(0.0)
                    - 0.2,
                cockpit,
            ],
            Self::Star => [star(p, 5.0, 1.12, 0.6) - 0.06, cockpit],
            Self::Hexagon => [star(p, 6.0, 1.08, 0.935), cockpit],
            Self::Cross => [
                mirrored(
                    p.abs(),
                    &[[1.0, 0.0], [1.0, 0.42], [0.42, 0.42], [0.42, 1.0], [-0.1, 1.0]],
                ),
                cockpit,
            ],
            Self::Kite => [mirrored(p, &[[1.15, 0.0], [0.0, 0.95], [-1.15, 0.0]]), cockpit],
            Self::Claw => [(p.length() - 1.05).max(-disc(p, -1.0, 0.0, 0.6)), cockpit],
            Self::Lunger => [
                mirrored(p, &[[1.2, 0.0], [0.1, 0.55], [-0.85, 1.0], [-0.45, 0.0]]),
                disc(p, 0.2, 0.0, 0.15),
            ],
            Self::Spitter => [
                star(-p, 5.0, 1.0, 0.81).min(stroke(p, &[[0.0, 0.0], [0.95, 0.0]], 0.28)),
                (p.length() - 0.34).abs() - 0.07,
            ],
            Self::Splitter => {
                [disc(folded(p, 3.0), 0.48, 0.0, 0.58), disc(folded(p, 3.0), 0.52, 0.0, 0.17)]
            }
            Self::Mite => [mirrored(p, &[[1.25, 0.0], [-0.35, 0.85], [-1.0, 0.0]]), plain],
            Self::Boss => [
                star(p, 12.0, 1.12, 0.84),
                ((p.length() - 0.55).abs() - 0.025).min(star(p, 3.0, 0.4, 0.14)),
            ],
            Self::Damage => [badge, star(p, 8.0, 0.62, 0.27)],
            Self::Speed => [
                badge,
                stroke(
                    vec2((p.x + 0.02).abs() * p.x.signum() - 0.22 * p.x.signum(), sides.y),
                    &[[0.14, 0.0], [-0.12, 0.38]],
                    0.07,
                ),
            ],
            Self::Reload => [
                badge,
                stroke(p, &[[0.18, -0.55], [-0.22, 0.05], [0.22, -0.05], [-0.18, 0.55]], 0.08),
            ],
            Self::Spread => [badge, stroke(sides, &[[0.55, 0.0], [-0.5, 0.0], [0.42, 0.42]], 0.06)],
            Self::Pierce => [
                badge,
                stroke(sides, &[[-0.62, 0.0], [0.62, 0.0], [0.38, 0.2]], 0.06)
                    .min((disc(p, -0.1, 0.0, 0.32)).abs() - 0.045),
            ],
            Self::Ricochet => [
                badge,
                stroke(vec2(p.x.abs(), p.y), &[[0.45, -0.38], [0.0, 0.25]], 0.07).min(stroke(
                    p,
                    &[[-0.45, 0.42], [0.45, 0.42]],
                    0.05,
                )),
            ],
        }
    }

    /// Four corners close around the shape, without its glow.
    pub(super) fn hull(self) -> [Vec2; 4] {
        let square = |half: f32| [[-half, -half], [half, -half], [half, half], [-half, half]];
        match self {
            Self::Mite => [[-0.35, -0.93], [1.38, 0.0], [-0.35, 0.93], [-1.08, 0.0]],
            Self::Shard => [[-0.8, -0.7], [1.1, -0.08], [1.1, 0.08], [-0.8, 0.7]],
            Self::Disc | Self::Splat | Self::Chevron => square(1.1),
            _ => square(1.3),
        }
        .map(Vec2::from)
    }

    /// Where the shape's middle is in the texture, and how far one radius reaches there.
    pub(super) fn place(self) -> (Vec2, f32) {
        let cell = vec2((self as usize % COLUMNS) as f32, (self as usize / COLUMNS) as f32);
        ((cell + 0.5) / COLUMNS as f32, 0.5 / REACH / COLUMNS as f32)
    }
}

pub(super) fn build() -> Texture2D {
    const SIDE: usize = CELL_PIXELS * COLUMNS;
    let texel = |index: usize| {
        let (x, y) = (index % SIDE, index / SIDE);
        let point = ((vec2((x % CELL_PIXELS) as f32, (y % CELL_PIXELS) as f32) + 0.5)
            / CELL_PIXELS as f32
            * 2.0
            - 1.0)
            * REACH;
        let distances = SHAPES
            .get(y / CELL_PIXELS * COLUMNS + x / CELL_PIXELS)
            .map_or([DEPTH; 2], |shape| shape.distances(point));
        let [body, marks] =
            distances.map(|distance| ((distance / DEPTH + 1.0) * 127.5).round() as u8);
        [body, marks, 0, 255]
    };
    Texture2D::from_rgba8(
        SIDE as u16,
        SIDE as u16,
        &(0..SIDE * SIDE).flat_map(texel).collect::<Vec<u8>>(),
    )
}
