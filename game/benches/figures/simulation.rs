//! The step itself.

use super::{horde_of, percentile, rules, timed};
use holdout::bots::BotMatch;
use holdout::rules::{Phase, World};
use std::time::Duration;
use truestep::{Fx, State, Stepper, Vec2, vec2};

pub fn balance() {
    for (name, players, seeds) in [
        ("coop", 1, 100),
        ("coop", 4, 100),
        ("coop", 8, 100),
        ("versus", 4, 100),
        ("horde", 1, 3),
        ("horde", 4, 3),
    ] {
        let (mut wins, mut endless, mut seconds) = (0, 0, Vec::new());
        for seed in 0..seeds {
            let mut bots = BotMatch::new(rules(name), players, seed);
            endless += u32::from(!bots.play_until(1200, |world| world.phase.is_result()));
            wins += u32::from(bots.game.state.phase == Phase::Won);
            seconds.push(Duration::from_secs(bots.tick.0 / 60));
        }
        let [shortest, longest] = [0, 100].map(|percent| percentile(&mut seconds, percent));
        println!(
            "  {name}, {players} bots: {wins} of {seeds} won, {endless} did not end, {shortest:?} to {longest:?} long"
        );
    }
}

/// Each frame restores a state, then steps and saves 8 times, and takes a checksum.
pub fn horde() {
    let mut bots = BotMatch::new(rules("horde"), 8, 1);
    bots.play_until(90, |_| false);
    let (mut redo, mut ring) = (Stepper::<World>::new(rules("horde"), 0), vec![World::zero(); 9]);
    let frame = |_| {
        ring[0].copy_from(&bots.game.state);
        let mut play = |_| {
            let entries = bots.next_entries();
            bots.game.step(&entries);
            entries
        };
        let log: [_; 8] = std::array::from_fn(&mut play);
        let (checksum, time) = timed(|| {
            redo.state.copy_from(&ring[0]);
            for (entries, saved) in log.iter().zip(&mut ring[1..]) {
                redo.step(entries);
                saved.copy_from(&redo.state);
            }
            redo.checksum()
        });
        assert_eq!(checksum, bots.game.checksum());
        time
    };
    let mut times: Vec<_> = (0..400).map(frame).collect();
    let [median, slow] = [50, 99].map(|percent| percentile(&mut times, percent));
    let (enemies, alive) = (bots.game.state.enemies.len(), bots.game.state.fighters().count());
    println!(
        "  an 8-tick rollback, {enemies} enemies, {alive} players: {median:.2?}, and {slow:.2?} at the 99th percentile"
    );
}

pub fn scaling() {
    let roomy = |enemies: u16| {
        let mut rules = horde_of(enemies);
        rules.arena[0].size *= Fx::ratio(enemies.into(), 10_000).sqrt();
        rules
    };
    let mut vast = horde_of(10_000);
    vast.arena[0].size = vec2!(2000, 2000);
    let scenes = [
        ("500", roomy(500), false),
        ("5,000", roomy(5000), false),
        ("50,000", roomy(50_000), false),
        ("50,000 in the usual arena", horde_of(50_000), false),
        ("10,000 in 4 square km", vast, false),
        ("10,000 on one spot", horde_of(10_000), true),
        ("60,000 on one spot", horde_of(60_000), true),
    ];
    for (name, rules, is_pile) in scenes {
        let mut bots = BotMatch::new(rules, 8, 1);
        bots.play_until(if is_pile { 9 } else { 30 }, |_| false);
        let mut times = Vec::new();
        for _ in 0..200 {
            if is_pile {
                bots.game.state.enemies.position.fill(Vec2::ZERO);
            }
            let entries = bots.next_entries();
            times.push(timed(|| bots.game.step(&entries).len()).1);
        }
        let (step, enemies) = (percentile(&mut times, 50), bots.game.state.enemies.len());
        println!(
            "  {name}: {step:.1?} a step, {:.1} ns an enemy",
            step.as_nanos() as f64 / enemies as f64
        );
    }
}
