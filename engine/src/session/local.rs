//! What a peer keeps whether it hosts, follows or searches.

use super::Options;
use super::desync::DesyncWatch;
use super::messages::Mailbox;
use super::parting::Partings;
use super::replica::Replica;
use super::wire::Instance;
use crate::net::{Datagram, RefusalReason, random};
use crate::sim::{Controller, Entry, Layout, Seat, Simulation, Tick, Turn};
use crate::view::NetworkStats;
use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

/// More than can be refused between two ticks. A program that never asks for them keeps no more.
const MAX_REFUSALS: usize = 1024;

pub(super) struct Local<G: Simulation> {
    pub(super) options: Options,
    pub(super) instance: Instance,
    pub(super) layout: Layout,
    pub(super) mailbox: Mailbox,
    pub(super) outbox: Vec<Datagram>,
    pub(super) partings: Partings,
    pub(super) stats: NetworkStats,
    pub(super) desyncs: DesyncWatch<G>,
    /// Why guests were turned away, since the program last asked.
    pub(super) refusals: VecDeque<RefusalReason>,
    /// Whether a server opened a room for this peer.
    pub(super) opened_room: bool,
    /// Ticks counted as stalled before they were final, so that being away in one is not a second.
    waited_in: BTreeSet<Tick>,
}

impl<G: Simulation> Local<G> {
    pub(super) fn new(options: Options) -> Self {
        Self {
            options,
            instance: random(),
            layout: Layout::of::<G::Input>(),
            mailbox: Mailbox::new(),
            outbox: Vec::new(),
            partings: Partings::default(),
            stats: NetworkStats::default(),
            desyncs: DesyncWatch::default(),
            refusals: VecDeque::new(),
            opened_room: false,
            waited_in: BTreeSet::new(),
        }
    }

    pub(super) fn note_refusal(&mut self, reason: RefusalReason) {
        self.refusals.retain_back(MAX_REFUSALS - 1);
        self.refusals.push_back(reason);
    }

    /// Counts a beat in which this peer's players could not move on to `tick`.
    pub(super) fn note_wait(&mut self, tick: Tick) {
        self.stats.stalled_ticks += 1;
        self.waited_in.insert(tick);
    }

    /// As a guest: follows the host's final ticks up to `last`, and judges each.
    pub(super) fn follow(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
        seats: &[Seat],
        last: Tick,
    ) {
        while replica.final_tick() < last
            && let Some(settled) = replica.follow_next()
        {
            let was_away = seats.iter().any(|seat| settled.entries[seat.index()] == Entry::Away);
            self.stats.stalled_ticks +=
                u64::from(was_away && !self.waited_in.contains(&settled.tick));
            if !replica.agrees && self.desyncs.note_mismatch(now, replica, &settled) {
                self.stats.desyncs += 1;
            }
        }
        self.forget_waits_through(replica.final_tick());
    }

    pub(super) fn forget_waits_through(&mut self, tick: Tick) {
        while self.waited_in.first().is_some_and(|&first| first <= tick) {
            self.waited_in.pop_first();
        }
    }
}

/// Asks for the input of this peer's `player`th player.
pub(super) fn ask<G: Simulation>(
    controller: &mut dyn Controller<G>,
    replica: &Replica<G>,
    (player, seat): (usize, Seat),
    tick: Tick,
) -> G::Input {
    let state = &**replica.timeline.present_state();
    controller.input(&Turn { seat, player, tick, state, rules: &replica.rules })
}
