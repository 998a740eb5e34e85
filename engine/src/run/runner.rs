//! The thread that drives one session from a socket and the clock.

use super::recording::Recording;
use super::{report, socket};
use crate::netsim::Line;
use crate::session::{Session, SessionError, Status};
use crate::sim::{Controller, Simulation, Turn};
use crate::state::State;
use crate::sync::lock;
use crate::view::{Frame, Notice};
use mio::net::UdpSocket;
use mio::{Events, Poll, Waker};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// However many datagrams are waiting, the session gets its turn after this many.
const READS_PER_TURN: usize = 256;
const MAX_NOTICES: usize = 1 << 14;

/// What the thread and the program both reach.
pub(super) struct Shared<G: Simulation> {
    /// With the time of its last call, which calls from the program reuse.
    pub(super) session: Mutex<(Session<G>, Duration)>,
    /// Apart from the session, so that drawing never waits for a step.
    pub(super) board: Mutex<Board<G>>,
    pub(super) waker: Waker,
}

pub(super) struct Board<G: Simulation> {
    pub(super) status: Status,
    pub(super) is_host: bool,
    pub(super) frame: Option<(Frame<G>, Instant)>,
    pub(super) notices: VecDeque<Notice<G::Event>>,
    /// For each player: the input held, and one to use once before it.
    pub(super) inputs: Vec<(G::Input, Option<G::Input>)>,
}

pub(super) struct Runner<G: Simulation> {
    pub(super) shared: Arc<Shared<G>>,
    pub(super) started: Instant,
    pub(super) poll: Poll,
    pub(super) socket: Option<(UdpSocket, SocketAddr)>,
    pub(super) line: Line,
    pub(super) bots: Vec<Option<Box<dyn Controller<G>>>>,
    pub(super) leave_after: Option<Duration>,
    pub(super) recording: Recording,
    pub(super) desync_folder: Option<PathBuf>,
}

/// The files that a run left: replays, and desync reports.
pub(super) type Written = (Vec<PathBuf>, Vec<PathBuf>);

impl<G: Simulation> Runner<G> {
    pub(super) fn run(mut self) -> Written {
        let (mut events, mut reports) = (Events::with_capacity(4), Vec::new());
        loop {
            let is_backlogged = self.read_socket();
            let wake =
                catch_unwind(AssertUnwindSafe(|| self.turn())).unwrap_or_else(|_| self.salvage());
            for report in lock(&self.shared.session).0.take_reports() {
                // Dumping a large state takes longer than a tick.
                reports.extend(
                    self.desync_folder
                        .clone()
                        .map(|folder| std::thread::spawn(move || save_report(&report, &folder))),
                );
            }
            self.write_socket();
            let wakes =
                [wake, self.line.up.next_arrival(), wake.and(self.line.down.next_arrival())];
            let Some(wake) = wakes.into_iter().flatten().min() else { break };
            let timeout = if is_backlogged {
                Duration::ZERO
            } else {
                wake.saturating_sub(self.started.elapsed())
            };
            // A signal interrupts it, which is as good as a timeout.
            _ = self.poll.poll(&mut events, Some(timeout));
        }
        (
            self.recording.paths,
            reports.into_iter().filter_map(|thread| thread.join().ok()?).collect(),
        )
    }

    /// Says whether more may be waiting.
    fn read_socket(&mut self) -> bool {
        let Some((socket, _)) = &self.socket else { return false };
        (0..READS_PER_TURN).all(|_| {
            let read = socket::read(|buffer| socket.recv_from(buffer));
            read.map(|datagram| {
                datagram.map(|datagram| self.line.down.send(self.started.elapsed(), datagram))
            })
            .is_ok()
        })
    }

    fn write_socket(&mut self) {
        while let Some(datagram) = self.line.up.take_arrived(self.started.elapsed()) {
            if let Some((socket, local)) = &self.socket {
                // A datagram that cannot be sent is lost, like any other.
                _ = socket.send_to(&datagram.bytes, socket::outgoing(*local, datagram.address));
            }
        }
    }

    /// After a panic, ends the session and keeps its replays.
    fn salvage(&mut self) -> Option<Duration> {
        let (session, _) = &mut *lock(&self.shared.session);
        session.end(Err(SessionError::Panicked));
        self.recording.append(session.take_recorded());
        None
    }

    /// Gives the session its turn, and returns when it wants the next.
    fn turn(&mut self) -> Option<Duration> {
        let Shared { session, board, .. } = &*self.shared;
        let (session, now) = &mut *lock(session);
        let (moment, bots) = (Instant::now(), &mut self.bots);
        let real_now = moment - self.started;
        *now = self.line.local_time(real_now);
        while let Some(datagram) = self.line.down.take_arrived(real_now) {
            session.receive(*now, &datagram);
        }
        if self.leave_after.take_if(|after| real_now >= *after).is_some() {
            session.leave(*now);
        }
        session.update(*now, &mut |turn: &Turn<'_, G>| match bots.get_mut(turn.player) {
            Some(Some(bot)) => bot.input(turn),
            _ => lock(board)
                .inputs
                .get_mut(turn.player)
                .map_or_else(State::zero, |(held, once)| once.take().unwrap_or(*held)),
        });
        session.transmit().for_each(|datagram| self.line.up.send(real_now, datagram));
        self.recording.append(session.take_recorded());

        let (frame, mut board) = (session.frame(*now), lock(board));
        (board.status, board.is_host, board.frame) =
            (session.status(*now), session.is_host(), frame.map(|frame| (frame, moment)));
        board.notices.extend(session.take_notices());
        board.notices.retain_back(MAX_NOTICES);
        session.next_wake().map(|wake| self.line.real_time(wake))
    }
}

fn save_report<G: Simulation>(
    report: &crate::session::DesyncReport<G>,
    folder: &std::path::Path,
) -> Option<PathBuf> {
    let saved = report::save(report, folder);
    match &saved {
        Ok(path) => {
            tracing::warn!("the desync at tick {} is described in {}", report.tick, path.display())
        }
        Err(error) => tracing::warn!("no desync report was written: {error}"),
    }
    saved.ok()
}
