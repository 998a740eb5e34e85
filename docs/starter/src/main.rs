//! Coins: up to four players race for a coin.

mod bot;
#[cfg(feature = "window")]
mod view;

use truestep::collision::{Aabb, Circle, slide};
use truestep::tools::{self, Game};
use truestep::{Controller, Entry, Fx, Rng, Seat, Simulation, State, Step, Vec2, fx, vec2};

const FIELD: Aabb = Aabb { min: vec2!(-8, -4.5), max: vec2!(8, 4.5) };
const WALL: Aabb = Aabb { min: vec2!(-0.5, -2), max: vec2!(0.5, 2) };
const RADIUS: Fx = fx!(0.4);

#[derive(Clone, State)]
struct Coins {
    runners: [Option<Runner>; 4],
    coin: Vec2,
    rng: Rng,
}

#[derive(Clone, Copy, State)]
struct Runner {
    position: Vec2,
    score: u32,
}

#[derive(Clone, Copy, PartialEq, State)]
struct Input {
    x: i8,
    y: i8,
}

#[derive(Clone, State, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    /// In metres a second.
    speed: Fx,
}

#[derive(Clone, Hash)]
struct Scored {
    seat: Seat,
    score: u32,
}

impl Simulation for Coins {
    const NAME: &str = "coins";
    const TICK_RATE: u32 = 50;
    const SEATS: usize = 4;
    type Rules = Rules;
    type Input = Input;
    type Event = Scored;
    type Scratch = ();

    fn new(_: &Rules, seed: u64) -> Self {
        Self { runners: [None; 4], coin: vec2!(5, 0), rng: Rng::new(seed) }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (seat, entry) in Seat::all(Self::SEATS).zip(step.entries) {
            let slot = &mut self.runners[seat.index()];
            match entry {
                Entry::Empty => *slot = None,
                Entry::Joined => *slot = Some(Runner { position: vec2!(-5, 0), score: 0 }),
                Entry::Input(_) | Entry::Away => {}
            }
            let (Some(runner), Input { x, y }) = (slot, entry.input()) else { continue };
            // Only the direction counts, so no peer can send itself more speed.
            let direction = Vec2::new(Fx::from_int(x.into()), Fx::from_int(y.into()));
            let motion = direction.with_length(step.rules.speed / Self::TICK_RATE as i32);
            let moved = slide(Circle::new(runner.position, RADIUS), motion, &[WALL]);
            runner.position = FIELD.grown(-RADIUS).nearest(moved);

            if runner.position.is_within(RADIUS * 2, self.coin) {
                runner.score = runner.score.saturating_add(1);
                step.events.push(Scored { seat, score: runner.score });
                let x = self.rng.between(fx!(2), fx!(7)) * -self.coin.x.signum();
                self.coin = Vec2::new(x, self.rng.between(fx!(-4), fx!(4)));
            }
        }
    }
}

impl Game for Coins {
    const RULE_SETS: &[(&str, &str)] = &[("normal", "speed = 6"), ("fast", "speed = 11.5")];
    const LOCAL_PLAYERS: usize = 2;

    fn parse_rules(text: &str) -> Result<Rules, String> {
        toml::from_str(text).map_err(|error| error.to_string())
    }

    fn bot(seed: u64) -> Box<dyn Controller<Self>> {
        Box::new(bot::new(seed))
    }
}

fn main() -> std::process::ExitCode {
    cfg_select! {
        feature = "window" => {
            tools::main::<Coins>(|stage| macroquad::Window::new("Coins", view::show(stage)))
        }
        _ => tools::main_with::<Coins>(None),
    }
}
