//! The form of a `moved` block. The loader holds the blocks of all modules against each other.

use nigari_model::outline::Move;
use nigari_model::{Code, InstanceKey, ResourceMode};

use crate::context::Context;
use crate::syntax::{Address, Argument, Block, instance_key, literal_key};

pub(crate) fn compile(mut block: Block, context: &mut Context) -> Option<Move> {
    let [from, to] =
        ["from", "to"].map(|name| block.require(name, context).and_then(|it| address(&it, context)));
    block.finish(&["from", "to"], &[], context);
    let (from, to, span) = (from?, to?, block.header);

    let is_ephemeral =
        |end: &Address<_>| end.resource.as_ref().is_some_and(|it| it.mode == ResourceMode::Ephemeral);
    let candidate = Move { from: from.endpoint(), to: to.endpoint(), span };
    let detail = if from.resource.is_some() != to.resource.is_some() {
        "`from` and `to` must both be resources, or both be modules."
    } else if is_ephemeral(&from) || is_ephemeral(&to) {
        "An ephemeral resource is never stored, so it cannot move. Remove this block."
    } else if candidate.from == candidate.to {
        "`from` and `to` are the same. Change one, or remove this block."
    } else {
        return Some(candidate);
    };
    context.error(Code::InvalidMove, detail, span);
    None
}

/// The address of a resource or module, or of one instance of either.
pub(crate) fn address(argument: &Argument, context: &mut Context) -> Option<Address<InstanceKey>> {
    const WANTED: &str = "the address of a resource or module";
    const EXAMPLE: &str = "aws_vpc.main` or `module.network";
    let written = argument.literal_traversal(WANTED, EXAMPLE, context)?;
    let address =
        Address::parse(&written).and_then(|it| it.map_keys(|step| instance_key(&literal_key(step)?)));
    if address.is_none() {
        argument.refuse(WANTED, EXAMPLE, context);
    }
    address
}
