//! A running match, as the program sees it.

use super::recording::Recording;
use super::runner::{Board, Runner, Shared, Written};
use super::{Record, Setup, StartError, socket};
use crate::net::{DEFAULT_PORT, Invite};
use crate::netsim::{Line, Profile};
use crate::session::{
    Closure, Destination, EditError, Hosting, Message, Options, RoomChoice, SendError, Session,
    SessionError, Status, To,
};
use crate::sim::{PeerId, Seat, Simulation, Tick};
use crate::state::{Checksum, State};
use crate::sync::lock;
use crate::view::{Frame, NetworkStats, Notice};
use mio::{Interest, Poll, Token, Waker};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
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
    people: usize,
    _identity_lock: Option<std::fs::File>,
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
    pub fn offline(hosting: Hosting<G>, setup: Setup<G>) -> Result<Self, StartError> {
        Self::start(
            setup,
            None,
            Box::new(|options| Session::offline(Duration::ZERO, hosting, options)),
        )
    }

    /// Starts a match that others may join.
    pub fn host(hosting: Hosting<G>, setup: Setup<G>) -> Result<Self, StartError> {
        let (socket, address) = socket::bind(setup.bind, setup.port.unwrap_or(DEFAULT_PORT))?;
        let invite = Invite { code: hosting.code.clone(), ..socket::reachable(address).into() };
        Self::start(
            setup,
            Some((socket, address, invite)),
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
        let destination = Destination {
            fingerprint: invite.fingerprint,
            room,
            ..Destination::new(addresses, invite.code.clone())
        };
        let (socket, address) = socket::bind(setup.bind, setup.port.unwrap_or(0))?;
        let own_invite = Invite { code: invite.code.clone(), ..socket::reachable(address).into() };
        Self::start(
            setup,
            Some((socket, address, own_invite)),
            Box::new(|options| Session::join(Duration::ZERO, destination, options)),
        )
    }

    fn start(
        setup: Setup<G>,
        socket: Option<(UdpSocket, SocketAddr, Invite)>,
        start: Start<'_, G>,
    ) -> Result<Self, StartError> {
        let Setup {
            options, record, desync_folder, link, leave_after, bots, identity_lock, ..
        } = setup;
        Recording::check(&record)?;
        let people = bots.iter().filter(|bot| bot.is_none()).count();
        let fingerprint = Some(options.identity.fingerprint());
        let invite = socket.as_ref().map(|(.., invite)| Invite { fingerprint, ..invite.clone() });
        let session = start(Options { record: record != Record::Off, ..options })?;
        let board = Board {
            status: session.status(Duration::ZERO),
            is_host: session.is_host(),
            frame: None,
            notices: Default::default(),
            inputs: vec![(State::zero(), None); bots.len()],
        };
        let spawn = || {
            let poll = Poll::new()?;
            let waker = Waker::new(poll.registry(), Token(0))?;
            let watch = |(socket, address, _): (UdpSocket, _, _)| {
                socket.set_nonblocking(true)?;
                let mut socket = mio::net::UdpSocket::from_std(socket);
                poll.registry()
                    .register(&mut socket, Token(1), Interest::READABLE)
                    .map(|()| (socket, address))
            };
            let shared = Arc::new(Shared {
                session: Mutex::new((session, Duration::ZERO)),
                board: Mutex::new(board),
                waker,
            });
            let runner = Runner {
                shared: shared.clone(),
                started: Instant::now(),
                socket: socket.map(watch).transpose()?,
                poll,
                line: Line::new(
                    &link.unwrap_or(Profile::DIRECT),
                    u64::from_le_bytes(crate::net::random()),
                ),
                bots,
                leave_after,
                recording: Recording::new(
                    record,
                    String::new(),
                    Arc::new(AtomicU64::new(u64::MAX)),
                ),
                desync_folder,
            };
            std::thread::Builder::new()
                .name("match".to_owned())
                .spawn(|| runner.run())
                .map(|thread| (shared, thread))
        };
        let (shared, thread) = spawn().map_err(StartError::Thread)?;
        Ok(Self(Arc::new(Inner {
            shared,
            thread: Mutex::new((Some(thread), None)),
            invite,
            people,
            _identity_lock: identity_lock,
        })))
    }

    /// What others join with, while this peer hosts. Its address is this machine's on its own network.
    pub fn invite(&self) -> Option<&Invite> {
        self.0.invite.as_ref().filter(|_| lock(&self.0.shared.board).is_host)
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
        if let Some((held, _)) = lock(&self.0.shared.board).inputs.get_mut(player) {
            *held = input;
        }
    }

    /// Makes sure that `input` is used for one tick, even if another is held before that tick comes.
    /// Call it when a button goes down, so that a short tap is not lost.
    pub fn tap(&self, player: usize, input: G::Input) {
        if let Some((_, once)) = lock(&self.0.shared.board).inputs.get_mut(player) {
            *once = Some(input);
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
