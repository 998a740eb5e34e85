//! A deterministic fixed-point engine. One step function runs under server-authoritative prediction,
//! rollback and lockstep, and as a replay, with the same bits on every machine.
//!
//! Describe a game's state with the [`State`](trait@State) derive, and implement [`Simulation`].
//! Then take as much of the rest as you need:
//!
//! | Module | Gives | Feature |
//! |---|---|---|
//! | [`collision`], [`state`] | shapes, sweeps and crowds; checksums, bytes and diffs | |
//! | [`replay`], [`view`] | recording and verifying; frames, smoothing and playback | |
//! | `session`, `net` | a peer with no I/O or clock, for any datagram transport | `net` |
//! | `run` | matches and dedicated servers on UDP | `net` |
//! | `netsim` | a seeded network in virtual time, with a referee | `net` |
//! | `tools` | a whole command line | `tools`, or `replay-tools` for its replay commands |
//!
//! The feature `monitoring` adds to `tools` a server's Prometheus metrics, its `/health` page and
//! its calls to Agones. The default features are all of these.
//!
//! With no features it builds for `wasm32-unknown-unknown`. It names no renderer.

// Lets the derive name this crate from inside it.
extern crate self as truestep;

mod coding;
pub mod collision;
mod math;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "net")]
pub mod netsim;
pub mod replay;
#[cfg(feature = "net")]
pub mod run;
#[cfg(feature = "net")]
pub mod session;
mod sim;
pub mod state;
mod sync;
#[cfg(feature = "replay-tools")]
pub mod tools;
pub mod view;

pub use math::{Angle, Fx, ParseFxError, Rng, Vec2, Wide, vectorized};
pub use sim::{
    Check, Controller, Entries, Entry, MAX_SEATS, Member, Mode, Name, NameError, PeerId,
    RandomInputs, Roster, Seat, Simulation, Step, Stepper, Tick, Turn,
};
pub use state::{Checksum, List, State, Table};
pub use truestep_derive::State;
