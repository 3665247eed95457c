//! An input variable of one module instance.

use nigari_model::{BoundCall, Given, Owner};
use nigari_runtime::Waiting;
use nigari_values::{Term, Value};

use crate::{Frame, Origin, Pass};

pub fn value(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Result<Value, Waiting> {
    let given = given(frame, index, pass);
    pass.ready()?;
    Ok(frame.module().variable(index, &given, &mut pass.scope(frame, Owner::Variable(index))))
}

/// Evaluates the caller's argument, so that each input waits only for what it reads itself.
pub fn given(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Given {
    let (caller, call, keys, position) = match &frame.origin {
        Origin::Root => {
            return match pass.loaded.inputs[index as usize].clone() {
                Given::Value(value, span) if pass.environment().is_traced => {
                    let name = || format!("var.{}", frame.outline().variables[index as usize].name);
                    Given::Value(value.retraced(|| Term::input(name())), span)
                }
                given => given,
            };
        }
        Origin::Hypothetical => return Given::Anything,
        Origin::Call { caller, call, keys, position } => (caller, *call, keys, *position),
    };
    let BoundCall::Loaded { arguments, .. } = &caller.tree.calls[call as usize] else {
        return Given::Anything;
    };
    let Some(argument) = arguments[index as usize] else { return Given::Nothing };
    let mut scope = pass.scope(caller, Owner::Call(call)).of_instance(keys, position);
    let value = caller.module().argument(call, argument, &mut scope);
    Given::Value(value, Some(caller.outline().calls[call as usize].arguments[argument as usize].span))
}
