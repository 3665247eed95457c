//! Puts a cycle into the author's terms: a walk around it, from its lowest address.

use nigari_host::internal::{DiagnosticRecord, EdgeRecord, locate};
use nigari_model::{Problem, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cycles::Graph;
use super::survey::OpenRequest;
use crate::name::Name;
use crate::nodes::Node;

/// The detail of a cycle's diagnostic names no more members than this.
const NAMED_IN_DETAIL: usize = 8;

pub struct Cycle {
    pub record: DiagnosticRecord,
    /// It is in code with no instances.
    pub is_hypothetical: bool,
}

/// A request on the way, with the last step before it and the first reference since that step.
struct Visit {
    request: u32,
    from: u32,
    span: Span,
}

impl Cycle {
    pub fn new(
        requests: &[OpenRequest],
        graph: &Graph,
        members: &FxHashSet<u32>,
        sources: &Sources,
    ) -> Cycle {
        let names_where = |is_named: &dyn Fn(&OpenRequest) -> bool| -> FxHashMap<u32, Name> {
            let named = members.iter().filter(|at| is_named(&requests[**at as usize]));
            named.map(|at| (*at, requests[*at as usize].node.name())).collect()
        };
        let mut names = names_where(&|request| request.node.is_step(&request.question));
        if names.is_empty() {
            // Only `depends_on` among blocks with nothing in them does this.
            names = names_where(&|request| request.node.declaration().is_some());
        }
        let start = names.iter().min_by_key(|(_, name)| *name).map_or(0, |(at, _)| *at);
        let (order, steps) = walk(graph, members, start, |at| names.contains_key(&at));

        let texts: FxHashMap<u32, String> = names.iter().map(|(at, name)| (*at, name.to_string())).collect();
        let mut listed = FxHashSet::default();
        let cycle: Vec<_> =
            order.iter().map(|at| &texts[at]).filter(|text| listed.insert(*text)).cloned().collect();
        let steps = steps
            .iter()
            .filter(|step| step.from == step.request || texts[&step.from] != texts[&step.request]);
        let edges: Vec<nigari_host::CycleEdge> = steps
            .map(|step| {
                let (from, to) = (texts[&step.from].clone(), texts[&step.request].clone());
                EdgeRecord { from, to, location: locate(sources, step.span) }.into()
            })
            .collect();

        let first = &requests[start as usize].node;
        let has_host = members.iter().any(|at| matches!(requests[*at as usize].node, Node::Query(_)));
        let problem =
            Problem { span: first.span(), ..Problem::error("Dependency cycle", detail(&cycle, has_host)) };
        let mut record = DiagnosticRecord::new(problem, sources);
        record.location = edges.iter().find_map(|edge| edge.location().cloned()).or(record.location);
        Cycle {
            record: DiagnosticRecord { cycle, edges, ..record },
            is_hypothetical: first.is_hypothetical(),
        }
    }
}

/// Goes depth first, in the order of the references. Gives the steps as they are met, and the edges between them.
fn walk(
    graph: &Graph,
    members: &FxHashSet<u32>,
    start: u32,
    is_step: impl Fn(u32) -> bool,
) -> (Vec<u32>, Vec<Visit>) {
    let (mut order, mut edges, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut unvisited = vec![Visit { request: start, from: start, span: Span::default() }];
    while let Some(visit) = unvisited.pop() {
        let Visit { request, mut from, mut span } = visit;
        let mut next = graph.edges[request as usize].iter().filter(|edge| members.contains(&edge.to));
        if is_step(request) {
            edges.extend((!order.is_empty()).then_some(visit));
            (from, span) = (request, Span::default());
        }
        let follow = |to, edge_span| Visit {
            request: to,
            from,
            span: if span == Span::default() { edge_span } else { span },
        };
        if seen.insert(request) {
            order.extend(is_step(request).then_some(request));
            unvisited.extend(next.rev().map(|edge| follow(edge.to, edge.span)));
        } else if !is_step(request) {
            // Many may gather the same many. One edge each shows that they do, and keeps the walk linear.
            unvisited.extend(
                next.next().map(|edge| follow(edge.to, edge.span)).filter(|visit| is_step(visit.request)),
            );
        }
    }
    (order, edges)
}

fn detail(members: &[String], has_host: bool) -> String {
    let advice = if has_host {
        "The loop runs through a question that the host asked while resolving an instance."
    } else {
        "Remove one of the references to break the loop."
    };
    let mut named = members[..members.len().min(NAMED_IN_DETAIL)].join(", ");
    if members.len() > NAMED_IN_DETAIL {
        named += &format!(" and {} more", members.len() - NAMED_IN_DETAIL);
    }
    let claim = if members.len() == 1 { "depends on itself" } else { "depend on one another" };
    format!("{named} {claim}. {advice}")
}
