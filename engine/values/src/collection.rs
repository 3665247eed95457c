//! The shared body of a list, set, tuple, map or object.

use std::sync::OnceLock;

use arcstr::ArcStr;

use crate::{Flags, Keys, Provenance, Type, Value};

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
}

/// What is true of the elements at any depth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inside {
    pub size: u64,
    pub depth: u32,
    pub flags: Flags,
    pub has_unknown: bool,
    pub has_provenance: bool,
    pub has_handle: bool,
    pub has_number: bool,
    pub has_number_or_bool: bool,
    pub has_open_collection: bool,
}

impl Collection {
    pub fn new(shape: Shape, ty: Option<Type>, elements: Vec<Value>) -> Collection {
        let mut inside = Inside::default();
        for element in &elements {
            inside.size = inside.size.saturating_add(element.size());
            inside.depth = inside.depth.max(element.depth());
            inside.flags |= element.deep_flags();
            inside.has_unknown |= !element.is_wholly_known();
            inside.has_provenance |= element.has_provenance();
            inside.has_handle |= element.has_handle();
            inside.has_number |= element.has_number();
            inside.has_number_or_bool |= element.has_number_or_bool();
            inside.has_open_collection |= element.has_open_collection();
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
        }
    }

    /// The same keys and element type around other elements.
    pub fn refilled(&self, elements: Vec<Value>) -> Collection {
        let is_structural = matches!(self.shape, Shape::Tuple | Shape::Object(_));
        Collection::new(self.shape.clone(), (!is_structural).then(|| self.ty().clone()), elements)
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
        if !self.inside.has_provenance {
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
