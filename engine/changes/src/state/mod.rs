//! What an earlier run left: its objects and its outputs.

mod attributes;
mod file;
mod provider;

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_model::{ResourceAddress, Schema};
use nigari_values::{Flags, PathStep, Provenance, Value, convert};

pub use self::file::{StateError, StateErrorKind};
pub use self::provider::ProviderAddress;
use crate::protection::{with_paths_sensitive, with_sensitive_paths};

/// An address, and for an object that a replacement has pushed aside, its key.
pub type Slot = (ResourceAddress, Option<Arc<str>>);

/// Each object stands under its own [`Object::slot`].
#[derive(Clone, Default)]
pub struct State {
    pub objects: BTreeMap<Slot, Arc<Object>>,
    /// None is null.
    pub outputs: BTreeMap<String, Value>,
}

/// One thing that a provider made or read.
#[derive(Clone)]
pub struct Object {
    pub address: ResourceAddress,
    pub deposed: Option<Arc<str>>,
    pub attributes: Attributes,
    pub provider: Arc<ProviderAddress>,
    pub schema_version: u32,
    /// Resource addresses. One with no key anywhere stands for every instance of its block.
    pub dependencies: Provenance,
    pub private: Option<Arc<[u8]>>,
    pub identity: Option<Arc<Value>>,
    pub is_tainted: bool,
    pub create_before_destroy: bool,
    /// Its block said that it is to be forgotten, not destroyed.
    pub is_never_destroyed: bool,
}

#[derive(Clone)]
pub enum Attributes {
    /// A JSON object, which only a schema can give its types.
    Json {
        text: Arc<str>,
        sensitive: Option<Arc<[Vec<PathStep>]>>,
        /// Of the schema that the identity beside it has, if a file says so.
        identity_version: Option<u32>,
    },
    Value(Value),
}

impl State {
    pub fn insert(&mut self, object: Arc<Object>) {
        self.objects.insert(object.slot(), object);
    }
}

impl Object {
    /// With the provider that its type implies.
    pub fn new(address: ResourceAddress, value: Value) -> Object {
        let provider = Arc::new(ProviderAddress::implied(address.type_name()));
        Object::of_provider(address, provider, value)
    }

    pub fn of_provider(address: ResourceAddress, provider: Arc<ProviderAddress>, value: Value) -> Object {
        Object {
            address,
            deposed: None,
            attributes: Attributes::Value(value),
            provider,
            schema_version: 0,
            dependencies: Provenance::NONE,
            private: None,
            identity: None,
            is_tainted: false,
            create_before_destroy: false,
            is_never_destroyed: false,
        }
    }

    pub fn slot(&self) -> Slot {
        (self.address.clone(), self.deposed.clone())
    }

    pub fn json(&self) -> Option<&str> {
        if let Attributes::Json { text, .. } = &self.attributes { Some(text) } else { None }
    }

    /// Its value, unless that has yet to be decoded.
    pub fn decoded(&self) -> Option<&Value> {
        if let Attributes::Value(value) = &self.attributes { Some(value) } else { None }
    }

    /// Its value as far as no schema is needed: JSON gives tuples and objects. What cannot be read is unknown.
    pub fn value(&self) -> Value {
        match &self.attributes {
            Attributes::Value(value) => value.clone(),
            Attributes::Json { text, .. } => {
                attributes::decode(text, None).map_or(Value::UNSEEN, |value| self.marking(&value))
            }
        }
    }

    /// Its value in the types of a schema. An error says what does not fit, and holds no value.
    pub fn value_by(&self, schema: &Schema) -> Result<Value, String> {
        match &self.attributes {
            Attributes::Value(value) => {
                convert(value, schema.ty()).map_err(|_| "its attributes are not those of the schema".into())
            }
            Attributes::Json { text, .. } => Ok(self.marking(&attributes::decode(text, Some(schema.ty()))?)),
        }
    }

    /// Another form of its value, with what is secret in it marked there too.
    pub fn marking(&self, value: &Value) -> Value {
        match &self.attributes {
            Attributes::Value(own) => with_sensitive_paths(value, own),
            Attributes::Json { sensitive: Some(paths), .. } => with_paths_sensitive(value, paths),
            Attributes::Json { .. } => value.clone(),
        }
    }

    /// The same object at `address`, with another value.
    pub fn with(&self, address: &ResourceAddress, value: Value) -> Object {
        Object {
            address: address.clone(),
            attributes: Attributes::Value(value),
            deposed: self.deposed.clone(),
            provider: self.provider.clone(),
            dependencies: self.dependencies.clone(),
            private: self.private.clone(),
            identity: self.identity.clone(),
            ..*self
        }
    }
}

/// A value as a state keeps it: with its data, and what makes it secret.
pub fn kept(value: &Value) -> Value {
    let value = value.untracked();
    if value.is_wholly_known() && !value.has_open_collection() {
        value.deep_unflagged(Flags::UNSETTLED | Flags::UNIFIED)
    } else {
        value
    }
}
