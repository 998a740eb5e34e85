//! What the host hears from its guests, and what it sends them.

use super::Host;
use crate::net::{ConnectionId, Datagram};
use crate::session::Refusal;
use crate::session::clock::{TICK, duration};
use crate::session::local::Local;
use crate::session::messages::{Letter, SendError, To};
use crate::session::replica::Replica;
use crate::session::wire::{Downstream, Offence, Talk, ToGuest, ToHost, Upstream};
use crate::sim::{Mode, PeerId, Simulation};
use std::time::Duration;

/// Whether a guest is still there after what it said.
enum Presence {
    Stays,
    Leaves,
}

impl<G: Simulation> Host<G> {
    /// Takes in a datagram, and says whether it was a guest's.
    pub(in crate::session) fn receive(
        &mut self,
        now: Duration,
        (id, datagram): (ConnectionId, &Datagram),
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) -> bool {
        let found =
            self.clients.iter_mut().position(|it| it.id == id && it.link.receive(now, datagram));
        let Some(index) = found else { return false };
        let peer = self.clients[index].peer;
        match self.listen(now, index, replica, local) {
            Ok(Presence::Stays) => {}
            Ok(Presence::Leaves) => {
                tracing::info!(peer = peer.0, "a guest left");
                self.take_client(peer);
                self.release(peer, replica);
            }
            Err(Offence(why)) => self.expel(now, peer, Refusal::Misbehaved(why), replica, local),
        }
        true
    }

    fn listen(
        &mut self,
        now: Duration,
        index: usize,
        replica: &Replica<G>,
        local: &mut Local<G>,
    ) -> Result<Presence, Offence> {
        while let Some(message) = self.clients[index].link.hear()? {
            let client = &mut self.clients[index];
            match message {
                ToHost::Play(bytes) => {
                    let packet = Upstream::read(&bytes, &local.layout, client.seats.len())?;
                    client.read_play(&packet, self.clock.tick(), replica, &mut self.chairs)?;
                }
                ToHost::Receipt(receipt) => client.snapshots.confirm(&receipt),
                ToHost::Goodbye => return Ok(Presence::Leaves),
                ToHost::Letter { to, letter } => {
                    client.letters.take(now, letter.cost()).ok_or(SendError::TooFast)?;
                    let from = client.peer;
                    self.forward((from, to), letter, replica.peer, local)?;
                }
                ToHost::Desync { tick } => {
                    local.stats.desyncs += u64::from(client.answer_desync(tick, replica))
                }
                // Left over from the election that this host won.
                ToHost::Ballot(_) | ToHost::Edit { .. } => {}
            }
        }
        Ok(Presence::Stays)
    }

    /// Passes a letter on to those that it is for, if the game accepts it.
    fn forward(
        &mut self,
        (from, to): (PeerId, To),
        letter: Letter,
        host: PeerId,
        local: &mut Local<G>,
    ) -> Result<(), SendError> {
        let listing = local.options.messages.permit(&letter, from == host)?;
        if !(listing.accepts)(from, to, &letter.body) {
            return Ok(());
        }
        let receives = |peer: PeerId| match to {
            _ if peer == from && listing.echo => true,
            To::Host => peer == host,
            To::Peer(addressee) => peer == addressee,
            To::All => peer != from,
        };
        let message = ToGuest::Letter { from, letter: letter.clone() };
        for client in self.clients.iter_mut().filter(|client| receives(client.peer)) {
            client.link.pass_on(listing.reliable, &message);
        }
        if receives(host) {
            local.mailbox.deliver(from, letter);
        }
        Ok(())
    }

    /// Each seat's round trip, in milliseconds.
    pub(in crate::session) fn pings_ms(&self) -> Vec<u16> {
        let client_of = |owner| self.clients.iter().find(|client| Some(client.peer) == owner);
        let rtts =
            self.chairs.iter().map(|chair| client_of(chair.owner).map(|it| it.link.quality().rtt));
        rtts.map(|rtt| rtt.unwrap_or_default().as_millis() as u16).collect()
    }

    pub(super) fn send(&mut self, now: Duration, replica: &mut Replica<G>, local: &mut Local<G>) {
        while let Some((to, letter)) = local.mailbox.outgoing.pop_front() {
            // It was checked when it was posted.
            _ = self.forward((replica.peer, to), letter, replica.peer, local);
        }
        let rate = if replica.charter.mode == Mode::Server {
            replica.charter.snapshot_rate
        } else {
            G::TICK_RATE
        };
        let slots = (
            self.clock.beats * u64::from(rate) / u64::from(G::TICK_RATE),
            self.clock.beats / u64::from(G::TICK_RATE),
        );
        let before = std::mem::replace(&mut self.sent_slots, slots);
        let (is_due, is_new_second) = (slots.0 != before.0, slots.1 != before.1);
        if is_new_second {
            self.measure(replica, local);
        }
        let pings = is_new_second.then(|| ToGuest::Pings(self.pings_ms()));
        let directory = std::mem::take(&mut self.is_directory_stale).then(|| {
            replica.recorder.roster(&replica.directory.roster);
            ToGuest::Directory(self.shared_directory(replica))
        });
        let (clock, slipped_ticks) = (self.clock.tick(), self.clock.slipped_ticks);
        let header = Downstream {
            clock,
            slipped_ticks,
            waiting_for: self.waiting_for,
            ..Downstream::default()
        };
        for client in &mut self.clients {
            // A slow snapshot rate must not look like a dead host.
            if is_due || client.is_overdue(now) {
                client.send_play(now, header.clone(), (replica, &local.layout), &self.chairs);
            }
            if is_due {
                client.offer_state(now, replica, &mut self.portrait);
            }
            pings.iter().for_each(|pings| client.link.tell(pings));
            directory.iter().for_each(|directory| client.link.tell_reliably(directory));
            client.snapshots.pump(now, duration::<G>(TICK), &mut client.link);
            client.link.flush(now, &mut local.outbox);
        }
    }

    /// Notes where each guest is now, and how the worst link is doing.
    fn measure(&mut self, replica: &mut Replica<G>, local: &mut Local<G>) {
        for client in &self.clients {
            let known = replica.directory.contact(client.peer).and_then(|contact| contact.address);
            if known != Some(client.link.address()) {
                replica.directory.set_address(client.peer, client.link.address());
                self.is_directory_stale = true;
            }
        }
        let qualities = self.clients.iter().map(|client| client.link.quality());
        local.stats.rtt_ms =
            qualities.clone().map(|it| it.rtt.as_millis() as u32).max().unwrap_or(0);
        local.stats.loss_ppm = qualities.map(|it| it.loss_ppm).max().unwrap_or(0);
    }
}
