//! Coming and going, getting ready, and pausing.

use super::time::ticks;
use super::{Context, Phase, Player, Presence, World};
use truestep::{Entry, Seat, State};

impl World {
    pub(super) fn seat_players(&mut self, context: &mut Context<'_>) {
        for (seat, entry) in Self::seats().zip(context.entries) {
            let player = &mut self.players[seat.index()];
            match entry {
                Entry::Empty => self.unseat(seat, context),
                Entry::Joined => self.seat(seat, context),
                _ if !player.is_here() => self.seat(seat, context),
                Entry::Away => player.away_ticks = player.away_ticks.saturating_add(1),
                Entry::Input(_) => player.away_ticks = 0,
            }
        }
    }

    fn unseat(&mut self, seat: Seat, context: &Context<'_>) {
        let player = &mut self.players[seat.index()];
        if player.is_here() {
            let is_remembered = self.round > 0 && !context.rules.is_versus();
            *player = if is_remembered {
                Player { presence: Presence::Left, health: player.health, ..Player::zero() }
            } else {
                Player::zero()
            };
        }
    }

    fn seat(&mut self, seat: Seat, context: &mut Context<'_>) {
        self.unseat(seat, context);
        // Rejoining heals nobody, in any seat: a newcomer takes over the worst health that was left.
        let left =
            Self::seats().filter(|seat| self.players[seat.index()].presence == Presence::Left);
        let source = left.min_by_key(|seat| self.players[seat.index()].health);
        let health = source
            .map_or(context.rules.player.health, |source| self.players[source.index()].health);
        self.players.swap(seat.index(), source.unwrap_or(seat).index());
        self.players[seat.index()] = Player { presence: Presence::Here, ..Player::zero() };
        self.spawn_player(seat, health, context);
    }

    /// Acts on presses of ready and pause, and says whether the match is paused.
    pub(super) fn hear_requests(&mut self, context: &Context<'_>) -> bool {
        let is_between_matches = self.round == 0 || self.phase.is_result();
        for ((seat, player), entry) in Self::seats().zip(&mut self.players).zip(context.entries) {
            let Entry::Input(input) = entry else { continue };
            player.is_ready ^= is_between_matches && input.ready && !player.held.ready;
            if input.pause
                && !player.held.pause
                && self.paused_by.is_none_or(|pauser| pauser == seat)
            {
                (self.paused_by, self.pause_ticks) = (self.paused_by.xor(Some(seat)), 0);
            }
        }
        let limit = ticks(context.rules.lobby.pause_seconds);
        let has_lapsed = limit > 0 && self.pause_ticks >= limit;
        self.paused_by.take_if(|pauser| {
            has_lapsed || matches!(context.entries[pauser.index()], Entry::Empty | Entry::Joined)
        });
        self.pause_ticks = self.paused_by.map_or(0, |_| self.pause_ticks.saturating_add(1));
        self.paused_by.is_some()
    }

    /// An input that is missing changes nothing, so a button held across an outage is pressed once.
    pub(super) fn remember_inputs(&mut self, context: &Context<'_>) {
        for (player, entry) in self.players.iter_mut().zip(context.entries) {
            if let Entry::Input(input) = entry {
                player.held = *input;
            }
        }
    }

    /// How many players are ready, and how many are waited for.
    pub fn readiness(&self) -> (usize, usize) {
        let ready = self.players.iter().filter(|player| player.is_active() && player.is_ready);
        (ready.count(), self.headcount().into())
    }

    /// Starts afresh, keeping only who is here and who is ready.
    pub(super) fn open_lobby(&mut self, context: &mut Context<'_>) {
        let keep =
            |Player { presence, away_ticks, held, is_ready, bullets_fired, .. }| match presence {
                Presence::Here => {
                    Player { presence, away_ticks, held, is_ready, bullets_fired, ..Player::zero() }
                }
                Presence::Empty | Presence::Left => Player::zero(),
            };
        (self.players, self.seed, self.enemies_spawned) =
            (self.players.map(keep), self.rng_for(u64::MAX).next_u64(), 0);
        self.enter(Phase::Lobby);
        self.set_round(0, context);
        self.gather_players(|_| context.rules.player.health, context);
    }
}
