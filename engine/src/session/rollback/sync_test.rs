//! Finding non-determinism on one machine, before it becomes a desync between two.

use super::{Config, GgrsEntry};
use crate::math::saturations;
use crate::session::queue::TickQueue;
use crate::sim::{self, Controller, Entries, Entry, Seat, Simulation, Tick, Turn, decode_state};
use crate::state::{self, Difference, Image, checksum};
use ggrs::{GgrsRequest, PlayerType, SessionBuilder, SyncTestSession};

/// How many ticks are rolled back before each new one.
const DEPTH_TICKS: usize = 7;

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
    #[error("a number saturated, or was divided by zero, in tick {tick}")]
    Saturated {
        /// The first tick in which one did.
        tick: Tick,
    },
}

/// Plays `ticks` with every seat taken, rolling back on every tick, and compares the results.
///
/// Each state is saved as bytes and restored from them, and each rollback gets new scratch memory.
/// Saturation is watched for in builds with debug assertions.
pub fn sync_test<G: Simulation>(
    rules: &G::Rules,
    seed: u64,
    ticks: u64,
    controller: &mut dyn Controller<G>,
) -> Result<(), SyncFailure> {
    let mut session = start::<G>().expect("the settings are valid");
    let (mut tick, mut state) = (Tick(0), G::new(rules, seed));
    let (mut scratch, mut events) = (G::Scratch::default(), Vec::new());
    // The state that each tick first gave, and its bytes. Tick T is at T + 1.
    let mut originals = TickQueue::<(G, Vec<u8>)>::after(Tick(0));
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
                        originals.push((state.clone(), Image::of(&state).to_bytes()));
                    }
                    cell.save(frame, Some(()), Some(checksum(&state).0.into()));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    tick = Tick(frame as u64);
                    originals.forget_through(tick);
                    let (original, bytes) =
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
                    let saturations_before = saturations();
                    sim::step(&mut state, rules, &entries, &mut scratch, &mut events);
                    tick += 1;
                    if let Some((original, _)) = originals.get(tick + 1)
                        && checksum(original) != checksum(&state)
                        && let Some(first_difference) =
                            state::diff(original, &state).into_iter().map(Box::new).next()
                    {
                        return Err(SyncFailure::Differs { tick, first_difference });
                    } else if saturations() != saturations_before {
                        return Err(SyncFailure::Saturated { tick });
                    }
                }
            }
        }
    }
    Ok(())
}

fn start<G: Simulation>() -> Result<SyncTestSession<Config<G>>, ggrs::GgrsError> {
    let mut builder =
        SessionBuilder::new().with_num_players(G::SEATS)?.with_check_distance(DEPTH_TICKS);
    for seat in 0..G::SEATS {
        builder = builder.add_player(PlayerType::Local, seat)?;
    }
    builder.start_synctest_session()
}
