//! How one update differs from the last that its host was told of.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use crate::{Diagnostic, ResourceAddress, ResourceInstance};

/// What an [`Update`](crate::Update) found, against the last one whose changes were given. A clone is O(1).
#[derive(Clone)]
pub struct Changes(Arc<Record>);

#[derive(Default)]
struct Record {
    diagnostics: Vec<Diagnostic>,
    instances: Vec<ResourceInstance>,
    removed: Vec<ResourceAddress>,
    previous: BTreeMap<ResourceAddress, ResourceInstance>,
    nodes_run: usize,
}

impl Changes {
    /// All the errors and warnings that there are now, as [`Plan::diagnostics`](crate::Plan::diagnostics) has them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The instances and placeholders that are new, or whose value, outcome or provider instance is another one,
    /// sorted by address. The first time, that is all of them.
    pub fn instances(&self) -> &[ResourceInstance] {
        &self.0.instances
    }

    /// The instances and placeholders that are gone, sorted.
    pub fn removed(&self) -> &[ResourceAddress] {
        &self.0.removed
    }

    /// What an instance that differs, or is gone, was before.
    pub fn previous(&self, address: &ResourceAddress) -> Option<&ResourceInstance> {
        self.0.previous.get(address)
    }

    /// How many times this update had a node work out an answer.
    pub fn nodes_run(&self) -> usize {
        self.0.nodes_run
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Changes");
        fields.field("instances", &self.instances()).field("removed", &self.removed());
        fields.field("diagnostics", &self.diagnostics()).finish_non_exhaustive()
    }
}

/// The instances as the host last heard of them.
#[derive(Default)]
pub(super) struct Baseline {
    instances: HashMap<ResourceAddress, ResourceInstance>,
}

impl Baseline {
    pub fn advance(&mut self, plan: &crate::Plan, nodes_run: usize) -> Changes {
        let mut record = Record { diagnostics: plan.diagnostics().to_vec(), nodes_run, ..Record::default() };
        let mut before = std::mem::take(&mut self.instances);
        for instance in plan.resources() {
            let previous = before.remove(instance.address());
            if previous.as_ref().is_none_or(|previous| differ(previous, instance)) {
                record.instances.push(instance.clone());
                record.previous.extend(previous.map(|it| (it.address().clone(), it)));
            }
            self.instances.insert(instance.address().clone(), instance.clone());
        }
        record.removed.extend(before.keys().cloned());
        record.removed.sort();
        record.previous.extend(before);
        Changes(Arc::new(record))
    }
}

fn differ(one: &ResourceInstance, other: &ResourceInstance) -> bool {
    let bare = |value: &crate::Value| nigari_values::Value::from(value.clone()).untracked();
    one.outcome() != other.outcome()
        || one.provider().address() != other.provider().address()
        || !bare(one.planned()).is_identical(&bare(other.planned()))
        || !bare(one.value()).is_identical(&bare(other.value()))
}
