//! One match on a server, and the door through which the router reaches it.

use super::{Commons, Deadline, ServerSetup};
use crate::net::{Arrival, ConnectionId, Datagram};
use crate::run::Record;
use crate::session::{Attendee, Hosting, Options, Refusal, Session, SessionError};
use crate::sim::{Controller, Name, Simulation, Turn};
use crate::sync::lock;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The most datagrams from one guest that wait for the room's next tick.
const MAX_WAITING: u32 = 64;

#[derive(Default)]
pub(super) struct Door {
    hall: Mutex<Hall>,
    /// When the room's next tick is due.
    pub(super) due: Deadline,
}

#[derive(Default)]
struct Hall {
    is_closed: bool,
    arrivals: Vec<Arrival>,
    /// Each with the time at which it came.
    datagrams: Vec<(Duration, Datagram)>,
    /// Each connection, and how many of those datagrams are its own.
    connections: Vec<(ConnectionId, u32)>,
}

impl Door {
    /// Lets a guest in, or hands it back if the room has closed.
    pub(super) fn enter(&self, arrival: Box<Arrival>) -> Result<(), Box<Arrival>> {
        let mut hall = lock(&self.hall);
        if hall.is_closed {
            return Err(arrival);
        }
        hall.connections.push((arrival.id, 0));
        hall.arrivals.push(*arrival);
        Ok(())
    }

    pub(super) fn post(&self, now: Duration, id: ConnectionId, datagram: Datagram) {
        let Hall { connections, datagrams, .. } = &mut *lock(&self.hall);
        if let Some((_, waiting)) =
            connections.iter_mut().find(|(known, waiting)| *known == id && *waiting < MAX_WAITING)
        {
            *waiting += 1;
            datagrams.push((now, datagram));
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        lock(&self.hall).is_closed
    }

    pub(super) fn expects(&self, id: ConnectionId) -> bool {
        lock(&self.hall).connections.iter().any(|(known, _)| *known == id)
    }
}

pub(super) fn open_session<G: Simulation>(
    setup: &ServerSetup<G>,
    hosting: Hosting<G>,
    now: Duration,
) -> Result<Session<G>, SessionError> {
    let bots = (1..=setup.bots.map_or(0, |(count, _)| count)).map(Name::of_bot);
    let (messages, record) = (setup.messages.clone(), setup.record != Record::Off);
    // The room gets an identity of its own, so that a player who has the server's key may enter.
    let options = Options { messages, record, ..Options::new(bots.map(Attendee::Player)) };
    Session::room(now, hosting, options)
}

pub(super) struct Room<G: Simulation> {
    pub(super) setup: Arc<ServerSetup<G>>,
    pub(super) commons: Arc<Commons>,
    pub(super) door: Arc<Door>,
    /// What logs and files call it. Its name is a secret of its players.
    pub(super) number: u64,
}

/// What a room has added to the server's metrics.
#[derive(Default)]
struct Counted {
    guests: u64,
    desyncs: u64,
}

impl<G: Simulation> Room<G> {
    pub(super) fn run(self, hosting: Hosting<G>) {
        let _span = tracing::info_span!("room", number = self.number).entered();
        tracing::info!(mode = %hosting.mode, rules = hosting.title, "opened");
        let (seed, mut now) = (hosting.seed, self.commons.started.elapsed());
        let opened = catch_unwind(AssertUnwindSafe(|| open_session(&self.setup, hosting, now)));
        if let Ok(Ok(mut session)) = opened {
            let mut recording = self.commons.archive.record(format!("_room-{}", self.number));
            let (count, bot) = self.setup.bots.unzip();
            let mut bots: Vec<_> = (0..count.unwrap_or(0))
                .filter_map(|nth| Some(bot?(seed ^ (nth as u64) << 32)))
                .collect();
            let mut controller = |turn: &Turn<'_, G>| bots[turn.player].input(turn);
            let mut counted = Counted::default();
            while let Some(due) = session.next_wake() {
                self.door.due.set(due.max(self.commons.started.elapsed()));
                std::thread::sleep(due.saturating_sub(self.commons.started.elapsed()));
                if catch_unwind(AssertUnwindSafe(|| {
                    self.turn(&mut session, &mut now, &mut controller)
                }))
                .is_err()
                {
                    tracing::error!("the match panicked, and is ended");
                    self.commons.metrics.rooms_crashed.add(1);
                    lock(&self.door.hall).is_closed = true;
                    session.abort(now, Refusal::Crashed);
                }
                self.commons.send(session.transmit());
                #[cfg(feature = "monitoring")]
                self.commons
                    .metrics
                    .tick_lateness
                    .observe(self.commons.started.elapsed().saturating_sub(due));
                recording.follow(&mut session);
                self.count(&mut session, &mut counted);
            }
        } else {
            self.commons.metrics.rooms_crashed.add(1);
        }
        *lock(&self.door.hall) = Hall { is_closed: true, ..Hall::default() };
        tracing::info!("closed");
    }

    fn turn(
        &self,
        session: &mut Session<G>,
        now: &mut Duration,
        controller: &mut dyn Controller<G>,
    ) {
        let (arrivals, datagrams) = {
            let mut hall = lock(&self.door.hall);
            hall.connections.iter_mut().for_each(|(_, waiting)| *waiting = 0);
            (std::mem::take(&mut hall.arrivals), std::mem::take(&mut hall.datagrams))
        };
        for (came_at, datagram) in datagrams {
            *now = came_at.max(*now);
            session.receive(*now, &datagram);
        }
        *now = self.commons.started.elapsed();
        if self.commons.is_draining.load(Ordering::Relaxed) {
            session.drain();
        }
        arrivals.into_iter().for_each(|arrival| session.admit(*now, arrival));
        session.update(*now, controller);
        session.take_notices();

        let (mut hall, connected) = (lock(&self.door.hall), session.connections());
        if hall.arrivals.is_empty() {
            hall.connections.retain(|(id, _)| connected.contains(id));
            let is_empty = session
                .roster()
                .is_none_or(|roster| roster.members().iter().all(|it| it.peer == roster.host()));
            if is_empty || self.commons.is_stopping.load(Ordering::Relaxed) {
                hall.is_closed = true;
                session.leave(*now);
            }
        }
    }

    fn count(&self, session: &mut Session<G>, counted: &mut Counted) {
        session.take_refusals().for_each(|it| lock(&self.commons.metrics.refusals).count(it));
        let (guests, desyncs) = (session.connections().len() as u64, session.stats().desyncs);
        if (guests, desyncs) != (counted.guests, counted.desyncs) {
            self.commons.metrics.guests.replace_share(counted.guests, guests);
            self.commons.metrics.desyncs.replace_share(counted.desyncs, desyncs);
            *counted = Counted { guests, desyncs };
        }
    }
}
