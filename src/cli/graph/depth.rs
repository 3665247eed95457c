//! How far along its chain of requirements each node is.

use super::model::Graph;

/// One more than the deepest node that each leads to. Junctions and the edge that closes a cycle do not count.
pub fn depths(graph: &Graph<'_>) -> Vec<usize> {
    let mut depths: Vec<Option<usize>> = vec![None; graph.nodes.len() + graph.sets.all.len()];
    let mut is_entered = vec![false; depths.len()];
    let step_from = |end: usize| usize::from(end < graph.nodes.len());
    let mut path = Vec::new();
    for start in 0..graph.nodes.len() {
        if !std::mem::replace(&mut is_entered[start], true) {
            path.push((start, graph.edges_from(start), 0));
        }
        while let Some((node, edges, depth)) = path.last_mut() {
            match edges.next() {
                Some((next, _)) if !std::mem::replace(&mut is_entered[next], true) => {
                    path.push((next, graph.edges_from(next), 0));
                }
                Some((next, _)) => {
                    *depth = depths[next].map_or(*depth, |below| (below + step_from(next)).max(*depth))
                }
                None => {
                    let found = *depths[*node].insert(*depth) + step_from(*node);
                    path.pop();
                    if let Some((_, _, above)) = path.last_mut() {
                        *above = found.max(*above);
                    }
                }
            }
        }
    }
    depths.into_iter().take(graph.nodes.len()).map(Option::unwrap_or_default).collect()
}
