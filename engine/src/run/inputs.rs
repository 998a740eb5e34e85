//! What a person's controls have said since the last tick.

use crate::state::State;
use std::collections::VecDeque;

/// Four seconds of inputs at 60 Hz. Past this, the oldest are dropped.
const MAX_QUEUED: usize = 256;

/// The input that is held, and taps that each get a tick before it.
#[derive(Clone)]
pub(super) struct InputQueue<I> {
    held: I,
    taps: VecDeque<I>,
    /// The newest tap, until a tick has had another input after it.
    last_tap: Option<I>,
    has_held_changed: bool,
}

impl<I: State + Copy + PartialEq> InputQueue<I> {
    pub(super) fn new() -> Self {
        Self { held: I::zero(), taps: VecDeque::new(), last_tap: None, has_held_changed: false }
    }

    pub(super) fn hold(&mut self, input: I) {
        self.has_held_changed |= std::mem::replace(&mut self.held, input) != input;
    }

    pub(super) fn tap(&mut self, input: I) {
        // Without the release between them, two presses of one button would read as one long press.
        if let Some(last) = self.last_tap.replace(input)
            && (last == input || self.has_held_changed)
            && ![last, input].contains(&self.held)
        {
            self.taps.push_back(self.held);
        }
        self.has_held_changed = false;
        self.taps.push_back(input);
        self.taps.retain_back(MAX_QUEUED);
    }

    /// Keeps only the newest tap. Those from an outage would all be played long after they were meant.
    pub(super) fn forget_stale_taps(&mut self) {
        self.taps.retain_back(1);
    }

    /// The input for the next tick.
    pub(super) fn next(&mut self) -> I {
        self.taps.pop_front().unwrap_or_else(|| {
            self.last_tap = None;
            self.held
        })
    }
}

#[test]
fn every_tap_gets_a_tick_and_presses_of_one_button_stay_apart() {
    let mut queue = InputQueue::<u8>::new();
    [1, 2, 2].into_iter().for_each(|input| queue.tap(input));
    assert_eq!([(); 4].map(|()| queue.next()), [1, 2, 0, 2]);
    [2, 0].into_iter().for_each(|input| queue.hold(input));
    queue.tap(3);
    queue.hold(3);
    assert_eq!([(); 3].map(|()| queue.next()), [0, 3, 3]);
    queue.tap(4);
    assert_eq!([(); 2].map(|()| queue.next()), [4, 3]);
}
