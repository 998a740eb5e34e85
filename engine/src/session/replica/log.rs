//! The input log: what the host has decided for each seat, and its seal on each final tick.

use crate::replay::FinalTick;
use crate::session::queue::TickQueue;
use crate::sim::{Check, Entry, Seat, Simulation, Tick};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What makes a tick final.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::session) struct Seal {
    pub(in crate::session) check: Check,
    /// Whether an edit comes before the step. Edits travel separately.
    pub(in crate::session) edited: bool,
}

/// Nothing in it ever changes. In rollback mode a seat's entries run ahead of the seals.
pub(in crate::session) struct Log<G: Simulation> {
    pub(in crate::session) seats: Vec<TickQueue<Entry<G::Input>>>,
    pub(in crate::session) seals: TickQueue<Seal>,
    pub(in crate::session) edits: BTreeMap<Tick, Arc<[u8]>>,
}

impl<G: Simulation> Log<G> {
    pub(in crate::session) fn after(tick: Tick) -> Self {
        let seats = vec![TickQueue::after(tick); G::SEATS];
        Self { seats, seals: TickQueue::after(tick), edits: BTreeMap::new() }
    }

    pub(in crate::session) fn entry(&self, seat: Seat, tick: Tick) -> Option<Entry<G::Input>> {
        self.seats[seat.index()].get(tick).copied()
    }

    /// The newest tick with an entry for this seat.
    pub(in crate::session) fn frontier(&self, seat: Seat) -> Tick {
        self.seats[seat.index()].last_tick()
    }

    /// The newest tick with an entry for every seat.
    pub(in crate::session) fn complete_tick(&self) -> Tick {
        self.seats.iter().map(TickQueue::last_tick).min().unwrap_or_default()
    }

    pub(in crate::session) fn sealed_tick(&self) -> Tick {
        self.seals.last_tick()
    }

    /// A sealed tick, unless it is forgotten or its edit has not arrived.
    pub(in crate::session) fn final_tick(&self, tick: Tick) -> Option<FinalTick<G>> {
        let Seal { check, edited } = *self.seals.get(tick)?;
        let entries =
            self.seats.iter().map(|seat| seat.get(tick).copied()).collect::<Option<_>>()?;
        let edit = if edited { Some(self.edits.get(&tick)?.clone()) } else { None };
        Some(FinalTick { tick, entries, check, edit })
    }

    /// Adds a tick if it is the next to be sealed.
    pub(in crate::session) fn append(&mut self, settled: &FinalTick<G>) {
        if settled.tick == self.sealed_tick() + 1 {
            for (seat, &entry) in self.seats.iter_mut().zip(&settled.entries) {
                seat.offer(settled.tick, entry);
            }
            self.seals.push(Seal { check: settled.check, edited: settled.edit.is_some() });
            self.edits.extend(settled.edit.clone().map(|delta| (settled.tick, delta)));
        }
    }

    pub(super) fn forget_through(&mut self, tick: Tick) {
        self.seats.iter_mut().for_each(|seat| seat.forget_through(tick));
        self.seals.forget_through(tick);
        while self.edits.first_key_value().is_some_and(|(&first, _)| first <= tick) {
            self.edits.pop_first();
        }
    }

    pub(super) fn forget_after(&mut self, tick: Tick) {
        self.seats.iter_mut().for_each(|seat| seat.forget_after(tick));
        self.seals.forget_after(tick);
        self.edits.retain(|&edited, _| edited <= tick);
    }
}
