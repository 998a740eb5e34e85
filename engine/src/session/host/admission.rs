//! Who gets in, who keeps a seat, and who is sent away.

use super::Host;
use super::client::{Client, portrait};
use crate::net::{Arrival, PublicKey};
use crate::session::clock::{log_history_ticks, ticks_in_ms};
use crate::session::directory::Directory;
use crate::session::local::Local;
use crate::session::replica::Replica;
use crate::session::wire::{Charter, Farewell, Instance, Request, Resume, Talk, ToGuest, Welcome};
use crate::session::{LINK_TIMEOUT, MAX_PEERS, Refusal, RoomChoice};
use crate::sim::{PeerId, Seat, Simulation, Tick, printable};
use crate::state::Image;
use std::time::Duration;

/// How long a seat is kept for a player whose link is lost.
const HOLD_TIME: Duration = Duration::from_secs(60);
const MAX_BANNED: usize = 256;

/// What admission must know of a server's room.
#[derive(Default)]
pub(super) struct Room {
    /// The session of its first guest.
    opener: Option<Instance>,
    is_draining: bool,
}

impl<G: Simulation> Host<G> {
    pub(in crate::session) fn become_room(&mut self) {
        self.room = Some(Room::default());
    }

    pub(in crate::session) fn drain(&mut self) {
        self.room.iter_mut().for_each(|room| room.is_draining = true);
    }

    /// Welcomes a guest that has passed the gate, or tells it why not.
    pub(in crate::session) fn admit(
        &mut self,
        now: Duration,
        arrival: Arrival,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) {
        let malformed = || Farewell::Refused(Refusal::malformed());
        let verdict = Request::of(&arrival).ok_or_else(malformed).and_then(|request| {
            self.vet(now, &arrival.key, &request, replica)?;
            Ok((
                self.find_seats(&arrival.key, &request, replica).map_err(Farewell::Refused)?,
                request,
            ))
        });
        let Arrival { link, id, key, .. } = arrival;
        let (seats, request) = match verdict {
            Ok(accepted) => accepted,
            Err(farewell) => {
                if let Farewell::Refused(refusal) = &farewell {
                    local.note_refusal(refusal.reason());
                }
                return local.partings.dismiss(now, link, farewell);
            }
        };
        let peer = replica.directory.peer_with(&key).unwrap_or_else(|| replica.directory.add(key));
        if let Some(old) = self.take_client(peer) {
            let is_same = old.instance == request.instance;
            let farewell =
                if is_same { Farewell::Reconnect } else { Farewell::Refused(Refusal::Replaced) };
            local.partings.dismiss(now, old.link, farewell);
        }
        self.held.retain(|(held, _)| *held != peer);
        let resumed_at = request.resume.and_then(|resume| resumable(resume, replica));
        let origin = resumed_at.unwrap_or(replica.final_tick());
        for (seat, chair) in Seat::all(G::SEATS).zip(&mut self.chairs) {
            if seats.contains(&seat) {
                chair.assign(peer, origin);
            } else {
                chair.owner.take_if(|owner| *owner == peer);
            }
        }
        replica.directory.list(peer, &request.attendees, &seats);
        replica.directory.set_connected(peer, true);
        replica.directory.set_address(peer, link.address());
        self.is_directory_stale = true;
        tracing::info!(peer = peer.0, seats = ?seats.iter().map(|seat| seat.0).collect::<Vec<_>>(), "a guest joined");

        let mut client = Client::new::<G>((peer, seats), (id, request.instance, link), origin);
        let opener = self.room.as_mut().map(|room| *room.opener.get_or_insert(request.instance));
        client.link.tell_reliably(&ToGuest::Welcome(Box::new(Welcome {
            peer,
            charter: replica.charter.clone(),
            rules: Image::of(&*replica.rules).to_bytes(),
            directory: self.shared_directory(replica),
            origin,
            sends_state: resumed_at.is_none(),
            opened_room: opener == Some(request.instance),
        })));
        for (&tick, delta) in replica.log.edits.range(origin + 1..) {
            client.link.tell_reliably(&ToGuest::Edit { tick, delta: delta.to_vec() });
        }
        if resumed_at.is_none() {
            client.snapshots.start(portrait(replica, &mut self.portrait), true);
        }
        self.clients.push(client);
    }

    fn vet(
        &self,
        now: Duration,
        key: &PublicKey,
        request: &Request,
        replica: &Replica<G>,
    ) -> Result<(), Farewell> {
        let peer = replica.directory.peer_with(key);
        let is_usurped =
            |client: &Client| Some(client.peer) == peer && client.instance != request.instance;
        let is_draining = self.room.as_ref().is_some_and(|room| room.is_draining);
        let refusal = match request.resume {
            _ if self.banned.contains(key) => Refusal::Kicked,
            _ if peer == Some(replica.peer) => Refusal::SameIdentity,
            _ if peer.is_none() && replica.directory.contacts.len() >= MAX_PEERS => {
                Refusal::Crowded
            }
            None if self.is_closing() || is_draining && peer.is_none() => Refusal::ShuttingDown,
            None => return self.vet_choice(&request.room, replica).map_err(Farewell::Refused),
            Some(resume) if resume.match_id != replica.charter.match_id => Refusal::MatchOver,
            Some(_) if self.clients.iter().any(is_usurped) => Refusal::Replaced,
            // Of two hosts, the one with a majority goes on, and failing that the later one.
            Some(resume) => {
                let prevails = resume.is_stranded
                    || resume.term <= replica.directory.term()
                    || self.has_majority(now, replica);
                return if prevails && !self.is_closing() {
                    Ok(())
                } else {
                    Err(Farewell::Reconnect)
                };
            }
        };
        Err(Farewell::Refused(refusal))
    }

    /// Refuses a guest that asked for another match than this is.
    fn vet_choice(&self, choice: &RoomChoice, replica: &Replica<G>) -> Result<(), Refusal> {
        let Charter { mode, title, .. } = &replica.charter;
        (choice.name.is_none() || self.room.is_some()).ok_or(Refusal::NoRooms)?;
        let is_as_asked = choice.mode.is_none_or(|wanted| wanted == *mode)
            && choice
                .rule_set
                .as_ref()
                .is_none_or(|it| title.eq_ignore_ascii_case(&it.to_string()));
        is_as_asked.ok_or_else(|| {
            let rules = if title.is_empty() { "rules of its own" } else { title };
            Refusal::OtherMatch { rules: printable(rules), mode: *mode }
        })
    }

    /// The seats that the key has already, and then the lowest free ones.
    fn find_seats(
        &self,
        key: &PublicKey,
        request: &Request,
        replica: &Replica<G>,
    ) -> Result<Vec<Seat>, Refusal> {
        let wanted = request.attendees.iter().filter(|attendee| attendee.is_player()).count();
        let peer = replica.directory.peer_with(key);
        let own = peer.into_iter().flat_map(|peer| replica.directory.roster.seats_of(peer));
        let free = Seat::all(G::SEATS).filter(|seat| self.chairs[seat.index()].owner.is_none());
        let seats: Vec<Seat> = own.chain(free).take(wanted).collect();
        if seats.len() == wanted { Ok(seats) } else { Err(Refusal::Full) }
    }

    /// The directory as guests may know it.
    pub(super) fn shared_directory(&self, replica: &Replica<G>) -> Directory {
        let mut directory = replica.directory.clone();
        directory.contacts.retain(|_| !self.is_dedicated);
        directory
    }

    pub(super) fn take_client(&mut self, peer: PeerId) -> Option<Client> {
        self.clients.extract_if(.., |client| client.peer == peer).next()
    }

    /// Removes a guest for good. Returns false if there is no such guest.
    pub(in crate::session) fn kick(
        &mut self,
        now: Duration,
        peer: PeerId,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) -> bool {
        let Some(contact) = replica.directory.others(replica.peer).find(|it| it.peer == peer)
        else {
            return false;
        };
        self.banned.retain_back(MAX_BANNED - 1);
        self.banned.push_back(contact.key);
        self.expel(now, peer, Refusal::Kicked, replica, local);
        true
    }

    pub(super) fn expel(
        &mut self,
        now: Duration,
        peer: PeerId,
        reason: Refusal,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) {
        tracing::warn!(peer = peer.0, ?reason, "a guest was dropped");
        if let Some(client) = self.take_client(peer) {
            local.partings.refuse(now, client.link, reason);
        }
        self.release(peer, replica);
    }

    /// Frees a peer's seats.
    pub(super) fn release(&mut self, peer: PeerId, replica: &mut Replica<G>) {
        for chair in self.chairs.iter_mut().filter(|chair| chair.owner == Some(peer)) {
            chair.owner = None;
            chair.fall_silent();
        }
        self.held.retain(|(held, _)| *held != peer);
        replica.directory.remove(peer);
        self.is_directory_stale = true;
    }

    /// Keeps a peer's seats for it to come back to.
    pub(super) fn hold(&mut self, now: Duration, peer: PeerId, replica: &mut Replica<G>) {
        self.chairs
            .iter_mut()
            .filter(|chair| chair.owner == Some(peer))
            .for_each(|chair| chair.fall_silent());
        self.held.push((peer, now + HOLD_TIME));
        replica.directory.set_connected(peer, false);
        self.is_directory_stale = true;
    }

    /// Lets go of links that are silent or too far behind, and of seats held for too long.
    pub(super) fn drop_the_lost(
        &mut self,
        now: Duration,
        replica: &mut Replica<G>,
        local: &mut Local<G>,
    ) {
        let oldest = replica.final_tick() - (log_history_ticks::<G>() - 1);
        let is_lost = |it: &mut Client| {
            it.link.silence(now) > LINK_TIMEOUT || it.acks.sealed < oldest || it.link.is_congested()
        };
        for client in self.clients.extract_if(.., is_lost).collect::<Vec<_>>() {
            tracing::info!(peer = client.peer.0, "a guest's connection was lost; holding its seat");
            self.hold(now, client.peer, replica);
            local.partings.dismiss(now, client.link, Farewell::Reconnect);
        }
        while let Some(&(peer, _)) = self.held.iter().find(|(_, until)| now >= *until) {
            self.release(peer, replica);
        }
    }
}

/// The tick from which a returning guest can follow the log, unless it needs a state.
fn resumable<G: Simulation>(resume: Resume, replica: &Replica<G>) -> Option<Tick> {
    let agreed = replica.directory.agrees_with_until(resume.term)?.min(replica.final_tick());
    // With room to catch up before the log forgets its place.
    let oldest = replica
        .log
        .seals
        .before()
        .max(replica.final_tick() - (log_history_ticks::<G>() - ticks_in_ms::<G>(3000)));
    (!resume.is_hosting && (oldest..=agreed).contains(&resume.final_tick))
        .then_some(resume.final_tick)
}
