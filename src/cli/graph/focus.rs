//! `--focus`: the part of a graph that bears on some nodes.

use nigari_model::Code;
use rustc_hash::FxHashSet;

use super::model::Graph;
use super::steps::Steps;
use crate::cli::failure::{Failure, because};

/// The addresses of the nodes that are named, of all that those need, and of all that needs them.
pub fn around(graph: &Graph<'_>, addresses: &[String]) -> Result<FxHashSet<String>, Failure> {
    let nodes = Vec::from_iter(graph.nodes.iter().map(|node| Steps::parse(&node.address)));
    let mut named = Vec::new();
    for address in addresses {
        let (wanted, count) = (Steps::parse(address), named.len());
        let is_wanted =
            |at: &usize| wanted.as_ref().zip(nodes[*at].as_ref()).is_some_and(|(it, node)| it.holds(node));
        named.extend((0..nodes.len()).filter(is_wanted));
        if named.len() == count {
            let detail = format!(
                "The graph has no resource, data source, provider or module with nodes at {address}."
            );
            return Err(because(Code::NotFound)(detail));
        }
    }
    let mut needs = vec![Vec::new(); graph.nodes.len() + graph.sets.all.len()];
    let mut needed_by = needs.clone();
    for from in (0..graph.nodes.len()).chain(graph.junctions()) {
        for (to, _) in graph.edges_from(from) {
            needs[from].push(to);
            needed_by[to].push(from);
        }
    }
    let reached = [needs, needed_by].into_iter().flat_map(|edges| reached(&edges, &named));
    Ok(reached.filter_map(|at| Some(graph.nodes.get(at)?.address.clone())).collect())
}

fn reached(edges: &[Vec<usize>], starts: &[usize]) -> FxHashSet<usize> {
    let (mut reached, mut unvisited) = (FxHashSet::default(), starts.to_vec());
    while let Some(at) = unvisited.pop() {
        if reached.insert(at) {
            unvisited.extend(&edges[at]);
        }
    }
    reached
}
