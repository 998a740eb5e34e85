//! The thread that drives one session from a socket and the clock.

use super::inputs::InputQueue;
use super::lease::Lease;
use super::recording::{Archive, Recording};
use super::refusals::Refusals;
use super::report;
use super::socket::{READ_BYTES, Socket};
use super::waiter::Waiter;
use crate::net::Fingerprint;
use crate::netsim::Line;
use crate::session::{Session, SessionError, Status};
use crate::sim::{Controller, Simulation, Turn};
use crate::state::State;
use crate::sync::lock;
use crate::view::{Frame, Notice};
use mio::Waker;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// However much is waiting, the session gets its turn after this many reads.
const READS_PER_TURN: usize = 256;
const MAX_NOTICES: usize = 1 << 14;

/// What the thread and the program both reach.
pub(super) struct Shared<G: Simulation> {
    /// With the time of its last call, which calls from the program reuse.
    pub(super) session: Mutex<(Session<G>, Duration)>,
    /// Apart from the session, so that drawing never waits for a step.
    pub(super) board: Mutex<Board<G>>,
    pub(super) waker: Waker,
    pub(super) archive: Archive,
}

pub(super) struct Board<G: Simulation> {
    pub(super) status: Status,
    pub(super) is_host: bool,
    pub(super) host_fingerprint: Option<Fingerprint>,
    pub(super) opened_room: bool,
    pub(super) frame: Option<(Frame<G>, Instant)>,
    pub(super) notices: VecDeque<Notice<G::Event>>,
    /// For each player.
    pub(super) inputs: Vec<InputQueue<G::Input>>,
}

pub(super) struct Runner<G: Simulation> {
    pub(super) shared: Arc<Shared<G>>,
    pub(super) started: Instant,
    pub(super) waiter: Waiter,
    pub(super) socket: Option<Socket>,
    pub(super) line: Line,
    pub(super) bots: Vec<Option<Box<dyn Controller<G>>>>,
    pub(super) leave_after: Option<Duration>,
    pub(super) recording: Recording,
    pub(super) desync_folder: Option<PathBuf>,
    pub(super) refusals: Refusals,
    pub(super) lease: Option<Lease>,
}

/// The files that a run left: replays, and desync reports.
pub(super) type Written = (Vec<PathBuf>, Vec<PathBuf>);

impl<G: Simulation> Runner<G> {
    pub(super) fn run(mut self) -> Written {
        let (mut buffer, mut reports) = (vec![0; READ_BYTES], Vec::new());
        loop {
            let is_backlogged = self.read_socket(&mut buffer);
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
            if !is_backlogged {
                self.waiter.wait_until(self.started + wake);
            }
        }
        self.give_up_seat();
        self.shared.archive.finish();
        (
            self.recording.paths(),
            reports.into_iter().filter_map(|thread| thread.join().ok()?).collect(),
        )
    }

    /// Frees the identity for any match, unless the host may still hold its seat.
    fn give_up_seat(&mut self) {
        let (session, now) = &*lock(&self.shared.session);
        let is_held = matches!(
            session.status(*now),
            Status::Ended(Err(SessionError::Lost | SessionError::Panicked))
        );
        if let Some(mut lease) = self.lease.take().filter(|_| !is_held) {
            lease.leave(session.peer().is_some());
        }
    }

    /// Says whether more may be waiting.
    fn read_socket(&mut self, buffer: &mut [u8]) -> bool {
        let Some(socket) = &self.socket else { return false };
        let mut take = |datagram| self.line.down.send(self.started.elapsed(), datagram);
        (0..READS_PER_TURN).all(|_| {
            self.waiter.read(|| socket.receive(buffer).map(|read| read.for_each(&mut take))).is_ok()
        })
    }

    fn write_socket(&mut self) {
        while let Some(datagram) = self.line.up.take_arrived(self.started.elapsed()) {
            self.socket.iter().for_each(|socket| socket.send(&datagram));
        }
    }

    /// After a panic, ends the session and keeps its replays.
    fn salvage(&mut self) -> Option<Duration> {
        let (session, _) = &mut *lock(&self.shared.session);
        session.end(Err(SessionError::Panicked));
        self.recording.follow(session);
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
            _ => lock(board).inputs.get_mut(turn.player).map_or_else(State::zero, InputQueue::next),
        });
        session.transmit().for_each(|datagram| self.line.up.send(real_now, datagram));
        self.recording.follow(session);
        session.take_refusals().for_each(|reason| self.refusals.count(reason));
        self.refusals.log(real_now);

        let (frame, mut board) = (session.frame(*now), lock(board));
        (board.status, board.is_host, board.frame) =
            (session.status(*now), session.is_host(), frame.map(|frame| (frame, moment)));
        (board.host_fingerprint, board.opened_room) =
            (session.host_fingerprint(), session.opened_room());
        if matches!(board.status, Status::Reconnecting { .. }) {
            board.inputs.iter_mut().for_each(InputQueue::forget_stale_taps);
        }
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
