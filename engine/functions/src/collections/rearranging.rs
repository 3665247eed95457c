//! Functions that reorder a sequence or cut it up.

use std::ops::Range;

use nigari_values::Refinement;

use super::shared::{Typed, not_a_sequence, not_ordered, outer_marks};
use crate::prelude::*;

/// A tuple if `original` is one, and otherwise a list of the same type of element.
fn rebuilt(original: &Value, elements: Vec<Value>) -> Value {
    let element = match original.view() {
        View::Tuple(_) => None,
        _ => original.ty().element().cloned(),
    };
    match element {
        Some(element) => Value::list(element, elements),
        None => Value::tuple(elements),
    }
}

pub(super) fn reverse_type(call: &Call) -> Typed {
    match call[0].ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::List(element)),
        Type::Tuple(tuple) => Ok(Type::tuple(tuple.elements().iter().rev().cloned())),
        _ => Err(not_a_sequence(0)),
    }
}

pub(super) fn reverse(call: &Call) -> Outcome {
    let elements = call[0].as_sequence().ok_or_else(|| not_a_sequence(0))?;
    Ok(rebuilt(&call[0], elements.iter().rev().cloned().collect()).marked(call[0].marks()))
}

pub(super) fn slice_type(call: &Call) -> Typed {
    let ty = call[0].ty();
    match (&ty, slice_range(call)?) {
        (Type::Tuple(tuple), Some(range)) => Ok(Type::tuple(tuple.elements()[range].iter().cloned())),
        (Type::Tuple(_), None) => Ok(Type::Dynamic),
        _ => Ok(ty),
    }
}

pub(super) fn slice(call: &Call) -> Outcome {
    let range = slice_range(call)?.unwrap_or_default();
    Ok(rebuilt(&call[0], call.elements(0)[range].to_vec()).marked(call[0].marks()))
}

/// Checks as much as is known. `None` if either end is not.
fn slice_range(call: &Call) -> Result<Option<Range<usize>>, CallError> {
    let length = match call[0].view() {
        View::List(elements) | View::Tuple(elements) => elements.len(),
        _ => match call[0].ty() {
            Type::Tuple(tuple) => tuple.elements().len(),
            Type::List(_) => call[0].length().as_number().and_then(Number::to_usize).unwrap_or(usize::MAX),
            _ => return Err(not_ordered(0)),
        },
    };
    let end = |position: usize| {
        let index = call[position].as_number().map(|index| index.to_usize().filter(|&index| index <= length));
        let outside =
            || CallError::argument(position, "must be a whole number from 0 to the length of the list");
        index.map(|index| index.ok_or_else(outside)).transpose()
    };
    match end(1)?.zip(end(2)?) {
        Some((start, end)) if start > end => Err(CallError::argument(1, "must not be past the end index")),
        ends => Ok(ends.map(|(start, end)| start..end)),
    }
}

pub(super) fn chunklist_type(call: &Call) -> Typed {
    Ok(Type::list(call[0].ty()))
}

pub(super) fn chunklist(call: &Call) -> Outcome {
    let size =
        usize::try_from(call.integer(1)?).map_err(|_| CallError::argument(1, "must not be negative"))?;
    let chunks = call.elements(0).chunks(if size == 0 { usize::MAX } else { size });
    let result = Value::list(call[0].ty(), chunks.map(|chunk| rebuilt(&call[0], chunk.to_vec())).collect());
    Ok(result.marked(&outer_marks(call)))
}

pub(super) fn sort(call: &Call) -> Outcome {
    let list = &call[0];
    let unknown = Value::unknown(Type::list(Type::String));
    let mut elements = call.elements(0).to_vec();
    if !list.is_known() || !elements.iter().all(Value::is_known) {
        let Refinement { min_length, max_length, .. } = list.range();
        return Ok(unknown.refined(Refinement { min_length, max_length, ..Refinement::NOT_NULL }));
    }
    if elements.iter().any(Value::is_null) {
        return Err(CallError::argument(0, "must not hold a null"));
    }
    elements.sort_by(|x, y| x.as_str().cmp(&y.as_str()));
    Ok(Value::list(Type::String, elements))
}
