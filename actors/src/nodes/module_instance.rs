//! One instance of a module, or one placeholder for many.

use nigari_model::Owner;
use nigari_values::Value;

use super::dependencies;
use crate::frame::{Frame, Origin};
use crate::pass::Pass;
use crate::protocol::{Answer, Question};
use crate::scope::requirements;
use crate::shard::Shard;

pub fn answer(frame: &Frame, question: &Question, pass: &mut Pass<'_>) -> Option<Answer> {
    Some(Answer::Value(match (question, &frame.origin) {
        (Question::Value, _) => {
            let outputs = pass.gather(frame.nodes(Owner::Output).iter().copied(), Question::Value)?;
            Value::object_of(frame.outline().output_names.clone(), outputs)
        }
        (Question::Done, _) => {
            let blocks = [frame.nodes(Owner::Resource), frame.nodes(Owner::Call)].concat();
            if blocks.is_empty() {
                Value::NULL.marked(&dependencies::inherited(frame, pass)).marked(&frame.marks)
            } else {
                Value::NULL.marked(&requirements(&pass.gather(blocks.into_iter(), Question::Done)?))
            }
        }
        (Question::ProviderKey(entry), Origin::Call { caller, call, keys, position }) => {
            let mut scope = pass.scope(caller, Owner::Call(*call)).of_instance(keys, *position);
            caller.module().provider_key(Owner::Call(*call), *entry, &mut scope)
        }
        _ => return Some(Answer::Nothing),
    }))
}

/// Checking everything is asking everyone. The last to be sent is the first to be handled.
pub fn check_below(frame: &Frame, shard: &Shard) {
    let check = |kind, question| shard.check(frame.nodes(kind).iter().copied(), question);
    [Owner::Import, Owner::Check, Owner::Output].into_iter().for_each(|kind| check(kind, Question::Value));
    check(Owner::Call, Question::Instances);
    for (index, block) in frame.nodes(Owner::Resource).iter().enumerate().rev() {
        match frame.single_node(index as u32) {
            Some(single) => shard.check([single].into_iter(), Question::Value),
            None => shard.check([*block].into_iter(), Question::Instances),
        }
    }
    check(Owner::Provider, Question::Instances);
    [Owner::Local, Owner::Variable].into_iter().for_each(|kind| check(kind, Question::Value));
    if let Origin::Root = frame.origin {
        shard.check(
            shard.run.loaded().modules.values().map(|module| module.checker).collect::<Vec<_>>().into_iter(),
            Question::Value,
        );
    }
}
