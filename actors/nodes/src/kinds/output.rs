//! An output of one module instance.

use nigari_model::{Code, Owner};
use nigari_values::Value;

use super::{dependencies, overriding};
use crate::{Finding, Frame, Origin, Pass};

/// Even a constant passes on its own `depends_on`, and that of the calls above it.
pub fn value(frame: &Frame, index: u32, pass: &mut Pass<'_>) -> Value {
    let owner = Owner::Output(index);
    let supplied = overriding::of_output(frame, index, pass.loaded);
    let mut value = supplied.unwrap_or_else(|| frame.module().output(index, &mut pass.scope(frame, owner)));
    if frame.outline().outputs[index as usize].has_depends_on && !frame.is_hypothetical() {
        value = value.marked(&dependencies::named_by(frame, owner, pass));
    }
    if frame.held_by.is_some() {
        value = value.marked(&dependencies::inherited(frame, pass));
    }
    let value = pass.environment().named(&frame.outline().output_names[index as usize], value);
    // When all is destroyed, a root output only leaves the state, and is held to no condition.
    if matches!(frame.origin, Origin::Root)
        && pass.loaded.baseline.as_ref().is_some_and(|it| it.basis.destroys)
    {
        pass.effects.problems.retain(|it| it.topic.code != Code::PreconditionFailed);
        pass.effects.checks.clear();
    }
    pass.effects.finding = match frame.origin {
        Origin::Root => Some(Finding::Output(value.clone())),
        Origin::Call { .. } if value.is_null() => Some(Finding::NullOutput),
        _ => None,
    };
    value
}
