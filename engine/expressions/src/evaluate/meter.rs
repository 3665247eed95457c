//! Counting what an evaluator costs, towards the limits on an evaluation's totals.

use nigari_model::{Cost, Limit, Span};
use nigari_values::Value;

use crate::Evaluator;

/// A long pass pays in instalments of this many steps, and so learns that the evaluation is over.
const INSTALMENT: u64 = 1 << 16;

/// The most bytes that a collection takes for each one of its size, which leaves out what its parts are kept in.
const MOST_OVERHEAD: u64 = 6;

#[derive(Default)]
pub(crate) struct Meter {
    /// All the work so far, and the memory that the values in hand may hold.
    pub cost: Cost,
    paid_work: u64,
    /// While above zero, the work may turn out to be another's to pay for.
    pub(super) deferrals: u32,
}

impl Meter {
    /// Of what was made since the memory stood at `before`, all is freed but what `value` can hold.
    pub fn release(&mut self, before: u64, value: &Value) {
        // A term holds on to what it was made of.
        if value.has_terms() {
            return;
        }
        let overhead = if value.elements().is_some() { MOST_OVERHEAD } else { 1 };
        self.cost.memory = self.cost.memory.min(before.saturating_add(value.size().saturating_mul(overhead)));
    }

    pub fn add(&mut self, cost: Cost) {
        self.cost.work = self.cost.work.saturating_add(cost.work);
        self.cost.memory = self.cost.memory.saturating_add(cost.memory);
    }
}

/// The bytes that it takes to copy the parts of a body without their provenance, as a resource's result does.
pub(crate) fn size_of_copy(body: &Value) -> u64 {
    let has_to_be_copied = |part: &&Value| {
        part.has_provenance() && part.elements().is_some_and(|it| it.iter().any(Value::has_provenance))
    };
    let parts = body.elements().unwrap_or_default().iter().filter(has_to_be_copied);
    parts.map(|part| part.own_size() + size_of_copy(part)).sum()
}

impl Evaluator<'_> {
    /// Counts a value that goes into the plan, where it is written out whatever it shares with others.
    pub fn count_planned(&mut self, value: &Value) {
        self.meter.cost.read(value.size());
        self.pay();
    }

    /// Whether evaluation goes on, given what it has cost.
    pub(crate) fn admits_cost(&mut self, span: Span) -> bool {
        let Meter { cost, paid_work, deferrals } = self.meter;
        let is_too_much_alone = cost.work > self.limits.get(Limit::TotalWork)
            || cost.memory > self.limits.get(Limit::TotalMemory);
        if is_too_much_alone || (deferrals == 0 && cost.work - paid_work >= INSTALMENT) {
            let memory = if is_too_much_alone { cost.memory } else { 0 };
            let environment = self.scope.environment();
            environment.spend(Cost { work: cost.work - paid_work, memory });
            self.meter.paid_work = cost.work;
            if let Some(problem) = environment.exhausted() {
                self.halt(problem, span);
            }
        }
        !self.is_halted()
    }

    /// Pays for what has been evaluated. The values of a pass that waits are thrown away, and cost no memory.
    pub(super) fn pay(&mut self) {
        let Meter { cost, paid_work, .. } = self.meter;
        let memory = if self.stand_ins == 0 { cost.memory } else { 0 };
        self.scope.environment().spend(Cost { work: cost.work - paid_work, memory });
        (self.meter.paid_work, self.meter.cost.memory) = (cost.work, 0);
    }
}
