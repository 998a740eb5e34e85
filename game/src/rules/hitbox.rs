//! The one rule of damage: a hitbox that meets a hurtbox of another team takes health.

use super::{Context, Phase, World};
use truestep::collision::{Circle, Sweep};
use truestep::{Fx, Seat};

/// Something that hurts along its path in this tick: a bullet, or a lunging enemy.
pub(super) struct Hitbox {
    pub(super) path: Sweep,
    /// A player, or `None` for the enemies' team.
    pub(super) owner: Option<Seat>,
    pub(super) damage: u16,
    /// The most that it hurts.
    pub(super) victims: u16,
    /// Whether it spares what it touches at its start.
    pub(super) spares_touching: bool,
}

/// Whose hurtbox it is. The order breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Player(Seat),
    Enemy { row: usize },
}

impl World {
    /// Hurts what is on the hitbox's path, nearest first, and says how many that were.
    pub(super) fn strike(&mut self, hitbox: &Hitbox, context: &mut Context<'_>) -> u16 {
        if self.phase != Phase::Fight {
            return 0;
        }
        let (rules, scratch, bounds) = (context.rules, &mut *context.scratch, hitbox.path.bounds());
        let mut contacts = std::mem::take(&mut scratch.contacts);
        let mut test = |target, hurtbox: Circle| {
            let hit = bounds
                .grown(hurtbox.radius)
                .contains(hurtbox.centre)
                .then(|| hitbox.path.against_circle(hurtbox));
            contacts.extend(
                hit.flatten()
                    .filter(|hit| hit.time > Fx::ZERO || !hitbox.spares_touching)
                    .map(|hit| (hit.time, target)),
            );
        };
        if hitbox.owner.is_none() || rules.is_versus() {
            let exposed = self.fighters().filter(|(seat, player)| {
                Some(*seat) != hitbox.owner
                    && player.dash_ticks == 0
                    && player.invulnerable_ticks == 0
            });
            exposed.for_each(|(seat, player)| test(Target::Player(seat), player.body(rules)));
        }
        if hitbox.owner.is_some() {
            scratch.grid.for_each_in(bounds.grown(context.largest_radius), |row| {
                if self.enemies.health[row] > 0 {
                    test(Target::Enemy { row }, self.enemy_body(row, rules));
                }
            });
        }
        contacts.sort_unstable();
        contacts.truncate(hitbox.victims.into());
        let hits = contacts.len() as u16;
        contacts.drain(..).for_each(|(_, target)| self.hurt(target, hitbox, context));
        context.scratch.contacts = contacts;
        hits
    }
}
