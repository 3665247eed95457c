//! The form in which a host can keep a value.

use nigari_model::{Limit, Limits};
use nigari_values::Stored;
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Value;

/// A [`Value`] that goes through serde with its types, its unknowns, every bit of its numbers, and its marks.
///
/// A sensitive part is written in the clear, beside its mark. An ephemeral part is never written: it comes back
/// as an unknown that is marked ephemeral. The form has a version, and later releases read it.
///
/// A value that is past the default of [`Limit::NestingDepth`] or [`Limit::ValueSize`] is neither written nor read.
#[derive(Clone, Debug)]
pub struct Lossless(Value);

impl From<Value> for Lossless {
    fn from(value: Value) -> Lossless {
        Lossless(value)
    }
}

impl From<Lossless> for Value {
    fn from(lossless: Lossless) -> Value {
        lossless.0
    }
}

fn limits() -> (u32, u64) {
    let limits = Limits::default();
    (limits.nesting_depth() as u32, limits.get(Limit::ValueSize))
}

impl Serialize for Lossless {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (value, (most_depth, most_size)) = (&self.0.0, limits());
        if value.depth() > most_depth || value.size() > most_size {
            return Err(S::Error::custom("the value is too large or too deep to be read back"));
        }
        Stored::from(value).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Lossless {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Lossless, D::Error> {
        let (most_depth, most_size) = limits();
        let value = Stored::deserialize(deserializer)?.into_value(most_depth, most_size);
        let refusal = |reason| D::Error::custom(format_args!("the stored value cannot be read: {reason}"));
        value.map(|value| Lossless(Value(value))).map_err(refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_can_be_read_however_deep_it_is() {
        let nested = |depth| (0..depth).fold(Value::from(1), |inner, _| Value::tuple([inner]));
        let text = serde_json::to_string(&Lossless::from(nested(limits().0))).unwrap();
        assert_eq!(Value::from(serde_json::from_str::<Lossless>(&text).unwrap()), nested(limits().0));
        assert!(serde_json::to_string(&Lossless::from(nested(limits().0 + 1))).is_err());
    }
}
