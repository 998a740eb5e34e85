//! Which keys to hold: the way that looks best a moment from now.

use super::Scene;
use crate::rules::{Action, TICK_RATE};
use truestep::collision::{Circle, Sweep};
use truestep::{Angle, Fx, Rng, Seat, Vec2, fx};

const LOOK_AHEAD_SECONDS: Fx = fx!(0.3);
/// The chance of noticing each danger in one look.
const ATTENTION: Fx = fx!(0.5);
const KEYS: [[i8; 2]; 9] =
    [[0, 0], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// A strip of floor that is about to hurt.
struct Lane {
    path: Sweep,
    is_imminent: bool,
}

impl Lane {
    /// From 0, clear of it, to 1, in its middle.
    fn danger(&self, body: Circle) -> Fx {
        let (Sweep { body: source, motion }, margin) = (self.path, fx!(0.5));
        let reach = source.radius + body.radius + margin;
        if !self.path.bounds().grown(reach).contains(body.centre) {
            return Fx::ZERO;
        }
        let along = (body.centre - source.centre).dot(motion).narrow()
            / motion.length_squared().narrow().max(Fx::EPSILON);
        (Fx::ONE - (body.centre - self.path.at(along.clamp(Fx::ZERO, Fx::ONE))).length() / reach)
            .max(Fx::ZERO)
    }
}

fn lanes(scene: &Scene<'_>) -> Vec<Lane> {
    let Scene { world, rules, me, .. } = scene;
    let attackers = scene
        .near
        .iter()
        .filter(|&&row| matches!(world.enemies.action[row], Action::Warn | Action::Lunge));
    let attacks = attackers.map(|&row| {
        let (enemy, length) = (world.enemies.row(row), world.kind_of(row, rules).lunge_length());
        let path = Sweep {
            body: world.enemy_body(row, rules),
            motion: Angle::from(enemy.heading).direction() * length,
        };
        Lane { path, is_imminent: enemy.action == Action::Lunge || enemy.timer < 6 }
    });
    let is_hostile =
        |owner: Option<Seat>| owner != Some(scene.seat) && (owner.is_none() || rules.is_versus());
    let bullets = world.bullets.iter().filter(|bullet| {
        is_hostile(bullet.owner) && bullet.position.is_within(fx!(10), me.position)
    });
    let shots = bullets.take(48).map(|bullet| {
        let path = Sweep {
            body: Circle::new(bullet.position, bullet.radius),
            motion: bullet.stride * (TICK_RATE * 2 / 3),
        };
        Lane { path, is_imminent: bullet.position.is_within(fx!(2), me.position) }
    });
    attacks.chain(shots).collect()
}

/// The movement keys, and whether to dash.
pub(super) fn choose(
    scene: &Scene<'_>,
    goal: Option<Vec2>,
    held: [i8; 2],
    rng: &mut Rng,
) -> ([i8; 2], bool) {
    let (Scene { world, rules, arena, me, .. }, mut lanes) = (scene, lanes(scene));
    lanes.retain(|_| rng.chance(ATTENTION));
    let (body, reach) = (me.body(rules), me.speed(rules) * LOOK_AHEAD_SECONDS);
    let others = world
        .fighters()
        .filter(|(seat, _)| *seat != scene.seat)
        .map(|(_, player)| (player.position, fx!(2)));
    let crowd: Vec<_> = scene
        .near
        .iter()
        .take(12)
        .map(|&row| (world.enemies.position[row], fx!(5)))
        .chain(others)
        .collect();
    let cost = |keys: &[i8; 2]| {
        let motion = Vec2::new(Fx::from_int(keys[0].into()), Fx::from_int(keys[1].into()))
            .with_length(reach);
        let wall =
            arena.first_wall(Sweep { body: Circle::new(body.centre, body.radius / 2), motion });
        let there =
            Circle::new(body.centre + motion * wall.map_or(Fx::ONE, |wall| wall.time), body.radius);
        let distance = |place: Vec2| (place - there.centre).length();
        let crowding = crowd
            .iter()
            .filter(|(place, room)| place.is_within(*room, there.centre))
            .map(|&(place, room)| (room - distance(place)) / 2);
        let danger = lanes.iter().map(|lane| lane.danger(there) * 12);
        let cornered = distance(arena.floor.grown(fx!(-3)).nearest(there.centre)) / 2;
        let progress = goal.map_or(Fx::ZERO, |goal| distance(goal) - (goal - body.centre).length());
        // People hold a key for a while, and in a duel they never stand still.
        let habit = if *keys == held { fx!(-0.7) } else { rng.between(Fx::ZERO, fx!(0.5)) };
        let idling = if *keys == [0, 0] && rules.is_versus() { fx!(1) } else { Fx::ZERO };
        crowding.chain(danger).fold(
            cornered + progress + habit + idling + wall.map_or(Fx::ZERO, |_| fx!(1.5)),
            |sum, part| sum + part,
        )
    };
    let keys = KEYS
        .iter()
        .copied()
        .zip(KEYS.iter().map(cost))
        .min_by_key(|(_, cost)| *cost)
        .map_or(held, |(keys, _)| keys);
    let is_caught = lanes.iter().any(|lane| lane.is_imminent && lane.danger(body) > fx!(0.35));
    (keys, is_caught && me.dash_cooldown_ticks == 0 && rng.chance(fx!(0.5)))
}
