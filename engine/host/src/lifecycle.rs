use std::sync::Arc;

use nigari_model::ResourceAddress;
use nigari_values::PathStep;

use crate::{Location, Value};

/// A resource instance's `lifecycle` block, as data. The engine acts on it only against a [`State`](crate::State).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lifecycle(Option<Arc<LifecycleRecord>>);

#[derive(Debug, PartialEq)]
pub struct LifecycleRecord {
    pub create_before_destroy: Option<bool>,
    pub prevent_destroy: Option<bool>,
    pub destroy: bool,
    pub ignore_changes: Vec<Vec<PathStep>>,
    pub replace_triggered_by: Vec<Trigger>,
}

impl Lifecycle {
    /// `None` if it is not known yet.
    pub fn create_before_destroy(&self) -> Option<bool> {
        self.0.as_ref().map_or(Some(false), |record| record.create_before_destroy)
    }

    /// `None` if it is not known yet.
    pub fn prevent_destroy(&self) -> Option<bool> {
        self.0.as_ref().map_or(Some(false), |record| record.prevent_destroy)
    }

    /// False if the object is to be forgotten, rather than destroyed, when it goes or is replaced.
    pub fn destroy(&self) -> bool {
        self.0.as_ref().is_none_or(|record| record.destroy)
    }

    /// The paths whose changes are to be ignored. `all` is one empty path.
    pub fn ignore_changes(&self) -> impl Iterator<Item = &[PathStep]> {
        self.0.iter().flat_map(|record| &record.ignore_changes).map(Vec::as_slice)
    }

    /// What replaces the instance when it changes. All of it is among the instance's requirements.
    pub fn replace_triggered_by(&self) -> &[Trigger] {
        self.0.as_ref().map_or(&[], |record| &record.replace_triggered_by)
    }
}

wraps!(Lifecycle, Arc<LifecycleRecord>);

/// One entry of `replace_triggered_by`.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger(TriggerRecord);

#[derive(Clone, Debug, PartialEq)]
pub struct TriggerRecord {
    pub address: ResourceAddress,
    pub path: Vec<PathStep>,
}

impl Trigger {
    /// The instance. With no key it is the whole resource, and with an unknown key it is a placeholder.
    pub fn address(&self) -> &ResourceAddress {
        &self.0.address
    }

    /// The attribute inside it, or nothing for any change.
    pub fn path(&self) -> &[PathStep] {
        &self.0.path
    }
}

wraps!(Trigger, TriggerRecord);

/// A provisioner, evaluated for the host to run. nigari never runs one.
#[derive(Clone, Debug)]
pub struct Provisioner(ProvisionerRecord);

#[derive(Clone, Debug)]
pub struct ProvisionerRecord {
    pub type_name: String,
    pub config: Value,
    pub connection: Value,
    pub continues_on_failure: bool,
    pub location: Option<Location>,
}

impl Provisioner {
    /// The block's label, such as `local-exec`.
    pub fn type_name(&self) -> &str {
        &self.0.type_name
    }

    /// Its arguments, as an object.
    pub fn config(&self) -> &Value {
        &self.0.config
    }

    /// The resource's `connection` merged with its own, or null.
    pub fn connection(&self) -> &Value {
        &self.0.connection
    }

    /// Whether `on_failure` is `continue`.
    pub fn continues_on_failure(&self) -> bool {
        self.0.continues_on_failure
    }

    /// The header of its block.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

wraps!(Provisioner, ProvisionerRecord);
