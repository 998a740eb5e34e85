//! A dedicated server: many rooms on one UDP port.
//!
//! One thread reads the socket, runs the gate and sorts datagrams into rooms. Each room has a thread
//! of its own, which wakes once a tick. So the system spreads rooms over the cores, a heavy one gets
//! only its share, and one that panics ends alone.

mod metrics;
mod room;
mod router;

use super::recording::Recording;
use super::{Record, StartError, socket};
use crate::net::{Code, DEFAULT_PORT, Identity, Invite};
use crate::session::{Catalog, Hosting};
use crate::sim::{Controller, Simulation};
use metrics::Metrics;
use router::Router;
use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::JoinHandle;
use std::time::Instant;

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
    /// Recording stops when the replays, those in the folder already included, reach this size.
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
            bind: None,
            port: DEFAULT_PORT,
            max_rooms: 256,
            max_rooms_per_address: 4,
            record: Record::Off,
            max_replay_bytes: 1 << 30,
        }
    }
}

/// What every thread of a server shares.
struct Commons {
    socket: UdpSocket,
    address: SocketAddr,
    started: Instant,
    metrics: Metrics,
    replay_allowance: Arc<AtomicU64>,
    is_draining: AtomicBool,
    is_stopping: AtomicBool,
}

/// A running dedicated server. Dropping it ends every match and closes its replay.
pub struct Server {
    commons: Arc<Commons>,
    invite: Invite,
    router: Option<JoinHandle<()>>,
}

impl Server {
    /// Binds the port, and starts to admit guests.
    pub fn start<G: Simulation>(setup: ServerSetup<G>) -> Result<Self, StartError> {
        Recording::check(&setup.record)?;
        // What is wrong with the default room should stop the server, and not each guest.
        room::open_session(&setup, setup.hosting.clone(), std::time::Duration::ZERO)?;
        let (socket, address) = socket::bind(setup.bind, setup.port)?;
        let stored_bytes: u64 = match &setup.record {
            Record::Folder(folder) => folder
                .read_dir()
                .into_iter()
                .flatten()
                .filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len()))
                .sum(),
            Record::Off | Record::File(_) => 0,
        };
        let code: Option<Code> = setup.hosting.code.clone();
        let invite = Invite {
            code,
            fingerprint: Some(setup.identity.fingerprint()),
            ..socket::reachable(address).into()
        };
        let commons = Arc::new(Commons {
            socket,
            address,
            started: Instant::now(),
            metrics: Metrics::default(),
            replay_allowance: Arc::new(setup.max_replay_bytes.saturating_sub(stored_bytes).into()),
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

    /// Whether it is still reading its socket.
    pub fn is_healthy(&self) -> bool {
        self.router.as_ref().is_some_and(|router| !router.is_finished())
    }

    /// Its measurements, in the OpenMetrics text format that Prometheus reads.
    #[cfg(feature = "monitoring")]
    pub fn metrics(&self) -> String {
        self.commons.metrics.to_text()
    }

    /// Admits nobody new. Matches go on, and their players may still reconnect.
    pub fn drain(&self) {
        self.commons.is_draining.store(true, Ordering::Relaxed);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.drain();
        self.commons.is_stopping.store(true, Ordering::Relaxed);
        _ = self.router.take().map(JoinHandle::join);
    }
}
