//! What is known of an expression before it is evaluated, to tell when its value must stay the same.

use crate::expr::{Callee, Effort, Kind, LazyFunction, Step, StepKind};
use crate::{Expr, Target};

/// A literal of this size is as much of an input as a reference is.
const LARGE_LITERAL: u64 = 1024;

/// The variables from this position on share one bit.
const LAST_BIT: usize = u16::BITS as usize - 1;

/// What is true of an expression or of any part of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// A bit for the position of each loop or iterator variable that it uses, its own too.
    variables: u16,
    /// It can differ from one instance to the next.
    pub varies: bool,
    /// It can differ from one evaluation to the next.
    pub is_impure: bool,
    /// It reads something that can be large.
    pub has_input: bool,
    /// Its cost can grow with its inputs.
    pub does_work: bool,
    pub has_loop: bool,
    pub renders_template: bool,
}

impl Facts {
    pub fn of(expr: &Expr) -> Facts {
        let mut facts = Facts::default();
        match &expr.kind {
            Kind::Constant(value) => facts.has_input = value.size() >= LARGE_LITERAL,
            Kind::Reference(reference) => {
                facts.has_input = true;
                facts.varies =
                    matches!(reference.target, Target::Repetition(_) | Target::This | Target::Named(_));
            }
            Kind::Variable(position) => facts.variables = 1 << LAST_BIT.min(*position),
            Kind::For(_) => (facts.does_work, facts.has_loop) = (true, true),
            Kind::Traversal(source, steps) => facts.does_work = has_general_splat(source, steps),
            Kind::Call(call) => {
                use LazyFunction::{Element, Length, Lookup};
                facts.is_impure = matches!(call.callee, Callee::BuiltIn(function, _) if function.is_impure());
                facts.renders_template = call.effort == Effort::Renders;
                facts.has_input = matches!(call.effort, Effort::ReadsFile | Effort::Renders);
                facts.does_work = !matches!(
                    call.callee,
                    Callee::Try | Callee::Can | Callee::BuiltIn(_, Some(Length | Element | Lookup))
                );
            }
            // Its expressions are not among the children.
            Kind::Blocks(_) => facts.is_impure = true,
            _ => {}
        }
        facts.varies |= facts.is_impure;
        expr.each_child(&mut |child| {
            facts.variables |= child.facts.variables;
            facts.varies |= child.facts.varies;
            facts.is_impure |= child.facts.is_impure;
            facts.has_input |= child.facts.has_input;
            facts.does_work |= child.facts.does_work;
            facts.has_loop |= child.facts.has_loop;
            facts.renders_template |= child.facts.renders_template;
        });
        facts
    }

    /// How many of the variables in scope, from the outermost, its value may depend on.
    pub fn variables_needed(self, in_scope: usize) -> usize {
        if in_scope > LAST_BIT && self.variables >> LAST_BIT != 0 {
            return in_scope;
        }
        let used = self.variables & ((1 << in_scope.min(LAST_BIT)) - 1);
        (u16::BITS - used.leading_zeros()) as usize
    }
}

/// `block[*].attribute` is not one: it only makes a handle.
fn has_general_splat(source: &Expr, steps: &[Step]) -> bool {
    let Some(StepKind::Splat(each)) = steps.last().map(|step| &step.kind) else { return false };
    let is_on_block = steps.len() == 1 && source.as_reference().is_some_and(|it| it.block().is_some());
    !(is_on_block && matches!(**each, [] | [Step { kind: StepKind::Attribute(_), .. }]))
}
