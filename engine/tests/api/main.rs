//! The engine through its public API, on small games and in virtual time.
#![cfg(feature = "net")]

mod collision;
mod desyncs;
mod joining;
mod maths;
mod messages;
mod modes;
mod recovery;
mod replays;
mod rooms;
mod state;
mod toy;
mod view;
