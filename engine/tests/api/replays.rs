//! Replays: damaged, cut, changed, clipped, and played by a later version.

use crate::toy::{Drift, finish, hosting, party};
use std::assert_matches;
use truestep::netsim::Profile;
use truestep::replay::{
    Cursor, Ending, Header, Item, Opening, Outcome, Reader, ReplayError, Writer, clip, verify,
};
use truestep::{Entry, Mode, Simulation, State, Tick};

pub fn recorded<G: Simulation>(hosting: truestep::session::Hosting<G>, seconds: u64) -> Vec<u8> {
    let (mut network, [_, _]) = party::<G, 2>(hosting, &Profile::LAN);
    network.run_for_ms(1000 * seconds);
    finish(network).remove(0).remove(0)
}

#[test]
fn cut_at_any_byte_or_damaged_anywhere_it_plays_its_good_part() {
    let replay = recorded::<Drift>(hosting(Mode::Server), 2);
    let whole = verify::<Drift>(&replay[..]).unwrap();
    assert_matches!(whole.outcome, Outcome::Ok);
    let mut reached = Tick(0);
    for place in 0..replay.len() {
        let mut damaged = replay.clone();
        damaged[place] ^= 1 << (place % 8);
        let verdicts = [&replay[..place], &damaged[..]].map(|bytes| verify::<Drift>(bytes).ok());
        assert!(verdicts.iter().flatten().all(|it| matches!(
            it.outcome,
            Outcome::Stopped(ReplayError::CutShort | ReplayError::Damaged(_))
        )));
        let [cut, damaged] =
            verdicts.map(|verdict| verdict.map_or(Tick(0), |it| it.last_good_tick));
        assert!(cut == damaged && (reached..=reached + 60).contains(&cut), "at byte {place}");
        reached = cut;
    }
    assert_eq!(reached, whole.last_good_tick);
}

#[test]
fn bytes_after_the_end_are_damage() {
    let replay = recorded::<Drift>(hosting(Mode::Server), 1);
    let last_tick = verify::<Drift>(&replay[..]).unwrap().last_good_tick;
    for more in [&replay[..], b"\n"] {
        let verdict = verify::<Drift>(&[&replay[..], more].concat()[..]).unwrap();
        assert_matches!(verdict.outcome, Outcome::Stopped(ReplayError::Damaged(_)));
        assert_eq!(verdict.last_good_tick, last_tick);
    }
}

#[test]
fn a_small_file_cannot_ask_for_a_long_read() {
    let mut crowded = Drift::<60>::zero();
    // Rows of zeros take no bytes.
    while crowded.motes.push(State::zero()) {}
    let mut writer = Writer::new(&Header::new::<Drift>(Mode::Server, 0, ""), &0);
    (0..3000).for_each(|tick| writer.segment(Opening::Gap, Tick(tick), &crowded));
    let verdict = verify::<Drift>(&writer.finish(Ending::Closed)[..]).unwrap();
    assert_matches!(verdict.outcome, Outcome::Stopped(ReplayError::Damaged(_)));
    assert_matches!(verdict.last_good_tick, Tick(1000..2000));
}

#[test]
fn one_changed_input_is_found_at_its_tick_and_a_clip_cannot_hide_it() {
    let replay = recorded::<Drift>(hosting(Mode::Rollback), 3);
    let mut reader = Reader::<Drift, _>::new(&replay[..]).unwrap();
    let mut writer = Writer::new(reader.header(), reader.rules());
    while let Some(mut item) = reader.next_item().unwrap() {
        if let Item::Tick(settled) = &mut item
            && let (Tick(201), Entry::Input(input)) = (settled.tick, &mut settled.entries[1])
        {
            input.push ^= 1;
        }
        writer.item(&item);
    }
    let changed = writer.finish(Ending::Closed);
    let clipped = |replay: &[u8]| {
        let mut cursor = Cursor::<Drift, _>::new(replay).unwrap();
        cursor.advance_to(Tick(150)).unwrap();
        verify::<Drift>(&clip(cursor, Some(Tick(250))).unwrap()[..]).unwrap()
    };
    assert_matches!(verify::<Drift>(&changed[..]).unwrap().outcome, Outcome::Diverged(Tick(201)));
    assert_matches!(clipped(&changed).outcome, Outcome::Diverged(Tick(201)));
    assert_matches!(
        clipped(&replay),
        truestep::replay::Verdict {
            outcome: Outcome::Ok,
            first_tick: Tick(150),
            last_good_tick: Tick(250),
            ..
        }
    );
}

#[test]
fn an_hour_needs_no_more_memory_than_a_minute() {
    let peaks = [1, 60].map(|minutes| {
        let mut file = tempfile::tempfile().unwrap();
        let recording = allocation_counter::measure(|| {
            let mut session = truestep::session::Session::<Drift>::offline(
                Default::default(),
                hosting(Mode::Server),
                crate::toy::player(),
            )
            .unwrap();
            let mut hand = truestep::RandomInputs::new(1);
            for _ in 0..minutes * 3600 {
                session.update(session.next_wake().unwrap(), &mut hand);
                session.take_notices();
                session
                    .take_recorded()
                    .iter()
                    .for_each(|part| std::io::Write::write_all(&mut file, &part.bytes).unwrap());
            }
        });
        std::io::Seek::rewind(&mut file).unwrap();
        let verifying = allocation_counter::measure(|| {
            assert_eq!(
                verify::<Drift>(std::io::BufReader::new(&file)).unwrap().last_good_tick,
                Tick(minutes * 3600)
            )
        });
        [recording.bytes_max, verifying.bytes_max]
    });
    assert!((0..2).all(|job| peaks[1][job] <= peaks[0][job] + 1024), "{peaks:?}");
}

/// Two releases of one game. The second has other defaults, a field, a kind of rock and a button more.
macro_rules! release {
    ($module:ident, $version:literal, speed: $speed:literal, [$($new:ident)?]) => {
        mod $module {
            use truestep::{Rng, Simulation, State, Step, Table};

            #[derive(Clone, State)]
            pub struct Rules {
                $(pub $new: u8,)?
                pub speed: u8,
            }
            pub const DEFAULTS: Rules = Rules { speed: $speed, $($new: 3,)? };

            #[derive(Clone, Copy, PartialEq, State)]
            pub struct Input {
                $($new: bool,)?
                drop: bool,
            }

            #[derive(Clone, Copy, PartialEq, State)]
            #[allow(non_camel_case_types)]
            enum Kind { Plain, $($new)? }

            #[derive(Clone, Copy, State)]
            #[state(row)]
            struct Rock { depth: u32, kind: Kind }

            #[derive(Clone, State)]
            pub struct Quarry {
                $($new: u32,)?
                rocks: Table<Rock, 100>,
                rng: Rng,
            }

            impl Simulation for Quarry {
                const NAME: &str = "quarry";
                const VERSION: u32 = $version;
                const SEATS: usize = 2;
                type Rules = Rules;
                type Input = Input;
                type Event = ();
                type Scratch = ();

                fn new(_: &Rules, seed: u64) -> Self {
                    Self { rng: Rng::new(seed), ..Self::zero() }
                }

                fn step(&mut self, step: &mut Step<'_, Self>) {
                    for input in step.entries.iter().map(|entry| entry.input()) {
                        if input.drop {
                            self.rocks.push(Rock { depth: self.rng.below(9), kind: Kind::Plain });
                        }
                        $(if input.$new && step.rules.$new > 0 {
                            self.$new += 1;
                            self.rocks.push(Rock { depth: self.rng.below(9), kind: Kind::$new });
                        })?
                    }
                    self.rocks.retain(|rock| {
                        rock.depth += u32::from(step.rules.speed);
                        rock.depth < 50
                    });
                }
            }
        }
    };
}
release!(first, 1, speed: 2, []);
release!(second, 2, speed: 5, [gold]);

#[test]
fn a_later_version_verifies_an_old_replay_and_an_earlier_one_says_to_update() {
    let old = recorded::<first::Quarry>(truestep::session::Hosting::new(first::DEFAULTS, 1), 5);
    let new = recorded::<second::Quarry>(truestep::session::Hosting::new(second::DEFAULTS, 1), 5);
    let (then, now) =
        (verify::<first::Quarry>(&old[..]).unwrap(), verify::<second::Quarry>(&old[..]).unwrap());
    assert_matches!(now.outcome, Outcome::Ok);
    assert_eq!((now.last_good_tick, now.checksum), (then.last_good_tick, then.checksum));
    assert_matches!(verify::<first::Quarry>(&new[..]), Err(ReplayError::NeedsNewer(_)));
    assert_matches!(verify::<Drift>(&old[..]), Err(ReplayError::OtherGame(name)) if name == "quarry");
    let mut later_format = old;
    later_format[8] += 1;
    assert_matches!(verify::<first::Quarry>(&later_format[..]), Err(ReplayError::NeedsNewer(_)));
}
