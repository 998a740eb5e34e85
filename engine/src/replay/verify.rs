//! Judging a replay by resimulating it.

use super::{Cursor, Header, ReplayError};
use crate::sim::{Check, Simulation, Tick};
use crate::state::{Checksum, checksum};
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What [`verify`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// How far it got, and why it stopped.
    pub outcome: Outcome,
    /// The replay's header.
    pub header: Header,
    /// The tick at which it starts.
    pub first_tick: Tick,
    /// The last tick that agreed with the host's check.
    pub last_good_tick: Tick,
    /// The checksum of the state at that tick.
    pub checksum: Checksum,
}

/// How a verification ended.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// Every tick agreed, up to a proper end.
    Ok,
    /// This build computes something else than the host did, first at this tick.
    Diverged(Tick),
    /// This build's step panics in this tick.
    Panicked(Tick),
    /// Every tick agreed, up to where the file could not be read on.
    Stopped(ReplayError),
}

/// Resimulates a replay and checks every tick. It fails only if the replay cannot be opened.
pub fn verify<G: Simulation>(source: impl Read) -> Result<Verdict, ReplayError> {
    let mut cursor = Cursor::<G, _>::new(source)?;
    let first_tick = cursor.tick();
    let mut good = (first_tick, checksum(cursor.state()));
    let outcome = loop {
        match catch_unwind(AssertUnwindSafe(|| cursor.advance().map(|events| events.is_some()))) {
            Ok(Ok(true)) => {}
            Ok(Ok(false)) => break Outcome::Ok,
            Ok(Err(error)) => break Outcome::Stopped(error),
            Err(_) => break Outcome::Panicked(cursor.tick()),
        }
        let (tick, sum) = (cursor.tick(), checksum(cursor.state()));
        if cursor
            .record()
            .is_some_and(|host| host.check != Check::of::<G>(tick, sum, &host.entries))
        {
            break Outcome::Diverged(tick);
        }
        good = (tick, sum);
    };
    let header = cursor.reader().header().clone();
    Ok(Verdict { outcome, header, first_tick, last_good_tick: good.0, checksum: good.1 })
}
