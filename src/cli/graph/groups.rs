//! The lanes of the page, and where each node stands among them.

use std::collections::{BTreeMap, BTreeSet};

use nigari::{InstanceKey, ModuleAddress};
use serde::Serialize;

use super::model::{Node, Subject};

#[derive(Serialize)]
pub struct Group {
    pub label: String,
    pub stack: String,
    address: String,
    pub parent: Option<usize>,
}

impl Group {
    pub fn new(label: String, address: String, parent: Option<usize>) -> Group {
        Group { label, stack: String::new(), address, parent }
    }
}

/// A node's module, its name in that module, and its key.
pub fn place_of<'a>(node: &'a Node<'_>) -> (ModuleAddress, &'a str, InstanceKey) {
    let (module, key) = match node.subject {
        Subject::Resource(instance) => {
            (instance.address().module().clone(), instance.address().key().clone())
        }
        _ => {
            let starts = node.address.rmatch_indices('.').map(|(at, _)| &node.address[..at]);
            (starts.filter_map(|start| start.parse().ok()).next().unwrap_or_default(), InstanceKey::None)
        }
    };
    let name = node.address.strip_prefix(&format!("{module}.")).unwrap_or(&node.address);
    (module, name.strip_suffix(&key.to_string()).unwrap_or(name), key)
}

/// What can be folded, each before its parts: the module instances, and the calls that have several.
pub fn groups<'a>(
    used: impl Iterator<Item = &'a ModuleAddress>,
) -> (Vec<Group>, BTreeMap<&'a ModuleAddress, usize>) {
    let used = BTreeSet::from_iter(used).into_iter();
    let modules =
        BTreeSet::from_iter(used.flat_map(|module| std::iter::successors(Some(module), |it| it.parent())));
    let call_of = |module: &'a ModuleAddress| Some((module.parent()?, module.steps().last()?.0));
    let mut calls: BTreeMap<_, (usize, Option<usize>)> = BTreeMap::new();
    for call in modules.iter().copied().filter_map(call_of) {
        calls.entry(call).or_default().0 += 1;
    }
    let mut groups = vec![Group::new("Root module".into(), String::new(), None)];
    let mut positions = BTreeMap::new();
    for module in modules {
        let (Some(caller), Some((name, key))) = (module.parent(), module.steps().last()) else { continue };
        let mut parent = Some(positions.get(caller).copied().unwrap_or_default());
        if let Some((2.., call_group)) = calls.get_mut(&(caller, name)) {
            if call_group.is_none() {
                *call_group = Some(groups.len());
                let address = caller.child(name, InstanceKey::None).to_string();
                groups.push(Group::new(format!("module.{name}"), address, parent));
            }
            parent = *call_group;
        }
        positions.insert(module, groups.len());
        groups.push(Group::new(format!("module.{name}{key}"), module.to_string(), parent));
    }
    (groups, positions)
}
