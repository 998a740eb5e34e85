//! Losing health, and dying.

use super::hitbox::{Hitbox, Target};
use super::time::short_ticks;
use super::{Context, Happening, Who, World};
use truestep::Angle;

const PLAYER_KILL_SCORE: u16 = 100;

impl World {
    /// Takes health from something that has some, so a death counts once.
    pub(super) fn hurt(&mut self, target: Target, hitbox: &Hitbox, context: &mut Context<'_>) {
        let rules = context.rules;
        let (victim, position, health, score) = match target {
            Target::Player(seat) => {
                let player = &mut self.players[seat.index()];
                let is_fatal = hitbox.damage >= player.health;
                player.invulnerable_ticks = short_ticks(rules.player.invulnerable_seconds);
                player.recovery_ticks = short_ticks(if is_fatal {
                    rules.versus.respawn_seconds
                } else {
                    rules.player.heal_seconds
                });
                player.deaths = player.deaths.saturating_add(is_fatal.into());
                (Who::Player(seat), player.position, &mut player.health, PLAYER_KILL_SCORE)
            }
            Target::Enemy { row } => {
                let (enemy, kind) = (self.enemies.row(row), self.kind_of(row, rules));
                (
                    Who::Enemy(enemy.id, kind.look),
                    enemy.position,
                    &mut self.enemies.health[row],
                    kind.score,
                )
            }
        };
        *health = health.saturating_sub(hitbox.damage);
        let heading = Angle::of(hitbox.path.motion);
        context.events.push(Happening::Hit { victim, by: hitbox.owner }.at(position, heading));
        if *health == 0 {
            context.events.push(Happening::Died(victim).at(position, heading));
            if let Some(killer) = hitbox.owner.and_then(|seat| self.players.get_mut(seat.index())) {
                (killer.kills, killer.score) =
                    (killer.kills.saturating_add(1), killer.score.saturating_add(score.into()));
            }
        }
    }
}
