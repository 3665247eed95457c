//! The checks of `moved` and `removed` blocks that reach past one module's text.

use nigari_model::outline::Move;
use nigari_model::{
    InstanceKey, InstanceKeys, ModuleAddress, Owner, Problem, Repeat, ResourceAddress, components,
};
use rustc_hash::FxHashMap;

use crate::report::Report;
use crate::static_values::StaticValues;
use crate::tree::{Site, Tree};

/// A `moved` block with addresses from the root.
struct Statement<'a> {
    node: usize,
    from: String,
    to: String,
    block: &'a Move,
}

/// A block that an address names or leads through, with the key that it gives.
struct Step {
    node: usize,
    block: Owner,
    repeat: Repeat,
    key: InstanceKey,
}

pub(crate) fn check(tree: &Tree, values: &mut StaticValues<'_>, report: &mut Report) {
    let mut statements = Vec::new();
    for (id, node) in tree.nodes.iter().enumerate() {
        for removal in &node.outline().removals {
            // The compiler has checked the module's own blocks.
            if follow(tree, id, &removal.from).is_some_and(|steps| steps.len() > 1) {
                let detail = format!("{} is still declared. Delete its block, or this one.", removal.from);
                report.add(Problem::error("Removed object still exists", detail).at(removal.span));
            }
        }
        for block @ Move { from, to, span } in &node.outline().moves {
            if origin_exists(tree, id, block, values) {
                let detail = format!("{from} is still declared. Rename it to {to}, or remove this block.");
                report.add(Problem::error("Moved object still exists", detail).at(*span));
            }
            let prefix = tree.prefix(id);
            statements.push(Statement { node: id, from: format!("{prefix}{from}"), to: prefix + to, block });
        }
    }
    // The addresses in a repeated module stand for those of its instances, which are not known here.
    statements.retain(|it| tree.callers(it.node).all(|site| tree.call(site).repeat == Repeat::Once));
    check_ambiguity(&statements, report);
    check_loops(&statements, report);
}

fn call_step(tree: &Tree, site: Site, key: InstanceKey) -> Step {
    Step { node: site.node, block: Owner::Call(site.call as u32), repeat: tree.call(site).repeat, key }
}

/// The blocks from `node` down to the one that an address names, if all are declared.
fn follow(tree: &Tree, node: usize, address: &str) -> Option<Vec<Step>> {
    let resource = address.parse::<ResourceAddress>().ok();
    let module: ModuleAddress =
        resource.as_ref().map(|it| it.module().clone()).or_else(|| address.parse().ok())?;
    let (mut steps, mut inside) = (Vec::new(), Some(node));
    for (name, key) in module.steps() {
        let node = inside?;
        let call = tree.nodes[node].outline().calls.iter().position(|call| call.name == name)?;
        steps.push(call_step(tree, Site { node, call }, key.clone()));
        inside = tree.nodes[node].child(call);
    }
    if let Some(wanted) = resource {
        let (node, name) = (inside?, (wanted.mode(), wanted.type_name(), wanted.name()));
        let mut resources = tree.nodes[node].outline().resources.iter().zip(0..);
        let (found, index) = resources.find(|(it, _)| (it.mode, &*it.type_name, &*it.name) == name)?;
        steps.push(Step {
            node,
            block: Owner::Resource(index),
            repeat: found.repeat,
            key: wanted.key().clone(),
        });
    }
    Some(steps)
}

/// Whether what a block moves is certain to be there still.
fn origin_exists(tree: &Tree, node: usize, block: &Move, values: &mut StaticValues<'_>) -> bool {
    let Some(mut steps) = follow(tree, node, &block.from) else { return false };
    // With no key at either end the whole block moves, and it is there even if it has no instance.
    if !block.from.ends_with(']') && !block.to.ends_with(']') {
        steps.pop();
    }
    let mut keys = |step: &Step| match step.repeat {
        Repeat::Once => InstanceKeys::One,
        _ => values.instances(tree, step.node, step.block),
    };
    steps.iter().all(|step| match (keys(step), &step.key) {
        (InstanceKeys::One, InstanceKey::None) => true,
        (InstanceKeys::Count(count), InstanceKey::Index(index)) => *index < count,
        (InstanceKeys::Each(keys, _), InstanceKey::Name(name)) => keys.position(name).is_some(),
        _ => false,
    }) && tree.callers(node).all(|site| match keys(&call_step(tree, site, InstanceKey::None)) {
        InstanceKeys::One => true,
        InstanceKeys::Count(count) => count > 0,
        InstanceKeys::Each(keys, _) => !keys.is_empty(),
        InstanceKeys::Disabled | InstanceKeys::Unknown(_) => false,
    })
}

fn check_ambiguity(statements: &[Statement<'_>], report: &mut Report) {
    let (mut by_origin, mut by_target) = (FxHashMap::default(), FxHashMap::default());
    for statement in statements {
        let Statement { node, from, to, block } = statement;
        let earlier =
            [*by_origin.entry(from).or_insert(statement), *by_target.entry(to).or_insert(statement)];
        if let Some(other) =
            earlier.iter().find(|other| other.node != *node && (&other.from, &other.to) != (from, to))
        {
            let detail = format!(
                "This moves {from} to {to}, but a block in a calling module moves {} to {}. An object has one \
                 origin and one destination, so change or delete one of the two.",
                other.from, other.to
            );
            report.add(Problem::error("Ambiguous move", detail).at(block.span));
        }
    }
}

fn check_loops(statements: &[Statement<'_>], report: &mut Report) {
    let by_origin: FxHashMap<_, _> = statements.iter().zip(0..).map(|(it, at)| (&it.from, at)).collect();
    let next: Vec<Option<u32>> = statements.iter().map(|it| by_origin.get(&it.to).copied()).collect();
    let component = components(&next.iter().map(Option::as_slice).collect::<Vec<_>>());
    let mut firsts = FxHashMap::default();
    for (statement, component) in statements.iter().zip(component) {
        let first = *firsts.entry(component).or_insert(statement);
        if first.node != statement.node {
            let detail = format!(
                "The moves that follow from this one lead back to {}. Delete one of them.",
                first.from
            );
            report.add(Problem::error("Moves form a loop", detail).at(first.block.span));
        }
    }
}
