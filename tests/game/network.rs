//! Holdout under every mode, in virtual time.

use crate::rules;
use holdout::bots::Bot;
use holdout::rules::{Input, World};
use std::sync::{Arc, Mutex};
use truestep::netsim::{Faults, Network, Profile, Report, Scenario};
use truestep::replay::Cursor;
use truestep::session::{Hosting, Options};
use truestep::state::{checksum, diff, flip_random_bit};
use truestep::tools::Game;
use truestep::{Checksum, Controller, Entries, Entry, Mode, Rng, Simulation, Tick, Turn};

fn hosting(name: &str, mode: Mode, seed: u64) -> Hosting<World> {
    let mut hosting = Hosting::new(rules(name), seed);
    hosting.mode = mode;
    hosting
}

fn player() -> Options {
    Options::player(Default::default())
}

fn played(mode: Mode, link: Profile, players: usize, seconds: u64) -> Report {
    let mut scenario = Scenario::new(hosting("coop", mode, 0));
    (scenario.link, scenario.players, scenario.seconds) = (Some(link), Some(players), seconds);
    let report = scenario.run(1, &World::bot);
    assert_eq!(report.violation, None);
    report
}

#[test]
fn bandwidth_delay_and_replay_size_are_within_their_budgets() {
    for (mode, players, [most_up, most_down], most_delay) in [
        (Mode::Server, 4, [6000, 4000], 0),
        (Mode::Rollback, 4, [6000, 8000], 3),
        (Mode::Rollback, 8, [6000, 12_000], 3),
        (Mode::Lockstep, 4, [6000, 8000], 10),
    ] {
        let report = played(mode, Profile::REGIONAL, players, 60);
        let [up, down] = [report.guest_bytes_up, report.guest_bytes_down].map(|bytes| bytes / 60);
        assert!(
            up <= most_up && down <= most_down && report.input_delay_ticks <= most_delay,
            "{mode}, {players}: {up} up, {down} down"
        );
        assert!(report.ticks.0 >= 3570 && (mode == Mode::Lockstep || report.stalled_ticks == 0));
        assert!(players > 4 || report.replay.len() <= 30_000);
    }
}

#[test]
fn a_guest_alone_in_the_lobby_needs_no_correction() {
    for rtt_ms in [0, 100, 400] {
        let (mut network, mut hosting, mut bot) =
            (Network::new(1), hosting("coop", Mode::Server, 1), truestep::RandomInputs::new(1));
        hosting.is_dedicated = true;
        let host = network.host(hosting, Options::new([]), Bot::new(0));
        let hand = move |turn: &Turn<'_, World>| Input {
            fire: turn.tick.0 % 50 < 25,
            ready: false,
            pause: false,
            ..bot.input(turn)
        };
        let guest = network.join(host, &Profile::lossless(rtt_ms), player(), hand);
        network.run_for_ms(20_000);
        let frame = network.frame(guest);
        assert_eq!(frame.network.corrections, 0, "at {rtt_ms} ms");
        assert!(frame.state().players[0].bullets_fired > 10);
    }
}

fn log_of(replay: &[u8]) -> Vec<(Entries<World>, Checksum)> {
    let mut cursor = Cursor::<World, _>::new(replay).unwrap();
    std::iter::from_fn(|| {
        cursor
            .advance()
            .ok()?
            .map(drop)
            .and_then(|()| Some((cursor.record()?.entries.clone(), checksum(cursor.state()))))
    })
    .collect()
}

/// The log of 20 s in which four players join at set ticks, and that all of them recorded.
fn log_of_match<C: Controller<World> + 'static>(
    mode: Mode,
    controller: impl Fn(u64) -> C,
) -> Vec<(Entries<World>, Checksum)> {
    let mut network = Network::new(1);
    let host = network.host(hosting("coop", mode, 1), player(), controller(0));
    let guests = [1, 2, 3].map(|seat| {
        let mut options = player();
        options.seated_from = Tick(100 * seat);
        let guest = network.join(host, &Profile::lossless(100), options, controller(seat));
        network.run_for_ms(600);
        guest
    });
    network.run_for_ms(21_000);
    let log = log_of(&network.remove(host)[0])[..1200].to_vec();
    assert!(guests.into_iter().all(|guest| log_of(&network.remove(guest)[0]).contains(&log[1199])));
    assert_eq!(network.violation(), None);
    log
}

#[test]
fn the_inputs_of_any_mode_give_the_same_checksums_through_every_other() {
    for recorded_in in Mode::ALL {
        let log = Arc::new(log_of_match(recorded_in, Bot::new));
        let recorded = |_| {
            let log = log.clone();
            move |turn: &Turn<'_, World>| {
                log.get(turn.tick.0 as usize - 1)
                    .map_or_default(|(entries, _)| entries[turn.seat.index()].input())
            }
        };
        assert!(log[1199].0[..4].iter().all(|entry| matches!(entry, Entry::Input(_))));
        for mode in Mode::ALL.into_iter().filter(|&mode| mode != recorded_in) {
            assert!(log_of_match(mode, recorded) == *log, "{recorded_in} through {mode}");
        }
    }
}

#[test]
fn a_bit_flipped_in_any_field_is_named_at_its_tick_and_healed_within_a_second() {
    let mut fields = std::collections::BTreeSet::new();
    for (mode, seed) in Mode::ALL.into_iter().flat_map(|mode| (0..34).map(move |seed| (mode, seed)))
    {
        let (mut network, mut hosting) = (Network::new(seed), hosting("coop", mode, seed));
        (hosting.rules.lobby.skip, hosting.rules.rounds.spawn_seconds) = (true, truestep::fx!(0.3));
        let host = network.host(hosting, player(), Bot::new(seed));
        let guest = network.join(host, &Profile::REGIONAL, player(), Bot::new(!seed));
        network.run_for_ms(4000);
        // A session reports three desyncs.
        for nth in 0..3 {
            let (flipped, rules, before) = (
                Arc::new(Mutex::new(Vec::new())),
                network.frame(guest).rules,
                network.frame(guest).final_tick,
            );
            let noted = flipped.clone();
            network.corrupt(guest, move |state| {
                let original = state.clone();
                flip_random_bit(state, &mut Rng::new(seed * 3 + nth), |it| {
                    it.validate(&rules).is_ok()
                });
                *noted.lock().unwrap() = diff(&original, state);
            });
            let mut truths = Vec::new();
            let healed = network.run_until(1000, |network| {
                truths.extend(network.session(host).last_final());
                network.session(guest).stats().desyncs > nth
                    && truths.contains(&network.session(guest).last_final().unwrap())
            });
            network.run_for_ms(1500);
            let (reports, flipped) =
                (network.act(guest, |session, _| session.take_reports()), flipped.lock().unwrap());
            assert!(
                healed.is_some() && reports.len() == 1 && !flipped.is_empty(),
                "{mode}, seed {seed}: {flipped:?}"
            );
            assert_eq!((reports[0].tick, &reports[0].differences()), (before + 1, &*flipped));
            fields.insert(flipped[0].path.replace(char::is_numeric, ""));
        }
        network.remove(guest);
        assert_eq!(network.violation(), None);
    }
    assert!(fields.len() >= 25, "{fields:?}");
}

#[test]
fn a_joiner_whose_welcome_is_delayed_does_not_start_by_stalling() {
    for (link, seed) in [(Profile::REGIONAL, 6), (Profile::WIFI, 12), (Profile::BROADBAND, 12)] {
        let mut scenario = Scenario::new(hosting("coop", Mode::Rollback, 0));
        (scenario.link, scenario.seconds) = (Some(link), 3);
        assert_eq!(scenario.run(seed, &World::bot).stalled_ticks, 0);
    }
}

/// Each of these once left a guest waiting on a superseded host that had no majority.
#[test]
fn the_chaos_seeds_that_found_bugs_pass() {
    for seed in [2531, 3064] {
        let mut scenario =
            Scenario::<World>::new(hosting("coop", Mode::ALL[seed as usize % 3], seed));
        (scenario.faults, scenario.players, scenario.link) = (Faults::Chaos, None, None);
        assert_eq!(scenario.run(seed, &World::bot).violation, None, "seed {seed}");
    }
}
