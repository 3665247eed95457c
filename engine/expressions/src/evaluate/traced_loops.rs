//! The terms of loops and splats.
//!
//! Over what is not known for sure, the body is evaluated once with variables that stand for any element. They
//! are told apart by a level, not by a name.

use nigari_model::Span;
use nigari_values::{Flags, Operation, Term, Value, literal};

use super::tracing::truth;
use crate::expr::{For, Step, each_key};
use crate::{Evaluator, Expr};

/// A loop's key or value as the variable of a `level`, if there is one.
pub(crate) fn bound(unknown: Value, level: Option<u32>, is_key: bool) -> Value {
    match level {
        Some(level) => unknown.traced(|| Term::new(Operation::Bound { level, is_key }, [])),
        None => unknown,
    }
}

impl Evaluator<'_> {
    /// A first plan goes over a set with unknown members as if it knew their order and number. A diff stands for
    /// a later one, which does know them, so it may not guess.
    pub(crate) fn in_certain_order(&self, collection: Value) -> Value {
        if !self.is_tracing() || !collection.is_unordered_set() || collection.has(Flags::PENDING) {
            return collection;
        }
        let unknown = Value::unknown(collection.ty()).not_null().marked(&collection.deep_marks());
        unknown.flagged(Flags::UNSEEN).traced(|| Term::same(collection))
    }

    /// The lowest level that captures none of the first `variables`. A loop that uses no outer variable has the
    /// same level wherever it stands, so it can be moved into a local.
    pub(super) fn free_level(&self, variables: usize) -> u32 {
        let Some(trail) = &self.trail else { return 0 };
        // A template gets the outer variables as constants.
        let is_visible = |outer: usize| outer < variables || self.rendering.is_some();
        trail.binders.iter().filter(|(outer, _)| is_visible(*outer)).map(|it| it.1 + 1).max().unwrap_or(0)
    }

    /// JSON's blocks do not say which they use, and count as impure.
    fn variables_used_by(&self, expr: &Expr) -> usize {
        let in_scope = self.variables.len();
        if expr.facts.is_impure { in_scope } else { expr.facts.variables_needed(in_scope) }
    }

    pub(crate) fn bind_level(&mut self, variables: usize) -> u32 {
        let (level, outer) = (self.free_level(variables), self.variables.len());
        self.trail.iter_mut().for_each(|trail| trail.binders.push((outer, level)));
        level
    }

    pub(crate) fn unbind_level(&mut self) {
        self.trail.iter_mut().for_each(|trail| _ = trail.binders.pop());
    }

    pub(super) fn traced_unknown_loop(&mut self, it: &For, collection: &Value, span: Span) -> Value {
        let in_scope = self.variables.len();
        let parts = || it.condition.iter().chain(&it.key).chain([&it.value]);
        let needed = parts().map(|it| self.variables_used_by(it)).max().unwrap_or(0);
        let (level, start) = (self.bind_level(needed), self.operand_count());
        let result = self.for_unknown(it, collection, Some(level));
        self.variables.truncate(in_scope);
        self.unbind_level();
        let mut operands = vec![self.without_handles(collection.clone(), span)];
        operands.append(&mut self.take_operands(start));
        let (has_condition, has_key) = (it.condition.is_some(), it.key.is_some());
        let operation = Operation::For { level, has_condition, has_key, groups: it.groups };
        let term = self.term_of(&it.value, operation, operands);
        result.retraced(|| term)
    }

    /// Of a loop that has gone over the elements of `collection`, and has left its operands from `start` on.
    pub(super) fn traced_turns(
        &mut self,
        it: &For,
        collection: &Value,
        result: Value,
        start: usize,
        span: Span,
    ) -> Value {
        if collection.may_grow() || !result.is_known() && collection.is_unordered_set() {
            let outer = self.loops.last().map_or(0, |it| it.outer);
            self.variables.truncate(outer);
            let (any, _) = self.discarding(|this| this.traced_unknown_loop(it, collection, span));
            return result.retraced(|| Term::same(any));
        }
        if result.is_known() || result.has(Flags::PENDING) {
            return result;
        }
        let (mut operands, mut turns) = (self.take_operands(start).into_iter().peekable(), Vec::new());
        while operands.peek().is_some() {
            let condition = it.condition.as_ref().and_then(|_| operands.next());
            let verdict = condition.as_ref().map_or(Some(true), truth);
            if verdict == Some(false) {
                continue;
            }
            let key = it.key.as_ref().and_then(|_| operands.next());
            let value = operands.next().map(|value| self.operand_of(&it.value, value));
            let parts = [
                (literal!("if"), condition.filter(|_| verdict.is_none())),
                (literal!("key"), key),
                (literal!("value"), value),
            ];
            turns.push(Value::object(parts.into_iter().filter_map(|(name, part)| Some((name, part?)))));
        }
        let name = match &it.key {
            None => "tuple_of",
            Some(_) if it.groups => "groups_of",
            Some(_) => "object_of",
        };
        let term = self.term_of(&it.value, Operation::Other(name), turns);
        result.retraced(|| term)
    }

    pub(super) fn traced_splat(&mut self, source: Value, each: &[Step], span: Span) -> Value {
        let source = self.in_certain_order(source);
        let result = self.splat_once(source.clone(), each, span);
        let is_in_doubt = match source.as_sequence() {
            Some(_) => source.may_grow(),
            None => !source.is_known() && source.as_handle().is_none(),
        };
        if result.is_traced() && !is_in_doubt || result.has(Flags::PENDING) {
            return result;
        }
        let mut needed = 0;
        each_key(each, &mut |key| needed = needed.max(self.variables_used_by(key)));
        let level = self.bind_level(needed);
        let (any, _) = self.discarding(|it| it.follow(bound(Value::UNKNOWN, Some(level), false), each, None));
        self.unbind_level();
        let source = self.without_handles(source, span);
        result.retraced(|| Term::new(Operation::Splat(level), [source, any]))
    }
}
