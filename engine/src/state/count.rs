//! Counting the numbers in a state.

use super::State;
use super::layout::{Key, Sink, Word};

/// How many of a state's numbers, zeros included, `is_counted` holds for. It is given their bits.
pub(crate) fn count_numbers<S: State>(state: &S, is_counted: impl Fn(u64) -> bool) -> u64 {
    let mut counter = Counter { is_counted, count: 0 };
    S::emit(std::iter::once(state), Key::ROOT, &mut counter);
    counter.count
}

struct Counter<F> {
    is_counted: F,
    count: u64,
}

impl<F: Fn(u64) -> bool> Sink for Counter<F> {
    fn words<W: Word>(&mut self, _: Key, words: impl Iterator<Item = W> + Clone) {
        self.count += words.filter(|&word| (self.is_counted)(word.into())).count() as u64;
    }
}
