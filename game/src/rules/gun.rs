//! Firing, for players and enemies.

use super::time::{short_ticks, stride};
use super::{
    Bullet, Context, EnemyRules, Happening, Input, Phase, Player, Rules, TICK_RATE, Who, World,
};
use truestep::collision::Circle;
use truestep::{Angle, Fx, Seat, Vec2, fx};

const MAX_BULLETS_PER_SHOT: u16 = 15;
const MAX_PIERCE: u16 = 50;
const ENEMY_SHOT_SECONDS: Fx = fx!(6);

impl Player {
    /// The time between their shots, with upgrades.
    fn reload_time_ticks(&self, rules: &Rules) -> Fx {
        let shorten = |ticks, _| ticks * (Fx::ONE - rules.upgrades.reload);
        (0..self.upgrades.reload).fold(rules.gun.reload_seconds * TICK_RATE, shorten).max(Fx::ONE)
    }
}

impl World {
    pub(super) fn use_gun(&mut self, seat: Seat, input: Input, context: &mut Context<'_>) {
        let (rules, player) = (context.rules, &mut self.players[seat.index()]);
        player.reload_ticks -= Fx::ONE;
        if player.reload_ticks > Fx::ZERO || !input.fire {
            player.reload_ticks = player.reload_ticks.max(Fx::ZERO);
            return;
        }
        let overdue = if player.reload_ticks > -Fx::ONE { player.reload_ticks } else { Fx::ZERO };
        player.reload_ticks = overdue + player.reload_time_ticks(rules);

        let (gun, extra, own) = (&rules.gun, &rules.upgrades, player.upgrades);
        let with = |base: u16, each: u16, taken: u8| {
            base.saturating_add(each.saturating_mul(taken.into()))
        };
        // One plain bullet, so that it takes the upgrade that was aimed at.
        let is_plain = self.phase == Phase::Upgrade;
        let count = if is_plain {
            1
        } else {
            with(gun.bullets, extra.spread, own.spread).min(MAX_BULLETS_PER_SHOT)
        };
        for nth in 0..count {
            // One goes straight. The odd one out changes sides with each shot.
            let is_left = (nth + player.bullets_fired.wrapping_sub(nth) / count % 2) % 2 == 0;
            let offset =
                Angle(Angle::from_degrees(gun.spread_degrees).0.wrapping_mul(nth.div_ceil(2)));
            let heading = Angle::from(input.aim) + if is_left { -offset } else { offset };
            player.bullets_fired = player.bullets_fired.wrapping_add(1);
            self.bullets.push(Bullet {
                id: u32::from(seat.0) << 16 | u32::from(player.bullets_fired),
                owner: Some(seat),
                position: player.position,
                stride: stride(heading.direction() * gun.speed),
                radius: gun.radius,
                ticks_left: short_ticks(gun.life_seconds),
                damage: with(gun.damage, extra.damage, own.damage),
                pierce: with(gun.pierce, extra.pierce, own.pierce).min(MAX_PIERCE),
                bounces: if is_plain { 0 } else { with(gun.bounces, extra.ricochet, own.ricochet) },
                has_pierced: false,
            });
        }
        context
            .events
            .push(Happening::Shot(Who::Player(seat)).at(player.position, input.aim.into()));
    }

    /// A fan of shots, centred on `heading`.
    pub(super) fn fire_enemy_shots(
        &mut self,
        (id, kind): (u32, &EnemyRules),
        from: Vec2,
        heading: Angle,
        context: &mut Context<'_>,
    ) {
        let gap = Angle::from_degrees(kind.shot_spread_degrees).0;
        let first = heading - Angle((gap / 2).wrapping_mul(kind.shots.saturating_sub(1)));
        // They leave room in the table for the players' own.
        let room = (Bullet::MOST / 2).saturating_sub(self.bullets.len());
        for nth in (0..kind.shots).take(room) {
            let direction = (first + Angle(gap.wrapping_mul(nth))).direction();
            self.bullets.push(Bullet {
                id: 1 << 31 | id << 14 | (self.clock & 0xff) << 6 | u32::from(nth),
                owner: None,
                position: context.arena.slide(
                    Circle::new(from, kind.shot_radius.max(fx!(0.1))),
                    direction * (kind.radius / 2),
                ),
                stride: stride(direction * kind.shot_speed),
                radius: kind.shot_radius,
                ticks_left: short_ticks(ENEMY_SHOT_SECONDS),
                damage: kind.damage,
                pierce: 0,
                bounces: 0,
                has_pierced: false,
            });
        }
        context.events.extend(
            (kind.shots > 0).then(|| Happening::Shot(Who::Enemy(id, kind.look)).at(from, heading)),
        );
    }
}
