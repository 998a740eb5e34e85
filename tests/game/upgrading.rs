//! The changelog's upgrade steps, against what the first release stored.

use std::assert_matches;
use truestep::collision::{Aabb, Circle, Sweep, slide};
use truestep::replay::{Outcome, verify};
use truestep::{Fx, Simulation, State, Step, Tick, Vec2, fx, vec2};

fn slide_as_in_0_1(mut body: Circle, motion: Vec2, walls: &[Aabb]) -> Vec2 {
    if !walls.iter().any(|wall| wall.touches(Sweep { body, motion }.bounds())) {
        return body.centre + motion;
    }
    let longest = motion.x.abs().max(motion.y.abs()).to_bits();
    let strides = (longest / (body.radius / 2).to_bits().max(1)).saturating_add(1);
    let part = |whole: Fx, nth| whole.mul_div(Fx::from_bits(nth), Fx::from_bits(strides));
    let due = |nth| Vec2::new(part(motion.x, nth), part(motion.y, nth));
    for nth in 1..=strides.min(256) {
        body.centre += due(nth) - due(nth - 1);
        walls.iter().for_each(|&wall| body.centre += body.escape_from(wall).unwrap_or_default());
    }
    body.centre
}

/// A grain that is flicked up to 16 m a tick, in a box with a pillar.
#[derive(Clone, State)]
struct Grain<const FOLLOWS_CHANGELOG: bool> {
    position: Vec2,
}

/// The first release had no rule.
#[derive(Clone, State)]
struct Rules {
    whole_slides: bool,
}

impl<const FOLLOWS_CHANGELOG: bool> Simulation for Grain<FOLLOWS_CHANGELOG> {
    const NAME: &str = "grain";
    const VERSION: u32 = 2;
    const SEATS: usize = 1;
    type Rules = Rules;
    type Input = [i8; 2];
    type Event = ();
    type Scratch = ();

    fn new(_: &Rules, _: u64) -> Self {
        Self::zero()
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let [x, y] = step.entries[0].input().map(|push| Fx::ratio(push.into(), 8));
        let pillar = Aabb::around(vec2!(3, 1), vec2!(2, 5));
        let is_new = step.rules.whole_slides || !FOLLOWS_CHANGELOG;
        let slide = if is_new { slide } else { slide_as_in_0_1 };
        let end = slide(Circle::new(self.position, fx!(0.02)), Vec2::new(x, y), &[pillar]);
        self.position = Aabb::around(Vec2::ZERO, vec2!(9, 9)).nearest(end);
    }
}

#[test]
fn a_game_whose_slides_were_cut_short_keeps_its_replays() {
    let replay = &include_bytes!("stored/long-slides.replay")[..];
    assert_matches!(verify::<Grain<false>>(replay).unwrap().outcome, Outcome::Diverged(_));
    let verdict = verify::<Grain<true>>(replay).unwrap();
    assert_matches!((verdict.outcome, verdict.last_good_tick), (Outcome::Ok, Tick(600..)));

    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let changelog = std::fs::read_to_string("CHANGELOG.md").unwrap();
    let quoted = changelog.split("```rust").nth(1).unwrap().split("```").next().unwrap();
    assert!(squeezed(include_str!("upgrading.rs")).contains(&squeezed(quoted)));
}
