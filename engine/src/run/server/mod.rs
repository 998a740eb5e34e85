//! A dedicated server: many rooms on one UDP port.
//!
//! One thread reads the socket, runs the gate and sorts datagrams into rooms. Each room has a thread
//! of its own, which wakes once a tick. So the system spreads rooms over the cores, a heavy one gets
//! only its share, and one that panics ends alone.

mod metrics;
mod room;
mod router;

use super::addresses::reachable;
use super::recording::Archive;
use super::socket::Socket;
use super::{Record, StartError};
use crate::net::{DEFAULT_PORT, Identity, Invite};
use crate::session::{Catalog, Hosting};
use crate::sim::{Controller, Simulation};
use crate::state::checksum;
use metrics::Metrics;
use router::Router;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// A room or a router that is this late has stalled. A heavy tick takes a small part of it.
const STALL: Duration = Duration::from_secs(3);

/// Makes a controller from a seed.
pub type MakeBot<G> = fn(u64) -> Box<dyn Controller<G>>;

/// What a [`Server`] offers.
#[non_exhaustive]
pub struct ServerSetup<G: Simulation> {
    /// A room whose first guest asks for nothing else. Its code admits guests to every room. The
    /// first room gets its seed, and each later one the next.
    pub hosting: Hosting<G>,
    /// The other rules that a room's first guest may ask for, by their lower-case names.
    pub rule_sets: BTreeMap<String, G::Rules>,
    /// The game's message types.
    pub messages: Catalog,
    /// Seats that the server plays in every room, and what makes their controllers.
    pub bots: Option<(usize, MakeBot<G>)>,
    /// The server's key. Invites name it, so keep it across restarts.
    pub identity: Identity,
    /// Keys that it had before. It uses one of them with a guest whose invite names that one.
    pub former_identities: Vec<Identity>,
    /// The address to listen on, or `None` for every IPv4 and IPv6 one.
    pub bind: Option<IpAddr>,
    /// The UDP port.
    pub port: u16,
    /// The most rooms at once.
    pub max_rooms: usize,
    /// The most that were opened from one IPv4 address or IPv6 network.
    pub max_rooms_per_address: usize,
    /// Where replays go. With a file, later rooms get a number after its name.
    pub record: Record,
    /// Recording pauses while the replays, those in the folder already included, are at this size.
    /// By default only a nearly full disk pauses it.
    pub max_replay_bytes: u64,
}

impl<G: Simulation> ServerSetup<G> {
    /// Up to 256 rooms of `hosting` on port 3000, with no recording.
    pub fn new(hosting: Hosting<G>) -> Self {
        Self {
            hosting,
            rule_sets: BTreeMap::new(),
            messages: Catalog::default(),
            bots: None,
            identity: Identity::generate(),
            former_identities: Vec::new(),
            bind: None,
            port: DEFAULT_PORT,
            max_rooms: 256,
            max_rooms_per_address: 4,
            record: Record::Off,
            max_replay_bytes: u64::MAX,
        }
    }

    /// Titles the default rules after the rule set that they are, since guests ask by that name.
    fn title_default_rules(&mut self) {
        let default = checksum(&self.hosting.rules);
        let mut names = self.rule_sets.iter().filter(|(_, rules)| checksum(*rules) == default);
        if let Some((name, _)) = names.next().filter(|_| self.hosting.title.is_empty()) {
            self.hosting.title = name.clone();
        }
    }
}

/// What every thread of a server shares.
struct Commons {
    socket: Socket,
    started: Instant,
    metrics: Metrics,
    archive: Archive,
    router_due: Deadline,
    is_draining: AtomicBool,
    is_stopping: AtomicBool,
}

/// When a thread should next have come round, as time since the server started.
#[derive(Default)]
struct Deadline(AtomicU64);

impl Deadline {
    fn set(&self, due: Duration) {
        self.0.store(due.as_millis() as u64, Ordering::Relaxed);
    }

    fn has_stalled(&self, now: Duration) -> bool {
        now > Duration::from_millis(self.0.load(Ordering::Relaxed)) + STALL
    }
}

/// A running dedicated server. Dropping it ends every match and closes its replay.
pub struct Server {
    commons: Arc<Commons>,
    invite: Invite,
    router: Option<JoinHandle<()>>,
}

impl Server {
    /// Binds the port, and starts to admit guests.
    pub fn start<G: Simulation>(mut setup: ServerSetup<G>) -> Result<Self, StartError> {
        setup.title_default_rules();
        // What is wrong with the default room should stop the server, and not each guest.
        room::open_session(&setup, setup.hosting.clone(), Duration::ZERO)?;
        let socket = Socket::bind(setup.bind, setup.port)?;
        socket.udp.set_nonblocking(false).map_err(StartError::Thread)?;
        let invite = Invite {
            code: setup.hosting.code.clone(),
            fingerprint: Some(setup.identity.fingerprint()),
            ..reachable(socket.address).into()
        };
        let commons = Arc::new(Commons {
            socket,
            started: Instant::now(),
            metrics: Metrics::default(),
            archive: Archive::start(&setup.record, setup.max_replay_bytes)?,
            router_due: Deadline::default(),
            is_draining: false.into(),
            is_stopping: false.into(),
        });
        let router = Router::new(setup, commons.clone());
        let router = std::thread::Builder::new()
            .name("router".to_owned())
            .spawn(|| router.run())
            .map_err(StartError::Thread)?;
        Ok(Self { commons, invite, router: Some(router) })
    }

    /// What guests join its main room with. Its address is this machine's on its own network.
    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    /// The number of open rooms.
    pub fn rooms(&self) -> usize {
        self.commons.metrics.rooms.get() as usize
    }

    /// The number of rooms that have ever been opened.
    pub fn rooms_opened(&self) -> u64 {
        self.commons.metrics.rooms_opened.get()
    }

    /// Whether it is reading its socket and every room is ticking, none of them over 3 s late.
    pub fn is_healthy(&self) -> bool {
        let Commons { router_due, started, metrics, .. } = &*self.commons;
        self.is_running()
            && !router_due.has_stalled(started.elapsed())
            && metrics.rooms_stalled.get() == 0
    }

    /// Whether its router's thread is there still. Unlike a stall, its end is for good.
    pub(crate) fn is_running(&self) -> bool {
        self.router.as_ref().is_some_and(|router| !router.is_finished())
    }

    /// Why its rooms are not being recorded, while they should be and are not.
    pub fn recording_problem(&self) -> Option<String> {
        self.commons.archive.problem()
    }

    /// Its measurements, in the OpenMetrics text format that Prometheus reads.
    #[cfg(feature = "monitoring")]
    pub fn metrics(&self) -> String {
        self.commons.metrics.to_text(self.recording_problem().is_some())
    }

    /// Admits nobody new. Matches go on, and their players may still reconnect or start again.
    pub fn drain(&self) {
        self.commons.is_draining.store(true, Ordering::Relaxed);
    }

    /// Whether it has been told to [`drain`](Self::drain).
    pub fn is_draining(&self) -> bool {
        self.commons.is_draining.load(Ordering::Relaxed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.drain();
        self.commons.is_stopping.store(true, Ordering::Relaxed);
        _ = self.router.take().map(JoinHandle::join);
        self.commons.archive.finish();
    }
}
