//! The crowd against its definition, in plain integers and with no grid.

use super::pairs::parting_push;
use super::*;
use crate::math::Rng;

fn by_definition(centres: &[Vec2], radii: &[Fx]) -> Vec<Vec2> {
    let round = |value: i64, unit: i64| (value + value.signum() * (unit / 2)) / unit;
    let radii: Vec<i64> =
        radii.iter().map(|&it| it.clamp(Fx::ZERO, Crowd::MAX_RADIUS).to_bits().into()).collect();
    let widest = radii.iter().fold(4096, |widest, radius| Ord::max(widest, 2 * radius));
    let mut step = (widest as u64).next_power_of_two() as i64 / 2048;
    let (spots, cells) = loop {
        let spots: Vec<[i64; 2]> = centres
            .iter()
            .map(|it| [it.x, it.y].map(|part| round(part.to_bits().into(), step)))
            .collect();
        let cells: Vec<_> = spots.iter().map(|&[x, y]| [round(x, 2048), round(y, 8192)]).collect();
        let along = |axis: usize| cells.iter().map(move |cell| cell[axis]);
        let span = |axis| along(axis).max().unwrap_or(0) - along(axis).min().unwrap_or(0) + 3;
        if span(0) * span(1) < 1 << 31 {
            break (spots, cells);
        }
        step *= 2;
    };
    let is_solid = |b: &usize| {
        cells[..*b].iter().filter(|&cell| *cell == cells[*b]).count() < Crowd::SOLID_PER_CELL
    };
    let solids: Vec<usize> = (0..spots.len()).filter(is_solid).collect();
    let push = |a: usize, b: usize| {
        let ([x, y], reach) = (
            [0, 1].map(|axis| spots[a][axis] - spots[b][axis]),
            round(radii[a], step) + round(radii[b], step),
        );
        match (x * x + y * y).isqrt() {
            distance if distance >= reach || a == b => [0; 2],
            0 => parting_push(a, b, reach as i32).map(i64::from),
            distance => [x, y].map(|part| part * ((reach - distance) * 1024 / distance) / 2048),
        }
    };
    let sum = |a: usize, axis: usize| {
        Fx::from_bits((solids.iter().map(|&b| push(a, b)[axis]).sum::<i64>() * step) as i32)
    };
    (0..spots.len()).map(|a| Vec2::new(sum(a, 0), sum(a, 1))).collect()
}

/// From a pile on one spot to a few discs across the whole range, with any mix of sizes.
fn scene(rng: &mut Rng) -> (Vec<Vec2>, Vec<Fx>) {
    let (count, largest) = (rng.below(300), Fx::from_bits(1 << (8 + rng.below(16))));
    let point = |rng: &mut Rng, spread: Fx| {
        Vec2::new(rng.between(-spread, spread), rng.between(-spread, spread))
    };
    let reach = [Fx::ZERO, largest, Fx::MAX][rng.below(3) as usize];
    let hubs = [(); 2].map(|()| point(rng, reach));
    let spread = largest * [0, 1, 4, 12, 40][rng.below(5) as usize];
    let smallest = if rng.below(2) == 0 { largest } else { -largest / 8 };
    (0..count as usize)
        .map(|index| (hubs[index % 2] + point(rng, spread), rng.between(smallest, largest)))
        .unzip()
}

#[test]
fn every_instruction_set_gives_the_bits_of_the_definition() {
    let (mut rng, mut crowd) = (Rng::new(1), Crowd::default());
    for round in 0..400 {
        let (centres, radii) = scene(&mut rng);
        let expected = by_definition(&centres, &radii);
        for level in [Level::new(), Level::baseline()] {
            assert_eq!(
                crowd.separate_at(level, &centres, |index| radii[index]),
                expected,
                "scene {round}"
            );
        }
    }
}

#[test]
fn every_offset_between_two_discs_gives_the_bits_of_the_definition() {
    let mut crowd = Crowd::default();
    // The float lanes are nearest to rounding wrongly where a root or a quotient is almost whole.
    for x in 0..2048 {
        for y in [0, 1, 2, 45, 63, 64, x / 2, x] {
            let centres = [Vec2::ZERO, Vec2::new(Fx::from_bits(32 * x), Fx::from_bits(32 * y))];
            assert_eq!(
                crowd.separate(&centres, |_| Fx::ONE / 2),
                by_definition(&centres, &[Fx::ONE / 2; 2])
            );
        }
    }
}
