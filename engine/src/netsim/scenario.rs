//! A whole match of bots, from one seed.

use super::chaos::Director;
use super::{Profile, Violation};
use crate::session::Hosting;
use crate::sim::{Controller, Simulation, Tick};
use crate::state::Checksum;
use serde::Serialize;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What goes wrong during a [`Scenario`], besides what its links do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Faults {
    /// Nothing.
    #[default]
    None,
    /// Guests join and leave.
    Churn,
    /// They also crash, freeze, lose their link, change address and get corrupted, as does the host.
    Chaos,
}

/// A match to simulate.
#[derive(Clone)]
#[non_exhaustive]
pub struct Scenario<G: Simulation> {
    /// What is played, and how. Each run puts its own seed in.
    pub hosting: Hosting<G>,
    /// The number of players, the host included. `None` lets the seed choose.
    pub players: Option<usize>,
    /// Every guest's link. `None` lets the seed choose one for each.
    pub link: Option<Profile>,
    /// Everyone's input delay, in place of the engine's choice.
    pub input_delay_ticks: Option<u32>,
    /// How long the match runs before the network heals and everyone must converge.
    pub seconds: u64,
    /// What goes wrong.
    pub faults: Faults,
    /// Whether the peers record, so that their replays are checked.
    pub record: bool,
}

/// What one run of a [`Scenario`] measured. Rates are over the whole run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The first broken promise.
    #[serde(skip)]
    pub violation: Option<Violation>,
    /// The host's final tick when the time was up.
    pub ticks: Tick,
    /// The checksum of its state there.
    pub checksum: Checksum,
    /// Summed over every peer.
    pub stalled_ticks: u64,
    /// Summed over every guest.
    pub desyncs: u64,
    /// Summed over every peer.
    pub corrections: u64,
    /// The largest of any peer, when the time was up.
    pub input_delay_ticks: u32,
    /// The most that a guest sent, with IP and UDP headers.
    pub guest_bytes_up: u64,
    /// The most that a guest received.
    pub guest_bytes_down: u64,
    /// Events that guests were shown before they were final, and that did happen.
    pub confirmed_events: u64,
    /// Those that did not.
    pub cancelled_events: u64,
    /// The last host's replay.
    #[serde(skip)]
    pub replay: Vec<u8>,
}

impl<G: Simulation> Scenario<G> {
    /// A minute of four players, or as many as there are seats, on `regional` links.
    pub fn new(hosting: Hosting<G>) -> Self {
        let (players, link) = (Some(G::SEATS.min(4)), Some(Profile::REGIONAL));
        Self {
            hosting,
            players,
            link,
            input_delay_ticks: None,
            seconds: 60,
            faults: Faults::None,
            record: true,
        }
    }

    /// Plays it, with a controller from `bot` for each peer. The same seed gives the same report.
    pub fn run(&self, seed: u64, bot: &dyn Fn(u64) -> Box<dyn Controller<G>>) -> Report {
        catch_unwind(AssertUnwindSafe(|| Director::new(self, seed, bot).play())).unwrap_or_else(
            |panic| {
                let words = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Report {
                    violation: Some(Violation::Panic(words.unwrap_or_default().to_owned())),
                    ..Report::default()
                }
            },
        )
    }
}
