//! Types as text and as JSON.

use std::fmt;

use serde_json::{Value as Json, json};

use crate::{Type, is_plain_name, normalize, quote};

impl Type {
    /// For messages. It names no attribute, since those can come from sensitive keys.
    pub fn describe(&self) -> String {
        match self.element() {
            Some(element) if !element.is_dynamic() => format!("{} of {}", self.kind(), element.describe()),
            _ if self.is_dynamic() => "any type".to_owned(),
            _ => self.kind().to_owned(),
        }
    }

    /// The keyword that begins it in a constraint.
    pub fn kind(&self) -> &'static str {
        match self {
            Type::Dynamic => "any",
            Type::String => "string",
            Type::Number => "number",
            Type::Bool => "bool",
            Type::List(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            Type::Tuple(_) => "tuple",
            Type::Object(_) => "object",
        }
    }

    /// The form that plans and provider schemas use.
    pub fn to_json(&self) -> Json {
        match self {
            Type::Dynamic => "dynamic".into(),
            Type::String | Type::Number | Type::Bool => self.kind().into(),
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                Json::Array(vec![self.kind().into(), element.to_json()])
            }
            Type::Tuple(tuple) => {
                Json::Array(vec!["tuple".into(), tuple.elements().iter().map(Type::to_json).collect()])
            }
            Type::Object(object) => {
                let attributes = object.iter().map(|(name, ty)| (name.as_str(), ty.to_json())).collect();
                let names = object.names().iter().enumerate();
                let optional: Vec<&str> =
                    names.filter(|(at, _)| object.is_optional(*at)).map(|(_, name)| name.as_str()).collect();
                let optional = (!optional.is_empty()).then(|| json!(optional));
                ["object".into(), attributes].into_iter().chain::<Option<Json>>(optional).collect()
            }
        }
    }

    pub fn from_json(json: &Json) -> Option<Type> {
        if let Some(name) = json.as_str() {
            return match name {
                "dynamic" => Some(Type::Dynamic),
                "string" => Some(Type::String),
                "number" => Some(Type::Number),
                "bool" => Some(Type::Bool),
                _ => None,
            };
        }
        let (kind, rest) = json.as_array()?.split_first()?;
        match (kind.as_str()?, rest) {
            ("list", [element]) => Type::from_json(element).map(Type::list),
            ("set", [element]) => Type::from_json(element).map(Type::set),
            ("map", [element]) => Type::from_json(element).map(Type::map),
            ("tuple", [Json::Array(elements)]) => {
                elements.iter().map(Type::from_json).collect::<Option<Vec<_>>>().map(Type::tuple)
            }
            ("object", [Json::Object(attributes), optional @ ..]) => {
                let optional = optional.first().and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
                let attributes = attributes.iter().map(|(name, ty)| {
                    Some((normalize(name), Type::from_json(ty)?, optional.iter().any(|each| each == name)))
                });
                attributes.collect::<Option<Vec<_>>>().map(Type::object_with_optional)
            }
            _ => None,
        }
    }
}

/// As a constraint is written.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind())?;
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => write!(out, "({element})"),
            Type::Tuple(tuple) => {
                out.write_str("([")?;
                for (at, element) in tuple.elements().iter().enumerate() {
                    write!(out, "{}{element}", if at == 0 { "" } else { ", " })?;
                }
                out.write_str("])")
            }
            Type::Object(object) => {
                for (at, (name, ty)) in object.iter().enumerate() {
                    let name = if is_plain_name(name) { name.to_string() } else { quote(name) };
                    write!(out, "{} {name} = ", if at == 0 { "({" } else { "," })?;
                    if object.is_optional(at) { write!(out, "optional({ty})") } else { write!(out, "{ty}") }?;
                }
                out.write_str(if object.names().is_empty() { "({})" } else { " })" })
            }
            _ => Ok(()),
        }
    }
}
