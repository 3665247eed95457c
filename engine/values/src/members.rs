//! Finding a value among many.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Value, View};

/// A hash table of values, told apart by [`Value::same`].
#[derive(Default, PartialEq)]
pub struct Members<'a>(FxHashSet<Identity<'a>>);

impl<'a> Members<'a> {
    /// Whether it is new.
    pub fn insert(&mut self, value: &'a Value) -> bool {
        self.0.insert(Identity(value))
    }

    pub fn contains(&self, value: &'a Value) -> bool {
        self.0.contains(&Identity(value))
    }
}

impl<'a> FromIterator<&'a Value> for Members<'a> {
    fn from_iter<I: IntoIterator<Item = &'a Value>>(values: I) -> Members<'a> {
        Members(values.into_iter().map(Identity).collect())
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Identity<'a>(&'a Value);

impl Eq for Identity<'_> {}

impl Hash for Identity<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self.0.view() {
            View::Null => hasher.write_u8(2),
            View::Unknown => hasher.write_u8(3),
            View::Bool(truth) => truth.hash(hasher),
            View::Number(number) => number.hash_reading(hasher),
            View::String(text) => text.hash(hasher),
            View::List(elements) | View::Tuple(elements) => {
                elements.len().hash(hasher);
                elements.iter().for_each(|element| Identity(element).hash(hasher));
            }
            // Elements that tie in a set's order stay as they were written, so the order must not count.
            View::Set(elements) => {
                let hash = |element| FxBuildHasher.hash_one(Identity(element));
                elements.iter().map(hash).fold(0, u64::wrapping_add).hash(hasher);
            }
            View::Map(entries) | View::Object(entries) => {
                entries.iter().for_each(|(key, element)| (key, Identity(element)).hash(hasher));
            }
        }
    }
}
