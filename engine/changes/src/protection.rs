//! What is sensitive, write-only or ephemeral in a body.

use nigari_model::{Schema, Secrets, hidden};
use nigari_values::{ArcStr, Flags, PathStep, Value, View};

use crate::walk::{Holds, Place};

/// A configuration, with what its schema calls sensitive marked so, and what it calls write-only hidden.
pub fn shown(config: &Value, schema: Option<&Schema>) -> Value {
    schema.map_or_else(|| config.clone(), |schema| marked(Place::root(schema), config, false))
}

/// A result as a plan keeps it: marked by its schema, and with null for what is write-only.
pub fn stored(result: &Value, schema: &Schema) -> Value {
    marked(Place::root(schema), result, true)
}

fn marked(place: Place<'_>, value: &Value, is_result: bool) -> Value {
    let value = match place.attribute {
        Some(attribute) if attribute.write_only && is_result => {
            Value::null(attribute.ty.clone()).flagged(value.marks().flags & Flags::SENSITIVE)
        }
        _ if place.is_set() => with_marks_lifted(place.map(value, |at, it| marked(at, it, is_result))),
        _ => place.map(value, |at, it| marked(at, it, is_result)),
    };
    match place.attribute {
        Some(attribute) if attribute.sensitive => value.flagged(Flags::SENSITIVE),
        Some(attribute) if attribute.write_only && !is_result => hidden(value),
        _ => value,
    }
}

/// The members of a set have no place to be named by, so their marks belong to the set.
fn with_marks_lifted(set: Value) -> Value {
    let flags = set.deep_flags() & Flags::LANGUAGE;
    set.deep_unflagged(flags).flagged(flags)
}

/// Marks in a result what is sensitive or hidden in the configuration.
pub(crate) fn with_sensitive_paths(result: &Value, config: &Value) -> Value {
    let copied = |result: &Value, flag| with_flag_copied(result, config, flag, flag);
    copied(&copied(result, Flags::SENSITIVE), Flags::HIDDEN)
}

/// Marks in a plan what a state marks in the attributes that no configuration can set, and so none can unmark.
pub fn with_stored_secrets(planned: &Value, prior: &Value, config: &Value, schema: Option<&Schema>) -> Value {
    let Some(entries) = planned.as_entries().filter(|_| prior.deep_flags().has(Flags::LANGUAGE)) else {
        return planned.clone();
    };
    planned.map_elements(|at, part| {
        let (name, step) = (&entries.keys[at], planned.step_to(at));
        let is_providers = match schema {
            Some(schema) => schema.attributes.get(name).is_some_and(|it| it.computed && !it.optional),
            None => config.part(&step).is_none(),
        };
        match prior.part(&step) {
            Some(stored) if is_providers && part.is_known() => with_sensitive_paths(part, stored),
            // It is no change, but what was a secret stays out of sight while it has the same value.
            Some(stored) if config.part(&step).is_none_or(Value::is_null) && stored.same(part) => {
                with_flag_copied(part, stored, Flags::LANGUAGE, Flags::HIDDEN)
            }
            _ => part.clone(),
        }
    })
}

/// Marks the parts that a state lists. A path that cannot be followed marks the nearest whole.
pub(crate) fn with_paths_sensitive(object: &Value, paths: &[Vec<PathStep>]) -> Value {
    // An attribute that a provider has dropped holds no secret.
    let is_there = |path: &&[PathStep]| path.first().is_none_or(|name| object.part(name).is_some());
    let mut paths: Vec<_> = paths.iter().map(Vec::as_slice).filter(is_there).collect();
    paths.sort();
    marked_at(object, &paths)
}

fn marked_at(value: &Value, sorted: &[&[PathStep]]) -> Value {
    let is_set = matches!(value.view(), View::Set(_));
    if sorted.first().is_none_or(|first| value.is_null() && !first.is_empty()) {
        return value.clone();
    }
    let goes_on = |path: &&[PathStep]| !is_set && path.first().is_some_and(|step| value.part(step).is_some());
    let deeper = Vec::from_iter(sorted.iter().copied().filter(goes_on));
    if deeper.is_empty() {
        return value.clone().flagged(Flags::SENSITIVE);
    }
    let marked = value.map_elements(|at, part| {
        let step = value.step_to(at);
        let from = deeper[deeper.partition_point(|path| path[0] < step)..].iter();
        marked_at(part, &Vec::from_iter(from.take_while(|path| path[0] == step).map(|path| &path[1..])))
    });
    if deeper.len() < sorted.len() { marked.flagged(Flags::SENSITIVE) } else { marked }
}

/// Puts `flag` on each part of a result whose counterpart in `config` has one of `wanted`.
pub(crate) fn with_flag_copied(result: &Value, config: &Value, wanted: Flags, flag: Flags) -> Value {
    if !config.deep_flags().has(wanted) {
        return result.clone();
    }
    // A secret that cannot be followed to its own place makes the nearest whole secret.
    let is_traceable = matches!(
        (result.view(), config.view()),
        (View::Unknown | View::Null, _)
            | (View::List(_) | View::Tuple(_), View::List(_) | View::Tuple(_))
            | (View::Map(_) | View::Object(_), View::Map(_) | View::Object(_))
    );
    if !is_traceable {
        return result.clone().flagged(flag);
    }
    let copied = result.map_elements(|position, part| match config.part(&result.step_to(position)) {
        Some(written) => with_flag_copied(part, written, wanted, flag),
        None => part.clone(),
    });
    if config.has(wanted) { copied.flagged(flag) } else { copied }
}

/// Hides what a data source worked out from a secret, as a document or a rendering does. OpenTofu marks none of it.
pub fn with_derived_hidden(result: &Value, config: &Value) -> Value {
    if !config.deep_flags().has(Flags::LANGUAGE) {
        return result.clone();
    }
    result.map_elements(|position, part| match config.part(&result.step_to(position)) {
        Some(written) if !written.is_null() => part.clone(),
        _ => hidden(part.clone()),
    })
}

/// The secrets that a body marks, and those in the arguments that its schema protects.
pub fn secrets_of(body: &Value, schema: &Schema) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.add_marked(body);
    add_protected(Place::root(schema), body, &mut secrets);
    secrets
}

fn add_protected(place: Place<'_>, value: &Value, secrets: &mut Secrets) {
    if place.is(|it| it.sensitive || it.write_only) {
        return secrets.add(value);
    }
    place.parts(value).for_each(|(place, part)| add_protected(place, part, secrets));
}

/// Where a configuration has an ephemeral value outside a write-only attribute: for each such place, the
/// names of the blocks and attributes that lead to it.
pub fn stored_ephemerals(config: &Value, schema: &Schema) -> Vec<Vec<ArcStr>> {
    let mut found = Vec::new();
    find_ephemerals(Place::root(schema), config, &mut Vec::new(), &mut found);
    found
}

fn find_ephemerals(place: Place<'_>, value: &Value, names: &mut Vec<ArcStr>, found: &mut Vec<Vec<ArcStr>>) {
    if !value.deep_flags().has(Flags::EPHEMERAL) || place.is(|it| it.write_only) {
        return;
    }
    if place.is_leaf() || value.has(Flags::EPHEMERAL) {
        return found.push(names.clone());
    }
    let (depth, entries) =
        (names.len(), value.as_entries().filter(|_| matches!(place.holds, Holds::Body(_))));
    for (at, (place, part)) in place.parts(value).enumerate() {
        names.extend(entries.map(|entries| entries.keys[at].clone()));
        find_ephemerals(place, part, names, found);
        names.truncate(depth);
    }
}
