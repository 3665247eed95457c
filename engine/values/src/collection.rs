//! The shared body of a list, set, tuple, map or object.

use std::sync::OnceLock;

use arcstr::ArcStr;

use crate::value::Data;
use crate::{Flags, Keys, Provenance, Term, Type, Value};

/// The logical size of any value, before its text and its parts.
pub const VALUE_SIZE: u64 = 32;

#[derive(Clone)]
pub(crate) enum Shape {
    List,
    Set,
    Tuple,
    Map(Keys),
    Object(Keys),
}

pub(crate) struct Collection {
    pub shape: Shape,
    pub elements: Box<[Value]>,
    pub inside: Inside,
    /// Set from the start for a list, set or map. A tuple or object works it out when first asked.
    ty: OnceLock<Type>,
    provenance: OnceLock<Provenance>,
    /// Kept for [`Value::has_distinct_elements`].
    pub is_distinct: OnceLock<bool>,
    /// It counts only in a value that may grow.
    pub term: Option<Term>,
}

/// What is true of the elements at any depth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inside {
    pub size: u64,
    pub depth: u32,
    pub flags: Flags,
    pub holds: Holds,
}

bitflags::bitflags! {
    /// What a value is, or has in it at any depth.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Holds: u8 {
        const UNKNOWN = 1;
        const PROVENANCE = 1 << 1;
        const HANDLE = 1 << 2;
        const NUMBER = 1 << 3;
        const BOOL = 1 << 4;
        const OPEN_COLLECTION = 1 << 5;
        const TERM = 1 << 6;
        /// An unknown, or a collection that may grow, with no term.
        const UNTRACED = 1 << 7;
    }
}

impl Value {
    #[inline]
    pub(crate) fn holds(&self) -> Holds {
        let tracing = |term: &Option<Term>| if term.is_some() { Holds::TERM } else { Holds::UNTRACED };
        let mut holds = match &self.data {
            Data::Null(_) | Data::String(_) => Holds::empty(),
            Data::Bool(_) => Holds::BOOL,
            Data::Number(_) => Holds::NUMBER,
            Data::Handle(_) => Holds::UNKNOWN | Holds::HANDLE,
            Data::Unknown(None) => Holds::UNKNOWN | Holds::UNTRACED,
            Data::Unknown(Some(unknown)) => Holds::UNKNOWN | tracing(&unknown.2),
            Data::Collection(it) if self.has(Flags::OPEN) => {
                it.inside.holds | tracing(&it.term) | Holds::OPEN_COLLECTION
            }
            Data::Collection(it) if self.has(Flags::UNSETTLED) => it.inside.holds | tracing(&it.term),
            Data::Collection(it) => it.inside.holds,
        };
        if !self.marks.provenance.is_empty() {
            holds |= Holds::PROVENANCE;
        }
        holds
    }

    #[inline]
    pub(crate) fn has_inside(&self, holds: Holds) -> bool {
        self.as_collection().is_some_and(|collection| collection.inside.holds.intersects(holds))
    }
}

impl Collection {
    pub fn new(shape: Shape, ty: Option<Type>, elements: Vec<Value>) -> Collection {
        let mut inside = Inside::default();
        for element in &elements {
            inside.size = inside.size.saturating_add(element.size());
            inside.depth = inside.depth.max(element.depth());
            inside.flags |= element.deep_flags();
            inside.holds |= element.holds();
        }
        if let Shape::Map(keys) | Shape::Object(keys) = &shape {
            inside.size = inside.size.saturating_add(keys.iter().map(|key| key.len() as u64).sum());
        }
        if let (Some(ty), true) = (&ty, elements.is_empty()) {
            inside.size = ty.size();
            inside.depth = ty.depth().saturating_sub(1);
        }
        let ty = ty.map_or_else(OnceLock::new, OnceLock::from);
        Collection {
            shape,
            elements: elements.into(),
            inside,
            ty,
            provenance: OnceLock::new(),
            is_distinct: OnceLock::new(),
            term: None,
        }
    }

    /// The same keys, element type and term around other elements.
    pub fn refilled(&self, elements: Vec<Value>) -> Collection {
        let is_structural = matches!(self.shape, Shape::Tuple | Shape::Object(_));
        let mut refilled =
            Collection::new(self.shape.clone(), (!is_structural).then(|| self.ty().clone()), elements);
        refilled.term.clone_from(&self.term);
        refilled
    }

    pub fn ty(&self) -> &Type {
        self.ty.get_or_init(|| {
            let types = self.elements.iter().map(Value::ty);
            match &self.shape {
                Shape::Object(keys) => Type::object_of(keys.clone(), types.collect(), Vec::new()),
                _ => Type::tuple(types),
            }
        })
    }

    pub fn provenance(&self) -> Provenance {
        if !self.inside.holds.contains(Holds::PROVENANCE) {
            return Provenance::NONE;
        }
        self.provenance.get_or_init(|| self.elements.iter().map(Value::deep_provenance).collect()).clone()
    }
}

/// The entries of a map or object, in key order.
#[derive(Clone, Copy)]
pub struct Entries<'a> {
    pub keys: &'a Keys,
    pub values: &'a [Value],
}

impl<'a> Entries<'a> {
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.values.get(self.keys.position(key)?)
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'a ArcStr, &'a Value)> + DoubleEndedIterator {
        self.keys.iter().zip(self.values)
    }

    pub fn len(self) -> usize {
        self.values.len()
    }

    pub fn is_empty(self) -> bool {
        self.values.is_empty()
    }
}
