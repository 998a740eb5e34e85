//! [`Fx`] in serde: a decimal in text formats such as TOML, and its bits in the others.
#![expect(clippy::disallowed_types, reason = "a double carries a decimal of 15 digits unchanged")]

use super::Fx;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

impl Serialize for Fx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_f64(self.to_string().parse().map_err(ser::Error::custom)?)
        } else {
            serializer.serialize_i32(self.to_bits())
        }
    }
}

/// A decimal of up to 15 digits gives the same bits as in [`fx!`](crate::fx).
impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            f64::deserialize(deserializer)?.to_string().parse().map_err(de::Error::custom)
        } else {
            i32::deserialize(deserializer).map(Self::from_bits)
        }
    }
}
