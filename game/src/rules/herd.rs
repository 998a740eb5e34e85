//! Moving every enemy at once: on toward the players, and out of each other, pillars and players.
//!
//! Each pass reads the positions that the last one left and sums its pushes, so no result depends on
//! the order in which the grid finds things.

use super::time::stride;
use super::{Action, Context, Heading, World};
use std::hint::select_unpredictable;
use truestep::collision::{Aabb, Circle};
use truestep::{Angle, Fx, List, Vec2, fx};

/// A larger body shoves others as if it were this size, or it would make every cell of the crowd huge.
const LARGEST_SHOVE_RADIUS: Fx = fx!(1);
/// Only this many enemies on one square metre can be hit or stopped, which bounds the cost of a pile.
const MOST_PER_CELL: u32 = 24;

/// A tick's walk at one speed, along each heading. It is worked out again only if the speed changes.
pub(super) struct Strides {
    speed: Fx,
    by_heading: [Vec2; 256],
}

impl Strides {
    fn at(speed: Fx) -> Self {
        Self {
            speed,
            by_heading: std::array::from_fn(|heading| {
                stride(Angle::from(Heading(heading as u8)).direction() * speed)
            }),
        }
    }
}

impl World {
    /// Moves the enemies, and leaves their places in the grid.
    pub(super) fn herd_enemies(&mut self, context: &mut Context<'_>) {
        let Context { rules, arena, scratch, .. } = context;
        if !scratch
            .strides
            .iter()
            .map(|strides| strides.speed)
            .eq(rules.enemy.iter().map(|kind| kind.speed))
        {
            scratch.strides = rules.enemy.iter().map(|kind| Strides::at(kind.speed)).collect();
        }
        let enemies = &mut *self.enemies;
        let sizes = rules
            .enemy
            .iter()
            .map(|kind| (kind.radius.min(LARGEST_SHOVE_RADIUS), arena.floor.grown(-kind.radius)));
        let (sizes, kinds): (List<_, 16>, _) = (sizes.collect(), &enemies.kind[..]);
        let pushes =
            scratch.crowd.separate(&enemies.position, |row| sizes[usize::from(kinds[row])].0);
        let states = kinds.iter().zip(&*enemies.action).zip(&*enemies.heading);
        for ((position, &push), ((&kind, &action), &heading)) in
            enemies.position.iter_mut().zip(pushes).zip(states)
        {
            let stride = scratch.strides[usize::from(kind)].by_heading[usize::from(heading.0)];
            // One that is pushed back stops pressing on, or a deep crowd would crush its front.
            let is_free = push.dot(stride).to_bits() >= -stride.length_squared().to_bits() / 8;
            let walk =
                select_unpredictable((action == Action::Chase) & is_free, stride, Vec2::ZERO);
            // An attacker keeps to the line that it has shown.
            let motion = if matches!(action, Action::Warn | Action::Lunge) {
                Vec2::ZERO
            } else {
                walk + push
            };
            *position = sizes[usize::from(kind)].1.nearest(*position + motion);
        }
        scratch.grid.rebuild_limited(&enemies.position, Fx::ONE, MOST_PER_CELL);
    }

    /// Pushes enemies out of pillars and players. Players are never pushed, so a player's own
    /// prediction does not depend on any enemy.
    pub(super) fn evict_enemies(&mut self, context: &mut Context<'_>) {
        let Context { rules, arena, scratch, largest_radius, .. } = context;
        for &pillar in &arena.pillars {
            scratch.grid.for_each_in(pillar.grown(*largest_radius), |row| {
                let escape = self.enemy_body(row, rules).escape_from(pillar);
                scratch.pushes.extend(escape.map(|escape| {
                    (row, escape + self.detour(row, pillar, escape, self.kind_of(row, rules).speed))
                }));
            });
        }
        for (_, player) in self.fighters() {
            let Circle { centre, radius } = player.body(rules);
            scratch.grid.for_each_in(
                Aabb::around(centre, Vec2::splat(radius + *largest_radius)),
                |row| {
                    let body = self.enemy_body(row, rules);
                    if self.enemies.action[row] != Action::Lunge
                        && body.overlaps(player.body(rules))
                    {
                        let outward = body.centre - centre;
                        scratch
                            .pushes
                            .push((row, (outward.with_length(radius + body.radius) - outward) / 2));
                    }
                },
            );
        }
        for (row, push) in scratch.pushes.drain(..) {
            self.enemies.position[row] += push;
        }
    }

    /// A chaser that a pillar stops walks along its face, toward the corner that is nearer its prey.
    fn detour(&self, row: usize, pillar: Aabb, escape: Vec2, speed: Fx) -> Vec2 {
        let enemy = self.enemies.row(row);
        let prey = self
            .fighters()
            .map(|(_, player)| player.position)
            .min_by_key(|&prey| (prey - enemy.position).length_squared());
        let Some(prey) = prey.filter(|_| enemy.action == Action::Chase) else { return Vec2::ZERO };
        let (middle, heading) =
            (pillar.min.lerp(pillar.max, fx!(0.5)), Angle::from(enemy.heading).direction());
        let along = escape.normalize().perp();
        let is_clockwise = (enemy.position - middle).cross(prey - middle).to_bits() >= 0;
        let along = if is_clockwise { along } else { -along };
        stride(along * (speed * (Fx::ONE - heading.dot(along).narrow())))
    }
}
