//! Choosing the entries of ticks that are not final yet.

use super::{Log, Timeline};
use crate::session::queue::TickQueue;
use crate::session::rollback::Rollback;
use crate::sim::{Entries, Entry, Seat, Simulation, Tick};

/// A guest's own inputs, which the host has not ruled on yet.
pub(in crate::session) type OwnInputs<G> = [(Seat, TickQueue<<G as Simulation>::Input>)];

/// What a peer knows of the ticks ahead.
pub(super) struct Outlook<'a, G: Simulation> {
    pub(super) log: &'a Log<G>,
    pub(super) own: &'a OwnInputs<G>,
}

impl<G: Simulation> Outlook<'_, G> {
    fn own_inputs(&self, seat: Seat) -> Option<&TickQueue<G::Input>> {
        self.own.iter().find(|(own, _)| *own == seat).map(|(_, inputs)| inputs)
    }

    /// The host's entry, or else what it will make of our own input, or else a guess.
    fn expected(&self, seat: Seat, tick: Tick, previous: Entry<G::Input>) -> Entry<G::Input> {
        let own = || match *self.own_inputs(seat)?.get(tick)? {
            _ if previous == Entry::Empty => Some(Entry::Joined),
            input => Some(Entry::Input(input)),
        };
        self.log.entry(seat, tick).or_else(own).unwrap_or_else(|| previous.guess_next::<G>())
    }

    /// Server mode's reconciliation: the unacknowledged inputs, on top of the final state.
    pub(super) fn replay(&self, timeline: &mut Timeline<G>, target: Tick) {
        for tick in timeline.final_tick().through(target) {
            let Some(previous) = timeline.entries(tick - 1) else { return };
            let seats = Seat::all(G::SEATS).zip(previous);
            let entries = seats.map(|(seat, &previous)| self.expected(seat, tick, previous));
            timeline.plan(tick, entries.collect::<Entries<G>>());
        }
    }

    /// Lets ggrs predict the other seats and say which ticks to redo.
    pub(super) fn roll_back(
        &self,
        session: &mut Option<Rollback<G>>,
        timeline: &mut Timeline<G>,
        target: Tick,
    ) {
        let final_tick = timeline.final_tick();
        // ggrs never takes back an input that it was given, so it starts afresh if the host did.
        let overruled = |(seat, _): &(Seat, _)| {
            final_tick.through(self.log.frontier(*seat)).any(|tick| {
                let planned = timeline.entries(tick).map(|entries| entries[seat.index()]);
                planned.is_some_and(|planned| Some(planned) != self.log.entry(*seat, tick))
            })
        };
        session.take_if(|session| {
            !session.continues_from(final_tick) || self.own.iter().any(overruled)
        });
        let Some(last_final) = timeline.entries(final_tick) else { return };
        let session = session.get_or_insert_with(|| Rollback::new(final_tick, last_final));
        let certain = |seat, tick, previous| match self.own_inputs(seat) {
            Some(_) => Some(self.expected(seat, tick, previous)),
            None => self.log.entry(seat, tick),
        };
        session.advance_to(target, certain, |tick, entries| timeline.plan(tick, entries));
    }
}
