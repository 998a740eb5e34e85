//! Deltas against a state from the middle of a match. Whatever is accepted is played.
#![no_main]

use holdout::{bots::BotMatch, rules::World};
use std::sync::LazyLock;
use truestep::state::{Image, flip_random_bit};
use truestep::{Rng, Simulation};

static BASELINE: LazyLock<World> = LazyLock::new(|| {
    let mut bots = BotMatch::new(fuzz::COOP.clone(), 4, 1);
    bots.play_until(250, |world| world.enemies.len() > 12);
    bots.game.state
});

libfuzzer_sys::fuzz_target!(|input: (u8, u64, &[u8])| {
    let (flips, mut rng, delta) = (input.0 % 32, Rng::new(input.1), input.2);
    let is_valid = |state: &World| state.validate(&fuzz::COOP).is_ok();
    let decoded = Image::from_delta(&Image::of(&*BASELINE), delta).and_then(|image| image.to_state());
    // Few random deltas are accepted, so odd states are also reached bit by bit.
    let mut state = decoded.ok().filter(is_valid).unwrap_or_else(|| BASELINE.clone());
    (0..flips).for_each(|_| flip_random_bit(&mut state, &mut rng, is_valid));
    fuzz::play(state, fuzz::COOP.clone(), 20);
});
