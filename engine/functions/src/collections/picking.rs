//! Functions that pick one value, or count them.

use nigari_values::{Bound, LooseType, Refinement, convert, unify};

use super::shared::{Typed, no_shared_type, not_a_sequence, not_ordered, undecided};
use crate::graphemes::grapheme_count;
use crate::prelude::*;

pub(super) fn length(call: &Call) -> Outcome {
    let value = &call[0];
    let length = match value.view() {
        View::String(_) if value.has(Flags::AS_WRITTEN) => at_least(usize::from(value.is_surely_filled())),
        View::String(text) => Value::number(grapheme_count(text)),
        // The provider may make a string of it.
        View::Number(_) | View::Bool(_) if value.has(Flags::OPEN) => at_least(1),
        _ if value.may_grow() => value.length().marked(&value.deep_marks().tracking()),
        _ if value.elements().is_some() => value.length(),
        _ => match value.ty() {
            Type::Number | Type::Bool => {
                return Err(CallError::argument(0, "must be a string or a collection"));
            }
            Type::Dynamic => Value::unknown(Type::Number),
            Type::String => at_least(value.range().prefix.map_or(0, |prefix| grapheme_count(&prefix))),
            _ => value.length(),
        },
    };
    Ok(length.marked(value.marks()))
}

fn at_least(least: usize) -> Value {
    Value::unknown(Type::Number)
        .refined(Refinement { lower: Some(Bound::inclusive(least)), ..Refinement::NOT_NULL })
}

pub(super) fn element_type(call: &Call) -> Typed {
    match call[0].ty() {
        Type::List(element) => Ok(Type::clone(&element)),
        Type::Tuple(_) if !call[1].is_known() => Ok(Type::Dynamic),
        Type::Tuple(tuple) => wrapping(call, tuple.elements()).cloned(),
        _ => Err(not_ordered(0)),
    }
}

pub(super) fn element(call: &Call) -> Outcome {
    let (View::List(elements) | View::Tuple(elements)) = call[0].view() else { return Err(not_ordered(0)) };
    Ok(wrapping(call, elements)?.clone().marked(call[0].marks()))
}

fn wrapping<'a, T>(call: &Call, items: &'a [T]) -> Result<&'a T, CallError> {
    let position = call.integer(1)?.checked_rem_euclid(items.len() as i64);
    position
        .map(|position| &items[position as usize])
        .ok_or_else(|| CallError::argument(0, "must not be empty"))
}

pub(super) fn one_type(call: &Call) -> Typed {
    match call[0].ty() {
        Type::List(element) | Type::Set(element) => Ok(Type::clone(&element)),
        Type::Tuple(tuple) => match tuple.elements() {
            [] => Ok(Type::Dynamic),
            [only] => Ok(only.clone()),
            _ => Err(more_than_one()),
        },
        _ => Err(not_a_sequence(0)),
    }
}

pub(super) fn one(call: &Call) -> Outcome {
    let ty = one_type(call)?;
    match call.elements(0) {
        [] => Ok(Value::null(ty)),
        [only] => Ok(only.clone()),
        _ if !call[0].length().is_known() => Ok(undecided(call, ty)),
        _ => Err(more_than_one()),
    }
}

fn more_than_one() -> CallError {
    CallError::argument(0, "must have at most one element")
}

pub(super) fn coalesce(call: &Call) -> Outcome {
    let types: Vec<Type> = call.arguments.iter().map(Value::ty).collect();
    let ty = if types.is_empty() { Type::Dynamic } else { unify(&types).ok_or_else(no_shared_type)? };
    let loose = LooseType::of(call.arguments);
    let loosen = |value: Value| match &loose {
        Some(loose) => loose.loosen(value),
        None => value,
    };
    for candidate in call.arguments.iter().filter_map(|argument| convert(argument, &ty).ok()) {
        if !candidate.is_known() || candidate.as_str().is_some() && candidate.has(Flags::REWORKED) {
            return Ok(loosen(undecided(call, ty)));
        }
        let is_empty_text = ty == Type::String && candidate.as_str() == Some("");
        if !candidate.is_null() && !is_empty_text {
            return Ok(loosen(candidate));
        }
    }
    Err(CallError::general("it needs an argument that is neither null nor an empty string"))
}

pub(super) fn coalescelist(call: &Call) -> Outcome {
    let is_ordered = |argument: &Value| match argument.view() {
        View::Null => matches!(argument.ty(), Type::List(_) | Type::Tuple(_)),
        View::Set(_) => argument.is_open_collection(),
        view => matches!(view, View::List(_) | View::Tuple(_)),
    };
    // OpenTofu checks no argument after an unknown one.
    if let Some(position) =
        call.arguments.iter().take_while(|each| each.is_known()).position(|each| !is_ordered(each))
    {
        return Err(not_ordered(position));
    }
    let decisive = call.arguments.iter().find(|each| {
        !each.is_known() || each.may_grow() || each.elements().is_some_and(|all| !all.is_empty())
    });
    match decisive {
        Some(list) if list.is_surely_filled() => Ok(list.clone()),
        Some(_) => Ok(undecided(call, Type::Dynamic)),
        None => Err(CallError::general("it needs a list that is not empty")),
    }
}
