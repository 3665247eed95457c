//! Values to and from serde's data model.

use nigari_values::{self as values, Number, View, normalize};
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Value};

impl Value {
    /// Makes a value of anything that serializes: structs and maps give objects, sequences give tuples.
    pub fn from_serde(data: &impl Serialize) -> Result<Value, Error> {
        let json = serde_json::to_value(data).map_err(|error| Error::Conversion(error.to_string()))?;
        Value::deserialize(json).map_err(|error| Error::Conversion(error.to_string()))
    }

    /// Reads a wholly known value into a type of the host's. Like the other accessors it gives secrets as they are.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let json =
            serde_json::to_value(Borrowed(&self.0)).map_err(|error| Error::Conversion(error.to_string()))?;
        // serde quotes the value that did not fit.
        let may_quote = !self.0.deep_flags().has(values::Flags::LANGUAGE);
        let hidden = || format!("a value with sensitive parts does not fit {}", std::any::type_name::<T>());
        T::deserialize(json)
            .map_err(|error| Error::Conversion(if may_quote { error.to_string() } else { hidden() }))
    }
}

/// Plain data, with no types or marks. Fails on an unknown, and on anything ephemeral.
/// A number that is no `i64` or `u64` is written as the nearest `f64`, if that is finite.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.deep_flags().has(values::Flags::EPHEMERAL) {
            return Err(S::Error::custom(
                "the value is ephemeral, or has a part that is, and must not be stored",
            ));
        }
        Borrowed(&self.0).serialize(serializer)
    }
}

struct Borrowed<'a>(&'a values::Value);

impl Serialize for Borrowed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.view() {
            View::Null => serializer.serialize_none(),
            View::Unknown => Err(S::Error::custom("the value is not wholly known")),
            View::Bool(value) => serializer.serialize_bool(value),
            View::Number(number) => match number.to_i64() {
                Some(whole) => serializer.serialize_i64(whole),
                None if let Some(whole) = to_u64(number) => serializer.serialize_u64(whole),
                // JSON would write it as null.
                None if number.to_f64().is_infinite() => Err(S::Error::custom("a number is out of range")),
                None => serializer.serialize_f64(number.to_f64()),
            },
            View::String(text) => serializer.serialize_str(text),
            View::List(elements) | View::Set(elements) | View::Tuple(elements) => {
                serializer.collect_seq(elements.iter().map(Borrowed))
            }
            View::Map(entries) | View::Object(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key.as_str(), Borrowed(value))))
            }
        }
    }
}

fn to_u64(number: &Number) -> Option<u64> {
    let may_fit = number.is_integer() && number.to_f64().abs() <= u64::MAX as f64;
    may_fit.then(|| number.to_bigint()?.try_into().ok())?
}

/// Maps give objects and sequences give tuples, as with `jsondecode`.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        let json = serde_json::Value::deserialize(deserializer)?;
        from_json(json).map(Value).ok_or_else(|| D::Error::custom("a number is out of range"))
    }
}

fn from_json(json: serde_json::Value) -> Option<values::Value> {
    use serde_json::Value as Json;
    Some(match json {
        Json::Null => values::Value::NULL,
        Json::Bool(value) => values::Value::bool(value),
        Json::Number(number) => values::Value::number(Number::parse(&number.to_string())?),
        Json::String(text) => values::Value::string(text),
        Json::Array(items) => values::Value::tuple(items.into_iter().map(from_json).collect::<Option<_>>()?),
        Json::Object(entries) => {
            let entries = entries.into_iter().map(|(key, item)| Some((normalize(key), from_json(item)?)));
            values::Value::object(entries.collect::<Option<Vec<_>>>()?)
        }
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Type;

    #[test]
    fn data_comes_back_as_it_went() {
        let data = BTreeMap::from([("é".to_owned(), (vec![0.1, -2.0], Some(true), None::<String>))]);
        assert_eq!(Value::from_serde(&data).unwrap().to_serde(), Ok(data));
    }

    #[test]
    fn an_ephemeral_part_can_be_read_but_is_never_written() {
        let token = Value(values::Value::string("hunter2").flagged(values::Flags::EPHEMERAL));
        let (value, mut written) = (Value::tuple([token]), Vec::new());
        assert!(serde_json::to_writer(&mut written, &value).is_err() && written.is_empty());
        assert_eq!(value.to_serde(), Ok(vec!["hunter2".to_owned()]));
    }

    #[test]
    fn an_unknown_is_refused_and_a_secret_is_not_quoted() {
        assert!(Value::tuple([Value::unknown(Type::STRING)]).to_serde::<Vec<Option<String>>>().is_err());
        let error = Value::from("hunter2").sensitive().to_serde::<u8>().unwrap_err();
        assert!(!error.to_string().contains("hunter2"));
    }
}
