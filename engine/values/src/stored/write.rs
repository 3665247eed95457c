//! From a value to its stored form.

use rustc_hash::FxHashMap;

use super::{Content, MARKS, Part, Range, Stored, StoredType, VERSION, Version};
use crate::{Bound, Flags, Keys, Refinement, Type, Value, View};

impl From<&Value> for Stored {
    fn from(value: &Value) -> Stored {
        Writer::write(value, Flags::EPHEMERAL)
    }
}

impl Stored {
    /// The form with the value's ephemeral parts in it, which must not be kept.
    pub fn transient(value: &Value) -> Stored {
        Writer::write(value, Flags::NONE)
    }
}

struct Writer {
    stored: Stored,
    positions: FxHashMap<Type, usize>,
    withheld: Flags,
}

impl Writer {
    fn write(value: &Value, withheld: Flags) -> Stored {
        let stored = Stored { version: Version(VERSION), types: Vec::new(), parts: Vec::new() };
        let mut writer = Writer { stored, positions: FxHashMap::default(), withheld };
        writer.add(value);
        writer.stored
    }

    fn add(&mut self, value: &Value) {
        let mut flags = value.marks().flags;
        let content = if value.has(self.withheld) {
            flags = value.deep_flags() & Flags::LANGUAGE;
            Content::Unknown(self.position(&Type::Dynamic), None)
        } else {
            value.elements().unwrap_or_default().iter().for_each(|element| self.add(element));
            self.content(value)
        };
        let marks = MARKS.iter().filter(|(_, flag)| flags.has(*flag)).map(|(mark, _)| *mark);
        self.stored.parts.push(Part(content, marks.collect()));
    }

    fn content(&mut self, value: &Value) -> Content {
        let names = |keys: &Keys| keys.iter().map(ToString::to_string).collect();
        match value.view() {
            View::Null => Content::Null(self.position(&value.ty())),
            View::Unknown => {
                let refinement = value.refinement().filter(|known| **known != Refinement::default());
                Content::Unknown(self.position(&value.ty()), refinement.map(|known| range(known).into()))
            }
            View::Bool(truth) => Content::Bool(truth),
            View::Number(number) => {
                let (text, precision) = number.to_exact();
                Content::Number(text, precision)
            }
            View::String(text) => Content::String(text.to_string()),
            View::List(all) => Content::List { element: self.element(value), length: all.len() },
            View::Set(all) => Content::Set { element: self.element(value), length: all.len() },
            View::Map(all) => Content::Map { element: self.element(value), keys: names(all.keys) },
            View::Tuple(all) => Content::Tuple { length: all.len() },
            View::Object(all) => Content::Object { keys: names(all.keys) },
        }
    }

    /// The type of an ephemeral object would tell its keys.
    fn element(&mut self, collection: &Value) -> usize {
        let is_plain =
            |element: &&Type| element.is_primitive() || !collection.deep_flags().has(self.withheld);
        self.position(collection.written_type().element().filter(is_plain).unwrap_or(&Type::Dynamic))
    }

    fn position(&mut self, ty: &Type) -> usize {
        if let Some(position) = self.positions.get(ty) {
            return *position;
        }
        let stored = match ty {
            Type::Dynamic => StoredType::Any,
            Type::String => StoredType::String,
            Type::Number => StoredType::Number,
            Type::Bool => StoredType::Bool,
            Type::List(element) => StoredType::List(self.position(element)),
            Type::Set(element) => StoredType::Set(self.position(element)),
            Type::Map(element) => StoredType::Map(self.position(element)),
            Type::Tuple(tuple) => {
                StoredType::Tuple(tuple.elements().iter().map(|ty| self.position(ty)).collect())
            }
            Type::Object(object) => StoredType::Object(
                object.iter().map(|(name, ty)| (name.to_string(), self.position(ty))).collect(),
            ),
        };
        let position = self.stored.types.len();
        self.stored.types.push(stored);
        self.positions.insert(ty.clone(), position);
        position
    }
}

fn range(known: &Refinement) -> Range {
    let bound = |bound: &Bound| {
        let (text, precision) = bound.number.to_exact();
        (text, precision, bound.inclusive)
    };
    Range {
        not_null: known.not_null,
        prefix: known.prefix.as_ref().map(ToString::to_string),
        lower: known.lower.as_ref().map(bound),
        upper: known.upper.as_ref().map(bound),
        min_length: known.min_length,
        max_length: known.max_length,
    }
}
