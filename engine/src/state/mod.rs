//! What a simulation remembers, and everything that one derive makes of it.
//!
//! A state flattens into columns of whole numbers, each keyed by the path of its field. Checksums,
//! bytes and deltas work on those columns, in little-endian order, and leave out any that is all
//! zero. So reordering fields, or adding one that stays zero, changes nothing that was stored.

mod checksum;
mod collections;
mod count;
mod diff;
mod image;
#[doc(hidden)]
pub mod layout;
mod scalars;
mod table;

pub use arrayvec::ArrayVec as List;
pub(crate) use checksum::checksum_of_each;
pub use checksum::{Checksum, checksum};
pub(crate) use count::count_numbers;
pub use diff::{Difference, diff, diff_dumps};
pub use image::{Image, MAX_VALUES, flip_random_bit};
pub use table::{Column, Row, Table};

use layout::{Key, Sink, Source};

/// A state as readable JSON.
pub type Dump = serde_json::Value;

/// A value that can be copied, checksummed, sent and compared the same way on every machine.
///
/// Derive it. Fields may be [`Fx`](crate::Fx), [`Vec2`](crate::Vec2), [`Angle`](crate::Angle),
/// [`Rng`](crate::Rng), sized integers, `bool`, enums without data, `Option`, arrays, [`List`],
/// [`Table`] and other derived structs.
///
/// ```
/// use truestep::{State, Table, Vec2, state, vec2};
///
/// #[derive(Clone, Copy, State)]
/// #[state(row)]
/// struct Rock { id: u32, position: Vec2 }
///
/// #[derive(Clone, State)]
/// struct World { score: u32, rocks: Table<Rock, 1000> }
///
/// let mut world = World::zero();
/// world.rocks.push(Rock { id: 7, position: vec2!(1.5, 0) });
/// let mut moved = world.clone();
/// moved.rocks.position[0] += vec2!(1, 0);
///
/// assert_ne!(state::checksum(&world), state::checksum(&moved));
/// assert_eq!(state::diff(&world, &moved)[0].to_string(), "rocks[id 7].position.x: 1.5 != 2.5");
/// ```
///
/// What differs between machines does not compile, and the error says what to use instead.
///
/// ```compile_fail,E0277
/// #[derive(Clone, truestep::State)]
/// struct World { speed: f32 }
/// ```
/// ```compile_fail,E0277
/// #[derive(Clone, truestep::State)]
/// struct World { count: usize }
/// ```
/// ```compile_fail,E0277
/// #[derive(Clone, truestep::State)]
/// struct World { scores: std::collections::HashMap<u8, u8> }
/// ```
///
/// Every field is state, and none can be skipped. Memory that is not state goes in
/// [`Scratch`](crate::Simulation::Scratch).
///
/// ```compile_fail
/// #[derive(Clone, truestep::State)]
/// struct World { #[state(skip)] cache: u32 }
/// ```
///
/// Once replays are stored, keep each field's name and type, each array's length and the order of
/// each enum's variants. Add variants at the end.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a simulation's state",
    label = "not the same on every machine, or not described",
    note = "for `f32` or `f64`, use `truestep::Fx`",
    note = "for `usize` or `isize`, use `u32` or `i32`",
    note = "for `HashMap`, `HashSet`, `Vec` or `String`, use `truestep::Table` or `truestep::List`",
    note = "for a type of your own, add `#[derive(Clone, State)]`"
)]
pub trait State: Clone + Send + Sync + 'static {
    /// How many numbers every value holds, or `usize::MAX` if that varies from value to value.
    #[doc(hidden)]
    const NUMBERS: usize;

    /// The value with every number 0, every collection empty and every enum at its first variant.
    fn zero() -> Self {
        Self::read(Key::ROOT, &mut layout::Zeros).expect("zero is valid for every field")
    }

    /// Becomes a copy of `source`, reusing its own memory.
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    /// The value as readable JSON.
    fn dump(&self) -> Dump;

    /// Hands the sink one column for each number in the type, across all of `values`.
    #[doc(hidden)]
    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink);

    /// Like `emit`; plain numbers hand over their memory as it is.
    #[doc(hidden)]
    #[inline]
    fn emit_slice(values: &[Self], key: Key, sink: &mut impl Sink) {
        Self::emit(values.iter(), key, sink);
    }

    /// Builds a value from the next number of each of its columns.
    #[doc(hidden)]
    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError>;
}

/// Why bytes could not become a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// They hold a field or a variant that this build does not have.
    #[error("it holds something that this version does not know, so it needs a newer one")]
    Unknown,
    /// They hold more than a table's capacity, or more than [`MAX_VALUES`].
    #[error("it is larger than this game allows")]
    TooLarge,
    /// They were not written from a state of this type.
    #[error("it is malformed")]
    Malformed,
}
