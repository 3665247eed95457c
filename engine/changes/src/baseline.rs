//! A state as one evaluation sees it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use nigari_model::{
    InstanceKey, ModuleAddress, ModuleTree, Problem, ProviderSource, ResourceAddress, ResourceMode,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Decision, Dependencies, Object, Slot, State, resolve_moves};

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
    objects: Vec<Placed>,
    /// The objects of each resource in each module instance.
    resources: Vec<Range<usize>>,
    providers: FxHashSet<ProviderSource>,
    /// Each old address with its new one.
    moved: Vec<(ResourceAddress, ResourceAddress)>,
}

pub type Placed = (ResourceAddress, Arc<Object>);

fn resource_of(address: &ResourceAddress) -> (&ModuleAddress, ResourceMode, &str, &str) {
    (address.module(), address.mode(), address.type_name(), address.name())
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
        let mut end = 0;
        let resources = objects.chunk_by(|a, b| resource_of(&a.0) == resource_of(&b.0)).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        let (resources, warnings) = (resources.collect(), moves.warnings());
        (Baseline { basis, resources, objects, providers, moved: moves.moved }, warnings)
    }

    /// The addresses at which another configuration has left other objects of the same state.
    pub fn moved_otherwise<'a>(&'a self, other: &'a Baseline) -> Vec<&'a ResourceAddress> {
        if self.moved == other.moved {
            return Vec::new();
        }
        let [one, other] = [self, other].map(|it| FxHashSet::from_iter(&it.moved));
        one.symmetric_difference(&other).flat_map(|&(from, to)| [from, to]).collect()
    }

    /// The objects of each resource in each module instance.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = &[Placed]> {
        self.resources.iter().map(|run| &self.objects[run.clone()])
    }

    /// The objects at the addresses that are chosen, and all that depend on those.
    pub fn with_dependents(&self, is_chosen: impl Fn(&ResourceAddress) -> bool) -> Vec<&Placed> {
        let stored = self.basis.state.objects.values();
        let positions: FxHashMap<_, u32> = stored.map(Arc::as_ptr).zip(0..).collect();
        let position = |(_, object): &Placed| positions[&Arc::as_ptr(object)];
        let chosen = self.objects.iter().filter(|(address, _)| is_chosen(address)).map(position);
        let reached = Dependencies::stored(&self.basis.state).downstream_of(chosen);
        self.objects.iter().filter(|it| reached[position(it) as usize].is_some()).collect()
    }

    pub fn of_resource(&self, resource: &ResourceAddress) -> &[Placed] {
        let wanted = resource_of(resource);
        let found =
            self.resources.binary_search_by(|run| resource_of(&self.objects[run.start].0).cmp(&wanted));
        found.map_or(&[], |at| &self.objects[self.resources[at].clone()])
    }

    pub fn current(&self, address: &ResourceAddress) -> Option<&Arc<Object>> {
        let siblings = self.of_resource(address);
        // Under a `count` an object nearly always stands at its own index, and a search would miss the cache at each step.
        if let InstanceKey::Index(index) = address.key()
            && let Some((found, object)) = siblings.get(*index)
            && found.key() == address.key()
            && object.deposed.is_none()
        {
            return Some(object);
        }
        let (found, object) = siblings.get(siblings.partition_point(|(it, _)| it.key() < address.key()))?;
        (found.key() == address.key() && object.deposed.is_none()).then_some(object)
    }

    /// Whether this very object is at the address, after all moves.
    pub fn has(&self, address: &ResourceAddress, object: &Arc<Object>) -> bool {
        let siblings = self.of_resource(address);
        let from = siblings.partition_point(|(it, _)| it.key() < address.key());
        siblings[from..].iter().take_while(|(it, _)| it == address).any(|(_, it)| Arc::ptr_eq(it, object))
    }

    pub fn has_objects_of(&self, provider: &ProviderSource) -> bool {
        self.providers.contains(provider)
    }
}
