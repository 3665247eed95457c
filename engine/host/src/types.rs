use std::fmt;

use nigari_values::{self as values, normalize};

/// The type of a [`Value`](crate::Value), or a constraint on one.
///
/// It prints as it is written in a `variable` block, and serializes in the form of OpenTofu's JSON.
#[derive(Clone, PartialEq, Eq)]
pub struct Type(pub(crate) values::Type);

impl Type {
    /// Any type, or a type that is not known yet.
    pub const ANY: Type = Type(values::Type::Dynamic);
    /// Unicode text.
    pub const STRING: Type = Type(values::Type::String);
    /// A number of up to 512 bits.
    pub const NUMBER: Type = Type(values::Type::Number);
    /// True or false.
    pub const BOOL: Type = Type(values::Type::Bool);

    /// A sequence of values of one type.
    pub fn list(element: Type) -> Type {
        Type(values::Type::list(element.0))
    }

    /// Distinct values of one type.
    pub fn set(element: Type) -> Type {
        Type(values::Type::set(element.0))
    }

    /// Values of one type under string keys.
    pub fn map(element: Type) -> Type {
        Type(values::Type::map(element.0))
    }

    /// A sequence with a type for each position.
    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Type {
        Type(values::Type::tuple(elements.into_iter().map(|element| element.0)))
    }

    /// Named attributes, each with its type.
    pub fn object<K: AsRef<str>>(attributes: impl IntoIterator<Item = (K, Type)>) -> Type {
        Type(values::Type::object(attributes.into_iter().map(|(name, ty)| (normalize(name.as_ref()), ty.0))))
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<Type> {
        self.0.element().cloned().map(Type)
    }

    /// The type of an object's attribute.
    pub fn attribute(&self, name: &str) -> Option<Type> {
        if let values::Type::Object(object) = &self.0 { object.get(name).cloned().map(Type) } else { None }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, out)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, out)
    }
}

impl serde::Serialize for Type {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_json().serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for Type {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        let json = serde_json::Value::deserialize(deserializer)?;
        values::Type::from_json(&json).map(Type).ok_or_else(|| serde::de::Error::custom("not a type"))
    }
}

#[doc(hidden)]
impl From<values::Type> for Type {
    fn from(ty: values::Type) -> Type {
        Type(ty)
    }
}

#[doc(hidden)]
impl From<Type> for values::Type {
    fn from(ty: Type) -> values::Type {
        ty.0
    }
}
