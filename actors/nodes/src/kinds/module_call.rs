//! A `module` block in one module instance.

use std::sync::Arc;

use nigari_model::{BoundCall, InstanceKeys, Owner};
use nigari_runtime::{Nodes, Waiting};
use nigari_values::{Flags, Referent};

use super::block::Expansion;
use super::{hypothetical, overriding};
use crate::{Answer, Family, FamilyKind, Frame, Group, Origin, Pass, key_at};

pub fn expand(call: u32, mut expansion: Expansion<'_>, pass: &mut Pass<'_>) -> Result<Arc<Family>, Waiting> {
    let (caller, id) = (expansion.frame, pass.id());
    let child = match &caller.tree.calls[call as usize] {
        BoundCall::Loaded { child, .. } => &pass.loaded.modules[&child.id].stored,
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
    let (each, overrides) = (Frame::shape(outline, 1).each, &pass.loaded.overrides);
    let frame = |position: usize, all: Nodes| {
        let origin = Origin::Call { caller: caller.stored().clone(), call, keys: keys.clone(), position };
        let address = caller.address.child(&declared.name, key_at(keys, position));
        let mut frame = Frame::new(child.clone(), address, origin, all.slice(position * each, each));
        (frame.marks, frame.waits_for) = (marks.clone(), waits_for.clone());
        frame.held_by = if declared.has_depends_on { Some(id) } else { caller.held_by };
        frame.doubt = caller.doubt.max(expansion.doubt);
        frame.is_replaced = overrides.iter().any(|it| it.replaces(&frame.address));
        Arc::new(frame)
    };
    let family = expansion.add(each, Frame::size(outline), pass, |all| {
        let frames = (0..all.len() / each).map(|position| frame(position, all)).collect();
        let kind = FamilyKind::Module { frames, outputs: outline.output_names.clone() };
        Group::Modules(expansion.family(kind, all.every(each)))
    })?;
    if family.frames().iter().any(|frame| frame.is_replaced) {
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
    Ok(Answer::Value(family.assemble(pass.values(family.column(Owner::Output(output as u32)))?)))
}
