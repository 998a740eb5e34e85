//! The look: glowing outlines on a dark floor. Cool colours are players, and warm ones hurt.

mod atlas;
mod canvas;
mod logo;
pub(super) mod palette;

pub(super) use atlas::Shape;
pub(super) use canvas::{Canvas, Ink};
pub(super) use logo::{draw_logo, icon};
