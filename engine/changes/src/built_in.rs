//! The provider of `terraform_data`, which needs no plugin.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use nigari_model::{AttributeSchema, Phase, ResourceAddress, ResourceMode, Schema};
use nigari_values::{Decimal, Number, Rounding, Type, Value};

/// The schema of a resource type of the built-in provider.
pub fn built_in_schema(mode: ResourceMode, type_name: &str) -> Option<&'static Arc<Schema>> {
    static DATA: LazyLock<Arc<Schema>> = LazyLock::new(|| {
        schema([
            ("id", computed(Type::String)),
            ("input", optional(Type::Dynamic)),
            ("output", computed(Type::Dynamic)),
            ("triggers_replace", optional(Type::Dynamic)),
        ])
    });
    static REMOTE_STATE: LazyLock<Arc<Schema>> = LazyLock::new(|| {
        schema([
            ("backend", AttributeSchema { required: true, ..AttributeSchema::new(Type::String) }),
            ("config", optional(Type::Dynamic)),
            ("defaults", optional(Type::Dynamic)),
            ("outputs", computed(Type::Dynamic)),
            ("workspace", optional(Type::String)),
        ])
    });
    match (mode, type_name) {
        (ResourceMode::Managed, "terraform_data") => Some(&DATA),
        (ResourceMode::Data, "terraform_remote_state") => Some(&REMOTE_STATE),
        _ => None,
    }
}

pub(crate) fn terraform_data(address: &ResourceAddress, phase: Phase, config: &Value) -> Value {
    thread_local!(static UNKNOWN_ID: Value = Value::unknown(Type::String).not_null());
    let Some(entries) = config.as_entries() else { return config.clone() };
    let input = entries.get("input").unwrap_or(const { &Value::NULL });
    config.map_elements(|at, written| match (entries.keys[at].as_str(), phase) {
        ("id", Phase::Apply) => Value::string(identifier(address)),
        ("id", _) => UNKNOWN_ID.with(Value::clone),
        ("output", Phase::Apply) => input.clone(),
        ("output", _) if input.is_null() => Value::null(input.ty()),
        ("output", _) => Value::unknown(input.ty()).marked(&input.deep_marks().tracking()),
        _ => as_sent(written),
    })
}

/// A number goes to a provider as an integer, a double or text, and comes back with the precision of that.
fn as_sent(value: &Value) -> Value {
    if !value.has_number() {
        return value.clone();
    }
    let Some(number) = value.as_number() else { return value.map_elements(|_, part| as_sent(part)) };
    let sent = match number.to_i64() {
        Some(integer) => Some(integer.into()),
        None if let Some(double) = number.to_wire_f64() => Number::from_f64(double),
        None => {
            let Decimal { negative, digits, point } = number.decimal(Rounding::Shortest);
            Number::parse(&format!("{}0.{digits}e{point}", if negative { "-" } else { "" }))
        }
    };
    sent.map_or_else(|| value.clone(), |number| Value::number(number).with_marks(value.marks().clone()))
}

/// In the form of a UUID, and the same on every run, since there is no state to keep one in.
fn identifier(address: &ResourceAddress) -> String {
    let [a, b] = [0, 1].map(|half| rustc_hash::FxBuildHasher.hash_one((half, address)));
    format!("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", a >> 32, a as u32 >> 16, a as u16, b >> 48, b << 16 >> 16)
}

fn schema<const N: usize>(attributes: [(&str, AttributeSchema); N]) -> Arc<Schema> {
    let mut schema = Schema::default();
    schema.attributes = attributes.map(|(name, attribute)| (name.into(), attribute)).into();
    Arc::new(schema)
}

fn optional(ty: Type) -> AttributeSchema {
    AttributeSchema { optional: true, ..AttributeSchema::new(ty) }
}

fn computed(ty: Type) -> AttributeSchema {
    AttributeSchema { computed: true, ..AttributeSchema::new(ty) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_comes_back_as_it_travelled() {
        let sent =
            |number: Option<Number>| as_sent(&Value::number(number.unwrap())).as_number().unwrap().clone();
        let two_to_the_64 = "18446744073709551616";
        assert_eq!(sent(Number::parse(two_to_the_64)).to_string(), two_to_the_64);
        assert_eq!(sent(Number::parse("-0.1")).to_string(), "-0.1");
        assert_eq!(sent(Number::from_f64(f64::INFINITY)).to_string(), "+Inf");
        let two_to_the_minus_30 = Number::parse("0.000000000931322574615478515625");
        assert_eq!(sent(two_to_the_minus_30).to_string(), "0.0000000009313225746154785");
        // As a double this is 1000000000000000019884624838656, but it is sent as it prints.
        assert_eq!(sent(Number::from_f64(1e30)).to_exact_f64(), None);
    }
}
