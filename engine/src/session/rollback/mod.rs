//! Input prediction and rollback scheduling, on ggrs. Nothing outside this folder names it.
//!
//! Left to its own protocol, ggrs cannot take a late joiner, and a leaving player or a malformed
//! message can panic it. So its protocol ends here, in a socket that is fed from our input log. A
//! session is then purely local and cheap, and no peer's bytes ever reach its decoder.

mod limits;
mod socket;
mod sync_test;

pub use sync_test::{SyncFailure, sync_test};

use super::clock::rollback_window_ticks;
use super::replica::Log;
use crate::sim::{Entries, Entry, Lanes, Layout, MAX_SEATS, Seat, Simulation, Tick};
use crate::state::List;
use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use socket::LogSocket;
use std::marker::PhantomData;
use std::time::Duration;

/// ggrs's work on each input grows with its window. So a session has one just wide enough, and is
/// replaced when that is too narrow, or when it has lasted this long and a narrower might do.
const MAX_SESSION_TICKS: u64 = 512;
const SPARE_WINDOW_TICKS: u64 = 2;
const NEVER: Duration = Duration::from_secs(1 << 32);

/// States stay in our own ring, so ggrs saves nothing but the frame number.
struct Config<G>(PhantomData<G>);

impl<G: Simulation> ggrs::Config for Config<G> {
    type Input = GgrsEntry<G>;
    type InputPredictor = Self;
    type State = ();
    type Address = Seat;
}

impl<G: Simulation> ggrs::InputPredictor<GgrsEntry<G>> for Config<G> {
    fn predict(previous: GgrsEntry<G>) -> GgrsEntry<G> {
        GgrsEntry(previous.0.guess_next::<G>())
    }
}

#[derive(Clone)]
struct GgrsEntry<G: Simulation>(Entry<G::Input>);

impl<G: Simulation> Copy for GgrsEntry<G> {}

impl<G: Simulation> Default for GgrsEntry<G> {
    fn default() -> Self {
        Self(Entry::Empty)
    }
}

impl<G: Simulation> PartialEq for GgrsEntry<G> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<G: Simulation> Serialize for GgrsEntry<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lanes =
            if let Entry::Input(input) = &self.0 { Layout::flatten(input) } else { Lanes::new() };
        (self.0.kind(), lanes).serialize(serializer)
    }
}

impl<'de, G: Simulation> Deserialize<'de> for GgrsEntry<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (kind, lanes): (u8, Lanes) = Deserialize::deserialize(deserializer)?;
        let entry = Entry::of_kind(kind, || Layout::of::<G::Input>().build(&lanes));
        entry.map(Self).map_err(serde::de::Error::custom)
    }
}

pub(super) type Seats = List<Seat, MAX_SEATS>;

/// A ggrs session whose remote players are the other peers' seats. It lasts until those change.
/// The one local player that ggrs insists on comes after them, and does nothing.
pub(super) struct Rollback<G: Simulation> {
    session: P2PSession<Config<G>>,
    socket: LogSocket,
    /// The tick that frame 0 leads to. It is already final, and gives ggrs something to guess from.
    first_tick: Tick,
    window_ticks: u64,
    seats: Seats,
    /// For each of them, the tick and the bytes of the last entry given to ggrs.
    fed: Vec<(Tick, Vec<u8>)>,
}

impl<G: Simulation> Rollback<G> {
    /// A session that can predict at least `depth_ticks` past the entries that it has.
    pub(super) fn new(
        final_tick: Tick,
        entries: &Entries<G>,
        seats: Seats,
        depth_ticks: u64,
    ) -> Self {
        let window_ticks = (depth_ticks + SPARE_WINDOW_TICKS).min(rollback_window_ticks::<G>());
        let socket = LogSocket::new(seats.len() + 1);
        let mut session =
            Self::build(&seats, window_ticks, socket.clone()).expect("the settings are valid");
        while session.current_state() != SessionState::Running {
            session.poll_remote_clients();
        }
        socket.stop_listening();
        let feed_first = |&seat: &Seat| {
            let mut bytes = Vec::new();
            socket.feed(seat, 0, &mut bytes, &GgrsEntry::<G>(entries[seat.index()]));
            (final_tick, bytes)
        };
        let fed = seats.iter().map(feed_first).collect();
        Self { session, socket, first_tick: final_tick, window_ticks, seats, fed }
    }

    fn build(
        seats: &[Seat],
        window_ticks: u64,
        socket: LogSocket,
    ) -> Result<P2PSession<Config<G>>, ggrs::GgrsError> {
        let mut builder = SessionBuilder::new()
            .with_num_players(seats.len() + 1)?
            // It counts the last confirmed frame as part of its window.
            .with_max_prediction_window(window_ticks as usize + 1)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER)
            .add_player(PlayerType::Local, seats.len())?;
        for (player, &seat) in seats.iter().enumerate() {
            builder = builder.add_player(PlayerType::Remote(seat), player)?;
        }
        builder.start_p2p_session(socket)
    }

    /// The tick that the next frame leads to.
    fn next_tick(&self) -> Tick {
        self.first_tick + self.session.current_frame() as u64
    }

    /// Whether the session is for these seats, has kept up with the final ticks, and may go on.
    pub(super) fn continues(&self, final_tick: Tick, seats: &Seats, depth_ticks: u64) -> bool {
        self.seats == *seats
            && depth_ticks.min(rollback_window_ticks::<G>()) <= self.window_ticks
            && self.next_tick() > final_tick
            && final_tick.since(self.first_tick) < MAX_SESSION_TICKS
    }

    /// Advances to `target`, or to the edge of the window. `plan` receives each tick to step or to
    /// step again, with the entry that ggrs has or guesses for each of its seats.
    pub(super) fn advance_to(
        &mut self,
        target: Tick,
        log: &Log<G>,
        mut plan: impl FnMut(Tick, &dyn Fn(Seat) -> Option<Entry<G::Input>>),
    ) {
        while self.next_tick() <= target {
            let next_tick = self.next_tick();
            // ggrs takes each frame once, and none past the current one.
            for (&seat, (fed_tick, last)) in self.seats.iter().zip(&mut self.fed) {
                while *fed_tick < next_tick
                    && let Some(entry) = log.entry(seat, *fed_tick + 1)
                {
                    *fed_tick += 1;
                    let frame = fed_tick.since(self.first_tick) as i32;
                    self.socket.feed(seat, frame, last, &GgrsEntry::<G>(entry));
                }
            }
            self.session
                .add_local_input(self.seats.len(), GgrsEntry::default())
                .expect("it is local");
            let mut tick = next_tick;
            for request in self.session.advance_frame().expect("the session runs and has its input")
            {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(()), None),
                    GgrsRequest::LoadGameState { frame, .. } => {
                        tick = self.first_tick + frame as u64
                    }
                    GgrsRequest::AdvanceFrame { inputs } => {
                        plan(tick, &|seat| {
                            Some(inputs[self.seats.iter().position(|&ours| ours == seat)?].0.0)
                        });
                        tick += 1;
                    }
                }
            }
            self.session.events();
            if self.next_tick() == next_tick {
                return;
            }
        }
    }
}
