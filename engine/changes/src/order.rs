//! The order of changes: how `create_before_destroy` spreads, and what must wait for what.

use std::sync::Arc;

use nigari_model::{
    Block, BlockGraph, BoundCall, InstanceKey, ModuleTree, Owner, ResourceAddress, components,
};
use nigari_values::Provenance;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declared::{Declaration, block_of, declaration};
use crate::{Object, State};

/// The blocks whose objects are replaced by creating first. It spreads to all that such a block refers to, by
/// the text alone: an object that outlives its replacement must not outlive what it depends on.
pub struct CreatingFirst<'a> {
    root: &'a ModuleTree,
    blocks: FxHashSet<(usize, u32)>,
}

impl<'a> CreatingFirst<'a> {
    /// `instances` have worked the setting out. The blocks that say so plainly are found here.
    pub fn new<'i>(
        root: &'a Arc<ModuleTree>,
        instances: impl Iterator<Item = &'i ResourceAddress>,
    ) -> CreatingFirst<'a> {
        let mut blocks: FxHashSet<_> = instances.filter_map(|address| place(root, address)).collect();
        let mut trees = vec![&**root];
        while let Some(tree) = trees.pop() {
            let resources = tree.module.outline().resources.iter().zip(0..);
            blocks.extend(resources.filter(|(it, _)| it.policy.creates_first).map(|(_, at)| (tree.id, at)));
            trees.extend(tree.calls.iter().filter_map(|call| match call {
                BoundCall::Loaded { child, .. } => Some(&**child),
                BoundCall::Missing { .. } => None,
            }));
        }
        if !blocks.is_empty() {
            let graph = BlockGraph::new(root);
            let vertex =
                |&(module, at): &_| graph.position((module, Block::Declaration(Owner::Resource(at))));
            let reached = reach(graph.edges(), blocks.iter().filter_map(vertex));
            blocks.extend((0..).zip(reached).filter_map(|(at, start)| match graph.vertex(at) {
                (module, Block::Declaration(Owner::Resource(index))) => start.map(|_| (module, index)),
                _ => None,
            }));
        }
        CreatingFirst { root, blocks }
    }

    pub fn holds(&self, address: &ResourceAddress) -> bool {
        !self.blocks.is_empty() && place(self.root, address).is_some_and(|block| self.blocks.contains(&block))
    }
}

fn place(root: &ModuleTree, address: &ResourceAddress) -> Option<(usize, u32)> {
    if let Declaration::At(tree, index) = declaration(root, address) { Some((tree.id, index)) } else { None }
}

/// For each vertex, the first of `starts` that leads to it.
fn reach(edges: &[Vec<u32>], starts: impl Iterator<Item = u32>) -> Vec<Option<u32>> {
    let (mut reached, mut unvisited) = (vec![None; edges.len()], Vec::new());
    for start in starts {
        unvisited.push(start);
        while let Some(vertex) = unvisited.pop() {
            if reached[vertex as usize].is_none() {
                reached[vertex as usize] = Some(start);
                unvisited.extend(&edges[vertex as usize]);
            }
        }
    }
    reached
}

/// Objects and what they depend on. The sets are vertices too, so that N that all depend on N others make 2N edges.
pub struct Dependencies {
    /// The objects come first, in the order in which they were given.
    edges: Vec<Vec<u32>>,
}

impl Dependencies {
    pub fn new<'a>(objects: impl Iterator<Item = (&'a ResourceAddress, &'a Provenance)>) -> Dependencies {
        let objects: Vec<_> = objects.collect();
        let mut edges = vec![Vec::new(); objects.len()];
        let add = |edges: &mut Vec<Vec<u32>>| {
            edges.push(Vec::new());
            edges.len() as u32 - 1
        };
        let mut named = FxHashMap::default();
        for ((address, _), at) in objects.iter().zip(0..) {
            let (block, resource) = (block_of(address), address.with_key(InstanceKey::None));
            let resource = Some(resource).filter(|it| *it != block);
            for name in [(*address).clone(), block].into_iter().chain(resource) {
                let vertex = *named.entry(name).or_insert_with(|| add(&mut edges));
                edges[vertex as usize].push(at);
            }
        }
        let mut unvisited: Vec<_> = objects.iter().map(|(_, set)| *set).enumerate().collect();
        let mut sets = FxHashMap::default();
        while let Some((from, set)) = unvisited.pop() {
            let to = match set.as_origin::<ResourceAddress>() {
                Some(address) => named.get(address).copied(),
                None => Some(*sets.entry(set.identity()).or_insert_with(|| {
                    unvisited.extend(set.parts().iter().map(|part| (edges.len(), part)));
                    add(&mut edges)
                })),
            };
            edges[from].extend(to);
        }
        Dependencies { edges }
    }

    /// Of a state's objects, in its own order and by the addresses that they have in it.
    pub fn stored(state: &State) -> Dependencies {
        let sets = Vec::from_iter(state.objects.values().map(|object| within_module_instance(object)));
        Dependencies::new(state.objects.values().map(|object| &object.address).zip(&sets))
    }

    /// For each object a number that is above those of all that it depends on, unless they are in a loop.
    pub fn ranks(&self) -> Vec<u32> {
        components(&self.edges)
    }

    /// For each object, the first of these that it is, or that depends on it.
    pub fn upstream_of(&self, objects: impl Iterator<Item = u32>) -> Vec<Option<u32>> {
        reach(&self.edges, objects)
    }

    /// For each object, the first of these that it is, or that it depends on.
    pub fn downstream_of(&self, objects: impl Iterator<Item = u32>) -> Vec<Option<u32>> {
        let mut reversed = vec![Vec::new(); self.edges.len()];
        for (targets, from) in self.edges.iter().zip(0..) {
            targets.iter().for_each(|to| reversed[*to as usize].push(from));
        }
        reach(&reversed, objects)
    }
}

/// A file names whole blocks. One in the object's own module is meant only in the same instance of that.
fn within_module_instance(object: &Object) -> Provenance {
    let module = object.address.module();
    if object.json().is_none() || module.steps().all(|(_, key)| *key == InstanceKey::None) {
        return object.dependencies.clone();
    }
    let block = block_of(&object.address);
    let narrowed = |it: &ResourceAddress| match it.module() == block.module() {
        true => ResourceAddress::new(module.clone(), it.mode(), it.type_name(), it.name()),
        false => it.clone(),
    };
    object.dependencies.origins().map(narrowed).map(Provenance::of).collect()
}
