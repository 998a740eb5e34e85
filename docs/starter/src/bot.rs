//! A player for `--bots`, `--headless`, `sim` and `sync-test`.

use crate::{Coins, Input, RADIUS, WALL};
use truestep::collision::{Circle, Sweep};
use truestep::{Controller, Rng, Turn, Vec2, fx};

/// Runs for the coin. Each seed wobbles in its own way, so that other peers often guess wrong.
pub fn new(seed: u64) -> impl Controller<Coins> {
    let mut rng = Rng::new(seed);
    move |turn: &Turn<'_, Coins>| {
        let Some(runner) = turn.state.runners[turn.seat.index()] else {
            return Input { x: 0, y: 0 };
        };
        let wobble = rng.angle().direction() * 40;
        let way = heading(runner.position, turn.state.coin).with_length(fx!(80)) + wobble;
        Input { x: way.x.round() as i8, y: way.y.round() as i8 }
    }
}

/// The way to the coin, or past the nearer end of the wall if that is between them.
fn heading(from: Vec2, coin: Vec2) -> Vec2 {
    let straight = Sweep { body: Circle::new(from, RADIUS), motion: coin - from };
    if straight.against_box(WALL).is_none() {
        return straight.motion;
    }
    let clear = WALL.grown(RADIUS * 2);
    let x = if coin.x < from.x { clear.min.x } else { clear.max.x };
    let y = if from.y < fx!(0) { clear.min.y } else { clear.max.y };
    Vec2::new(x, y) - from
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;
    use truestep::{Entry, Seat, Stepper, Tick};

    #[test]
    fn it_gets_round_the_wall_to_a_coin_every_three_seconds() {
        for seed in 0..50 {
            let (mut game, mut bot) =
                (Stepper::<Coins>::new(Rules { speed: fx!(6) }, seed), new(seed));
            let mut entries = [Entry::Joined, Entry::Empty, Entry::Empty, Entry::Empty];
            for tick in 0..3000 {
                game.step(&entries);
                let turn = Turn::new(Seat(0), Tick(tick), &game.state, &game.rules);
                entries[0] = Entry::Input(bot.input(&turn));
            }
            let score = game.state.runners[0].unwrap().score;
            assert!(score >= 20, "seed {seed} scored {score} in a minute");
        }
    }
}
