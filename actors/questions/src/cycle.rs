//! Puts a cycle into the author's terms: a walk around it, from its lowest address.

use nigari_host::internal::{DiagnosticRecord, EdgeRecord, locate};
use nigari_model::{Code, Problem, Span};
use nigari_nodes::{Language, Loaded, Node, Question};
use nigari_runtime::NodeId;
use rustc_hash::FxHashSet;

type Found = nigari_runtime::Cycle<Language>;

/// The detail of a cycle's diagnostic names no more members than this.
const NAMED_IN_DETAIL: usize = 8;

pub struct Cycle {
    pub record: DiagnosticRecord,
    /// It is in code with no instances.
    pub is_hypothetical: bool,
    /// One of the requests in it.
    pub member: (NodeId, Question),
}

/// A request on the way, with the last step before it and the first reference since that step.
struct Visit {
    request: u32,
    from: u32,
    span: Span,
}

impl Cycle {
    pub fn new(found: &Found, loaded: &Loaded) -> Cycle {
        let sources = &*loaded.sources;
        let nodes: Vec<Node<'_>> =
            found.members.iter().map(|request| request.group.node(request.node)).collect();
        let is_step = nodes.iter().zip(&found.members).map(|(node, request)| node.is_step(&request.question));
        let mut is_step: Vec<bool> = is_step.collect();
        if !is_step.contains(&true) {
            // Only `depends_on` among blocks with nothing in them does this.
            is_step = nodes.iter().map(|node| node.declaration().is_some()).collect();
        }
        let names: Vec<_> =
            nodes.iter().zip(&is_step).map(|(node, is_step)| is_step.then(|| node.name())).collect();
        let named = (0..).zip(&names).filter_map(|(at, name)| Some((name.as_ref()?, at)));
        let start = named.min().map_or(0, |(_, at)| at);
        let (order, steps) = walk(found, start, |at| is_step[at as usize]);

        let texts: Vec<String> =
            names.iter().map(|name| name.as_ref().map(ToString::to_string).unwrap_or_default()).collect();
        let (text, mut listed) = (|at: u32| &texts[at as usize], FxHashSet::default());
        let cycle: Vec<_> =
            order.into_iter().map(text).filter(|text| listed.insert(*text)).cloned().collect();
        let steps =
            steps.iter().filter(|step| step.from == step.request || text(step.from) != text(step.request));
        let edges: Vec<nigari_host::CycleEdge> = steps
            .map(|step| {
                let (from, to) = (text(step.from).clone(), text(step.request).clone());
                EdgeRecord { from, to, location: locate(sources, step.span) }.into()
            })
            .collect();

        let lowest = &found.members[start as usize];
        let (first, has_host) =
            (nodes[start as usize], found.members.iter().any(|request| request.is_visitor()));
        let problem =
            Problem { span: first.span(), ..Problem::error(Code::DependencyCycle, detail(&cycle, has_host)) };
        let mut record = DiagnosticRecord::new(problem, sources);
        record.location = edges.iter().find_map(|edge| edge.location().cloned()).or(record.location);
        Cycle {
            record: DiagnosticRecord { cycle, edges, ..record },
            is_hypothetical: first.is_hypothetical(),
            member: (lowest.node, lowest.question.clone()),
        }
    }
}

/// Goes depth first, in the order of the references. Gives the steps as they are met, and the edges between them.
fn walk(found: &Found, start: u32, is_step: impl Fn(u32) -> bool) -> (Vec<u32>, Vec<Visit>) {
    let (mut order, mut edges, mut seen) = (Vec::new(), Vec::new(), vec![false; found.members.len()]);
    let mut unvisited = vec![Visit { request: start, from: start, span: Span::default() }];
    while let Some(visit) = unvisited.pop() {
        let Visit { request, mut from, mut span } = visit;
        let mut next = found.edges[request as usize].iter();
        if is_step(request) {
            edges.extend((!order.is_empty()).then_some(visit));
            (from, span) = (request, Span::default());
        }
        let follow = |to, edge_span| Visit {
            request: to,
            from,
            span: if span == Span::default() { edge_span } else { span },
        };
        if !std::mem::replace(&mut seen[request as usize], true) {
            order.extend(is_step(request).then_some(request));
            unvisited.extend(next.rev().map(|edge| follow(edge.to, edge.place)));
        } else if !is_step(request) {
            // Many may gather the same many. One edge each shows that they do, and keeps the walk linear.
            unvisited.extend(
                next.next().map(|edge| follow(edge.to, edge.place)).filter(|visit| is_step(visit.request)),
            );
        }
    }
    (order, edges)
}

fn detail(members: &[String], has_host: bool) -> String {
    let advice = if has_host {
        "The loop runs through a question that the host asked from inside a call to it."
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
