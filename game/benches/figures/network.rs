//! Matches of bots on the simulated network.

use super::{horde_of, rules};
use holdout::bots::Bot;
use holdout::rules::{Happening, Phase, Rules, Who, World};
use truestep::netsim::{Network, Node, Profile, Scenario};
use truestep::session::{Hosting, Options, Snapshots};
use truestep::tools::Game;
use truestep::view::Certainty;
use truestep::{Entry, Mode};

fn hosting(rules: Rules, mode: Mode, seed: u64) -> Hosting<World> {
    let mut hosting = Hosting::new(rules, seed);
    hosting.mode = mode;
    hosting
}

/// A host and guests on `regional`.
fn party(hosting: Hosting<World>, players: u64) -> (Network<World>, Vec<Node>) {
    let (seed, mut network) = (hosting.seed, Network::new(hosting.seed));
    let mut nodes =
        vec![network.host(hosting, Options::player(Default::default()), Bot::new(seed << 8))];
    nodes.extend(
        (1..players)
            .map(|nth| {
                network.join(
                    nodes[0],
                    &Profile::REGIONAL,
                    Options::player(Default::default()),
                    Bot::new(seed << 8 | nth),
                )
            })
            .collect::<Vec<_>>(),
    );
    (network, nodes)
}

pub fn links() {
    let mut cases: Vec<_> = Mode::ALL
        .into_iter()
        .flat_map(|mode| Profile::ALL.iter().map(move |link| ("coop", mode, link.clone(), 4, 20)))
        .collect();
    cases.extend([
        ("coop", Mode::Rollback, Profile::REGIONAL, 8, 20),
        ("horde", Mode::Server, Profile::REGIONAL, 4, 1),
    ]);
    for (name, mode, link, players, seeds) in cases {
        let mut scenario = Scenario::new(hosting(rules(name), mode, 0));
        let label = format!("{name}, {mode}, {}, {players} players", link.name);
        (scenario.link, scenario.players, scenario.record) = (Some(link), Some(players), false);
        let reports: Vec<_> = (1..=seeds).map(|seed| scenario.run(seed, &World::bot)).collect();
        assert!(reports.iter().all(|report| report.violation.is_none()));
        let mean = |of: fn(&truestep::netsim::Report) -> u64| {
            reports.iter().map(of).sum::<u64>() as f64 / seeds as f64
        };
        println!(
            "  {label:<38} {:5.2} ticks/s, {:7.1} stalled a minute, delay {:2}, {:.2} kB/s up, {:.2} down, {:.0} corrections",
            mean(|it| it.ticks.0) / 60.0,
            mean(|it| it.stalled_ticks),
            reports.iter().map(|it| it.input_delay_ticks).max().unwrap_or(0),
            mean(|it| it.guest_bytes_up) / 6e4,
            mean(|it| it.guest_bytes_down) / 6e4,
            mean(|it| it.corrections),
        );
    }
}

/// A shown hit is confirmed if the same player hits the same target within a quarter of a second.
pub fn hits() {
    for (name, seconds, seeds) in [("coop", 360, 4), ("horde", 75, 1), ("versus", 60, 10)] {
        for mode in [Mode::Server, Mode::Rollback] {
            // Own hits and everyone's: shown, and cancelled.
            let mut counts = [[0_u32; 2]; 2];
            for seed in 0..seeds {
                let (mut network, nodes) = party(hosting(rules(name), mode, seed), 4);
                for _ in 0..seconds {
                    network.run_for_ms(1000);
                    for &guest in &nodes[1..] {
                        let seats = network.frame(guest).seats;
                        for notice in network.take_notices(guest) {
                            let Happening::Hit { victim, by: Some(by) } = notice.event.what else {
                                continue;
                            };
                            assert_eq!(matches!(victim, Who::Player(_)), name == "versus");
                            for [shown, cancelled] in
                                &mut counts[usize::from(!seats.contains(&by))..]
                            {
                                *shown += u32::from(notice.is_new());
                                *cancelled += u32::from(notice.certainty == Certainty::Cancelled);
                            }
                        }
                    }
                }
            }
            let [own, all] = counts.map(|[shown, cancelled]| {
                format!(
                    "{:.1}% of {shown}",
                    100.0 - 100.0 * f64::from(cancelled) / f64::from(shown)
                )
            });
            println!("  {name}, {mode}: a guest's own hits {own}, everyone's {all}");
        }
    }
}

/// What `--snapshots state` adds to a guest's traffic, over the moving things in each snapshot that it gets.
pub fn snapshots() {
    for (name, rules, warm_up_ms) in [
        ("coop", rules("coop"), 250_000),
        ("horde of 200", horde_of(200), 10_000),
        ("horde of 2,000", horde_of(2000), 10_000),
        ("horde of 10,000", horde_of(10_000), 10_000),
    ] {
        let mut hosting = hosting(rules, Mode::Server, 1);
        hosting.snapshots = Snapshots::State;
        let (mut network, nodes) = party(hosting, 4);
        network.run_for_ms(warm_up_ms);
        let (before, mut things) = (network.session(nodes[1]).stats(), 0);
        for _ in 0..200 {
            network.run_for_ms(100);
            let frame = network.frame(nodes[0]);
            things += frame.state().enemies.len()
                + frame.state().bullets.len()
                + frame.state().fighters().count();
        }
        let (after, things) = (network.session(nodes[1]).stats(), things as f64 / 200.0);
        let (snapshots, delta_bytes) = (
            (after.snapshots - before.snapshots) as f64,
            (after.snapshot_bytes - before.snapshot_bytes) as f64,
        );
        println!(
            "  {name}: {things:.0} moving things, {:.1} bits each, {:.1} snapshots/s, {:.1} kB/s in all",
            8.0 * delta_bytes / snapshots / things,
            snapshots / 20.0,
            (after.bytes_down - before.bytes_down) as f64 / 2e4
        );
    }
}

pub fn joining() {
    for mode in Mode::ALL {
        let (mut network, nodes) = party(hosting(horde_of(10_000), mode, 1), 3);
        network.run_for_ms(12_000);
        let (frame, stalls) = (network.frame(nodes[0]), |network: &Network<World>| {
            nodes.iter().map(|&node| network.session(node).stats().stalled_ticks).sum::<u64>()
        });
        assert_eq!(frame.state().phase, Phase::Fight);
        let before = stalls(&network);
        network.join(
            nodes[0],
            &Profile::REGIONAL,
            Options::player(Default::default()),
            Bot::new(9),
        );
        let took = network
            .run_until(20_000, |network| {
                matches!(network.frame(nodes[0]).entries[3], Entry::Input(_))
            })
            .expect("it joins");
        network.run_for_ms(2000);
        println!(
            "  {mode}, {} enemies: playing after {took:.2?}; the others stalled {} ticks",
            frame.state().enemies.len(),
            stalls(&network) - before
        );
    }
}
