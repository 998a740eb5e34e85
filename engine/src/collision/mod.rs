//! Circles, boxes, sweeps, sliding and crowds.
//!
//! Each result is defined by the maths and not by the algorithm, so a faster one changes no bit.

mod buckets;
mod course;
mod crowd;
mod grid;
mod shape;
mod slide;
mod sweep;

pub use crowd::Crowd;
pub use grid::Grid;
pub use shape::{Aabb, Circle};
pub use slide::{Slid, slide, slide_box};
pub use sweep::{Hit, Sweep};
