//! Numbers as state: each is one column.

use super::layout::{Key, Sink, Source, object};
use super::{DecodeError, Dump, State};
use crate::math::{Angle, Fx, Rng, Vec2};

macro_rules! numbers {
    ($($number:ty as $word:ty),*; $dump:expr) => {$(
        impl State for $number {
            const NUMBERS: usize = 1;
            fn dump(&self) -> Dump {
                $dump(*self)
            }
            #[inline]
            fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
                sink.words(key, values.map(|value| bytemuck::cast::<Self, $word>(*value)));
            }
            #[inline]
            fn emit_slice(values: &[Self], key: Key, sink: &mut impl Sink) {
                sink.slice::<$word>(key, bytemuck::cast_slice(values));
            }
            #[inline]
            fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
                source.word::<$word>(key).map(bytemuck::cast)
            }
        }
    )*};
}

numbers!(u8 as u8, u16 as u16, u32 as u32, u64 as u64; Dump::from);
numbers!(i8 as u8, i16 as u16, i32 as u32, i64 as u64; Dump::from);
// The shortest decimal that reads back as the same bits.
numbers!(Fx as u32; |value: Fx| value.to_string().parse().unwrap_or_default());
numbers!(Angle as u16; |angle: Angle| angle.0.into());
numbers!(Rng as u64; |rng| bytemuck::cast::<Rng, u64>(rng).into());

const AXES: [u32; 2] = [Key::name("x"), Key::name("y")];

impl State for Vec2 {
    const NUMBERS: usize = 2;

    fn dump(&self) -> Dump {
        object([("x", self.x.dump()), ("y", self.y.dump())])
    }

    #[inline]
    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
        Fx::emit(values.clone().map(|value| &value.x), key.child(AXES[0]), sink);
        Fx::emit(values.map(|value| &value.y), key.child(AXES[1]), sink);
    }

    #[inline]
    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
        Ok(Self::new(Fx::read(key.child(AXES[0]), source)?, Fx::read(key.child(AXES[1]), source)?))
    }
}

impl State for bool {
    const NUMBERS: usize = 1;

    fn dump(&self) -> Dump {
        (*self).into()
    }

    #[inline]
    fn emit<'a>(values: impl Iterator<Item = &'a Self> + Clone, key: Key, sink: &mut impl Sink) {
        sink.words(key, values.map(|&value| u8::from(value)));
    }

    #[inline]
    fn read(key: Key, source: &mut impl Source) -> Result<Self, DecodeError> {
        bytemuck::checked::try_cast(source.word::<u8>(key)?).map_err(|_| DecodeError::Malformed)
    }
}

impl State for () {
    const NUMBERS: usize = 0;

    fn dump(&self) -> Dump {
        Dump::Null
    }

    fn emit<'a>(_: impl Iterator<Item = &'a Self> + Clone, _: Key, _: &mut impl Sink) {}

    fn read(_: Key, _: &mut impl Source) -> Result<Self, DecodeError> {
        Ok(())
    }
}
