//! `removed` blocks.

use nigari_expressions::Slots;
use nigari_model::outline::Removal;
use nigari_model::{Code, InstanceKey, Owner, Problem, ResourceMode};

use super::moved;
use super::provisioner::Provisioners;
use crate::context::Context;
use crate::references::{Keyed, Place};
use crate::syntax::{Address, Block};

/// Takes out the `from` of a block, which is of no use without one.
pub(crate) fn address(mut block: Block, context: &mut Context) -> Option<(Address<InstanceKey>, Block)> {
    let Some(argument) = block.require("from", context) else {
        block.take_blocks("lifecycle", 0, context);
        block.take_blocks("connection", 0, context);
        block.take_blocks("provisioner", 1, context);
        block.finish(&["from"], &[], context);
        return None;
    };
    let from = moved::address(&argument, context)?;
    if from.has_keys()
        || from.resource.as_ref().is_some_and(|resource| resource.mode != ResourceMode::Managed)
    {
        argument.refuse(
            "the address of a whole `resource` or `module` block, with no key",
            "aws_vpc.main",
            context,
        );
        return None;
    }
    if context.names.block_at(&from).is_some() {
        let detail = format!("{} is still declared. Delete its block, or this one.", from.endpoint());
        context.error(Code::RemovedObjectStillExists, detail, block.header);
    }
    Some((from, block))
}

pub(crate) fn compile(
    (from, mut block): (Address<InstanceKey>, Block),
    index: u32,
    context: &mut Context,
) -> (Removal, Provisioners) {
    let (destroy, is_broken) = context.watching(|context| {
        let mut lifecycle = block.take_block("lifecycle", context)?;
        let destroy = lifecycle.take("destroy", context);
        lifecycle.finish(&["destroy"], &[], context);
        context.constant_bool(&destroy?)
    });
    if destroy.is_none() && !is_broken && !block.may_hide("destroy", context) {
        let detail = "This block does not say what becomes of the objects: OpenTofu forgets them, and Terraform \
                      destroys them. Add `lifecycle { destroy = false }`, or `true`.";
        context.report(Problem::warning(Code::RemovedBlockWithoutDestroy, detail).at(block.header));
    }
    let place = Place { keyed: Keyed::Either, ..Place::of(Owner::Removed(index)) };
    let blocks = block.take_blocks("provisioner", 1, context);
    let connection = block.take_block("connection", context);
    let provisioners = Provisioners::compile(blocks, connection, place, &mut Slots::default(), context);
    if from.resource.is_none() && !provisioners.is_empty() {
        context.error(
            Code::BlockNotAllowed,
            "Only a removed resource can have provisioners, not a module.",
            block.header,
        );
    } else if let Some(span) = provisioners.first_on_create() {
        let detail = "What is removed is never created. Add `when = destroy` to this provisioner.";
        context.error(Code::BlockNotAllowed, detail, span);
    }
    block.finish(&["from"], &["lifecycle", "provisioner", "connection"], context);
    (Removal { from: from.endpoint(), destroy: destroy == Some(true), span: block.header }, provisioners)
}
