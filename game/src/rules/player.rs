//! A player's body: moving, dashing and recovering.

use super::time::{count_down, short_ticks, stride};
use super::{Context, Happening, Input, Phase, Rules, TICK_RATE, Upgrade, Upgrades, World};
use truestep::collision::Circle;
use truestep::{Angle, Fx, Seat, State, Vec2, fx};

/// After this long without a word, a player is out of the fight until they are back.
const AWAY_GRACE_TICKS: u16 = TICK_RATE as u16;
const TOP_SPEED: Fx = fx!(40);

/// Whether a seat is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub enum Presence {
    /// It is not.
    Empty,
    /// It is.
    Here,
    /// Its player left during this match, and their health waits for the next to join.
    Left,
}

/// What is in one seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, State)]
pub struct Player {
    /// Whether anyone is.
    pub presence: Presence,
    /// For how long nothing has come from them.
    pub away_ticks: u16,
    /// Their last input, from which presses are told.
    pub held: Input,
    /// Whether they want the next match to start.
    pub is_ready: bool,
    /// Where they are.
    pub position: Vec2,
    /// In metres a second.
    pub velocity: Vec2,
    /// They are dead at 0.
    pub health: u16,
    /// Ticks in which nothing hurts them.
    pub invulnerable_ticks: u16,
    /// Ticks until 1 health returns, or until they respawn.
    pub recovery_ticks: u16,
    /// Ticks left of a dash.
    pub dash_ticks: u16,
    /// Ticks until they can dash again.
    pub dash_cooldown_ticks: u16,
    /// Ticks until they can fire again. The fraction carries over, so every upgrade counts.
    pub reload_ticks: Fx,
    /// Bullets fired, which makes their ids.
    pub bullets_fired: u16,
    /// What they have chosen.
    pub upgrades: Upgrades,
    /// What they may choose from now.
    pub offers: [Option<Upgrade>; 3],
    /// Their points.
    pub score: u32,
    /// What they have killed.
    pub kills: u32,
    /// How often they have died.
    pub deaths: u32,
}

impl Player {
    /// Whether the seat is taken.
    pub fn is_here(&self) -> bool {
        self.presence == Presence::Here
    }

    /// Whether they are here and in touch. Nobody waits for, chases or hurts one who is not.
    pub fn is_active(&self) -> bool {
        self.is_here() && self.away_ticks < AWAY_GRACE_TICKS
    }

    /// Whether they are active and alive.
    pub fn is_fighting(&self) -> bool {
        self.is_active() && self.health > 0
    }

    /// Where their gun points.
    pub fn aim(&self) -> Angle {
        self.held.aim.into()
    }

    /// Their body.
    pub fn body(&self, rules: &Rules) -> Circle {
        Circle::new(self.position, rules.player.radius)
    }

    /// Their top speed, with upgrades.
    pub fn speed(&self, rules: &Rules) -> Fx {
        (rules.player.speed * (Fx::ONE + rules.upgrades.speed * i32::from(self.upgrades.speed)))
            .min(TOP_SPEED)
    }

    fn steer(&mut self, seat: Seat, input: Input, context: &mut Context<'_>) {
        let (rules, movement) = (context.rules, input.movement());
        count_down(&mut self.dash_ticks);
        let can_dash = count_down(&mut self.dash_cooldown_ticks) && rules.dash.seconds > Fx::ZERO;
        if can_dash && input.dash && !self.held.dash {
            let heading =
                if movement == Vec2::ZERO { input.aim.into() } else { Angle::of(movement) };
            self.velocity = heading.direction() * rules.dash.speed;
            (self.dash_ticks, self.dash_cooldown_ticks) =
                (short_ticks(rules.dash.seconds), short_ticks(rules.dash.cooldown_seconds));
            context.events.push(Happening::Dashed(seat).at(self.position, heading));
        }
        if self.dash_ticks == 0 {
            // From the target's side, so that rounding toward zero arrives there.
            let wanted = movement * self.speed(rules);
            self.velocity = wanted.lerp(self.velocity, Fx::ONE - rules.player.easing);
        }
        self.position = context.arena.slide(self.body(rules), stride(self.velocity));
    }

    fn recover(&mut self, rules: &Rules) {
        count_down(&mut self.invulnerable_ticks);
        if rules.player.heal_seconds > Fx::ZERO
            && self.health < rules.player.health
            && count_down(&mut self.recovery_ticks)
        {
            (self.health, self.recovery_ticks) =
                (self.health + 1, short_ticks(rules.player.heal_seconds));
        }
    }
}

impl World {
    pub(super) fn move_players(&mut self, context: &mut Context<'_>) {
        for seat in Self::seats() {
            let (player, input) =
                (&mut self.players[seat.index()], context.entries[seat.index()].input());
            if !player.is_active() {
                continue;
            } else if player.health > 0 {
                player.recover(context.rules);
                player.steer(seat, input, context);
                self.use_gun(seat, input, context);
            } else if context.rules.is_versus()
                && self.phase == Phase::Fight
                && count_down(&mut player.recovery_ticks)
            {
                self.spawn_player(seat, context.rules.player.health, context);
            }
        }
    }

    /// Puts a player into the arena: among friends, or as far as can be from opponents.
    pub(super) fn spawn_player(&mut self, seat: Seat, health: u16, context: &mut Context<'_>) {
        let Context { rules, arena, .. } = &*context;
        let mut position = arena.start_of(seat, rules.player.radius);
        if rules.is_versus() && self.round > 0 {
            let others = || self.fighters().filter(|(other, _)| *other != seat);
            let room = |spot: &Vec2| {
                others().map(|(_, other)| (other.position - *spot).length_squared()).min()
            };
            let spots = (0..8).map(|eighths| {
                arena.spot(
                    Angle((eighths << 13) + (1 << 12)).direction() * fx!(0.9),
                    rules.player.radius,
                )
            });
            position = spots.max_by_key(room).unwrap_or(position);
        }
        let invulnerable_ticks = if self.phase == Phase::Fight {
            short_ticks(rules.player.invulnerable_seconds).max(TICK_RATE as u16)
        } else {
            0
        };
        let player = &mut self.players[seat.index()];
        *player = Player {
            position,
            velocity: Vec2::ZERO,
            health,
            invulnerable_ticks,
            dash_ticks: 0,
            ..*player
        };
        context
            .events
            .extend((health > 0).then(|| Happening::Spawned(seat).at(position, Angle::ZERO)));
    }
}
