//! What a renderer reads. It never writes state, and it is the only place for floats.
#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "nothing here reaches a state"
)]

mod frame;
mod notice;
mod playback;
mod smoother;

pub use frame::{Blend, Frame, NetworkStats};
pub use notice::{Certainty, EventId, Notice};
pub use playback::{Playback, Survey};
pub use smoother::Smoother;
