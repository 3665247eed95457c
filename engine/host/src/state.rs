use std::fmt;
use std::sync::Arc;

use nigari_changes::{self as changes, Attributes, Object, ProviderAddress, StateError, kept};
use nigari_model::ResourceAddress;
use nigari_values::{self as values, Flags, PathStep, Provenance};

use crate::Value;

/// What an earlier run left: its objects, and the root module's outputs. A clone is O(1).
///
/// It is read from OpenTofu's or Terraform's file, built by a host, or had from
/// [`Plan::next_state`](crate::Plan::next_state). nigari never writes one anywhere.
#[derive(Clone, Default)]
pub struct State(pub(crate) Arc<changes::State>);

impl State {
    /// A state with nothing in it.
    pub fn new() -> State {
        State::default()
    }

    /// Reads state format 4. An object's attributes are decoded only when they are needed.
    pub fn from_json(bytes: &[u8]) -> Result<State, StateError> {
        changes::State::from_json(bytes).map(State::from)
    }

    /// Whether it has no object and no output.
    pub fn is_empty(&self) -> bool {
        self.0.objects.is_empty() && self.0.outputs.is_empty()
    }

    /// Its objects, with those of data sources: by address, and the current before the deposed.
    pub fn objects(&self) -> impl Iterator<Item = StateObject> {
        self.0.objects.values().cloned().map(StateObject)
    }

    /// The current object at an address.
    pub fn get(&self, address: &ResourceAddress) -> Option<StateObject> {
        self.0.objects.get(&(address.clone(), None)).cloned().map(StateObject)
    }

    /// Adds an object, in place of any that has its address and deposed key.
    pub fn insert(&mut self, object: StateObject) {
        Arc::make_mut(&mut self.0).insert(object.0);
    }

    /// Takes out the current object at an address, or a deposed one.
    pub fn remove(&mut self, address: &ResourceAddress, deposed: Option<&str>) -> Option<StateObject> {
        Arc::make_mut(&mut self.0)
            .objects
            .remove(&(address.clone(), deposed.map(Into::into)))
            .map(StateObject)
    }

    /// The root module's outputs, by name.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, Value)> {
        self.0.outputs.iter().map(|(name, value)| (name.as_str(), Value(value.clone())))
    }

    /// Sets an output, which is sensitive if its value is. Null takes it away.
    pub fn set_output(&mut self, name: &str, value: Value) {
        let outputs = &mut Arc::make_mut(&mut self.0).outputs;
        if value.is_null() {
            outputs.remove(name);
        } else {
            outputs.insert(name.into(), kept(&value.0));
        }
    }
}

impl fmt::Debug for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.objects()).finish()
    }
}

wraps!(State, changes::State);

pub fn contents(state: State) -> Arc<changes::State> {
    state.0
}

/// One thing in a [`State`] that a provider made or read. A clone is O(1).
#[derive(Clone)]
pub struct StateObject(pub(crate) Arc<Object>);

impl StateObject {
    /// An object of the provider that its type implies. The value keeps its types and marks.
    pub fn new(address: ResourceAddress, value: Value) -> StateObject {
        StateObject(Arc::new(Object::new(address, kept(&value.0))))
    }

    fn changed(mut self, change: impl FnOnce(&mut Object)) -> StateObject {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Gives it back the attributes that [`json`](StateObject::json) had, which its provider has yet to upgrade and
    /// give their types. They take the place of its value, and what is sensitive in that stays so.
    pub fn with_json(self, attributes: &str) -> StateObject {
        let sensitive = Some(sensitive_paths(&self.0.value()).into());
        self.changed(|it| {
            it.attributes = Attributes::Json { text: attributes.into(), sensitive, identity_version: None }
        })
    }

    /// Sets what its provider keeps beside it.
    pub fn with_private(self, bytes: Vec<u8>) -> StateObject {
        self.changed(|it| it.private = Some(bytes.into()))
    }

    /// Sets what it depends on, which orders deletions. An address with no key stands for all of its block.
    pub fn with_dependencies(self, addresses: impl IntoIterator<Item = ResourceAddress>) -> StateObject {
        self.changed(|it| it.dependencies = addresses.into_iter().map(Provenance::of).collect())
    }

    /// Sets the version of the schema that its value has.
    pub fn with_schema_version(self, version: u32) -> StateObject {
        self.changed(|it| it.schema_version = version)
    }

    /// Sets the attributes by which its provider identifies it.
    pub fn with_identity(self, identity: Value) -> StateObject {
        self.changed(|it| it.identity = Some(Arc::new(identity.0.untracked())))
    }

    /// Gives it back its [`identity_version`](StateObject::identity_version), after [`with_json`](StateObject::with_json).
    pub fn with_identity_version(self, version: u32) -> StateObject {
        self.changed(|it| {
            if let Attributes::Json { identity_version, .. } = &mut it.attributes {
                *identity_version = Some(version);
            }
        })
    }

    /// Sets whether it is damaged, and so is replaced by the next plan.
    pub fn with_tainted(self, is_tainted: bool) -> StateObject {
        self.changed(|it| it.is_tainted = is_tainted)
    }

    /// Makes it one that a replacement has pushed aside, and that the next plan deletes.
    pub fn with_deposed(self, key: &str) -> StateObject {
        self.changed(|it| it.deposed = Some(key.into()))
    }

    /// Sets whether its block had `create_before_destroy`, so that it is deleted last.
    pub fn with_create_before_destroy(self, is_set: bool) -> StateObject {
        self.changed(|it| it.create_before_destroy = is_set)
    }

    /// Sets its block's `lifecycle { destroy }`. With false it is forgotten, not deleted, once that block has gone.
    pub fn with_destroy(self, may_be_destroyed: bool) -> StateObject {
        self.changed(|it| it.is_never_destroyed = !may_be_destroyed)
    }

    /// Sets the provider configuration through which it is deleted, in the form of [`provider`](StateObject::provider).
    pub fn with_provider(self, address: &str) -> Result<StateObject, StateError> {
        let refusal = || StateError::damaged(format_args!("{address:?} is no address of a provider"));
        let provider = ProviderAddress::parse(address).ok_or_else(refusal)?;
        Ok(self.changed(|it| it.provider = Arc::new(provider)))
    }

    /// Its address.
    pub fn address(&self) -> &ResourceAddress {
        &self.0.address
    }

    /// Its attributes. Those from a file are read with no schema, so their lists and sets are tuples, and
    /// **only what the file marks is sensitive**.
    pub fn value(&self) -> Value {
        Value(self.0.value())
    }

    /// Its attributes as the file had them, if it comes from one and no plan has read it yet.
    pub fn json(&self) -> Option<&str> {
        self.0.json()
    }

    /// What its provider keeps beside it.
    pub fn private(&self) -> &[u8] {
        self.0.private.as_deref().unwrap_or_default()
    }

    /// What it depended on when it was last applied.
    pub fn dependencies(&self) -> impl Iterator<Item = &ResourceAddress> {
        self.0.dependencies.origins().filter(|address| **address != self.0.address)
    }

    /// The version of the schema that its value has.
    pub fn schema_version(&self) -> u32 {
        self.0.schema_version
    }

    /// The attributes by which its provider identifies it.
    pub fn identity(&self) -> Option<Value> {
        self.0.identity.as_deref().map(|identity| Value(identity.clone()))
    }

    /// The version of its identity's schema, for as long as it has [`json`](StateObject::json).
    pub fn identity_version(&self) -> Option<u32> {
        if let Attributes::Json { identity_version, .. } = self.0.attributes {
            identity_version
        } else {
            None
        }
    }

    /// Whether it is damaged, and so is replaced by the next plan.
    pub fn is_tainted(&self) -> bool {
        self.0.is_tainted
    }

    /// Its key, if a replacement has pushed it aside.
    pub fn deposed(&self) -> Option<&str> {
        self.0.deposed.as_deref()
    }

    /// Whether its block had `create_before_destroy`, or one that depended on it.
    pub fn create_before_destroy(&self) -> bool {
        self.0.create_before_destroy
    }

    /// False if its block said that it is never to be destroyed.
    pub fn destroy(&self) -> bool {
        !self.0.is_never_destroyed
    }

    /// The provider configuration that made it: `module.m.provider["HOST/NAMESPACE/TYPE"].alias["key"]`.
    pub fn provider(&self) -> String {
        self.0.provider.to_string()
    }

    /// That provider's full address: `HOST/NAMESPACE/TYPE`.
    pub fn provider_source(&self) -> &str {
        self.0.provider.source.as_str()
    }
}

fn sensitive_paths(whole: &values::Value) -> Vec<Vec<PathStep>> {
    let (mut found, mut unvisited) = (Vec::new(), vec![(Vec::new(), whole)]);
    while let Some((path, value)) = unvisited.pop() {
        found.extend(value.has(Flags::SENSITIVE).then(|| path.clone()));
        if value.deep_flags().has(Flags::SENSITIVE) {
            let parts = value.elements().unwrap_or_default().iter().enumerate();
            unvisited.extend(parts.map(|(at, part)| ([&path[..], &[value.step_to(at)]].concat(), part)));
        }
    }
    found
}

/// Leaves out the value, whose secrets may have no mark.
impl fmt::Debug for StateObject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("StateObject");
        fields.field("address", self.address()).field("deposed", &self.deposed()).finish_non_exhaustive()
    }
}

wraps!(StateObject, Arc<Object>);
