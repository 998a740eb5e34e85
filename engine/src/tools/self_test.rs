//! A fixed workout of the maths, whose result must be the same on every machine.

use crate::collision::{Aabb, Circle, Crowd, Grid, Sweep, slide};
use crate::math::{Angle, Fx, Rng, Vec2, mix};
use crate::state::{Checksum, Image, State, checksum};

/// What [`run`] gives wherever the engine works.
pub(super) const EXPECTED: Checksum = Checksum(0x7f1a_25f9_2731_b317);

pub(super) fn run() -> Checksum {
    let (mut rng, mut sum) = (Rng::new(1), 0);
    let mut note = |hash: Checksum| sum = mix(sum ^ hash.0);
    // Of every size, from the smallest step to the limits.
    let any = |rng: &mut Rng| Fx::from_bits(rng.next_u64() as i32 >> rng.below(32));
    let near = |rng: &mut Rng, spread: i32| {
        Vec2::new(any(rng) / 4096, rng.between(Fx::ZERO, Fx::from_int(spread)))
    };
    for _ in 0..4096 {
        let (a, b, angle) = (any(&mut rng), any(&mut rng), rng.angle());
        let vector = Vec2::new(a, b);
        note(checksum(&[
            a + b,
            a - b,
            a * b,
            a / b,
            a.sqrt(),
            a.mul_div(b, a + b),
            vector.length(),
            angle.sin(),
        ]));
        note(checksum(&[vector.normalize(), vector.rotate(angle), Angle::of(vector).direction()]));

        let [from, motion, corner, other_corner] = [(); 4].map(|()| near(&mut rng, 8));
        let (path, wall) = (
            Sweep { body: Circle::new(from, Fx::ONE / 2), motion },
            Aabb::spanning(corner, other_corner),
        );
        let hits = [path.against_box(wall), path.against_circle(Circle::new(corner, Fx::ONE))];
        note(checksum(&hits.map(|hit| hit.map(|hit| hit.normal * hit.time))));
        note(checksum(&slide(path.body, motion, &[wall])));
    }
    let (mut crowd, mut grid) = (Crowd::default(), Grid::default());
    for spread in [0, 4, 40, 4000] {
        let mut discs = <[Vec2; 500]>::zero();
        discs.fill_with(|| near(&mut rng, spread));
        crowd
            .separate(&discs, |index| Fx::ONE / (2 + index as i32 % 3))
            .iter()
            .for_each(|push| note(checksum(push)));
        let mut found = 0_u64;
        grid.rebuild(&discs, Fx::ONE);
        grid.for_each_in(Aabb::around(discs[0], Vec2::splat(Fx::ONE)), |index| {
            found += index as u64
        });
        note(checksum(&found));
        Image::of(&discs).to_bytes().iter().for_each(|byte| note(checksum(byte)));
    }
    Checksum(sum)
}

#[test]
fn the_maths_gives_the_bits_that_it_always_has() {
    assert_eq!(run(), EXPECTED);
}
