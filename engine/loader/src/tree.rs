//! The tree of modules while it is built and checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_model::outline::{Call, Resource};
use nigari_model::{
    BoundCall, Clash, ModuleAddress, ModuleTree, Outline, ProviderRoute, Reference, ResourceAddress, Span,
};
use nigari_values::ArcStr;

use crate::directory::Directory;

pub(crate) struct Tree {
    /// The root is first, and every caller comes before what it calls.
    pub nodes: Vec<Node>,
}

/// A module as one path of calls reaches it.
pub(crate) struct Node {
    pub directory: Arc<Directory>,
    pub caller: Option<Site>,
    /// For each variable, the position of the caller's argument that sets it.
    pub arguments: Vec<Option<u32>>,
    pub depth: u32,
    /// Where it is in its package; `None` in the root module's, which has no bounds.
    pub in_package: Option<String>,
    /// Parallel to the outline's calls.
    pub calls: Vec<Link>,
    pub evaluated_sources: BTreeMap<u32, (ArcStr, Option<ArcStr>)>,
}

/// One call in one node.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub node: usize,
    pub call: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Link {
    Child(usize),
    Missing { is_error: bool },
}

impl Node {
    pub fn outline(&self) -> &Outline {
        self.directory.outline()
    }

    pub fn child(&self, call: usize) -> Option<usize> {
        if let Link::Child(child) = self.calls[call] { Some(child) } else { None }
    }
}

impl Tree {
    pub fn call(&self, site: Site) -> &Call {
        &self.nodes[site.node].outline().calls[site.call]
    }

    /// The node itself, then its callers up to the root.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| Some(self.nodes[*node].caller?.node))
    }

    /// The calls that lead to a node, the nearest first.
    pub fn callers(&self, node: usize) -> impl Iterator<Item = Site> {
        self.lineage(node).filter_map(|node| self.nodes[node].caller)
    }

    /// The names of the calls from the root down to a node.
    pub fn call_names(&self, node: usize) -> Vec<ArcStr> {
        let mut names: Vec<_> = self.callers(node).map(|site| self.call(site).name.clone()).collect();
        names.reverse();
        names
    }

    /// What goes before the address of something in a node: `module.a.module.b.`.
    pub fn prefix(&self, node: usize) -> String {
        self.call_names(node).iter().flat_map(|name| ["module.", name, "."]).collect()
    }

    /// `routes` and `moves` are parallel to the nodes.
    pub fn finish(
        &self,
        routes: Vec<Vec<ProviderRoute>>,
        moves: Vec<(Vec<Clash>, Vec<u32>)>,
    ) -> Option<Arc<ModuleTree>> {
        let mut finished: Vec<_> = self.nodes.iter().map(|_| None).collect();
        for (id, ((node, routes), (clashes, move_ranks))) in
            self.nodes.iter().zip(routes).zip(moves).enumerate().rev()
        {
            let bind = |link| match link {
                Link::Child(child) => finished[child].take().unwrap_or(BoundCall::Missing { is_error: true }),
                Link::Missing { is_error } => BoundCall::Missing { is_error },
            };
            let calls = node.calls.iter().copied().map(bind).collect();
            let (module, directory) = (node.directory.module.clone(), node.directory.path.clone());
            let deprecated_outputs = crate::deprecation::deprecated_outputs(self, node);
            let child = Arc::new(ModuleTree {
                id,
                module,
                directory,
                calls,
                routes,
                clashes,
                move_ranks,
                deprecated_outputs,
                evaluated_sources: node.evaluated_sources.clone(),
            });
            if node.caller.is_none() {
                return Some(child);
            }
            finished[id] = Some(BoundCall::Loaded { child, arguments: node.arguments.clone() });
        }
        None
    }
}

/// Whether a reference stands in a part of the same block.
pub(crate) fn is_in(reference: &Reference, part: Span) -> bool {
    part.file == reference.span.file && (part.start..part.end).contains(&reference.span.start)
}

/// A resource's address in its own module.
pub(crate) fn resource_name(resource: &Resource) -> ResourceAddress {
    ResourceAddress::new(ModuleAddress::root(), resource.mode, &resource.type_name, &resource.name)
}
