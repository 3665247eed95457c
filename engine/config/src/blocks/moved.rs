//! `moved` blocks. With no state nothing moves, so all that is left is to check them against each other.
//! Whether an origin still exists depends on instances and on other modules, and is left to the loader.

use nigari_model::outline::Move;
use nigari_model::{InstanceKey, ResourceMode, components};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::syntax::{Address, Argument, Block, instance_key, literal_key};

pub(crate) fn compile(blocks: Vec<Block>, context: &mut Context) -> Vec<Move> {
    let mut moves = Vec::new();
    // A block and its instance with no key are written alike, so each address comes with what it is.
    let (mut by_source, mut by_target) = (FxHashMap::default(), FxHashMap::default());
    let mut targets = Vec::new();
    for block in blocks {
        let Some((candidate, is_instance)) = one(block, context) else { continue };
        let (source, target) = ((candidate.from.clone(), is_instance), (candidate.to.clone(), is_instance));
        let rival: Option<&Move> =
            by_source.get(&source).or(by_target.get(&target)).map(|at: &u32| &moves[*at as usize]);
        match rival {
            Some(rival) if (&rival.from, &rival.to) == (&candidate.from, &candidate.to) => {}
            Some(Move { from, to, .. }) => {
                let detail = format!(
                    "Another block already moves {from} to {to}. An object moves from one place to one place, so \
                     remove one of the two."
                );
                context.error("Ambiguous move", detail, candidate.span);
            }
            None => {
                by_source.insert(source, moves.len() as u32);
                by_target.insert(target.clone(), moves.len() as u32);
                targets.push(target);
                moves.push(candidate);
            }
        }
    }
    let next: Vec<&[u32]> =
        targets.iter().map(|target| by_source.get(target).map_or(&[][..], std::slice::from_ref)).collect();
    report_loops(&moves, &next, context);
    moves
}

fn report_loops(moves: &[Move], next: &[&[u32]], context: &mut Context) {
    let component = components(next);
    let mut is_reported = vec![false; moves.len()];
    for (at, Move { from, to, span }) in moves.iter().enumerate() {
        let is_in_loop = next[at].iter().any(|next| component[*next as usize] == component[at]);
        if is_in_loop && !std::mem::replace(&mut is_reported[component[at] as usize], true) {
            let detail =
                format!("Other `moved` blocks lead from {to} back to {from}. Remove the oldest of them.");
            context.error("Moves form a loop", detail, *span);
        }
    }
}

/// The move, and whether it is that of one instance rather than a whole block.
fn one(mut block: Block, context: &mut Context) -> Option<(Move, bool)> {
    let [from, to] =
        ["from", "to"].map(|name| block.require(name, context).and_then(|it| address(&it, context)));
    block.finish(&["from", "to"], &[], context);
    let (from, to, span) = (from?, to?, block.header);

    let is_ephemeral =
        |end: &Address<_>| end.resource.as_ref().is_some_and(|it| it.mode == ResourceMode::Ephemeral);
    let candidate = Move { from: from.to_string(), to: to.to_string(), span };
    let detail = if from.resource.is_some() != to.resource.is_some() {
        "`from` and `to` must both be resources, or both be modules."
    } else if is_ephemeral(&from) || is_ephemeral(&to) {
        "An ephemeral resource is never stored, so it cannot move. Remove this block."
    } else if candidate.from == candidate.to {
        "`from` and `to` are the same. Change one, or remove this block."
    } else {
        return Some((candidate, from.ends_in_key() || to.ends_in_key()));
    };
    context.error("Invalid move", detail, span);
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
