//! What a session tells the program that runs it.

use super::clock::ticks_in_ms;
use super::{DesyncReport, Message, Recorded, Role, SILENCE, Session, Status};
use crate::net::{ConnectionId, Fingerprint, RefusalReason};
use crate::sim::{PeerId, Roster, Seat, Simulation, Tick};
use crate::state::Checksum;
use crate::view::{Frame, NetworkStats, Notice};
use std::sync::Arc;
use std::time::Duration;

impl<G: Simulation> Session<G> {
    /// Where the session stands.
    pub fn status(&self, now: Duration) -> Status {
        match (&self.role, &self.replica, &self.search) {
            (Role::Ended(result), ..) => Status::Ended(result.clone()),
            (_, None, _) => Status::Joining,
            (Role::Host(_), ..) => Status::Playing,
            (_, _, Some(search)) => {
                Status::Reconnecting { waited: now.saturating_sub(search.started) }
            }
            // The host is heard, but does not hear us.
            (Role::Guest(guest), Some(replica), None) if guest.is_in() => {
                match guest.arrears(replica).checked_sub(SILENCE) {
                    Some(waited) => Status::Reconnecting { waited },
                    None => Status::Playing,
                }
            }
            _ => Status::Reconnecting { waited: Duration::ZERO },
        }
    }

    /// Whether this peer hosts the match now.
    pub fn is_host(&self) -> bool {
        matches!(self.role, Role::Host(_))
    }

    /// This peer's id, once it is in the match.
    pub fn peer(&self) -> Option<PeerId> {
        self.replica.as_ref().map(|replica| replica.peer)
    }

    /// Whether a dedicated server opened a room for this peer, which then chose its mode and rules.
    pub fn opened_room(&self) -> bool {
        self.local.opened_room
    }

    /// The key of the host that this peer has joined, or else the one that it expects.
    pub fn host_fingerprint(&self) -> Option<Fingerprint> {
        self.destination.fingerprint
    }

    /// Who is in the match, once this peer is.
    pub fn roster(&self) -> Option<&Arc<Roster>> {
        self.replica.as_ref().map(|replica| &replica.directory.roster)
    }

    /// The newest final tick, and the checksum of this peer's state there.
    pub fn last_final(&self) -> Option<(Tick, Checksum)> {
        self.replica.as_ref().map(|replica| (replica.final_tick(), replica.final_checksum))
    }

    /// This peer's measurements.
    pub fn stats(&self) -> NetworkStats {
        let timeline = self.replica.as_ref().map(|replica| &replica.timeline);
        let (corrections, replayed_ticks) =
            timeline.map_or((0, 0), |it| (it.corrections, it.replayed_ticks));
        NetworkStats { corrections, replayed_ticks, ..self.local.stats }
    }

    /// What to draw, once this peer is in the match.
    pub fn frame(&self, now: Duration) -> Option<Frame<G>> {
        let replica = self.replica.as_ref()?;
        let (timeline, tick) = (&replica.timeline, replica.timeline.present_tick());
        let (waiting_for, pings_ms, past_lag) = match &self.role {
            Role::Host(host) => (host.waiting_for(), host.pings_ms(), Duration::ZERO),
            Role::Guest(guest) => (guest.waiting_for(), guest.pings_ms.clone(), guest.past_lag()),
            Role::Seeking | Role::Ended(_) => (0, Vec::new(), Duration::ZERO),
        };
        let oldest = timeline.oldest_tick().max(replica.final_tick() - ticks_in_ms::<G>(250));
        Some(Frame {
            rules: replica.rules.clone(),
            roster: replica.directory.roster.clone(),
            seats: replica.own_seats(),
            mode: replica.charter.mode,
            is_offline: replica.is_offline,
            tick,
            final_tick: replica.final_tick(),
            entries: timeline.entries(tick)?.clone(),
            waiting_for: Seat::all(G::SEATS)
                .filter(|seat| waiting_for >> seat.0 & 1 == 1)
                .collect(),
            pings_ms,
            network: self.stats(),
            states: (oldest.0..=tick.0)
                .filter_map(|tick| timeline.state(Tick(tick)).cloned())
                .collect(),
            age: now.saturating_sub(replica.advanced_at),
            past_lag,
        })
    }

    /// The news of events since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice<G::Event>> {
        self.replica.as_mut().map_or_default(|replica| replica.timeline.take_notices())
    }

    /// The messages of one type that have come since the last call, each with its sender.
    pub fn take_messages<M: Message>(&mut self) -> Vec<(PeerId, M)> {
        self.local.mailbox.take()
    }

    /// The replay bytes written since the last call.
    pub fn take_recorded(&mut self) -> Vec<Recorded> {
        self.replica.as_mut().map_or_default(|replica| replica.recorder.take())
    }

    /// The desync reports finished since the last call. A session makes three at most.
    pub fn take_reports(&mut self) -> Vec<DesyncReport<G>> {
        std::mem::take(&mut self.local.desyncs.finished)
    }

    /// Why guests were turned away since the last call.
    pub(crate) fn take_refusals(&mut self) -> impl Iterator<Item = RefusalReason> {
        self.local.refusals.drain(..)
    }

    pub(crate) fn connections(&self) -> Vec<ConnectionId> {
        if let Role::Host(host) = &self.role { host.connections().collect() } else { Vec::new() }
    }
}
