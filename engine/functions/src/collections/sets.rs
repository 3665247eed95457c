//! Union, intersection and difference.

use nigari_values::{Members, unify};

use super::shared::{Typed, converted, list_of, no_shared_type, reserve_all_elements};
use crate::prelude::*;

pub(super) fn result_type(call: &Call) -> Typed {
    element_type(call.arguments).map(Type::set)
}

/// An empty set of no particular type has no say in it.
fn element_type(sets: &[Value]) -> Typed {
    let of_set = |set: &Value| {
        let is_empty = set.elements().is_some_and(<[Value]>::is_empty);
        set.written_type().element().filter(|element| !(is_empty && element.is_dynamic())).cloned()
    };
    let types: Vec<Type> = sets.iter().filter_map(of_set).collect();
    if types.is_empty() { Ok(Type::Dynamic) } else { unify(&types).ok_or_else(no_shared_type) }
}

/// The arguments as sets of one type, and the type of their elements.
fn operands(call: &Call) -> Result<(Type, Vec<Value>), CallError> {
    reserve_all_elements(call)?;
    let element = element_type(call.arguments)?;
    let ty = Type::set(element.clone());
    let sets = call.arguments.iter().enumerate().map(|(position, set)| converted(position, set, &ty));
    let is_in_doubt = call.arguments.iter().any(Value::has_type_in_doubt);
    let sets = sets
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| if is_in_doubt { no_shared_type() } else { error })?;
    let is_open = sets.iter().any(Value::has_open_collection);
    if !is_open && sets.iter().any(|set| set.ty() != sets[0].ty()) {
        return Err(no_shared_type());
    }
    Ok((element, sets))
}

fn members(set: &Value) -> &[Value] {
    set.elements().unwrap_or_default()
}

fn set_of(element: &Type, members: Vec<Value>) -> Outcome {
    let list = list_of(element, members)?;
    Ok(Value::set(list.ty().element().unwrap_or(element).clone(), self::members(&list).to_vec()))
}

pub(super) fn union(call: &Call) -> Outcome {
    let (element, sets) = operands(call)?;
    if !sets.iter().all(Value::is_known) {
        return Ok(Value::unknown(Type::set(element)));
    }
    set_of(&element, sets.iter().flat_map(members).cloned().collect())
}

pub(super) fn intersection(call: &Call) -> Outcome {
    narrow(call, true)
}

pub(super) fn difference(call: &Call) -> Outcome {
    narrow(call, false)
}

/// Keeps those members of the first set that are in each of the others, or those that are in none.
fn narrow(call: &Call, keeps_shared: bool) -> Outcome {
    let (element, sets) = operands(call)?;
    if sets.iter().any(|set| !set.is_wholly_known()) {
        return Ok(Value::unknown(Type::set(element)));
    }
    let mut kept: Vec<&Value> = members(&sets[0]).iter().collect();
    for other in &sets[1..] {
        let other = Members::from_iter(members(other));
        kept.retain(|member| other.contains(member) == keeps_shared);
    }
    set_of(&element, kept.into_iter().cloned().collect())
}
