//! Values whose equal parts have equal numbers.

use std::collections::HashMap;

use nigari_api::{Kind, Value};

use super::Difference;
use crate::value::is_secret;

/// A value or a part of one. Parts from one [`Numbering`] have the same `number` just if they are the same.
pub struct Part {
    /// Empty unless it is in a map or an object.
    pub key: String,
    pub value: Value,
    pub number: usize,
    pub parts: Vec<Part>,
}

impl Part {
    pub fn is_secret(&self) -> bool {
        is_secret(&self.value)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self.value.kind(), Kind::List | Kind::Set | Kind::Tuple)
    }

    pub fn has_entries(&self) -> bool {
        matches!(self.value.kind(), Kind::Map | Kind::Object)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Form {
    Leaf(Kind, String),
    Sequence(Vec<usize>),
    Entries(Vec<(String, usize)>),
}

pub struct Numbering<'a> {
    style: Difference<'a>,
    sees_sensitivity: bool,
    numbers: HashMap<(Form, bool), usize>,
}

impl<'a> Numbering<'a> {
    pub fn of_data(style: Difference<'a>) -> Numbering<'a> {
        Numbering { style, sees_sensitivity: false, numbers: HashMap::new() }
    }

    pub fn with_sensitivity(style: Difference<'a>) -> Numbering<'a> {
        Numbering { sees_sensitivity: true, ..Numbering::of_data(style) }
    }

    pub fn part(&mut self, value: &Value) -> Part {
        let mut parts = Vec::new();
        for element in value.elements() {
            parts.push(self.part(&element));
        }
        let omits_nulls = self.style.omits_nulls && value.kind() == Kind::Object;
        for (key, entry) in value.entries().filter(|(_, entry)| !(omits_nulls && entry.is_null())) {
            parts.push(Part { key: key.to_owned(), ..self.part(&entry) });
        }
        Part { key: String::new(), value: value.clone(), number: self.number(value, &parts), parts }
    }

    fn number(&mut self, value: &Value, parts: &[Part]) -> usize {
        let form = match value.kind() {
            Kind::List | Kind::Set | Kind::Tuple => {
                Form::Sequence(parts.iter().map(|it| it.number).collect())
            }
            Kind::Map | Kind::Object => {
                Form::Entries(parts.iter().map(|it| (it.key.clone(), it.number)).collect())
            }
            Kind::Unknown => Form::Leaf(Kind::Unknown, (self.style.unknown_text)(value)),
            kind => {
                let text = value.as_str().map(str::to_owned).or_else(|| value.digits());
                Form::Leaf(kind, text.or_else(|| Some(value.as_bool()?.to_string())).unwrap_or_default())
            }
        };
        let next = self.numbers.len();
        *self.numbers.entry((form, self.sees_sensitivity && value.is_sensitive())).or_insert(next)
    }
}
