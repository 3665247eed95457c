//! What the text of a configuration says of an address, whatever its inputs are.

use nigari_model::outline::Removal;
use nigari_model::{BoundCall, Endpoint, InstanceKey, ModuleAddress, ModuleTree, ResourceAddress};

/// Where the block of an address is.
#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    /// Its module, and its position there.
    At(&'a ModuleTree, u32),
    InUnreadModule,
    Nowhere,
}

pub fn declaration<'a>(root: &'a ModuleTree, address: &ResourceAddress) -> Declaration<'a> {
    let mut tree = root;
    for (name, _) in address.module().steps() {
        tree = match call_named(tree, name).map(|call| &tree.calls[call as usize]) {
            Some(BoundCall::Loaded { child, .. }) => child,
            Some(BoundCall::Missing { .. }) => return Declaration::InUnreadModule,
            None => return Declaration::Nowhere,
        };
    }
    resource_named(tree, address).map_or(Declaration::Nowhere, |index| Declaration::At(tree, index))
}

pub fn call_named(tree: &ModuleTree, name: &str) -> Option<u32> {
    let found = tree.module.outline().calls.binary_search_by(|call| call.name.as_str().cmp(name));
    found.ok().map(|at| at as u32)
}

pub fn child_named<'a>(tree: &'a ModuleTree, name: &str) -> Option<&'a ModuleTree> {
    match &tree.calls[call_named(tree, name)? as usize] {
        BoundCall::Loaded { child, .. } => Some(child),
        BoundCall::Missing { .. } => None,
    }
}

fn resource_named(tree: &ModuleTree, address: &ResourceAddress) -> Option<u32> {
    let wanted = (address.mode(), address.type_name(), address.name());
    let resources = &tree.module.outline().resources;
    let found =
        resources.binary_search_by(|it| (it.mode, it.type_name.as_str(), it.name.as_str()).cmp(&wanted));
    found.ok().map(|at| at as u32)
}

/// The `removed` block that covers an address. Of several, the one that names the least wins.
pub fn removal<'a>(root: &'a ModuleTree, address: &ResourceAddress) -> Option<&'a Removal> {
    let calls: Vec<_> = address.module().steps().map(|(name, _)| name).collect();
    let (own, mut rest) = ((address.name(), address.type_name(), address.mode()), calls.iter());
    let trees = std::iter::successors(Some(root), |tree| child_named(tree, rest.next()?));
    let covering = trees.enumerate().flat_map(|(depth, tree)| {
        let below = &calls[depth..];
        tree.module.outline().removals.iter().filter_map(move |removal| {
            let (module, is_resource) = match &removal.from {
                Endpoint::Module(module) => (module, false),
                Endpoint::Resource(it) if (it.name(), it.type_name(), it.mode()) == own => {
                    (it.module(), true)
                }
                Endpoint::Resource(_) => return None,
            };
            let named = Vec::from_iter(module.steps().map(|(name, _)| name));
            let covers = if is_resource { below == named } else { below.starts_with(&named) };
            covers.then_some((is_resource, depth + named.len(), removal))
        })
    });
    covering.max_by_key(|(is_resource, depth, it)| (*is_resource, *depth, !it.destroy)).map(|(_, _, it)| it)
}

/// The address of the block itself: with no key at any level.
pub fn block_of(address: &ResourceAddress) -> ResourceAddress {
    if address.module().steps().all(|(_, key)| *key == InstanceKey::None) {
        return address.with_key(InstanceKey::None);
    }
    let calls = address.module().steps();
    let module = calls.fold(ModuleAddress::root(), |module, (name, _)| module.child(name, InstanceKey::None));
    ResourceAddress::new(module, address.mode(), address.type_name(), address.name())
}
