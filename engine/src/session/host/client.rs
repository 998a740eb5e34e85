//! The host's side of one guest's link.

use super::chair::Chair;
use crate::net::{Bucket, ConnectionId, Link};
use crate::replay::Platform;
use crate::session::Snapshots;
use crate::session::desync::MAX_REPORTS;
use crate::session::messages::Letter;
use crate::session::replica::Replica;
use crate::session::snapshot::{Portrait, SnapshotSender};
use crate::session::wire::{
    Acks, Context, Downstream, Evidence, Instance, Offence, Talk, ToGuest, Upstream,
};
use crate::sim::{Layout, Mode, PeerId, Seat, Simulation, Tick};
use crate::state::Image;
use std::time::Duration;

/// Past this, a guest that says nothing gets only the clock, and seldom.
const QUIET: Duration = Duration::from_millis(600);
const QUIET_INTERVAL: Duration = Duration::from_millis(100);
const MAX_EVIDENCE_BYTES: usize = 2 << 20;

pub(super) struct Client {
    pub(super) peer: PeerId,
    pub(super) id: ConnectionId,
    pub(super) instance: Instance,
    pub(super) link: Link,
    pub(super) seats: Vec<Seat>,
    pub(super) acks: Acks,
    pub(super) snapshots: SnapshotSender,
    pub(super) letters: Bucket,
    origin: Tick,
    /// Whether it has the state at `origin`, so that entries are of use to it.
    is_following: bool,
    wants_state: bool,
    reported: Vec<Tick>,
    sent_at: Duration,
}

impl Client {
    pub(super) fn new<G: Simulation>(
        (peer, seats): (PeerId, Vec<Seat>),
        (id, instance, link): (ConnectionId, Instance, Link),
        origin: Tick,
    ) -> Self {
        Self {
            peer,
            id,
            instance,
            link,
            seats,
            acks: Acks::all_at::<G>(origin),
            snapshots: SnapshotSender::new(),
            letters: Letter::ALLOWANCE,
            origin,
            is_following: false,
            wants_state: false,
            reported: Vec::new(),
            sent_at: Duration::ZERO,
        }
    }

    pub(super) fn read_play<G: Simulation>(
        &mut self,
        packet: &Upstream<G>,
        clock: Tick,
        replica: &Replica<G>,
        chairs: &mut [Chair<G>],
    ) -> Result<(), Offence> {
        if packet.acks.combine(&Acks::of(&replica.log), Tick::min) != packet.acks {
            return Err(Offence("it acknowledged ticks that were never sent".to_owned()));
        }
        self.acks = self.acks.combine(&packet.acks, Tick::max);
        (self.is_following, self.wants_state) = (true, packet.wants_state);
        for (seat, inputs) in self.seats.iter().zip(&packet.inputs) {
            let chair = &mut chairs[seat.index()];
            chair.offer(clock, packet.inputs_after, inputs);
            chair.forget_through(self.acks.seats[seat.index()]);
        }
        Ok(())
    }

    /// Sends our side of a desync, and says whether it is one not heard of before.
    pub(super) fn answer_desync<G: Simulation>(
        &mut self,
        tick: Tick,
        replica: &Replica<G>,
    ) -> bool {
        let is_new = self.reported.len() < MAX_REPORTS as usize && !self.reported.contains(&tick);
        if is_new {
            tracing::warn!(
                tick = tick.0,
                peer = self.peer.0,
                "a guest's state differs from ours; repairing it"
            );
            let state = replica.timeline.state(tick).filter(|_| tick <= replica.final_tick());
            let state = state.map(|state| Image::of(&**state).to_bytes());
            let state = state.filter(|bytes| bytes.len() <= MAX_EVIDENCE_BYTES);
            self.link.tell_reliably(&ToGuest::Evidence(Evidence {
                tick,
                platform: Platform::current(),
                state,
            }));
            self.reported.push(tick);
        }
        is_new
    }

    pub(super) fn is_overdue(&self, now: Duration) -> bool {
        now >= self.sent_at + QUIET_INTERVAL
    }

    /// Queues whatever of the log the guest has not acknowledged.
    pub(super) fn send_play<G: Simulation>(
        &mut self,
        now: Duration,
        mut header: Downstream,
        (replica, layout): (&Replica<G>, &Layout),
        chairs: &[Chair<G>],
    ) {
        let is_quiet = self.link.silence(now) > QUIET;
        if is_quiet && !self.is_overdue(now) {
            return;
        }
        let log = &replica.log;
        header.through = match replica.charter.mode {
            _ if is_quiet || !self.is_following => self.acks.clone(),
            Mode::Rollback if !self.seats.is_empty() => Acks::of(log),
            _ => Acks::all_at::<G>(log.sealed_tick()).combine(&self.acks, Tick::max),
        };
        header.after = self.acks.clone();
        header.inputs_received =
            self.seats.first().map_or(header.clock, |it| chairs[it.index()].inputs.last_tick());
        let sent = &|seat: Seat, tick| chairs[seat.index()].inputs.get(tick).copied();
        let context = Context { layout, log, origin: self.origin, sent, own_seats: &self.seats };
        self.link.tell(&ToGuest::Play(header.write(&context)));
        self.sent_at = now;
    }

    /// Starts a snapshot of the final state, if this guest should have one.
    pub(super) fn offer_state<G: Simulation>(
        &mut self,
        now: Duration,
        replica: &Replica<G>,
        cache: &mut Option<Portrait>,
    ) {
        let always =
            (replica.charter.mode, replica.charter.snapshots) == (Mode::Server, Snapshots::State);
        let is_wanted =
            self.is_following && (always || self.wants_state) && self.link.silence(now) <= QUIET;
        if is_wanted && self.snapshots.is_ready_for(replica.final_tick()) {
            self.snapshots.start(portrait(replica, cache), false);
        }
    }
}

/// The portrait of the final state, made at most once a tick.
pub(super) fn portrait<'a, G: Simulation>(
    replica: &Replica<G>,
    cache: &'a mut Option<Portrait>,
) -> &'a mut Portrait {
    let tick = replica.final_tick();
    cache.take_if(|portrait| portrait.tick() != tick);
    cache.get_or_insert_with(|| {
        Portrait::of(tick, replica.final_checksum, &**replica.timeline.final_state())
    })
}
