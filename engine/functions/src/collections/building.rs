//! Functions that build a sequence from smaller ones, or from nothing.

use nigari_values::{Marks, unify};

use super::shared::{
    Typed, converted, list_of, not_a_sequence, not_ordered, outer_marks, reserve_all_elements, undecided,
};
use crate::prelude::*;

/// OpenTofu's own bound on the length of a range.
const LONGEST_RANGE: usize = 1024;

/// The type of the result, if every argument is a list and they can share one.
fn shared_list_type(call: &Call) -> Option<Type> {
    let list_type = |argument: &Value| match argument.view() {
        View::Tuple(_) => None,
        _ => Some(argument.ty()).filter(|ty| matches!(ty, Type::List(_))),
    };
    unify(&call.arguments.iter().map(list_type).collect::<Option<Vec<_>>>()?)
}

pub(super) fn concat_type(call: &Call) -> Typed {
    if let Some(list) = shared_list_type(call) {
        return Ok(list);
    }
    let mut types = Vec::new();
    for (position, argument) in call.arguments.iter().enumerate() {
        match (argument.ty(), argument.elements()) {
            (Type::Tuple(tuple), _) => types.extend_from_slice(tuple.elements()),
            (Type::List(_), Some(elements)) => types.extend(elements.iter().map(Value::ty)),
            (Type::List(_), None) => return Ok(Type::Dynamic),
            _ => return Err(not_ordered(position)),
        }
        call.reserve(types.len() as u64 * VALUE_SIZE)?;
    }
    Ok(Type::tuple(types))
}

pub(super) fn concat(call: &Call) -> Outcome {
    if call.arguments.is_empty() {
        return Err(CallError::general("it needs at least one list"));
    }
    reserve_all_elements(call)?;
    let list = shared_list_type(call);
    let mut elements = Vec::new();
    for (position, argument) in call.arguments.iter().enumerate() {
        let argument = converted(position, argument, list.as_ref().unwrap_or(&Type::Dynamic))?;
        let (View::List(more) | View::Tuple(more)) = argument.view() else {
            return Err(not_ordered(position));
        };
        elements.extend_from_slice(more);
    }
    let result = match list.as_ref().and_then(Type::element) {
        Some(element) => list_of(element, elements)?,
        None => Value::tuple(elements),
    };
    Ok(result.marked(&outer_marks(call)))
}

pub(super) fn flatten(call: &Call) -> Outcome {
    if call[0].as_sequence().is_none() {
        return if call[0].is_wholly_known() {
            Err(not_a_sequence(0))
        } else {
            Ok(undecided(call, Type::Dynamic))
        };
    }
    let mut flat = Flattened { leaves: Vec::new(), marks: Marks::NONE, is_known: true, may_grow: false };
    flat.add_sequence(&call[0]);
    let result = if flat.is_known { Value::tuple(flat.leaves) } else { undecided(call, Type::Dynamic) };
    Ok(if flat.may_grow { result.reworked() } else { result }.marked(&flat.marks))
}

struct Flattened {
    leaves: Vec<Value>,
    /// Those of the sequences, which decide where each leaf lands.
    marks: Marks,
    is_known: bool,
    may_grow: bool,
}

impl Flattened {
    fn add_sequence(&mut self, sequence: &Value) {
        self.may_grow |= sequence.may_grow();
        let sequence = sequence.unpacked();
        self.marks.add(sequence.marks());
        let elements = match sequence.view() {
            View::List(elements) | View::Tuple(elements) => elements,
            View::Set(elements) if sequence.length().is_known() => elements,
            _ => return self.is_known = false,
        };
        for element in elements {
            let unknown_type = (!element.is_known()).then(|| element.ty());
            match unknown_type {
                Some(Type::Dynamic) => self.is_known = false,
                Some(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => self.add_sequence(element),
                None if element.as_sequence().is_some() => self.add_sequence(element),
                _ => self.leaves.push(element.clone()),
            }
        }
    }
}

pub(super) fn range(call: &Call) -> Outcome {
    let numbers: Vec<Number> = call.arguments.iter().filter_map(Value::as_number).cloned().collect();
    let (start, end, step) = match numbers.as_slice() {
        [end] => (Number::from_f64(0.0).unwrap_or(0.into()), end, None),
        [start, end] => (start.clone(), end, None),
        [start, end, step] => (start.clone(), end, Some(step.clone())),
        _ => return Err(CallError::general("it takes one, two or three arguments")),
    };
    let step = step.unwrap_or_else(|| Number::from(if *end < start { -1 } else { 1 }));
    let is_past_end = |number: &Number| if step.is_negative() { number < end } else { number > end };
    if is_past_end(&start) {
        return Err(CallError::general("the step leads away from the limit"));
    }
    let mut elements = Vec::new();
    let mut next = start;
    while !is_past_end(&next) && !next.reads_as(end) {
        if elements.len() == LONGEST_RANGE {
            return Err(CallError::general("a range has at most 1024 elements"));
        }
        elements.push(Value::number(next.clone()));
        next = next.add(&step).ok_or_else(|| CallError::general("opposite infinities have no sum"))?;
    }
    Ok(Value::list(Type::Number, elements))
}
