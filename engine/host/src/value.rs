use std::fmt;

use nigari_model::{hidden, names_secret};
use nigari_values::{self as values, Flags, PathStep, View, normalize};

use crate::{Error, Type};

/// A value of the language. It may be unknown or sensitive, as a whole or in parts. A clone is O(1).
///
/// `Display` and `Debug` leave out sensitive, ephemeral and hidden parts; `{:#}` prints on several lines.
/// The accessors give them as they are. Serde writes plain data and refuses what is ephemeral; to keep a value, use
/// [`Lossless`](crate::Lossless). `==` compares data and type, not marks.
#[derive(Clone, PartialEq)]
pub struct Value(pub(crate) values::Value);

/// What a [`Value`] is, at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// No value.
    Null,
    /// Not known yet.
    Unknown,
    /// See [`Value::as_bool`].
    Bool,
    /// See [`Value::as_i64`], [`Value::as_f64`] and [`Value::digits`].
    Number,
    /// See [`Value::as_str`].
    String,
    /// See [`Value::elements`].
    List,
    /// See [`Value::elements`].
    Set,
    /// See [`Value::elements`].
    Tuple,
    /// See [`Value::entries`].
    Map,
    /// See [`Value::entries`].
    Object,
}

impl Value {
    /// The null of no particular type. [`convert`](Value::convert) gives it one.
    pub fn null() -> Value {
        Value(values::Value::NULL)
    }

    /// A value of this type that is not known yet.
    pub fn unknown(ty: Type) -> Value {
        Value(values::Value::unknown(ty.0))
    }

    /// A tuple. [`convert`](Value::convert) makes a list or set of it.
    pub fn tuple<V: Into<Value>>(elements: impl IntoIterator<Item = V>) -> Value {
        Value(values::Value::tuple(elements.into_iter().map(|element| element.into().0).collect()))
    }

    /// An object; the last of a repeated name wins. [`convert`](Value::convert) makes a map of it.
    pub fn object<K: AsRef<str>, V: Into<Value>>(attributes: impl IntoIterator<Item = (K, V)>) -> Value {
        let attributes =
            attributes.into_iter().map(|(name, value)| (normalize(name.as_ref()), value.into().0));
        Value(values::Value::object(attributes))
    }

    /// An object with this one's attributes and marks, and one attribute added or replaced.
    pub fn with(&self, name: &str, value: impl Into<Value>) -> Value {
        let kept = self.0.as_entries().into_iter().flat_map(|entries| entries.iter());
        let kept = kept.map(|(key, value)| (key.clone(), value.clone()));
        let object = values::Value::object(kept.chain([(normalize(name), value.into().0)]));
        Value(object.with_marks(self.0.marks().clone()))
    }

    /// The same value, marked as sensitive.
    pub fn sensitive(self) -> Value {
        Value(self.0.flagged(Flags::SENSITIVE))
    }

    /// The same value, as one that was computed from `source`: it is [hidden](Value::is_hidden) if any part of that
    /// is secret, and its text is [open](Value::is_open) if any of that is.
    pub fn derived_from(self, source: &Value) -> Value {
        let flags = source.0.deep_flags();
        let value = self.0.built_from(flags).flagged(flags & Flags::EPHEMERAL);
        Value(if flags.has(Flags::SENSITIVE | Flags::HIDDEN) { hidden(value) } else { value })
    }

    /// An object as one that has further attributes, all unknown. Any other value stays as it is.
    pub fn incomplete(self) -> Value {
        Value(self.0.incomplete())
    }

    /// The value as `ty`, by the language's rules for conversion.
    pub fn convert(&self, ty: &Type) -> Result<Value, Error> {
        values::convert(&self.0, &ty.0).map(Value).map_err(|error| Error::Conversion(error.to_string()))
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        Type(self.0.ty())
    }

    /// What it is, at the top.
    pub fn kind(&self) -> Kind {
        match self.0.view() {
            View::Null => Kind::Null,
            View::Unknown => Kind::Unknown,
            View::Bool(_) => Kind::Bool,
            View::Number(_) => Kind::Number,
            View::String(_) => Kind::String,
            View::List(_) => Kind::List,
            View::Set(_) => Kind::Set,
            View::Tuple(_) => Kind::Tuple,
            View::Map(_) => Kind::Map,
            View::Object(_) => Kind::Object,
        }
    }

    /// Whether it is null.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Whether the value itself is known. Its parts may not be.
    pub fn is_known(&self) -> bool {
        self.0.is_known()
    }

    /// Whether it and all its parts are known.
    pub fn is_wholly_known(&self) -> bool {
        self.0.is_wholly_known()
    }

    /// Whether it is sensitive as a whole. A part that is read out of a sensitive value is too.
    pub fn is_sensitive(&self) -> bool {
        self.0.has(Flags::SENSITIVE)
    }

    /// Whether it is kept from people only because a name, such as `password`, says that it is secret.
    /// This follows a value as sensitivity does, but no expression or rule can tell.
    pub fn is_hidden(&self) -> bool {
        self.0.has(Flags::HIDDEN) && !self.0.has(Flags::DECLARED) && self.is_known()
    }

    /// Whether it is ephemeral as a whole, and so must not be stored.
    pub fn is_ephemeral(&self) -> bool {
        self.0.has(Flags::EPHEMERAL)
    }

    /// Whether it is, or is built from, what was written in a resource that no provider has planned, so that
    /// the provider may still respell it, add to it or convert it.
    pub fn is_open(&self) -> bool {
        self.0.has(Flags::UNSETTLED | Flags::UNIFIED)
    }

    /// A known bool.
    pub fn as_bool(&self) -> Option<bool> {
        self.0.as_bool()
    }

    /// A known string.
    pub fn as_str(&self) -> Option<&str> {
        self.0.as_str()
    }

    /// A known whole number that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.0.as_number()?.to_i64()
    }

    /// The float nearest to a known number.
    pub fn as_f64(&self) -> Option<f64> {
        self.0.as_number().map(|number| number.to_f64())
    }

    /// A known number in decimal, with all its digits.
    pub fn digits(&self) -> Option<String> {
        self.0.as_number().map(ToString::to_string)
    }

    /// An attribute or key (`get("id")`), or a position (`get(0)`); `None` if there is none.
    ///
    /// Any part of an unknown is unknown, and so is a part that an open value does not have.
    pub fn get(&self, step: impl Into<PathStep>) -> Option<Value> {
        match self.0.part(&step.into()) {
            Some(part) => Some(self.read(part)),
            None if !self.is_known() || self.0.may_grow() => Some(self.read(&values::Value::UNKNOWN)),
            None => None,
        }
    }

    /// The elements of a known list, set or tuple; nothing for any other value.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = Value> {
        self.0.as_sequence().unwrap_or_default().iter().map(|element| self.read(element))
    }

    /// The entries of a known map or object, in key order; nothing for any other value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Value)> {
        let entries = self.0.as_entries().into_iter().flat_map(|entries| entries.iter());
        entries.map(|(key, value)| match self.read(value) {
            part if self.is_open() && names_secret(key) => (key.as_str(), Value(hidden(part.0))),
            part => (key.as_str(), part),
        })
    }

    fn read(&self, part: &values::Value) -> Value {
        Value(part.clone().read_from(self.0.marks()))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, out)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, out)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value(values::Value::bool(value))
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Value {
        Value(values::Value::number(value))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value(values::Value::string(text))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value(values::Value::string(text))
    }
}

/// Whether any part of it is kept from people: by a mark, or by its key in JSON text.
pub fn holds_secret(value: &Value) -> bool {
    value.0.deep_flags().has(Flags::LANGUAGE) || nigari_model::has_json_secrets(&value.0)
}

#[doc(hidden)]
impl From<values::Value> for Value {
    fn from(value: values::Value) -> Value {
        Value(value)
    }
}

#[doc(hidden)]
impl From<Value> for values::Value {
    fn from(value: Value) -> values::Value {
        value.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_sensitive_value_is_sensitive_and_never_printed() {
        let part = Value::object([("key", "hunter2")]).sensitive().get("key").unwrap();
        assert!(part.is_sensitive());
        assert_eq!(part.as_str(), Some("hunter2"));
        assert!(!format!("{part} {part:?} {part:#}").contains("hunter2"));
    }

    #[test]
    fn only_an_open_object_may_have_what_is_not_written() {
        let closed = Value::object([("a", 1)]);
        assert_eq!(closed.get("b"), None);
        let open = Value(closed.0.flagged(Flags::OPEN)).with("c", true);
        assert_eq!(open.get("b").unwrap().kind(), Kind::Unknown);
        assert_eq!(open.get("c").unwrap().as_bool(), Some(true));
    }
}
