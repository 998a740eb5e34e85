//! Options, arrays and lists as state.

use super::layout::{Key, Sink, Source};
use super::{DecodeError, Dump, List, State};

// No field can have these names.
const PRESENT: u32 = Key::name("?");
const LENGTH: u32 = Key::name("#");

impl<T: State> State for Option<T> {
    const NUMBERS: usize = T::NUMBERS.saturating_add(1);

    fn dump(&self) -> Dump {
        self.as_ref().map_or(Dump::Null, T::dump)
    }

    #[inline]
    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
        sink.words(key.child(PRESENT), values.clone().map(|value| u8::from(value.is_some())));
        // Zeros keep each value in its row, where a delta looks for it.
        let zero = T::zero();
        T::emit(values.map(|value| value.as_ref().unwrap_or(&zero)), key.child(0), sink);
    }

    #[inline]
    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
        let present = bool::read(key.child(PRESENT), source)?;
        Ok(present.then_some(T::read(key.child(0), source)?))
    }
}

impl<T: State, const N: usize> State for [T; N] {
    const NUMBERS: usize = T::NUMBERS.saturating_mul(N);

    #[inline]
    fn copy_from(&mut self, source: &Self) {
        self.iter_mut().zip(source).for_each(|(item, source)| item.copy_from(source));
    }

    fn dump(&self) -> Dump {
        self.iter().map(T::dump).collect()
    }

    #[inline]
    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
        let mut probe = values.clone();
        match (probe.next(), probe.next()) {
            // The usual case, and several times faster than flattening.
            (Some(only), None) => T::emit_slice(only, key, sink),
            _ => T::emit(values.flatten(), key, sink),
        }
    }

    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
        let items: List<T, N> = (0..N).map(|_| T::read(key, source)).collect::<Result<_, _>>()?;
        items.into_inner().map_err(|_| DecodeError::Malformed)
    }
}

impl<T: State, const CAPACITY: usize> State for List<T, CAPACITY> {
    const NUMBERS: usize = usize::MAX;

    fn dump(&self) -> Dump {
        self.iter().map(T::dump).collect()
    }

    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
        for (list, nth) in values.zip(0..) {
            T::emit_slice(list, emit_length(list.len(), key, nth, sink), sink);
        }
    }

    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
        let (length, key) = read_length(CAPACITY, key, source)?;
        (0..length).map(|_| T::read(key, source)).collect()
    }
}

/// Emits the length of the `nth` collection under `key`, and returns the key of its items.
pub(super) fn emit_length(length: usize, key: Key, nth: u32, sink: &mut impl Sink) -> Key {
    sink.slice(key.child(nth).child(LENGTH), &[length as u32]);
    key.child(nth)
}

/// Reads what `emit_length` wrote.
pub(super) fn read_length(
    capacity: usize,
    key: Key,
    source: &mut impl Source,
) -> Result<(usize, Key), DecodeError> {
    let key = key.child(source.next_collection(key));
    let length = source.word::<u32>(key.child(LENGTH))? as usize;
    if length > capacity { Err(DecodeError::TooLarge) } else { Ok((length, key)) }
}
