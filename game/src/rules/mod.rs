//! The simulation: one step from a [`World`] and every seat's [`Input`] to the next.
//!
//! Stored replays freeze what these rules do. New behaviour arrives as [`Rules`] data whose absence
//! means the old.

mod arena;
mod bullet;
mod enemy;
mod event;
mod gun;
mod health;
mod herd;
mod hitbox;
mod input;
mod lobby;
mod player;
mod round;
mod spawn;
mod time;
mod tuning;
mod upgrade;

pub use arena::Arena;
pub use bullet::Bullet;
pub use enemy::{Action, Enemy, Heading};
pub use event::{Event, Happening, Who};
pub use input::{Aim, Input};
pub use player::{Player, Presence};
pub use round::Phase;
pub use time::{TICK_RATE, ticks};
pub use tuning::*;
pub use upgrade::{PICKUP_GROW_SECONDS, Upgrade, Upgrades};

use truestep::collision::{Crowd, Grid};
use truestep::{Entry, Fx, Rng, Seat, Simulation, State, Step, Table, Vec2};

/// The most players in a match.
pub const SEATS: usize = 8;

/// Everything that a match remembers.
#[derive(Clone, Debug, State)]
pub struct World {
    /// What every chance in this match follows from.
    pub seed: u64,
    /// Ticks that were not paused. It wraps.
    pub clock: u32,
    /// Where the match stands.
    pub phase: Phase,
    /// For how long it has.
    pub phase_ticks: u32,
    /// The round, from 1; it is 0 until the first starts.
    pub round: u16,
    /// Who has paused the match.
    pub paused_by: Option<Seat>,
    /// For how long they have.
    pub pause_ticks: u32,
    /// The part of the next enemy that is due already.
    pub spawn_debt: Fx,
    /// How many enemies have come, which makes their ids.
    pub enemies_spawned: u32,
    /// By seat.
    pub players: [Player; SEATS],
    /// In no order.
    pub enemies: Table<Enemy, { Enemy::MOST }>,
    /// In no order.
    pub bullets: Table<Bullet, { Bullet::MOST }>,
}

/// Memory that each step reuses.
#[derive(Default)]
pub struct Scratch {
    crowd: Crowd,
    grid: Grid,
    strides: Vec<herd::Strides>,
    rows: Vec<usize>,
    pushes: Vec<(usize, Vec2)>,
    contacts: Vec<(Fx, hitbox::Target)>,
}

/// What the parts of one step share.
struct Context<'a> {
    rules: &'a Rules,
    entries: &'a [Entry<Input>],
    arena: Arena,
    /// That of any enemy alive: how far around a place the grid is searched.
    largest_radius: Fx,
    scratch: &'a mut Scratch,
    events: &'a mut Vec<Event>,
}

impl Simulation for World {
    const NAME: &str = "holdout";
    const TICK_RATE: u32 = TICK_RATE as u32;
    const SEATS: usize = SEATS;
    type Rules = Rules;
    type Input = Input;
    type Event = Event;
    type Scratch = Scratch;

    fn new(_: &Rules, seed: u64) -> Self {
        Self { seed, ..Self::zero() }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let Step { rules, entries, scratch, events, .. } = step;
        let kinds_alive = self.enemies.kind.iter().fold(0_u16, |kinds, kind| kinds | 1 << kind);
        let radii =
            rules.enemy.iter().enumerate().filter(|(index, _)| kinds_alive >> index & 1 == 1);
        let largest_radius = radii.map(|(_, kind)| kind.radius).max().unwrap_or_default();
        let context = &mut Context {
            rules,
            entries,
            arena: Arena::new(rules, self.round),
            largest_radius,
            scratch,
            events,
        };

        self.seat_players(context);
        let is_paused = self.hear_requests(context);
        // With nobody in touch the match waits, so that a lone player's outage does not lose it.
        if !is_paused && self.players.iter().any(Player::is_active) {
            self.clock = self.clock.wrapping_add(1);
            self.move_players(context);
            self.direct_enemies(context);
            self.herd_enemies(context);
            self.fly_bullets(context);
            self.evict_enemies(context);
            self.bury_enemies(rules);
            self.advance_match(context);
        }
        self.remember_inputs(context);
    }

    fn validate_rules(rules: &Rules) -> Result<(), String> {
        rules.validate()
    }

    fn validate(&self, rules: &Rules) -> Result<(), String> {
        let mut seats = self.bullets.owner.iter().chain([&self.paused_by]).flatten();
        let is_sane = |bullet: Bullet| {
            bullet.stride.length() <= Fx::from_int(3)
                && (Fx::ZERO..=Fx::ONE).contains(&bullet.radius)
        };
        let checks = [
            (seats.all(|seat| seat.index() < SEATS), "it names a seat that is not there"),
            (
                self.enemies.kind.iter().all(|&kind| usize::from(kind) < rules.enemy.len()),
                "it has an unknown kind of enemy",
            ),
            (self.round <= rules.rounds.count.max(1), "it is past the last round"),
            (self.bullets.iter().all(is_sane), "it has an impossible bullet"),
        ];
        checks.into_iter().try_for_each(|(holds, problem)| holds.ok_or_else(|| problem.to_owned()))
    }
}

impl World {
    /// Every seat.
    pub fn seats() -> impl Iterator<Item = Seat> + Clone {
        Seat::all(SEATS)
    }

    /// The players who are in touch and alive.
    pub fn fighters(&self) -> impl Iterator<Item = (Seat, &Player)> + Clone {
        Self::seats().zip(&self.players).filter(|(_, player)| player.is_fighting())
    }

    /// The number of players who are in touch.
    pub fn headcount(&self) -> u16 {
        self.players.iter().filter(|player| player.is_active()).count() as u16
    }

    /// A generator for one purpose in this match.
    fn rng_for(&self, purpose: u64) -> Rng {
        Rng::new(self.seed ^ Rng::new(purpose).next_u64())
    }
}
