//! Measures the game's figures in `docs/performance.md`.
//!
//! `cargo bench --bench figures [SECTION...]`
#![expect(
    clippy::disallowed_types,
    clippy::float_arithmetic,
    reason = "a benchmark reads the clock"
)]

mod network;
mod replays;
mod simulation;

use holdout::rules::{Rules, World};
use std::time::{Duration, Instant};

fn main() {
    let sections: [(&str, fn()); 8] = [
        ("balance", simulation::balance),
        ("horde", simulation::horde),
        ("scaling", simulation::scaling),
        ("links", network::links),
        ("hits", network::hits),
        ("snapshots", network::snapshots),
        ("joining", network::joining),
        ("replays", replays::all),
    ];
    let asked: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in sections
        .into_iter()
        .filter(|(name, _)| asked.is_empty() || asked.iter().any(|it| it == name))
    {
        println!("\n{name}");
        run();
    }
}

fn rules(name: &str) -> Rules {
    truestep::tools::load_rules::<World>(name).expect("it is built in").1
}

/// `horde` with this many enemies from its first seconds on.
fn horde_of(enemies: u16) -> Rules {
    let mut rules = rules("horde");
    (rules.swarm.start, rules.swarm.most, rules.swarm.spawns) = (enemies, enemies, enemies / 4);
    rules
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (std::hint::black_box(work()), started.elapsed())
}

fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[(times.len() - 1) * percent / 100]
}
