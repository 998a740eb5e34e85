//! Finding non-determinism on one machine, before it becomes a desync between two.

use super::limits::Limits;
use super::{Config, GgrsEntry};
use crate::math::take_saturation;
use crate::session::queue::TickQueue;
use crate::sim::{
    self, Controller, Entries, Entry, Seat, Simulation, Tick, Turn, decode_state, hash_of,
};
use crate::state::{self, Difference, Image, checksum};
use ggrs::{GgrsRequest, PlayerType, SessionBuilder, SyncTestSession};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

/// How many ticks are rolled back before each new one.
const DEPTH_TICKS: usize = 7;

/// What a tick gave the first time.
struct Original<G> {
    state: G,
    bytes: Vec<u8>,
    events_hash: u64,
}

/// What [`sync_test`] found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SyncFailure {
    /// The same state and entries gave another result the second time.
    #[error("tick {tick} came out differently when it was stepped again: {first_difference}")]
    Differs {
        /// The first tick that did.
        tick: Tick,
        /// The first field that differs, with the original value first.
        first_difference: Box<Difference>,
    },
    /// A state that the game reached would be refused by a joiner.
    #[error("the state at tick {tick} does not survive being sent, as {reason}")]
    Unsendable {
        /// The state's tick.
        tick: Tick,
        /// Why it was refused.
        reason: String,
    },
    /// A number ran into the limit of its range. That is deterministic, but seldom meant.
    #[error("a number saturated, or was divided by zero, in tick {tick}, at {place}")]
    Saturated {
        /// The first tick in which one did.
        tick: Tick,
        /// The operation in the source.
        place: &'static Location<'static>,
    },
    /// A number in the state is at the limit of its range, where none was when the match began.
    #[error(
        "{field} saturated in tick {tick}, as the result of Fx::from_int does past 32,767. If the limit stands for \"none\", use an Option"
    )]
    AtLimit {
        /// The first tick in which one was.
        tick: Tick,
        /// Its path in the state.
        field: String,
    },
    /// The state came out the same the second time, but the events did not.
    #[error("tick {tick} gave other events when it was stepped again")]
    EventsDiffer {
        /// The first tick that did.
        tick: Tick,
    },
    /// The step panicked.
    #[error("the step panicked in tick {tick}")]
    Panicked {
        /// The tick.
        tick: Tick,
    },
}

/// Plays `ticks` with every seat taken, rolling back on every tick, and compares the results.
///
/// Each state is saved as bytes and restored from them, and each rollback gets new scratch memory.
/// Saturation is watched for in builds with debug assertions.
///
/// It cannot see what stays the same for the life of a process, such as the order of a static hash
/// map. The `sync-test` command also repeats the match in other processes, which does.
pub fn sync_test<G: Simulation>(
    rules: &G::Rules,
    seed: u64,
    ticks: u64,
    controller: &mut dyn Controller<G>,
) -> Result<(), SyncFailure> {
    let mut session = start::<G>().expect("the settings are valid");
    let (mut tick, mut state) = (Tick(0), G::new(rules, seed));
    let (mut scratch, mut events) = (G::Scratch::default(), Vec::new());
    let limits = Limits::at_start(&state);
    // Tick T is at T + 1.
    let mut originals = TickQueue::<Original<G>>::after(Tick(0));
    for next in Tick(0).through(Tick(ticks)) {
        for seat in Seat::all(G::SEATS) {
            let turn = Turn { seat, player: seat.index(), tick: next, state: &state, rules };
            let entry =
                if next.0 == 1 { Entry::Joined } else { Entry::Input(controller.input(&turn)) };
            session.add_local_input(seat.index(), GgrsEntry(entry)).expect("every seat is local");
        }
        for request in
            session.advance_frame().expect("a mismatch ends the test before ggrs sees it")
        {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    if tick == originals.last_tick() {
                        if let Some(field) = limits.newly_reached(&state) {
                            return Err(SyncFailure::AtLimit { tick, field });
                        }
                        let (bytes, events_hash) = (Image::of(&state).to_bytes(), hash_of(&events));
                        originals.push(Original { state: state.clone(), bytes, events_hash });
                    }
                    cell.save(frame, Some(()), Some(checksum(&state).0.into()));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    tick = Tick(frame as u64);
                    originals.forget_through(tick);
                    let Original { state: original, bytes, .. } =
                        originals.get(tick + 1).expect("ggrs loads what it saved");
                    let image = Image::from_bytes(bytes).map_err(sim::Rejected::from);
                    let restored =
                        image.and_then(|image| decode_state(&image, checksum(original), rules));
                    let unsendable = |why: sim::Rejected| SyncFailure::Unsendable {
                        tick,
                        reason: why.to_string(),
                    };
                    (state, scratch) = (restored.map_err(unsendable)?, G::Scratch::default());
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let entries: Entries<G> = inputs.iter().map(|(entry, _)| entry.0).collect();
                    take_saturation();
                    tick += 1;
                    let step = || sim::step(&mut state, rules, &entries, &mut scratch, &mut events);
                    catch_unwind(AssertUnwindSafe(step))
                        .map_err(|_| SyncFailure::Panicked { tick })?;
                    if let Some(place) = take_saturation() {
                        return Err(SyncFailure::Saturated { tick, place });
                    }
                    originals
                        .get(tick + 1)
                        .map(|it| it.compare(tick, &state, &events))
                        .transpose()?;
                }
            }
        }
    }
    Ok(())
}

impl<G: Simulation> Original<G> {
    fn compare(&self, tick: Tick, state: &G, events: &[G::Event]) -> Result<(), SyncFailure> {
        if checksum(&self.state) != checksum(state)
            && let Some(first) = state::diff(&self.state, state).into_iter().next()
        {
            Err(SyncFailure::Differs { tick, first_difference: Box::new(first) })
        } else if self.events_hash != hash_of(&events) {
            Err(SyncFailure::EventsDiffer { tick })
        } else {
            Ok(())
        }
    }
}

fn start<G: Simulation>() -> Result<SyncTestSession<Config<G>>, ggrs::GgrsError> {
    let mut builder =
        SessionBuilder::new().with_num_players(G::SEATS)?.with_check_distance(DEPTH_TICKS);
    for seat in 0..G::SEATS {
        builder = builder.add_player(PlayerType::Local, seat)?;
    }
    builder.start_synctest_session()
}
