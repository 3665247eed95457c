//! One instance of a module, or one placeholder for many.

use std::sync::Arc;

use nigari_model::Owner;
use nigari_runtime::Waiting;
use nigari_values::Value;

use super::{checker, done, moves, state};
use crate::{Answer, Frame, Origin, Pass, Question};

pub fn answer(frame: &Frame, question: &Question, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    Ok(match (question, &frame.origin) {
        (Question::Value, _) => {
            let outputs = pass.values(&frame.nodes(Owner::Output))?;
            let whole = Value::object_of(frame.outline().output_names.clone(), outputs);
            Answer::Value(whole.marked(&done::whole_module(frame.id())))
        }
        (Question::Done, _) => Answer::Done(Arc::new(done::of_module(frame, pass)?)),
        (Question::ProviderKey(entry), Origin::Call { caller, call, keys, position }) => {
            let mut scope = pass.scope(caller, Owner::Call(*call)).of_instance(keys, *position);
            Answer::Value(caller.module().provider_key(Owner::Call(*call), *entry, &mut scope))
        }
        (_, origin) => {
            if let Origin::Root = origin {
                checker::check_every_module(pass);
                state::check_leftovers(pass);
            }
            moves::check(frame, pass);
            Answer::Nothing
        }
    })
}
