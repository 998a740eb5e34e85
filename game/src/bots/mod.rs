//! Players for empty seats, tests and benchmarks. They see the state and produce inputs, as people
//! do, in whole numbers so that a seed gives the same match everywhere.

mod feet;
mod hand;
mod practice;
mod route;

pub use practice::BotMatch;

use crate::rules::{
    Action, Arena, Input, PICKUP_GROW_SECONDS, Phase, Player, Rules, Upgrade, World, ticks,
};
use hand::Hand;
use truestep::collision::{Circle, Sweep};
use truestep::{Angle, Controller, Fx, Rng, Seat, Turn, Vec2, fx};

/// A bot makes up its mind about five times a second, which is also its reaction time.
const THINK_TICKS: [u32; 2] = [8, 16];
const FIGHTING_DISTANCE: Fx = fx!(7);
const AIM_ERROR_DEGREES: Fx = fx!(6);
const SIGHT: Fx = fx!(22);

/// One seat's bot.
pub struct Bot {
    rng: Rng,
    hand: Hand,
    plan: Plan,
    ticks_to_think: u32,
    last: Input,
}

#[derive(Default)]
struct Plan {
    target: Option<Target>,
    /// How far off it aims, without knowing.
    bias: Angle,
    keys: [i8; 2],
    dash: bool,
}

/// What a bot looks at, and where it expects that to go.
#[derive(Clone, Copy)]
struct Target {
    position: Vec2,
    /// In a tick.
    stride: Vec2,
    is_in_sight: bool,
}

/// What a bot knows when it thinks.
struct Scene<'a> {
    seat: Seat,
    me: &'a Player,
    world: &'a World,
    rules: &'a Rules,
    arena: Arena,
    /// The rows of the nearest enemies, nearest first.
    near: Vec<usize>,
}

impl Bot {
    /// A bot whose play follows from `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            hand: Hand::default(),
            plan: Plan::default(),
            ticks_to_think: 0,
            last: Input::default(),
        }
    }

    fn think(&mut self, scene: &Scene<'_>) {
        let target =
            if scene.me.is_choosing() { scene.favourite_pickup() } else { scene.nearest_foe() };
        let goal = match target {
            Some(Target { position, is_in_sight: false, .. }) => {
                Some(route::next_turn(&scene.arena, scene.me.body(scene.rules), position))
            }
            Some(Target { position, .. }) => {
                Some(position).filter(|&it| !it.is_within(FIGHTING_DISTANCE, scene.me.position))
            }
            None => None,
        };
        let (keys, dash) = feet::choose(scene, goal, self.plan.keys, &mut self.rng);
        let sloppiness = if scene.me.is_choosing() { Fx::ZERO } else { AIM_ERROR_DEGREES };
        let bias = Angle::from_degrees(self.rng.between(-sloppiness, sloppiness));
        self.plan = Plan { target, bias, keys, dash };
    }
}

impl Controller<World> for Bot {
    fn input(&mut self, turn: &Turn<'_, World>) -> Input {
        let (world, rules, me) = (turn.state, turn.rules, &turn.state.players[turn.seat.index()]);
        let is_thinking = self.ticks_to_think == 0;
        if is_thinking {
            self.ticks_to_think =
                THINK_TICKS[0] + self.rng.below(THINK_TICKS[1] - THINK_TICKS[0] + 1);
            if me.is_fighting() {
                self.think(&Scene::new(turn))
            } else {
                self.plan = Plan::default()
            }
        }
        self.ticks_to_think -= 1;

        let wanted = self.plan.target.as_mut().map(|target| {
            target.position += target.stride;
            let flight_ticks = (target.position - me.position).length() / rules.gun.speed
                * crate::rules::TICK_RATE;
            Angle::of(target.position + target.stride * flight_ticks.min(fx!(30)) - me.position)
                + self.plan.bias
        });
        let (aim, error) = self.hand.follow(wanted, &mut self.rng);
        // A pickup must be hit and its neighbours missed.
        let tolerance = Angle::from_degrees(if me.is_choosing() { fx!(3) } else { fx!(25) });
        let fire = self.plan.target.is_some_and(|target| target.is_in_sight) && error < tolerance.0;
        // Once in a while, so that the last press has shown even behind a long input delay.
        let wait_ticks = ticks(if world.phase.is_result() { fx!(5) } else { fx!(0.5) });
        let is_waited_for =
            (world.phase == Phase::Lobby || world.phase.is_result()) && !me.is_ready;
        let ready =
            is_waited_for && world.phase_ticks > wait_ticks && turn.tick.0.is_multiple_of(90);
        let [move_x, move_y] = self.plan.keys.map(|key| key * Input::FULL_TILT);
        let dash = self.plan.dash && is_thinking && !self.last.dash;
        self.last = Input { move_x, move_y, aim: aim.into(), fire, dash, ready, pause: false };
        self.last
    }
}

impl<'a> Scene<'a> {
    const MOST_NEAR: usize = 24;

    fn new(turn: &Turn<'a, World>) -> Self {
        let (world, me) = (turn.state, &turn.state.players[turn.seat.index()]);
        let distances = world
            .enemies
            .position
            .iter()
            .map(|&position| (position - me.position).length_squared());
        let mut near: Vec<_> = distances.zip(0..).collect();
        if near.len() > Self::MOST_NEAR {
            near.select_nth_unstable(Self::MOST_NEAR);
            near.truncate(Self::MOST_NEAR);
        }
        near.sort_unstable();
        let near = near.into_iter().map(|(_, row)| row).collect();
        Self {
            seat: turn.seat,
            me,
            world,
            rules: turn.rules,
            arena: Arena::new(turn.rules, world.round),
            near,
        }
    }

    fn target(&self, position: Vec2, velocity: Vec2) -> Target {
        let path = Sweep {
            body: Circle::new(self.me.position, self.rules.gun.radius),
            motion: position - self.me.position,
        };
        let is_in_sight =
            position.is_within(SIGHT, self.me.position) && self.arena.first_pillar(path).is_none();
        Target { position, stride: velocity / crate::rules::TICK_RATE, is_in_sight }
    }

    fn nearest_foe(&self) -> Option<Target> {
        let enemies = self.near.iter().take(6).map(|&row| {
            let (enemy, kind) = (self.world.enemies.row(row), self.world.kind_of(row, self.rules));
            let speed = if enemy.action == Action::Chase { kind.speed } else { Fx::ZERO };
            self.target(enemy.position, Angle::from(enemy.heading).direction() * speed)
        });
        let is_duel = self.rules.is_versus() && self.world.phase == Phase::Fight;
        let opponents = self.world.fighters().filter(|(seat, _)| is_duel && *seat != self.seat);
        let foes = enemies
            .chain(opponents.map(|(_, player)| self.target(player.position, player.velocity)));
        foes.min_by_key(|foe| {
            (!foe.is_in_sight, (foe.position - self.me.position).length_squared())
        })
    }

    /// The upgrade that it has least of, and among those the strongest.
    fn favourite_pickup(&self) -> Option<Target> {
        const LIKED: [Upgrade; 6] = [
            Upgrade::Damage,
            Upgrade::Spread,
            Upgrade::Reload,
            Upgrade::Pierce,
            Upgrade::Ricochet,
            Upgrade::Speed,
        ];
        let rank = |upgrade| {
            LIKED.iter().position(|liked| *liked == upgrade).unwrap_or(0)
                + 3 * usize::from(self.me.upgrades.count(upgrade))
        };
        let (_, body) = self.me.pickups(&self.arena).min_by_key(|(upgrade, _)| rank(*upgrade))?;
        (self.world.phase_ticks >= ticks(PICKUP_GROW_SECONDS))
            .then(|| self.target(body.centre, Vec2::ZERO))
    }
}
