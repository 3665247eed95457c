//! Strings with interpolations and directives.

use nigari_model::{Code, Span};
use nigari_values::{Flags, Marks, Refinement, Type, VALUE_SIZE, Value, normalize, safe_prefix};

use super::tracking;
use crate::{Evaluator, Expr};

/// How many bytes of an unknown string's beginning are remembered.
const LONGEST_PREFIX: usize = 128;

/// Most texts are names that fit in this many bytes.
const USUAL_LENGTH: usize = 64;

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[Expr], span: Span) -> Value {
        let (mut text, mut marks, mut is_known) = (String::with_capacity(USUAL_LENGTH), Marks::NONE, true);
        // The flags of the parts, and how much of the text stands before the first that may be respelled.
        let (mut sources, mut exact_length) = (Flags::NONE, 0);
        for part in parts {
            let computed;
            let value = match part.as_constant() {
                Some(value) if value.as_str().is_some() => value,
                _ => {
                    computed = self.interpolated(part);
                    &computed
                }
            };
            marks.add(value.marks());
            sources |= value.marks().flags;
            match value.as_str() {
                Some(_) if !is_known => {}
                Some(piece) if self.admits(VALUE_SIZE + (text.len() + piece.len()) as u64, span) => {
                    text.push_str(piece);
                }
                _ => is_known = false,
            }
            if !sources.has(Flags::AS_WRITTEN) {
                exact_length = text.len();
            }
        }
        self.meter.cost.make(text.len() as u64);
        if marks.flags.has(Flags::PENDING) {
            return Value::STAND_IN;
        }
        if is_known {
            return Value::string(text).built_from(sources).marked(&marks);
        }
        if marks.flags.has(Flags::ERROR) || self.is_halted() {
            return Value::unknown(Type::String).not_null().marked(&marks);
        }
        let beginning = normalize(&text[..text.floor_char_boundary(LONGEST_PREFIX.min(exact_length))]);
        let prefix = Some(safe_prefix(&beginning).into());
        Value::unknown(Type::String).refined(Refinement { prefix, ..Refinement::NOT_NULL }).marked(&marks)
    }

    /// A string, or an unknown of whatever type.
    fn interpolated(&mut self, part: &Expr) -> Value {
        let value = self.whole(part);
        if !value.is_known() || value.as_str().is_some() {
            return value.unflagged(Flags::OPEN | Flags::UNIFIED);
        }
        let flags = if value.is_null() { Flags::NONE } else { value.marks().flags & Flags::LANGUAGE };
        let need = (Code::InvalidInterpolation, &"Only a string, number or bool can be put into text" as _);
        let (Ok(value) | Err(value)) = self.required(value, &Type::String, part.span, need);
        value.flagged(flags)
    }

    /// `strings` is a `for` whose body is a template, so the limits have already been applied to it.
    pub(super) fn join(&mut self, strings: &Expr) -> Value {
        let strings = self.whole(strings);
        let pieces =
            strings.as_sequence().map(|pieces| pieces.iter().map(Value::as_str).collect::<Option<String>>());
        self.meter.cost.make(pieces.iter().flatten().map(|text| text.len() as u64).sum());
        match pieces {
            Some(Some(text)) => {
                Value::string(text).built_from(strings.deep_flags()).marked(&strings.deep_marks())
            }
            Some(None) => Value::unknown(Type::String).marked(strings.marks()).marked(&tracking(&strings)),
            None => Value::unknown(Type::String).marked(&tracking(&strings)),
        }
    }
}
