//! Checks code that has no instances, once, with variables, resources, `each` and `count` unknown.

use std::any::TypeId;
use std::sync::Arc;

use nigari_host::internal::schema_request;
use nigari_model::{BoundCall, Decoding, Given, ModuleTree, Owner, Repeat};
use nigari_runtime::Waiting;

use super::host_reply::{self, Whereabouts};
use super::schema;
use crate::{Answer, Frame, Group, Node, Origin, Pass};

/// The hypothetical instance of a module.
pub fn frame(tree: &ModuleTree, pass: &Pass<'_>) -> Arc<Frame> {
    let (module, shape) = (&pass.loaded.modules[&tree.id], Frame::shape(tree.module.outline(), 1));
    let make = |nodes| {
        Arc::new(Frame::new(module.tree.clone(), module.address.clone(), Origin::Hypothetical, nodes))
    };
    let name = (TypeId::of::<Frame>(), module.address.to_string());
    let (nodes, group) = pass.reads.intern(name, shape, |nodes| Group::Modules([make(nodes)].into()));
    group.frames().first().cloned().unwrap_or_else(|| make(nodes))
}

/// Has a declaration checked as if nothing were known about its instances.
pub fn check(tree: &ModuleTree, owner: Owner, pass: &mut Pass<'_>) {
    let node = frame(tree, pass).only(owner);
    pass.effects.to_check.push(node);
}

/// A mistake in code that may never run is still an error if no input could avoid it. This finds out.
pub fn check_for_any_input(node: Node<'_>, pass: &mut Pass<'_>) {
    let (frame, owner) = match node {
        Node::ModuleInstance(frame) => (frame, None),
        _ if let Some((frame, owner)) = node.declaration() => (frame, Some(owner)),
        _ => return,
    };
    match (&frame.origin, owner) {
        // These evaluate what the call says.
        (Origin::Call { caller, call, .. }, None | Some(Owner::Variable(_))) => {
            check(&caller.tree, Owner::Call(*call), pass)
        }
        _ => owner.into_iter().for_each(|owner| check(&frame.tree, owner, pass)),
    }
}

pub fn check_block(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let module = frame.module();
    if frame.repeat(block) != Repeat::Once {
        module.instances(block, &mut pass.scope(frame, block));
    }
    match block {
        Owner::Resource(index) => check_resource(frame, index, pass)?,
        Owner::Provider(index) => {
            _ = module.provider(index, Decoding::default(), &mut pass.scope(frame, block))
        }
        Owner::Call(index) => check_arguments(frame, index, pass)?,
        _ => {}
    }
    Ok(Answer::Nothing)
}

fn check_arguments(frame: &Frame, call: u32, pass: &mut Pass<'_>) -> Result<(), Waiting> {
    let declared = &frame.outline().calls[call as usize].arguments;
    let evaluate = |at| frame.module().argument(call, at, &mut pass.scope(frame, Owner::Call(call)));
    let values: Vec<_> = (0..declared.len() as u32).map(evaluate).collect();
    pass.ready()?;
    if let BoundCall::Loaded { child, arguments } = &frame.tree.calls[call as usize] {
        let child = &self::frame(child, pass);
        pass.effects.to_check.push(child.all());
        for (variable, at) in
            (0..).zip(arguments).filter_map(|(variable, at)| Some((variable, (*at)? as usize)))
        {
            let given = Given::Value(values[at].clone(), Some(declared[at].span));
            child.module().variable(variable, &given, &mut pass.scope(child, Owner::Variable(variable)));
        }
    }
    Ok(())
}

fn check_resource(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Result<(), Waiting> {
    let (declared, source) =
        (&frame.outline().resources[index as usize], &frame.tree.routes[index as usize].source);
    let lookup = schema::of_resource(&frame.tree, index, pass)?;
    let decoding = Decoding { schema: lookup.schema(), wants_places: pass.loaded.hosts.has_providers };
    let body = frame.module().resource(index, decoding, &mut pass.scope(frame, Owner::Resource(index))).body;
    pass.ready()?;
    if !pass.has_failed() && !lookup.has_failed() {
        let block = schema_request(pass.loaded.provider(source), Some((declared.mode, &declared.type_name)));
        let at = Whereabouts {
            span: Some(declared.span),
            places: &body.places,
            config: &body.value,
            provider: None,
            provider_span: pass.loaded.provider_block_span(source),
        };
        host_reply::validate(block, &at, pass)?;
    }
    Ok(())
}
