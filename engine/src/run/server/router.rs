//! The thread that reads a server's socket, and opens rooms.

use super::room::{Door, Room};
use super::{Commons, ServerSetup};
use crate::net::{Arrival, ConnectionId, Datagram, Gate, Kind, RefusalReason, RoomName, Versions};
use crate::run::socket::READ_BYTES;
use crate::session::{Hosting, Partings, Refusal, Request};
use crate::sim::Simulation;
use crate::sync::lock;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

/// How often it tidies up, and so how often an idle server wakes.
const SWEEP_INTERVAL: Duration = Duration::from_millis(250);
const PARTING_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Router<G: Simulation> {
    setup: Arc<ServerSetup<G>>,
    commons: Arc<Commons>,
    gate: Gate,
    rooms: BTreeMap<Option<RoomName>, OpenRoom>,
    /// Rooms that have closed their doors, and are saying goodbye.
    closing: Vec<OpenRoom>,
    routes: BTreeMap<ConnectionId, Arc<Door>>,
    refused: Partings,
    outbox: Vec<Datagram>,
}

struct OpenRoom {
    door: Arc<Door>,
    opened_from: IpAddr,
    thread: JoinHandle<()>,
}

impl<G: Simulation> Router<G> {
    pub(super) fn new(setup: ServerSetup<G>, commons: Arc<Commons>) -> Self {
        let identities = [&setup.identity].into_iter().chain(&setup.former_identities).cloned();
        let gate = Gate::new(identities.collect(), setup.hosting.code.clone(), Versions::of::<G>());
        let (rooms, routes) = (BTreeMap::new(), BTreeMap::new());
        Self {
            setup: Arc::new(setup),
            commons,
            gate,
            rooms,
            closing: Vec::new(),
            routes,
            refused: Partings::default(),
            outbox: Vec::new(),
        }
    }

    pub(super) fn run(mut self) {
        let (commons, mut timeout, mut sweep_at) = (self.commons.clone(), None, Duration::ZERO);
        let mut buffer = vec![0; READ_BYTES];
        loop {
            let is_stopping = commons.is_stopping.load(Ordering::Relaxed);
            if is_stopping && self.has_only_stalled_rooms() {
                return;
            }
            let is_parting = is_stopping || self.refused.next_wake().is_some();
            let wanted = Some(if is_parting { PARTING_INTERVAL } else { SWEEP_INTERVAL });
            if std::mem::replace(&mut timeout, wanted) != wanted {
                _ = commons.socket.udp.set_read_timeout(timeout);
            }
            let datagrams = commons.socket.receive(&mut buffer);
            let now = commons.started.elapsed();
            datagrams.into_iter().flatten().for_each(|datagram| self.sort(now, datagram));
            if now >= sweep_at {
                sweep_at = now + SWEEP_INTERVAL;
                commons.router_due.set(sweep_at);
                self.sweep();
                lock(&commons.metrics.refusals).log(now);
            }
            self.refused.update(now, &mut self.outbox);
            commons.send(self.outbox.drain(..));
        }
    }

    /// A room whose step never returns must not keep the server from stopping.
    fn has_only_stalled_rooms(&self) -> bool {
        let now = self.commons.started.elapsed();
        let mut rooms = self.rooms.values().chain(&self.closing);
        rooms.all(|room| room.thread.is_finished() || room.door.due.has_stalled(now))
    }

    fn sort(&mut self, now: Duration, datagram: Datagram) {
        self.commons.metrics.bytes_received.add(datagram.wire_bytes());
        match Kind::of(&datagram.bytes) {
            Some(Kind::ToHost(id)) => {
                if let Some(door) = self.routes.get(&id) {
                    door.post(now, id, datagram);
                }
            }
            Some(Kind::Greeting) => {
                let outcome = self.gate.receive(now, &datagram, &mut self.outbox);
                if let Some(Err(reason)) = outcome.map(|arrival| self.admit(now, arrival?)) {
                    lock(&self.commons.metrics.refusals).count(reason);
                }
            }
            Some(Kind::ToGuest) | None => {}
        }
    }

    fn admit(&mut self, now: Duration, arrival: Arrival) -> Result<(), RefusalReason> {
        self.place(arrival).map_err(|(arrival, refusal)| {
            let reason = refusal.reason();
            self.refused.refuse(now, arrival.link, refusal);
            reason
        })
    }

    /// Hands a guest to its room, which is opened if need be.
    fn place(&mut self, arrival: Arrival) -> Result<(), (Box<Arrival>, Refusal)> {
        let (id, origin, mut arrival) = (arrival.id, arrival.origin(), Box::new(arrival));
        let Some(request) = Request::of(&arrival) else {
            return Err((arrival, Refusal::malformed()));
        };
        if let Some(room) = self.rooms.get(&request.room.name) {
            match room.door.enter(arrival) {
                Ok(()) => return Ok(_ = self.routes.insert(id, room.door.clone())),
                Err(turned_back) => arrival = turned_back,
            }
            self.sweep();
        }
        let hosting = match self.plan_room(&request, origin) {
            Ok(hosting) => hosting,
            Err(refusal) => return Err((arrival, refusal)),
        };
        let door = Arc::new(Door::default());
        door.due.set(self.commons.started.elapsed());
        let room = Room {
            setup: self.setup.clone(),
            commons: self.commons.clone(),
            door: door.clone(),
            number: self.commons.metrics.rooms_opened.get() + 1,
        };
        door.enter(arrival).map_err(|arrival| (arrival, Refusal::ServerFull))?;
        match std::thread::Builder::new().name("room".to_owned()).spawn(|| room.run(hosting)) {
            Ok(thread) => {
                self.routes.insert(id, door.clone());
                self.rooms
                    .insert(request.room.name, OpenRoom { door, opened_from: origin, thread });
                self.commons.metrics.rooms_opened.add(1);
                self.commons.metrics.rooms.set(self.rooms.len() as u64);
            }
            Err(error) => tracing::error!("cannot start a room's thread: {error}"),
        }
        Ok(())
    }

    fn plan_room(&self, request: &Request, origin: IpAddr) -> Result<Hosting<G>, Refusal> {
        let setup = &self.setup;
        if request.resume.is_some() {
            return Err(Refusal::MatchOver);
        } else if self.commons.is_draining.load(Ordering::Relaxed) {
            return Err(Refusal::ShuttingDown);
        } else if request.room.must_exist && request.room.name.is_some() {
            return Err(Refusal::NoSuchRoom);
        } else if self.rooms.len() >= setup.max_rooms {
            return Err(Refusal::ServerFull);
        } else if self.rooms.values().filter(|room| room.opened_from == origin).count()
            >= setup.max_rooms_per_address
        {
            return Err(Refusal::TooManyRooms);
        }
        let mut hosting = setup.hosting.clone();
        hosting.seed = hosting.seed.wrapping_add(self.commons.metrics.rooms_opened.get());
        hosting.mode = request.room.mode.unwrap_or(hosting.mode);
        if let Some(name) = &request.room.rule_set {
            hosting.title = name.to_string();
            hosting.rules =
                setup.rule_sets.get(&hosting.title).ok_or(Refusal::UnknownRules)?.clone();
        }
        Ok(hosting)
    }

    fn sweep(&mut self) {
        let closed = self.rooms.extract_if(.., |_, room| room.door.is_closed());
        self.closing.extend(closed.map(|(_, room)| room));
        self.closing.retain(|room| !room.thread.is_finished());
        self.routes.retain(|id, door| door.expects(*id));
        let now = self.commons.started.elapsed();
        let stalled = self.rooms.values().filter(|room| room.door.due.has_stalled(now)).count();
        self.commons.metrics.rooms_stalled.set(stalled as u64);
        self.commons.metrics.rooms.set(self.rooms.len() as u64);
    }
}

impl Commons {
    pub(super) fn send(&self, datagrams: impl Iterator<Item = Datagram>) {
        for datagram in datagrams {
            self.metrics.bytes_sent.add(datagram.wire_bytes());
            self.socket.send(&datagram);
        }
    }
}
