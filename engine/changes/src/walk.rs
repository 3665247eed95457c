//! The one walker over nested schemas.

use nigari_model::{AttributeSchema, Nesting, Schema};
use nigari_values::{ArcStr, Value};

/// A place in a value, as its schema sees it.
///
/// Blocks and nested attributes look alike from here, and so do the five kinds of nesting. A rule says what
/// it does at one place, and hands itself to [`map`](Place::map) or [`parts`](Place::parts) for all that is
/// below. Those stop at a null, at an unknown, and where the schema does.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    /// The attribute that is here, unless this is a body or the blocks of one kind.
    pub attribute: Option<&'a AttributeSchema>,
    pub holds: Holds<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Holds<'a> {
    /// One object, with the schema's attributes and blocks.
    Body(&'a Schema),
    /// A list, set or map of such objects.
    Bodies(Nesting, &'a Schema),
    /// A value of which the schema says nothing but its type.
    Data,
}

impl<'a> Place<'a> {
    pub fn root(schema: &'a Schema) -> Place<'a> {
        Place { attribute: None, holds: Holds::Body(schema) }
    }

    /// One step down: to what a body calls `name`, or to any member of a collection.
    pub fn below(self, name: Option<&str>) -> Place<'a> {
        match (self.holds, name) {
            (Holds::Body(schema), Some(name)) => {
                let holds = match schema.nested(name) {
                    Some((Nesting::Single | Nesting::Group, body)) => Holds::Body(body),
                    Some((nesting, body)) => Holds::Bodies(nesting, body),
                    None => Holds::Data,
                };
                Place { attribute: schema.attributes.get(name), holds }
            }
            (Holds::Bodies(_, body), _) => Place::root(body),
            _ => Place { attribute: None, holds: Holds::Data },
        }
    }

    pub fn is(self, test: impl FnOnce(&AttributeSchema) -> bool) -> bool {
        self.attribute.is_some_and(test)
    }

    pub fn is_leaf(self) -> bool {
        matches!(self.holds, Holds::Data)
    }

    pub fn is_set(self) -> bool {
        matches!(self.holds, Holds::Bodies(Nesting::Set, _))
    }

    /// The parts of the value that is here, in order, each with its place.
    pub fn parts<'v>(self, value: &'v Value) -> impl Iterator<Item = (Place<'a>, &'v Value)> {
        let parts = value.elements().filter(|_| !self.is_leaf()).unwrap_or_default();
        parts.iter().enumerate().map(move |(at, part)| (self.below(name_at(value, at)), part))
    }

    /// The value that is here, with each of its parts changed.
    pub fn map(self, value: &Value, mut change: impl FnMut(Place<'a>, &Value) -> Value) -> Value {
        if self.is_leaf() {
            return value.clone();
        }
        value.map_elements(|at, part| change(self.below(name_at(value, at)), part))
    }

    /// The same, for a change that may reorder or merge the members of a set.
    pub fn rebuilt(self, value: &Value, change: impl FnMut(Place<'a>, &Value) -> Value) -> Value {
        let changed = self.map(value, change);
        match (changed.written_type().element(), changed.elements()) {
            (Some(element), Some(members)) if self.is_set() => {
                Value::set(element.clone(), members.to_vec()).marked(value.marks())
            }
            _ => changed,
        }
    }
}

fn name_at(value: &Value, position: usize) -> Option<&str> {
    value.as_entries()?.keys.get(position).map(ArcStr::as_str)
}
