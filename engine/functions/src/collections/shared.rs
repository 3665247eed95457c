//! What several of the collection functions need.

use nigari_values::{Marks, convert};

use crate::prelude::*;

pub(super) type Typed = Result<Type, CallError>;

pub(super) fn first_type(call: &Call) -> Typed {
    Ok(call[0].ty())
}

/// The marks on the arguments themselves, not on their parts.
pub(super) fn outer_marks(call: &Call) -> Marks {
    let all = || call.arguments.iter().map(Value::marks);
    Marks {
        flags: all().fold(Flags::NONE, |flags, marks| flags | marks.flags),
        provenance: all().map(|marks| marks.provenance.clone()).collect(),
    }
}

/// An unknown result, which may turn out to hold any part of any argument.
pub(super) fn undecided(call: &Call, ty: Type) -> Value {
    call.arguments
        .iter()
        .fold(Value::unknown(ty), |result, argument| result.marked(&argument.deep_marks().tracking()))
}

pub(super) fn converted(position: usize, value: &Value, ty: &Type) -> Outcome {
    convert(value, ty).map_err(|error| CallError::conversion(position, error))
}

/// Refuses to gather the elements of all the arguments if there are too many.
pub(super) fn reserve_all_elements(call: &Call) -> Result<(), CallError> {
    let count: u64 =
        call.arguments.iter().filter_map(Value::elements).map(|elements| elements.len() as u64).sum();
    call.reserve(count.saturating_mul(VALUE_SIZE))
}

/// A list of elements that were converted to `element`, in which they may have filled a `Dynamic`.
pub(super) fn list_of(element: &Type, elements: Vec<Value>) -> Outcome {
    if elements.is_empty() || !element.has_dynamic() {
        return Ok(Value::list(element.clone(), elements));
    }
    let is_open = elements.iter().any(Value::has_open_collection);
    let found =
        elements.iter().map(Value::ty).find(|ty| !is_open && !ty.is_dynamic()).unwrap_or(Type::Dynamic);
    let agree = is_open || elements.iter().map(Value::ty).all(|ty| ty == found || ty.is_dynamic());
    let list = convert(&Value::tuple(elements), &Type::list(found)).ok().filter(|_| agree);
    list.ok_or_else(no_shared_type)
}

pub(super) fn no_shared_type() -> CallError {
    CallError::no_shared_type()
}

pub(super) fn not_ordered(position: usize) -> CallError {
    CallError::argument(position, "must be a list or a tuple")
}

pub(super) fn not_a_sequence(position: usize) -> CallError {
    CallError::argument(position, "must be a list, a set or a tuple")
}

pub(super) fn not_a_mapping(position: usize) -> CallError {
    CallError::argument(position, "must be a map or an object")
}
