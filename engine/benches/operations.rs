//! The cost of the maths and the queries: `cargo bench -p truestep --bench operations`.
#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "a benchmark reads the clock"
)]

use std::hint::black_box;
use std::time::Instant;
use truestep::collision::{Aabb, Circle, Crowd, Grid, Sweep, slide};
use truestep::{Angle, Fx, Rng, Vec2, fx, vec2};

/// Prints the best of 15 runs of `work`, which does something `count` times.
fn time(name: &str, count: usize, mut work: impl FnMut()) {
    let rounds = 100_000_usize.div_ceil(count);
    let run = |_| {
        let started = Instant::now();
        (0..rounds).for_each(|_| work());
        started.elapsed()
    };
    let best = (0..15).map(run).min().unwrap_or_default();
    println!("{name:<32} {:6.1} ns", best.as_nanos() as f64 / (rounds * count) as f64);
}

fn each<T>(name: &str, points: &[Vec2], work: impl Fn(Vec2) -> T) {
    time(name, points.len(), || {
        points.iter().for_each(|&point| drop(black_box(work(black_box(point)))))
    });
}

/// About one to a square metre.
fn scatter(count: usize) -> Vec<Vec2> {
    let (mut rng, reach) = (Rng::new(1), Fx::from_int(count.isqrt() as i32) / 2);
    (0..count).map(|_| Vec2::new(rng.between(-reach, reach), rng.between(-reach, reach))).collect()
}

fn main() {
    let (points, wall) = (&scatter(400), Aabb::around(Vec2::ZERO, vec2!(2, 2)));
    let path =
        |from: Vec2| Sweep { body: Circle::new(from, fx!(0.4)), motion: from.perp() / 4 - from };
    each("multiply", points, |it| it.x * it.y);
    each("divide", points, |it| it.x / it.y);
    each("length", points, Vec2::length);
    each("normalise", points, Vec2::normalize);
    each("sine", points, |it| Angle(it.x.to_bits() as u16).sin());
    each("angle of a vector", points, Angle::of);
    each("sweep against a circle", points, |it| {
        path(it).against_circle(Circle::new(Vec2::ZERO, fx!(2)))
    });
    each("sweep against a box", points, |it| path(it).against_box(wall));
    each("slide", points, |it| slide(Circle::new(it, fx!(0.4)), vec2!(0.1, 0.05), &[wall]));
    for count in [100, 10_000, 100_000] {
        let (points, mut grid, mut crowd) = (&scatter(count), Grid::default(), Crowd::default());
        time(&format!("grid rebuild, a point of {count}"), count, || {
            grid.rebuild(black_box(points), Fx::ONE)
        });
        each(&format!("grid query among {count}"), points, |it| {
            grid.for_each_in(Aabb::around(it, vec2!(1, 1)), |index| _ = black_box(index))
        });
        time(&format!("crowd, a disc of {count}"), count, || {
            _ = black_box(crowd.separate(points, |_| fx!(0.4)))
        });
    }
}
