//! The course of a match: lobby, countdown, rounds and results.

use super::time::ticks;
use super::{Arena, Context, Happening, Player, RoundRules, Rules, TICK_RATE, World};
use truestep::{Fx, State};

/// Where a match stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub enum Phase {
    /// Players move, shoot and get ready.
    Lobby,
    /// A round is about to start.
    Countdown,
    /// It is on.
    Fight,
    /// Players choose upgrades.
    Upgrade,
    /// The last round was survived, or somebody has enough kills.
    Won,
    /// Every player died.
    Lost,
}

impl Phase {
    /// Whether the match is over.
    pub fn is_result(self) -> bool {
        matches!(self, Self::Won | Self::Lost)
    }
}

impl RoundRules {
    /// For how long enemies come in a round, counted from 1.
    pub(super) fn length_ticks(&self, round: u16) -> u32 {
        ticks(self.seconds) + ticks(self.longer_seconds) * u32::from(round.saturating_sub(1))
    }
}

impl World {
    /// The ticks left of this phase's time, if it has a limit.
    pub fn ticks_left(&self, rules: &Rules) -> Option<u32> {
        let limit = match self.phase {
            Phase::Countdown => ticks(rules.lobby.countdown_seconds),
            Phase::Fight if !rules.is_versus() => rules.rounds.length_ticks(self.round),
            Phase::Upgrade => ticks(rules.upgrades.choice_seconds),
            Phase::Won | Phase::Lost if rules.lobby.result_seconds > Fx::ZERO => {
                ticks(rules.lobby.result_seconds)
            }
            _ => return None,
        };
        Some(limit.saturating_sub(self.phase_ticks))
    }

    pub(super) fn advance_match(&mut self, context: &mut Context<'_>) {
        self.phase_ticks = self.phase_ticks.saturating_add(1);
        let (rules, (ready, active)) = (context.rules, self.readiness());
        let (left, are_ready) = (self.ticks_left(rules), ready == active);
        let (is_time_up, may_start) = (left == Some(0), are_ready || rules.lobby.skip);
        let most_kills = self.players.iter().map(|player| player.kills).max().unwrap_or(0);
        match self.phase {
            Phase::Lobby if may_start => self.enter(Phase::Countdown),
            Phase::Countdown if self.round == 0 && !may_start => self.enter(Phase::Lobby),
            Phase::Countdown if is_time_up => self.start_round(context),
            Phase::Countdown => {
                let second =
                    left.map(|left| left + 1).filter(|left| left.is_multiple_of(TICK_RATE as u32));
                context.events.extend(
                    second.map(|left| Happening::Countdown(left / TICK_RATE as u32).everywhere()),
                );
            }
            Phase::Fight if rules.is_versus() && most_kills >= u32::from(rules.versus.kills) => {
                self.finish(true, context)
            }
            Phase::Fight if rules.is_versus() => {}
            Phase::Fight if self.fighters().next().is_none() => self.finish(false, context),
            Phase::Fight if !is_time_up => self.spawn_enemies(context),
            Phase::Fight if self.enemies.is_empty() || rules.rounds.ends_on_time => {
                self.end_round(context)
            }
            Phase::Upgrade
                if is_time_up || !self.fighters().any(|(_, player)| player.is_choosing()) =>
            {
                self.close_offers(context);
                self.enter(Phase::Countdown);
                self.set_round(self.round.saturating_add(1).min(rules.rounds.count), context);
            }
            Phase::Won | Phase::Lost if is_time_up || are_ready => self.open_lobby(context),
            _ => {}
        }
    }

    pub(super) fn enter(&mut self, phase: Phase) {
        (self.phase, self.phase_ticks) = (phase, 0);
    }

    /// Clears the floor, and moves everybody if the round has another arena.
    pub(super) fn set_round(&mut self, round: u16, context: &mut Context<'_>) {
        let is_elsewhere = context.rules.arena_in(round) != context.rules.arena_in(self.round);
        (self.round, self.spawn_debt, context.arena) =
            (round, Fx::ZERO, Arena::new(context.rules, round));
        self.enemies.clear();
        if is_elsewhere || context.rules.is_versus() {
            self.bullets.clear();
            self.gather_players(|player| player.health, context);
        }
    }

    pub(super) fn gather_players(
        &mut self,
        health: impl Fn(&Player) -> u16,
        context: &mut Context<'_>,
    ) {
        for seat in Self::seats() {
            if self.players[seat.index()].is_here() {
                self.spawn_player(seat, health(&self.players[seat.index()]), context);
            }
        }
    }

    fn start_round(&mut self, context: &mut Context<'_>) {
        let rules = context.rules;
        self.set_round(self.round.max(1), context);
        self.enter(Phase::Fight);
        self.players.iter_mut().for_each(|player| player.is_ready = false);
        context.events.push(Happening::RoundStarted(self.round).everywhere());
        let is_last = self.round == rules.rounds.count;
        for (kind, _) in rules.enemy.iter().enumerate().filter(|(_, kind)| kind.boss && is_last) {
            self.spawn_enemy(Some(kind), context);
        }
    }

    fn end_round(&mut self, context: &mut Context<'_>) {
        let rules = context.rules;
        self.enemies.clear();
        self.bullets.clear();
        if self.round >= rules.rounds.count {
            return self.finish(true, context);
        }
        context.events.push(Happening::RoundCleared(self.round).everywhere());
        self.enter(Phase::Upgrade);
        self.offer_upgrades(&rules.upgrades);
        for seat in Self::seats() {
            match &mut self.players[seat.index()] {
                player if player.health > 0 => {
                    player.health =
                        player.health.saturating_add(rules.rounds.heal).min(rules.player.health)
                }
                player if player.is_here() => self.spawn_player(seat, 1, context),
                _ => {}
            }
        }
    }

    fn finish(&mut self, won: bool, context: &mut Context<'_>) {
        self.enter(if won { Phase::Won } else { Phase::Lost });
        context.events.push(Happening::Finished { won }.everywhere());
    }
}
