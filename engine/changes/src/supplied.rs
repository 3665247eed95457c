//! Attributes that a host supplies in place of a provider.

use nigari_model::{Schema, names_secret, suggestion, with_named_parts_hidden, with_payload_hidden};
use nigari_values::{ArcStr, Type, Value, View, convert};

/// The attributes as an instance of this type is to have them: fitted to the schema, or without one, with
/// what names give away hidden.
pub fn supplied(attributes: &Value, type_name: &str, schema: Option<&Schema>) -> Result<Value, String> {
    let Some(entries) = attributes.as_entries() else { return Err("They are not an object.".into()) };
    let Some(Type::Object(types)) = schema.map(Schema::ty) else {
        let named = with_named_parts_hidden(attributes);
        return Ok(if names_secret(type_name) { with_payload_hidden(&named) } else { named });
    };
    let fit = |(name, value): (&ArcStr, &Value)| {
        let ty = types.get(name).ok_or_else(|| no_such(name, types.iter().map(|(name, _)| name.as_str())))?;
        let fitted = convert(&completed(value, ty)?, ty)
            .map_err(|error| format!("{name:?} does not fit: {error}."))?;
        // A schema cannot say which parts of a value of any type are secret.
        Ok((name.clone(), if ty.has_dynamic() { with_named_parts_hidden(&fitted) } else { fitted }))
    };
    Ok(Value::object(entries.iter().map(fit).collect::<Result<Vec<_>, String>>()?).marked(attributes.marks()))
}

fn no_such<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> String {
    format!("The schema has no attribute named {name:?} there.{}", suggestion(name, names))
}

/// With an unknown for each attribute that an object leaves out.
fn completed(value: &Value, ty: &Type) -> Result<Value, String> {
    match (value.view(), ty) {
        (View::Object(entries), Type::Object(types)) => {
            if let Some(stray) = entries.keys.iter().find(|name| types.get(name).is_none()) {
                return Err(no_such(stray, types.iter().map(|(name, _)| name.as_str())));
            }
            let part = |(name, ty): (&ArcStr, &Type)| match entries.get(name) {
                Some(given) => Ok((name.clone(), completed(given, ty)?)),
                None => Ok((name.clone(), Value::unknown(ty.clone()))),
            };
            Ok(Value::object(types.iter().map(part).collect::<Result<Vec<_>, String>>()?)
                .marked(value.marks()))
        }
        (View::Tuple(parts), Type::List(element) | Type::Set(element)) => {
            let parts = parts.iter().map(|part| completed(part, element));
            Ok(Value::tuple(parts.collect::<Result<_, _>>()?).marked(value.marks()))
        }
        (View::Object(entries), Type::Map(element)) => {
            let parts = entries.values.iter().map(|part| completed(part, element));
            Ok(Value::object_of(entries.keys.clone(), parts.collect::<Result<_, _>>()?).marked(value.marks()))
        }
        _ => Ok(value.clone()),
    }
}

/// An object with some attributes added or replaced. If it had others that are not known, it still has.
pub fn overlaid(object: &Value, attributes: &Value) -> Value {
    let (Some(old), Some(new)) = (object.as_entries(), attributes.as_entries()) else {
        return object.clone();
    };
    let old = old.iter().map(|(name, part)| (name.clone(), object.opened(part)));
    let new = new.iter().map(|(name, part)| (name.clone(), part.clone().marked(attributes.marks())));
    let whole = Value::object(old.chain(new)).marked(object.marks());
    if object.is_opaque() { whole.incomplete() } else { whole }
}
