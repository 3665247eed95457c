//! What is the same for every turn of a loop is computed in the first turn that needs it.

use nigari_model::Phase;
use nigari_values::{Marks, Value};
use rustc_hash::FxHashMap;

use super::Arm;
use crate::{Evaluator, Expr};

/// Fewer steps than this take less time than looking their result up.
const WORTH_HOISTING: u64 = 8;

/// A loop that is running, with the values that depend on none of its variables.
pub(super) struct Loop {
    /// How many variables are in scope around it.
    pub(super) outer: usize,
    /// By the address of the expression, which outlives the loop, and by what it is evaluated for.
    hoisted: FxHashMap<(usize, Arm, bool), Hoisted>,
}

#[derive(Clone)]
struct Hoisted {
    value: Value,
    witnesses: Marks,
    stand_ins: usize,
}

impl Loop {
    pub fn new(outer: usize) -> Loop {
        Loop { outer, hoisted: FxHashMap::default() }
    }
}

impl Evaluator<'_> {
    /// Evaluates an expression inside a loop. One that fails is not kept, so each turn raises its own errors.
    pub(super) fn hoisting(&mut self, expr: &Expr) -> Value {
        let facts = expr.facts;
        let needed = facts.variables_needed(self.variables.len());
        // A template may call any function, and in apply some give another result each time.
        let is_impure =
            facts.is_impure || (facts.renders_template && self.scope.environment().phase == Phase::Apply);
        let Some(at) = self.loops.iter().position(|it| it.outer >= needed).filter(|_| !is_impure) else {
            return self.dispatch_with_term(expr);
        };
        let key = (std::ptr::from_ref(expr).addr(), self.arm, self.is_unused);
        if let Some(Hoisted { value, witnesses, stand_ins }) = self.loops[at].hoisted.get(&key).cloned() {
            self.stand_ins += stand_ins;
            self.witness(&witnesses);
            return value;
        }
        let (errors, stand_ins, work) = (self.error_count(), self.stand_ins, self.meter.cost.work);
        let (value, witnesses) = match self.witnesses {
            Some(_) => self.witnessing(|it| it.dispatch_with_term(expr)),
            None => (self.dispatch_with_term(expr), Marks::NONE),
        };
        self.witness(&witnesses);
        if self.error_count() == errors && (facts.has_loop || self.meter.cost.work - work >= WORTH_HOISTING) {
            let hoisted = Hoisted { value: value.clone(), witnesses, stand_ins: self.stand_ins - stand_ins };
            self.loops[at].hoisted.insert(key, hoisted);
        }
        value
    }
}
