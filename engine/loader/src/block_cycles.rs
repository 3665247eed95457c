//! The cycles that OpenTofu would find, whose graph joins whole blocks where ours joins instances.

use std::collections::VecDeque;

use nigari_model::{Owner, Problem, ProviderRoute, Reference, RouteTarget, Span, Symbol, components};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::{Blocks, steps};
use crate::report::Report;
use crate::routes::shown;
use crate::tree::{Tree, is_in, resource_name};

/// How many blocks a message names at each end of a long cycle.
const NAMES_AT_EACH_END: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Block {
    /// For a call, what decides its instances: everything in the module waits for it.
    Declaration(Owner),
    /// A call that waits for everything in the module.
    WholeCall(u32),
}

/// A block in a node of the tree.
type Vertex = (usize, Block);

#[derive(Default)]
struct Graph {
    vertices: Vec<Vertex>,
    positions: FxHashMap<Vertex, u32>,
    edges: Vec<Vec<u32>>,
    written: Vec<WrittenEdge>,
}

/// An edge that a reference makes.
struct WrittenEdge {
    from: u32,
    to: u32,
    /// That of the module in which it is written.
    depth: u32,
    span: Span,
}

pub(crate) fn check(tree: &Tree, routes: &[Vec<ProviderRoute>], report: &mut Report) {
    let mut graph = Graph::default();
    for (node, routes) in routes.iter().enumerate() {
        graph.add_declarations(tree, node);
        graph.add_routes(tree, node, routes);
    }
    graph.add_imports(tree);
    let component = components(&graph.edges);
    let of = |vertex: u32| component[vertex as usize];
    let mut inside: Vec<_> = graph.written.iter().filter(|edge| of(edge.from) == of(edge.to)).collect();
    inside.sort_by_cached_key(|edge| {
        let place = report.sources.place(edge.span).map(|place| (place.name.clone(), place.span.start));
        (of(edge.from), edge.depth, place)
    });
    inside.dedup_by_key(|edge| of(edge.from));
    let mut places = FxHashSet::default();
    for &WrittenEdge { from, to, span, .. } in inside {
        // Each call of one module has the same cycle.
        if places.insert(span) {
            let members = std::iter::once(from).chain(graph.shortest_path(to, from, &component));
            report.add(problem(tree, members.map(|at| graph.vertices[at as usize]).collect()).at(span));
        }
    }
}

impl Graph {
    fn position(&mut self, vertex: Vertex) -> u32 {
        *self.positions.entry(vertex).or_insert_with(|| {
            self.vertices.push(vertex);
            self.edges.push(Vec::new());
            self.vertices.len() as u32 - 1
        })
    }

    fn connect(&mut self, from: Vertex, to: Vertex) -> (u32, u32) {
        let (from, to) = (self.position(from), self.position(to));
        self.edges[from as usize].push(to);
        (from, to)
    }

    fn add_declarations(&mut self, tree: &Tree, id: usize) {
        let node = &tree.nodes[id];
        for owner in node.owners().filter(|owner| !matches!(owner, Owner::Import(_) | Owner::Removed(_))) {
            let vertex = (id, Block::Declaration(owner));
            let last = match owner {
                Owner::Call(call) => (id, Block::WholeCall(call)),
                _ => vertex,
            };
            if last != vertex {
                self.connect(last, vertex);
            }
            if let Some(site) = node.caller {
                self.connect(vertex, (site.node, Block::Declaration(Owner::Call(site.call as u32))));
                // A provider block counts only through the resources that use it.
                if !matches!(owner, Owner::Provider(_)) {
                    self.connect((site.node, Block::WholeCall(site.call as u32)), last);
                }
            }
            for reference in node.directory.module.references(owner) {
                if let Some(to) = target(tree, id, reference)
                    && !is_harmless_loop(owner, reference)
                {
                    let (from, to) = self.connect(reader(tree, id, owner, reference), to);
                    self.written.push(WrittenEdge { from, to, depth: node.depth, span: reference.span });
                }
            }
        }
    }

    /// A resource waits for what its imports read.
    fn add_imports(&mut self, tree: &Tree) {
        let (root, mut blocks) = (&tree.nodes[0], Blocks::new(tree));
        for (import, at) in root.outline().imports.iter().zip(0..) {
            let Some(stop) = import.resource.as_ref().and_then(|to| blocks.follow(0, &steps(to))?.pop())
            else {
                continue;
            };
            let resource = (stop.node, Block::Declaration(stop.block));
            for reference in root.directory.module.references(Owner::Import(at)) {
                let is_in_for_each = import.for_each.is_some_and(|span| is_in(reference, span));
                if let Some(to) = target(tree, 0, reference).filter(|to| *to != resource || !is_in_for_each) {
                    let (from, to) = self.connect(resource, to);
                    self.written.push(WrittenEdge { from, to, depth: 0, span: reference.span });
                }
            }
        }
    }

    fn add_routes(&mut self, tree: &Tree, node: usize, routes: &[ProviderRoute]) {
        for (route, index) in routes.iter().zip(0..) {
            if let RouteTarget::Block { distance, provider, .. } = route.target
                && let Some(above) = tree.lineage(node).nth(distance as usize)
            {
                let from = (node, Block::Declaration(Owner::Resource(index)));
                self.connect(from, (above, Block::Declaration(Owner::Provider(provider))));
            }
        }
    }

    /// From `start` to `end`, both included, which are in one component.
    fn shortest_path(&self, start: u32, end: u32, component: &[u32]) -> Vec<u32> {
        let mut came_from = FxHashMap::from_iter([(start, None)]);
        let mut queue = VecDeque::from([start]);
        while let Some(at) = queue.pop_front().filter(|at| *at != end) {
            for &next in self.edges[at as usize]
                .iter()
                .filter(|next| component[**next as usize] == component[end as usize])
            {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some(at)
                });
            }
        }
        let mut path: Vec<_> = std::iter::successors(Some(end), |at| *came_from.get(at)?).collect();
        path.reverse();
        path
    }
}

/// What waits for a reference. In a call's argument, that is the variable which it sets.
fn reader(tree: &Tree, node: usize, owner: Owner, reference: &Reference) -> Vertex {
    let (Owner::Call(call), Some(_)) = (owner, reference.argument) else {
        return (node, Block::Declaration(owner));
    };
    let variable = tree.nodes[node].child(call as usize).and_then(|child| {
        let index =
            tree.nodes[child].arguments.iter().position(|argument| *argument == reference.argument)?;
        Some((child, Block::Declaration(Owner::Variable(index as u32))))
    });
    variable.unwrap_or((node, Block::WholeCall(call)))
}

/// What a reference waits for. One to an output that is not declared waits for nothing.
fn target(tree: &Tree, node: usize, reference: &Reference) -> Option<Vertex> {
    match (reference.symbol, &reference.attribute) {
        (Symbol::Call(call), None) => Some((node, Block::WholeCall(call))),
        (Symbol::Call(call), Some(name)) => {
            let child = tree.nodes[node].child(call as usize)?;
            let output = tree.nodes[child].outline().output_names.position(name)?;
            Some((child, Block::Declaration(Owner::Output(output as u32))))
        }
        (symbol, _) => Some((node, Block::Declaration(symbol.into()))),
    }
}

/// A variable may read itself in its rules, and a resource name itself in `depends_on`.
fn is_harmless_loop(owner: Owner, reference: &Reference) -> bool {
    owner == reference.symbol.into()
        && (matches!(owner, Owner::Variable(_))
            || matches!(owner, Owner::Resource(_)) && reference.is_depends_on)
}

/// `walk` ends where it starts.
fn problem(tree: &Tree, walk: Vec<Vertex>) -> Problem {
    let names =
        |part: &[Vertex]| part.iter().map(|vertex| name(tree, *vertex)).collect::<Vec<_>>().join(" -> ");
    let walk = match walk.len().saturating_sub(2 * NAMES_AT_EACH_END) {
        0 | 1 => names(&walk),
        hidden => {
            let (start, end) = (&walk[..NAMES_AT_EACH_END], &walk[NAMES_AT_EACH_END + hidden..]);
            format!("{} -> ({hidden} more) -> {}", names(start), names(end))
        }
    };
    let detail = format!(
        "OpenTofu orders whole blocks, not their instances, and here each waits for the next: {walk}. \
         Remove one of these references, or split a block in two."
    );
    Problem::error("Cycle between blocks", detail)
}

fn name(tree: &Tree, (node, block): Vertex) -> String {
    let outline = tree.nodes[node].outline();
    let own = match block {
        Block::WholeCall(at) => format!("module.{} (all of it)", outline.calls[at as usize].name),
        Block::Declaration(owner) => match owner {
            Owner::Variable(at) => format!("var.{}", outline.variables[at as usize].name),
            Owner::Local(at) => format!("local.{}", outline.locals[at as usize].name),
            Owner::Output(at) => format!("output.{}", outline.output_names[at as usize]),
            Owner::Resource(at) => resource_name(&outline.resources[at as usize]).to_string(),
            Owner::Call(at) => format!("module.{}", outline.calls[at as usize].name),
            Owner::Provider(at) => format!("provider.{}", shown(&outline.providers[at as usize].name)),
            Owner::Check(at) => format!("check.{}", outline.checks[at as usize].name),
            Owner::Import(_) => "import".into(),
            Owner::Removed(_) => "removed".into(),
        },
    };
    tree.prefix(node) + &own
}
