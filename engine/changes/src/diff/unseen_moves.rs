//! `moved` blocks that act on objects which neither side can list: those of a missing module or of a placeholder.

use std::collections::BTreeSet;

use nigari_model::{BoundCall, Endpoint, InstanceKey, ModuleAddress, ModuleTree, ResourceAddress};
use nigari_values::Value;
use rustc_hash::FxHashMap;

use super::pairing::Row;
use super::{Change, Side, Status, Subject};
use crate::declared::{block_of, call_named};

/// A `moved` block that only the later side has changes each of those that it reaches into.
pub(super) fn judge(rows: &mut [Row<'_>], [before, after]: [&Side<'_>; 2]) {
    let Some((earlier, later)) = before.root.zip(after.root) else { return };
    let (earlier, mut reached) = (reaches(earlier), FxHashMap::<String, Vec<Value>>::default());
    for (block, text) in reaches(later).difference(&earlier) {
        reached.entry(block.clone()).or_default().push(Value::string(text));
    }
    if reached.is_empty() {
        return;
    }
    for row in rows.iter_mut().filter(|row| row.only().is_none()) {
        let mut blocks = Vec::new();
        let module = match &row.subject {
            Subject::Call(module) if row.item().is_missing_call() => {
                blocks.push(format!("{} inside", without_keys(module)));
                module
            }
            Subject::Instance(address) => {
                blocks.extend(address.is_placeholder().then(|| block_of(address).to_string()));
                address.module()
            }
            _ => continue,
        };
        let above = std::iter::successors(Some(module), |it| it.parent());
        blocks.extend(above.filter(|it| it.is_placeholder()).map(|it| without_keys(it).to_string()));
        let moves: Vec<_> = blocks.iter().filter_map(|it| reached.get(it)).flatten().cloned().collect();
        if !moves.is_empty() {
            row.changes.push(Change::of_setting("(moved)", [None, Some(Value::tuple(moves))]));
            row.status = Some(Status::Changed);
        }
    }
}

fn without_keys(module: &ModuleAddress) -> ModuleAddress {
    module.steps().fold(ModuleAddress::root(), |module, (call, _)| module.child(call, InstanceKey::None))
}

/// Each block of which a move names an instance, and each missing module that one leads into, with that move.
fn reaches(root: &ModuleTree) -> BTreeSet<(String, String)> {
    let (mut found, mut unvisited) = (BTreeSet::new(), vec![(root, ModuleAddress::root())]);
    while let Some((tree, here)) = unvisited.pop() {
        let outline = tree.module.outline();
        for block in &outline.moves {
            let blocks = [&block.from, &block.to].into_iter().flat_map(|end| reached_by(end, tree, &here));
            found.extend(blocks.map(|it| (it, format!("{} to {}", block.from, block.to))));
        }
        for (call, bound) in outline.calls.iter().zip(&tree.calls) {
            if let BoundCall::Loaded { child, .. } = bound {
                unvisited.push((child, here.child(&call.name, InstanceKey::None)));
            }
        }
    }
    found
}

fn reached_by(end: &Endpoint, tree: &ModuleTree, here: &ModuleAddress) -> Vec<String> {
    let (module, resource) = match end {
        Endpoint::Module(module) => (module, None),
        Endpoint::Resource(resource) => (resource.module(), Some(resource)),
    };
    let (mut tree, mut here, mut steps, mut found) = (tree, here.clone(), module.steps(), Vec::new());
    while let Some((name, key)) = steps.next() {
        here = here.child(name, InstanceKey::None);
        found.extend((*key != InstanceKey::None).then(|| here.to_string()));
        match call_named(tree, name).map(|call| &tree.calls[call as usize]) {
            Some(BoundCall::Loaded { child, .. }) => tree = child,
            Some(BoundCall::Missing { .. }) if steps.len() > 0 || resource.is_some() => {
                found.push(format!("{here} inside"));
                return found;
            }
            _ => return found,
        }
    }
    let keyed = resource.filter(|it| *it.key() != InstanceKey::None);
    let block = |it: &ResourceAddress| ResourceAddress::new(here, it.mode(), it.type_name(), it.name());
    found.extend(keyed.map(block).map(|it| it.to_string()));
    found
}
