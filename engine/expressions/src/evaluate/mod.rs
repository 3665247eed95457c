//! The evaluator: its state, its entry points, and the dispatch to each kind of expression.

mod calls;
mod catching;
mod collections;
mod conditional;
mod convert;
mod describing;
mod failures;
mod handles;
mod hoisting;
mod keeping;
mod lazy_calls;
mod loops;
mod meter;
mod operators;
mod reads;
mod rendering;
mod sampling;
mod searching;
mod splat;
mod template;
mod traced_calls;
mod traced_loops;
mod tracing;
mod traversal;

use std::sync::Arc;

use nigari_functions::check_digits;
use nigari_model::{Limits, Problem, Scope, Span, Symbol};
use nigari_values::{Flags, Marks, Provenance, Referent, Term, Value};

pub(crate) use self::keeping::{WORTH_KEEPING, without_provenance};
pub use self::sampling::Sampled;
use self::{
    failures::Failures, hoisting::Loop, keeping::Inputs, meter::Meter, rendering::Rendering, tracing::Trail,
};
pub(crate) use self::{failures::typed, loops::element_key, meter::size_of_copy, traced_loops::bound};
use crate::Expr;
use crate::expr::Kind;

type Names<'a> = &'a dyn Fn(&str) -> Option<Value>;

/// Evaluates the expressions of one pass of one node.
pub struct Evaluator<'a> {
    scope: &'a mut dyn Scope,
    pub(crate) limits: Limits,
    leads_back: Option<&'a dyn Fn(Symbol) -> bool>,
    names: Option<Names<'a>>,
    /// An unknown function may be one of a newer release, so it is a warning and an unknown.
    takes_newer_functions: bool,
    this: Value,
    overridden: Option<(Symbol, Value)>,
    pub(crate) variables: Vec<Value>,
    pub(crate) failures: Failures,
    arm: Arm,
    /// Only the type and the marks of the value being computed are wanted.
    is_unused: bool,
    /// The blocks that lead back and whose instances the enclosing loops go over.
    returning: Vec<Arc<dyn Referent>>,
    /// Inside `try` or `can`: what the success of the argument depends on so far.
    witnesses: Option<Provenance>,
    /// How many enclosing loops go over a sensitive or ephemeral collection, whose elements bear no mark.
    pub(crate) secret_loops: u32,
    stand_ins: usize,
    iterations: u64,
    /// A number past the digits limit may have been made, so results must be searched for one.
    may_hold_long_number: bool,
    rendering: Option<Rendering>,
    pub(crate) meter: Meter,
    /// The loops that are running, the innermost last.
    loops: Vec<Loop>,
    /// Those of the loop whose result is to be kept.
    inputs: Option<Box<Inputs>>,
    /// Counts warnings and calls to the outside, which a result that is kept would not bring about again.
    effects: u64,
    /// Present only in one side of a diff.
    trail: Option<Box<Trail>>,
}

/// Whether the value being computed is the one that will be used. Later variants prevail.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Arm {
    /// It is, or it may be.
    Taken,
    /// The next pass decides.
    Pending,
    Untaken,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a mut dyn Scope) -> Evaluator<'a> {
        Evaluator {
            limits: scope.environment().limits,
            trail: scope.environment().is_traced.then(Box::default),
            scope,
            leads_back: None,
            names: None,
            takes_newer_functions: false,
            this: Value::UNKNOWN,
            overridden: None,
            variables: Vec::new(),
            failures: Failures::default(),
            arm: Arm::Taken,
            is_unused: false,
            returning: Vec::new(),
            witnesses: None,
            secret_loops: 0,
            stand_ins: 0,
            iterations: 0,
            may_hold_long_number: false,
            rendering: None,
            meter: Meter::default(),
            loops: Vec::new(),
            inputs: None,
            effects: 0,
        }
    }

    /// Names the symbols that depend on the block being evaluated. An untaken arm does not request those.
    pub fn with_leads_back(self, leads_back: &'a dyn Fn(Symbol) -> bool) -> Self {
        Evaluator { leads_back: Some(leads_back), ..self }
    }

    pub fn with_newer_functions(self, takes_newer_functions: bool) -> Self {
        Evaluator { takes_newer_functions, ..self }
    }

    pub fn with_self(self, this: Value) -> Self {
        Evaluator { this, ..self }
    }

    /// Reads `symbol` as `value`, without asking the scope.
    pub fn with_override(self, symbol: Symbol, value: Value) -> Self {
        Evaluator { overridden: Some((symbol, value)), ..self }
    }

    /// Gives the values of [`Target::Named`](crate::Target::Named) references.
    pub fn with_names(self, names: &'a dyn Fn(&str) -> Option<Value>) -> Self {
        Evaluator { names: Some(names), ..self }
    }

    pub fn scope(&mut self) -> &mut dyn Scope {
        self.scope
    }

    /// The result holds no handle.
    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        let value = self.result(expr.span, |it| it.whole(expr));
        self.flush();
        value
    }

    /// For `for_each`: the result is no handle itself, but its elements may be or hold handles.
    pub fn evaluate_lazily(&mut self, expr: &Expr) -> Value {
        let value = self.result(expr.span, |it| {
            let value = it.lazy(expr);
            it.opened(value, expr.span)
        });
        self.flush();
        value
    }

    /// Resolves every handle in a value.
    pub fn force(&mut self, value: Value, span: Span) -> Value {
        let value = self.resolved(value, span);
        self.flush();
        value
    }

    /// Computes a value that leaves its expression: it shows any failure, and its numbers can be written out.
    pub(crate) fn result(&mut self, span: Span, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        let errors = self.error_count();
        let value = compute(self);
        if self.may_hold_long_number
            && let Err(problem) = check_digits(&value, &self.limits)
        {
            self.halt(problem, span);
        }
        let hides_failure = self.error_count() > errors && !value.deep_flags().has(Flags::ERROR);
        if hides_failure || self.is_halted() {
            return self.traced(Value::ERROR.marked(&tracking(&value)), Term::failure);
        }
        value
    }

    /// The value of an expression, with its handles resolved.
    pub(crate) fn whole(&mut self, expr: &Expr) -> Value {
        let value = self.lazy(expr);
        if !value.has_handle() {
            return value;
        }
        let whole = self.resolved(value, expr.span);
        self.replace_operand(&whole);
        whole
    }

    /// The value of an expression, which may be or hold handles.
    pub(crate) fn lazy(&mut self, expr: &Expr) -> Value {
        if self.is_halted() {
            return Value::ERROR;
        }
        let (earlier, memory) = (self.failures.len(), self.meter.cost.memory);
        self.meter.cost.work += 1;
        let may_hoist = expr.facts.does_work && !self.loops.is_empty();
        let value = match (may_hoist, self.is_tracing()) {
            (false, false) => self.dispatch(expr),
            (true, false) => self.hoisting(expr),
            (_, true) => self.as_operand(expr, may_hoist),
        };
        if self.meter.cost.memory > memory {
            self.meter.release(memory, &value);
            self.admits_cost(expr.span);
        }
        if self.failures.len() > earlier {
            self.describe_failures(earlier, expr);
        }
        value
    }

    fn dispatch(&mut self, expr: &Expr) -> Value {
        let span = expr.bare_span;
        let computed = match &expr.kind {
            Kind::Constant(value) => return value.clone(),
            Kind::Reference(reference) => return self.read(reference),
            Kind::Variable(position) => {
                return self.variables.get(*position).cloned().unwrap_or(Value::UNKNOWN);
            }
            Kind::Tuple(elements) => return self.collection(elements, span, Value::tuple),
            Kind::Record(keys, values) => {
                return self.collection(values, span, |values| Value::object_of(keys.clone(), values));
            }
            Kind::Traversal(source, steps) => return self.traversal(source, steps),
            Kind::Linked(inner) => return self.lazy(inner),
            Kind::Blocks(body) => return self.nested_json_body(body, span),
            Kind::LongNumber(value) => self.noted(value.clone()),
            Kind::Object(items) => self.object(items, span),
            Kind::Template(parts) => self.template(parts, span),
            Kind::Join(strings) => self.join(strings),
            Kind::Call(call) => self.call(call),
            Kind::Unary(operator, operand) => self.unary(*operator, operand, span),
            Kind::Binary(operator, operands) => self.binary(*operator, operands, span),
            Kind::Conditional(parts) => self.conditional(parts),
            Kind::For(it) => self.for_expression(it, span),
            Kind::Shared(slot) => self.fetch(slot),
            Kind::Failure(problem) => self.fail(span, &Marks::NONE, || Problem::clone(problem)),
        };
        self.witness(computed.marks());
        computed
    }

    pub(crate) fn in_arm<T>(&mut self, arm: Arm, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.arm;
        self.arm = outer.max(arm);
        let result = work(self);
        self.arm = outer;
        result
    }

    /// Evaluates what is not, or may not be, used. Its errors are dropped, and leave no flag.
    pub(crate) fn unused(&mut self, expr: &Expr, arm: Arm) -> Value {
        if let Some(value) = expr.as_constant() {
            self.note_operand(value);
            return value.clone();
        }
        let was_unused = std::mem::replace(&mut self.is_unused, true);
        let (value, has_failed) = self.in_arm(arm, |it| it.discarding(|it| it.whole(expr)));
        self.is_unused = was_unused;
        if has_failed && self.is_tracing() {
            self.replace_operand(&Value::unknown(value.ty()).traced(Term::failure));
        }
        if has_failed { value.deep_unflagged(Flags::ERROR) } else { value }
    }
}

/// The tracking marks of a value and of all its parts.
pub(crate) fn tracking(value: &Value) -> Marks {
    value.deep_marks().tracking()
}

/// Whether it is an unknown, or a null, of no particular type.
fn is_untyped(value: &Value) -> bool {
    (value.is_null() || !value.is_known()) && value.written_type().is_dynamic()
}

/// An unknown of any type that stands for whichever part of `value`.
fn unknown_part_of(value: &Value) -> Value {
    Value::UNKNOWN.marked(value.marks()).marked(&tracking(value))
}
