//! Results that need no provider.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use nigari_model::{self as model, Nesting, Phase, ResourceAddress, ResourceMode};
use nigari_values::{ArcStr, Decimal, Number, Rounding, Type, Value};

use crate::Schema;

/// The schema of a resource type of the built-in provider.
pub fn built_in_schema(mode: ResourceMode, type_name: &str) -> Option<&'static Arc<model::Schema>> {
    use crate::Type;
    static DATA: LazyLock<Arc<model::Schema>> = LazyLock::new(|| {
        let arguments = Schema::new().optional("input", Type::ANY).optional("triggers_replace", Type::ANY);
        arguments.computed("id", Type::STRING).computed("output", Type::ANY).into()
    });
    static REMOTE_STATE: LazyLock<Arc<model::Schema>> = LazyLock::new(|| {
        let arguments = Schema::new().required("backend", Type::STRING).optional("workspace", Type::STRING);
        arguments
            .optional("config", Type::ANY)
            .optional("defaults", Type::ANY)
            .computed("outputs", Type::ANY)
            .into()
    });
    match (mode, type_name) {
        (ResourceMode::Managed, "terraform_data") => Some(&DATA),
        (ResourceMode::Data, "terraform_remote_state") => Some(&REMOTE_STATE),
        _ => None,
    }
}

/// What is certain about a resource instance from its configuration alone.
pub fn default_result(
    address: &ResourceAddress,
    phase: Phase,
    config: &Value,
    block_names: &[ArcStr],
    schema: Option<&model::Schema>,
    is_built_in: bool,
) -> Value {
    match schema {
        Some(_) if is_built_in && address.mode() == ResourceMode::Managed => {
            terraform_data(address, phase, config)
        }
        Some(schema) if is_built_in => with_computed_unknown(config, schema),
        Some(_) => config.read_back_with_schema(),
        None => config.read_back_without_schema(block_names),
    }
}

fn terraform_data(address: &ResourceAddress, phase: Phase, config: &Value) -> Value {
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

fn with_computed_unknown(config: &Value, schema: &model::Schema) -> Value {
    let Some(entries) = config.as_entries() else { return config.clone() };
    config.map_elements(|at, written| {
        let name = &entries.keys[at];
        if let Some(attribute) = schema.attributes.get(name).filter(|it| it.computed && written.is_null()) {
            return Value::unknown(attribute.ty.clone());
        }
        match schema.nested(name) {
            Some((Nesting::Single | Nesting::Group, body)) => with_computed_unknown(written, body),
            Some((_, body)) => written.map_elements(|_, object| with_computed_unknown(object, body)),
            None => written.clone(),
        }
    })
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
