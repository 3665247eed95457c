//! Writes YAML in block style, with every string quoted or literal.

use std::iter::repeat_n;

use nigari_model::Limits;

use super::cursor::{ESCAPES, is_printable};
use crate::call::check_size;
use crate::prelude::*;

const STEP: usize = 2;
/// A quoted string is folded at the first space past this column.
const WIDTH: usize = 80;
/// A longer key is announced by `?`.
const LONGEST_KEY: usize = 128;

type Written = Result<(), CallError>;

/// The value is wholly known.
pub(super) fn encode(value: &Value, limits: &Limits) -> Result<String, CallError> {
    let mut writer = Writer { out: String::new(), column: 0, limits };
    writer.node(value, 0)?;
    writer.start_line(0)?;
    if matches!(value.view(), View::Null | View::Bool(_) | View::Number(_)) {
        writer.put("...\n");
    }
    Ok(writer.out)
}

struct Writer<'a> {
    out: String,
    column: usize,
    limits: &'a Limits,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
        self.column += text.chars().count();
    }

    fn put_char(&mut self, character: char) {
        self.out.push(character);
        self.column = if is_break(character) { 0 } else { self.column + 1 };
    }

    fn start_line(&mut self, indent: usize) -> Written {
        self.out.extend((self.column > 0).then_some('\n').into_iter().chain(repeat_n(' ', indent)));
        self.column = indent;
        check_size(self.out.len() as u64, self.limits)
    }

    /// Goes on in the current line. Later lines are at `indent`.
    fn node(&mut self, value: &Value, indent: usize) -> Written {
        match value.view() {
            View::Null | View::Unknown => self.put("null"),
            View::Bool(value) => self.put(if value { "true" } else { "false" }),
            View::Number(number) => self.put(&number.to_string()),
            View::String(text) => self.string(text, indent.max(STEP))?,
            View::List([]) | View::Set([]) | View::Tuple([]) => self.put("[]"),
            View::Map(entries) | View::Object(entries) if entries.is_empty() => self.put("{}"),
            View::List(elements) | View::Set(elements) | View::Tuple(elements) => {
                for (at, element) in elements.iter().enumerate() {
                    if at > 0 {
                        self.start_line(indent)?;
                    }
                    self.put("- ");
                    self.node(element, indent + STEP)?;
                }
            }
            View::Map(entries) | View::Object(entries) => {
                for (at, (key, element)) in entries.iter().enumerate() {
                    if at > 0 {
                        self.start_line(indent)?;
                    }
                    self.member(key, element, indent)?;
                }
            }
        }
        Ok(())
    }

    fn member(&mut self, key: &str, value: &Value, indent: usize) -> Written {
        if key.len() > LONGEST_KEY || key.contains(is_break) {
            self.put("? ");
            self.string(key, indent + STEP)?;
            self.start_line(indent)?;
            self.put(": ");
            return self.node(value, indent + STEP);
        }
        self.quoted(key, None)?;
        self.put(":");
        let inner = if value.as_sequence().is_some() { indent } else { indent + STEP };
        if value.elements().is_none_or(<[Value]>::is_empty) {
            self.put(" ");
        } else {
            self.start_line(inner)?;
        }
        self.node(value, inner)
    }

    fn string(&mut self, text: &str, indent: usize) -> Written {
        let is_literal = text.contains('\n')
            && text.chars().all(is_written_as_is)
            && !text.split(is_break).any(|line| line.ends_with(' '));
        if is_literal { self.literal(text, indent) } else { self.quoted(text, Some(indent)) }
    }

    fn literal(&mut self, text: &str, indent: usize) -> Written {
        self.put(if text.starts_with(|first| first == ' ' || is_break(first)) { "|2" } else { "|" });
        self.put(match text.strip_suffix(is_break) {
            None => "-",
            Some(before) if before.is_empty() || before.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.put_char('\n');
        for character in text.chars() {
            if self.column == 0 && !is_break(character) {
                self.start_line(indent)?;
            }
            self.put_char(character);
        }
        Ok(())
    }

    /// Without an indentation it stays on one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Written {
        // So does OpenTofu, after a byte order mark.
        let escapes_all = text.starts_with('\u{feff}');
        self.put("\"");
        for (at, character) in text.char_indices() {
            let starts_inner_space =
                || character == ' ' && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            if escapes_all
                || !is_written_as_is(character)
                || is_break(character)
                || matches!(character, '"' | '\\')
            {
                self.put(&escape(character));
            } else if let Some(indent) = indent.filter(|_| self.column > WIDTH && starts_inner_space()) {
                self.start_line(indent)?;
                self.put(if text[at + 1..].starts_with(' ') { "\\" } else { "" });
            } else {
                self.put_char(character);
            }
        }
        self.put("\"");
        Ok(())
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_written_as_is(character: char) -> bool {
    is_printable(character) && character != '\u{feff}' && character <= '\u{ffff}'
}

fn escape(character: char) -> String {
    match (ESCAPES.iter().find(|escape| escape.1 == character), character as u32) {
        (Some((letter, _)), _) => format!("\\{letter}"),
        (None, code @ ..=0xff) => format!("\\x{code:02X}"),
        (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (None, code) => format!("\\U{code:08X}"),
    }
}
