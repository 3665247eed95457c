//! What `why` says of an instance in a plan against a state.

use std::collections::BTreeSet;

use nigari::{Action, ActionReason, Change, InstanceKey, ModuleAddress, Plan, ResourceAddress, Value};
use serde::Serialize;

use super::change::parts_at;

/// The changes at an address, which with no key stands for each instance, and then those that trigger them.
pub fn concerning<'a>(plan: &'a Plan, address: &ResourceAddress) -> Vec<&'a Change> {
    let is_named = |it: &ResourceAddress| it == address || it.with_key(InstanceKey::None) == *address;
    let all = plan.changes().iter().chain(plan.deferred());
    let mut found: Vec<_> =
        all.filter(|it| is_named(it.address()) || it.previous_address() == Some(address)).collect();
    let mut seen: BTreeSet<_> = found.iter().map(|it| it.address()).collect();
    let mut next = 0;
    while let Some(&change) = found.get(next) {
        if let Some(trigger) = change.triggered_by().filter(|it| seen.insert(it)) {
            let at = plan.changes().partition_point(|it| it.address() < trigger);
            found.extend(plan.changes().get(at).filter(|it| it.address() == trigger));
        }
        next += 1;
    }
    found
}

/// The addresses of the values that lead to a change: those that force its replacement, or its block's keys.
pub fn causes(change: &Change) -> Vec<String> {
    if change.deposed().is_some() {
        return Vec::new();
    }
    if change.reason() == Some(ActionReason::NoModule) {
        let modules = std::iter::successors(Some(change.address().module()), |module| module.parent());
        let repeated_call = |module: &ModuleAddress| {
            let (call, _) = module.steps().next_back().filter(|(_, key)| **key != InstanceKey::None)?;
            Some(module.parent()?.child(call, InstanceKey::None).to_string())
        };
        return modules.filter_map(repeated_call).collect();
    }
    if change.action() == Action::Delete || change.deferral().is_some() {
        return vec![change.address().with_key(InstanceKey::None).to_string()];
    }
    let paths = replace_paths(change).into_iter();
    paths.map(|path| format!("{}{path}", change.address())).collect()
}

fn replace_paths(change: &Change) -> Vec<String> {
    let [before, after] = <[_; 2]>::from(change.shown()).map(|side| side.unwrap_or_else(Value::null));
    let mut paths: Vec<_> =
        change.replace_paths().iter().map(|path| parts_at(path, &before, &after).0).collect();
    paths.dedup();
    paths
}

/// A change in the JSON of `why`. It holds no value.
#[derive(Serialize)]
pub struct ChangeEntry<'a> {
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'a str>,
    actions: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    action_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forced_by: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    triggered_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deferred: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    undecided: bool,
}

impl ChangeEntry<'_> {
    pub fn new(change: &Change) -> ChangeEntry<'_> {
        ChangeEntry {
            address: change.address().to_string(),
            deposed: change.deposed(),
            actions: change.action().names(),
            action_reason: change.reason().map(|reason| reason.name()),
            forced_by: if change.action().is_replacement() { causes(change) } else { Vec::new() },
            triggered_by: change.triggered_by().map(ToString::to_string),
            deferred: change.deferral().map(|deferral| deferral.name()),
            undecided: change.is_undecided(),
        }
    }
}
