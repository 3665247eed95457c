//! The type system.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use arcstr::ArcStr;
use rustc_hash::FxBuildHasher;

use crate::Keys;

/// A type or a type constraint. A clone is O(1).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Any type, or a type that is not known yet.
    Dynamic,
    String,
    Number,
    Bool,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<TupleType>),
    Object(Arc<ObjectType>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct TupleType {
    digest: u64,
    extent: Extent,
    elements: Box<[Type]>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ObjectType {
    digest: u64,
    extent: Extent,
    names: Keys,
    types: Box<[Type]>,
    /// Parallel to `names`, or empty if no attribute is optional.
    optional: Box<[bool]>,
}

/// What is known about a whole type without walking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Extent {
    size: u64,
    depth: u32,
    has_dynamic: bool,
    has_optional: bool,
}

impl Extent {
    const LEAF: Extent = Extent { size: 1, depth: 0, has_dynamic: false, has_optional: false };

    fn around(parts: &[Type]) -> Extent {
        parts.iter().map(Type::extent).fold(Extent { depth: 1, ..Extent::LEAF }, |whole, part| Extent {
            size: whole.size.saturating_add(part.size),
            depth: whole.depth.max(part.depth + 1),
            has_dynamic: whole.has_dynamic || part.has_dynamic,
            has_optional: whole.has_optional || part.has_optional,
        })
    }
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Type {
        let elements: Box<[Type]> = elements.into_iter().collect();
        Type::Tuple(Arc::new(TupleType {
            digest: FxBuildHasher.hash_one(&elements),
            extent: Extent::around(&elements),
            elements,
        }))
    }

    /// The last of a repeated name wins.
    pub fn object(attributes: impl IntoIterator<Item = (ArcStr, Type)>) -> Type {
        let (names, types) = Keys::sort(attributes);
        Type::object_of(names, types, Vec::new())
    }

    /// A constraint in which the attributes paired with `true` may be left out.
    pub fn object_with_optional(attributes: impl IntoIterator<Item = (ArcStr, Type, bool)>) -> Type {
        let (names, rest) =
            Keys::sort(attributes.into_iter().map(|(name, ty, optional)| (name, (ty, optional))));
        let (types, optional) = rest.into_iter().unzip();
        Type::object_of(names, types, optional)
    }

    /// `types`, and `optional` unless it is empty, are parallel to `names`.
    pub fn object_of(names: Keys, types: Vec<Type>, mut optional: Vec<bool>) -> Type {
        let mut extent = Extent::around(&types);
        if optional.contains(&true) {
            extent.has_optional = true;
        } else {
            optional.clear();
        }
        let digest = FxBuildHasher.hash_one((&*names, &types));
        Type::Object(Arc::new(ObjectType {
            digest,
            extent,
            names,
            types: types.into(),
            optional: optional.into(),
        }))
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self, Type::Dynamic)
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Type::String | Type::Number | Type::Bool)
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The types of a tuple's elements or an object's attributes; none for any other type.
    pub fn parts(&self) -> &[Type] {
        match self {
            Type::Tuple(tuple) => &tuple.elements,
            Type::Object(object) => &object.types,
            _ => &[],
        }
    }

    /// Whether it is `constraint`, but for what that leaves dynamic or optional.
    pub fn conforms_to(&self, constraint: &Type) -> bool {
        self.matches(constraint, true)
    }

    /// Whether it is `constraint`, but for what that leaves optional.
    pub(crate) fn is_exactly(&self, constraint: &Type) -> bool {
        self.matches(constraint, false)
    }

    fn matches(&self, constraint: &Type, dynamic_is_any: bool) -> bool {
        let extent = constraint.extent();
        if !(extent.has_optional || extent.has_dynamic && dynamic_is_any) {
            return self == constraint;
        }
        let parts_match = || {
            self.parts()
                .iter()
                .zip(constraint.parts())
                .all(|(part, wanted)| part.matches(wanted, dynamic_is_any))
        };
        match (self, constraint) {
            (_, Type::Dynamic) => true,
            (Type::List(x), Type::List(y)) | (Type::Set(x), Type::Set(y)) | (Type::Map(x), Type::Map(y)) => {
                x.matches(y, dynamic_is_any)
            }
            (Type::Tuple(x), Type::Tuple(y)) => x.elements.len() == y.elements.len() && parts_match(),
            (Type::Object(x), Type::Object(y)) => x.names == y.names && parts_match(),
            _ => false,
        }
    }

    /// Whether `Dynamic` stands anywhere in it.
    pub fn has_dynamic(&self) -> bool {
        self.extent().has_dynamic
    }

    /// How many types it would hold if nothing in it were shared.
    pub fn size(&self) -> u64 {
        self.extent().size
    }

    pub fn depth(&self) -> u32 {
        self.extent().depth
    }

    /// The type of the values that meet this constraint: the same, with no attribute optional.
    pub fn without_optional(&self) -> Type {
        if !self.extent().has_optional {
            return self.clone();
        }
        match self {
            Type::List(element) => Type::list(element.without_optional()),
            Type::Set(element) => Type::set(element.without_optional()),
            Type::Map(element) => Type::map(element.without_optional()),
            Type::Tuple(tuple) => Type::tuple(tuple.elements.iter().map(Type::without_optional)),
            Type::Object(object) => {
                let types = object.types.iter().map(Type::without_optional).collect();
                Type::object_of(object.names.clone(), types, Vec::new())
            }
            _ => self.clone(),
        }
    }

    fn extent(&self) -> Extent {
        match self {
            Type::Dynamic => Extent { has_dynamic: true, ..Extent::LEAF },
            Type::String | Type::Number | Type::Bool => Extent::LEAF,
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                Extent::around(std::slice::from_ref(element))
            }
            Type::Tuple(tuple) => tuple.extent,
            Type::Object(object) => object.extent,
        }
    }
}

impl Hash for TupleType {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

impl Hash for ObjectType {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

impl TupleType {
    pub fn elements(&self) -> &[Type] {
        &self.elements
    }
}

impl ObjectType {
    pub fn names(&self) -> &Keys {
        &self.names
    }

    pub fn types(&self) -> &[Type] {
        &self.types
    }

    pub fn get(&self, name: &str) -> Option<&Type> {
        self.types.get(self.names.position(name)?)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&ArcStr, &Type)> {
        self.names.iter().zip(&self.types)
    }

    pub fn is_optional(&self, position: usize) -> bool {
        self.optional.get(position) == Some(&true)
    }
}
