//! The functions that leave handles unresolved. Any unusual case goes to the ordinary function.

use nigari_model::Span;
use nigari_values::{Flags, Keys, Marks, Type, Value, convert};

use super::handles::{shape, shape_marks};
use super::tracking;
use crate::expr::{Call, LazyFunction};
use crate::{Evaluator, Expr, convert_within};

impl Evaluator<'_> {
    /// The first of `arguments` is or holds a handle, and the others are resolved.
    pub(super) fn lazy_call(
        &mut self,
        function: LazyFunction,
        call: &Call,
        arguments: &[Value],
    ) -> Option<Value> {
        let (collection, others) = arguments.split_first().filter(|(first, _)| !first.may_grow())?;
        if arguments.iter().any(|argument| argument.has(Flags::PENDING)) {
            return Some(Value::STAND_IN);
        }
        let span = call.arguments.first()?.span;
        let (length, keys, marks): (usize, Option<&Keys>, Marks) = match collection.as_handle() {
            Some(handle) => {
                shape(handle).map(|(length, keys)| (length, keys, shape_marks(handle, collection.marks())))?
            }
            None => (
                collection.elements()?.len(),
                collection.as_entries().map(|it| it.keys),
                collection.marks().clone(),
            ),
        };
        let result = match (function, keys, others) {
            (LazyFunction::Length, _, []) => Value::number(length),
            (LazyFunction::Keys, Some(keys), []) => {
                Value::tuple(keys.iter().cloned().map(Value::string).collect())
            }
            (LazyFunction::Values, Some(_), []) => {
                Value::tuple((0..length).map(|at| self.lazy_part(collection, at, span)).collect())
            }
            (LazyFunction::Element, None, [index]) if length > 0 => {
                let index = convert(index, &Type::Number).ok()?;
                if !index.is_known() {
                    return Some(self.unknown_choice(call, collection, &index, span));
                }
                let at = index.as_number()?.to_i64()?.rem_euclid(length as i64) as usize;
                return Some(
                    self.lazy_part(collection, at, span).marked(collection.marks()).marked(index.marks()),
                );
            }
            (LazyFunction::Lookup, Some(keys), [key, default @ ..]) if default.len() < 2 => {
                let key = convert_within(key, &Type::String, &self.limits).ok()?.certain_top();
                if !key.is_known() {
                    let default = default.first().map(tracking).unwrap_or_default();
                    return Some(self.unknown_choice(call, collection, &key, span).marked(&default));
                }
                match keys.position(key.as_str()?) {
                    Some(at) => {
                        return Some(
                            self.lazy_part(collection, at, span)
                                .marked(collection.marks())
                                .marked(key.marks()),
                        );
                    }
                    None => default.first()?.clone().marked(key.marks()),
                }
            }
            _ => return None,
        };
        if matches!(function, LazyFunction::Keys | LazyFunction::Values) {
            self.meter.cost.make(result.own_size());
        }
        Some(result.marked(&marks))
    }

    fn lazy_part(&mut self, collection: &Value, at: usize, span: Span) -> Value {
        match collection.as_handle() {
            Some(handle) => self.part(handle, at, span),
            None => {
                collection.elements().and_then(|elements| elements.get(at)).cloned().unwrap_or(Value::UNKNOWN)
            }
        }
    }

    /// A choice by an unknown index or key, which like `block[unknown]` must not wait for the asking block.
    fn unknown_choice(&mut self, call: &Call, collection: &Value, index: &Value, span: Span) -> Value {
        let unknown = self.watching_returns(call.arguments.first(), |it| match collection.as_handle() {
            Some(handle) => it.any_part(handle, collection.marks(), index, span, &mut &[][..]),
            None => Value::UNKNOWN.marked(collection.marks()).marked(&it.candidates(collection, span)),
        });
        unknown.marked(index.marks())
    }

    /// An argument whose elements a function only moves. Those that may wait for the asking block stay unread.
    pub(super) fn movable(&mut self, argument: &Expr) -> Value {
        let value = self.lazy(argument);
        if !value.has_handle() {
            return value;
        }
        self.watching_returns(Some(argument), |it| match value.as_handle() {
            _ if it.returning.is_empty() => it.resolved(value, argument.span),
            Some(handle) if !it.is_returning(handle) => it.resolved(value, argument.span),
            _ => it.in_parts(value, argument.span),
        })
    }
}
