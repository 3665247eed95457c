//! A `module` block in one module instance.

use std::cell::Cell;
use std::sync::Arc;

use nigari_model::{BoundCall, InstanceKeys, Owner};
use nigari_runtime::{NodeList, Nodes, Waiting};
use nigari_values::{Flags, Referent};

use super::block::Expansion;
use super::{hypothetical, overriding};
use crate::revision::staying;
use crate::slots::Slot;
use crate::{Answer, Family, FamilyKind, Frame, Group, Origin, Pass, key_at};

pub fn expand(call: u32, mut expansion: Expansion<'_>, pass: &mut Pass<'_>) -> Result<Arc<Family>, Waiting> {
    let (caller, id) = (expansion.frame, pass.id());
    let child = match &caller.tree.calls[call as usize] {
        BoundCall::Loaded { child, .. } => child,
        BoundCall::Missing { is_error } => {
            expansion.marks.flags |= if *is_error { Flags::ERROR } else { Flags::NONE };
            if pass.environment().is_traced {
                super::traced::check_missing_call(caller, call, pass);
            }
            let name = &caller.outline().calls[call as usize].name;
            let supplied = overriding::of_missing_call(name, &expansion, pass.loaded);
            let kind = supplied.map_or(FamilyKind::Other, FamilyKind::Supplied);
            return Ok(Arc::new(Family { kind, ..Family::failed(id, expansion.marks) }));
        }
    };
    let (declared, outline, keys) =
        (&caller.outline().calls[call as usize], child.module.outline(), &expansion.keys);
    let (mut marks, mut waits_for) = (caller.marks.clone(), caller.waits_for.clone());
    marks.add(&expansion.marks);
    if let InstanceKeys::Unknown(_) = **keys {
        waits_for.add(&expansion.marks.provenance);
    }
    let (overrides, is_any_replaced) = (&pass.loaded.overrides, Cell::new(false));
    let frame = |(keys, position): (Arc<InstanceKeys>, usize), nodes: Nodes| {
        let address = caller.address.child(&declared.name, key_at(&keys, position));
        let origin = Origin::Call { caller: caller.clone(), call, keys, position };
        let mut frame = Frame::new(child.clone(), address, origin, nodes);
        (frame.marks, frame.waits_for) = (marks.clone(), waits_for.clone());
        frame.held_by = if declared.has_depends_on { Some(id) } else { caller.held_by };
        frame.doubt = caller.doubt.max(expansion.doubt);
        frame.is_replaced = overrides.iter().any(|it| it.replaces(&frame.address));
        is_any_replaced.update(|any| any || frame.is_replaced);
        frame
    };
    let family = expansion.add(Frame::size(outline), pass, |units, pass| {
        let (shape, mut frames) = (Frame::shape(outline, units), Arc::default());
        let nodes = match units {
            0 => NodeList::default(),
            _ if pass.reads.has_memo() => staying::module_instances(keys, shape, frame, pass)?,
            _ => {
                let (all, _) = pass.reads.offspring(shape, |all| {
                    let frame =
                        |at| Arc::new(frame((keys.clone(), at), all.slice(at * shape.each, shape.each)));
                    frames = (0..units).map(frame).collect();
                    Group::Modules(Arc::clone(&frames))
                })?;
                pass.effects.to_check.push(all);
                all.every(shape.each).into()
            }
        };
        Ok(expansion.family(FamilyKind::Module { frames, outputs: outline.output_names.clone() }, nodes))
    })?;
    if is_any_replaced.get() {
        hypothetical::check(&caller.tree, Owner::Call(call), pass);
    }
    if let Some(decisions) = pass
        .environment()
        .decisions
        .as_ref()
        .filter(|_| !family.is_unknown() && !caller.address.is_placeholder())
    {
        decisions.record(declared.span, !family.nodes.is_empty());
    }
    Ok(family)
}

/// One output of every instance, or nothing if the module has no such output.
pub fn column(family: &Family, name: &str, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let Some(output) = family.outputs().and_then(|outputs| outputs.position(name)) else {
        return Ok(Answer::Nothing);
    };
    let output = Owner::Output(output as u32);
    let nodes = match (&family.nodes, pass.child(family, 0)) {
        (NodeList::Even(nodes), Some(first)) => nodes.shifted(first.offset(Slot::Declared(output))).into(),
        (nodes, _) => {
            let node = |(at, own)| pass.child(family, at).map_or(own, |child| child.node(output));
            nodes.iter().enumerate().map(node).collect()
        }
    };
    Ok(Answer::Value(family.assemble(pass.values(&nodes)?)))
}
