//! One state as a JSON file that people and `diff` can read.

use super::Platform;
use crate::sim::{Simulation, Tick};
use crate::state::{Checksum, Dump, checksum};
use serde::{Deserialize, Serialize};

/// A state, with where and when it was computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateDump {
    /// The game's [`Simulation::NAME`].
    pub game: String,
    /// The state's tick.
    pub tick: Tick,
    /// Its checksum.
    pub checksum: Checksum,
    /// The build and machine that computed it.
    pub platform: Platform,
    /// Its fields.
    pub state: Dump,
}

impl StateDump {
    /// The dump of a state that `platform` computed.
    pub fn of<G: Simulation>(tick: Tick, state: &G, platform: Platform) -> Self {
        Self {
            game: G::NAME.to_owned(),
            tick,
            checksum: checksum(state),
            platform,
            state: state.dump(),
        }
    }

    /// The text of the file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a dump serialises") + "\n"
    }
}
