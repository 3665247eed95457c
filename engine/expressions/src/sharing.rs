//! Finding the expressions that are the same for all instances of a block.

use std::sync::Arc;

use nigari_model::Symbol;
use nigari_values::Value;

use crate::Expr;
use crate::expr::{Callee, Kind, Step, StepKind};

/// The shared expressions of one repeated block.
#[derive(Default)]
pub struct Slots(Vec<Arc<Slot>>);

pub(crate) struct Slot {
    pub index: u32,
    pub expr: Expr,
    pub position: Position,
    pub symbols: Box<[Symbol]>,
    pub renders_template: bool,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    /// How many loop and iterator variables are in scope.
    pub variables: usize,
    /// Its reader may need only a part of it, so its handles stay unresolved.
    pub is_lazy: bool,
    /// It is inside `try` or `can`.
    pub is_caught: bool,
}

impl Slots {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get(&self, index: u32) -> Option<&Slot> {
        self.0.get(index as usize).map(Arc::as_ref)
    }

    /// Gives a slot to each largest part of `expr` that is worth computing once.
    pub(crate) fn share(&mut self, expr: &mut Expr, position: Position) {
        let facts = expr.facts;
        if !facts.has_input || !facts.does_work {
            return;
        }
        if facts.varies || facts.variables_needed(position.variables) > 0 {
            return self.share_parts(&mut expr.kind, position);
        }
        let mut symbols = Vec::new();
        expr.each_symbol(&mut |symbol, _| symbols.push(symbol));
        symbols.sort_unstable();
        symbols.dedup();
        let kind = std::mem::replace(&mut expr.kind, Kind::Constant(Value::NULL));
        let slot = Arc::new(Slot {
            index: self.0.len() as u32,
            expr: Expr { kind, ..*expr },
            position,
            symbols: symbols.into(),
            renders_template: facts.renders_template,
        });
        expr.kind = Kind::Shared(slot.clone());
        self.0.push(slot);
    }

    fn share_parts(&mut self, kind: &mut Kind, position: Position) {
        let (whole, lazy) = (Position { is_lazy: false, ..position }, Position { is_lazy: true, ..position });
        match kind {
            Kind::Tuple(parts) | Kind::Record(_, parts) => self.share_each(parts, position),
            Kind::Object(items) => {
                for [key, value] in items {
                    self.share(key, whole);
                    self.share(value, position);
                }
            }
            Kind::Template(parts) => self.share_each(parts, whole),
            Kind::Join(inner) | Kind::Unary(_, inner) => self.share(inner, whole),
            Kind::Binary(_, operands) => self.share_each(&mut **operands, whole),
            Kind::Conditional(parts) => self.share_each(&mut **parts, whole),
            Kind::Traversal(source, steps) => {
                self.share(source, lazy);
                self.share_keys(steps, whole);
            }
            Kind::Call(call) => {
                let is_caught = position.is_caught || matches!(call.callee, Callee::Try | Callee::Can);
                for at in 0..call.arguments.len() {
                    let is_lazy = call.takes_handles(at);
                    self.share(&mut call.arguments[at], Position { is_lazy, is_caught, ..position });
                }
            }
            Kind::For(it) => {
                self.share(&mut it.collection, lazy);
                let variables = position.variables + 1 + usize::from(it.binds_key);
                self.share_each(it.key.as_mut_slice(), Position { variables, ..whole });
                self.share(&mut it.value, Position { variables, ..position });
                self.share_each(it.condition.as_mut_slice(), Position { variables, ..whole });
            }
            _ => {}
        }
    }

    fn share_each(&mut self, parts: &mut [Expr], position: Position) {
        parts.iter_mut().for_each(|part| self.share(part, position));
    }

    fn share_keys(&mut self, steps: &mut [Step], position: Position) {
        for step in steps {
            match &mut step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index(key) => self.share(key, position),
                StepKind::Splat(each) => self.share_keys(each, position),
            }
        }
    }
}
