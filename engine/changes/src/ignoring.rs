//! `ignore_changes`: a configuration with the stored values in place of what it names.

use nigari_model::{Lifecycle, Schema};
use nigari_values::{Flags, PathStep, Type, Value, View, normalize};

use crate::likeness::{Likeness, likeness_at, part_at};
use crate::walk::Place;

/// With no schema the configuration gains no argument, so nothing stored shows that it does not write.
pub fn ignoring(config: &Value, prior: &Value, lifecycle: &Lifecycle, schema: Option<&Schema>) -> Value {
    if !lifecycle.ignore_changes.iter().any(Vec::is_empty) {
        return ignoring_paths(config, prior, lifecycle, schema.is_some());
    }
    match schema {
        Some(schema) => configurable(Place::root(schema), prior),
        None => config.map_elements(|at, part| prior.part(&config.step_to(at)).unwrap_or(part).clone()),
    }
}

/// The same for the paths alone, without `all`.
pub fn ignoring_paths(value: &Value, prior: &Value, lifecycle: &Lifecycle, has_schema: bool) -> Value {
    let paths =
        lifecycle.ignore_changes.iter().zip(&lifecycle.bracketed).filter(|(path, _)| !path.is_empty());
    paths.fold(value.clone(), |value, (path, bracketed)| {
        if is_same_inside_a_secret(&value, prior, path) {
            return value;
        }
        restored(&value, prior, path, has_schema.then_some(bracketed)).unwrap_or(value)
    })
}

/// The first step of a path in a `lifecycle` block that OpenTofu cannot take: a name after a dot of a map, a key
/// in brackets of an object, or any step into a set. Only a schema tells those apart.
pub fn miswritten_step(value: &Value, path: &[PathStep], bracketed: &[bool]) -> Option<usize> {
    (0..path.len()).find(|at| match (part_at(value, &path[..*at]).map(Value::written_type), &path[*at]) {
        (Some(Type::Map(_)), PathStep::Name(_)) => !bracketed[*at],
        (Some(Type::Object(_)), PathStep::Name(_)) => bracketed[*at],
        (Some(Type::Set(_)), _) => true,
        _ => false,
    })
}

/// With no schema, the first step that may be such a one: a name after a dot of an argument, which may be a map.
pub fn doubtful_step(value: &Value, path: &[PathStep], bracketed: &[bool]) -> Option<usize> {
    (1..path.len()).find(|at| {
        matches!(path[at - 1..], [PathStep::Name(_), PathStep::Name(_), ..])
            && !bracketed[*at]
            && part_at(value, &path[..*at]).is_some_and(|it| it.as_sequence().is_none())
    })
}

/// Such a part is left as it is written. A stored one would bring the mark of its whole, and that is a change.
fn is_same_inside_a_secret(value: &Value, prior: &Value, path: &[PathStep]) -> bool {
    let is_secret = |value: &Value| value.has(Flags::SENSITIVE);
    let is_inside =
        |whole| (0..path.len()).any(|steps| part_at(whole, &path[..steps]).is_some_and(is_secret));
    is_inside(value) && is_inside(prior) && likeness_at(prior, value, path) == Likeness::Same
}

fn configurable(place: Place<'_>, stored: &Value) -> Value {
    match place.attribute {
        Some(attribute) if attribute.computed && !attribute.optional => Value::null(attribute.ty.clone()),
        _ => place.rebuilt(stored, configurable),
    }
}

/// `None` where the path names nothing. As in OpenTofu, a map takes only a key in brackets, an object only a
/// name after a dot, and a last key in brackets of what is no map stands for all of that. With no schema there
/// is no telling a map from an object, and `bracketed` is `None`.
fn restored(value: &Value, prior: &Value, path: &[PathStep], bracketed: Option<&[bool]>) -> Option<Value> {
    let Some((step, rest)) = path.split_first() else { return Some(prior.clone()) };
    let is_map = |value: &Value| matches!(value.written_type(), Type::Map(_));
    let is_key = bracketed.map(|it| it[0]);
    match (step, is_key) {
        (PathStep::Name(key), Some(true)) if rest.is_empty() => {
            return match is_map(value) {
                true => value.is_known().then(|| with_key_restored(value, prior, key)),
                false => Some(prior.clone()),
            };
        }
        (PathStep::Name(_), Some(is_key)) if is_map(value) != is_key || is_map(prior) != is_key => {
            return None;
        }
        (PathStep::Index(_), _) if matches!(value.view(), View::Set(_)) => return None,
        _ => {}
    }
    let position = (0..value.elements()?.len()).find(|at| value.step_to(*at) == *step)?;
    let stored = prior.part(step)?.clone().marked(prior.marks());
    let part = restored(&value.elements()?[position], &stored, rest, bracketed.map(|it| &it[1..]))?;
    let fits = value.written_type().element().is_none_or(|element| part.ty().conforms_to(element));
    fits.then(|| value.map_elements(|at, old| if at == position { part.clone() } else { old.clone() }))
}

/// A map in which one key is as it was, or absent as it was.
fn with_key_restored(map: &Value, prior: &Value, key: &str) -> Value {
    let element = map.written_type().element().cloned().unwrap_or(Type::Dynamic);
    let stored = prior.as_entries().and_then(|entries| entries.get(key));
    if stored.is_some_and(|stored| !stored.ty().conforms_to(&element)) {
        return map.clone();
    }
    let others =
        map.as_entries().into_iter().flat_map(|it| it.iter()).filter(|(name, _)| name.as_str() != key);
    let mut entries: Vec<_> = others.map(|(name, part)| (name.clone(), part.clone())).collect();
    let inherited = prior.marks().flags - map.marks().flags;
    entries.extend(stored.map(|stored| (normalize(key), stored.clone().flagged(inherited))));
    match entries.is_empty() && map.is_null() {
        true => Value::null(map.written_type()),
        false => Value::map(element, entries).with_marks(map.marks().clone()),
    }
}
