//! The ring of states: recent final ones, and the prediction beyond them.
//!
//! Planning a tick only notes its entries. It is stepped when its state is needed, and again only if
//! those entries or an earlier state have changed. So a right guess costs no resimulation, and a
//! predicted state becomes the final one without another step.

use super::events::EventLedger;
use crate::session::clock::ticks_in_ms;
use crate::session::queue::TickQueue;
use crate::sim::{self, Entries, Entry, Simulation, Tick};
use crate::view::Notice;
use std::collections::VecDeque;
use std::sync::Arc;

const MAX_SPARE_STATES: usize = 64;

pub(in crate::session) struct Timeline<G: Simulation> {
    rules: Arc<G::Rules>,
    /// Shifted by one, so that tick 0 has a place: see `slot`.
    slots: TickQueue<Slot<G>>,
    final_tick: Tick,
    /// States up to here follow from the entries before them.
    stepped_tick: Tick,
    /// The newest tick that was ever stepped.
    reached_tick: Tick,
    /// It stays true if the game panics.
    is_stepping: bool,
    /// How many final states to keep before the newest.
    pub(in crate::session) history_ticks: u64,
    /// States to reuse. The view may still hold some of them.
    spare_states: VecDeque<Arc<G>>,
    spare_events: Vec<Vec<G::Event>>,
    scratch: G::Scratch,
    ledger: EventLedger<G::Event>,
    pub(in crate::session) corrections: u64,
    pub(in crate::session) replayed_ticks: u64,
}

struct Slot<G: Simulation> {
    entries: Entries<G>,
    /// The parent's, until it is first stepped.
    state: Arc<G>,
    events: Vec<G::Event>,
}

impl<G: Simulation> Timeline<G> {
    pub(super) fn new(rules: Arc<G::Rules>, tick: Tick, state: G) -> Self {
        Self {
            rules,
            slots: Self::opening(tick, state),
            final_tick: tick,
            stepped_tick: tick,
            reached_tick: tick,
            is_stepping: false,
            history_ticks: 1,
            spare_states: VecDeque::new(),
            spare_events: Vec::new(),
            scratch: G::Scratch::default(),
            ledger: EventLedger::new(ticks_in_ms::<G>(250)),
            corrections: 0,
            replayed_ticks: 0,
        }
    }

    fn opening(tick: Tick, state: G) -> TickQueue<Slot<G>> {
        let entries = (0..G::SEATS).map(|_| Entry::Empty).collect();
        let mut slots = TickQueue::after(tick);
        slots.push(Slot { entries, state: Arc::new(state), events: Vec::new() });
        slots
    }

    /// Starts over from another state.
    pub(super) fn restart(&mut self, tick: Tick, state: G) {
        (self.slots, self.final_tick) = (Self::opening(tick, state), tick);
        self.drop_prediction();
    }

    pub(super) fn drop_prediction(&mut self) {
        self.slots.forget_after(self.final_tick + 1);
        (self.stepped_tick, self.reached_tick) = (self.final_tick, self.final_tick);
        self.ledger.cancel_through(Tick(u64::MAX));
    }

    fn slot(&self, tick: Tick) -> Option<&Slot<G>> {
        self.slots.get(tick + 1)
    }

    fn slot_mut(&mut self, tick: Tick) -> &mut Slot<G> {
        self.slots.get_mut(tick + 1).expect("only ticks in the ring are changed")
    }

    pub(in crate::session) fn oldest_tick(&self) -> Tick {
        self.slots.before()
    }

    pub(in crate::session) fn final_tick(&self) -> Tick {
        self.final_tick
    }

    /// The newest tick, final or predicted.
    pub(in crate::session) fn present_tick(&self) -> Tick {
        self.slots.last_tick() - 1
    }

    pub(in crate::session) fn state(&self, tick: Tick) -> Option<&Arc<G>> {
        self.slot(tick).map(|slot| &slot.state)
    }

    pub(in crate::session) fn entries(&self, tick: Tick) -> Option<&Entries<G>> {
        self.slot(tick).map(|slot| &slot.entries)
    }

    pub(in crate::session) fn final_state(&self) -> &Arc<G> {
        self.state(self.final_tick).expect("the final tick stays in the ring")
    }

    pub(in crate::session) fn present_state(&self) -> &Arc<G> {
        self.state(self.present_tick()).expect("the ring is never empty")
    }

    /// The tick whose step panicked, its entries, and the state before it.
    pub(super) fn failed_step(&self) -> Option<(Tick, &Entries<G>, &G)> {
        let slot = self.slot(self.stepped_tick + 1).filter(|_| self.is_stepping)?;
        Some((self.stepped_tick + 1, &slot.entries, &slot.state))
    }

    /// Sets the entries of a tick up to one past the present. A final tick stays as it is.
    pub(super) fn plan(&mut self, tick: Tick, entries: Entries<G>) {
        if tick > self.present_tick() {
            let (state, events) = (self.present_state().clone(), self.spare_events.pop());
            self.slots.offer(tick + 1, Slot { entries, state, events: events.unwrap_or_default() });
        } else if tick > self.final_tick && self.slot_mut(tick).entries != entries {
            self.slot_mut(tick).entries = entries;
            self.invalidate_after(tick - 1);
        }
    }

    fn invalidate_after(&mut self, tick: Tick) {
        if tick < self.stepped_tick {
            self.corrections += u64::from(self.stepped_tick == self.reached_tick);
            self.stepped_tick = tick;
        }
    }

    /// Makes the next tick final. `edited` stands in for the state before it.
    pub(super) fn finalize(&mut self, entries: Entries<G>, edited: Option<G>) {
        let tick = self.final_tick + 1;
        self.plan(tick, entries);
        if edited.is_some() {
            self.invalidate_after(self.final_tick);
        }
        if self.stepped_tick < tick {
            self.step_next(edited.map(Arc::new));
        }
        self.final_tick = tick;
        let slot = self.slots.get(tick + 1).expect("it was just planned");
        self.ledger.settle(tick, &slot.events);
        while let Some(mut slot) = self.slots.pop_through(tick - self.history_ticks) {
            self.retire(slot.state);
            slot.events.clear();
            self.spare_events.push(slot.events);
        }
    }

    /// Puts another state in place of the final one.
    pub(in crate::session) fn replace_final(&mut self, state: G) {
        self.slot_mut(self.final_tick).state = Arc::new(state);
        self.invalidate_after(self.final_tick);
    }

    /// Brings the prediction up to date, and hands over its new events.
    pub(super) fn settle(&mut self) {
        if self.stepped_tick == self.present_tick() {
            return;
        }
        while self.stepped_tick < self.present_tick() {
            self.step_next(None);
        }
        let slots = self.final_tick.through(self.stepped_tick).filter_map(|tick| {
            Some(self.slots.get(tick + 1)?.events.iter().map(move |event| (tick, event)))
        });
        self.ledger.predict(slots.flatten());
    }

    pub(in crate::session) fn take_notices(&mut self) -> Vec<Notice<G::Event>> {
        self.ledger.take_notices()
    }

    fn step_next(&mut self, parent: Option<Arc<G>>) {
        let parent = parent.unwrap_or_else(|| self.slot_mut(self.stepped_tick).state.clone());
        let tick = self.stepped_tick + 1;
        let outdated = std::mem::replace(&mut self.slot_mut(tick).state, parent.clone());
        if !Arc::ptr_eq(&outdated, &parent) {
            self.retire(outdated);
        }
        // The most recently retired is the most likely to be in the cache.
        let free = self.spare_states.iter().rposition(|spare| Arc::strong_count(spare) == 1);
        let mut next = free
            .and_then(|index| self.spare_states.remove(index))
            .unwrap_or_else(|| Arc::new(G::zero()));
        let state = Arc::make_mut(&mut next);
        state.copy_from(&parent);
        let slot = self.slots.get_mut(tick + 1).expect("only planned ticks are stepped");
        self.is_stepping = true;
        sim::step(state, &self.rules, &slot.entries, &mut self.scratch, &mut slot.events);
        self.is_stepping = false;
        slot.state = next;
        self.stepped_tick = tick;
        self.replayed_ticks += u64::from(tick <= self.reached_tick);
        self.reached_tick = self.reached_tick.max(tick);
    }

    fn retire(&mut self, state: Arc<G>) {
        if self.spare_states.iter().any(|spare| Arc::ptr_eq(spare, &state)) {
            return;
        }
        self.spare_states.retain_back(MAX_SPARE_STATES - 1);
        self.spare_states.push_back(state);
    }
}
