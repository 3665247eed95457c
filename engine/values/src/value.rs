//! Values: how to make them and look at them.

use std::sync::Arc;

use arcstr::ArcStr;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::collection::{Collection, Holds, Shape};
use crate::{Entries, Flags, Handle, Keys, Marks, Number, Refinement, Term, Type, VALUE_SIZE};

/// A value with its marks. A clone is O(1).
#[derive(Clone)]
pub struct Value {
    pub(crate) data: Data,
    pub(crate) marks: Marks,
}

#[derive(Clone)]
pub(crate) enum Data {
    /// `None` is the dynamic type, here and for `Unknown`, so that the commonest forms allocate nothing.
    Null(Option<Arc<Type>>),
    /// One of the dynamic type is `Some` only to hold a term, and is never refined.
    Unknown(Option<Arc<(Type, Refinement, Option<Term>)>>),
    Bool(bool),
    Number(Number),
    String(ArcStr),
    Collection(Arc<Collection>),
    Handle(Arc<Handle>),
}

/// The nulls and unknowns of one primitive type, which are so common that each thread makes them once.
pub(crate) struct Absent {
    null: Value,
    unknown: Value,
    pub not_null: Value,
}

impl Absent {
    /// `None` unless the type is primitive.
    pub fn of(ty: &Type, pick: impl FnOnce(&Absent) -> &Value) -> Option<Value> {
        // Threads do not share them, so as not to share a count.
        thread_local!(static ALL: [Absent; 3] = [Type::String, Type::Number, Type::Bool].map(|ty| Absent {
            null: Absent::null(ty.clone()),
            unknown: Absent::unknown(ty.clone(), Refinement::default()),
            not_null: Absent::unknown(ty, Refinement::NOT_NULL),
        }));
        let at = match ty {
            Type::String => 0,
            Type::Number => 1,
            Type::Bool => 2,
            _ => return None,
        };
        Some(ALL.with(|all| pick(&all[at]).clone()))
    }

    fn null(ty: Type) -> Value {
        Value::of(Data::Null(Some(Arc::new(ty))))
    }

    fn unknown(ty: Type, refinement: Refinement) -> Value {
        Value::of(Data::Unknown(Some(Arc::new((ty, refinement, None)))))
    }
}

/// A value as something to match on. Parts come with their own marks only, not their parent's.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Null,
    /// A handle looks like this too.
    Unknown,
    Bool(bool),
    Number(&'a Number),
    String(&'a ArcStr),
    List(&'a [Value]),
    Set(&'a [Value]),
    Tuple(&'a [Value]),
    Map(Entries<'a>),
    Object(Entries<'a>),
}

/// Text in the normal form that all strings and keys have.
pub fn normalize(text: impl Into<ArcStr>) -> ArcStr {
    let text = text.into();
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect::<String>().into() }
}

impl Value {
    /// The null of no particular type.
    pub const NULL: Value = Value::of(Data::Null(None));
    /// An unknown of any type.
    pub const UNKNOWN: Value = Value::of(Data::Unknown(None));
    /// The same, in place of what a provider, a missing module or an unset variable would give.
    pub const UNSEEN: Value = Value::flagged_unknown(Flags::UNSEEN);
    /// The unknown that stands for an error that has been reported.
    pub const ERROR: Value = Value::flagged_unknown(Flags::ERROR);
    /// What a scope gives for a value that it has only just requested.
    pub const STAND_IN: Value = Value::flagged_unknown(Flags::PENDING);

    pub(crate) const fn of(data: Data) -> Value {
        Value { data, marks: Marks::NONE }
    }

    const fn flagged_unknown(flags: Flags) -> Value {
        Value { data: Data::Unknown(None), marks: Marks { flags, provenance: crate::Provenance::NONE } }
    }

    pub(crate) fn collection(shape: Shape, ty: Option<Type>, elements: Vec<Value>) -> Value {
        Value::of(Data::Collection(Arc::new(Collection::new(shape, ty, elements))))
    }

    pub fn null(ty: Type) -> Value {
        match ty {
            Type::Dynamic => Value::NULL,
            _ => {
                Absent::of(&ty, |absent| &absent.null).unwrap_or_else(|| Absent::null(ty.without_optional()))
            }
        }
    }

    pub fn unknown(ty: Type) -> Value {
        match ty {
            Type::Dynamic => Value::UNKNOWN,
            _ => Absent::of(&ty, |absent| &absent.unknown)
                .unwrap_or_else(|| Absent::unknown(ty.without_optional(), Refinement::default())),
        }
    }

    pub fn bool(value: bool) -> Value {
        Value::of(Data::Bool(value))
    }

    pub fn number(value: impl Into<Number>) -> Value {
        Value::of(Data::Number(value.into()))
    }

    pub fn string(text: impl Into<ArcStr>) -> Value {
        Value::of(Data::String(normalize(text)))
    }

    /// Each element has the type `element`, or is of the dynamic type.
    pub fn list(element: Type, elements: Vec<Value>) -> Value {
        Value::collection(Shape::List, Some(Type::list(element)), elements)
    }

    pub fn tuple(elements: Vec<Value>) -> Value {
        Value::collection(Shape::Tuple, None, elements)
    }

    /// Keys must be normalized. The last of a repeated key wins.
    pub fn map(element: Type, entries: impl IntoIterator<Item = (ArcStr, Value)>) -> Value {
        let (keys, values) = Keys::sort(entries);
        Value::map_of(element, keys, values)
    }

    /// `values` is parallel to `keys`.
    pub fn map_of(element: Type, keys: Keys, values: Vec<Value>) -> Value {
        Value::collection(Shape::Map(keys), Some(Type::map(element)), values)
    }

    /// Keys must be normalized. The last of a repeated key wins.
    pub fn object(entries: impl IntoIterator<Item = (ArcStr, Value)>) -> Value {
        let (keys, values) = Keys::sort(entries);
        Value::object_of(keys, values)
    }

    /// `values` is parallel to `keys`.
    pub fn object_of(keys: Keys, values: Vec<Value>) -> Value {
        Value::collection(Shape::Object(keys), None, values)
    }

    pub fn handle(handle: Handle) -> Value {
        Value::of(Data::Handle(Arc::new(handle)))
    }

    pub fn view(&self) -> View<'_> {
        match &self.data {
            Data::Null(_) => View::Null,
            Data::Unknown(_) | Data::Handle(_) => View::Unknown,
            Data::Bool(value) => View::Bool(*value),
            Data::Number(value) => View::Number(value),
            Data::String(value) => View::String(value),
            Data::Collection(collection) => {
                let values = &*collection.elements;
                match &collection.shape {
                    Shape::List => View::List(values),
                    Shape::Set => View::Set(values),
                    Shape::Tuple => View::Tuple(values),
                    Shape::Map(keys) => View::Map(Entries { keys, values }),
                    Shape::Object(keys) => View::Object(Entries { keys, values }),
                }
            }
        }
    }

    /// The type. That of an open collection is `Dynamic`, since only its provider knows it.
    pub fn ty(&self) -> Type {
        if self.is_open_collection() { Type::Dynamic } else { self.written_type() }
    }

    /// The type, taking an open collection at its word.
    pub fn written_type(&self) -> Type {
        match &self.data {
            Data::Null(None) | Data::Unknown(None) | Data::Handle(_) => Type::Dynamic,
            Data::Null(Some(ty)) => Type::clone(ty),
            Data::Unknown(Some(unknown)) => unknown.0.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::Collection(collection) => collection.ty().clone(),
        }
    }

    pub fn is_open_collection(&self) -> bool {
        self.marks.flags.has(Flags::OPEN) && self.as_collection().is_some()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether the value itself is known. Its parts may not be.
    pub fn is_known(&self) -> bool {
        !matches!(self.data, Data::Unknown(_) | Data::Handle(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        self.is_known() && !self.has_inside(Holds::UNKNOWN)
    }

    /// Whether it is a handle, or holds one at any depth.
    pub fn has_handle(&self) -> bool {
        self.as_handle().is_some() || self.has_inside(Holds::HANDLE)
    }

    /// Whether it is a known number, or holds one at any depth.
    pub fn has_number(&self) -> bool {
        self.as_number().is_some() || self.has_inside(Holds::NUMBER)
    }

    pub(crate) fn has_number_or_bool(&self) -> bool {
        matches!(self.data, Data::Bool(_) | Data::Number(_)) || self.has_inside(Holds::NUMBER | Holds::BOOL)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(value) = &self.data { Some(value) } else { None }
    }

    pub fn as_string(&self) -> Option<&ArcStr> {
        if let Data::String(value) = &self.data { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_string().map(ArcStr::as_str)
    }

    /// The elements of a list, set or tuple.
    pub fn as_sequence(&self) -> Option<&[Value]> {
        match self.view() {
            View::List(elements) | View::Set(elements) | View::Tuple(elements) => Some(elements),
            _ => None,
        }
    }

    /// The entries of a map or object.
    pub fn as_entries(&self) -> Option<Entries<'_>> {
        match self.view() {
            View::Map(entries) | View::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// The elements of any collection; for a map or object, in key order.
    pub fn elements(&self) -> Option<&[Value]> {
        self.as_collection().map(|collection| &*collection.elements)
    }

    pub fn as_handle(&self) -> Option<&Handle> {
        if let Data::Handle(handle) = &self.data { Some(handle) } else { None }
    }

    /// What is known about an unknown of a known type.
    pub fn refinement(&self) -> Option<&Refinement> {
        match &self.data {
            Data::Unknown(Some(unknown)) if !unknown.0.is_dynamic() => Some(&unknown.1),
            _ => None,
        }
    }

    pub(crate) fn as_collection(&self) -> Option<&Collection> {
        if let Data::Collection(collection) = &self.data { Some(collection) } else { None }
    }

    /// Roughly the bytes that it would take if nothing in it were shared. O(1).
    pub fn size(&self) -> u64 {
        VALUE_SIZE.saturating_add(match &self.data {
            Data::String(text) => text.len() as u64,
            Data::Number(number) => number.text_size(),
            Data::Collection(collection) => collection.inside.size,
            Data::Null(Some(ty)) => ty.size(),
            Data::Unknown(Some(unknown)) if !unknown.0.is_dynamic() => unknown.0.size(),
            _ => 0,
        })
    }

    /// How many collections deep it is. O(1).
    pub fn depth(&self) -> u32 {
        match &self.data {
            Data::Collection(collection) => collection.inside.depth + 1,
            Data::Null(Some(ty)) => ty.depth(),
            Data::Unknown(Some(unknown)) => unknown.0.depth(),
            _ => 0,
        }
    }

    /// The same collection and marks around other elements, each given with its position.
    /// A list, set or map keeps its element type, and a set its order. Anything else comes back as it is.
    pub fn map_elements(&self, mut change: impl FnMut(usize, &Value) -> Value) -> Value {
        let Some(collection) = self.as_collection() else { return self.clone() };
        let elements =
            collection.elements.iter().enumerate().map(|(at, element)| change(at, element)).collect();
        Value { data: Data::Collection(Arc::new(collection.refilled(elements))), marks: self.marks.clone() }
    }
}
