//! The value of a resource instance: made without a provider, or taken from one.

use nigari_model::{Phase, ResourceAddress, ResourceMode, Schema};
use nigari_values::{ArcStr, Flags, PathStep, Value, View, convert};

use crate::Object;
use crate::built_in::{terraform_data, terraform_data_again};
use crate::protection::with_sensitive_paths;
use crate::walk::Place;

/// What a provider gives for an instance.
#[derive(Clone, Debug)]
pub struct Provided {
    pub value: Value,
    pub requires_replace: Vec<Vec<PathStep>>,
    /// No provider has looked at it, so it says nothing of what becomes of a prior object.
    pub is_stand_in: bool,
}

impl Provided {
    pub fn of(value: Value) -> Provided {
        Provided { value, requires_replace: Vec::new(), is_stand_in: false }
    }
}

/// An instance for which no host answers.
pub struct Unprovided<'a> {
    pub address: &'a ResourceAddress,
    pub phase: Phase,
    pub config: &'a Value,
    pub block_names: &'a [ArcStr],
    pub schema: Option<&'a Schema>,
    pub is_built_in: bool,
    pub prior: Option<&'a Object>,
    /// The object whose place a new one takes.
    pub replaces: Option<&'a Object>,
}

impl Unprovided<'_> {
    pub fn result(&self) -> Provided {
        let Unprovided { address, phase, config, block_names, schema, is_built_in, .. } = *self;
        if !(is_built_in && schema.is_some() && address.mode() == ResourceMode::Managed) {
            let value = default_result(address, phase, config, block_names, schema, is_built_in);
            return Provided { is_stand_in: true, ..Provided::of(value) };
        }
        match self.prior.and_then(Object::decoded) {
            Some(prior) => terraform_data_again(address, phase, config, prior),
            None => {
                Provided::of(terraform_data(address, phase, config, self.replaces.and_then(Object::decoded)))
            }
        }
    }
}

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
            terraform_data(address, phase, config, None)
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
