//! Choosing the entries of ticks that are not final yet.

use super::{Log, Timeline};
use crate::session::queue::TickQueue;
use crate::session::rollback::{Rollback, Seats};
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

    /// Plans one tick, with `given` entries where there are any.
    fn plan(
        &self,
        timeline: &mut Timeline<G>,
        tick: Tick,
        given: impl Fn(&Timeline<G>, Seat) -> Option<Entry<G::Input>>,
    ) {
        let Some(previous) = timeline.entries(tick - 1) else { return };
        let choose = |(seat, &previous)| {
            given(timeline, seat).unwrap_or_else(|| self.expected(seat, tick, previous))
        };
        let entries: Entries<G> = Seat::all(G::SEATS).zip(previous).map(choose).collect();
        timeline.plan(tick, entries);
    }

    /// Server mode's reconciliation: the unacknowledged inputs, on top of the final state.
    pub(super) fn replay(&self, timeline: &mut Timeline<G>, target: Tick) {
        timeline
            .final_tick()
            .through(target)
            .for_each(|tick| self.plan(timeline, tick, |_, _| None));
    }

    /// Lets ggrs predict the other players and say which ticks to redo. It never takes back a local
    /// input, which the host may do, so it is not told of this peer's own.
    pub(super) fn roll_back(
        &self,
        session: &mut Option<Rollback<G>>,
        timeline: &mut Timeline<G>,
        own_seats: &[Seat],
        target: Tick,
    ) {
        let final_tick = timeline.final_tick();
        let Some(last_final) = timeline.entries(final_tick).cloned() else { return };
        let is_taken = |seat: Seat| {
            let mut ahead = final_tick
                .through(self.log.frontier(seat))
                .filter_map(|tick| self.log.entry(seat, tick));
            last_final[seat.index()] != Entry::Empty || ahead.any(|entry| entry != Entry::Empty)
        };
        let others: Seats = Seat::all(G::SEATS)
            .filter(|&seat| !own_seats.contains(&seat) && is_taken(seat))
            .collect();
        for tick in final_tick.through(timeline.present_tick()) {
            self.plan(timeline, tick, |timeline, seat| {
                Some(timeline.entries(tick).filter(|_| others.contains(&seat))?[seat.index()])
            });
        }
        let known = others.iter().map(|&seat| self.log.frontier(seat)).min();
        let depth_ticks = target.since(known.unwrap_or(target));
        session.take_if(|session| !session.continues(final_tick, &others, depth_ticks));
        let session = session
            .get_or_insert_with(|| Rollback::new(final_tick, &last_final, others, depth_ticks));
        session.advance_to(target, self.log, |tick, guess| {
            self.plan(timeline, tick, |_, seat| guess(seat))
        });
    }
}
