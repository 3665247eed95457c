//! OpenTofu's graph, which joins whole blocks where ours joins instances.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{BoundCall, ModuleTree, Owner, Reference, RouteTarget, Span, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Block {
    /// For a call, what decides its instances: everything in the module waits for it.
    Declaration(Owner),
    /// A call that waits for everything in the module.
    WholeCall(u32),
}

/// A block, with the [`id`](ModuleTree::id) of its module.
pub type Vertex = (usize, Block);

/// An edge leads from a block to one that it waits for. Edges follow the text alone, so they hold whatever the
/// inputs are, and whether or not a block has instances.
#[derive(Default)]
pub struct BlockGraph {
    modules: FxHashMap<usize, Called>,
    vertices: Vec<Vertex>,
    positions: FxHashMap<Vertex, u32>,
    edges: Vec<Vec<u32>>,
    written: Vec<WrittenEdge>,
}

struct Called {
    tree: Arc<ModuleTree>,
    /// The module and the call that lead to it.
    caller: Option<(usize, u32)>,
}

/// An edge that a reference makes.
pub struct WrittenEdge {
    pub from: u32,
    pub to: u32,
    /// The one in which it is written.
    pub module: usize,
    pub span: Span,
}

impl BlockGraph {
    pub fn new(root: &Arc<ModuleTree>) -> BlockGraph {
        let (mut graph, mut waiting) = (BlockGraph::default(), vec![(root, None)]);
        while let Some((tree, caller)) = waiting.pop() {
            graph.modules.insert(tree.id, Called { tree: tree.clone(), caller });
            graph.add_declarations(tree, caller);
            graph.add_routes(tree);
            for (bound, call) in tree.calls.iter().zip(0..) {
                if let BoundCall::Loaded { child, .. } = bound {
                    waiting.push((child, Some((tree.id, call))));
                }
            }
        }
        graph
    }

    pub fn module(&self, id: usize) -> &ModuleTree {
        &self.modules[&id].tree
    }

    /// The calls that lead to a module, the nearest first, each with the module that holds it.
    pub fn callers(&self, module: usize) -> impl Iterator<Item = (usize, u32)> {
        std::iter::successors(self.modules[&module].caller, |(above, _)| self.modules[above].caller)
    }

    pub fn vertex(&self, position: u32) -> Vertex {
        self.vertices[position as usize]
    }

    /// `None` for a block that has no edge.
    pub fn position(&self, vertex: Vertex) -> Option<u32> {
        self.positions.get(&vertex).copied()
    }

    /// For each position, those that it waits for.
    pub fn edges(&self) -> &[Vec<u32>] {
        &self.edges
    }

    pub fn written_edges(&self) -> &[WrittenEdge] {
        &self.written
    }

    /// What a reference in a module waits for. One to an output that is not declared waits for nothing.
    pub fn target(&self, module: usize, reference: &Reference) -> Option<Vertex> {
        let (call, name) = match (reference.symbol, &reference.attribute) {
            (Symbol::Call(call), Some(name)) => (call, name),
            (Symbol::Call(call), None) => return Some((module, Block::WholeCall(call))),
            (symbol, _) => return Some((module, Block::Declaration(symbol.into()))),
        };
        let BoundCall::Loaded { child, .. } = &self.module(module).calls[call as usize] else { return None };
        let output = child.module.outline().output_names.position(name)?;
        Some((child.id, Block::Declaration(Owner::Output(output as u32))))
    }

    /// Has `reader` wait for what a reference in `module` names.
    pub fn add_reference(&mut self, reader: Vertex, module: usize, reference: &Reference) {
        if let Some(target) = self.target(module, reference) {
            let (from, to) = self.connect(reader, target);
            self.written.push(WrittenEdge { from, to, module, span: reference.span });
        }
    }

    fn connect(&mut self, from: Vertex, to: Vertex) -> (u32, u32) {
        let [from, to] = [from, to].map(|vertex| {
            *self.positions.entry(vertex).or_insert_with(|| {
                self.vertices.push(vertex);
                self.edges.push(Vec::new());
                self.vertices.len() as u32 - 1
            })
        });
        self.edges[from as usize].push(to);
        (from, to)
    }

    fn add_declarations(&mut self, tree: &ModuleTree, caller: Option<(usize, u32)>) {
        let owners = tree.module.outline().owners();
        for owner in owners.filter(|owner| !matches!(owner, Owner::Import(_) | Owner::Removed(_))) {
            let vertex = (tree.id, Block::Declaration(owner));
            let last = if let Owner::Call(call) = owner { (tree.id, Block::WholeCall(call)) } else { vertex };
            if last != vertex {
                self.connect(last, vertex);
            }
            if let Some((above, call)) = caller {
                self.connect(vertex, (above, Block::Declaration(Owner::Call(call))));
                // A provider block counts only through the resources that use it.
                if !matches!(owner, Owner::Provider(_)) {
                    self.connect((above, Block::WholeCall(call)), last);
                }
            }
            for reference in tree.module.references(owner).iter().filter(|it| !is_harmless_loop(owner, it)) {
                self.add_reference(reader(tree, owner, reference), tree.id, reference);
            }
        }
    }

    fn add_routes(&mut self, tree: &ModuleTree) {
        let lineage: Vec<_> =
            [tree.id].into_iter().chain(self.callers(tree.id).map(|(above, _)| above)).collect();
        for (route, index) in tree.routes.iter().zip(0..) {
            if let RouteTarget::Block { distance, provider, .. } = route.target
                && let Some(&above) = lineage.get(distance as usize)
            {
                let from = (tree.id, Block::Declaration(Owner::Resource(index)));
                self.connect(from, (above, Block::Declaration(Owner::Provider(provider))));
            }
        }
    }
}

/// What waits for a reference. In a call's argument, that is the variable which it sets.
fn reader(tree: &ModuleTree, owner: Owner, reference: &Reference) -> Vertex {
    let (Owner::Call(call), Some(_)) = (owner, reference.argument) else {
        return (tree.id, Block::Declaration(owner));
    };
    if let BoundCall::Loaded { child, arguments } = &tree.calls[call as usize]
        && let Some(variable) = arguments.iter().position(|argument| *argument == reference.argument)
    {
        return (child.id, Block::Declaration(Owner::Variable(variable as u32)));
    }
    (tree.id, Block::WholeCall(call))
}

/// A variable may read itself in its rules, and a resource name itself in `depends_on`.
fn is_harmless_loop(owner: Owner, reference: &Reference) -> bool {
    owner == reference.symbol.into()
        && (matches!(owner, Owner::Variable(_))
            || matches!(owner, Owner::Resource(_)) && reference.is_depends_on)
}
