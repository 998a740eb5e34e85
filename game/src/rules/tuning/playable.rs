//! Refusing a new match on rules that leave nothing to play.
//!
//! This is no part of validation, because replays that hold such rules must still verify. It refuses
//! only what no number of players could play.

use super::Rules;
use super::schema::Refusal;
use crate::rules::{Arena, SEATS};
use truestep::collision::{Aabb, Circle};
use truestep::{Fx, State, Vec2};

fn refuse(path: &[&str], demand: &str) -> Result<(), Refusal> {
    Err(Refusal {
        path: path.iter().map(|&key| key.to_owned()).collect(),
        demand: demand.to_owned(),
    })
}

impl Rules {
    pub(super) fn require_playable(&self) -> Result<(), Refusal> {
        (1..=self.rounds.count.max(1)).try_for_each(|round| self.require_floor(round))?;
        if self.is_versus() || self.has_boss_fight() { Ok(()) } else { self.require_enemies() }
    }

    fn require_floor(&self, round: u16) -> Result<(), Refusal> {
        if Arena::new(self, round).has_room_for(self.player.radius) {
            return Ok(());
        }
        let index = self.arena.iter().position(|arena| arena == self.arena_in(round));
        refuse(
            &["arena", &index.unwrap_or(0).to_string(), "pillars"],
            "must leave a player room to stand. Make them smaller or fewer, or the arena larger",
        )
    }

    /// A boss needs no weight, and no time unless the clock ends its round.
    fn has_boss_fight(&self) -> bool {
        let rounds = &self.rounds;
        self.enemy.iter().any(|kind| kind.boss)
            && (!rounds.ends_on_time || rounds.length_ticks(rounds.count) > 0)
    }

    /// No round is longer than the last, or has more kinds or quicker arrivals. So if no enemy
    /// comes in that one, none ever does.
    fn require_enemies(&self) -> Result<(), Refusal> {
        let Self { rounds, swarm, enemy, .. } = self;
        // None comes in the tick in which the time runs out.
        let ticks = rounds.length_ticks(rounds.count).saturating_sub(1);
        let per_tick = rounds.enemies_per_tick(rounds.count, SEATS as u16);
        let has_trickle = per_tick.is_some_and(|share| {
            i64::from(share.to_bits()) * i64::from(ticks) >= i64::from(Fx::ONE.to_bits())
        });
        let has_swarm = swarm.size_after(ticks) > 0 && swarm.spawns_within(ticks) > 0;
        let weighted = enemy.iter().enumerate().filter(|(_, kind)| kind.weight > 0);
        let earliest = weighted.min_by_key(|(_, kind)| kind.first_round);
        if enemy.is_empty() {
            refuse(&["enemy"], "must be there at least once, as [[enemy]], or no enemy ever comes")
        } else if ticks == 0 {
            refuse(&["rounds", "seconds"], "must be above 0, or the match is won at once. Try 30")
        } else if let Some((index, _)) = earliest.filter(|(_, it)| it.first_round > rounds.count) {
            let demand = "must be at most `rounds.count`, or no enemy ever comes";
            refuse(&["enemy", &index.to_string(), "first_round"], demand)
        } else if earliest.is_none() {
            let demand = "must be above 0 in some [[enemy]], or no enemy ever comes. Try 1";
            refuse(&["enemy", "0", "weight"], demand)
        } else if has_trickle || has_swarm {
            Ok(())
        } else if let Some(key) = self.missing_swarm_key(ticks) {
            refuse(&["swarm", key], "must be above 0, or no enemy ever comes")
        } else {
            let demand = "must be above 0 and below `rounds.seconds`, or no enemy ever comes";
            refuse(&["rounds", "spawn_seconds"], demand)
        }
    }

    /// What a `[swarm]` section lacks, if there is one.
    fn missing_swarm_key(&self, ticks: u32) -> Option<&'static str> {
        let swarm = &self.swarm;
        let key = match (swarm.most, swarm.size_after(ticks)) {
            (0, _) => "most",
            (_, 0) => "start",
            _ => "spawns",
        };
        (*swarm != State::zero()).then_some(key)
    }
}

impl Arena {
    /// Whether a disc can stand anywhere. If so, it can where it touches a wall or a pillar on
    /// each axis, so only those places are tried.
    fn has_room_for(&self, radius: Fx) -> bool {
        let floor = self.floor.grown(-radius);
        let boxes = self.pillars.iter().map(|pillar| pillar.grown(radius)).chain([floor]);
        let corners = boxes.flat_map(|Aabb { min, max }| [min, max]).map(|it| floor.nearest(it));
        let is_free = |spot| {
            let body = Circle::new(spot, radius);
            self.pillars.iter().all(|&pillar| body.escape_from(pillar).is_none())
        };
        corners.clone().any(|a| corners.clone().any(|b| is_free(Vec2::new(a.x, b.y))))
    }
}
