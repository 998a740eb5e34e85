//! The real program, as separate processes on loopback.
#![cfg(feature = "net")]

mod commands;
mod keys;
mod matches;
mod process;
mod serving;
