//! Giving each unknown its term, in one side of a diff.
//!
//! The value of each expression is left on a trail. What an expression finds there when it is done are its
//! operands, so one place can say how any result was made, and no operator or function knows of terms.

use nigari_hcl_parser::{BinaryOperator, UnaryOperator};
use nigari_model::Span;
use nigari_values::{Flags, Operation, Term, Type, VALUE_SIZE, Value, convert};

use super::{Arm, is_untyped};
use crate::expr::Kind;
use crate::{Evaluator, Expr};

/// Roughly the bytes of a term and the unknown that has it, without its operands.
const TERM_SIZE: u64 = 256;

#[derive(Default)]
pub(super) struct Trail {
    /// The values of the parts of the expressions that are being evaluated, as far as they have come.
    operands: Vec<Value>,
    /// The loops over what is unknown that are running: how many variables are around each, and its level.
    pub(super) binders: Vec<(usize, u32)>,
    /// How many results have needed a term. While it stands still, nothing was done that could yet fail.
    terms: usize,
    /// The last argument of `try` that succeeded will do so whatever the unknowns in it turn out to be.
    pub(super) is_attempt_sure: bool,
}

impl Evaluator<'_> {
    #[inline]
    pub(crate) fn is_tracing(&self) -> bool {
        self.trail.is_some()
    }

    /// [`Value::traced`], if this is one side of a diff.
    #[inline]
    pub(crate) fn traced(&mut self, value: Value, term: impl FnOnce() -> Term) -> Value {
        match &mut self.trail {
            Some(trail) if !value.is_traced() => {
                trail.terms += 1;
                self.meter.cost.make(TERM_SIZE);
                value.traced(term)
            }
            _ => value,
        }
    }

    /// In a diff, how the value of `expr` is made. It is what was evaluated last.
    pub fn term_of_last(&mut self, expr: &Expr) -> Option<Term> {
        let value = self.trail.as_mut()?.operands.pop()?;
        Some(Term::same(self.operand_of(expr, value)))
    }

    #[inline(never)]
    pub(super) fn as_operand(&mut self, expr: &Expr, may_hoist: bool) -> Value {
        let value = if may_hoist { self.hoisting(expr) } else { self.dispatch_with_term(expr) };
        self.note_operand(&value);
        value
    }

    #[inline]
    pub(super) fn note_operand(&mut self, value: &Value) {
        if let Some(trail) = &mut self.trail {
            trail.operands.push(value.clone());
        }
    }

    #[inline]
    pub(super) fn drop_operand(&mut self) {
        if let Some(trail) = &mut self.trail {
            trail.operands.pop();
        }
    }

    /// Puts a value in place of its handles. What resolving them left on the trail is below it.
    #[inline]
    pub(super) fn replace_operand(&mut self, value: &Value) {
        self.drop_operand();
        self.note_operand(value);
    }

    pub(super) fn operand_count(&self) -> usize {
        self.trail.as_ref().map_or(0, |trail| trail.operands.len())
    }

    pub(super) fn term_count(&self) -> usize {
        self.trail.as_ref().map_or(0, |trail| trail.terms)
    }

    pub(super) fn take_operands(&mut self, start: usize) -> Vec<Value> {
        self.trail.as_mut().map(|it| it.operands.split_off(start.min(it.operands.len()))).unwrap_or_default()
    }

    pub(super) fn dispatch_with_term(&mut self, expr: &Expr) -> Value {
        if !self.is_tracing() {
            return self.dispatch(expr);
        }
        let start = self.operand_count();
        let value = self.dispatch(expr);
        let is_settled = value.is_traced() && !value.has_terms();
        if is_settled || value.has(Flags::PENDING) || self.is_halted() {
            self.trail.iter_mut().for_each(|trail| trail.operands.truncate(start));
            return value;
        }
        let operands = self.take_operands(start);
        let operation = match &expr.kind {
            Kind::Call(call) => return self.traced_call(expr, call, value, operands),
            Kind::Conditional(_) => return self.traced_conditional(expr, value, operands),
            _ if value.is_traced() => return value,
            Kind::Template(parts) => {
                let operands = with_literal_text(parts, operands);
                return self.made_by(expr, value, Operation::Template, operands);
            }
            Kind::Join(_) => {
                match operands.first().filter(|it| it.term().is_none()).and_then(Value::elements) {
                    Some(pieces) => {
                        let pieces = pieces.iter().map(|it| it.clone().marked(operands[0].marks())).collect();
                        return self.made_by(expr, value, Operation::Template, pieces);
                    }
                    None => Operation::Other("joined"),
                }
            }
            Kind::Object(_) => Operation::Object,
            Kind::Unary(UnaryOperator::Negate, _) => Operation::Operator("-"),
            Kind::Unary(..) => Operation::Operator("!"),
            Kind::Binary(operator, _) => Operation::Operator(symbol(*operator)),
            _ if !value.is_known() && value.has(Flags::ERROR) => return self.traced(value, Term::failure),
            // These only pass values on, or have given them terms as they went.
            _ => return value,
        };
        self.made_by(expr, value, operation, operands)
    }

    fn made_by(&mut self, expr: &Expr, value: Value, operation: Operation, operands: Vec<Value>) -> Value {
        let term = self.term_of(expr, operation, operands);
        self.traced(value, || term)
    }

    pub(super) fn term_of(&mut self, expr: &Expr, operation: Operation, operands: Vec<Value>) -> Term {
        self.trail.iter_mut().for_each(|trail| trail.terms += 1);
        self.meter.cost.make(TERM_SIZE + VALUE_SIZE * operands.len() as u64);
        Term::new(operation, operands.into_iter().map(|it| self.operand_of(expr, it)).collect::<Vec<_>>())
    }

    /// A value that `expr` has read, as a term may hold it.
    pub(super) fn operand_of(&mut self, expr: &Expr, value: Value) -> Value {
        let value = match value.has_handle() {
            true => self.watching_returns(Some(expr), |it| it.without_handles(value, expr.span)),
            false => value,
        };
        // The elements of a secret bear no mark of their own.
        if self.secret_loops > 0 { value.flagged(Flags::HIDDEN) } else { value }
    }

    /// No term is worth a cycle, so what may wait for the asking block gives an unknown with none.
    pub(super) fn without_handles(&mut self, value: Value, span: Span) -> Value {
        match value.has_handle() {
            true if self.arm != Arm::Taken || !self.returning.is_empty() => Value::UNKNOWN,
            true => self.discarding(|it| it.resolved(value, span)).0,
            false => value,
        }
    }

    /// Of an arm that is not taken only the type counts.
    fn traced_conditional(&mut self, expr: &Expr, value: Value, operands: Vec<Value>) -> Value {
        let [choice, first, second] = &operands[..] else { return value };
        let (taken, other) = match truth(choice) {
            Some(true) => (first, second),
            Some(false) => (second, first),
            None => {
                let term = self.term_of(expr, Operation::Conditional, operands);
                return value.retraced(|| term);
            }
        };
        if is_untyped(&value) && !value.is_known() && other.ty() == Type::String {
            return value.retraced(|| Term::conversion(taken, &Type::String));
        }
        self.traced(value, || Term::conversion(taken, &Type::Dynamic))
    }

    /// Notes whether an argument of `try` has only picked out a value. Nothing may be evaluated after this.
    #[inline]
    pub(super) fn note_attempt(&mut self, argument: &Expr, has_made_terms: bool) {
        if let Some(trail) = &mut self.trail {
            trail.is_attempt_sure = !has_made_terms && is_computed_here(argument);
        }
    }
}

/// Whether no part of it can have been computed earlier, and kept.
fn is_computed_here(expr: &Expr) -> bool {
    let mut is_here = !expr.facts.does_work && !matches!(expr.kind, Kind::Shared(_));
    expr.each_child(&mut |child| is_here = is_here && is_computed_here(child));
    is_here
}

pub(super) fn truth(condition: &Value) -> Option<bool> {
    convert(condition, &Type::Bool).ok()?.as_bool()
}

/// A template does not evaluate its literal text, so that is not on the trail.
fn with_literal_text(parts: &[Expr], computed: Vec<Value>) -> Vec<Value> {
    let mut computed = computed.into_iter();
    let piece = |part: &Expr| match part.as_constant().filter(|it| it.as_str().is_some()) {
        Some(text) => text.clone(),
        None => computed.next().unwrap_or(Value::UNKNOWN),
    };
    parts.iter().map(piece).collect()
}

fn symbol(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Or => "||",
        BinaryOperator::And => "&&",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessOrEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterOrEqual => ">=",
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Remainder => "%",
    }
}
