//! Converting nulls and unknowns, which have a type but no parts.

use super::unify;
use crate::{Refinement, Type, Value};

/// Of a value whose type converts to `wanted`. The result has no marks.
pub(super) fn convert_absent(value: &Value, wanted: &Type) -> Value {
    let given = value.ty();
    let ty = fill_dynamic(&given, wanted);
    if value.is_null() {
        return Value::null(ty);
    }
    let range = value.range();
    let (mut min_length, max_length) = match given {
        Type::Tuple(_) | Type::Object(_) => (given.parts().len(), Some(given.parts().len())),
        _ => (range.min_length, range.max_length),
    };
    if let Type::Set(_) = ty {
        min_length = min_length.min(1);
    }
    Value::unknown(ty).refined(Refinement {
        not_null: range.not_null,
        min_length,
        max_length,
        ..Refinement::default()
    })
}

/// `wanted`, with each `Dynamic` in it replaced by what `given` has there.
pub(super) fn fill_dynamic(given: &Type, wanted: &Type) -> Type {
    let has_keys = |ty: &Type| matches!(ty, Type::Map(_) | Type::Object(_));
    if given.is_dynamic()
        || !wanted.has_dynamic()
        || (!wanted.is_dynamic() && has_keys(given) != has_keys(wanted))
    {
        return wanted.clone();
    }
    let fill = |given: Option<&Type>, wanted: &Type| fill_dynamic(given.unwrap_or(&Type::Dynamic), wanted);
    let element = |wanted| fill(given.element().cloned().or_else(|| unify(given.parts())).as_ref(), wanted);
    match wanted {
        Type::List(wanted) => Type::list(element(wanted)),
        Type::Set(wanted) => Type::set(element(wanted)),
        Type::Map(wanted) => Type::map(element(wanted)),
        Type::Tuple(wanted) => Type::tuple(
            wanted.elements().iter().enumerate().map(|(at, wanted)| fill(given.parts().get(at), wanted)),
        ),
        Type::Object(wanted) => {
            let types = wanted.iter().map(|(name, wanted)| match given {
                Type::Object(given) => fill(given.get(name), wanted),
                _ => fill(given.element(), wanted),
            });
            Type::object_of(wanted.names().clone(), types.collect(), Vec::new())
        }
        _ => given.clone(),
    }
}
