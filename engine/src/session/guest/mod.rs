//! A guest: it sends its inputs, follows the host's log, and predicts the rest.

mod entry;
mod pace;
mod players;
mod stance;

use super::clock::{Delay, TICK, duration, fine_ticks, ticks_in_ms};
use super::local::Local;
use super::replica::Replica;
use super::search::Answer;
use super::snapshot::{Received, SnapshotReceiver};
use super::wire::{
    Acks, Context, Downstream, Farewell, Offence, Talk, ToGuest, ToHost, Upstream, Welcome,
};
use crate::net::{Datagram, Link, encode};
use crate::sim::{Controller, Mode, Simulation, Tick, decode_state};
use pace::{Pace, tick_at};
use players::Players;
use stance::{INTERPOLATION, Stance};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// The most final ticks that one beat steps.
const CATCH_UP_TICKS: u64 = 32;
const MAX_ARREARS_TO_START: Duration = Duration::from_millis(250);
/// Of the edits whose ticks are not final yet.
const MAX_EDIT_BYTES: usize = 32 << 20;

/// Why a guest's link is of no more use.
pub(super) enum Exit {
    Farewell(Farewell),
    Offence(Offence),
}

impl<E: Into<Offence>> From<E> for Exit {
    fn from(error: E) -> Self {
        Self::Offence(error.into())
    }
}

pub(super) struct Guest<G: Simulation> {
    pub(super) link: Link,
    /// The host's welcome, until the state that goes with it is here.
    welcome: Option<Box<Welcome>>,
    origin: Tick,
    snapshots: SnapshotReceiver,
    /// A snapshot of a tick that is not final here yet.
    early_snapshot: Option<Received>,
    edits: BTreeMap<Tick, Arc<[u8]>>,
    /// The newest from the host.
    header: Downstream,
    pub(super) pings_ms: Vec<u16>,
    pace: Pace,
    delay: Delay,
    players: Players<G>,
    /// In fine ticks.
    past_lag: i64,
}

impl<G: Simulation> Guest<G> {
    pub(super) fn new(now: Duration, Answer { link, welcome, snapshots, .. }: Answer) -> Self {
        Self {
            link,
            origin: welcome.origin,
            players: Players::new(welcome.directory.roster.seats_of(welcome.peer).collect()),
            welcome: Some(welcome),
            snapshots,
            early_snapshot: None,
            edits: BTreeMap::new(),
            header: Downstream::default(),
            pings_ms: Vec::new(),
            pace: Pace::new(now),
            delay: Delay::default(),
            past_lag: 0,
        }
    }

    pub(super) fn next_wake(&self) -> Duration {
        self.pace.next_beat_at::<G>()
    }

    pub(super) fn is_in(&self) -> bool {
        self.welcome.is_none()
    }

    /// How far the host's clock is ahead of the ticks that have come.
    pub(super) fn arrears(&self, replica: &Replica<G>) -> Duration {
        duration::<G>(self.header.clock.since(replica.log.sealed_tick()) as i64 * TICK)
    }

    pub(super) fn waiting_for(&self) -> u32 {
        self.header.waiting_for
    }

    pub(super) fn past_lag(&self) -> Duration {
        duration::<G>(self.past_lag)
    }

    /// Takes in a datagram, and says whether it was the host's.
    pub(super) fn receive(
        &mut self,
        now: Duration,
        datagram: &Datagram,
        replica: &mut Option<Replica<G>>,
        local: &mut Local<G>,
    ) -> Result<bool, Exit> {
        let is_ours = self.link.receive(now, datagram);
        while let Some(message) = self.link.hear()? {
            self.hear(now, message, replica.as_mut().filter(|_| self.is_in()), local)?;
        }
        Ok(is_ours)
    }

    fn hear(
        &mut self,
        now: Duration,
        message: ToGuest,
        replica: Option<&mut Replica<G>>,
        local: &mut Local<G>,
    ) -> Result<(), Exit> {
        match message {
            ToGuest::Play(bytes) => self.read_play(now, &bytes, replica, local)?,
            ToGuest::Chunk(chunk) => self.snapshots.receive(chunk)?,
            ToGuest::Goodbye(farewell) => return Err(Exit::Farewell(farewell)),
            ToGuest::Directory(directory) => match (&mut self.welcome, replica) {
                (Some(welcome), _) => welcome.directory = directory,
                (None, Some(replica)) => {
                    entry::adopt_directory(replica, directory, self.link.address())?
                }
                (None, None) => {}
            },
            ToGuest::Pings(pings_ms) => {
                self.pings_ms = pings_ms.into_iter().take(G::SEATS).collect()
            }
            ToGuest::Letter { from, letter } => {
                // The host has checked who may send it, and could claim to be anyone.
                if local.options.messages.permit(&letter, true).is_ok() {
                    local.mailbox.deliver(from, letter);
                }
            }
            ToGuest::Edit { tick, delta } => {
                self.edits.insert(tick, delta.into());
                if self.edits.values().map(|delta| delta.len() + 4096).sum::<usize>()
                    > MAX_EDIT_BYTES
                {
                    return Err(Offence("it sent too many edits".to_owned()).into());
                }
            }
            ToGuest::Evidence(evidence) => local.desyncs.add_evidence(&evidence),
            ToGuest::Welcome(_) | ToGuest::Candidacy(_) => {}
        }
        Ok(())
    }

    fn read_play(
        &mut self,
        now: Duration,
        bytes: &[u8],
        replica: Option<&mut Replica<G>>,
        local: &Local<G>,
    ) -> Result<(), Offence> {
        let sent = &|seat, tick| self.players.sent(seat, tick);
        let (layout, origin, own_seats) = (&local.layout, self.origin, &self.players.seats);
        let context =
            replica.as_ref().map(|it| Context { layout, log: &it.log, origin, sent, own_seats });
        let (header, stretch) = Downstream::read(bytes, context.as_ref())?;
        if let (Some(stretch), Some(replica)) = (stretch, replica) {
            // A guest too slow to keep up takes no more, and in the end is sent a new state.
            let limit = replica.final_tick() + ticks_in_ms::<G>(10_000);
            stretch.append_to(&mut replica.log, limit);
        }
        self.pace.observe::<G>(now, &header);
        if header.clock + header.slipped_ticks >= self.header.clock + self.header.slipped_ticks {
            self.header = header;
        }
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        now: Duration,
        replica: &mut Option<Replica<G>>,
        local: &mut Local<G>,
        controller: &mut dyn Controller<G>,
    ) -> Result<(), Exit> {
        self.try_to_enter(replica, local)?;
        if now < self.next_wake() {
            return Ok(());
        }
        if let Some(replica) = replica.as_mut().filter(|_| self.is_in()) {
            self.beat(now, replica, local, controller)?;
            self.send_play(now, replica, local);
        } else {
            self.pace.advance::<G>(now, None);
        }
        if let Some(receipt) = self.snapshots.take_receipt() {
            self.link.tell(&ToHost::Receipt(receipt));
        }
        self.link.flush(now, &mut local.outbox);
        Ok(())
    }

    fn beat(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
        controller: &mut dyn Controller<G>,
    ) -> Result<(), Offence> {
        let (mode, quality, base) =
            (replica.charter.mode, self.link.quality(), self.pace.base::<G>(now));
        let plays = !self.players.seats.is_empty() && quality.is_measured && base.is_some();
        let stance = match plays {
            true => {
                Stance::of_player::<G>(mode, quality, &mut self.delay, local.options.input_delay())
            }
            false => Stance::of_spectator::<G>(),
        };
        self.pace.advance::<G>(now, base.map(|base| base + stance.lead));
        (local.stats.rtt_ms, local.stats.loss_ppm) =
            (quality.rtt.as_millis() as u32, quality.loss_ppm);
        local.stats.input_delay_ticks = stance.input_delay_ticks as u32;

        let (shown, target) = (replica.timeline.present_tick(), self.pace.tick());
        let mut last_final = replica.final_tick() + CATCH_UP_TICKS;
        let is_caught_up = replica.log.sealed_tick() <= last_final;
        if plays && is_caught_up {
            let reach = target.min(replica.log.complete_tick() + stance.horizon_ticks);
            let base = base.unwrap_or_default();
            let first = tick_at(base + stance.safe_lead + TICK).max(shown + 1);
            // Seated before the log has caught up with the host, a joiner would only wait.
            if self.players.need_start(replica)
                && self.arrears(replica) <= MAX_ARREARS_TO_START
                && local.options.seated_from <= first + G::TICK_RATE.into()
            {
                self.players.start_at(first.max(local.options.seated_from));
            }
            self.players.extend_through(reach + stance.input_delay_ticks, replica, controller);
            replica.plan(reach.min(last_final + stance.horizon_ticks), self.players.inputs());
            self.steer_past_lag(mode, self.pace.position() - base);
        }
        // Without prediction, the ticks that have come are a buffer against jitter.
        if !plays || mode == Mode::Lockstep {
            last_final = last_final.min(target);
        }
        self.take_edits(replica, last_final);
        local.follow(now, replica, &self.players.seats, last_final);
        self.check_snapshot(replica, local)?;
        let has_advanced = replica.settle(now, shown);
        if !has_advanced
            && !self.players.inputs().is_empty()
            && (mode == Mode::Lockstep || target > shown)
        {
            local.note_wait(target);
        }
        Ok(())
    }

    /// Teammates are drawn a fixed time behind the host, however our lead changes.
    fn steer_past_lag(&mut self, mode: Mode, lead: i64) {
        if mode == Mode::Server {
            let error = lead + fine_ticks::<G>(INTERPOLATION) - self.past_lag;
            self.past_lag += if error.abs() > 4 * TICK { error } else { error / 16 };
        }
    }

    fn take_edits(&mut self, replica: &mut Replica<G>, last: Tick) {
        let due = self.edits.extract_if(..=last.min(replica.log.sealed_tick()), |_, _| true);
        let final_tick = replica.final_tick();
        replica.log.edits.extend(due.filter(|(tick, _)| *tick > final_tick));
    }

    /// Compares the host's state with ours at the same tick, and adopts it if they differ.
    fn check_snapshot(
        &mut self,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) -> Result<(), Offence> {
        let newest = self.snapshots.take()?;
        let is_final = |snapshot: &mut Received| snapshot.tick <= replica.final_tick();
        // The older one waits its turn, or on a guest that lags none would ever be used.
        let mut due = self.early_snapshot.take_if(is_final);
        if let Some(mut newest) = newest {
            local.stats.snapshots += 1;
            local.stats.snapshot_bytes += newest.coded_bytes;
            if is_final(&mut newest) {
                due = Some(newest)
            } else {
                _ = self.early_snapshot.get_or_insert(newest)
            }
        }
        if let Some(Received { tick, checksum, image, .. }) =
            due.filter(|it| replica.checksums.get(it.tick) != Some(&it.checksum))
        {
            let refused = |why| Offence(format!("its state cannot be used: {why}"));
            replica.repair(tick, decode_state(&image, checksum, &*replica.rules).map_err(refused)?);
        }
        Ok(())
    }

    fn upstream(&self, now: Duration, replica: &Replica<G>, local: &Local<G>) -> ToHost {
        let (inputs_after, inputs) = self.players.unacknowledged(self.header.inputs_received);
        let wants_state = local.desyncs.wants_state(now);
        ToHost::Play(
            Upstream::<G> { acks: Acks::of(&replica.log), wants_state, inputs_after, inputs }
                .write(&local.layout),
        )
    }

    fn send_play(&mut self, now: Duration, replica: &Replica<G>, local: &mut Local<G>) {
        self.link.tell(&self.upstream(now, replica, local));
        if let Some(tick) = local.desyncs.wanted_evidence(now) {
            self.link.tell(&ToHost::Desync { tick });
        }
        self.send_letters(local);
    }

    fn send_letters(&mut self, local: &mut Local<G>) {
        for (to, letter) in local.mailbox.outgoing.drain(..) {
            if let Ok(listing) = local.options.messages.permit(&letter, false) {
                self.link.pass_on(listing.reliable, &ToHost::Letter { to, letter });
            }
        }
    }

    /// Gives up the seats. The last inputs go with the goodbye.
    pub(super) fn leave(
        mut self,
        now: Duration,
        replica: Option<&Replica<G>>,
        local: &mut Local<G>,
    ) {
        self.send_letters(local);
        let play =
            replica.filter(|_| self.is_in()).map(|replica| self.upstream(now, replica, local));
        let last_words =
            play.into_iter().chain([ToHost::Goodbye]).map(|message| encode(&message)).collect();
        local.partings.add(now, self.link, last_words);
    }

    /// Steps every tick that the host has sealed, as no more will come, and notes where it last was.
    pub(super) fn finish_log(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) {
        if self.is_in() {
            let (shown, last) = (replica.timeline.present_tick(), replica.log.sealed_tick());
            replica.directory.set_address(replica.directory.roster.host(), self.link.address());
            self.take_edits(replica, last);
            local.follow(now, replica, &self.players.seats, last);
            replica.settle(now, shown);
        }
    }
}
