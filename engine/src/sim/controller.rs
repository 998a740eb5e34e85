//! Where a peer's own inputs come from.

use super::{Layout, Seat, Simulation, Tick};
use crate::math::Rng;
use crate::state::State;

/// A request for one seat's input.
#[non_exhaustive]
pub struct Turn<'a, G: Simulation> {
    /// The seat to play.
    pub seat: Seat,
    /// Which of this peer's own players it is, from 0, in the order in which they were listed.
    pub player: usize,
    /// The tick in which the input will apply.
    pub tick: Tick,
    /// The newest state that this peer shows.
    pub state: &'a G,
    /// The match's rules.
    pub rules: &'a G::Rules,
}

impl<'a, G: Simulation> Turn<'a, G> {
    /// A request for the input of a peer's only player, to drive a controller by hand.
    pub fn new(seat: Seat, tick: Tick, state: &'a G, rules: &'a G::Rules) -> Self {
        Self { seat, player: 0, tick, state, rules }
    }
}

/// A keyboard, a bot or a script. Closures are controllers too.
pub trait Controller<G: Simulation>: Send {
    /// Asked once for each of the peer's seats in each tick, and never again in a rollback.
    fn input(&mut self, turn: &Turn<'_, G>) -> G::Input;
}

impl<G: Simulation, F: FnMut(&Turn<'_, G>) -> G::Input + Send> Controller<G> for F {
    fn input(&mut self, turn: &Turn<'_, G>) -> G::Input {
        self(turn)
    }
}

/// Plays any game badly: each seat changes one field of its input now and then.
pub struct RandomInputs<G: Simulation> {
    rng: Rng,
    layout: Layout,
    held: Vec<G::Input>,
}

impl<G: Simulation> RandomInputs<G> {
    /// A controller whose inputs follow from `seed`.
    pub fn new(seed: u64) -> Self {
        let held = vec![G::Input::zero(); G::SEATS];
        Self { rng: Rng::new(seed), layout: Layout::of::<G::Input>(), held }
    }
}

impl<G: Simulation> Controller<G> for RandomInputs<G> {
    fn input(&mut self, turn: &Turn<'_, G>) -> G::Input {
        let held = &mut self.held[turn.seat.index()];
        let mut lanes = Layout::flatten(held);
        let lane = self.rng.below(3 * lanes.len() as u32) as usize;
        if let Some(bits) = self.layout.widths().nth(lane) {
            // Half are tiny, or a `bool` or an enum would hardly ever get a valid value.
            let tiny = self.rng.below(2) == 0;
            lanes[lane] = self.rng.next_u64() >> if tiny { 62 } else { 64 - bits };
            *held = self.layout.build(&lanes).unwrap_or(*held);
        }
        *held
    }
}
