//! Writes compact JSON, with the characters that matter to HTML escaped.

use std::fmt::Write;

use nigari_model::Limits;

use crate::call::{check_digits, check_size};
use crate::prelude::*;

/// Marks are ignored. An unknown or infinite part is an error.
pub fn encode(value: &Value, limits: &Limits) -> Result<String, CallError> {
    let mut out = String::new();
    write_value(value, limits, &mut out)?;
    Ok(out)
}

fn write_value(value: &Value, limits: &Limits, out: &mut String) -> Result<(), CallError> {
    match value.view() {
        View::Null => out.push_str("null"),
        View::Unknown => return Err(CallError::general("JSON cannot hold an unknown value")),
        View::Bool(value) => _ = write!(out, "{value}"),
        View::Number(number) if number.is_infinite() => {
            return Err(CallError::general("JSON cannot hold an infinity"));
        }
        View::Number(number) => {
            check_digits(value, limits).map_err(CallError::limit)?;
            _ = write!(out, "{number}");
        }
        View::String(text) => write_string(text, out),
        View::List(elements) | View::Set(elements) | View::Tuple(elements) => {
            out.push('[');
            for (at, element) in elements.iter().enumerate() {
                out.extend((at > 0).then_some(','));
                write_value(element, limits, out)?;
            }
            out.push(']');
        }
        View::Map(entries) | View::Object(entries) => {
            out.push('{');
            for (at, (key, element)) in entries.iter().enumerate() {
                out.extend((at > 0).then_some(','));
                write_string(key, out);
                out.push(':');
                write_value(element, limits, out)?;
            }
            out.push('}');
        }
    }
    check_size(out.len() as u64, limits)
}

fn write_string(text: &str, out: &mut String) {
    out.push('"');
    let mut copied = 0;
    let is_escaped =
        |character| matches!(character, '\0'..' ' | '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    for (at, character) in text.char_indices().filter(|&(_, character)| is_escaped(character)) {
        out.push_str(&text[copied..at]);
        copied = at + character.len_utf8();
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ => _ = write!(out, "\\u{:04x}", character as u32),
        }
    }
    out.push_str(&text[copied..]);
    out.push('"');
}
