//! One peer's part in a match, with no I/O and no clock: time is an argument and datagrams are
//! values. [`Match`](crate::run::Match) runs a session on a socket; use a [`Session`] directly to bring
//! your own transport.
//!
//! ```text
//! search ─► guest ─┐                      search: finding a host, or electing one
//!    └────► host ──┴─► replica            replica: the log, its states and the recording
//! ```

mod clock;
mod desync;
mod directory;
mod guest;
mod host;
mod local;
mod messages;
#[cfg(any(test, fuzzing))]
mod misconduct;
mod names;
mod options;
mod parting;
mod queue;
mod reading;
mod replica;
mod roles;
mod rollback;
mod search;
mod snapshot;
mod status;
mod wire;
mod witness;

pub use desync::DesyncReport;
pub use messages::{Catalog, Message, SendError, Sender, To};
pub use options::{
    Attendee, Destination, Hosting, MAX_ATTENDEES, MAX_PEERS, Options, RoomChoice, Snapshots,
};
pub(crate) use parting::Partings;
pub use replica::Recorded;
pub(crate) use replica::Sabotage;
pub use rollback::{SyncFailure, sync_test};
pub use status::{Closure, EditError, Refusal, SessionError, Status};
pub(crate) use wire::Request;
pub(crate) use witness::Lineage;

use crate::net::{Arrival, Datagram, Gate, Kind, random};
use crate::replay::Ending;
use crate::sim::{Controller, PeerId, Seat, Simulation, Tick};
use guest::Guest;
use host::Host;
use local::Local;
use replica::Replica;
use search::Search;
use std::time::Duration;
use wire::Charter;

/// A peer that says nothing for this long may be gone. It is longer than a mobile link's holds.
const SILENCE: Duration = Duration::from_millis(1200);
/// After this long, its link is given up.
const LINK_TIMEOUT: Duration = Duration::from_secs(12);

/// One peer's part in a match, as host or guest. The role may change when a host is lost.
///
/// Feed it datagrams with [`receive`](Self::receive), call [`update`](Self::update) after that and
/// at [`next_wake`](Self::next_wake), and send what [`transmit`](Self::transmit) yields. `now` is
/// the time since any fixed moment, and never goes back.
pub struct Session<G: Simulation> {
    local: Local<G>,
    /// Missing only until a guest has its first state.
    replica: Option<Replica<G>>,
    role: Role<G>,
    search: Option<Search>,
    /// Open while this peer hosts, or might be elected to.
    gate: Option<Gate>,
    /// The last host that this peer followed, and the match's code.
    destination: Destination,
}

enum Role<G: Simulation> {
    Seeking,
    Guest(Box<Guest<G>>),
    Host(Box<Host<G>>),
    Ended(Result<Closure, SessionError>),
}

impl<G: Simulation> Session<G> {
    /// Starts a match that guests may join.
    pub fn host(
        now: Duration,
        hosting: Hosting<G>,
        options: Options,
    ) -> Result<Self, SessionError> {
        let mut session = Self::start(now, hosting, options, false)?;
        session.open_gate();
        Ok(session)
    }

    /// Starts a match that nobody else can join.
    pub fn offline(
        now: Duration,
        hosting: Hosting<G>,
        options: Options,
    ) -> Result<Self, SessionError> {
        Self::start(now, hosting, options, true)
    }

    /// Starts a match on a dedicated server, whose router admits the guests.
    pub(crate) fn room(
        now: Duration,
        hosting: Hosting<G>,
        options: Options,
    ) -> Result<Self, SessionError> {
        let mut session =
            Self::start(now, Hosting { is_dedicated: true, ..hosting }, options, false)?;
        if let Role::Host(host) = &mut session.role {
            host.become_room();
        }
        Ok(session)
    }

    /// From here on, a room admits only those who are in its match already.
    pub(crate) fn drain(&mut self) {
        if let Role::Host(host) = &mut self.role {
            host.drain();
        }
    }

    /// Closes the replay, and starts the next from the last final state.
    pub(crate) fn restart_recording(&mut self) {
        // A replay that began with a wrong state would never verify.
        if let Some(replica) = self.replica.as_mut().filter(|replica| replica.agrees) {
            replica.record_anew(Ending::Closed);
        }
    }

    fn start(
        now: Duration,
        hosting: Hosting<G>,
        options: Options,
        is_offline: bool,
    ) -> Result<Self, SessionError> {
        let Hosting { rules, seed, title, mode, code, snapshots, snapshot_rate, is_dedicated } =
            hosting;
        G::validate_rules(&rules).map_err(SessionError::BadRules)?;
        let seats: Vec<Seat> = Seat::all(options.count_players::<G>()?).collect();
        let snapshot_rate = snapshot_rate.clamp(1, G::TICK_RATE);
        let charter = Charter {
            match_id: random(),
            mode,
            seed,
            title,
            needs_code: code.is_some(),
            snapshots,
            snapshot_rate,
        };
        let state = G::new(&rules, seed);
        let mut replica = Replica::new(charter, rules, Tick(0), state);
        replica.is_offline = is_offline;
        replica.peer = replica.directory.add(options.identity.public());
        replica.directory.list(replica.peer, &options.attendees, &seats);
        let role = Role::Host(Box::new(Host::new(now, &mut replica, is_dedicated)));
        if options.record {
            replica.start_recording();
        }
        let destination = Destination::new([], code);
        Ok(Self {
            local: Local::new(options),
            replica: Some(replica),
            role,
            search: None,
            gate: None,
            destination,
        })
    }

    /// Starts to join a match. [`status`](Self::status) tells how that goes.
    pub fn join(
        now: Duration,
        destination: Destination,
        options: Options,
    ) -> Result<Self, SessionError> {
        options.count_players::<G>()?;
        if options.attendees.is_empty() {
            return Err(SessionError::Attendees);
        }
        let search = Some(Search::new::<G>(now, &destination, None, false));
        Ok(Self {
            local: Local::new(options),
            replica: None,
            role: Role::Seeking,
            search,
            gate: None,
            destination,
        })
    }

    /// Takes in a datagram. Anything that is not from a peer of this match is ignored.
    pub fn receive(&mut self, now: Duration, datagram: &Datagram) {
        let Some(kind) = Kind::of(&datagram.bytes) else { return };
        let Self { local, replica, .. } = self;
        local.stats.bytes_down += datagram.wire_bytes();
        let was_taken = match (kind, &mut self.role, replica) {
            (Kind::ToHost(id), Role::Host(host), Some(replica)) => {
                host.receive(now, (id, datagram), replica, local)
            }
            (Kind::ToGuest, Role::Guest(guest), replica) => {
                match guest.receive(now, datagram, replica, local) {
                    Ok(was_taken) => was_taken,
                    Err(exit) => return self.lose_host(now, exit),
                }
            }
            _ => false,
        };
        if was_taken {
            return;
        } else if kind != Kind::Greeting {
            self.local.partings.receive(now, datagram);
        } else if let Some(outcome) =
            self.gate.as_mut().and_then(|it| it.receive(now, datagram, &mut self.local.outbox))
        {
            match outcome {
                Ok(arrival) => self.admit(now, arrival),
                Err(reason) => self.local.note_refusal(reason),
            }
        }
        if let Some(found) =
            self.search.as_mut().and_then(|it| it.receive(now, datagram, self.replica.as_mut()))
        {
            self.end_search(now, found);
        }
    }

    pub(crate) fn admit(&mut self, now: Duration, arrival: Arrival) {
        match (&mut self.role, &mut self.search, &mut self.replica) {
            (Role::Host(host), _, Some(replica)) => {
                host.admit(now, arrival, replica, &mut self.local)
            }
            (_, Some(search), Some(replica)) => search.add_caller(arrival, replica),
            _ => {}
        }
    }

    /// Does whatever is due: asks `controller` for inputs, steps, and queues datagrams.
    pub fn update(&mut self, now: Duration, controller: &mut dyn Controller<G>) {
        match (&mut self.role, &mut self.replica) {
            (Role::Host(host), Some(replica)) => {
                host.update(now, replica, &mut self.local, controller)
            }
            (Role::Guest(guest), replica) => {
                if let Err(exit) = guest.update(now, replica, &mut self.local, controller) {
                    self.lose_host(now, exit);
                }
            }
            _ => {}
        }
        self.review_role(now);
        if let Some(found) = self
            .search
            .as_mut()
            .and_then(|it| it.update(now, self.replica.as_ref(), &mut self.local))
        {
            self.end_search(now, found);
        }
        self.local.partings.update(now, &mut self.local.outbox);
    }

    /// The datagrams to send.
    pub fn transmit(&mut self) -> impl Iterator<Item = Datagram> {
        self.local.stats.bytes_up +=
            self.local.outbox.iter().map(Datagram::wire_bytes).sum::<u64>();
        self.local.outbox.drain(..)
    }

    /// When [`update`](Self::update) is next due, or `None` once it has ended and said goodbye.
    pub fn next_wake(&self) -> Option<Duration> {
        let role = match &self.role {
            Role::Host(host) => Some(host.next_wake()),
            Role::Guest(guest) => Some(guest.next_wake()),
            Role::Seeking | Role::Ended(_) => None,
        };
        [role, self.search.as_ref().map(Search::next_wake), self.local.partings.next_wake()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Sends a message. Its type must be in the [`Catalog`] of this peer's [`Options`].
    pub fn send<M: Message>(
        &mut self,
        now: Duration,
        to: To,
        message: &M,
    ) -> Result<(), SendError> {
        let is_host = self.is_host();
        self.local.mailbox.post(now, (&self.local.options.messages, is_host), to, message)
    }

    /// Changes the state before the next step. Guests follow, and the replay records it.
    pub fn edit(&mut self, change: impl FnOnce(&mut G)) -> Result<(), EditError> {
        match (&mut self.role, &self.replica) {
            (Role::Host(host), Some(replica)) => host.edit(replica, change),
            _ => Err(EditError::NotAllowed),
        }
    }

    /// Removes a guest, whose key then stays out. Returns false unless this peer hosts that guest.
    pub fn kick(&mut self, now: Duration, peer: PeerId) -> bool {
        match (&mut self.role, &mut self.replica) {
            (Role::Host(host), Some(replica)) => host.kick(now, peer, replica, &mut self.local),
            _ => false,
        }
    }
}
