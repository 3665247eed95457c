//! Functions on maps and objects.

use std::collections::BTreeMap;

use nigari_values::{Keys, Marks};

use super::shared::{
    Typed, converted, not_a_mapping, not_ordered, outer_marks, reserve_all_elements, undecided,
};
use crate::prelude::*;

/// The element type of a map, without working out the type of a known object.
fn map_element(value: &Value) -> Option<Type> {
    match (!matches!(value.view(), View::Object(_))).then(|| value.written_type())? {
        Type::Map(element) => Some(Type::clone(&element)),
        _ => None,
    }
}

pub(super) fn keys(call: &Call) -> Outcome {
    let strings = |keys: &Keys| keys.iter().cloned().map(Value::string).collect();
    let result = match call[0].view() {
        View::Map(entries) => Value::list(Type::String, strings(entries.keys)),
        View::Object(entries) => Value::tuple(strings(entries.keys)),
        _ => match call[0].ty() {
            Type::Map(_) => Value::unknown(Type::list(Type::String)),
            Type::Object(object) => Value::tuple(strings(object.names())),
            _ => return Err(not_a_mapping(0)),
        },
    };
    Ok(result.marked(call[0].marks()))
}

pub(super) fn values_type(call: &Call) -> Typed {
    match call[0].ty() {
        Type::Map(element) => Ok(Type::List(element)),
        Type::Object(object) => Ok(Type::tuple(object.types().iter().cloned())),
        _ => Err(not_a_mapping(0)),
    }
}

pub(super) fn values(call: &Call) -> Outcome {
    let elements = call[0].as_entries().ok_or_else(|| not_a_mapping(0))?.values.to_vec();
    let result = match map_element(&call[0]) {
        Some(element) => Value::list(element, elements),
        None => Value::tuple(elements),
    };
    Ok(result.marked(call[0].marks()))
}

/// The default as a missing key would give it. For a map it must convert even if it is not needed.
fn lookup_default(call: &Call) -> Result<Option<Value>, CallError> {
    // The default would take a type that is itself in doubt.
    let is_in_doubt = call[0].elements().and_then(<[Value]>::first).is_some_and(Value::may_be_converted);
    let element = map_element(&call[0]).filter(|_| !is_in_doubt && !call[0].is_open_collection());
    match &call.arguments[2..] {
        [] => Ok(None),
        [default] => converted(2, default, &element.unwrap_or(Type::Dynamic)).map(Some),
        _ => Err(CallError::general("it takes two or three arguments")),
    }
}

fn missing_key(call: &Call) -> CallError {
    CallError::general("the key is missing and there is no default").detail(call[1].describe())
}

pub(super) fn lookup_type(call: &Call) -> Typed {
    let default = lookup_default(call)?;
    match (call[0].written_type(), call[1].as_str()) {
        (Type::Map(_) | Type::Object(_), _) if call[0].is_open_collection() => Ok(Type::Dynamic),
        (Type::Map(element), _) => Ok(Type::clone(&element)),
        (Type::Object(_), None) => Ok(Type::Dynamic),
        (Type::Object(object), Some(key)) => {
            object.get(key).cloned().or(default.as_ref().map(Value::ty)).ok_or_else(|| missing_key(call))
        }
        _ => Err(not_a_mapping(0)),
    }
}

pub(super) fn lookup(call: &Call) -> Outcome {
    let map = &call[0];
    let entries = map.as_entries().ok_or_else(|| not_a_mapping(0))?;
    let default = lookup_default(call)?;
    let found = match entries.get(call.string(1)) {
        Some(found) => map.opened(found),
        None if map.may_grow() => Value::unknown(lookup_type(call)?)
            .marked(&default.map_or(Marks::NONE, |default| default.deep_marks().tracking())),
        None => default.ok_or_else(|| missing_key(call))?,
    };
    Ok(found.marked(map.marks()).marked(call[1].marks()))
}

/// Whether every argument has a type. OpenTofu checks none that follows one without.
fn check_merged(call: &Call) -> Result<bool, CallError> {
    for (position, argument) in
        call.arguments.iter().enumerate().filter(|(_, each)| each.as_entries().is_none())
    {
        match argument.ty() {
            Type::Dynamic => return Ok(false),
            Type::Map(_) | Type::Object(_) => {}
            _ => return Err(not_a_mapping(position)),
        }
    }
    Ok(true)
}

fn shared_type(call: &Call) -> Option<Type> {
    let (first, rest) = call.arguments.split_first()?;
    Some(first.ty()).filter(|ty| rest.iter().all(|each| each.ty() == *ty))
}

pub(super) fn merge_type(call: &Call) -> Typed {
    if !check_merged(call)? {
        return Ok(Type::Dynamic);
    }
    if let Some(shared) = shared_type(call) {
        return Ok(shared);
    }
    let mut attributes = Vec::new();
    for argument in call.arguments.iter().filter(|each| !each.is_null()) {
        match (argument.as_entries(), argument.ty()) {
            (Some(entries), _) => {
                attributes.extend(entries.iter().map(|(key, part)| (key.clone(), part.ty())))
            }
            (None, Type::Object(object)) => {
                attributes.extend(object.iter().map(|(key, ty)| (key.clone(), ty.clone())))
            }
            (None, _) => return Ok(Type::Dynamic),
        }
        call.reserve(attributes.len() as u64 * VALUE_SIZE)?;
    }
    Ok(Type::object(attributes))
}

pub(super) fn merge(call: &Call) -> Outcome {
    check_merged(call)?;
    reserve_all_elements(call)?;
    let mut pairs = Vec::new();
    let mut marks = Marks::NONE;
    for (position, argument) in call.arguments.iter().enumerate().filter(|(_, each)| !each.is_null()) {
        marks.flags |= argument.marks().flags;
        match (argument.as_entries(), argument.elements()) {
            (Some(entries), _) => pairs.extend(entries.iter().map(|(key, part)| (key.clone(), part.clone()))),
            (None, Some([])) => {}
            (None, _) => return Err(not_a_mapping(position)),
        }
    }
    let result = match call.arguments.first().and_then(map_element) {
        Some(element) if shared_type(call).is_some() => Value::map(element, pairs),
        _ if pairs.is_empty() && shared_type(call).is_some_and(|ty| !ty.parts().is_empty()) => {
            return Err(CallError::general("objects of one type cannot all be null"));
        }
        _ => Value::object(pairs),
    };
    Ok(result.marked(&marks))
}

/// The keys of `zipmap`, if they are all known.
fn zipped_keys(call: &Call, value_count: usize) -> Result<Option<Vec<ArcStr>>, CallError> {
    if !call[0].is_wholly_known() {
        return Ok(None);
    }
    if call.elements(0).len() != value_count {
        return Err(CallError::argument(0, "must have one key for each value"));
    }
    let keys = call.elements(0).iter().map(|key| key.as_string().cloned()).collect::<Option<_>>();
    keys.map(Some).ok_or_else(|| CallError::argument(0, "must not hold a null"))
}

pub(super) fn zipmap_type(call: &Call) -> Typed {
    match call[1].ty() {
        Type::List(element) => Ok(Type::Map(element)),
        Type::Tuple(tuple) => {
            let keys = zipped_keys(call, tuple.elements().len())?;
            Ok(keys.map_or(Type::Dynamic, |keys| {
                Type::object(keys.into_iter().zip(tuple.elements().iter().cloned()))
            }))
        }
        _ => Err(not_ordered(1)),
    }
}

pub(super) fn zipmap(call: &Call) -> Outcome {
    let (View::List(values) | View::Tuple(values)) = call[1].view() else { return Err(not_ordered(1)) };
    let Some(keys) = zipped_keys(call, values.len())? else {
        return Ok(undecided(call, zipmap_type(call)?).marked(&outer_marks(call)));
    };
    let pairs = keys.into_iter().zip(values.iter().cloned());
    let result = match call[1].view() {
        View::List(_) => Value::map(call[1].ty().element().cloned().unwrap_or(Type::Dynamic), pairs),
        _ => Value::object(pairs),
    };
    Ok(result.marked(&call[0].deep_marks()).marked(call[1].marks()))
}

pub(super) fn transpose(call: &Call) -> Outcome {
    let Some(entries) = call[0].as_entries().filter(|_| call[0].is_wholly_known()) else {
        return Ok(Value::unknown(call[0].ty()));
    };
    let has_null = || CallError::argument(0, "must not hold a null");
    let mut owners: BTreeMap<ArcStr, Vec<Value>> = BTreeMap::new();
    for (key, list) in entries.iter() {
        let owner = Value::string(key.clone());
        for element in list.elements().ok_or_else(has_null)? {
            owners.entry(element.as_string().ok_or_else(has_null)?.clone()).or_default().push(owner.clone());
        }
    }
    let lists = owners.into_iter().map(|(key, owners)| (key, Value::list(Type::String, owners)));
    Ok(Value::map(Type::list(Type::String), lists))
}
