//! What the fuzz targets share.

use holdout::bots::Bot;
use holdout::rules::{Rules, World};
use std::sync::LazyLock;
use truestep::netsim::{Network, Node, Profile};
use truestep::session::{Hosting, Options};
use truestep::tools::Game;
use truestep::{Controller, Entry, Mode, RandomInputs, Seat, Simulation, Stepper, Tick, Turn};

pub static COOP: LazyLock<Rules> = LazyLock::new(|| Rules::parse(World::RULE_SETS[0].1).unwrap());

/// A host and a guest who have just begun to play, in the mode that `choice` picks.
pub fn pair(choice: u8) -> (Network<World>, [Node; 2]) {
    let (mut network, mut hosting) = (Network::new(1), Hosting::new(COOP.clone(), 1));
    hosting.mode = Mode::ALL[usize::from(choice % 3)];
    let mut options = [(); 2].map(|()| Options::player(Default::default()));
    options.iter_mut().for_each(|options| options.messages = World::messages());
    let [first, second] = options;
    let host = network.host(hosting, first, Bot::new(0));
    let guest = network.join(host, &Profile::LAN, second, Bot::new(1));
    network.run_for_ms(300);
    (network, [host, guest])
}

/// Steps a state that was accepted. What it becomes must be accepted too.
pub fn play(state: World, rules: Rules, ticks: u64) {
    let (mut game, mut hands, mut bot) = (Stepper::resume(state, rules), RandomInputs::new(1), Bot::new(1));
    for tick in Tick(0).through(Tick(ticks)) {
        let turn = |seat| Turn::new(Seat(seat), tick, &game.state, &game.rules);
        let entries: [_; 8] = std::array::from_fn(|seat| match seat {
            0 => Entry::Input(bot.input(&turn(0))),
            1 => Entry::Input(holdout::rules::Input { pause: false, ..hands.input(&turn(1)) }),
            2 => Entry::Away,
            _ => Entry::Empty,
        });
        game.step(&entries);
    }
    game.state.validate(&game.rules).unwrap();
}
