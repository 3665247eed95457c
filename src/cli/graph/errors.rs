//! Which errors belong to which node.

use rustc_hash::FxHashMap;

use super::model::Graph;
use super::steps::Steps;

/// A block whose instances each fail in their own way would otherwise give each of them all.
const MOST_SHARED: usize = 8;

/// For each node, positions in the graph's diagnostics.
pub fn errors_of_nodes(graph: &Graph<'_>) -> Vec<Vec<usize>> {
    let block_of = |address: &str| Steps::parse(address).map(Steps::into_names);
    let mut own = FxHashMap::<&str, Vec<usize>>::default();
    // An error that arose in several instances names only the first.
    let (mut shared, mut of_blocks) =
        (FxHashMap::<_, Vec<usize>>::default(), FxHashMap::<_, Vec<usize>>::default());
    for (position, error) in graph.diagnostics.iter().enumerate().filter(|(_, it)| it.is_error()) {
        error
            .address()
            .into_iter()
            .chain(error.cycle_members())
            .for_each(|it| own.entry(it).or_default().push(position));
        if let Some(block) = error.address().and_then(block_of) {
            if error.others() > 0 {
                shared.entry(block.clone()).or_default().push(position);
            }
            of_blocks.entry(block).or_default().push(position);
        }
    }
    let errors = graph.nodes.iter().map(|node| {
        let mut found = own.get(node.address.as_str()).cloned().unwrap_or_default();
        // An error in `count` or `for_each` is the block's, and leaves a placeholder.
        if found.is_empty() && !of_blocks.is_empty() && (node.has_failed() || node.is_placeholder()) {
            let of_block = block_of(&node.address).and_then(|it| shared.get(&it).or(of_blocks.get(&it)));
            found.extend(of_block.into_iter().flatten().take(MOST_SHARED));
        }
        found
    });
    errors.collect()
}
