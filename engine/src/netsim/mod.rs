//! A seeded network in virtual time, on which the production sessions run unchanged.
//!
//! A [`Network`] is for writing tests as short stories. A [`Scenario`] plays a whole match on one,
//! with faults drawn from its seed, while a referee checks every promise that the engine makes.

mod chaos;
mod network;
mod pipe;
mod profile;
mod referee;
mod scenario;

pub use network::{Direction, Network, Node};
pub(crate) use pipe::Line;
pub use profile::Profile;
pub use referee::Violation;
pub use scenario::{Faults, Report, Scenario};
