//! Truestep.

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
