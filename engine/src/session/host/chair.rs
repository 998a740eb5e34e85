//! Deciding what the log says for one seat. This is where the three modes differ.

use crate::net::Bucket;
use crate::session::clock::{input_horizon_ticks, ticks_in_ms};
use crate::session::queue::TickQueue;
use crate::sim::{Entry, Mode, PeerId, Simulation, Tick};
use std::time::Duration;

/// What the host goes by in one beat.
pub(super) struct Ruling {
    pub(super) now: Duration,
    pub(super) mode: Mode,
    pub(super) clock: Tick,
    /// Rollback: how far the clock may run ahead of a seat's inputs.
    pub(super) patience_ticks: u64,
    /// Lockstep: whether the clock stands still for want of an input.
    pub(super) is_stalled: bool,
}

/// The host's view of a seat.
pub(super) struct Chair<G: Simulation> {
    pub(super) owner: Option<PeerId>,
    /// What the owner has sent over its present link, late or not.
    pub(super) inputs: TickQueue<G::Input>,
    /// Whether that link has said which tick its inputs start at.
    is_heard: bool,
    /// Whether the owner has yet to join the simulation.
    pub(super) is_new: bool,
    last: Entry<G::Input>,
    /// In tenths of a tick: lockstep waits for a second at most, and for a tenth of the time.
    waiting_budget: Bucket,
}

impl<G: Simulation> Chair<G> {
    pub(super) fn new(owner: Option<PeerId>, last: Entry<G::Input>, tick: Tick) -> Self {
        Self {
            owner,
            inputs: TickQueue::after(tick),
            is_heard: false,
            is_new: last == Entry::Empty,
            last,
            waiting_budget: Bucket::new(G::TICK_RATE, 10 * G::TICK_RATE),
        }
    }

    /// Expects inputs from `owner`, over a link whose stream starts after `origin`.
    pub(super) fn assign(&mut self, owner: PeerId, origin: Tick) {
        self.is_new |= self.owner.replace(owner) != Some(owner);
        (self.inputs, self.is_heard) = (TickQueue::after(origin), false);
    }

    /// Stops waiting for inputs. Those that have come are still used.
    pub(super) fn fall_silent(&mut self) {
        self.is_heard = false;
    }

    /// Takes in the inputs of the ticks after `after`. One that is here already stays as it is.
    pub(super) fn offer(&mut self, clock: Tick, after: Tick, inputs: &[G::Input]) {
        let newest = after + inputs.len() as u64;
        if newest <= self.inputs.last_tick() || newest > clock + input_horizon_ticks::<G>() {
            return;
        } else if after > self.inputs.last_tick() {
            self.inputs = TickQueue::after(after);
        }
        after.through(newest).zip(inputs).for_each(|(tick, &input)| self.inputs.offer(tick, input));
        self.is_heard = true;
    }

    /// Forgets the inputs that neither the log nor their sender needs, except the newest.
    pub(super) fn forget_through(&mut self, tick: Tick) {
        self.inputs.forget_through(tick.min(self.inputs.last_tick() - 1));
    }

    /// The entry for `tick`, the first undecided one, unless it is too soon to say.
    pub(super) fn decide(&mut self, tick: Tick, ruling: &Ruling) -> Option<Entry<G::Input>> {
        // Relaying a delayed input early is what spares the other guests a rollback.
        let lead_ticks = if ruling.mode == Mode::Rollback { ticks_in_ms::<G>(250) } else { 0 };
        self.last = match self.inputs.get(tick).copied() {
            _ if tick > ruling.clock + lead_ticks => return None,
            Some(_) if std::mem::take(&mut self.is_new) => Entry::Joined,
            Some(input) => Entry::Input(input),
            None if tick > ruling.clock || self.waits_for(tick, ruling) => return None,
            None if self.owner.is_none() || self.is_new => Entry::Empty,
            None => self.stand_in(tick, ruling.mode).map_or(Entry::Away, Entry::Input),
        };
        Some(self.last)
    }

    fn waits_for(&mut self, tick: Tick, ruling: &Ruling) -> bool {
        let newest = self.inputs.last_tick();
        let may_come = self.is_heard && tick > newest;
        match ruling.mode {
            Mode::Server => false,
            Mode::Rollback => may_come && ruling.clock.since(newest) <= ruling.patience_ticks,
            Mode::Lockstep => {
                let is_playing = !self.is_new && self.last != Entry::Away;
                may_come
                    && is_playing
                    && (!ruling.is_stalled || self.waiting_budget.take(ruling.now, 10))
            }
        }
    }

    /// Server mode covers a few late ticks with the newest input.
    fn stand_in(&self, tick: Tick, mode: Mode) -> Option<G::Input> {
        let newest = self.inputs.last_tick();
        let is_recent = (1..=ticks_in_ms::<G>(100)).contains(&tick.since(newest));
        self.inputs
            .get(newest)
            .filter(|_| mode == Mode::Server && is_recent)
            .map(|&input| G::guess(input))
    }
}
