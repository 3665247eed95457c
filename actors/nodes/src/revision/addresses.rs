//! What an edit means for the nodes that go by an address, and read the module tree where it leads: those of a
//! state's objects, of a diff's missing modules, and of targets.

use std::sync::Arc;

use nigari_changes::{Declaration, block_of, call_named, declaration, removal};
use nigari_model::{
    BoundCall, ModuleAddress, ModuleTree, Outline, Owner, Repeat, ResourceAddress, ResourceMode,
};
use rustc_hash::FxHashSet;

use super::{Differences, Revision};
use crate::Loaded;
use crate::loaded::module_at;

/// There is none if no such node can tell the two configurations apart.
pub(super) struct Addresses {
    /// Before the edit, and after it.
    roots: [Arc<ModuleTree>; 2],
    /// The blocks that moves or imports now give other objects.
    restated: FxHashSet<ResourceAddress>,
    has_other_errors: bool,
    shapes: Shapes,
}

#[derive(Default)]
struct Shapes {
    /// An address may lead to another module, or to another provider configuration.
    has_other_ways: bool,
    has_other_resources: bool,
}

impl Revision {
    /// Comes after all that marks a declaration as changed.
    pub(super) fn compare_addresses(&mut self, new: &Loaded, old: &Loaded) {
        if new.hosts.has_glue && !new.overrides.is_empty() && self.has_other_code {
            self.add_overridden_reads(new);
        }
        let environment = &new.environment;
        if new.baseline.is_none() && !environment.is_traced && environment.targets.is_empty() {
            return;
        }
        let has_other_errors = old.has_errors != new.has_errors;
        if self.is_empty() && !has_other_errors {
            return;
        }
        let roots = [old, new].map(|it| it.root.tree.clone());
        let shapes = Shapes::of(&roots[0], &roots[1]);
        let baselines = old.baseline.iter().zip(&new.baseline);
        let moved = baselines.flat_map(|(old, new)| new.moved_otherwise(old));
        let imported = old.imports.keys().chain(new.imports.keys());
        let imported = imported.filter(|block| old.imports.get(*block) != new.imports.get(*block));
        let restated = FxHashSet::from_iter(moved.chain(imported).map(block_of));
        for block in &restated {
            if let Declaration::At(tree, at) = declaration(&roots[1], block) {
                self.mark(tree, Owner::Resource(at));
            }
        }
        self.addresses = Some(Addresses { roots, restated, has_other_errors, shapes });
    }

    /// Why a read is put off follows from the graph of all blocks, and one that an override serves calls no `Glue`.
    fn add_overridden_reads(&mut self, loaded: &Loaded) {
        for tree in loaded.modules.values().map(|it| &it.tree) {
            for (at, it) in (0..).zip(&tree.module.outline().resources) {
                if it.mode != ResourceMode::Managed
                    && loaded.overrides.iter().any(|overrides| overrides.serves(it.mode, &it.type_name))
                {
                    self.mark(tree, Owner::Resource(at));
                }
            }
        }
    }

    fn mark(&mut self, tree: &ModuleTree, owner: Owner) {
        self.modules.get_mut(&tree.id).into_iter().for_each(|it| _ = it.edits.changed.insert(owner));
    }

    fn is_marked(&self, tree: &ModuleTree, owner: Owner) -> bool {
        self.modules.get(&tree.id).is_none_or(|Differences { edits, .. }| {
            edits.earlier(owner).is_none()
                || edits.changed.contains(&owner)
                || edits.in_part.contains_key(&owner)
        })
    }

    /// Whether an address may lead to another block, or have another object.
    pub fn has_other_addresses(&self) -> bool {
        self.addresses.as_ref().is_some_and(|it| {
            it.shapes.has_other_ways || it.shapes.has_other_resources || !it.restated.is_empty()
        })
    }

    /// Whether moves or imports give a block other objects.
    pub(crate) fn restates(&self, address: &ResourceAddress) -> bool {
        self.addresses
            .as_ref()
            .is_some_and(|it| !it.restated.is_empty() && it.restated.contains(&block_of(address)))
    }

    /// Whether the text says anything else of the objects at an address.
    pub(crate) fn reaches_object(&self, address: &ResourceAddress) -> bool {
        let Some(Addresses { roots, has_other_errors, shapes, .. }) = &self.addresses else { return false };
        let [was_removed, is_removed] =
            roots.each_ref().map(|root| removal(root, address).map(|it| (it.destroy, it.span)));
        *has_other_errors
            || shapes.has_other_ways
            || !self.providers.is_empty()
            || was_removed != is_removed
            || self.restates(address)
            || match roots.each_ref().map(|root| declaration(root, address)) {
                [Declaration::At(..), Declaration::At(tree, at)] => self.is_marked(tree, Owner::Resource(at)),
                [Declaration::At(..), _] | [_, Declaration::At(..)] => true,
                _ => false,
            }
    }

    /// Whether a call says anything else, or has its header elsewhere.
    pub(crate) fn reaches_call(&self, caller: &ModuleAddress, name: &str) -> bool {
        let Some(Addresses { roots, .. }) = &self.addresses else { return false };
        let found = roots.each_ref().map(|root| {
            let tree = module_at(root, caller)?;
            let at = call_named(tree, name)?;
            Some((tree, at, (tree.module.outline().calls[at as usize].span, tree.evaluated_sources.get(&at))))
        });
        let [Some((.., before)), Some((tree, at, after))] = found else { return true };
        before != after || self.is_marked(tree, Owner::Call(at))
    }
}

impl Shapes {
    fn of(old: &ModuleTree, new: &ModuleTree) -> Shapes {
        let (mut shapes, mut unvisited) = (Shapes::default(), vec![(old, new)]);
        while let Some((old, new)) = unvisited.pop() {
            let (before, after) = (old.module.outline(), new.module.outline());
            if !std::ptr::eq(before, after) {
                shapes.has_other_ways |= ways(before) != ways(after);
                shapes.has_other_resources |= !resources(before).eq(resources(after));
            }
            for calls in old.calls.iter().zip(&new.calls) {
                match calls {
                    (BoundCall::Loaded { child: old, .. }, BoundCall::Loaded { child: new, .. }) => {
                        unvisited.push((old, new))
                    }
                    (BoundCall::Missing { .. }, BoundCall::Missing { .. }) => {}
                    _ => shapes.has_other_ways = true,
                }
            }
        }
        shapes
    }
}

fn ways(outline: &Outline) -> impl PartialEq {
    let providers =
        outline.providers.iter().map(|it| (&it.name, outline.provider_source(&it.name.local_name)));
    (Vec::from_iter(outline.calls.iter().map(|it| &it.name)), Vec::from_iter(providers), &outline.skipped)
}

fn resources(outline: &Outline) -> impl Iterator<Item = (ResourceMode, &str, &str, bool)> {
    outline.resources.iter().map(|it| (it.mode, &*it.type_name, &*it.name, it.repeat == Repeat::Once))
}
