//! Values laid out like HCL: on one line where they fit, and with nothing sensitive, ephemeral or hidden.

use std::borrow::Cow;
use std::io::{self, Write};

use nigari_api::internal::without_json_secrets;
use nigari_api::language::decode_json;
use nigari_api::{Kind, Value};
use unicode_width::UnicodeWidthStr;

use crate::{Palette, Role, counted};

/// The most that a collection takes on one line.
pub const LINE: usize = 60;

/// A longer key does not push the others' values to the right.
pub const LONGEST_ALIGNED_KEY: usize = 40;

/// With its line break. It is for a value that was asked for, so text is given as it is.
pub fn write_value(out: &mut impl Write, value: &Value, palette: Palette) -> io::Result<()> {
    Printer { out, palette, json: JsonText::Exact }.line(value, 0, "\n")
}

/// `name = value` for each, aligned. Text that is a JSON object or array shows as `jsonencode(…)` of that.
pub fn write_attributes<'a>(
    out: &mut impl Write,
    attributes: impl Iterator<Item = (&'a str, Value)>,
    indent: usize,
    palette: Palette,
) -> io::Result<()> {
    Printer { out, palette, json: JsonText::Unfolded }.attributes(attributes, indent)
}

/// On one line, without its line break. What does not fit is only described.
pub fn write_brief_value(out: &mut impl Write, value: &Value, palette: Palette) -> io::Result<()> {
    let text = value.as_str().map(without_json_secrets);
    let long_text = text.as_deref().and_then(|text| Some(&text[..text.char_indices().nth(2 * LINE)?.0]));
    match (shape_of(value), long_text) {
        (Shape::Leaf, Some(start)) => write!(out, "{}…", Value::from(start)),
        (Shape::Sequence, _) if !fits(value) => {
            write!(out, "[{}]", counted(value.elements().len(), "element"))
        }
        (Shape::Entries, _) if !fits(value) => {
            write!(out, "{{ {} }}", counted(value.entries().count(), "key"))
        }
        _ => Printer { out, palette, json: JsonText::Quoted }.inline(value),
    }
}

/// What [`write_brief_value`] writes, without colour.
pub fn brief_text(value: &Value) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    _ = write_brief_value(&mut text, value, Palette { has_color: false });
    String::from_utf8_lossy(&text).into_owned()
}

/// Whether it is kept from people as a whole.
pub fn is_secret(value: &Value) -> bool {
    value.is_sensitive() || value.is_ephemeral() || value.is_hidden()
}

enum Shape {
    /// It prints as a word in brackets.
    Withheld(Role),
    Leaf,
    Sequence,
    Entries,
}

fn shape_of(value: &Value) -> Shape {
    match value.kind() {
        _ if is_secret(value) => Shape::Withheld(Role::Sensitive),
        Kind::Unknown => Shape::Withheld(Role::Unknown),
        Kind::List | Kind::Set | Kind::Tuple => Shape::Sequence,
        Kind::Map | Kind::Object => Shape::Entries,
        _ => Shape::Leaf,
    }
}

/// What a string holds, if that is a JSON object or array with something in it.
pub fn json_in(value: &Value) -> Option<Value> {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']))?;
    decode_json(text).filter(|it| it.elements().len() > 0 || it.entries().next().is_some())
}

fn fits(value: &Value) -> bool {
    room_after(value, LINE).is_some()
}

/// What is left of `room` once the value is on the line. It looks no further than the room lasts.
fn room_after(value: &Value, room: usize) -> Option<usize> {
    match shape_of(value) {
        Shape::Sequence => value.elements().try_fold(room, |room, it| room_after(&it, room.checked_sub(2)?)),
        Shape::Entries => value.entries().try_fold(room.checked_sub(2)?, |room, (key, it)| {
            room_after(&it, room.checked_sub(key.len() + 5)?)
        }),
        Shape::Leaf if let Some(text) = value.as_str() => room.checked_sub(text.len() + 2),
        _ => room.checked_sub(value.to_string().len()),
    }
}

pub fn key_text(key: &str) -> Cow<'_, str> {
    let is_bare = key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && key.chars().all(|next| next.is_alphanumeric() || matches!(next, '_' | '-'));
    if is_bare { key.into() } else { Value::from(key).to_string().into() }
}

/// How a string that holds JSON is shown.
#[derive(Clone, Copy, PartialEq)]
enum JsonText {
    /// As `jsonencode(…)`, where it has a line of its own.
    Unfolded,
    /// As a string, without the secrets that its keys give away.
    Quoted,
    Exact,
}

/// A value as it is displayed, but without the secrets that the keys of JSON text give away.
pub fn leaf_text(value: &Value) -> String {
    match value.as_str().filter(|_| !is_secret(value)).map(without_json_secrets) {
        Some(Cow::Owned(text)) => Value::from(text).to_string(),
        _ => value.to_string(),
    }
}

struct Printer<'a, W> {
    out: &'a mut W,
    palette: Palette,
    json: JsonText,
}

impl<W: Write> Printer<'_, W> {
    fn line(&mut self, value: &Value, indent: usize, ending: &str) -> io::Result<()> {
        match shape_of(value) {
            Shape::Leaf
                if self.json == JsonText::Unfolded
                    && let Some(json) = json_in(value) =>
            {
                write!(self.out, "jsonencode(")?;
                // Only once, or text could nest deeper than any value.
                Printer { out: &mut *self.out, palette: self.palette, json: JsonText::Quoted }
                    .line(&json, indent, ")")?;
            }
            Shape::Sequence if !fits(value) => {
                writeln!(self.out, "[")?;
                for element in value.elements() {
                    write!(self.out, "{:indent$}  ", "")?;
                    self.line(&element, indent + 2, ",\n")?;
                }
                write!(self.out, "{:indent$}]", "")?;
            }
            Shape::Entries if !fits(value) => {
                writeln!(self.out, "{{")?;
                self.attributes(value.entries(), indent + 2)?;
                write!(self.out, "{:indent$}}}", "")?;
            }
            _ => self.inline(value)?,
        }
        self.out.write_all(ending.as_bytes())
    }

    fn attributes<'a>(
        &mut self,
        attributes: impl Iterator<Item = (&'a str, Value)>,
        indent: usize,
    ) -> io::Result<()> {
        let attributes: Vec<_> = attributes.map(|(key, value)| (key_text(key), value)).collect();
        let widths = attributes.iter().map(|(key, _)| key.width());
        let column = widths.filter(|width| *width <= LONGEST_ALIGNED_KEY).max().unwrap_or(0);
        for (key, value) in &attributes {
            let padding = column.saturating_sub(key.width());
            write!(self.out, "{:indent$}{key}{:padding$} = ", "", "")?;
            self.line(value, indent, "\n")?;
        }
        Ok(())
    }

    fn inline(&mut self, value: &Value) -> io::Result<()> {
        match shape_of(value) {
            Shape::Withheld(role) => write!(self.out, "{}", self.palette.paint(role, value)),
            Shape::Leaf if self.json == JsonText::Exact => write!(self.out, "{value}"),
            Shape::Leaf => self.out.write_all(leaf_text(value).as_bytes()),
            Shape::Sequence => {
                write!(self.out, "[")?;
                for (at, element) in value.elements().enumerate() {
                    self.out.write_all(if at == 0 { b"" } else { b", " })?;
                    self.inline(&element)?;
                }
                write!(self.out, "]")
            }
            Shape::Entries => {
                let mut lead = "{ ";
                for (key, part) in value.entries() {
                    write!(self.out, "{}{} = ", std::mem::replace(&mut lead, ", "), key_text(key))?;
                    self.inline(&part)?;
                }
                self.out.write_all(if lead == "{ " { b"{}" } else { b" }" })
            }
        }
    }
}
