//! Writing, verifying and seeking replays, and coding states.

use super::{horde_of, percentile, rules, timed};
use holdout::bots::BotMatch;
use holdout::rules::World;
use std::time::Duration;
use truestep::netsim::Scenario;
use truestep::replay::{Ending, Reader, Writer, verify};
use truestep::session::Hosting;
use truestep::state::{Image, checksum};
use truestep::tools::Game;
use truestep::view::Playback;
use truestep::{Rng, State, Tick};

pub fn all() {
    for (name, minutes) in [("coop", 1), ("coop", 30), ("horde", 2)] {
        let mut scenario = Scenario::<World>::new(Hosting::new(rules(name), 0));
        scenario.seconds = 60 * minutes;
        let (replay, length) = (scenario.run(1, &World::bot).replay, (60 * minutes) as f64);
        let (verdict, verifying) = timed(|| verify::<World>(&replay[..]).expect("it opens"));

        let mut reader = Reader::<World, _>::new(&replay[..]).expect("it opens");
        let items: Vec<_> =
            std::iter::from_fn(|| reader.next_item().expect("it is whole")).collect();
        let (_, writing) = timed(|| {
            let mut writer = Writer::new(reader.header(), reader.rules());
            items.iter().for_each(|item| writer.item(item));
            writer.finish(Ending::Closed)
        });

        let (mut playback, mut rng) = (
            Playback::<World>::from_bytes(replay[..].into(), |_| false).expect("it opens"),
            Rng::new(1),
        );
        while !playback.survey().is_complete {
            std::thread::sleep(Duration::from_millis(5));
        }
        let mut seeks: Vec<_> = (0..200)
            .map(|_| {
                timed(|| playback.seek(Tick(rng.below(verdict.last_good_tick.0 as u32).into()))).1
            })
            .collect();
        println!(
            "  {name}, {minutes} min: {:.1} kB a minute, written in {:.2?} a tick, verified at {:.0}x real time, slowest seek {:.1?}",
            replay.len() as f64 / 1e3 / minutes as f64,
            writing / items.len() as u32,
            length / verifying.as_secs_f64(),
            percentile(&mut seeks, 100)
        );
    }
    for (rules, seconds) in [(rules("coop"), 300), (horde_of(10_000), 20), (horde_of(60_000), 12)] {
        let mut bots = BotMatch::new(rules, 4, 1);
        bots.play_until(seconds, |_| false);
        let old = Image::of(&bots.game.state);
        (0..8).for_each(|_| _ = bots.step());
        let (world, mut copy) = (&bots.game.state, World::zero());
        let (full, delta) = (Image::of(world).to_bytes(), Image::of(world).to_delta(&old));
        let median =
            |work: &mut dyn FnMut()| percentile(&mut [(); 21].map(|()| timed(&mut *work).1), 50);
        println!(
            "  {} enemies: copy {:.1?}, checksum {:.1?}, full state {} B, delta {} B, coded in {:.1?}, decoded in {:.1?}",
            world.enemies.len(),
            median(&mut || copy.copy_from(world)),
            median(&mut || _ = std::hint::black_box(checksum(world))),
            full.len(),
            delta.len(),
            median(&mut || _ = Image::of(world).to_delta(&old)),
            median(&mut || _ =
                Image::from_delta(&old, &delta).and_then(|image| image.to_state::<World>())),
        );
    }
}
