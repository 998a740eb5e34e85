//! Rules files. Whatever is accepted is played.
#![no_main]

use holdout::rules::{Rules, World};
use truestep::{Fx, Simulation};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(mut rules) = Rules::parse(text) {
        (rules.lobby.skip, rules.lobby.countdown_seconds) = (true, Fx::ZERO);
        fuzz::play(World::new(&rules, 1), rules, 150);
    }
});
