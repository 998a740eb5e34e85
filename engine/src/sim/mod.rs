//! What a game gives the engine: one step from a state and inputs to the next state.

mod check;
mod controller;
mod entry;
mod ids;
mod lanes;
mod outside;
mod roster;
#[cfg(all(test, feature = "net"))]
pub(crate) mod toy;

pub use check::Check;
pub use controller::{Controller, RandomInputs, Turn};
pub use entry::{Entries, Entry};
pub use ids::{MAX_SEATS, Mode, PeerId, Seat, Tick};
#[cfg(feature = "net")]
pub(crate) use lanes::Lanes;
pub(crate) use lanes::{EntryCoder, Layout};
pub(crate) use outside::{Rejected, apply_edit, decode_rules, decode_state, printable};
#[cfg(feature = "replay-tools")]
pub(crate) use roster::steers_text;
pub use roster::{Member, Name, NameError, Roster};

use crate::state::{self, Checksum, State};
use std::hash::Hash;

/// A game's state, and the rules that move it on by one tick.
///
/// The rules never learn whether they run offline, on a server, in a rollback or in a replay.
///
/// ```
/// use truestep::{Entry, Simulation, State, Step};
///
/// #[derive(Clone, State)]
/// struct TugOfWar { rope: i32 }
///
/// impl Simulation for TugOfWar {
///     const NAME: &str = "tug-of-war";
///     const SEATS: usize = 2;
///     type Rules = ();
///     type Input = bool;
///     type Event = ();
///     type Scratch = ();
///
///     fn new(_: &(), _seed: u64) -> Self {
///         Self { rope: 0 }
///     }
///
///     fn step(&mut self, step: &mut Step<'_, Self>) {
///         let [left, right] = [0, 1].map(|seat| i32::from(step.entries[seat].input()));
///         self.rope = self.rope.saturating_add(right - left);
///     }
/// }
///
/// let mut game = truestep::Stepper::<TugOfWar>::new((), 0);
/// game.step(&[Entry::Input(false), Entry::Input(true)]);
/// assert_eq!(game.state.rope, 1);
/// ```
pub trait Simulation: State {
    /// Names the game in replays and on the network. It never changes.
    const NAME: &'static str;
    /// Raise it when the game learns something new. Peers must match; older replays still play.
    const VERSION: u32 = 1;
    /// Steps a second, from 1 to 240.
    const TICK_RATE: u32 = 60;
    /// The number of seats, from 1 to [`MAX_SEATS`].
    const SEATS: usize;

    /// The numbers that hold for a whole match. Joiners receive them and replays carry them.
    type Rules: State;
    /// What one seat does in one tick: at most 32 numbers, with all zeros meaning "nothing".
    /// A `bool` is one number, and a `Vec2` two. A game with a larger input does not build:
    ///
    /// ```compile_fail,E0080
    /// # use truestep::{Simulation, State, Step};
    /// # #[derive(Clone, State)]
    /// # struct Piano;
    /// impl Simulation for Piano {
    ///     type Input = [bool; 88];
    ///     // ...
    /// #   const NAME: &str = "piano";
    /// #   const SEATS: usize = 1;
    /// #   type Rules = ();
    /// #   type Event = ();
    /// #   type Scratch = ();
    /// #   fn new(_: &(), _: u64) -> Self { Self }
    /// #   fn step(&mut self, _: &mut Step<'_, Self>) {}
    /// }
    /// # truestep::Stepper::<Piano>::new((), 0).step(&[]);
    /// ```
    type Input: State + Copy + PartialEq;
    /// Something for the view to show or play. Two that hash alike within a quarter of a second of
    /// each other, on either side of a rollback, are the same happening: leave positions out of it.
    type Event: Clone + Hash + Send + Sync + 'static;
    /// Memory that `step` reuses, such as a grid. Nothing in it may outlast a step.
    type Scratch: Default + Send + 'static;

    /// The state at tick 0.
    fn new(rules: &Self::Rules, seed: u64) -> Self;

    /// Advances one tick. It must read no clock, float, hash map or global.
    fn step(&mut self, step: &mut Step<'_, Self>);

    /// What a seat probably does after `last`. Clear any one-shot order here, or it is repeated.
    fn guess(last: Self::Input) -> Self::Input {
        last
    }

    /// Refuses rules, from a file or a peer, that `new` or `step` could not safely run.
    fn validate_rules(_rules: &Self::Rules) -> Result<(), String> {
        Ok(())
    }

    /// Refuses a state, from a file or a peer, that `step` could not safely run.
    fn validate(&self, _rules: &Self::Rules) -> Result<(), String> {
        Ok(())
    }
}

/// What one call of [`Simulation::step`] works with.
#[non_exhaustive]
pub struct Step<'a, G: Simulation> {
    /// The match's rules.
    pub rules: &'a G::Rules,
    /// One entry for each seat.
    pub entries: &'a [Entry<G::Input>],
    /// Memory to reuse.
    pub scratch: &'a mut G::Scratch,
    /// Where events go. It is empty at the start of the step.
    pub events: &'a mut Vec<G::Event>,
}

/// A simulation stepped by hand, with no session: for tests, tools and benchmarks.
pub struct Stepper<G: Simulation> {
    /// The state after the steps so far.
    pub state: G,
    /// The rules that it runs under.
    pub rules: G::Rules,
    scratch: G::Scratch,
    events: Vec<G::Event>,
}

impl<G: Simulation> Stepper<G> {
    /// Starts at tick 0.
    pub fn new(rules: G::Rules, seed: u64) -> Self {
        Self::resume(G::new(&rules, seed), rules)
    }

    /// Starts from a given state.
    pub fn resume(state: G, rules: G::Rules) -> Self {
        Self { state, rules, scratch: G::Scratch::default(), events: Vec::new() }
    }

    /// Advances one tick, and returns its events.
    ///
    /// # Panics
    /// Unless there is one entry for each seat.
    pub fn step(&mut self, entries: &[Entry<G::Input>]) -> &[G::Event] {
        step(&mut self.state, &self.rules, entries, &mut self.scratch, &mut self.events);
        &self.events
    }

    /// The checksum of the state.
    pub fn checksum(&self) -> Checksum {
        state::checksum(&self.state)
    }
}

/// What tells events apart. It holds only within this process.
#[cfg(feature = "net")]
pub(crate) fn hash_of(event: &impl Hash) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::new().hash_one(event)
}

/// The one place that calls a game's step.
pub(crate) fn step<G: Simulation>(
    state: &mut G,
    rules: &G::Rules,
    entries: &[Entry<G::Input>],
    scratch: &mut G::Scratch,
    events: &mut Vec<G::Event>,
) {
    const {
        assert!(G::SEATS >= 1 && G::SEATS <= MAX_SEATS, "SEATS must be from 1 to 32");
        assert!(G::TICK_RATE >= 1 && G::TICK_RATE <= 240, "TICK_RATE must be from 1 to 240");
        Layout::require_input::<G::Input>();
    }
    assert_eq!(entries.len(), G::SEATS, "a tick has one entry for each seat");
    events.clear();
    state.step(&mut Step { rules, entries, scratch, events });
}
