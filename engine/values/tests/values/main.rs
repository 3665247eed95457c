//! Values, through the crate's interface.

mod conversion;
mod equality;
mod numbers;
mod open;
mod sets;
mod stored;
mod text;

use nigari_values::{Number, Type, Value};
use proptest::test_runner::{Config, RngSeed};

/// The same few hundred cases on every run.
fn seeded() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn literal(text: &str) -> Number {
    Number::parse(text).unwrap()
}

/// JSON, in which `"?"` is an unknown of any type and `"?string"` one of that type.
fn value(json: &str) -> Value {
    from_json(&serde_json::from_str(json).unwrap())
}

fn from_json(json: &serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::Null => Value::NULL,
        Json::Bool(truth) => Value::bool(*truth),
        Json::Number(number) => Value::number(literal(&number.to_string())),
        Json::String(text) => match text.strip_prefix('?') {
            Some(name) => Value::unknown(Type::from_json(&name.into()).unwrap_or(Type::Dynamic)),
            None => Value::string(text),
        },
        Json::Array(elements) => Value::tuple(elements.iter().map(from_json).collect()),
        Json::Object(entries) => {
            Value::object(entries.iter().map(|(key, part)| (key.into(), from_json(part))))
        }
    }
}

/// A type in its JSON form.
fn ty(json: &str) -> Type {
    Type::from_json(&serde_json::from_str(json).unwrap()).unwrap()
}

fn typed(value: &Value) -> String {
    format!("{value}: {}", value.written_type())
}
