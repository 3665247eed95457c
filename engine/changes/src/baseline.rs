//! A state as one evaluation sees it.

use std::collections::BTreeSet;
use std::sync::Arc;

use nigari_model::{InstanceKey, ModuleTree, Problem, ProviderSource, ResourceAddress, ResourceMode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Decision, Object, Slot, State, resolve_moves};

/// What a host wants a plan to start from.
#[derive(Clone, Default)]
pub struct Basis {
    pub state: Arc<State>,
    pub refreshes: bool,
    pub destroys: bool,
    pub replacements: BTreeSet<ResourceAddress>,
    /// In apply, what the plan decided.
    pub decided: Arc<FxHashMap<ResourceAddress, Decision>>,
    /// In the apply of a plan, the only objects that leave the state: the host has had no step for any other.
    pub deleted: Option<Arc<FxHashSet<Slot>>>,
}

/// A [`Basis`] whose managed objects have been moved. It is fixed before the first node runs.
pub struct Baseline {
    pub basis: Basis,
    /// Sorted by the address after all moves, and then by the deposed key. An object keeps its old address.
    objects: Vec<(ResourceAddress, Arc<Object>)>,
    providers: FxHashSet<ProviderSource>,
}

impl Baseline {
    /// Also warns of the moves that could not be made.
    pub fn new(basis: Basis, root: &ModuleTree) -> (Baseline, Vec<Problem>) {
        let managed = basis.state.objects.values().filter(|it| it.address.mode() == ResourceMode::Managed);
        let moves = resolve_moves(root, managed.clone().map(|object| &object.address));
        let moved: FxHashMap<_, _> = moves.moved.iter().map(|(old, new)| (old, new)).collect();
        let placed = |object: &Arc<Object>| {
            ((*moved.get(&object.address).unwrap_or(&&object.address)).clone(), object.clone())
        };
        let mut objects: Vec<_> = managed.map(placed).collect();
        if !moved.is_empty() {
            objects.sort_by(|a, b| (&a.0, &a.1.deposed).cmp(&(&b.0, &b.1.deposed)));
        }
        let runs = objects.chunk_by(|a, b| Arc::ptr_eq(&a.1.provider, &b.1.provider));
        let providers = runs.map(|run| run[0].1.provider.source.clone()).collect();
        (Baseline { basis, objects, providers }, moves.warnings())
    }

    pub fn objects(&self) -> &[(ResourceAddress, Arc<Object>)] {
        &self.objects
    }

    pub fn current(&self, address: &ResourceAddress) -> Option<&Arc<Object>> {
        let (found, object) = self.objects.get(self.objects.partition_point(|(it, _)| it < address))?;
        (found == address && object.deposed.is_none()).then_some(object)
    }

    /// Those of one resource in one module instance.
    pub fn of_resource(&self, resource: &ResourceAddress) -> &[(ResourceAddress, Arc<Object>)] {
        let (first, last) = (resource.with_key(InstanceKey::None), resource.with_key(InstanceKey::Unknown));
        let rest = &self.objects[self.objects.partition_point(|(it, _)| *it < first)..];
        &rest[..rest.partition_point(|(it, _)| *it <= last)]
    }

    pub fn has_objects_of(&self, provider: &ProviderSource) -> bool {
        self.providers.contains(provider)
    }
}
