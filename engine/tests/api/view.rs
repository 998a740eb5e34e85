//! What a renderer is given: blending, the correction spring, and playback.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "the view's numbers")]

use crate::replays::recorded;
use crate::toy::{Drift, Stick, hosting, idle, player};
use std::time::Duration;
use truestep::netsim::{Network, Profile};
use truestep::replay::Cursor;
use truestep::session::Session;
use truestep::state::checksum;
use truestep::view::{Playback, Smoother};
use truestep::{Fx, Mode, Rng, Tick, Turn, fx};

#[test]
fn teammates_are_drawn_a_tenth_of_a_second_back_and_never_jump() {
    let mut network = Network::<Drift>::new(1);
    let host = network.host(hosting(Mode::Server), player(), |_: &Turn<'_, Drift>| Stick {
        push: 64,
        press: false,
    });
    let guest = network.join(host, &Profile::lossless(100), player(), idle());
    network.run_for_ms(5000);
    let (metres_per_second, mut last) = (60.0 / 16.0, None);
    for _ in 0..500 {
        network.run_for_ms(3);
        let [truth, drawn] = [host, guest]
            .map(|node| network.frame(node).past().point(|state| state.walkers[0].position)[0]);
        // 50 ms on the way, and 100 in the buffer.
        assert!(
            ((truth - drawn) / metres_per_second - 0.15).abs() < 0.025,
            "{truth} is drawn at {drawn}"
        );
        assert!(
            last.replace(drawn)
                .is_none_or(|last| ((drawn - last) / metres_per_second - 0.003).abs() < 0.001)
        );
    }
}

/// Where a guest draws a player in each 10 ms after it learns that they are `error` further down.
fn drawn_after_a_correction(error: Fx) -> Vec<f32> {
    let (mut network, mut smoother) = (Network::<Drift>::new(1), Smoother::default());
    let host = network.host(hosting(Mode::Server), player(), idle());
    let guest = network.join(host, &Profile::lossless(100), player(), idle());
    network.run_for_ms(3000);
    network
        .act(host, |session, _| session.edit(|state| state.walkers[1].position.y = error))
        .unwrap();
    let frames = (0..100).map(|_| {
        network.run_for_ms(10);
        let frame = network.frame(guest);
        (
            frame.state().walkers[1].position.y,
            smoother.place(&frame, |state| [(1, state.walkers[1].position)])[0][1],
        )
    });
    frames.filter(|(logic, _)| *logic == error).map(|(_, drawn)| drawn / error.to_f32()).collect()
}

#[test]
fn a_small_correction_glides_and_one_past_half_a_metre_is_quick() {
    let [small, large] = [fx!(0.4), fx!(0.6)].map(drawn_after_a_correction);
    assert!(
        [&small, &large]
            .iter()
            .all(|path| path[0] < 0.05 && path.is_sorted() && path[path.len() - 1] > 0.99)
    );
    assert!(small[10] < 0.5 && large[10] > 0.9, "{} and {}", small[10], large[10]);
}

#[test]
fn seeking_to_any_tick_equals_playing_to_it() {
    let replay = recorded::<Drift>(hosting(Mode::Server), 300);
    let mut cursor = Cursor::<Drift, _>::new(&replay[..]).unwrap();
    let mut straight = vec![checksum(cursor.state())];
    while cursor.advance().unwrap().is_some() {
        straight.push(checksum(cursor.state()));
    }
    let (mut playback, mut rng) =
        (Playback::<Drift>::from_bytes(replay[..].into(), |_| false).unwrap(), Rng::new(1));
    while !playback.survey().is_complete {
        std::thread::yield_now();
    }
    playback.paused = true;
    let last = straight.len() as u32 - 1;
    for tick in (0..300).map(|_| rng.below(last)).chain([last, last - 1, 0, 1]) {
        playback.seek(Tick(tick.into()));
        assert_eq!(checksum(playback.frame().state()), straight[tick as usize], "at tick {tick}");
    }
}

#[test]
fn frames_of_an_offline_match_and_of_its_replay_name_no_network_mode() {
    let now = Duration::ZERO;
    let hosted = Session::<Drift>::host(now, hosting(Mode::Server), player()).unwrap();
    let offline = Session::<Drift>::offline(now, hosting(Mode::Server), player()).unwrap();
    for (mut session, name) in [(hosted, "server"), (offline, "offline")] {
        assert_eq!(session.frame(now).unwrap().mode_name(), name);
        session.leave(now);
        session.update(now, &mut idle());
        let replay: Vec<u8> =
            session.take_recorded().into_iter().flat_map(|part| part.bytes).collect();
        let mut playback = Playback::<Drift>::from_bytes(replay.into(), |_| false).unwrap();
        assert_eq!(playback.frame().mode_name(), name);
    }
}
