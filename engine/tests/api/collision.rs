//! Collision against brute force, and in a mirror.

use truestep::collision::{Aabb, Circle, Crowd, Grid, Sweep, slide, slide_box};
use truestep::{Fx, Rng, Vec2, fx, vec2};

fn point(rng: &mut Rng, spread: Fx) -> Vec2 {
    Vec2::new(rng.between(-spread, spread), rng.between(-spread, spread))
}

fn mirror(point: Vec2) -> Vec2 {
    Vec2::new(-point.x, point.y)
}

#[test]
fn the_grid_finds_what_brute_force_does() {
    let (mut rng, mut grid) = (Rng::new(1), Grid::default());
    for _ in 0..500 {
        let [spread, width] =
            [31, 22].map(|bits| Fx::from_bits(i32::MAX >> (31 - rng.below(bits + 1))));
        let points: Vec<_> = (0..rng.below(300)).map(|_| point(&mut rng, spread)).collect();
        grid.rebuild(&points, width);
        for _ in 0..10 {
            let (area, mut found) =
                (Aabb::spanning(point(&mut rng, spread), point(&mut rng, spread * 2)), Vec::new());
            grid.for_each_in(area, |index| found.push(index));
            found.sort_unstable();
            assert_eq!(
                found,
                (0..points.len()).filter(|&index| area.contains(points[index])).collect::<Vec<_>>()
            );
        }
    }
}

#[test]
fn a_limited_grid_finds_the_first_of_each_cell() {
    for far in [fx!(3), fx!(3000)] {
        let (mut grid, mut found) = (Grid::default(), Vec::new());
        grid.rebuild_limited(&[Vec2::ZERO, Vec2::splat(far)].repeat(50), Fx::ONE, 2);
        grid.for_each_in(Aabb::around(Vec2::ZERO, Vec2::splat(far)), |index| found.push(index));
        found.sort_unstable();
        assert_eq!(found, [0, 1, 2, 3]);
    }
}

#[test]
fn a_mirrored_scene_stays_mirrored() {
    let (mut rng, mut crowd) = (Rng::new(2), Crowd::default());
    let walls: Vec<_> =
        (0..6).map(|_| Aabb::around(point(&mut rng, fx!(8)), vec2!(1, 0.7))).collect();
    let discs: Vec<_> = (0..200).map(|_| point(&mut rng, fx!(10))).collect();
    let [left, right] = [|it| it, mirror].map(|see: fn(Vec2) -> Vec2| {
        let walls: Vec<_> =
            walls.iter().map(|wall| Aabb::spanning(see(wall.min), see(wall.max))).collect();
        let mut discs: Vec<_> = discs.iter().copied().map(see).collect();
        for _ in 0..300 {
            let pushes = crowd.separate(&discs, |_| fx!(0.4));
            for (disc, &push) in discs.iter_mut().zip(pushes) {
                *disc = slide(
                    Circle::new(*disc, fx!(0.4)),
                    push + (see(vec2!(3, 1)) - *disc).with_length(fx!(0.03)),
                    &walls,
                );
            }
        }
        discs
    });
    assert_ne!(left, discs);
    assert_eq!(left.into_iter().map(mirror).collect::<Vec<_>>(), right);
}

#[test]
fn a_sweep_hits_where_small_steps_first_overlap() {
    let (mut rng, slack) = (Rng::new(3), fx!(0.002));
    let mut hits = 0;
    for _ in 0..2000 {
        let path = Sweep {
            body: Circle::new(point(&mut rng, fx!(6)), rng.between(fx!(0.01), fx!(1))),
            motion: point(&mut rng, fx!(12)),
        };
        let (disc, wall) = (
            Circle::new(point(&mut rng, fx!(3)), fx!(1.5)),
            Aabb::around(point(&mut rng, fx!(3)), vec2!(2, 0.01)),
        );
        let gaps: [&dyn Fn(Vec2) -> Fx; 2] =
            [&|at| (at - disc.centre).length() - disc.radius, &|at| {
                (at - wall.nearest(at)).length()
            }];
        for (hit, gap) in [path.against_circle(disc), path.against_box(wall)].into_iter().zip(gaps)
        {
            let gap_at = |time| gap(path.at(time)) - path.body.radius;
            let before = (0..=200)
                .map(|step| Fx::ratio(step, 200))
                .filter(|&time| hit.is_none_or(|hit| time < hit.time));
            assert!(before.into_iter().all(|time| gap_at(time) > -slack), "{path:?} went through");
            assert!(hit.is_none_or(|hit| gap_at(hit.time) < slack), "{path:?} hit nothing");
            hits += u32::from(hit.is_some());
        }
    }
    assert!((500..3500).contains(&hits));
}

#[test]
fn nothing_slides_through_a_thin_wall() {
    let (mut rng, wall) = (Rng::new(4), Aabb::spanning(vec2!(0, -500), vec2!(0.01, 500)));
    for _ in 0..1000 {
        let motion = point(&mut rng, fx!(20));
        let end = slide(Circle::new(vec2!(-1, 0), fx!(0.3)), motion, &[wall]);
        assert!(end.x <= fx!(-0.299) && end.y == motion.y, "{motion:?} ended at {end:?}");
    }
}

#[test]
fn a_box_slides_as_far_as_it_would_in_the_smallest_steps_and_the_same_in_a_mirror() {
    let mut rng = Rng::new(1);
    let overlaps = |a: Aabb, b: Aabb| a.grown(-Fx::EPSILON).touches(b);
    for _ in 0..5000 {
        let mut point = || point(&mut rng, Fx::from_bits(30));
        let [body, walls @ ..] =
            [(); 4].map(|()| Aabb::around(point(), point().abs() / 4 + Vec2::splat(Fx::EPSILON)));
        let (motion, mut crept) = (point(), Vec2::ZERO);
        if walls.iter().any(|&wall| overlaps(body, wall)) {
            continue;
        }
        for leg in [Vec2::new(motion.x, Fx::ZERO), Vec2::new(Fx::ZERO, motion.y)] {
            let (goal, step) =
                (crept + leg, Vec2::new(leg.x.signum(), leg.y.signum()) * Fx::EPSILON);
            while crept != goal
                && !walls.iter().any(|&wall| overlaps(body.moved(crept + step), wall))
            {
                crept += step;
            }
        }
        let slid = slide_box(body, motion, walls);
        assert_eq!((slid.motion, slid.normal == Vec2::ZERO), (crept, crept == motion));
        let flip = |it: Aabb| Aabb::spanning(mirror(it.min), mirror(it.max));
        let image = slide_box(flip(body), mirror(motion), walls.map(flip));
        assert_eq!([image.motion, image.normal], [slid.motion, slid.normal].map(mirror));
    }
}

#[test]
fn a_long_slide_delivers_its_whole_motion() {
    let floor = Aabb::spanning(vec2!(-30000, -1), vec2!(30000, 0));
    let grain = Circle::new(vec2!(0, 0.02), fx!(0.02));
    assert_eq!(slide(grain, vec2!(10, 0), &[floor]), vec2!(10, 0.02));
    assert_eq!(slide(grain, vec2!(29000, -29000), &[floor]), vec2!(29000, 0.02));
    let point = slide(Circle::new(vec2!(0, 1), Fx::ZERO), vec2!(-29000, -5), &[floor]);
    assert!(point.x == fx!(-29000) && (Fx::ZERO..fx!(0.0001)).contains(&point.y), "{point:?}");

    let tile = |x| Aabb::around(Vec2::new(Fx::from_int(x), fx!(-0.5)), vec2!(0.5, 0.5));
    let end = slide(grain, vec2!(290, -1), &(0..300).map(tile).collect::<Vec<_>>());
    assert!(end.is_within(fx!(0.01), vec2!(290, 0.02)), "{end:?}");
}

#[test]
fn a_long_slide_ends_where_many_short_ones_do_and_the_same_in_a_mirror() {
    let (mut rng, mut deflected, mut apart) = (Rng::new(5), 0, 0);
    for _ in 0..2000 {
        let walls = [(); 12]
            .map(|()| Aabb::around(point(&mut rng, fx!(12)), point(&mut rng, fx!(2.5)).abs()));
        let start = Circle::new(point(&mut rng, fx!(12)), rng.between(fx!(0.005), fx!(0.05)));
        let part = point(&mut rng, fx!(0.25));
        if walls.iter().any(|&wall| start.escape_from(wall).is_some()) {
            continue;
        }
        let end = slide(start, part * 100, &walls);
        let crept =
            (0..100).fold(start.centre, |at, _| slide(Circle::new(at, start.radius), part, &walls));
        // A corner deflects a disc a little differently, depending on where a stride meets it.
        apart += u32::from(!end.is_within(start.radius * 2, crept));
        deflected += u32::from(end != start.centre + part * 100);
        let inner = Circle::new(end, start.radius / 2);
        assert!(walls.iter().all(|&wall| inner.escape_from(wall).is_none()), "{start:?} {part:?}");

        let flipped = walls.map(|it| Aabb::spanning(mirror(it.min), mirror(it.max)));
        let image = Circle::new(mirror(start.centre), start.radius);
        assert_eq!(slide(image, mirror(part * 100), &flipped), mirror(end));
    }
    assert!(deflected > 500 && apart == 0, "{deflected} were deflected, and {apart} ended apart");
}
