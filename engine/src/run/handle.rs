//! A running match, as the program sees it.

use super::addresses::reachable;
use super::inputs::InputQueue;
use super::recording::Archive;
use super::refusals::Refusals;
use super::runner::{Board, Runner, Shared, Written};
use super::socket::Socket;
use super::waiter::Waiter;
use super::{Record, Setup, StartError};
use crate::net::{Code, DEFAULT_PORT, Invite, random};
use crate::netsim::{Line, Profile};
use crate::session::{
    Closure, Destination, EditError, Hosting, Message, Options, RoomChoice, SendError, Session,
    SessionError, Status, To,
};
use crate::sim::{PeerId, Seat, Simulation, Tick};
use crate::state::Checksum;
use crate::sync::lock;
use crate::view::{Frame, NetworkStats, Notice};
use std::net::ToSocketAddrs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// A match that runs on its own thread. Clones share it, and dropping the last one leaves it.
///
/// ```no_run
/// # fn draw<G: truestep::Simulation>(_: &truestep::view::Frame<G>) -> G::Input { truestep::State::zero() }
/// # fn play<G: truestep::Simulation>(rules: G::Rules) -> Result<(), truestep::run::StartError> {
/// use truestep::run::{Match, Setup};
/// use truestep::session::Hosting;
///
/// let mut setup = Setup::<G>::for_user();
/// setup.add_player(Default::default());
/// let game = Match::host(Hosting::new(rules, 7), setup)?;
/// println!("join {}", game.invite().expect("a host has one"));
/// while !game.is_over() {
///     if let Some(frame) = game.frame() {
///         let input = draw(&frame);
///         game.hold(0, input);
///     }
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Match<G: Simulation>(Arc<Inner<G>>);

struct Inner<G: Simulation> {
    shared: Arc<Shared<G>>,
    /// The thread until it is joined, and then what it wrote, unless it panicked.
    thread: Mutex<(Option<JoinHandle<Written>>, Option<Written>)>,
    /// What to tell others, whenever this peer hosts.
    invite: Option<Invite>,
    /// What this peer joined with.
    joined: Option<Invite>,
    people: usize,
}

/// What a match that uses the network starts with.
struct Online {
    socket: Socket,
    code: Option<Code>,
    joined: Option<Invite>,
}

/// How a match went for this peer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How it ended.
    pub result: Result<Closure, SessionError>,
    /// This peer's seats.
    pub seats: Vec<Seat>,
    /// The last final tick and its checksum, if this peer was ever in the match.
    pub last_final: Option<(Tick, Checksum)>,
    /// What it measured.
    pub stats: NetworkStats,
    /// The replays that it wrote.
    pub replays: Vec<PathBuf>,
    /// The folders of its desync reports.
    pub desync_reports: Vec<PathBuf>,
}

type Start<'a, G> = Box<dyn FnOnce(Options) -> Result<Session<G>, SessionError> + 'a>;

impl<G: Simulation> Match<G> {
    /// Starts a match with no socket.
    pub fn offline(hosting: Hosting<G>, mut setup: Setup<G>) -> Result<Self, StartError> {
        // Nobody sees its identity, which another copy of the game may need.
        setup.lease = None;
        Self::start(
            setup,
            None,
            Box::new(|options| Session::offline(Duration::ZERO, hosting, options)),
        )
    }

    /// Starts a match that others may join.
    pub fn host(hosting: Hosting<G>, setup: Setup<G>) -> Result<Self, StartError> {
        let socket = Socket::bind(setup.bind, setup.port.unwrap_or(DEFAULT_PORT))?;
        let online = Online { socket, code: hosting.code.clone(), joined: None };
        Self::start(
            setup,
            Some(online),
            Box::new(|options| Session::host(Duration::ZERO, hosting, options)),
        )
    }

    /// Starts to join a match. `room` says how to set the invite's room up, if a server lacks it.
    ///
    /// Only looking up the host's name blocks. [`status`](Self::status) tells how the rest goes.
    pub fn join(invite: &Invite, room: RoomChoice, setup: Setup<G>) -> Result<Self, StartError> {
        let found = (invite.host.as_str(), invite.port).to_socket_addrs();
        let addresses = found.map_err(|_| StartError::UnknownHost(invite.host.clone()))?.take(8);
        let room = RoomChoice { name: room.name.or(invite.room.clone()), ..room };
        let joined = Some(Invite { room: room.name.clone(), ..invite.clone() });
        let destination = Destination {
            fingerprint: invite.fingerprint,
            room,
            ..Destination::new(addresses, invite.code.clone())
        };
        let socket = Socket::bind(setup.bind, setup.port.unwrap_or(0))?;
        Self::start(
            setup,
            Some(Online { socket, code: invite.code.clone(), joined }),
            Box::new(|options| Session::join(Duration::ZERO, destination, options)),
        )
    }

    fn start(
        mut setup: Setup<G>,
        online: Option<Online>,
        start: Start<'_, G>,
    ) -> Result<Self, StartError> {
        let archive = Archive::start(&setup.record, u64::MAX)?;
        let invite = online.as_ref().map(|Online { socket, code, joined }| {
            let own = Invite { code: code.clone(), ..reachable(socket.address).into() };
            setup.choose_identity(joined.as_ref().unwrap_or(&own), joined.is_none());
            Invite { fingerprint: Some(setup.options.identity.fingerprint()), ..own }
        });
        let (socket, joined) = online.map(|online| (online.socket, online.joined)).unzip();
        let Setup { options, record, desync_folder, link, leave_after, bots, lease, .. } = setup;
        let people = bots.iter().filter(|bot| bot.is_none()).count();
        let session = start(Options { record: record != Record::Off, ..options })?;
        let board = Board {
            status: session.status(Duration::ZERO),
            is_host: session.is_host(),
            host_fingerprint: None,
            opened_room: false,
            frame: None,
            notices: Default::default(),
            inputs: vec![InputQueue::new(); bots.len()],
        };
        let (waiter, waker) = Waiter::new(socket.as_ref()).map_err(StartError::Thread)?;
        let shared = Arc::new(Shared {
            session: Mutex::new((session, Duration::ZERO)),
            board: Mutex::new(board),
            waker,
            archive,
        });
        let runner = Runner {
            shared: shared.clone(),
            started: Instant::now(),
            waiter,
            socket,
            line: Line::new(&link.unwrap_or(Profile::DIRECT), u64::from_le_bytes(random())),
            bots,
            leave_after,
            recording: shared.archive.record(String::new()),
            desync_folder,
            refusals: Refusals::default(),
            lease,
        };
        let thread = std::thread::Builder::new().name("match".to_owned()).spawn(|| runner.run());
        let thread = Mutex::new((Some(thread.map_err(StartError::Thread)?), None));
        Ok(Self(Arc::new(Inner { shared, thread, invite, joined: joined.flatten(), people })))
    }

    /// What others join with, while this peer hosts. Its address is this machine's on its own network.
    pub fn invite(&self) -> Option<&Invite> {
        self.0.invite.as_ref().filter(|_| lock(&self.0.shared.board).is_host)
    }

    /// What others join with, while this peer is in a named room on a dedicated server. It has the
    /// server's fingerprint, even if the invite that led here had none.
    pub fn room_invite(&self) -> Option<Invite> {
        let Board { is_host, host_fingerprint, frame, .. } = &*lock(&self.0.shared.board);
        let joined = self.0.joined.as_ref().filter(|invite| invite.room.is_some())?;
        (frame.is_some() && !is_host)
            .then(|| Invite { fingerprint: *host_fingerprint, ..joined.clone() })
    }

    /// See [`Session::opened_room`].
    pub fn opened_room(&self) -> bool {
        lock(&self.0.shared.board).opened_room
    }

    /// Why the match is not being recorded, while it should be and is not. The replay so far has been
    /// closed, and a new one starts when the cause is gone.
    pub fn recording_problem(&self) -> Option<String> {
        self.0.shared.archive.problem()
    }

    /// How many of this machine's players are people, and not bots.
    pub fn people(&self) -> usize {
        self.0.people
    }

    /// Where the match stands.
    pub fn status(&self) -> Status {
        // The thread holds the session whenever it runs the game's code.
        if self.0.shared.session.is_poisoned() {
            Status::Ended(Err(SessionError::Panicked))
        } else {
            lock(&self.0.shared.board).status.clone()
        }
    }

    /// Whether it has ended, for better or worse.
    pub fn is_over(&self) -> bool {
        matches!(self.status(), Status::Ended(_))
    }

    /// What to draw now, once this peer is in the match.
    pub fn frame(&self) -> Option<Frame<G>> {
        let (frame, taken_at) = lock(&self.0.shared.board).frame.clone()?;
        Some(Frame { age: frame.age + taken_at.elapsed(), ..frame })
    }

    /// The news of events since the last call.
    pub fn take_notices(&self) -> Vec<Notice<G::Event>> {
        lock(&self.0.shared.board).notices.drain(..).collect()
    }

    /// Sets the input of one of this machine's players, counted from 0, until it is set again.
    pub fn hold(&self, player: usize, input: G::Input) {
        if let Some(queue) = lock(&self.0.shared.board).inputs.get_mut(player) {
            queue.hold(input);
        }
    }

    /// Makes sure that `input` is used for one tick, even if another is held before that tick comes.
    /// Call it when a button goes down, so that a short tap is not lost.
    ///
    /// Taps that come faster than ticks wait their turn, up to 256 of them. Between two of the same
    /// button, the held input gets a tick, so that they count as two presses.
    pub fn tap(&self, player: usize, input: G::Input) {
        if let Some(queue) = lock(&self.0.shared.board).inputs.get_mut(player) {
            queue.tap(input);
        }
    }

    /// See [`Session::send`].
    pub fn send<M: Message>(&self, to: To, message: &M) -> Result<(), SendError> {
        self.0.act(|session, now| session.send(now, to, message))
    }

    /// The messages of one type that have come, each with its sender. It never waits for a step.
    pub fn take_messages<M: Message>(&self) -> Vec<(PeerId, M)> {
        self.0.shared.session.try_lock().map_or_default(|mut session| session.0.take_messages())
    }

    /// See [`Session::edit`].
    pub fn edit(&self, change: impl FnOnce(&mut G)) -> Result<(), EditError> {
        self.0.act(|session, _| session.edit(change))
    }

    /// See [`Session::kick`].
    pub fn kick(&self, peer: PeerId) -> bool {
        self.0.act(|session, now| session.kick(now, peer))
    }

    /// See [`Session::continue_alone`].
    pub fn continue_alone(&self) -> bool {
        self.0.act(Session::continue_alone)
    }

    /// Leaves, if the match is not over yet, and waits the moment that it takes to say goodbye.
    pub fn finish(&self) -> Summary {
        let (replays, desync_reports) = self.0.finish().unwrap_or_default();
        let result = if let Status::Ended(result) = self.status() {
            result
        } else {
            Err(SessionError::Panicked)
        };
        let seats = self.frame().map_or_default(|frame| frame.seats);
        let (last_final, stats) = self.0.act(|session, _| (session.last_final(), session.stats()));
        Summary { result, seats, last_final, stats, replays, desync_reports }
    }
}

impl<G: Simulation> Inner<G> {
    fn act<T>(&self, action: impl FnOnce(&mut Session<G>, Duration) -> T) -> T {
        let (session, now) = &mut *lock(&self.shared.session);
        _ = self.shared.waker.wake();
        action(session, *now)
    }

    fn finish(&self) -> Option<Written> {
        let (thread, written) = &mut *lock(&self.thread);
        if let Some(thread) = thread.take() {
            self.act(Session::leave);
            *written = thread.join().ok();
        }
        written.clone()
    }
}

impl<G: Simulation> Drop for Inner<G> {
    fn drop(&mut self) {
        self.finish();
    }
}
