//! Writes values as HCL, laid out as `tofu fmt` would.

use std::iter::repeat_n;

use nigari_hcl_parser::is_identifier;
use nigari_model::Limits;
use nigari_values::{Entries, quote};

use crate::call::check_size;
use crate::graphemes::grapheme_count;
use crate::prelude::*;

#[derive(Default)]
struct Line {
    key: Option<String>,
    text: String,
    /// The brackets that it opens, less those that it closes.
    opened: isize,
}

impl Line {
    /// The `=` of neighbouring lines are aligned where the value ends on its line.
    fn aligned_key(&self) -> Option<&str> {
        self.key.as_deref().filter(|_| self.opened == 0)
    }
}

pub(super) struct Lines<'a> {
    done: Vec<Line>,
    current: Line,
    size: u64,
    limits: &'a Limits,
}

impl<'a> Lines<'a> {
    pub fn new(limits: &'a Limits) -> Lines<'a> {
        Lines { done: Vec::new(), current: Line::default(), size: 0, limits }
    }

    fn put(&mut self, text: &str, opened: isize) -> Result<(), CallError> {
        self.current.text.push_str(text);
        self.current.opened += opened;
        self.size += text.len() as u64;
        check_size(self.size, self.limits)
    }

    fn end_line(&mut self) {
        self.done.push(std::mem::take(&mut self.current));
    }

    /// The value is wholly known.
    pub fn value(&mut self, value: &Value) -> Result<(), CallError> {
        match value.view() {
            View::Null | View::Unknown => self.put("null", 0),
            View::Bool(value) => self.put(&value.to_string(), 0),
            View::Number(number) => self.put(&number.to_string(), 0),
            View::String(text) => self.put(&quote(text), 0),
            View::List(elements) | View::Set(elements) | View::Tuple(elements) => {
                self.put("[", 1)?;
                for (at, element) in elements.iter().enumerate() {
                    self.put(if at > 0 { ", " } else { "" }, 0)?;
                    self.value(element)?;
                }
                self.put("]", -1)
            }
            View::Map(entries) | View::Object(entries) => {
                self.put("{", 1)?;
                if !entries.is_empty() {
                    self.end_line();
                }
                self.attributes(entries)?;
                self.put("}", -1)
            }
        }
    }

    pub fn attributes(&mut self, entries: Entries) -> Result<(), CallError> {
        for (key, value) in entries.iter() {
            self.current.key = Some(if is_identifier(key) { key.to_string() } else { quote(key) });
            self.value(value)?;
            self.end_line();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<String, CallError> {
        self.end_line();
        let (mut out, mut levels) = (String::new(), Vec::new());
        for run in self.done.chunk_by(|a, b| a.aligned_key().is_some() && b.aligned_key().is_some()) {
            let width = run.iter().filter_map(Line::aligned_key).map(grapheme_count).max().unwrap_or(0);
            for line in run {
                close_levels(&mut levels, -line.opened);
                out.extend(repeat_n("  ", levels.len()));
                levels.extend((line.opened > 0).then_some(line.opened));
                if let Some(key) = &line.key {
                    out.push_str(key);
                    out.extend(repeat_n(" ", width.saturating_sub(grapheme_count(key))).chain([" = "]));
                }
                out.extend([&line.text, "\n"]);
                check_size(out.len() as u64, self.limits)?;
            }
        }
        out.pop();
        Ok(out)
    }
}

/// Each level of indentation holds the number of brackets that one line opened.
fn close_levels(levels: &mut Vec<isize>, mut closed: isize) {
    while let Some(open) = levels.pop_if(|_| closed > 0) {
        levels.extend((open > closed).then_some(open - closed));
        closed -= open;
    }
}
