//! One value for each tick of an unbroken stretch.

use crate::sim::Tick;
use std::collections::VecDeque;

#[derive(Clone, Debug)]
pub(super) struct TickQueue<T> {
    /// The tick before the first value.
    before: Tick,
    values: VecDeque<T>,
}

impl<T> TickQueue<T> {
    /// An empty queue whose first value will be that of the tick after `before`.
    pub(super) fn after(before: Tick) -> Self {
        Self { before, values: VecDeque::new() }
    }

    pub(super) fn before(&self) -> Tick {
        self.before
    }

    /// The tick of the last value, or `before` if there is none.
    pub(super) fn last_tick(&self) -> Tick {
        self.before + self.values.len() as u64
    }

    fn index(&self, tick: Tick) -> Option<usize> {
        tick.since(self.before).checked_sub(1)?.try_into().ok()
    }

    pub(super) fn get(&self, tick: Tick) -> Option<&T> {
        self.values.get(self.index(tick)?)
    }

    pub(super) fn get_mut(&mut self, tick: Tick) -> Option<&mut T> {
        self.index(tick).and_then(|index| self.values.get_mut(index))
    }

    pub(super) fn push(&mut self, value: T) {
        self.values.push_back(value);
    }

    /// Adds the value if it is that of the next tick.
    pub(super) fn offer(&mut self, tick: Tick, value: T) {
        if tick == self.last_tick() + 1 {
            self.push(value);
        }
    }

    /// Removes the first value if its tick is `tick` or earlier.
    pub(super) fn pop_through(&mut self, tick: Tick) -> Option<T> {
        let value = self.values.pop_front_if(|_| self.before < tick)?;
        self.before += 1;
        Some(value)
    }

    pub(super) fn forget_through(&mut self, tick: Tick) {
        while self.pop_through(tick).is_some() {}
    }

    pub(super) fn forget_after(&mut self, tick: Tick) {
        self.values.truncate(tick.since(self.before) as usize);
    }
}
