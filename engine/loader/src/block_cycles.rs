//! The cycles that OpenTofu would find, whose graph joins whole blocks where ours joins instances.

use std::collections::VecDeque;

use nigari_model::{Block, BlockGraph, Code, Owner, Problem, Vertex, WrittenEdge, components};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::{Blocks, steps};
use crate::report::Report;
use crate::routes::shown;
use crate::tree::{Tree, is_in, resource_name};

/// How many blocks a message names at each end of a long cycle.
const NAMES_AT_EACH_END: usize = 5;

pub(crate) fn check(tree: &Tree, mut graph: BlockGraph, report: &mut Report) {
    add_imports(&mut graph, tree);
    let component = components(graph.edges());
    let of = |vertex: u32| component[vertex as usize];
    let mut inside: Vec<_> =
        graph.written_edges().iter().filter(|edge| of(edge.from) == of(edge.to)).collect();
    inside.sort_by_cached_key(|edge| {
        let place = report.sources.place(edge.span).map(|place| (place.name.clone(), place.span.start));
        (of(edge.from), tree.nodes[edge.module].depth, place)
    });
    inside.dedup_by_key(|edge| of(edge.from));
    let mut places = FxHashSet::default();
    for &WrittenEdge { from, to, span, .. } in inside {
        // Each call of one module has the same cycle.
        if places.insert(span) {
            let members = std::iter::once(from).chain(shortest_path(&graph, to, from, &component));
            report.add(problem(tree, members.map(|at| graph.vertex(at)).collect()).at(span));
        }
    }
}

/// A resource waits for what its imports read.
fn add_imports(graph: &mut BlockGraph, tree: &Tree) {
    let (root, mut blocks) = (&tree.nodes[0], Blocks::new(tree));
    for (import, at) in root.outline().imports.iter().zip(0..) {
        let Some((node, block)) = import.resource.as_ref().and_then(|to| blocks.follow(0, &steps(to))?.pop())
        else {
            continue;
        };
        let resource = (node, Block::Declaration(block));
        for reference in root.directory.module.references(Owner::Import(at)) {
            let is_in_for_each = import.for_each.is_some_and(|span| is_in(reference, span));
            if !is_in_for_each || graph.target(0, reference) != Some(resource) {
                graph.add_reference(resource, 0, reference);
            }
        }
    }
}

/// From `start` to `end`, both included, which are in one component.
fn shortest_path(graph: &BlockGraph, start: u32, end: u32, component: &[u32]) -> Vec<u32> {
    let mut came_from = FxHashMap::from_iter([(start, None)]);
    let mut queue = VecDeque::from([start]);
    let is_inside = |next: &&u32| component[**next as usize] == component[end as usize];
    while let Some(at) = queue.pop_front().filter(|at| *at != end) {
        for &next in graph.edges()[at as usize].iter().filter(is_inside) {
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
    Problem::error(Code::BlockCycle, detail)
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
