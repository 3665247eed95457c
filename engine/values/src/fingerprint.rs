//! Recognising values that have been seen before, without walking them.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::{Arc, Weak};

use arcstr::ArcStr;

use crate::collection::{Collection, Shape};
use crate::value::Data;
use crate::{Flags, Keys, Number, Provenance, Refinement, Term, Type, Value};

/// From this size on, a value is told by where it is stored, not by what it holds.
const LARGE: u64 = 1024;

/// A collection that is told by what it holds has at most this many elements.
const FEW: usize = 32;

/// The name of an operation and what it is given. If two are equal, nothing can tell their inputs apart.
///
/// It keeps the storage that it names from being used again, so an address never comes to mean another value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fingerprint(Vec<Part>);

#[derive(Clone)]
enum Part {
    Code(u64),
    Name(&'static str),
    Flags(Flags),
    Provenance(Provenance),
    Term(Term),
    Type(Type),
    Refinement(Box<Refinement>),
    Number(Number),
    Text(ArcStr),
    StoredText(ArcStr),
    StoredKeys(Weak<[ArcStr]>),
    StoredCollection(Weak<Collection>),
}

impl Fingerprint {
    pub fn new(operation: &'static str) -> Fingerprint {
        Fingerprint(vec![Part::Name(operation)])
    }

    pub fn code(self, code: impl Into<u64>) -> Fingerprint {
        self.with(Part::Code(code.into()))
    }

    pub fn text(self, text: &ArcStr) -> Fingerprint {
        self.with(Part::Text(text.clone()))
    }

    pub fn ty(self, ty: &Type) -> Fingerprint {
        self.with(Part::Type(ty.clone()))
    }

    pub fn keys(self, keys: &Keys) -> Fingerprint {
        self.with(Part::StoredKeys(Arc::downgrade(&keys.0)))
    }

    /// `None` if it holds a handle, or has a large part that nothing else holds, and which so cannot come again.
    pub fn value(self, value: &Value) -> Option<Fingerprint> {
        self.with(Part::Provenance(value.marks.provenance.clone())).bare_value(value)
    }

    /// The same, but for the provenance of the value itself.
    pub fn bare_value(self, value: &Value) -> Option<Fingerprint> {
        let mut print = self.with(Part::Flags(value.marks.flags));
        print.0.extend(value.term().cloned().map(Part::Term));
        Some(match &value.data {
            _ if value.has_handle() => return None,
            Data::Handle(_) => return None,
            Data::Bool(truth) => print.code(*truth),
            Data::Number(number) => print.with(Part::Number(number.clone())),
            Data::Null(_) => print.ty(&value.written_type()),
            Data::Unknown(_) => print.with(Part::Refinement(value.range().into())).ty(&value.written_type()),
            Data::String(text) if value.is_large_and_shared() => print.with(Part::StoredText(text.clone())),
            Data::String(text) if value.size() < LARGE => print.text(text),
            Data::Collection(it) if value.is_large_and_shared() => {
                print.with(Part::StoredCollection(Arc::downgrade(it)))
            }
            Data::Collection(it) if it.elements.len() <= FEW => print.elements(it)?,
            Data::String(_) | Data::Collection(_) => return None,
        })
    }

    fn elements(self, collection: &Collection) -> Option<Fingerprint> {
        let print = match &collection.shape {
            Shape::Tuple => self.with(Part::Name("tuple")),
            Shape::Object(_) => self.with(Part::Name("object")),
            _ => self.with(Part::Name("collection")).ty(collection.ty()),
        };
        let keys = collection.keys().map_or(&[][..], |keys| keys);
        let print = keys.iter().fold(print.code(collection.elements.len() as u64), Fingerprint::text);
        collection.elements.iter().try_fold(print, Fingerprint::value)
    }

    fn with(mut self, part: Part) -> Fingerprint {
        self.0.push(part);
        self
    }

    /// The bytes that it takes, and that it keeps from being freed.
    pub fn size(&self) -> u64 {
        let text =
            |part: &Part| if let Part::Text(text) | Part::StoredText(text) = part { text.len() } else { 0 };
        self.0.iter().map(|part| (size_of::<Part>() + text(part)) as u64).sum()
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Part) -> bool {
        match (self, other) {
            (Part::Code(x), Part::Code(y)) => x == y,
            (Part::Name(x), Part::Name(y)) => x == y,
            (Part::Flags(x), Part::Flags(y)) => x == y,
            (Part::Provenance(x), Part::Provenance(y)) => x.identity() == y.identity(),
            (Part::Term(x), Part::Term(y)) => x == y,
            (Part::Type(x), Part::Type(y)) => x == y,
            (Part::Refinement(x), Part::Refinement(y)) => x == y,
            (Part::Number(x), Part::Number(y)) => x.is_identical(y),
            (Part::Text(x), Part::Text(y)) => x == y,
            (Part::StoredText(x), Part::StoredText(y)) => ArcStr::ptr_eq(x, y),
            (Part::StoredKeys(x), Part::StoredKeys(y)) => x.ptr_eq(y),
            (Part::StoredCollection(x), Part::StoredCollection(y)) => x.ptr_eq(y),
            _ => false,
        }
    }
}

impl Eq for Part {}

impl Hash for Part {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        discriminant(self).hash(hasher);
        match self {
            Part::Code(code) => code.hash(hasher),
            Part::Name(name) => name.hash(hasher),
            Part::Flags(_) => {}
            Part::Provenance(provenance) => provenance.identity().hash(hasher),
            Part::Term(term) => term.identity().hash(hasher),
            Part::Type(ty) => ty.hash(hasher),
            Part::Refinement(refinement) => refinement.prefix.hash(hasher),
            Part::Number(number) => number.hash_reading(hasher),
            Part::Text(text) => text.hash(hasher),
            Part::StoredText(text) => text.as_ptr().hash(hasher),
            Part::StoredKeys(keys) => keys.as_ptr().addr().hash(hasher),
            Part::StoredCollection(collection) => collection.as_ptr().hash(hasher),
        }
    }
}

impl Collection {
    fn keys(&self) -> Option<&Keys> {
        if let Shape::Map(keys) | Shape::Object(keys) = &self.shape { Some(keys) } else { None }
    }
}

/// What a collection takes besides its elements. A constant, so that it is the same on every platform.
const COLLECTION_SIZE: u64 = 128;

impl Value {
    fn is_shared(&self) -> bool {
        match &self.data {
            Data::String(text) => ArcStr::strong_count(text) != Some(1),
            Data::Collection(collection) => Arc::strong_count(collection) > 1,
            _ => false,
        }
    }

    /// Whether a [`Fingerprint`] tells it by where it is stored.
    pub fn is_large_and_shared(&self) -> bool {
        self.size() >= LARGE && self.is_shared()
    }

    /// The bytes that it takes itself, without those that its elements point to.
    pub fn own_size(&self) -> u64 {
        match self.elements() {
            Some(elements) => COLLECTION_SIZE + crate::VALUE_SIZE * elements.len() as u64,
            None => self.as_str().map_or(0, |text| text.len() as u64),
        }
    }

    /// The bytes of it that nothing else holds. While the inputs of an operation live, that is what it has made.
    pub fn unshared_size(&self) -> u64 {
        if self.is_shared() {
            return 0;
        }
        let keys =
            self.as_collection().and_then(Collection::keys).filter(|keys| Arc::strong_count(&keys.0) == 1);
        let names = keys.map_or(0, |keys| keys.iter().map(|key| (size_of::<u64>() + key.len()) as u64).sum());
        self.own_size()
            + names
            + self.elements().unwrap_or_default().iter().map(Value::unshared_size).sum::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(value: &Value) -> Option<Fingerprint> {
        Fingerprint::new("test").value(value)
    }

    #[test]
    fn small_values_are_told_apart_by_all_that_they_hold() {
        let values = || {
            let one = || Value::number(1);
            [
                one(),
                Value::number(Number::parse("1").unwrap()),
                one().flagged(Flags::SENSITIVE),
                Value::string("1"),
                Value::bool(true),
                Value::NULL,
                Value::null(Type::String),
                Value::UNKNOWN,
                Value::unknown(Type::String),
                Value::unknown(Type::String).not_null(),
                Value::tuple(vec![one()]),
                Value::tuple(vec![one().flagged(Flags::EPHEMERAL)]),
                Value::list(Type::Number, vec![one()]),
                Value::set(Type::Number, vec![one()]),
                Value::object([("a".into(), one())]),
                Value::object([("b".into(), one())]),
                Value::map(Type::Number, [("a".into(), one())]),
            ]
        };
        for (i, x) in values().iter().enumerate() {
            assert!(print(x) != print(&x.clone().marked(&Provenance::of(0).into())));
            for (j, y) in values().iter().enumerate() {
                assert_eq!(print(x).unwrap() == print(y).unwrap(), i == j, "{i} and {j}");
            }
        }
    }

    #[test]
    fn a_large_value_is_known_again_only_as_itself() {
        let make = || Value::tuple((0..100).map(|at| Value::string(at.to_string())).collect());
        let (first, second) = (make(), make());
        assert!(print(&first).is_none());
        assert_eq!(first.unshared_size(), COLLECTION_SIZE + 100 * 32 + 190);
        assert!(print(&first.clone()).is_some_and(|it| Some(it) == print(&first.clone())));
        assert!(print(&first.clone()) != print(&second.clone()));
        assert_eq!(Value::tuple(vec![first.clone()]).unshared_size(), COLLECTION_SIZE + 32);
    }
}
