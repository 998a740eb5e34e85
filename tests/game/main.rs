//! Holdout's rules, and its matches on the simulated network.
#![cfg(feature = "net")]

mod formats;
mod frozen;
mod memory;
mod network;
mod play;
mod rules_files;
mod upgrading;

use holdout::rules::{Rules, World};

fn rules(name: &str) -> Rules {
    truestep::tools::load_rules::<World>(name).unwrap().1
}
