//! How a session passes from one role to another.

use super::guest::{Exit, Guest};
use super::host::Host;
use super::search::{Found, Search};
use super::wire::{Farewell, Offence};
use super::{Closure, LINK_TIMEOUT, Role, SILENCE, Session, SessionError};
use crate::net::{Arrival, Gate, Versions, random};
use crate::replay::Ending;
use crate::sim::{Simulation, printable};
use std::time::Duration;

impl<G: Simulation> Session<G> {
    /// Leaves the match. A playing host hands it over, and a dedicated one ends it. Keep updating
    /// until [`next_wake`](Self::next_wake) gives `None`, so that the others hear of it.
    pub fn leave(&mut self, now: Duration) {
        match std::mem::replace(&mut self.role, Role::Seeking) {
            Role::Host(mut host) => {
                host.begin_closing(now);
                self.role = Role::Host(host);
                return self.review_role(now);
            }
            Role::Guest(guest) => guest.leave(now, self.replica.as_ref(), &mut self.local),
            Role::Seeking => {}
            ended @ Role::Ended(_) => return self.role = ended,
        }
        self.end(Ok(Closure::Left));
    }

    /// While the host is lost: stops looking, and hosts a new match from the last final state, with
    /// this peer's players alone. Returns false at any other time.
    pub fn continue_alone(&mut self, now: Duration) -> bool {
        let is_lost = self.search.is_some() && !self.is_host();
        let Some(replica) = self.replica.as_mut().filter(|_| is_lost) else { return false };
        let (seats, directory) = (replica.own_seats(), &mut replica.directory);
        directory.start_over();
        replica.peer = directory.add(self.local.options.identity.public());
        directory.list(replica.peer, &self.local.options.attendees, &seats);
        replica.charter.match_id = random();
        replica.record_anew(Ending::Closed);
        self.take_over(now, Vec::new());
        true
    }

    pub(super) fn open_gate(&mut self) {
        let needs_code = self.replica.as_ref().is_some_and(|replica| replica.charter.needs_code);
        let code = self.destination.code.clone().filter(|_| needs_code);
        let identity = &self.local.options.identity;
        self.gate
            .get_or_insert_with(|| Gate::new(vec![identity.clone()], code, Versions::of::<G>()));
    }

    /// Starts or stops searching, by who has been heard from.
    pub(super) fn review_role(&mut self, now: Duration) {
        match (&mut self.role, &mut self.replica) {
            (Role::Host(host), Some(replica)) => {
                if let Some(farewell) = host.last_farewell(now, replica) {
                    self.step_down(now, &farewell);
                    self.end(Ok(Closure::Left));
                } else if host.is_closing() || host.has_majority(now, replica) {
                    self.search = None;
                } else {
                    self.start_search(now);
                }
            }
            (Role::Guest(guest), replica) => match guest.link.silence(now) {
                silence if silence > LINK_TIMEOUT => {
                    self.lose_host(now, Exit::Farewell(Farewell::Reconnect))
                }
                silence if silence < SILENCE => (self.search, self.gate) = (None, None),
                _ => {
                    if let Some(replica) = replica {
                        guest.finish_log(now, replica, &mut self.local);
                        self.destination.addresses = vec![guest.link.address()];
                        self.start_search(now);
                    }
                }
            },
            _ => {}
        }
    }

    fn start_search(&mut self, now: Duration) {
        if self.search.is_none() {
            let search = Search::new(now, &self.destination, self.replica.as_ref(), self.is_host());
            if search.takes_callers() {
                self.open_gate();
            }
            self.search = Some(search);
        }
    }

    pub(super) fn lose_host(&mut self, now: Duration, exit: Exit) {
        if let (Role::Guest(mut guest), Some(replica)) =
            (std::mem::replace(&mut self.role, Role::Seeking), &mut self.replica)
        {
            guest.finish_log(now, replica, &mut self.local);
            self.destination.addresses = vec![guest.link.address()];
            if matches!(exit, Exit::Farewell(Farewell::HandingOver)) && guest.is_in() {
                replica.directory.remove(replica.directory.roster.host());
                self.search = None;
            }
        }
        match exit {
            Exit::Farewell(Farewell::Reconnect | Farewell::HandingOver) => self.start_search(now),
            Exit::Farewell(Farewell::Closed) => self.end(Ok(Closure::HostClosed)),
            Exit::Farewell(Farewell::Refused(refusal)) => self.end(Err(refusal.printable().into())),
            Exit::Offence(Offence(why)) => self.end(Err(SessionError::BadHost(printable(&why)))),
        }
    }

    pub(super) fn end_search(&mut self, now: Duration, found: Found) {
        match found {
            Found::Host(answer) if !answer.welcome.directory.is_valid::<G>() => {
                self.end(Err(SessionError::BadHost(Offence::malformed().0)))
            }
            Found::Host(answer) => {
                self.step_down(now, &Farewell::Reconnect);
                self.destination.addresses = vec![answer.link.address()];
                self.destination.fingerprint = answer.fingerprint;
                self.local.opened_room |= answer.welcome.opened_room;
                (self.search, self.gate) = (None, None);
                self.role = Role::Guest(Box::new(Guest::new(now, *answer)));
            }
            Found::Victory(guests) => {
                tracing::info!("the host is gone; hosting the match here");
                self.take_over(now, guests);
            }
            Found::Nothing(error) => self.end(Err(error)),
        }
    }

    fn take_over(&mut self, now: Duration, guests: Vec<Arrival>) {
        let Some(replica) = &mut self.replica else { return };
        let mut host = Host::new(now, replica, false);
        guests.into_iter().for_each(|guest| host.admit(now, guest, replica, &mut self.local));
        (self.role, self.search) = (Role::Host(Box::new(host)), None);
        self.open_gate();
    }

    /// Stops hosting, if this peer does.
    pub(super) fn step_down(&mut self, now: Duration, farewell: &Farewell) {
        if let Role::Host(host) = std::mem::replace(&mut self.role, Role::Seeking) {
            host.dismiss_all(now, &mut self.local, farewell);
        }
    }

    /// Ends a match that this peer hosts at once, and tells the guests why.
    pub(crate) fn abort(&mut self, now: Duration, reason: super::Refusal) {
        self.step_down(now, &Farewell::Refused(reason.clone()));
        self.end(Err(reason.into()));
    }

    pub(crate) fn end(&mut self, result: Result<Closure, SessionError>) {
        if let Some(replica) = &mut self.replica {
            replica.stop_recording();
        }
        self.local.desyncs.close();
        (self.role, self.search, self.gate) = (Role::Ended(result), None, None);
    }
}
