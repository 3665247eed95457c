//! What changes from one value to another, laid out as a plan shows it.
//!
//! `part` numbers the parts of both values, so that equal ones compare at once. `align` finds what two sequences
//! have in common, `rows` decides what is shown of two collections, and `write` lays that out.

mod align;
mod part;
mod rows;
mod write;

use std::io::{self, Write};

use nigari_api::{PathStep, Value};

use crate::Palette;
use part::Numbering;
use write::Writer;

/// How a difference is shown. Where either side is secret, neither is printed.
#[derive(Clone, Copy)]
pub struct Difference<'a> {
    palette: Palette,
    indent: usize,
    has_signs_first: bool,
    omits_nulls: bool,
    context: &'a [&'a str],
    replace_paths: &'a [Vec<PathStep>],
    unknown_text: &'a dyn Fn(&Value) -> String,
}

impl<'a> Difference<'a> {
    pub fn new(palette: Palette) -> Difference<'a> {
        Difference {
            palette,
            indent: 0,
            has_signs_first: false,
            omits_nulls: false,
            context: &[],
            replace_paths: &[],
            unknown_text: &nigari_api::diff::formula,
        }
    }

    /// The columns before the outermost signs.
    pub fn indent(self, indent: usize) -> Self {
        Difference { indent, ..self }
    }

    /// Puts each sign in the first column, where a highlighter of diffs looks for it.
    pub fn signs_first(self) -> Self {
        Difference { has_signs_first: true, ..self }
    }

    /// Takes an object's null attribute as one that is not set.
    pub fn without_nulls(self) -> Self {
        Difference { omits_nulls: true, ..self }
    }

    /// Names the attributes that are shown though they stay, since they tell which object this is.
    pub fn context(self, context: &'a [&'a str]) -> Self {
        Difference { context, ..self }
    }

    /// Notes `forces replacement` at these paths.
    pub fn forcing_replacement(self, replace_paths: &'a [Vec<PathStep>]) -> Self {
        Difference { replace_paths, ..self }
    }

    /// Gives the text of an unknown, in place of how it is made. Two unknowns are the same if their text is.
    pub fn unknowns(self, unknown_text: &'a dyn Fn(&Value) -> String) -> Self {
        Difference { unknown_text, ..self }
    }

    /// Compares the data alone: a list equals a tuple, a map equals an object, and marks do not count.
    pub fn differs(&self, before: &Value, after: &Value) -> bool {
        let mut numbering = Numbering::of_data(*self);
        numbering.part(before).number != numbering.part(after).number
    }

    /// One value that changes, under `label` unless that is empty. `None` is a value that is absent.
    pub fn write(
        &self,
        out: &mut impl Write,
        label: &str,
        before: Option<&Value>,
        after: Option<&Value>,
    ) -> io::Result<()> {
        Writer::new(out, *self).labelled(label, before, after)
    }

    /// The attributes of two objects, with no braces around them. A null has no attributes.
    pub fn write_attributes(&self, out: &mut impl Write, before: &Value, after: &Value) -> io::Result<()> {
        Writer::new(out, *self).attributes(before, after)
    }
}
