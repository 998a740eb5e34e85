//! What each mode promises in steady play.

use crate::toy::{Drift, Stick, agrees, finish, hosting, idle, party, player};
use std::assert_matches;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use truestep::netsim::{Direction, Faults, Network, Profile, Scenario};
use truestep::session::{EditError, Snapshots, SyncFailure, sync_test};
use truestep::view::Certainty;
use truestep::{
    Controller, Entry, Fx, Mode, RandomInputs, Seat, Simulation, State, Step, Tick, Turn, fx,
};

fn guests_end_on_the_hosts_state<const RATE: u32>(link: &Profile) {
    for (mode, snapshots) in Mode::ALL
        .map(|mode| (mode, Snapshots::Auto))
        .into_iter()
        .chain([(Mode::Server, Snapshots::State)])
    {
        let mut hosting = hosting(mode);
        hosting.snapshots = snapshots;
        let (mut network, [host, first, second]) = party::<Drift<RATE>, 3>(hosting, link);
        network.run_for_ms(10_000);
        assert!(
            agrees(&mut network, host, first) && agrees(&mut network, host, second),
            "{mode} on {}",
            link.name
        );
        assert_eq!(network.session(first).stats().snapshots > 0, snapshots == Snapshots::State);
        finish(network);
    }
}

#[test]
fn on_every_link_and_at_any_tick_rate_guests_end_on_the_hosts_state() {
    Profile::ALL.iter().for_each(guests_end_on_the_hosts_state::<60>);
    guests_end_on_the_hosts_state::<30>(&Profile::lossless(150));
}

fn own_input_shows_at_once_and_is_never_corrected<const RATE: u32>(rtt_ms: u32) {
    let (mut network, made) = (Network::<Drift<RATE>>::new(1), Arc::new(Mutex::new(None)));
    let (mut dedicated, mut hand, noted) =
        (hosting(Mode::Server), RandomInputs::new(1), made.clone());
    dedicated.is_dedicated = true;
    let host = network.host(dedicated, truestep::session::Options::new([]), idle());
    let controller = move |turn: &Turn<'_, Drift<RATE>>| {
        noted.lock().unwrap().insert((turn.tick, hand.input(turn))).1
    };
    let guest = network.join(host, &Profile::lossless(rtt_ms), player(), controller);
    network.run_for_ms(2000 + 10 * u64::from(rtt_ms));
    for _ in 0..1000 {
        network.run_for_ms(7);
        let (frame, (tick, input)) = (network.frame(guest), made.lock().unwrap().unwrap());
        assert_eq!((frame.tick, frame.entries[0]), (tick, Entry::Input(input)));
    }
    let stats = network.session(guest).stats();
    assert_eq!((stats.corrections, stats.stalled_ticks), (0, 0), "at {rtt_ms} ms");
}

#[test]
fn a_guest_alone_sees_its_input_in_the_same_tick_with_no_correction_at_any_round_trip() {
    [0, 20, 100, 260, 500, 1000]
        .into_iter()
        .for_each(own_input_shows_at_once_and_is_never_corrected::<60>);
    own_input_shows_at_once_and_is_never_corrected::<30>(150);
}

#[test]
fn lockstep_never_predicts_names_whom_it_waits_for_and_waits_a_second_at_most() {
    let (mut network, [host, guest, slow]) =
        party::<Drift, 3>(hosting(Mode::Lockstep), &Profile::REGIONAL);
    let seat = network.frame(slow).seats;
    network.blackout(slow, Direction::Up, std::time::Duration::from_secs(4));
    network.run_for_ms(600);
    assert_eq!(
        [host, guest].map(|node| network.frame(node).waiting_for),
        [seat.clone(), seat.clone()]
    );
    network.run_for_ms(1200);
    let frame = network.frame(guest);
    assert!(frame.waiting_for.is_empty() && frame.entries[seat[0].index()] == Entry::Away);
    assert!(frame.tick == frame.final_tick && frame.network.replayed_ticks == 0);
    finish(network);
}

#[test]
fn in_rollback_a_silent_seat_freezes_nobody_else() {
    let (mut network, [host, guest, silent]) =
        party::<Drift, 3>(hosting(Mode::Rollback), &Profile::REGIONAL);
    network.blackout(silent, Direction::Both, std::time::Duration::from_secs(3));
    network.run_for_ms(6000);
    assert_eq!([host, guest].map(|node| network.session(node).stats().stalled_ticks), [0, 0]);
    assert!(
        network.session(silent).stats().stalled_ticks > 100 && agrees(&mut network, host, silent)
    );
    finish(network);
}

#[test]
fn each_event_is_new_once_a_wrong_guess_is_cancelled_and_time_never_runs_back() {
    for mode in Mode::ALL {
        let (mut network, [host, guest, _]) = party::<Drift, 3>(hosting(mode), &Profile::LTE);
        let mut seconds = 0.0;
        for _ in 0..6000 {
            network.run_for_ms(5);
            assert!(std::mem::replace(&mut seconds, network.frame(guest).seconds()) <= seconds);
        }
        // Presses that the host never hears of.
        network.blackout(guest, Direction::Up, std::time::Duration::from_secs(2));
        network.run_for_ms(6000);
        let (notices, seat) = (network.take_notices(guest), network.frame(guest).seats[0]);
        let own = || notices.iter().filter(|notice| notice.event.0 == seat);
        let presses: Vec<u32> =
            own().filter(|notice| notice.is_final()).map(|notice| notice.event.1).collect();
        assert!(
            presses.len() > 10 && presses.iter().copied().eq(1..=presses.len() as u32),
            "{mode}: {presses:?}"
        );
        assert_eq!(
            own().any(|notice| notice.certainty == Certainty::Cancelled),
            mode != Mode::Lockstep,
            "{mode}"
        );
        assert!(agrees(&mut network, host, guest));
        finish(network);
    }
}

#[test]
fn an_edit_is_followed_and_recorded_in_server_mode_and_refused_elsewhere() {
    for mode in Mode::ALL {
        let (mut network, [host, guest]) = party::<Drift, 2>(hosting(mode), &Profile::REGIONAL);
        let mut edit = |node| {
            network
                .act(node, |session, _| session.edit(|state| state.walkers[0].position.y = fx!(7)))
        };
        assert_eq!(edit(guest), Err(EditError::NotAllowed));
        assert_eq!(edit(host).is_ok(), mode == Mode::Server);
        network.run_for_ms(2000);
        let frame = network.frame(guest);
        assert_eq!(
            (frame.final_state().walkers[0].position.y == fx!(7), frame.network.desyncs),
            (mode == Mode::Server, 0)
        );
        finish(network);
    }
}

#[test]
fn deltas_that_do_not_fit_the_link_come_less_often_and_play_goes_on() {
    let (mut hosting, mut link) = (hosting(Mode::Server), Profile::REGIONAL);
    (hosting.rules, hosting.snapshots, link.kilobits_per_second) = (4000, Snapshots::State, 600);
    let (mut network, [host, guest]) = party::<Drift, 2>(hosting, &link);
    network.run_for_ms(5000);
    let before = network.session(guest).stats();
    network.run_for_ms(10_000);
    let after = network.session(guest).stats();
    assert!((10..100).contains(&(after.snapshots - before.snapshots)), "{after:?}");
    assert!(
        after.stalled_ticks - before.stalled_ticks < 30 && after.loss_ppm < 80_000,
        "{after:?}"
    );
    assert!(agrees(&mut network, host, guest));
}

#[test]
fn a_slice_of_churn_and_chaos_breaks_no_promise() {
    for (faults, link) in [(Faults::Churn, Some(Profile::AWFUL)), (Faults::Chaos, None)] {
        for seed in 0..12 {
            let mut scenario = Scenario::<Drift<30>>::new(hosting(Mode::ALL[seed % 3]));
            (scenario.faults, scenario.link, scenario.players, scenario.seconds) =
                (faults, link.clone(), None, 30);
            let report = scenario.run(seed as u64, &|seed| Box::new(RandomInputs::new(seed)));
            assert_eq!(report.violation, None, "{faults:?}, seed {seed}");
        }
    }
}

/// With fault 1 it reads a global counter, with 2 it overflows, with 3 its events vary, and with 4
/// it panics. With 5 it stores a whole number that does not fit, and with 6 it divides one.
#[derive(Clone, State)]
struct Flawed {
    sound: u32,
    ticket: u32,
    height: Fx,
    /// At its limit on purpose.
    best: Fx,
    age: i32,
}

impl Simulation for Flawed {
    const NAME: &str = "flawed";
    const SEATS: usize = 2;
    type Rules = u16;
    type Input = Stick;
    type Event = u32;
    type Scratch = ();

    fn new(_: &u16, _: u64) -> Self {
        const NONE: Fx = Fx::from_int(i32::MAX);
        Self { best: NONE, ..Self::zero() }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        static COUNTER: AtomicU32 = AtomicU32::new(0);
        self.sound = self.sound.wrapping_add_signed(step.entries[1].input().push.into());
        self.ticket = if *step.rules == 1 { COUNTER.fetch_add(1, Ordering::Relaxed) } else { 0 };
        self.height += if *step.rules == 2 { fx!(1000) } else { Fx::ZERO };
        self.age += 1;
        self.best = if self.age % 2 == 0 { Fx::MAX } else { self.best.min(self.height) };
        match step.rules {
            5 => self.height = Fx::from_int(self.age * -1000),
            6 => self.height = Fx::from_int(self.age * 1000) / 100,
            _ => {}
        }
        step.events.extend((*step.rules == 3).then(|| COUNTER.fetch_add(1, Ordering::Relaxed)));
        assert!(*step.rules != 4 || step.entries[0] == Entry::Joined, "a planted panic");
    }
}

#[test]
fn the_sync_test_names_each_flaw() {
    let run = |fault: u16| sync_test::<Flawed>(&fault, 0, 100, &mut RandomInputs::new(1));
    assert_eq!(run(0), Ok(()));
    assert_matches!(run(1), Err(SyncFailure::Differs { first_difference, .. }) if first_difference.path == "ticket");
    for fault in [2, 6] {
        let is_named = matches!(run(fault), Err(SyncFailure::Saturated { tick: Tick(33), place }) if place.file() == file!());
        assert_eq!(is_named, cfg!(debug_assertions));
    }
    let at_limit = SyncFailure::AtLimit { tick: Tick(33), field: "height".to_owned() };
    assert_eq!(run(5) == Err(at_limit), cfg!(debug_assertions));
    assert_matches!(run(3), Err(SyncFailure::EventsDiffer { .. }));
    assert_eq!(run(4), Err(SyncFailure::Panicked { tick: Tick(2) }));
}

#[test]
fn a_step_that_is_not_quite_deterministic_still_plays_in_server_mode() {
    let (mut network, mut flawed) = (Network::<Flawed>::new(1), hosting(Mode::Server));
    flawed.rules = 1;
    let host = network.host(flawed, player(), idle());
    let guest = network.join(host, &Profile::REGIONAL, player(), |_: &Turn<'_, Flawed>| Stick {
        push: 1,
        press: false,
    });
    network.run_for_ms(10_000);
    let (truth, seen) = (network.frame(host), network.frame(guest));
    assert_eq!(seen.seats, [Seat(1)]);
    assert_eq!(u64::from(seen.state().sound - truth.state().sound), seen.tick.since(truth.tick));
    assert!(seen.network.snapshots > 200 && seen.network.stalled_ticks == 0, "{:?}", seen.network);
}
