//! Functions that test the elements of a sequence, or keep those that pass.

use nigari_values::{Members, unify};

use super::shared::{Typed, converted, no_shared_type, not_a_sequence, not_ordered};
use crate::prelude::*;

fn verdict(answer: Option<bool>) -> Outcome {
    Ok(answer.map_or_else(|| Value::unknown(Type::Bool), Value::bool))
}

/// One `true` decides, wherever it stands among unknowns.
fn any_true(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_decided = true;
    for answer in answers {
        if answer == Some(true) {
            return answer;
        }
        is_decided &= answer.is_some();
    }
    is_decided.then_some(false)
}

fn truths(list: &Value) -> impl Iterator<Item = Option<bool>> {
    list.elements()
        .unwrap_or_default()
        .iter()
        .map(|each| each.is_known().then(|| each.as_bool() == Some(true)))
}

pub(super) fn alltrue(call: &Call) -> Outcome {
    verdict(truths(&call[0]).find(|&truth| truth != Some(true)).unwrap_or(Some(true)))
}

pub(super) fn anytrue(call: &Call) -> Outcome {
    verdict(any_true(truths(&call[0])))
}

pub(super) fn contains(call: &Call) -> Outcome {
    let (list, wanted) = (&call[0], &call[1]);
    let elements = list.as_sequence().ok_or_else(|| not_a_sequence(0))?;
    if let (View::Set(_), Some(text)) = (list.view(), wanted.as_str())
        && list.is_wholly_known()
        && !wanted.has(Flags::OPEN)
        && list.ty().element() == Some(&Type::String)
    {
        let position = elements.partition_point(|each| each.as_str().is_some_and(|each| each < text));
        return verdict(Some(elements.get(position) == Some(wanted)));
    }
    verdict(any_true(elements.iter().map(|each| each.equality(wanted))))
}

pub(super) fn index(call: &Call) -> Outcome {
    let (View::List(elements) | View::Tuple(elements)) = call[0].view() else { return Err(not_ordered(0)) };
    let mut answers = elements.iter().map(|each| each.equality(&call[1])).enumerate();
    match answers.find(|&(_, answer)| answer != Some(false)) {
        Some((position, Some(_))) => Ok(Value::number(position)),
        Some((_, None)) => Ok(Value::unknown(Type::Number)),
        None => Err(CallError::general("the value is not in the list")),
    }
}

pub(super) fn compact(call: &Call) -> Outcome {
    if !call[0].is_wholly_known() {
        return Ok(Value::unknown(call[0].ty()));
    }
    let kept = call.elements(0).iter().filter(|each| each.as_str().is_some_and(|text| !text.is_empty()));
    let list = Value::list(Type::String, kept.cloned().collect());
    Ok(if call[0].deep_flags().has(Flags::REWORKED) { list.reworked() } else { list })
}

fn element_type(list: &Value) -> Type {
    list.ty().element().cloned().unwrap_or(Type::Dynamic)
}

pub(super) fn distinct(call: &Call) -> Outcome {
    let list = &call[0];
    if list.is_wholly_known() && list.is_provisional() && list.has_distinct_elements() {
        return Ok(list.clone());
    }
    if !list.is_wholly_known() || list.is_provisional() {
        return Ok(Value::unknown(Type::list(element_type(list))));
    }
    let mut seen = Members::default();
    let kept = list.elements().unwrap_or_default().iter().filter(|each| seen.insert(each));
    Ok(Value::list(element_type(list), kept.cloned().collect()))
}

fn key_type(call: &Call) -> Typed {
    unify(&[element_type(&call[1]), element_type(&call[2])]).map(Type::list).ok_or_else(no_shared_type)
}

pub(super) fn matchkeys_type(call: &Call) -> Typed {
    key_type(call).map(|_| Type::list(element_type(&call[0])))
}

pub(super) fn matchkeys(call: &Call) -> Outcome {
    let ty = key_type(call)?;
    if call.elements(0).len() != call.elements(1).len() {
        return Err(CallError::argument(1, "must have one key for each value"));
    }
    let result = |values| Ok(Value::list(element_type(&call[0]), values));
    if call.elements(2).is_empty() {
        return result(Vec::new());
    }
    // OpenTofu may know what is unseen, so its answer to an unknown does not apply.
    if !call[0].is_wholly_known() || !call[1].is_wholly_known() || call[2].deep_flags().has(Flags::UNSEEN) {
        return matchkeys_type(call).map(Value::unknown);
    }
    let search = converted(2, &Value::tuple(call.elements(2).to_vec()), &ty)?;
    let (values, keys) = (&call[0], converted(1, &call[1], &ty)?);
    let search = search.elements().unwrap_or_default();
    let (known, rest) = search.split_at(search.iter().take_while(|each| each.is_wholly_known()).count());
    let known = Members::from_iter(known);
    let mut matched = Vec::new();
    for (key, value) in keys.elements().unwrap_or_default().iter().zip(values.elements().unwrap_or_default())
    {
        let later = || rest.iter().map(|each| key.equality(each)).find(|&answer| answer != Some(false));
        match if known.contains(key) { Some(Some(true)) } else { later() } {
            Some(Some(_)) => matched.push(value.clone()),
            // OpenTofu finds nothing at all once a comparison is unknown.
            Some(None) => return result(Vec::new()),
            None => {}
        }
    }
    result(matched)
}
