//! When a data source is not read, or an ephemeral resource not opened, until apply.

use std::collections::VecDeque;
use std::sync::Arc;

use nigari_model::{
    Block, BlockGraph, BoundCall, ModuleTree, Owner, Reference, ResourceMode, Symbol, components,
};
use rustc_hash::FxHashSet;

/// Says whose pending changes put a read off.
///
/// OpenTofu decides that by what blocks name, not by what values derive from: a reader of one part of a local
/// waits for all that the local names, and a block with no instances passes on what its arguments name.
pub struct Reads {
    graph: BlockGraph,
    /// For each vertex.
    components: Vec<u32>,
}

/// Something that a read waits for, if it has a change pending.
#[derive(Debug, PartialEq, Eq)]
pub enum Awaited {
    /// The instances of this resource in the reader's own module instance.
    Beside(u32),
    /// Its instances in every instance of the module to which these calls lead from the root.
    Elsewhere { calls: Vec<u32>, resource: u32 },
    /// A module that is not loaded, and may hold anything.
    Unseen,
    /// A block that waits for the reader in turn. OpenTofu refuses that, and only their instances have an order.
    InCycle,
}

impl Reads {
    pub fn new(root: &Arc<ModuleTree>) -> Reads {
        let graph = BlockGraph::new(root);
        Reads { components: components(graph.edges()), graph }
    }

    /// What a block of the module with this number waits for, the nearest first. They are found as they are asked for.
    pub fn awaited(&self, module: usize, reader: u32) -> impl Iterator<Item = Awaited> {
        let graph = &self.graph;
        let declared = &graph.module(module).module.outline().resources[reader as usize];
        let own = graph.position((module, Block::Declaration(Owner::Resource(reader))));
        // Each vertex, and whether all that is upstream of it counts too.
        let mut waiting: VecDeque<(u32, bool)> = match declared.has_conditions {
            true => own.iter().map(|own| (*own, true)).collect(),
            false => self.named(module, reader).collect(),
        };
        let mut seen = FxHashSet::default();
        let upstream = std::iter::from_fn(move || {
            let (vertex, goes_on) = std::iter::from_fn(|| waiting.pop_front()).find(|it| seen.insert(*it))?;
            if goes_on {
                waiting.extend(graph.edges()[vertex as usize].iter().map(|next| (*next, true)));
            }
            Some(vertex)
        });
        let component = own.map(|own| self.components[own as usize]);
        upstream.filter(move |vertex| Some(*vertex) != own).filter_map(move |vertex| {
            let awaited = self.changing(vertex, module, declared.mode)?;
            Some(if Some(self.components[vertex as usize]) == component { Awaited::InCycle } else { awaited })
        })
    }

    /// The managed resources that a block names, and the entries without a key in its `depends_on` and in
    /// those of the calls above it. A resource that the block itself names stands for itself alone, and
    /// anything else for all that is upstream of it too.
    fn named(&self, module: usize, reader: u32) -> impl Iterator<Item = (u32, bool)> {
        let (graph, own) = (&self.graph, Owner::Resource(reader));
        let code = &graph.module(module).module;
        let is_managed = |reference: &&Reference| matches!(reference.symbol, Symbol::Resource(at) if code.outline().resources[at as usize].mode == ResourceMode::Managed);
        let direct = code.references(own).iter().filter(is_managed).map(move |it| (module, own, it));
        let calls = graph.callers(module).map(|(caller, call)| (caller, Owner::Call(call)));
        let entries = [(module, own)].into_iter().chain(calls).flat_map(|(module, owner)| {
            let whole = graph.module(module).module.depends_on(owner).iter().filter(|it| it.key.is_none());
            whole.map(move |entry| (module, owner, &entry.reference))
        });
        direct.chain(entries).filter_map(move |(module, owner, reference)| {
            let vertex = graph.position(graph.target(module, reference)?)?;
            Some((vertex, owner != own || !matches!(reference.symbol, Symbol::Resource(_))))
        })
    }

    /// `None` for a vertex that has no changes of its own.
    fn changing(&self, vertex: u32, readers_module: usize, readers_mode: ResourceMode) -> Option<Awaited> {
        let (module, block) = self.graph.vertex(vertex);
        let tree = self.graph.module(module);
        let resource = match block {
            Block::Declaration(Owner::Resource(resource)) => resource,
            Block::WholeCall(call) if let BoundCall::Missing { .. } = tree.calls[call as usize] => {
                return Some(Awaited::Unseen);
            }
            _ => return None,
        };
        match (tree.module.outline().resources[resource as usize].mode, readers_mode) {
            (ResourceMode::Managed, _) | (ResourceMode::Ephemeral, ResourceMode::Data) => {}
            _ => return None,
        }
        if module == readers_module {
            return Some(Awaited::Beside(resource));
        }
        let mut calls: Vec<_> = self.graph.callers(module).map(|(_, call)| call).collect();
        calls.reverse();
        Some(Awaited::Elsewhere { calls, resource })
    }
}
