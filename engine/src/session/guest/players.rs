//! A guest's own inputs, from when they are made until the host has ruled on them.

use crate::session::local::ask;
use crate::session::queue::TickQueue;
use crate::session::replica::{OwnInputs, Replica};
use crate::sim::{Controller, Seat, Simulation, Tick};

pub(super) struct Players<G: Simulation> {
    pub(super) seats: Vec<Seat>,
    /// An unbroken run of inputs for each seat, all over the same ticks. Empty until one starts.
    runs: Vec<(Seat, TickQueue<G::Input>)>,
}

impl<G: Simulation> Players<G> {
    pub(super) fn new(seats: Vec<Seat>) -> Self {
        Self { seats, runs: Vec::new() }
    }

    pub(super) fn inputs(&self) -> &OwnInputs<G> {
        &self.runs
    }

    pub(super) fn sent(&self, seat: Seat, tick: Tick) -> Option<G::Input> {
        self.runs.iter().find(|(own, _)| *own == seat)?.1.get(tick).copied()
    }

    /// Whether the run is of no use: there is none, or the host has decided past its end.
    pub(super) fn need_start(&self, replica: &Replica<G>) -> bool {
        self.runs.iter().all(|(seat, run)| run.last_tick() < replica.log.frontier(*seat))
    }

    /// Starts a new run, whose first input will be that of `first`.
    pub(super) fn start_at(&mut self, first: Tick) {
        self.runs = self.seats.iter().map(|&seat| (seat, TickQueue::after(first - 1))).collect();
    }

    /// Asks for the inputs up to `last`, and forgets those that the host has ruled on.
    pub(super) fn extend_through(
        &mut self,
        last: Tick,
        replica: &Replica<G>,
        controller: &mut dyn Controller<G>,
    ) {
        let ruled =
            self.seats.iter().map(|&seat| replica.log.frontier(seat)).min().unwrap_or_default();
        for (player, (seat, run)) in self.runs.iter_mut().enumerate() {
            for tick in run.last_tick().through(last) {
                run.push(ask(controller, replica, (player, *seat), tick));
            }
            run.forget_through(ruled);
        }
    }

    /// The inputs after `received`, and the tick before them.
    pub(super) fn unacknowledged(&self, received: Tick) -> (Tick, Vec<Vec<G::Input>>) {
        let Some((_, first)) = self.runs.first() else {
            return (Tick(0), vec![Vec::new(); self.seats.len()]);
        };
        let after = received.clamp(first.before(), first.last_tick());
        let tail = |run: &TickQueue<_>| {
            after.through(run.last_tick()).filter_map(|tick| run.get(tick).copied()).collect()
        };
        (after, self.runs.iter().map(|(_, run)| tail(run)).collect())
    }
}
