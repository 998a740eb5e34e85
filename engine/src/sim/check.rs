//! The host's seal on a final tick.

use super::{Entry, MAX_SEATS, Simulation, Tick};
use crate::coding::Coder;
use crate::math::mix;
use crate::state::{Checksum, List, checksum_of_each};

/// A hash of a tick's state and entries: 16 bits of it, and all 64 once a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Check(u64);

#[derive(Clone, crate::State)]
struct Flat<I> {
    kind: u8,
    input: I,
}

impl Check {
    pub(crate) fn of<G: Simulation>(
        tick: Tick,
        state: Checksum,
        entries: &[Entry<G::Input>],
    ) -> Self {
        let flat: List<_, MAX_SEATS> =
            entries.iter().map(|entry| Flat { kind: entry.kind(), input: entry.input() }).collect();
        let hash = mix(state.0 ^ mix(checksum_of_each(&flat).0));
        Self(hash & u64::MAX >> (64 - Self::bits::<G>(tick)))
    }

    pub(crate) fn code<G: Simulation>(self, coder: &mut impl Coder, tick: Tick) -> Self {
        Self(coder.raw(self.0, Self::bits::<G>(tick)))
    }

    fn bits<G: Simulation>(tick: Tick) -> u32 {
        if tick.0.is_multiple_of(G::TICK_RATE.into()) { 64 } else { 16 }
    }
}
