//! Handing each event over once, and confirming or cancelling it later.

use crate::sim::{Tick, hash_of};
use crate::view::{Certainty, EventId, Notice};
use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;

/// Beyond this many unread notices the oldest go.
const MAX_NOTICES: usize = 1 << 14;

pub(super) struct EventLedger<E> {
    /// How far a correction may move an event in time before it counts as another.
    tolerance_ticks: u64,
    /// Predicted events that were handed over, by their hash.
    pending: BTreeMap<(u64, EventId), Pending<E>>,
    /// Counts the comparisons with a prediction, in each of which a pending event matches once.
    round: u64,
    next_id: u64,
    notices: VecDeque<Notice<E>>,
}

struct Pending<E> {
    tick: Tick,
    event: E,
    matched_in: u64,
}

impl<E: Clone + Hash> EventLedger<E> {
    pub(super) fn new(tolerance_ticks: u64) -> Self {
        Self {
            tolerance_ticks,
            pending: BTreeMap::new(),
            round: 0,
            next_id: 0,
            notices: VecDeque::new(),
        }
    }

    /// Takes in every event of the current prediction.
    pub(super) fn predict<'a>(&mut self, events: impl Iterator<Item = (Tick, &'a E)>)
    where
        E: 'a,
    {
        self.round += 1;
        for (tick, event) in events {
            let hash = hash_of(event);
            let id = self
                .find(hash, tick)
                .unwrap_or_else(|| self.announce(tick, event, Certainty::Predicted));
            self.pending
                .insert((hash, id), Pending { tick, event: event.clone(), matched_in: self.round });
        }
    }

    /// Takes in the events of the next final tick.
    pub(super) fn settle(&mut self, tick: Tick, events: &[E]) {
        self.round += 1;
        for event in events {
            let hash = hash_of(event);
            if let Some(id) = self.find(hash, tick) {
                self.pending.remove(&(hash, id));
                self.notify(Notice {
                    id,
                    tick,
                    event: event.clone(),
                    certainty: Certainty::Confirmed,
                });
            } else {
                self.announce(tick, event, Certainty::Certain);
            }
        }
        // Not sooner, or an event that drops out of one prediction and returns would fire twice.
        self.cancel_through(tick - self.tolerance_ticks);
    }

    pub(super) fn cancel_through(&mut self, last: Tick) {
        let mut lapsed: Vec<_> = self.pending.extract_if(.., |_, it| it.tick <= last).collect();
        lapsed.sort_by_key(|((_, id), _)| *id);
        for ((_, id), Pending { tick, event, .. }) in lapsed {
            self.notify(Notice { id, tick, event, certainty: Certainty::Cancelled });
        }
    }

    pub(super) fn take_notices(&mut self) -> Vec<Notice<E>> {
        self.notices.drain(..).collect()
    }

    fn find(&self, hash: u64, tick: Tick) -> Option<EventId> {
        let mut alike = self.pending.range((hash, EventId(0))..=(hash, EventId(u64::MAX)));
        let fits = |it: &Pending<E>| {
            it.matched_in != self.round && it.tick.0.abs_diff(tick.0) <= self.tolerance_ticks
        };
        alike.find(|(_, pending)| fits(pending)).map(|((_, id), _)| *id)
    }

    fn announce(&mut self, tick: Tick, event: &E, certainty: Certainty) -> EventId {
        self.next_id += 1;
        let id = EventId(self.next_id);
        self.notify(Notice { id, tick, event: event.clone(), certainty });
        id
    }

    fn notify(&mut self, notice: Notice<E>) {
        self.notices.retain_back(MAX_NOTICES - 1);
        self.notices.push_back(notice);
    }
}
