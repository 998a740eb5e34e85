//! What allocates, and what grows.

use crate::rules;
use allocation_counter::measure;
use holdout::bots::{Bot, BotMatch};
use holdout::rules::World;
use std::collections::VecDeque;
use truestep::netsim::{Network, Profile};
use truestep::session::{Hosting, Options};
use truestep::{Mode, State};

#[test]
fn once_warm_stepping_saving_and_restoring_allocate_nothing() {
    let mut horde = rules("horde");
    (horde.swarm.start, horde.swarm.spawns) = (10_000, 10_000);
    for (rules, seconds) in [(horde, 7), (crate::rules("coop"), 200)] {
        let mut bots = BotMatch::new(rules, 8, 1);
        bots.play_until(seconds, |_| false);
        let (start, mut saved) = (bots.game.state.clone(), World::zero());
        let log: Vec<_> = (0..60).map(|_| bots.next_entries()).collect();
        let mut roll_back = || {
            bots.game.state.copy_from(&start);
            for entries in &log {
                bots.game.step(entries);
                saved.copy_from(&bots.game.state);
                bots.game.checksum();
            }
        };
        assert!(
            measure(&mut roll_back).count_total > 0,
            "the counter sees the memory being warmed"
        );
        assert_eq!(measure(&mut roll_back).count_total, 0);
    }
}

/// The bytes in use after each stretch of a match in which somebody leaves or crashes every 15 s.
fn held_bytes(mode: Mode, stretches: usize, minutes: u64) -> Vec<i64> {
    let options = || {
        let mut options = Options::player(Default::default());
        options.record = false;
        options
    };
    let (mut network, mut hosting, mut guests) =
        (Network::new(1), Hosting::new(rules("coop"), 1), VecDeque::new());
    hosting.mode = mode;
    let (host, mut total) = (network.host(hosting, options(), Bot::new(0)), 0);
    let stretch = |_| {
        total += measure(|| {
            for nth in 0..minutes * 4 {
                guests.push_back(network.join(host, &Profile::REGIONAL, options(), Bot::new(nth)));
                network.run_for_ms(14_000);
                let leaver = (guests.len() > 2).then(|| guests.pop_front().unwrap());
                leaver
                    .filter(|_| nth % 8 != 1)
                    .into_iter()
                    .for_each(|node| network.act(node, |session, now| session.leave(now)));
                network.run_for_ms(1000);
                leaver.map(|node| network.remove(node));
                network.nodes().into_iter().for_each(|node| drop(network.take_notices(node)));
            }
        })
        .bytes_current;
        assert_eq!(network.violation(), None);
        total
    };
    (0..stretches).map(stretch).collect()
}

#[test]
#[ignore = "it takes minutes: cargo test --release --test game -- --ignored --nocapture"]
fn eight_hours_of_coming_and_going_grow_no_memory() {
    let are_flat = Mode::ALL.map(|mode| {
        let hourly = held_bytes(mode, 8, 60);
        println!("{mode}: {hourly:?}");
        // One hour differs from the next by up to 2%, with the round that it ends in.
        let [early, late] = [&hourly[..4], &hourly[4..]].map(|half| half.iter().sum::<i64>());
        late < early + early / 100
    });
    assert_eq!(are_flat, [true; 3]);
}
