//! Checks code that has no instances, once, with variables, resources, `each` and `count` unknown.

use nigari_host::internal::schema_request;
use nigari_model::{BoundCall, Decoding, Given, ModuleTree, Owner, Repeat};

use super::host_reply::{self, Whereabouts};
use super::schema;
use crate::frame::Frame;
use crate::pass::Pass;
use crate::protocol::{Answer, Question};
use crate::shard::Shard;

/// Has a block checked as if nothing were known about its instances.
pub fn check(tree: &ModuleTree, block: Owner, shard: &Shard) {
    let node = shard.run.loaded().hypothetical(&shard.run, tree).node(block);
    shard.check([node].into_iter(), Question::Instances);
}

pub fn check_child(frame: &Frame, call: u32, shard: &Shard) {
    if let BoundCall::Loaded { child, .. } = &frame.tree.calls[call as usize] {
        let node = shard.run.loaded().hypothetical(&shard.run, child).id();
        shard.check([node].into_iter(), Question::Instances);
    }
}

pub fn check_block(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Option<Answer> {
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
    Some(Answer::Nothing)
}

fn check_arguments(frame: &Frame, call: u32, pass: &mut Pass<'_>) -> Option<()> {
    let declared = &frame.outline().calls[call as usize].arguments;
    let evaluate = |at| frame.module().argument(call, at, &mut pass.scope(frame, Owner::Call(call)));
    let values: Vec<_> = (0..declared.len() as u32).map(evaluate).collect();
    pass.ready()?;
    if let BoundCall::Loaded { child, arguments } = &frame.tree.calls[call as usize] {
        let child = pass.loaded.hypothetical(pass.run, child);
        for (variable, at) in
            (0..).zip(arguments).filter_map(|(variable, at)| Some((variable, (*at)? as usize)))
        {
            let given = Given::Value(values[at].clone(), Some(declared[at].span));
            child.module().variable(variable, &given, &mut pass.scope(child, Owner::Variable(variable)));
        }
    }
    Some(())
}

fn check_resource(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Option<()> {
    let (declared, source) =
        (&frame.outline().resources[index as usize], &frame.tree.routes[index as usize].source);
    let lookup = schema::of_resource(&frame.tree, index, pass)?;
    let decoding = Decoding { schema: lookup.schema(), wants_places: pass.run.host.providers.is_some() };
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
    Some(())
}
