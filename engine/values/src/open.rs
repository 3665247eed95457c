//! Values that a provider may still add to or convert.

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use crate::{Flags, Marks, Number, Value, View};

impl Value {
    /// Whether it is an open collection, or holds one at any depth. O(1).
    pub fn has_open_collection(&self) -> bool {
        self.is_open_collection()
            || self.as_collection().is_some_and(|collection| collection.inside.has_open_collection)
    }

    /// A part of this value as a reader would find it, but without this value's other marks.
    pub fn opened(&self, part: &Value) -> Value {
        part.clone().read_from(&Marks { flags: self.marks.flags & Flags::OPEN, ..Marks::NONE })
    }

    /// What is certain whatever a provider does, at every depth. Nothing in the result is open.
    pub fn settled(&self) -> Value {
        if !self.deep_flags().has(Flags::OPEN) {
            return self.clone();
        }
        self.settled_top().map_elements(|_, part| part.settled())
    }

    /// The same, for a reader that tells `1` from `"1"`: a primitive that may be converted is unknown.
    pub fn settled_with_types(&self) -> Value {
        let may_be_converted = match self.view() {
            _ if !self.deep_flags().has(Flags::OPEN) => return self.clone(),
            View::Bool(_) | View::Number(_) => true,
            View::String(text) => matches!(text.as_str(), "true" | "false") || Number::parse(text).is_some(),
            _ => false,
        };
        if may_be_converted {
            Value::UNKNOWN.marked(&self.deep_marks())
        } else {
            self.settled_top().map_elements(|_, part| part.settled_with_types())
        }
    }

    /// The same for the value itself only: its parts stay open, or become so.
    pub fn settled_top(&self) -> Value {
        if !self.is_open_collection() {
            return self.clone().unflagged(Flags::OPEN);
        }
        let is_certain = match self.view() {
            View::Set(elements) if self.written_type().element().is_some_and(crate::Type::is_primitive) => {
                !elements.iter().any(Value::is_null) || elements.len() < 2
            }
            View::List(elements) | View::Set(elements) | View::Tuple(elements) => elements.len() < 2,
            _ => false,
        };
        if is_certain {
            self.map_elements(|_, part| self.opened(part)).unflagged(Flags::OPEN)
        } else {
            Value::UNKNOWN.marked(&self.deep_marks())
        }
    }

    /// Whether the elements would stay apart if a provider made a set of them. O(1) after the first call.
    pub fn has_distinct_elements(&self) -> bool {
        self.as_collection().is_some_and(|collection| {
            *collection.is_distinct.get_or_init(|| {
                let elements = &*collection.elements;
                let names =
                    elements.first().and_then(Value::as_entries).map_or(&[][..], |entries| entries.keys);
                elements.len() < 2
                    || are_apart(elements.iter().map(Some))
                    || names
                        .iter()
                        .any(|name| are_apart(elements.iter().map(|each| each.as_entries()?.get(name))))
            })
        })
    }
}

fn are_apart<'a>(mut values: impl Iterator<Item = Option<&'a Value>>) -> bool {
    let mut seen = FxHashSet::default();
    values.all(|value| value.and_then(loosest_form).is_some_and(|form| seen.insert(form)))
}

/// Text that is the same for any two primitives that some conversion makes equal.
pub(crate) fn loosest_form(value: &Value) -> Option<ArcStr> {
    let of_number =
        |number: &Number| if number.is_zero() { "0".into() } else { format!("{number:?}").into() };
    Some(match value.view() {
        View::Bool(truth) => if truth { "1" } else { "0" }.into(),
        View::Number(number) => of_number(number),
        View::String(text) => match text.as_str() {
            "true" => "1".into(),
            "false" => "0".into(),
            _ => Number::parse(text).as_ref().map_or_else(|| text.clone(), of_number),
        },
        _ => return None,
    })
}
