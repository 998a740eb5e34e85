//! A match of bots alone, stepped by hand, for tests and benchmarks.

use super::Bot;
use crate::rules::{Event, Input, Rules, SEATS, World};
use truestep::{Controller, Entry, Seat, Stepper, Tick, Turn};

/// Bots in the first seats, with no session between them and the simulation.
pub struct BotMatch {
    /// The simulation.
    pub game: Stepper<World>,
    /// The ticks played.
    pub tick: Tick,
    bots: Vec<Bot>,
}

impl BotMatch {
    /// A match at tick 0.
    pub fn new(rules: Rules, players: usize, seed: u64) -> Self {
        let bots = (0..players as u64).map(|seat| Bot::new(seed << 8 | seat)).collect();
        Self { game: Stepper::new(rules, seed), tick: Tick(0), bots }
    }

    /// What the bots do in the next tick.
    pub fn next_entries(&mut self) -> [Entry<Input>; SEATS] {
        self.tick += 1;
        std::array::from_fn(|seat| match self.bots.get_mut(seat) {
            None => Entry::Empty,
            Some(_) if self.tick == Tick(1) => Entry::Joined,
            Some(bot) => Entry::Input(bot.input(&Turn::new(
                Seat(seat as u8),
                self.tick,
                &self.game.state,
                &self.game.rules,
            ))),
        })
    }

    /// Plays one tick.
    pub fn step(&mut self) -> &[Event] {
        let entries = self.next_entries();
        self.game.step(&entries)
    }

    /// Plays until `is_done`, or for this long at most, and says whether it was.
    pub fn play_until(&mut self, seconds: u64, is_done: impl Fn(&World) -> bool) -> bool {
        (0..seconds * crate::rules::TICK_RATE as u64).any(|_| {
            self.step();
            is_done(&self.game.state)
        })
    }
}
