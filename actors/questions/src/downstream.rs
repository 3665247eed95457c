//! What waits for a declaration in OpenTofu's graph of whole blocks.

use nigari_model::{Block, BlockGraph};
use nigari_nodes::navigate::{self, Attempt};
use nigari_nodes::{Name, Pass, local_name};

pub fn of(declaration: &str, pass: &Pass<'_>) -> Attempt<Vec<String>> {
    let root = &pass.loaded.root.tree;
    let (owner, graph) = (navigate::declared(root, declaration, pass)?, BlockGraph::new(root));
    let mut readers = vec![Vec::new(); graph.edges().len()];
    for (reader, awaited) in (0..).zip(graph.edges()) {
        awaited.iter().for_each(|at| readers[*at as usize].push(reader));
    }
    let mut unvisited = Vec::from_iter(graph.position((root.id, Block::Declaration(owner))));
    let mut names = Vec::new();
    while let Some(position) = unvisited.pop() {
        for reader in std::mem::take(&mut readers[position as usize]) {
            unvisited.push(reader);
            if let (module, Block::Declaration(owner)) = graph.vertex(reader) {
                let module = &pass.loaded.modules[&module];
                let local = local_name(module.tree.module.outline(), owner);
                names.push(Name { module: module.address.clone(), local, ..Name::default() }.to_string());
            }
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}
