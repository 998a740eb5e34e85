//! Sessions joined by simulated lines.

use super::referee::{Referee, Testimony};
use super::{Line, Profile, Violation};
use crate::math::Rng;
use crate::net::{Code, Datagram, MAX_DATAGRAM_BYTES};
use crate::session::{Destination, Hosting, Options, Recorded, Session, Status};
use crate::sim::{Controller, Simulation};
use crate::view::{Frame, Notice};
use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

/// How many datagrams wait for a frozen process, as in a socket's buffer.
const SOCKET_BUFFER: usize = 256;
const MAX_NOTICES: usize = 1 << 16;

/// One process on a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(pub(super) u32);

/// Which way a blackout works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Nothing gets out.
    Up,
    /// Nothing gets in.
    Down,
    /// Neither.
    Both,
}

/// Any number of sessions, their connections and one virtual clock.
///
/// A referee watches them all the while: see [`violation`](Self::violation).
///
/// ```
/// # use truestep::{Simulation, State, Step};
/// # #[derive(Clone, State)] struct Sum(u32);
/// # impl Simulation for Sum {
/// #     const NAME: &str = "sum"; const SEATS: usize = 2;
/// #     type Rules = (); type Input = u8; type Event = (); type Scratch = ();
/// #     fn new(_: &(), _: u64) -> Self { Self(0) }
/// #     fn step(&mut self, step: &mut Step<'_, Self>) { self.0 += u32::from(step.entries[1].input()) }
/// # }
/// use truestep::RandomInputs;
/// use truestep::netsim::{Network, Profile};
/// use truestep::session::{Hosting, Options};
///
/// let player = || Options::player(Default::default());
/// let mut network = Network::<Sum>::new(7);
/// let host = network.host(Hosting::new((), 0), player(), RandomInputs::new(1));
/// let guest = network.join(host, &Profile::AWFUL, player(), RandomInputs::new(2));
/// network.run_for_ms(10_000);
/// assert!(network.frame(guest).final_state().0 > 0);
/// assert_eq!(network.violation(), None);
/// ```
pub struct Network<G: Simulation> {
    now: Duration,
    rng: Rng,
    processes: BTreeMap<Node, Process<G>>,
    addresses_used: u32,
    pub(super) referee: Referee,
}

struct Process<G: Simulation> {
    session: Session<G>,
    controller: Box<dyn Controller<G>>,
    code: Option<Code>,
    address: SocketAddr,
    line: Line,
    inbox: VecDeque<Datagram>,
    frozen_until: Duration,
    /// When the session is next due, in the network's time.
    wake: Option<Duration>,
    replays: Vec<Vec<u8>>,
    notices: VecDeque<Notice<G::Event>>,
}

impl<G: Simulation> Network<G> {
    /// An empty network, on which every chance follows from `seed`.
    pub fn new(seed: u64) -> Self {
        let processes = BTreeMap::new();
        Self {
            now: Duration::ZERO,
            rng: Rng::new(seed),
            processes,
            addresses_used: 0,
            referee: Referee::default(),
        }
    }

    /// The virtual time since the start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Starts a host, whose own side of each link is perfect.
    ///
    /// # Panics
    /// If the rules or the options are refused.
    pub fn host(
        &mut self,
        hosting: Hosting<G>,
        options: Options,
        controller: impl Controller<G> + 'static,
    ) -> Node {
        let code = hosting.code.clone();
        let start = |now| Session::host(now, hosting, options).expect("the match can be hosted");
        self.add(&Profile::DIRECT, code, start, controller)
    }

    /// Starts a guest with an invite from `host`.
    ///
    /// # Panics
    /// If the options are refused.
    pub fn join(
        &mut self,
        host: Node,
        profile: &Profile,
        options: Options,
        controller: impl Controller<G> + 'static,
    ) -> Node {
        self.dial(self.destination(host), profile, options, controller)
    }

    /// Like [`join`](Self::join), with any address and code.
    pub fn dial(
        &mut self,
        to: Destination,
        profile: &Profile,
        options: Options,
        controller: impl Controller<G> + 'static,
    ) -> Node {
        let code = to.code.clone();
        self.add(
            profile,
            code,
            |now| Session::join(now, to, options).expect("the options are valid"),
            controller,
        )
    }

    /// What an invite from `node` says.
    pub fn destination(&self, node: Node) -> Destination {
        let process = &self.processes[&node];
        Destination::new([process.address], process.code.clone())
    }

    fn add(
        &mut self,
        profile: &Profile,
        code: Option<Code>,
        start: impl FnOnce(Duration) -> Session<G>,
        controller: impl Controller<G> + 'static,
    ) -> Node {
        let (address, line) = (self.new_address(), Line::new(profile, self.rng.next_u64()));
        let process = Process {
            session: start(line.local_time(self.now)),
            controller: Box::new(controller),
            code,
            address,
            line,
            inbox: VecDeque::new(),
            frozen_until: self.now,
            wake: Some(self.now),
            replays: Vec::new(),
            notices: VecDeque::new(),
        };
        let node = Node(self.addresses_used);
        self.processes.insert(node, process);
        node
    }

    fn new_address(&mut self) -> SocketAddr {
        self.addresses_used += 1;
        (Ipv4Addr::from_bits(0x0a00_0000 + self.addresses_used), 3000).into()
    }

    fn process(&mut self, node: Node) -> &mut Process<G> {
        self.processes.get_mut(&node).expect("the node has not been removed")
    }

    /// The nodes that have not been removed.
    pub fn nodes(&self) -> Vec<Node> {
        self.processes.keys().copied().collect()
    }

    /// A node's session. Like every method that takes a node, it panics if that was removed.
    pub fn session(&self, node: Node) -> &Session<G> {
        &self.processes[&node].session
    }

    /// Calls on a node's session, with the time on that node's own clock.
    pub fn act<T>(&mut self, node: Node, action: impl FnOnce(&mut Session<G>, Duration) -> T) -> T {
        let now = self.now;
        let process = self.process(node);
        process.wake = Some(now);
        action(&mut process.session, process.line.local_time(now))
    }

    /// Where a node's session stands.
    pub fn status(&self, node: Node) -> Status {
        self.session(node).status(self.processes[&node].line.local_time(self.now))
    }

    /// What a node would draw now. It panics if the node is not in the match yet.
    pub fn frame(&self, node: Node) -> Frame<G> {
        let now = self.processes[&node].line.local_time(self.now);
        self.session(node).frame(now).expect("the node is in the match")
    }

    /// A node's news of events since the last call.
    pub fn take_notices(&mut self, node: Node) -> Vec<Notice<G::Event>> {
        self.process(node).notices.drain(..).collect()
    }

    /// What a node has recorded so far.
    pub fn replays(&self, node: Node) -> &[Vec<u8>] {
        &self.processes[&node].replays
    }

    /// The first broken promise that the referee has seen.
    pub fn violation(&self) -> Option<&Violation> {
        self.referee.violation.as_ref()
    }

    /// Kills a node without a word, has its replays checked, and returns them.
    pub fn remove(&mut self, node: Node) -> Vec<Vec<u8>> {
        let is_closed = matches!(self.status(node), Status::Ended(_));
        self.process(node).keep_recorded();
        let replays = self.processes.remove(&node).map_or_default(|process| process.replays);
        self.referee.dismiss::<G>(node, &replays, is_closed);
        replays
    }

    /// Suspends a node's process. Datagrams wait for it.
    pub fn freeze(&mut self, node: Node, duration: Duration) {
        self.process(node).frozen_until = self.now + duration;
    }

    /// Loses all of a node's datagrams for a while.
    pub fn blackout(&mut self, node: Node, direction: Direction, duration: Duration) {
        let until = self.now + duration;
        let Line { up, down, .. } = &mut self.process(node).line;
        for (pipe, spared) in [(up, Direction::Down), (down, Direction::Up)] {
            if direction != spared {
                pipe.dark_until = until;
            }
        }
    }

    /// Gives a node another address, as when a phone leaves Wi-Fi.
    pub fn move_address(&mut self, node: Node) {
        self.process(node).address = self.new_address();
    }

    /// Changes a guest's next final state, before its checksum is taken.
    pub fn corrupt(&mut self, node: Node, change: impl FnOnce(&mut G) + Send + 'static) {
        self.referee.excuse(node);
        self.process(node).session.sabotage(Box::new(change));
    }

    /// Delivers any bytes to a node, as if from `datagram`'s address.
    pub fn inject(&mut self, node: Node, datagram: Datagram) {
        self.process(node).inbox.push_back(datagram);
    }

    /// Lets time pass.
    pub fn run_for_ms(&mut self, milliseconds: u64) {
        let end = self.now + Duration::from_millis(milliseconds);
        while let Some((due, node)) = self.next_due().filter(|(due, _)| *due <= end) {
            self.now = self.now.max(due);
            self.serve(node);
        }
        self.now = end;
    }

    /// Lets time pass until `is_done`, and returns how long that took; `None` after `limit_ms`.
    pub fn run_until(
        &mut self,
        limit_ms: u64,
        mut is_done: impl FnMut(&mut Self) -> bool,
    ) -> Option<Duration> {
        let started = self.now;
        while !is_done(self) {
            (self.now - started < Duration::from_millis(limit_ms)).then(|| self.run_for_ms(4))?;
        }
        Some(self.now - started)
    }

    fn next_due(&self) -> Option<(Duration, Node)> {
        self.processes.iter().filter_map(|(&node, process)| Some((process.next_due()?, node))).min()
    }

    fn serve(&mut self, node: Node) {
        let now = self.now;
        let process = self.processes.get_mut(&node).expect("it is due");
        while let Some(datagram) = process.line.down.take_arrived(now) {
            if process.inbox.len() < SOCKET_BUFFER {
                process.inbox.push_back(datagram);
            }
        }
        if now >= process.frozen_until
            && (!process.inbox.is_empty() || process.wake.is_some_and(|wake| wake <= now))
        {
            let notices = process.run(now);
            self.referee.hear(
                node,
                Testimony::of(&process.session, &notices, self.referee.heard_through(node)),
            );
            process.notices.extend(notices);
            process.notices.retain_back(MAX_NOTICES);
        }
        let from = process.address;
        while let Some(Datagram { address, bytes }) = self.process(node).line.up.take_arrived(now) {
            assert!(
                bytes.len() <= MAX_DATAGRAM_BYTES,
                "a datagram of {} bytes was sent",
                bytes.len()
            );
            if let Some(receiver) =
                self.processes.values_mut().find(|process| process.address == address)
            {
                receiver.line.down.send(now, Datagram { address: from, bytes });
            }
        }
    }
}

impl<G: Simulation> Process<G> {
    fn next_due(&self) -> Option<Duration> {
        let own = if self.inbox.is_empty() { self.wake } else { Some(Duration::ZERO) };
        let own = own.map(|due| due.max(self.frozen_until));
        [own, self.line.up.next_arrival(), self.line.down.next_arrival()]
            .into_iter()
            .flatten()
            .min()
    }

    fn run(&mut self, now: Duration) -> Vec<Notice<G::Event>> {
        let local_now = self.line.local_time(now);
        self.inbox.drain(..).for_each(|datagram| self.session.receive(local_now, &datagram));
        self.session.update(local_now, &mut *self.controller);
        self.session.transmit().for_each(|datagram| self.line.up.send(now, datagram));
        // Work takes time, and a session with much to catch up on must not stop the clock.
        self.wake = self
            .session
            .next_wake()
            .map(|wake| self.line.real_time(wake).max(now + Duration::from_micros(50)));
        self.keep_recorded();
        self.session.take_notices()
    }

    fn keep_recorded(&mut self) {
        for Recorded { part, bytes, .. } in self.session.take_recorded() {
            self.replays.resize_with(self.replays.len().max(part as usize + 1), Vec::new);
            self.replays[part as usize].extend(bytes);
        }
    }
}
