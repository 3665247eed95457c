//! Converting to a list, set or map, whose elements must end up with one type.

use super::absent::fill_dynamic;
use super::unify::Leniency;
use super::{ConversionError, Converted, LooseType, can_convert, convert, undecided};
use crate::{Flags, Type, Value, View};

/// `value` is a known collection of a kind that can become `wanted`, whose elements are `element`.
pub(super) fn to_collection(value: &Value, wanted: &Type, element: &Type) -> Converted {
    let given = value.written_type();
    let is_open = value.has(Flags::OPEN);
    let parts: Vec<Value> =
        value.elements().unwrap_or_default().iter().map(|part| value.opened(part)).collect();
    let has_no_order = matches!((value.view(), wanted), (View::Set(_), Type::List(_)))
        && parts.len() > 1
        && !value.is_wholly_known();
    if (parts.is_empty() || has_no_order) && !is_open && !can_convert(&given, wanted) {
        return Err(ConversionError::mismatch(&given, wanted));
    }
    if has_no_order {
        return Ok(Value::unknown(fill_dynamic(&value.ty(), wanted)).marked(&value.deep_marks().tracking()));
    }
    let (element, parts) = if parts.is_empty() {
        (given.element().filter(|_| element.is_dynamic()).unwrap_or(element).without_optional(), parts)
    } else if element.has_dynamic() {
        let parts = convert_each(value, &parts, element, convert)?;
        let loose = LooseType::of(&parts);
        match (convert_inferring(value, parts, wanted, element), loose) {
            (Ok((element, parts)), Some(loose)) => loose.loosen_parts(element, parts),
            (Err(_), Some(_)) => return Ok(undecided(value, wanted)),
            (outcome, None) => outcome?,
        }
    } else {
        (element.without_optional(), convert_each(value, &parts, element, convert)?)
    };
    let openness = value.marks().flags & Flags::UNSETTLED;
    Ok(match (wanted, value.as_entries()) {
        (_, Some(entries)) => Value::map_of(element, entries.keys.clone(), parts).flagged(openness),
        // A set has an order of its own, so nothing is left of the kind that the provider chose.
        (Type::Set(_), _) if value.is_opaque() => Value::set(element, parts).flagged(Flags::OPEN),
        (Type::Set(_), _) => Value::set(element, parts).flagged(openness - Flags::OPEN),
        _ => Value::list(element, parts).flagged(openness),
    })
}

fn convert_each(
    whole: &Value,
    parts: &[Value],
    element: &Type,
    convert: fn(&Value, &Type) -> Converted,
) -> Result<Vec<Value>, ConversionError> {
    let each = |(at, part)| convert(part, element).map_err(|error| error.within(whole.step_to(at)));
    parts.iter().enumerate().map(each).collect()
}

/// To a type that was inferred, which settles nothing about what a provider will do.
fn convert_leaving_open(part: &Value, inferred: &Type) -> Converted {
    if part.ty() == *inferred { Ok(part.clone()) } else { convert(part, inferred) }
}

/// Where `element`, to which the parts are converted already, leaves some of the type to be found from them.
fn convert_inferring(
    whole: &Value,
    parts: Vec<Value>,
    wanted: &Type,
    element: &Type,
) -> Result<(Type, Vec<Value>), ConversionError> {
    let types = types_of(&parts);
    if types.iter().any(|ty| *ty != types[0]) && parts.iter().any(Value::has_open_collection) {
        return open_all(parts).map(|parts| (Type::Dynamic, parts)).ok_or_else(no_shared_type);
    }
    let is_structural = matches!(whole.view(), View::Tuple(_) | View::Object(_));
    let mut target = element.clone();
    let mut parts = parts;
    if element.is_dynamic() {
        target = Leniency::MayFail.element_for(&types, wanted, element).ok_or_else(no_shared_type)?;
        parts = convert_each(whole, &parts, &target, convert_leaving_open)?;
    }
    let second_pass = match wanted {
        Type::List(_) if is_structural => Some(Leniency::MayFail),
        Type::Map(_) if target.element().is_some() || matches!(target, Type::Object(_)) => {
            Some(if is_structural { Leniency::MayFail } else { Leniency::Certain })
        }
        _ => None,
    };
    if let Some(leniency) = second_pass.filter(|_| target.has_dynamic()) {
        let shared = leniency.unify(&types_of(&parts)).ok_or_else(no_shared_type)?;
        parts = convert_each(whole, &parts, &shared, convert_leaving_open)?;
    }
    // Nulls and unknowns of no type take that of the rest, which must agree.
    let types = types_of(&parts);
    let mut concrete = types.iter().filter(|ty| !ty.is_dynamic());
    let shared = concrete.next().unwrap_or(&Type::Dynamic);
    if !concrete.all(|ty| ty == shared) {
        return Err(no_shared_type());
    }
    Ok((shared.clone(), convert_each(whole, &parts, shared, convert_leaving_open)?))
}

/// Beside an open collection, a part may be converted to a type that only a provider knows.
fn open_all(parts: Vec<Value>) -> Option<Vec<Value>> {
    let open = |part: Value| match part.view() {
        _ if part.ty().is_primitive() => None,
        View::Null => Some(Value::NULL.marked(part.marks())),
        View::Unknown if part.as_handle().is_none() => Some(Value::UNKNOWN.marked(part.marks())),
        View::Unknown => Some(part),
        _ => Some(part.flagged(Flags::OPEN)),
    };
    parts.into_iter().map(open).collect()
}

fn types_of(parts: &[Value]) -> Vec<Type> {
    parts.iter().map(Value::ty).collect()
}

fn no_shared_type() -> ConversionError {
    ConversionError::new("the elements have no type in common")
}
