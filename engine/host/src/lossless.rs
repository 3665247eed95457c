//! The form in which a host can keep a value.

use nigari_model::{Limit, Limits};
use nigari_values::{self as values, Stored};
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

fn write<S: Serializer>(
    value: &Value,
    form: fn(&values::Value) -> Stored,
    out: S,
) -> Result<S::Ok, S::Error> {
    let (most_depth, most_size) = limits();
    if value.0.depth() > most_depth || value.0.size() > most_size {
        return Err(S::Error::custom("the value is too large or too deep to be read back"));
    }
    form(&value.0).serialize(out)
}

type Reading = fn(Stored, u32, u64) -> Result<values::Value, &'static str>;

fn read<'de, D: Deserializer<'de>>(reading: Reading, deserializer: D) -> Result<Value, D::Error> {
    let (most_depth, most_size) = limits();
    let value = reading(Stored::deserialize(deserializer)?, most_depth, most_size);
    value
        .map(Value)
        .map_err(|reason| D::Error::custom(format_args!("the stored value cannot be read: {reason}")))
}

impl Serialize for Lossless {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write(&self.0, |value| value.into(), serializer)
    }
}

impl<'de> Deserialize<'de> for Lossless {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Lossless, D::Error> {
        read(Stored::into_value, deserializer).map(Lossless)
    }
}

/// A [`Value`] in the form of [`Lossless`], but with its ephemeral parts: to send to another process, never to keep.
#[derive(Clone, Debug)]
pub struct Transient(Value);

impl From<Value> for Transient {
    fn from(value: Value) -> Transient {
        Transient(value)
    }
}

impl From<Transient> for Value {
    fn from(transient: Transient) -> Value {
        transient.0
    }
}

impl Serialize for Transient {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write(&self.0, Stored::transient, serializer)
    }
}

impl<'de> Deserialize<'de> for Transient {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Transient, D::Error> {
        read(Stored::into_transient_value, deserializer).map(Transient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_transient_form_carries_what_is_ephemeral() {
        let value = Value::tuple([Value(values::Value::string("hunter2").flagged(values::Flags::EPHEMERAL))]);
        let text = serde_json::to_string(&Transient::from(value.clone())).unwrap();
        let part = Value::from(serde_json::from_str::<Transient>(&text).unwrap()).get(0).unwrap();
        assert_eq!((part.as_str(), part.is_ephemeral()), (Some("hunter2"), true));
        assert!(serde_json::from_str::<Lossless>(&text).is_err());
        assert!(!serde_json::to_string(&Lossless::from(value)).unwrap().contains("hunter2"));
    }

    #[test]
    fn what_is_written_can_be_read_however_deep_it_is() {
        let nested = |depth| (0..depth).fold(Value::from(1), |inner, _| Value::tuple([inner]));
        let text = serde_json::to_string(&Lossless::from(nested(limits().0))).unwrap();
        assert_eq!(Value::from(serde_json::from_str::<Lossless>(&text).unwrap()), nested(limits().0));
        assert!(serde_json::to_string(&Lossless::from(nested(limits().0 + 1))).is_err());
    }
}
