//! Looking for a host: the first one, a lost one, or its successor.

mod call;
mod election;

pub(super) use call::Answer;

use super::local::Local;
use super::replica::Replica;
use super::wire::{Claim, Resume};
use super::{Destination, Refusal, SessionError};
use crate::net::{Arrival, Datagram, Fingerprint, Kind};
use crate::sim::Simulation;
use call::Call;
use election::Election;
use std::time::Duration;

const BEAT: Duration = Duration::from_millis(20);
/// An election that has a majority is over by then.
const STRANDED_AFTER: Duration = Duration::from_secs(4);

/// How a search ends.
pub(super) enum Found {
    Host(Box<Answer>),
    /// This peer is elected, and these guests are waiting for it.
    Victory(Vec<Arrival>),
    Nothing(SessionError),
}

pub(super) struct Search {
    pub(super) started: Duration,
    /// Whether this peer is a host, looking for one that may have replaced it.
    is_hosting: bool,
    calls: Vec<Call>,
    election: Option<Election>,
    beat_at: Duration,
}

impl Search {
    /// Calls every other member of the match if their addresses are known, and else `destination`.
    pub(super) fn new<G: Simulation>(
        now: Duration,
        destination: &Destination,
        replica: Option<&Replica<G>>,
        is_hosting: bool,
    ) -> Self {
        let mut search =
            Self { started: now, is_hosting, calls: Vec::new(), election: None, beat_at: now };
        let Some(replica) =
            replica.filter(|replica| replica.directory.contact(replica.peer).is_some())
        else {
            search.calls.push(Call::new(None, destination.clone()));
            return search;
        };
        search.calls.extend(replica.directory.others(replica.peer).filter_map(|contact| {
            let (addresses, fingerprint) =
                (vec![contact.address?], Some(Fingerprint::of(&contact.key)));
            Some(Call::new(
                Some(contact.peer),
                Destination { addresses, fingerprint, ..destination.clone() },
            ))
        }));
        search.election = (!is_hosting).then(|| Election::new(now));
        search
    }

    pub(super) fn next_wake(&self) -> Duration {
        self.beat_at
    }

    pub(super) fn calls(&self, address: std::net::SocketAddr) -> bool {
        self.calls.iter().any(|call| call.destination.addresses.contains(&address))
    }

    pub(super) fn takes_callers(&self) -> bool {
        self.election.is_some()
    }

    pub(super) fn add_caller<G: Simulation>(&mut self, arrival: Arrival, replica: &Replica<G>) {
        if let Some(election) = &mut self.election {
            election.add_caller(arrival, replica);
        }
    }

    pub(super) fn receive<G: Simulation>(
        &mut self,
        now: Duration,
        datagram: &Datagram,
        mut replica: Option<&mut Replica<G>>,
    ) -> Option<Found> {
        if let Some(Kind::ToHost(id)) = Kind::of(&datagram.bytes) {
            self.election.as_mut()?.receive(now, (id, datagram), replica.as_mut()?);
            return None;
        }
        let replica = replica.as_deref();
        for call in &mut self.calls {
            match call.receive(now, datagram) {
                Ok(Some(answer)) if replica.is_none_or(|replica| can_follow(&answer, replica)) => {
                    return Some(Found::Host(Box::new(answer)));
                }
                Err(error) if !self.is_hosting && is_fatal(&error, call, replica) => {
                    return Some(Found::Nothing(error));
                }
                _ => {}
            }
        }
        // The next step of a handshake should not wait for the beat.
        if Kind::of(&datagram.bytes) == Some(Kind::Greeting)
            && self.calls.iter().any(|call| call.is_due(now))
        {
            self.beat_at = now;
        }
        None
    }

    pub(super) fn update<G: Simulation>(
        &mut self,
        now: Duration,
        replica: Option<&Replica<G>>,
        local: &mut Local<G>,
    ) -> Option<Found> {
        if now < self.beat_at {
            return None;
        } else if !self.is_hosting && now >= self.started + local.options.reconnect_patience {
            return Some(Found::Nothing(SessionError::Lost));
        }
        self.beat_at = now + BEAT;
        if let (Some(election), Some(replica)) = (&mut self.election, replica)
            && let Some(guests) = election.update(now, &mut self.calls, replica, local)
        {
            return Some(Found::Victory(guests));
        }
        let resume = replica.map(|replica| {
            let (Claim { term, final_tick }, is_hosting) = (replica.claim(), self.is_hosting);
            let is_stranded = !is_hosting && now >= self.started + STRANDED_AFTER;
            Resume { match_id: replica.charter.match_id, term, final_tick, is_hosting, is_stranded }
        });
        self.calls.iter_mut().find_map(|call| {
            let error = call.update(now, resume, local).err()?;
            is_fatal(&error, call, replica).then_some(Found::Nothing(error))
        })
    }
}

/// A welcome without a state is of use only if our log has not outgrown the request that it answers.
fn can_follow<G: Simulation>(answer: &Answer, replica: &Replica<G>) -> bool {
    let welcome = &answer.welcome;
    let agreed = replica.directory.common_until(&welcome.directory);
    welcome.charter.match_id == replica.charter.match_id
        && (welcome.sends_state || (welcome.origin..=agreed).contains(&replica.final_tick()))
}

/// A first join fails on any error. Later, only the word of the host ends the search.
fn is_fatal<G: Simulation>(
    error: &SessionError,
    call: &Call,
    replica: Option<&Replica<G>>,
) -> bool {
    let Some(replica) = replica else { return true };
    match (error, call.peer) {
        (SessionError::Refused(_), None) => true,
        (SessionError::Refused(refusal), Some(peer)) => {
            peer == replica.directory.roster.host() && *refusal != Refusal::MatchOver
        }
        _ => false,
    }
}
