//! The entropy coder under snapshots, input packets and replays.
//!
//! General compressors need kilobytes to pay off, and a packet or a second of replay is a few dozen
//! bytes. This coder learns from the first bit, and its output is part of the replay format.
//!
//! Each format is one function over [`Coder`], which writes when given an [`Encoder`] and reads
//! when given a [`Decoder`], so the two directions cannot drift apart.

mod number;
mod range;

pub(crate) use number::{Differences, Magnitudes};
pub(crate) use range::{Coder, Decoder, Encoder, Odds};
