//! The provider of `terraform_data`, which needs no plugin.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use nigari_model::{AttributeSchema, Phase, ResourceAddress, ResourceMode, Schema};
use nigari_values::{Decimal, Flags, Number, Rounding, Type, Value};

use crate::protection::with_flag_copied;
use crate::{Likeness, Object, Provided, likeness, overlaid};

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

pub(crate) fn terraform_data(
    address: &ResourceAddress,
    phase: Phase,
    config: &Value,
    replaced: Option<&Value>,
) -> Value {
    thread_local!(static UNKNOWN_ID: Value = Value::unknown(Type::String).not_null());
    let Some(entries) = config.as_entries() else { return config.clone() };
    let input = entries.get("input").unwrap_or(const { &Value::NULL });
    config.map_elements(|at, written| match (entries.keys[at].as_str(), phase) {
        ("id", Phase::Apply) => Value::string(identifier(address, replaced)),
        ("id", _) => UNKNOWN_ID.with(Value::clone),
        ("output", Phase::Apply) => input.clone(),
        ("output", _) if input.is_null() => Value::null(input.ty()),
        ("output", _) => Value::unknown(input.ty()).marked(&input.deep_marks().tracking()),
        _ => as_sent(written),
    })
}

/// The same for an object that exists.
pub(crate) fn terraform_data_again(
    address: &ResourceAddress,
    phase: Phase,
    config: &Value,
    prior: &Value,
) -> Provided {
    let (Some(entries), Some(stored)) = (config.as_entries(), prior.as_entries()) else {
        return Provided::of(config.clone());
    };
    let sent = |name| entries.get(name).map_or(Value::NULL, as_sent);
    let old = |name| stored.get(name).unwrap_or(const { &Value::NULL });
    if likeness(old("triggers_replace"), &sent("triggers_replace")) != Likeness::Same {
        // A null that only takes another type replaces nothing, but it gives a new id all the same.
        let requires_replace = vec![vec!["triggers_replace".into()]];
        return Provided {
            requires_replace,
            ..Provided::of(terraform_data(address, phase, config, Some(prior)))
        };
    }
    let input = sent("input");
    let value = config.map_elements(|at, written| match entries.keys[at].as_str() {
        "id" => old("id").clone(),
        "output" if phase == Phase::Apply => output_of(&input, &input),
        "output" if likeness(old("input"), &input) == Likeness::Same => output_of(old("output"), &input),
        "output" => Value::unknown(input.ty()).marked(&input.deep_marks().tracking()),
        _ => as_sent(written),
    });
    Provided::of(value)
}

/// OpenTofu does not mark the copy of a secret input, but people must not see it.
fn output_of(output: &Value, input: &Value) -> Value {
    with_flag_copied(output, input, Flags::LANGUAGE, Flags::HIDDEN)
}

/// A stored object in the form of `terraform_data`, which it may have been moved to.
pub fn built_in_object(stored: &Object, schema: &Schema) -> Result<Value, String> {
    let value = match stored.address.type_name() {
        "terraform_data" => stored.value_by(schema)?,
        "null_resource" => {
            let old = stored.value();
            let part = |name: &str| old.part(&name.into()).filter(|it| !it.is_null()).cloned();
            let as_object = |map: Value| match map.as_entries() {
                Some(entries) => {
                    Value::object_of(entries.keys.clone(), entries.values.to_vec()).marked(map.marks())
                }
                None => map,
            };
            let kept = [("id", part("id")), ("triggers_replace", part("triggers").map(as_object))];
            let kept = kept.into_iter().filter_map(|(name, part)| Some((name.into(), part?)));
            overlaid(&schema.empty_value(), &Value::object(kept))
        }
        _ => return Err("only a null_resource can become a terraform_data".into()),
    };
    let Some(input) = value.as_entries().and_then(|it| it.get("input")) else { return Ok(value) };
    if !input.deep_flags().has(Flags::LANGUAGE) {
        return Ok(value);
    }
    let output = value.part(&"output".into()).map(|output| ("output".into(), output_of(output, input)));
    Ok(overlaid(&value, &Value::object(output)))
}

/// A `terraform_data` has nothing to read, so its import is its id.
pub fn built_in_import(id: &Value, schema: &Schema) -> Value {
    overlaid(&schema.empty_value(), &Value::object([("id".into(), id.untracked())]))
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

/// In the form of a UUID, and the same on every run. That of a replacement follows from the one that it replaces.
fn identifier(address: &ResourceAddress, replaced: Option<&Value>) -> String {
    let old = replaced.and_then(|object| object.as_entries()?.get("id")?.as_str());
    let [a, b] = [0, 1].map(|half| match old {
        Some(old) => rustc_hash::FxBuildHasher.hash_one((half, address, old)),
        None => rustc_hash::FxBuildHasher.hash_one((half, address)),
    });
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
