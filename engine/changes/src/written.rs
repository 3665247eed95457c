//! What can be said of an object with no provider: how its written arguments compare with the stored ones.

use nigari_model::with_named_parts_hidden;
use nigari_values::{ArcStr, Flags, Number, PathStep, Value, View};

use crate::protection::with_flag_copied;

/// The arguments that are written and known, and that no conversion makes what is stored.
pub fn differences(config: &Value, prior: &Value, block_names: &[ArcStr]) -> Vec<Vec<PathStep>> {
    let differs = |(name, written): &(&ArcStr, &Value)| {
        let stored = prior.as_entries().and_then(|it| it.get(name)).unwrap_or(const { &Value::NULL });
        // What is write-only is stored as null.
        let is_stored = !name.ends_with("_wo") && !written.deep_flags().has(Flags::EPHEMERAL);
        is_stored && !written.is_null() && !may_be(written, stored, block_names.contains(name))
    };
    let arguments = config.as_entries().into_iter().flat_map(|entries| entries.iter());
    arguments.filter(differs).map(|(name, _)| vec![name.as_str().into()]).collect()
}

/// A stored block has attributes that were not written. A stored map has none.
fn may_be(written: &Value, stored: &Value, is_block: bool) -> bool {
    let stored = unwrapped(written, stored);
    match (written.view(), stored.view()) {
        (View::Unknown, _) => written.has(Flags::UNSEEN | Flags::ERROR),
        (View::Null, _) | (_, View::Unknown) => true,
        (_, View::Null) => written.as_str() == Some("") || written.elements().is_some_and(<[_]>::is_empty),
        (View::Map(new) | View::Object(new), View::Map(old) | View::Object(old)) => {
            let is_kept = |(key, old): (&ArcStr, &Value)| old.is_null() || new.get(key).is_some();
            let is_there = |(key, new): (&ArcStr, &Value)| {
                may_be(new, old.get(key).unwrap_or(const { &Value::NULL }), is_block)
            };
            (is_block || written.may_grow() || old.iter().all(is_kept)) && new.iter().all(is_there)
        }
        _ if let Some(new) = written.as_sequence() => match stored.as_sequence() {
            // It may be a set, in which the order is the provider's.
            Some(old) => {
                let has = |at: usize, new| {
                    old.iter().cycle().skip(at).take(old.len()).any(|old| may_be(new, old, is_block))
                };
                (written.may_grow() || new.len() == old.len())
                    && new.iter().enumerate().all(|(at, it)| has(at, it))
            }
            None => is_block && matches!(new, [only] if may_be(only, stored, true)),
        },
        _ => text_of(written)
            .zip(text_of(stored))
            .is_some_and(|(new, old)| new == old || are_same_json(&new, &old)),
    }
}

/// Where a schema allows any type, a state keeps the value beside its type.
fn unwrapped<'a>(written: &Value, stored: &'a Value) -> &'a Value {
    let is_wrapper = |value: &Value| value.as_entries().is_some_and(|it| **it.keys == ["type", "value"]);
    match stored.elements() {
        Some([_, value]) if is_wrapper(stored) && written.part(&"value".into()).is_none() => value,
        _ => stored,
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value.view() {
        View::Bool(truth) => Some(truth.to_string()),
        View::Number(number) => Some(Number::to_string(number)),
        _ => value.as_str().map(String::from),
    }
}

/// Providers store policies and the like in a layout of their own.
fn are_same_json(a: &str, b: &str) -> bool {
    let tree = |text: &str| {
        serde_json::from_str::<serde_json::Value>(text).ok().filter(|it| it.is_object() || it.is_array())
    };
    tree(a).is_some_and(|a| Some(a) == tree(b))
}

/// The part of a stored value that a configuration writes. With no schema, anything else may be a secret.
pub fn written_part(prior: &Value, config: &Value, block_names: &[ArcStr]) -> Value {
    let arguments = config.as_entries().into_iter().flat_map(|entries| entries.iter());
    let kept = arguments.filter(|(_, written)| !written.is_null()).filter_map(|(name, written)| {
        let stored = unwrapped(written, prior.as_entries()?.get(name)?);
        Some((
            name.clone(),
            if block_names.contains(name) { in_blocks(stored, &[written]) } else { stored.clone() },
        ))
    });
    with_named_parts_hidden(&Value::object(kept).marked(prior.marks()))
}

/// Keeps the names that any of the written blocks has. Stored blocks may be in another order.
fn in_blocks(stored: &Value, written: &[&Value]) -> Value {
    let written: Vec<_> =
        written.iter().flat_map(|it| it.as_sequence().unwrap_or(std::slice::from_ref(*it))).collect();
    let Some(entries) = stored.as_entries() else {
        return stored.map_elements(|_, part| in_blocks(part, &written));
    };
    let kept = entries.iter().filter_map(|(name, part)| {
        let below = Vec::from_iter(
            written.iter().filter_map(|it| it.as_entries()?.get(name)).filter(|it| !it.is_null()),
        );
        let is_secret = below.iter().any(|it| it.has(Flags::LANGUAGE));
        let part = in_blocks(part, &below).flagged(if is_secret { Flags::HIDDEN } else { Flags::NONE });
        (!below.is_empty()).then(|| (name.clone(), part))
    });
    Value::object(kept).marked(stored.marks())
}

/// Each side of a change, with what is secret on the other hidden too.
pub fn hidden_alike(before: &Value, after: &Value) -> (Value, Value) {
    let like = |value, other| with_flag_copied(value, other, Flags::LANGUAGE, Flags::HIDDEN);
    (like(before, after), like(after, before))
}
