//! The value of a resource instance: made without a provider, or taken from one.

use nigari_model::{Phase, ResourceAddress, ResourceMode, Schema};
use nigari_values::{ArcStr, Flags, Value, View, convert};

use crate::built_in::terraform_data;
use crate::protection::with_sensitive_paths;
use crate::walk::Place;

/// What is certain about a resource instance from its configuration alone.
pub fn default_result(
    address: &ResourceAddress,
    phase: Phase,
    config: &Value,
    block_names: &[ArcStr],
    schema: Option<&Schema>,
    is_built_in: bool,
) -> Value {
    match schema {
        Some(_) if is_built_in && address.mode() == ResourceMode::Managed => {
            terraform_data(address, phase, config)
        }
        Some(schema) if is_built_in => unread_value(config, schema),
        Some(_) => config.read_back_with_schema(),
        None => config.read_back_without_schema(block_names),
    }
}

/// The configuration, with an unknown for each computed attribute that it leaves null.
/// As in OpenTofu, the members of a set stay as they are written, since they have no other identity.
pub fn unread_value(config: &Value, schema: &Schema) -> Value {
    unread(Place::root(schema), config)
}

fn unread(place: Place<'_>, written: &Value) -> Value {
    match place.attribute {
        Some(attribute) if attribute.computed && written.is_null() => Value::unknown(attribute.ty.clone()),
        _ if place.is_set() => written.clone(),
        _ => place.map(written, unread),
    }
}

/// Checks the type of what the host gave, and marks in it what is sensitive in the configuration.
pub fn accepted(result: &Value, config: &Value, schema: Option<&Schema>) -> Result<Value, String> {
    let typed = match (schema, result.view()) {
        (_, View::Null) => return Err("It is null, but a resource instance's value is an object.".into()),
        (Some(schema), _) => {
            convert(result, schema.ty()).map_err(|error| format!("It does not fit the schema: {error}."))?
        }
        (None, View::Object(_) | View::Map(_) | View::Unknown) => result.clone(),
        (None, _) => return Err(format!("It is of type {}, not an object.", result.ty().describe())),
    };
    Ok(with_sensitive_paths(&typed, config))
}

/// What is unknown after an error upstream may be so because of it, and then stands for it. The rest is kept.
pub fn after_failure(value: &Value) -> Value {
    match (value.is_known(), value.is_wholly_known()) {
        (false, _) => value.clone().flagged(Flags::ERROR),
        (true, false) => value.map_elements(|_, part| after_failure(part)),
        (true, true) => value.clone(),
    }
}
