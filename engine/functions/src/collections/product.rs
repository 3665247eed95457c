//! Every combination of one element from each of several collections.

use nigari_values::{Refinement, unify};

use super::shared::{Typed, converted, no_shared_type, not_a_sequence, outer_marks, undecided};
use crate::prelude::*;

/// Past these, OpenTofu does not track how long an unknown product can be.
const LONGEST_TRACKED_FACTOR: usize = 1024;
const LONGEST_TRACKED_PRODUCT: usize = 2048;

pub(super) fn setproduct(call: &Call) -> Outcome {
    if call.arguments.len() < 2 {
        return Err(CallError::general("it needs at least two collections"));
    }
    let is_set = call.arguments.iter().any(|each| matches!(each.written_type(), Type::Set(_)));
    let factors = call.arguments.iter().enumerate().map(|(position, each)| factor(position, each));
    let factors = factors.collect::<Result<Vec<_>, _>>()?;
    let row = Type::tuple(factors.iter().map(element_type).collect::<Result<Vec<_>, _>>()?);
    let has_rows = |factor: &Value| factor.is_known() && factor.length().is_known();
    let result = match (factors.iter().all(has_rows), is_set) {
        (true, true) => Value::set(row, rows(call, &factors)?),
        (true, false) => Value::list(row, rows(call, &factors)?),
        (false, true) => undecided(call, Type::set(row)).refined(length_bounds(&factors)),
        (false, false) => undecided(call, Type::list(row)).refined(length_bounds(&factors)),
    };
    Ok(result.marked(&outer_marks(call)))
}

/// An argument with elements of one type.
fn factor(position: usize, argument: &Value) -> Outcome {
    let ty = argument.written_type();
    if !matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_)) {
        return Err(not_a_sequence(position));
    }
    match ty {
        Type::Tuple(_) if argument.is_known() => converted(position, argument, &Type::list(Type::Dynamic)),
        _ => Ok(argument.clone()),
    }
}

fn element_type(factor: &Value) -> Typed {
    match factor.ty() {
        Type::Tuple(tuple) if !tuple.elements().is_empty() => {
            unify(tuple.elements()).ok_or_else(no_shared_type)
        }
        ty => Ok(ty.element().cloned().unwrap_or(Type::Dynamic)),
    }
}

/// In the order in which the last factor changes fastest.
fn rows(call: &Call, factors: &[Value]) -> Result<Vec<Value>, CallError> {
    let columns: Vec<&[Value]> = factors.iter().filter_map(Value::elements).collect();
    let count = columns.iter().fold(1u64, |count, column| count.saturating_mul(column.len() as u64));
    if count == 0 {
        return Ok(Vec::new());
    }
    let shares = factors
        .iter()
        .zip(&columns)
        .map(|(factor, column)| (factor.size() - VALUE_SIZE).saturating_mul(count / column.len() as u64));
    call.reserve(shares.fold(count.saturating_mul(VALUE_SIZE), u64::saturating_add))?;
    let row = |number: u64| {
        let mut stride = count;
        let cells = columns.iter().map(|column| {
            stride /= column.len() as u64;
            column[(number / stride) as usize % column.len()].clone()
        });
        Value::tuple(cells.collect())
    };
    Ok((0..count).map(row).collect())
}

fn length_bounds(factors: &[Value]) -> Refinement {
    let bounds = |factor: &Value| match factor.ty() {
        Type::Tuple(tuple) => (tuple.elements().len(), Some(tuple.elements().len())),
        _ => (factor.range().min_length, factor.range().max_length),
    };
    let max_length = factors.iter().try_fold(1, |product, factor| {
        let most = bounds(factor).1.filter(|&most| most <= LONGEST_TRACKED_FACTOR)?;
        Some(product * most).filter(|&product| product <= LONGEST_TRACKED_PRODUCT)
    });
    let has_rows = max_length.is_some() && factors.iter().all(|factor| bounds(factor).0 > 0);
    Refinement { min_length: usize::from(has_rows), max_length, ..Refinement::NOT_NULL }
}
