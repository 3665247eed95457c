//! Tuple and object literals.

use nigari_model::{Code, Span};
use nigari_values::{Marks, Type, Value};

use super::tracking;
use crate::{Evaluator, Expr};

pub(super) const INVALID_KEY: (Code, &dyn std::fmt::Display) = (Code::InvalidKey, &"A key must be a string");

impl Evaluator<'_> {
    pub(super) fn collection(
        &mut self,
        parts: &[Expr],
        span: Span,
        build: impl FnOnce(Vec<Value>) -> Value,
    ) -> Value {
        let (mut values, mut size) = (Vec::with_capacity(parts.len()), 0u64);
        for part in parts {
            let value = self.lazy(part);
            size = size.saturating_add(value.size());
            if !self.admits_part(size, &value, span) {
                return Value::ERROR;
            }
            values.push(value);
        }
        self.within_limits(build(values), span)
    }

    /// An object whose keys are computed, or repeated.
    pub(super) fn object(&mut self, items: &[[Expr; 2]], span: Span) -> Value {
        let (mut entries, mut unplaced) = (Vec::with_capacity(items.len()), Vec::new());
        let (mut marks, mut size) = (Marks::NONE, 0u64);
        for [key_expr, value] in items {
            let key = self.whole(key_expr);
            let (Ok(key) | Err(key)) = self.required(key, &Type::String, key_expr.span, INVALID_KEY);
            let (key, value) = (key.certain_top(), self.lazy(value));
            size = size.saturating_add(key.size()).saturating_add(value.size());
            if !self.admits_part(size, &value, span) {
                return Value::ERROR;
            }
            marks.add(key.marks());
            match key.as_string() {
                Some(name) => entries.push((name.clone(), value)),
                None => unplaced.push(value),
            }
        }
        if unplaced.is_empty() {
            return self.within_limits(Value::object(entries), span).marked(&marks);
        }
        unplaced.extend(entries.into_iter().map(|(_, value)| value));
        self.unknown_made_of(unplaced, &marks.tracking(), span)
    }

    /// The unknown in place of a collection that would have held some of `parts`.
    pub(super) fn unknown_made_of(&mut self, parts: Vec<Value>, marks: &Marks, span: Span) -> Value {
        let mut parts = Value::tuple(parts);
        // After an error or a stand-in nothing uses the result, so nothing more is requested for it.
        if !marks.flags.has(nigari_values::Flags::TRACKING) {
            parts = self.resolved(parts, span);
        }
        Value::UNKNOWN.marked(marks).marked(&tracking(&parts))
    }
}
