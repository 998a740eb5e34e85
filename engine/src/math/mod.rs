//! Numbers that give the same bits on every machine and in every build profile.
//!
//! Nothing here panics or wraps by accident: results saturate, rounding is toward zero, and so a
//! mirrored scene stays mirrored.

mod angle;
mod dispatch;
mod fx;
mod rng;
mod serial;
mod vec2;

pub use angle::Angle;
pub use dispatch::vectorized;
#[cfg(feature = "net")]
pub(crate) use fx::take_saturation;
pub use fx::{Fx, ParseFxError, Wide};
pub use rng::Rng;
pub(crate) use rng::mix;
pub use vec2::Vec2;
