//! The order of changes: how `create_before_destroy` spreads, and what must wait for what.

use std::sync::Arc;

use nigari_model::{Block, BlockGraph, BoundCall, ModuleTree, Owner, ResourceAddress, components};
use nigari_values::Provenance;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declared::{Declaration, block_of, declaration};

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
            let reached = reach(graph.edges(), blocks.iter().filter_map(vertex).collect());
            blocks.extend((0..).zip(reached).filter_map(|(at, is_reached)| match graph.vertex(at) {
                (module, Block::Declaration(Owner::Resource(index))) if is_reached => Some((module, index)),
                _ => None,
            }));
        }
        CreatingFirst { root, blocks }
    }

    pub fn holds(&self, address: &ResourceAddress) -> bool {
        place(self.root, address).is_some_and(|block| self.blocks.contains(&block))
    }
}

fn place(root: &ModuleTree, address: &ResourceAddress) -> Option<(usize, u32)> {
    if let Declaration::At(tree, index) = declaration(root, address) { Some((tree.id, index)) } else { None }
}

fn reach(edges: &[Vec<u32>], mut unvisited: Vec<u32>) -> Vec<bool> {
    let mut is_reached = vec![false; edges.len()];
    while let Some(vertex) = unvisited.pop() {
        if !std::mem::replace(&mut is_reached[vertex as usize], true) {
            unvisited.extend(&edges[vertex as usize]);
        }
    }
    is_reached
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
            for name in [(*address).clone(), block_of(address)] {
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

    /// For each object a number that is above those of all that it depends on, unless they are in a loop.
    pub fn ranks(&self) -> Vec<u32> {
        components(&self.edges)
    }

    /// For each object, whether it is one of these or one of these depends on it.
    pub fn upstream_of(&self, objects: Vec<u32>) -> Vec<bool> {
        reach(&self.edges, objects)
    }
}
