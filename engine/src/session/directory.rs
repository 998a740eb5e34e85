//! Who is in the match, how to reach them, and who has hosted it.

use super::names::TakenNames;
use super::{Attendee, MAX_ATTENDEES, MAX_PEERS};
use crate::net::PublicKey;
use crate::sim::{Member, PeerId, Roster, Seat, Simulation, Tick};
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;
use std::sync::Arc;

const MAX_TERMS: usize = 32;

/// One host's time in charge. A later term outranks an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Term {
    pub(super) number: u64,
    pub(super) host: PeerId,
    /// The final tick that it took over from.
    pub(super) after: Tick,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Contact {
    pub(super) peer: PeerId,
    pub(super) key: PublicKey,
    /// As the host sees it. The host does not know its own.
    pub(super) address: Option<SocketAddr>,
    pub(super) connected: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Directory {
    pub(super) roster: Arc<Roster>,
    /// In the order of their ids. A dedicated server sends none.
    pub(super) contacts: Vec<Contact>,
    /// The latest terms that led to this log, oldest first.
    terms: Vec<Term>,
    next_peer: u64,
}

impl Directory {
    pub(super) fn term(&self) -> Term {
        self.terms.last().copied().unwrap_or_default()
    }

    pub(super) fn begin_term(&mut self, host: PeerId, after: Tick) {
        let number = self.term().number.saturating_add(1);
        self.terms.drain(..self.terms.len().saturating_sub(MAX_TERMS - 1));
        self.terms.push(Term { number, host, after });
        Arc::make_mut(&mut self.roster).host = host;
    }

    /// The term in which a final tick was made so.
    pub(super) fn term_of(&self, tick: Tick) -> Option<Term> {
        self.terms.iter().rfind(|term| term.after < tick).copied()
    }

    /// Forgets everyone, for a new match.
    pub(super) fn start_over(&mut self) {
        *self = Self { next_peer: self.next_peer, ..Self::default() };
    }

    /// The last tick up to which a log kept under `term` is sure to agree with this one.
    pub(super) fn agrees_with_until(&self, term: Term) -> Option<Tick> {
        let index = self.terms.iter().position(|&ours| ours == term)?;
        Some(self.terms[index + 1..].iter().map(|next| next.after).min().unwrap_or(Tick(u64::MAX)))
    }

    /// The last tick up to which this log and `other`'s are sure to agree.
    pub(super) fn common_until(&self, other: &Self) -> Tick {
        let shared =
            |&term: &Term| Some(self.agrees_with_until(term)?.min(other.agrees_with_until(term)?));
        self.terms.iter().rev().find_map(shared).unwrap_or_default()
    }

    pub(super) fn contact(&self, peer: PeerId) -> Option<&Contact> {
        self.contacts.iter().find(|contact| contact.peer == peer)
    }

    pub(super) fn peer_with(&self, key: &PublicKey) -> Option<PeerId> {
        self.contacts.iter().find(|contact| contact.key == *key).map(|contact| contact.peer)
    }

    /// Those of whom a successor needs a majority.
    pub(super) fn electorate(&self) -> impl Iterator<Item = &Contact> + Clone {
        self.contacts.iter().filter(|contact| contact.connected)
    }

    pub(super) fn others(&self, peer: PeerId) -> impl Iterator<Item = &Contact> + Clone {
        self.contacts.iter().filter(move |contact| contact.peer != peer)
    }

    pub(super) fn add(&mut self, key: PublicKey) -> PeerId {
        let peer = PeerId(self.next_peer);
        self.next_peer = self.next_peer.wrapping_add(1);
        self.contacts.push(Contact { peer, key, address: None, connected: true });
        peer
    }

    /// Lists a peer's attendees, with the seats that its players take in turn, under names that
    /// look like no other on the roster.
    pub(super) fn list(&mut self, peer: PeerId, attendees: &[Attendee], seats: &[Seat]) {
        let (members, mut seats) =
            (&mut Arc::make_mut(&mut self.roster).members, seats.iter().copied());
        let before: Vec<Member> = members.extract_if(.., |member| member.peer == peer).collect();
        let mut taken = TakenNames::new(members.iter().map(|member| &member.name));
        members.extend(attendees.iter().enumerate().map(|(nth, attendee)| {
            let (seat, wanted) = match attendee {
                Attendee::Player(name) => (seats.next(), name),
                Attendee::Spectator(name) => (None, name),
            };
            let name = taken.claim(wanted, before.get(nth).map(|member| &member.name));
            Member { peer, seat, name, connected: true }
        }));
    }

    pub(super) fn remove(&mut self, peer: PeerId) {
        self.contacts.retain(|contact| contact.peer != peer);
        Arc::make_mut(&mut self.roster).members.retain(|member| member.peer != peer);
    }

    pub(super) fn set_connected(&mut self, peer: PeerId, connected: bool) {
        self.contacts
            .iter_mut()
            .filter(|it| it.peer == peer)
            .for_each(|it| it.connected = connected);
        let members = &mut Arc::make_mut(&mut self.roster).members;
        members.iter_mut().filter(|it| it.peer == peer).for_each(|it| it.connected = connected);
    }

    pub(super) fn set_address(&mut self, peer: PeerId, address: SocketAddr) {
        self.contacts
            .iter_mut()
            .filter(|it| it.peer == peer)
            .for_each(|it| it.address = Some(address));
    }

    /// Completes the addresses, which are as the host sees them, for a guest that reaches it here.
    pub(super) fn localise(&mut self, host_address: SocketAddr) {
        for address in self.contacts.iter_mut().filter_map(|contact| contact.address.as_mut()) {
            if address.ip().to_canonical().is_loopback() {
                address.set_ip(host_address.ip());
            }
        }
        self.set_address(self.roster.host, host_address);
    }

    /// Whether a host could have sent this.
    pub(super) fn is_valid<G: Simulation>(&self) -> bool {
        let members = self.roster.members();
        let mut seats: Vec<Seat> = members.iter().filter_map(|member| member.seat).collect();
        seats.sort();
        members.len() <= MAX_PEERS * MAX_ATTENDEES
            && self.contacts.len() <= MAX_PEERS
            && (1..=MAX_TERMS).contains(&self.terms.len())
            && seats.is_sorted_by(|a, b| a < b)
            && seats.iter().all(|seat| seat.index() < G::SEATS)
    }
}
