//! The host: it keeps the clock, decides each seat's entries, seals ticks and relays the log.

mod admission;
mod chair;
mod client;
mod clock;
mod relay;

use super::clock::{Delay, TICK, fine_ticks, rollback_window_ticks, ticks_in_ms};
use super::local::{Local, ask};
use super::replica::Replica;
use super::snapshot::Portrait;
use super::wire::{Acks, Farewell, Talk, ToGuest};
use super::{EditError, SILENCE};
use crate::net::{ConnectionId, PublicKey};
use crate::sim::{Controller, Mode, PeerId, Seat, Simulation};
use crate::state::Image;
use chair::{Chair, Ruling};
use client::Client;
use clock::HostClock;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

const MAX_BEATS_PER_UPDATE: usize = 4;
/// How far a lockstep clock runs past the final tick before it stands still. A late input within
/// this costs the match no time.
const LOCKSTEP_GRACE_TICKS: u64 = 3;
/// How long a host that leaves gives its guests to receive the last ticks.
const CLOSING_TIME: Duration = Duration::from_secs(1);

pub(super) struct Host<G: Simulation> {
    is_dedicated: bool,
    /// Only a room of a server has this.
    room: Option<admission::Room>,
    clock: HostClock,
    chairs: Vec<Chair<G>>,
    own_seats: Vec<Seat>,
    delay: Delay,
    clients: Vec<Client>,
    /// Peers whose link is lost, and until when their seats are theirs.
    held: Vec<(PeerId, Duration)>,
    banned: VecDeque<PublicKey>,
    is_directory_stale: bool,
    /// The state that the next step starts from, if it has been edited.
    edited: Option<G>,
    portrait: Option<Portrait>,
    waiting_for: u32,
    /// Counts the snapshots' moments in server mode, and the seconds.
    sent_slots: (u64, u64),
    closing_until: Option<Duration>,
}

impl<G: Simulation> Host<G> {
    /// Takes charge of the match from its final tick, in a new term. Everyone else's seats are held.
    pub(super) fn new(now: Duration, replica: &mut Replica<G>, is_dedicated: bool) -> Self {
        let tick = replica.final_tick();
        replica.drop_prediction();
        replica.directory.begin_term(replica.peer, tick);
        let entries = replica.timeline.entries(tick).expect("the final tick stays in the ring");
        let owner = |seat| replica.directory.roster.in_seat(seat).map(|member| member.peer);
        let chairs = Seat::all(G::SEATS)
            .zip(entries)
            .map(|(seat, &last)| Chair::new(owner(seat), last, tick));
        let mut host = Self {
            is_dedicated,
            room: None,
            clock: HostClock::new(now, tick),
            chairs: chairs.collect(),
            own_seats: replica.own_seats(),
            delay: Delay::default(),
            clients: Vec::new(),
            held: Vec::new(),
            banned: VecDeque::new(),
            is_directory_stale: true,
            edited: None,
            portrait: None,
            waiting_for: 0,
            sent_slots: (0, 0),
            closing_until: None,
        };
        let others: Vec<_> =
            replica.directory.others(replica.peer).map(|contact| contact.peer).collect();
        others.into_iter().for_each(|peer| host.hold(now, peer, replica));
        host
    }

    pub(super) fn next_wake(&self) -> Duration {
        self.clock.next_beat_at::<G>()
    }

    pub(super) fn waiting_for(&self) -> u32 {
        self.waiting_for
    }

    pub(super) fn connections(&self) -> impl Iterator<Item = ConnectionId> {
        self.clients.iter().map(|client| client.id)
    }

    #[cfg(any(test, fuzzing))]
    pub(super) fn links(&mut self) -> impl Iterator<Item = &mut crate::net::Link> {
        self.clients.iter_mut().map(|client| &mut client.link)
    }

    /// Whether most of the match is still with this host. If not, the rest may have replaced it.
    pub(super) fn has_majority(&self, now: Duration, replica: &Replica<G>) -> bool {
        let present =
            1 + self.clients.iter().filter(|client| client.link.silence(now) < SILENCE).count();
        let everyone = replica.directory.contacts.len();
        self.is_dedicated || everyone <= 2 || 2 * present > everyone
    }

    pub(super) fn edit(
        &mut self,
        replica: &Replica<G>,
        change: impl FnOnce(&mut G),
    ) -> Result<(), EditError> {
        if replica.charter.mode != Mode::Server {
            return Err(EditError::NotAllowed);
        }
        let mut state = self.edited.as_ref().unwrap_or(replica.timeline.final_state()).clone();
        change(&mut state);
        state.validate(&replica.rules).map_err(EditError::Invalid)?;
        self.edited = Some(state);
        Ok(())
    }

    /// Stops the clock. The guests are told once they have every final tick.
    pub(super) fn begin_closing(&mut self, now: Duration) {
        self.closing_until.get_or_insert(now + CLOSING_TIME);
    }

    pub(super) fn is_closing(&self) -> bool {
        self.closing_until.is_some()
    }

    /// The goodbye to send, once it is time to.
    pub(super) fn last_farewell(&self, now: Duration, replica: &Replica<G>) -> Option<Farewell> {
        let has_all = |client: &Client| client.acks.sealed >= replica.log.sealed_tick();
        let is_time = now >= self.closing_until? || self.clients.iter().all(has_all);
        is_time.then_some(if self.is_dedicated { Farewell::Closed } else { Farewell::HandingOver })
    }

    pub(super) fn dismiss_all(self, now: Duration, local: &mut Local<G>, farewell: &Farewell) {
        self.clients
            .into_iter()
            .for_each(|client| local.partings.dismiss(now, client.link, farewell.clone()));
    }

    pub(super) fn update(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
        controller: &mut dyn Controller<G>,
    ) {
        let mut beats = 0;
        while beats < MAX_BEATS_PER_UPDATE && self.clock.beat::<G>(now) {
            if self.is_closing() {
                self.clock.slip();
            } else {
                self.beat(now, replica, local, controller);
            }
            beats += 1;
        }
        if beats > 0 {
            self.drop_the_lost(now, replica, local);
            self.send(now, replica, local);
        }
    }

    fn beat(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
        controller: &mut dyn Controller<G>,
    ) {
        let (mode, shown) = (replica.charter.mode, replica.timeline.present_tick());
        let is_stalled = mode == Mode::Lockstep && self.clock.tick() > shown + LOCKSTEP_GRACE_TICKS;
        if is_stalled {
            self.clock.slip();
        }
        let (clock, one_way) = (self.clock.tick(), self.longest_trip());
        self.take_own_inputs(one_way, replica, local, controller);

        // A guest must hear of a silent seat before its own window runs out.
        let most = rollback_window_ticks::<G>() * 7 / 8;
        let patience_ticks =
            most.saturating_sub((fine_ticks::<G>(one_way) / TICK) as u64).max(most * 5 / 8);
        let ruling = Ruling { now, mode, clock, patience_ticks, is_stalled };
        for (chair, entries) in self.chairs.iter_mut().zip(&mut replica.log.seats) {
            while let Some(entry) = chair.decide(entries.last_tick() + 1, &ruling) {
                entries.push(entry);
            }
        }
        if mode != Mode::Server && !self.own_seats.is_empty() {
            replica.plan(clock, &[]);
        }
        // A second of states is kept as evidence, in case a guest reports a desync.
        replica.timeline.history_ticks =
            if self.clients.is_empty() { 1 } else { ticks_in_ms::<G>(1000) };
        while replica.final_tick() < clock.min(replica.log.complete_tick()) {
            let edit = self.publish_edit(replica);
            replica.seal_next(edit);
        }
        if !replica.settle(now, shown) && !self.own_seats.is_empty() {
            local.note_wait(clock);
        }
        local.forget_waits_through(replica.final_tick());
        let Acks { seats: frontiers, .. } = Acks::of(&replica.log);
        let late =
            frontiers.iter().enumerate().filter(|&(_, &frontier)| is_stalled && frontier < clock);
        self.waiting_for = late.fold(0, |mask, (seat, _)| mask | 1 << seat);
    }

    /// The slowest trip from a guest with a seat to here.
    fn longest_trip(&self) -> Duration {
        let qualities =
            self.clients.iter().filter(|it| !it.seats.is_empty()).map(|it| it.link.quality());
        qualities.map(|quality| quality.rtt / 2 + quality.jitter()).max().unwrap_or_default()
    }

    fn take_own_inputs(
        &mut self,
        one_way: Duration,
        replica: &Replica<G>,
        local: &mut Local<G>,
        controller: &mut dyn Controller<G>,
    ) {
        if replica.charter.mode != Mode::Server {
            self.delay.follow_for_rollback::<G>(one_way);
        }
        let (clock, delay) =
            (self.clock.tick(), local.options.input_delay().unwrap_or(self.delay.0));
        local.stats.input_delay_ticks = delay as u32;
        for (player, &seat) in self.own_seats.iter().enumerate() {
            let chair = &mut self.chairs[seat.index()];
            let after = chair.inputs.last_tick().max(local.options.seated_from - 1);
            for tick in after.through(clock + delay) {
                chair.offer(clock, tick - 1, &[ask(controller, replica, (player, seat), tick)]);
            }
            chair.forget_through(replica.log.frontier(seat));
        }
    }

    /// Sends out the pending edit, as a delta for the next tick.
    fn publish_edit(&mut self, replica: &Replica<G>) -> Option<Arc<[u8]>> {
        let delta =
            Image::of(&self.edited.take()?).to_delta(&Image::of(&**replica.timeline.final_state()));
        let message = ToGuest::Edit { tick: replica.final_tick() + 1, delta: delta.clone() };
        self.clients.iter_mut().for_each(|client| client.link.tell_reliably(&message));
        Some(delta.into())
    }
}
