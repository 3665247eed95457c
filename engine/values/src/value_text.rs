//! Values as text for people. Nothing sensitive, ephemeral or hidden shows.

use std::fmt;

use crate::{Flags, Type, Value, View, is_plain_name, quote};

/// How many characters of a string or number a description shows.
const EXCERPT_LENGTH: usize = 60;

impl Value {
    /// A few words for a diagnostic.
    pub fn describe(&self) -> String {
        let ty = self.written_type();
        let counted =
            |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let count = self.elements().map_or(0, <[Value]>::len);
        match self.view() {
            _ if self.has(Flags::SENSITIVE) => "a sensitive value".to_owned(),
            _ if self.has(Flags::EPHEMERAL) => "an ephemeral value".to_owned(),
            _ if self.has(Flags::HIDDEN) && self.is_known() => "a hidden value".to_owned(),
            View::Null => "null".to_owned(),
            View::Unknown if ty.is_dynamic() => "an unknown value".to_owned(),
            View::Unknown => format!("an unknown {}", ty.describe()),
            View::Bool(truth) => truth.to_string(),
            View::Number(number) if number.digits() > 1000 => number.abbreviated(),
            View::Number(number) => Some(number.to_string())
                .filter(|text| text.len() <= EXCERPT_LENGTH)
                .unwrap_or_else(|| number.abbreviated()),
            View::String(text) => match text.char_indices().nth(EXCERPT_LENGTH) {
                Some((end, _)) => format!("{}...", quote(&text[..end])),
                None => quote(text),
            },
            View::Object(_) if self.has(Flags::OPEN) => "an object".to_owned(),
            _ if count == 0 => format!("an empty {}", ty.kind()),
            View::Object(_) => format!("an object with {}", counted(count, "attribute")),
            _ => {
                let noun = ty.element().filter(|element| !element.is_dynamic()).map_or("element", Type::kind);
                format!("a {} of {}", ty.kind(), counted(count, noun))
            }
        }
    }

    fn write(&self, out: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        let (opening, closing) = match self.view() {
            _ if self.has(Flags::SENSITIVE) => return out.write_str("(sensitive)"),
            _ if self.has(Flags::EPHEMERAL) => return out.write_str("(ephemeral)"),
            _ if self.has(Flags::HIDDEN) && self.is_known() => return out.write_str("(hidden)"),
            View::Null => return out.write_str("null"),
            View::Unknown => return out.write_str("(unknown)"),
            View::Bool(truth) => return write!(out, "{truth}"),
            View::Number(number) => return write!(out, "{number:?}"),
            View::String(text) => return out.write_str(&quote(text)),
            View::List(_) | View::Set(_) | View::Tuple(_) => ("[", "]"),
            View::Map(_) | View::Object(_) => ("{", "}"),
        };
        let elements = self.elements().unwrap_or_default();
        let keys = self.as_entries().map(|entries| entries.keys);
        let padding = if keys.is_some() { " " } else { "" };
        out.write_str(opening)?;
        for (at, element) in elements.iter().enumerate() {
            match (out.alternate(), at) {
                (true, _) => write!(out, "\n{}", "  ".repeat(depth + 1))?,
                (false, 0) => out.write_str(padding)?,
                (false, _) => out.write_str(", ")?,
            }
            match keys.map(|keys| &keys[at]) {
                Some(key) if is_plain_name(key) => write!(out, "{key} = ")?,
                Some(key) => write!(out, "{} = ", quote(key))?,
                None => {}
            }
            element.write(out, depth + 1)?;
            if out.alternate() && keys.is_none() {
                out.write_str(",")?;
            }
        }
        match (elements.is_empty(), out.alternate()) {
            (true, _) => out.write_str(closing),
            (false, true) => write!(out, "\n{}{closing}", "  ".repeat(depth)),
            (false, false) => write!(out, "{padding}{closing}"),
        }
    }
}

/// Like HCL: on one line, or with `{:#}` on several.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, 0)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, 0)
    }
}
