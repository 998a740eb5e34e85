//! A small game, and a party that plays it.

use truestep::netsim::{Network, Node, Profile};
use truestep::session::{Hosting, Options, Status};
use truestep::{
    Controller, Entry, Fx, Mode, RandomInputs, Seat, Simulation, State, Step, Table, Turn, Vec2,
};

/// Players walk along a line, and count their presses, among motes that circle.
#[derive(Clone, Debug, State)]
pub struct Drift<const RATE: u32 = 60> {
    pub walkers: [Walker; 8],
    pub motes: Table<Mote, 4000>,
}

#[derive(Clone, Copy, Debug, PartialEq, State)]
pub struct Walker {
    pub position: Vec2,
    pub presses: u32,
    pub is_pressing: bool,
}

#[derive(Clone, Copy, Debug, State)]
#[state(row)]
pub struct Mote {
    pub id: u32,
    pub position: Vec2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, State)]
pub struct Stick {
    pub push: i8,
    pub press: bool,
}

impl<const RATE: u32> Simulation for Drift<RATE> {
    const NAME: &str = "drift";
    const TICK_RATE: u32 = RATE;
    const SEATS: usize = 8;
    /// The number of motes.
    type Rules = u16;
    type Input = Stick;
    /// Who pressed, and for which time.
    type Event = (Seat, u32);
    type Scratch = ();

    fn new(&motes: &u16, seed: u64) -> Self {
        let (mut world, mut rng) = (Self::zero(), truestep::Rng::new(seed));
        (0..motes.into()).for_each(|id| {
            _ = world.motes.push(Mote { id, position: rng.angle().direction() * 100 })
        });
        world
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for ((seat, walker), entry) in Seat::all(8).zip(&mut self.walkers).zip(step.entries) {
            match entry {
                Entry::Empty | Entry::Joined => *walker = Walker::zero(),
                Entry::Away => {}
                Entry::Input(stick) => {
                    walker.position.x += Fx::ratio(stick.push.into(), 1024);
                    if !std::mem::replace(&mut walker.is_pressing, stick.press) && stick.press {
                        walker.presses = walker.presses.wrapping_add(1);
                        step.events.push((seat, walker.presses));
                    }
                }
            }
        }
        self.motes.retain(|mote| {
            mote.position += mote.position.perp() / 1024;
            true
        });
    }
}

pub fn player() -> Options {
    Options::player(Default::default())
}

pub fn hosting<G: Simulation<Rules = u16>>(mode: Mode) -> Hosting<G> {
    let mut hosting = Hosting::new(5, 1);
    hosting.mode = mode;
    hosting
}

pub fn idle<G: Simulation>() -> impl Controller<G> {
    |_: &Turn<'_, G>| State::zero()
}

/// A host and guests who have played for two seconds. The host is first.
pub fn party<G: Simulation, const N: usize>(
    hosting: Hosting<G>,
    link: &Profile,
) -> (Network<G>, [Node; N]) {
    let mut network = Network::new(hosting.seed);
    let host = network.host(hosting, player(), RandomInputs::new(0));
    let nodes = std::array::from_fn(|nth| {
        if nth == 0 {
            host
        } else {
            network.join(host, link, player(), RandomInputs::new(nth as u64))
        }
    });
    network
        .run_until(20_000, |network| {
            nodes.iter().all(|&node| network.status(node) == Status::Playing)
        })
        .expect("all join");
    network.run_for_ms(2000);
    (network, nodes)
}

/// Whether a guest reaches, within two seconds, a final state that the host has had.
pub fn agrees<G: Simulation>(network: &mut Network<G>, host: Node, guest: Node) -> bool {
    let mut truths = Vec::new();
    let matched = network.run_until(2000, |network| {
        truths.extend(network.session(host).last_final());
        network.session(guest).last_final().is_some_and(|own| truths.contains(&own))
    });
    matched.is_some()
}

/// Everyone leaves, and the referee checks their replays.
#[track_caller]
pub fn finish<G: Simulation>(mut network: Network<G>) -> Vec<Vec<Vec<u8>>> {
    network
        .nodes()
        .into_iter()
        .for_each(|node| network.act(node, |session, now| session.leave(now)));
    network.run_for_ms(1500);
    let replays = network.nodes().into_iter().map(|node| network.remove(node)).collect();
    assert_eq!(network.violation(), None);
    replays
}
