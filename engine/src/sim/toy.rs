//! The smallest game that the engine's unit tests can play.

use crate::{Simulation, State, Step};

#[derive(Clone, State)]
pub(crate) struct Sum {
    pub(crate) total: u32,
}

impl Simulation for Sum {
    const NAME: &str = "sum";
    const SEATS: usize = 2;
    type Rules = ();
    type Input = u8;
    type Event = u32;
    type Scratch = ();

    fn new((): &(), _: u64) -> Self {
        Self { total: 0 }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.total = step
            .entries
            .iter()
            .fold(self.total, |total, entry| total.wrapping_add(entry.input().into()));
        step.events.push(self.total % 3);
    }
}
