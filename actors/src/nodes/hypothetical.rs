//! Checks code that has no instances, once, with variables, resources, `each` and `count` unknown.

use nigari_host::internal::schema_request;
use nigari_model::{BoundCall, Decoding, ModuleTree, Owner, Repeat};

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
        Owner::Call(index) => {
            for argument in 0..frame.outline().calls[index as usize].arguments.len() as u32 {
                module.argument(index, argument, &mut pass.scope(frame, block));
            }
        }
        _ => {}
    }
    Some(Answer::Nothing)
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
        };
        host_reply::validate(block, &at, pass)?;
    }
    Some(())
}
