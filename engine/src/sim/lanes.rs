//! Inputs as rows of numbers, so that one coder serves every game's input type.

use super::Entry;
use crate::coding::{Coder, Differences, Odds};
use crate::state::layout::{Key, Sink, Source, Word};
use crate::state::{DecodeError, List, State};
use serde::{Deserialize, Serialize};

const MAX_LANES: usize = 32;

/// The numbers of one input, in the order of its [`Layout`].
pub(crate) type Lanes = List<u64, MAX_LANES>;

/// The key and width in bits of each number in an input. A replay stores it, so that its inputs
/// still read after the game gains a button.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout(List<(u32, u32), MAX_LANES>);

impl Layout {
    /// Stops the build unless `I` can be an input.
    pub(super) const fn require_input<I: State>() {
        assert!(
            I::NUMBERS != usize::MAX,
            "an `Input` cannot hold a `List` or a `Table`. Use an array"
        );
        assert!(
            I::NUMBERS <= MAX_LANES,
            "an `Input` holds at most 32 numbers. Pack buttons into the bits of one integer"
        );
    }

    pub(crate) fn of<I: State>() -> Self {
        const { Self::require_input::<I>() };
        let mut layout = Self::default();
        I::emit(std::iter::once(&I::zero()), Key::ROOT, &mut layout);
        layout
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.0.iter().all(|(_, bits)| matches!(bits, 8 | 16 | 32 | 64))
    }

    /// The width in bits of each number.
    pub(crate) fn widths(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|&(_, bits)| bits)
    }

    /// The numbers of an input, in the order of its own type's layout.
    pub(crate) fn flatten<I: State>(input: &I) -> Lanes {
        let mut lanes = Lanes::new();
        I::emit(std::iter::once(input), Key::ROOT, &mut lanes);
        lanes
    }

    pub(crate) fn build<I: State>(&self, lanes: &[u64]) -> Result<I, DecodeError> {
        let mut reader = LaneReader { layout: self, lanes, taken: 0 };
        let input = I::read(Key::ROOT, &mut reader)?;
        let unknown = |(lane, &value): (usize, &u64)| value != 0 && reader.taken >> lane & 1 == 0;
        if lanes.iter().enumerate().any(unknown) { Err(DecodeError::Unknown) } else { Ok(input) }
    }
}

impl Sink for Layout {
    fn words<W: Word>(&mut self, key: Key, words: impl Iterator<Item = W> + Clone) {
        for _ in words {
            self.0.push((key.0, W::BITS));
        }
    }
}

impl Sink for Lanes {
    #[inline]
    fn words<W: Word>(&mut self, _: Key, words: impl Iterator<Item = W> + Clone) {
        self.extend(words.map(Into::into));
    }
}

struct LaneReader<'a> {
    layout: &'a Layout,
    lanes: &'a [u64],
    taken: u32,
}

impl Source for LaneReader<'_> {
    #[inline]
    fn word<W: Word>(&mut self, key: Key) -> Result<W, DecodeError> {
        for (lane, (&shape, &value)) in self.layout.0.iter().zip(self.lanes).enumerate() {
            if shape == (key.0, W::BITS) && self.taken >> lane & 1 == 0 {
                self.taken |= 1 << lane;
                return Ok(W::truncate(value));
            }
        }
        Ok(W::zeroed())
    }
}

/// Codes a seat's entries one after another, each against the one before.
#[derive(Clone)]
pub(crate) struct EntryCoder {
    layout: Layout,
    same_kind: Odds,
    last_kind: u8,
    last_lanes: Lanes,
    models: Vec<Differences>,
}

impl EntryCoder {
    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            same_kind: Odds::default(),
            last_kind: 0,
            last_lanes: layout.0.iter().map(|_| 0).collect(),
            models: vec![Differences::default(); layout.0.len()],
        }
    }

    /// Carries on after `previous`, which both sides know. The layout must be that of `I`.
    #[cfg(feature = "net")]
    pub(crate) fn follow<I: State + Copy>(&mut self, previous: Entry<I>) {
        self.last_kind = previous.kind();
        self.last_lanes = Layout::flatten(&previous.input());
    }

    pub(crate) fn code<I: State + Copy>(
        &mut self,
        coder: &mut impl Coder,
        entry: Entry<I>,
    ) -> Result<Entry<I>, DecodeError> {
        if !coder.bit(&mut self.same_kind, entry.kind() == self.last_kind) {
            self.last_kind = coder.short(entry.kind().into(), 2) as u8;
        }
        Entry::of_kind(self.last_kind, || {
            let given = Layout::flatten(&entry.input());
            let lanes = self.models.iter_mut().zip(&mut self.last_lanes).zip(self.layout.widths());
            for (lane, ((model, last), bits)) in lanes.enumerate() {
                *last = model.code(coder, *last, given.get(lane).copied().unwrap_or(0), bits);
            }
            // A writer has the input already.
            if given == self.last_lanes {
                Ok(entry.input())
            } else {
                self.layout.build(&self.last_lanes)
            }
        })
    }
}
