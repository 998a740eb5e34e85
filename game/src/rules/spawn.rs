//! Where enemies come from, and what their deaths leave.

use super::time::short_ticks;
use super::{Action, Context, Enemy, EnemyRules, RoundRules, Rules, SwarmRules, TICK_RATE, World};
use truestep::{Angle, Fx, Rng, Vec2, fx};

const SHORTEST_GAP_SECONDS: Fx = fx!(0.05);
const PLACES_TRIED: usize = 16;

impl RoundRules {
    /// The share of an enemy that falls due in each tick of a round, unless none come one by one.
    pub(super) fn enemies_per_tick(&self, round: u16, players: u16) -> Option<Fx> {
        (self.spawn_seconds > Fx::ZERO).then(|| {
            let gap =
                self.spawn_seconds - self.quicker_seconds * i32::from(round.saturating_sub(1));
            let crowd = Fx::ONE + self.more_per_player * i32::from(players.saturating_sub(1));
            crowd / (gap.max(SHORTEST_GAP_SECONDS) * TICK_RATE)
        })
    }
}

impl SwarmRules {
    /// The number of enemies that is kept alive, this far into a round.
    pub(super) fn size_after(&self, ticks: u32) -> u64 {
        (u64::from(self.start) + total(self.growth, ticks)).min(self.most.into())
    }

    /// The most that may have appeared by then.
    pub(super) fn spawns_within(&self, ticks: u32) -> u64 {
        total(self.spawns, ticks)
    }
}

fn total(per_second: u16, ticks: u32) -> u64 {
    u64::from(per_second) * u64::from(ticks) / TICK_RATE as u64
}

impl World {
    /// The health with which an enemy of this kind comes now.
    pub fn full_health(&self, kind: &EnemyRules, rules: &Rules) -> u16 {
        let base = u64::from(kind.health)
            + u64::from(kind.health_per_player) * u64::from(self.headcount().saturating_sub(1));
        let more =
            (rules.rounds.tougher * i32::from(self.round.saturating_sub(1))).to_bits() as u64;
        (base + ((base * more + (1 << 15)) >> 16)).try_into().unwrap_or(u16::MAX)
    }

    /// Brings in the enemies that are due in this tick of a round.
    pub(super) fn spawn_enemies(&mut self, context: &mut Context<'_>) {
        let Rules { rounds, swarm, .. } = context.rules;
        if let Some(share) = rounds.enemies_per_tick(self.round, self.headcount()) {
            self.spawn_debt = self.spawn_debt.clamp(Fx::ZERO, Fx::ONE) + share;
        }
        let trickle = self.spawn_debt.trunc().clamp(0, 32);
        self.spawn_debt -= Fx::from_int(trickle);

        let wanted = swarm.size_after(self.phase_ticks);
        let allowed = swarm.spawns_within(self.phase_ticks)
            - swarm.spawns_within(self.phase_ticks.saturating_sub(1));
        for _ in 0..trickle as u64 + wanted.saturating_sub(self.enemies.len() as u64).min(allowed) {
            self.spawn_enemy(None, context);
        }
    }

    /// Brings in one enemy of this kind, or of one that is drawn by weight.
    pub(super) fn spawn_enemy(&mut self, kind: Option<usize>, context: &Context<'_>) {
        let rules = context.rules;
        self.enemies_spawned = self.enemies_spawned.wrapping_add(1);
        // A generator of its own, so that one misprediction does not move every later enemy.
        let mut rng = self.rng_for(self.enemies_spawned.into());
        let mut weights = rules
            .enemy
            .iter()
            .map(|kind| if kind.first_round <= self.round { u32::from(kind.weight) } else { 0 });
        let mut draw = Some(rng.below(weights.clone().sum()));

        let drawn = weights.position(|weight| {
            draw = draw.and_then(|left| left.checked_sub(weight));
            draw.is_none()
        });
        let Some(kind) = kind.or(drawn) else { return };
        let radius = rules.enemy[kind].radius;
        let clearance = rules.rounds.clearance + radius + rules.player.radius;
        let room = |spot: Vec2| {
            self.fighters()
                .map(|(_, player)| (player.position - spot).length_squared())
                .fold(clearance.squared(), Ord::min)
        };
        let mut best = None;
        for _ in 0..PLACES_TRIED {
            let spot = context.arena.spot(
                Vec2::new(rng.between(-Fx::ONE, Fx::ONE), rng.between(-Fx::ONE, Fx::ONE)),
                radius,
            );
            best = best.filter(|&best| room(best) >= room(spot)).or(Some(spot));
            if room(spot) == clearance.squared() {
                break;
            }
        }
        self.add_enemy(self.enemies_spawned, kind, best.unwrap_or_default(), rng.angle(), rules);
    }

    fn add_enemy(&mut self, id: u32, kind: usize, position: Vec2, heading: Angle, rules: &Rules) {
        let (health, timer) = (
            self.full_health(&rules.enemy[kind], rules),
            short_ticks(rules.enemy[kind].grow_seconds),
        );
        self.enemies.push(Enemy {
            id,
            kind: kind as u8,
            position,
            heading: heading.into(),
            health,
            action: Action::Grow,
            timer,
        });
    }

    /// Removes the dead, and brings in what they split into.
    pub(super) fn bury_enemies(&mut self, rules: &Rules) {
        let mut row = 0;
        while let Some(skipped) = self.enemies.health[row..].iter().position(|&health| health == 0)
        {
            row += skipped;
            let (kind, dead) = (self.kind_of(row, rules), self.enemies.swap_remove(row));
            for nth in 0..kind.splits {
                let id =
                    1 << 31 | Rng::new(u64::from(dead.id) << 8 | u64::from(nth)).below(1 << 31);
                let heading = Angle::from(dead.heading) + Angle(u16::MAX / kind.splits * nth);
                self.add_enemy(
                    id,
                    usize::from(kind.splits_into - 1),
                    dead.position + heading.direction() * (kind.radius / 2),
                    heading,
                    rules,
                );
            }
        }
    }
}
