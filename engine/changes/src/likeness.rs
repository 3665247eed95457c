//! Whether a value is what was stored, when some of it may be in doubt.

use nigari_values::{Flags, PathStep, Value, View};

/// What OpenTofu, with providers and all its inputs, may know better or spell differently.
const DOUBTS: Flags = Flags::UNSETTLED.union(Flags::UNIFIED).union(Flags::UNSEEN).union(Flags::ERROR);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    Undecided,
    Differs,
}

/// O(1).
pub fn is_in_doubt(value: &Value) -> bool {
    let doubts = if value.is_wholly_known() { DOUBTS - Flags::ERROR } else { DOUBTS };
    value.deep_flags().has(doubts)
}

/// What is unknown to OpenTofu too differs from anything stored, as it does there. Marks do not count.
pub fn likeness(stored: &Value, new: &Value) -> Likeness {
    if !is_in_doubt(stored) && !is_in_doubt(new) {
        return if new.is_wholly_known() && is_same(stored, new) {
            Likeness::Same
        } else {
            Likeness::Differs
        };
    }
    if is_surely_new(new) || new.is_known() && new.equality(stored) == Some(false) {
        return Likeness::Differs;
    }
    Likeness::Undecided
}

/// [`Value::same`], without working out the types of two objects, which would cost more than all the rest.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a.view(), b.view()) {
        (View::Object(a), View::Object(b)) => {
            a.keys == b.keys && a.values.iter().zip(b.values).all(|(a, b)| is_same(a, b))
        }
        _ => a.same(b),
    }
}

/// A result of `base64gzip` that still has its mark found no stored text with its content.
fn is_surely_new(value: &Value) -> bool {
    match value.elements() {
        _ if value.may_grow() => false,
        Some(parts) => parts.iter().any(is_surely_new),
        None if value.is_known() => value.has(Flags::GZIP_OF_EXACT),
        None => !value.has(DOUBTS),
    }
}

/// With each unknown in it as one that OpenTofu may know.
pub fn unseen(value: &Value) -> Value {
    match (value.is_known(), value.is_wholly_known()) {
        (false, _) => value.clone().flagged(Flags::UNSEEN),
        (true, false) => value.map_elements(|_, part| unseen(part)),
        (true, true) => value.clone(),
    }
}

/// The part at a path. Any part of an unknown is that unknown.
pub fn part_at<'a>(value: &'a Value, path: &[PathStep]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, step| if value.is_known() { value.part(step) } else { Some(value) })
}

/// The same of one path in two values. A part that is missing is as one that is null.
pub fn likeness_at(stored: &Value, new: &Value, path: &[PathStep]) -> Likeness {
    let [stored, new] = [stored, new].map(|value| part_at(value, path).unwrap_or(const { &Value::NULL }));
    if stored.is_null() && new.is_null() { Likeness::Same } else { likeness(stored, new) }
}
