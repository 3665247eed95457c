//! Raising, discarding and reporting errors, and stopping at a limit.

use std::mem;

use nigari_model::{Code, Limit, Problem, Span};
use nigari_values::{Fingerprint, Flags, Marks, Term, Type, Value, View};

use crate::conversion::check_extent;
use crate::{Evaluator, Expr, Refusal, convert_once, convert_within};

/// More errors than this in one expression or body would help no reader.
const MOST_ERRORS: usize = 256;

/// What was refused upstream can be wrapped until it is too large again, which is no new mistake.
fn is_refused_already(value: &Value) -> bool {
    value.deep_flags().has(Flags::ERROR)
}

/// Problems wait here until their expression is done, since an operator can still discard them.
#[derive(Default)]
pub(crate) struct Failures {
    pub(super) raised: Vec<Failure>,
    /// Warnings and the limit's error, which nothing discards.
    lasting: Vec<Problem>,
    /// Every error that is not discarded, also those that are muted or repeat another.
    count: usize,
    /// While above zero, errors are only counted.
    muted: u32,
    is_halted: bool,
}

pub(super) struct Failure {
    pub problem: Problem,
    pub is_described: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    count: usize,
    raised: usize,
}

impl Failures {
    pub fn len(&self) -> usize {
        self.raised.len()
    }

    pub(super) fn is_muted(&self) -> bool {
        self.muted > 0
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { count: self.count, raised: self.raised.len() }
    }

    /// Takes back the errors that were raised between two checkpoints.
    pub(super) fn withdraw(&mut self, from: Checkpoint, to: Checkpoint) -> Vec<Problem> {
        if !self.is_halted {
            self.count -= to.count - from.count;
        }
        self.raised.drain(from.raised..to.raised).map(|failure| failure.problem).collect()
    }

    pub(super) fn take_all(&mut self) -> Vec<Problem> {
        let raised = mem::take(&mut self.raised).into_iter().map(|failure| failure.problem);
        raised.chain(mem::take(&mut self.lasting)).collect()
    }

    pub(super) fn raise(&mut self, is_described: bool, problem: impl FnOnce() -> Problem) {
        self.count += 1;
        if self.is_muted() || self.is_halted || self.raised.len() >= MOST_ERRORS {
            return;
        }
        let problem = problem();
        if !self.raised.iter().any(|earlier| is_repeat(&earlier.problem, &problem)) {
            self.raised.push(Failure { problem, is_described });
        }
    }
}

fn is_repeat(earlier: &Problem, later: &Problem) -> bool {
    earlier.span == later.span && earlier.topic == later.topic
}

impl Evaluator<'_> {
    /// How many errors there have been so far, muted ones included.
    pub fn error_count(&self) -> usize {
        self.failures.count
    }

    /// Errors in `work` are counted but not reported, except that of a limit.
    pub fn muted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.failures.muted += 1;
        let result = work(self);
        self.failures.muted -= 1;
        result
    }

    /// Reports a problem of the caller's own.
    pub fn report(&mut self, problem: Problem) {
        self.adopt(problem);
        self.flush();
    }

    /// The same, with the values of the references in `expr`.
    pub fn report_about(&mut self, mut problem: Problem, expr: &Expr) {
        if !self.failures.is_muted() {
            problem.values = self.describe_references(expr, problem.span);
        }
        self.report(problem);
    }

    /// Treats a finished problem as one of this evaluation's.
    pub(crate) fn adopt(&mut self, problem: Problem) {
        if !problem.is_error() {
            self.keep(problem);
        } else if problem.limit.is_some() {
            let span = problem.span.unwrap_or_default();
            self.halt(problem, span);
        } else {
            self.failures.raise(true, || problem);
        }
    }

    fn keep(&mut self, mut problem: Problem) {
        self.effects += 1;
        // A place in a template's text is in no file of the configuration.
        problem.span = self.rendering.map(|rendering| rendering.call).or(problem.span);
        if !self.failures.lasting.iter().any(|earlier| is_repeat(earlier, &problem)) {
            self.failures.lasting.push(problem);
        }
    }

    pub(crate) fn flush(&mut self) {
        self.pay();
        if !self.failures.raised.is_empty() || !self.failures.lasting.is_empty() {
            self.failures.take_all().into_iter().for_each(|problem| self.scope.report(problem));
        }
    }

    /// Raises an error, unless `cause`, the marks of the values at fault, shows an earlier error or a stand-in.
    pub(crate) fn fail(&mut self, span: Span, cause: &Marks, problem: impl FnOnce() -> Problem) -> Value {
        self.witness(cause);
        if !cause.flags.has(Flags::TRACKING) {
            self.failures.raise(false, || problem().at(span));
        }
        self.traced(Value::ERROR.marked(&cause.tracking()), Term::failure)
    }

    /// Drops the errors in `work`, and says whether there were any.
    pub(crate) fn discarding<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let count = self.failures.count;
        let result = self.muted(work);
        let has_failed = self.failures.count > count;
        if !self.is_halted() {
            self.failures.count = count;
        }
        (result, has_failed)
    }

    /// Makes [dormant](Problem::dormant) the errors since `start`, and takes their flag off the value that they gave.
    pub(crate) fn excused(&mut self, start: Checkpoint, when: &str, value: Value) -> Value {
        let end = self.failures.checkpoint();
        if end.count == start.count || self.is_halted() {
            return value;
        }
        self.failures.withdraw(start, end).into_iter().for_each(|problem| self.keep(problem.dormant(when)));
        value.deep_unflagged(Flags::ERROR)
    }

    /// Whether a message must not quote a value with these marks, or anything that came from it.
    pub(crate) fn is_secret(&self, marks: &Marks) -> bool {
        self.secret_loops > 0 || marks.flags.has(Flags::LANGUAGE)
    }

    pub(crate) fn is_halted(&self) -> bool {
        self.failures.is_halted
    }

    /// Reports a limit. Nothing more is evaluated after it.
    pub(crate) fn halt(&mut self, problem: Problem, span: Span) -> Value {
        if !self.is_halted() {
            self.keep(problem.at(span));
            self.failures.count += 1;
            self.failures.is_halted = true;
        }
        Value::ERROR
    }

    /// Passes on a collection that was just made.
    pub(crate) fn within_limits(&mut self, value: Value, span: Span) -> Value {
        self.meter.cost.make(value.own_size());
        match check_extent(&value, &self.limits) {
            Ok(()) => value,
            Err(_) if is_refused_already(&value) => Value::ERROR,
            Err(problem) => self.halt(problem, span),
        }
    }

    /// Whether evaluation goes on, given the size that a value under construction has reached.
    pub(crate) fn admits(&mut self, size: u64, span: Span) -> bool {
        if size > self.limits.get(Limit::ValueSize) {
            self.halt(self.limits.exceeded(Limit::ValueSize, "This value"), span);
        }
        !self.is_halted()
    }

    /// The same, where `part` is what has just been added to it.
    pub(crate) fn admits_part(&mut self, size: u64, part: &Value, span: Span) -> bool {
        let is_repeat = size > self.limits.get(Limit::ValueSize) && is_refused_already(part);
        !is_repeat && self.admits(size, span)
    }

    /// Whether evaluation goes on after this many more turns of a loop.
    pub(crate) fn admits_turns(&mut self, turns: u64, span: Span) -> bool {
        self.iterations += turns;
        if self.iterations > self.limits.get(Limit::Iterations) {
            self.halt(self.limits.exceeded(Limit::Iterations, "The number of turns in these loops"), span);
        }
        self.admits_cost(span)
    }

    /// Passes on a value that was just made, remembering if it is too long a number.
    pub(super) fn noted(&mut self, value: Value) -> Value {
        if value.as_number().is_some_and(|number| number.digits() > self.limits.get(Limit::NumberDigits)) {
            self.may_hold_long_number = true;
        }
        value
    }

    /// Converts a value. If it does not fit, the `Err` stands for an error whose detail begins with `need`.
    pub(crate) fn converted(
        &mut self,
        value: Value,
        ty: &Type,
        span: Span,
        (code, need): (Code, &dyn std::fmt::Display),
    ) -> Result<Value, Value> {
        let outcome = match (value.view(), ty) {
            (_, Type::Dynamic) => return Ok(value),
            (View::Bool(_), Type::Bool)
            | (View::Number(_), Type::Number)
            | (View::String(_), Type::String) => {
                return Ok(value.unflagged(Flags::OPEN | Flags::UNIFIED));
            }
            (View::String(_), Type::Number) => {
                nigari_values::convert(&value, ty).map_err(Refusal::Conversion)
            }
            _ => {
                let (name, environment) = (|| Fingerprint::new("convert").ty(ty), self.scope.environment());
                let (outcome, cost) =
                    convert_once(&value, name, environment, |it| convert_within(it, ty, &self.limits));
                self.meter.add(cost);
                outcome
            }
        };
        match outcome {
            Ok(converted) => Ok(self.noted(converted)),
            Err(Refusal::Limit(problem)) => Err(self.halt(problem, span)),
            Err(Refusal::Conversion(error)) => {
                let is_secret = self.secret_loops > 0;
                Err(self.fail(span, &value.deep_marks(), || {
                    // The path holds keys, which may have come from the loop's secret.
                    let reason = if is_secret { error.message } else { error.to_string() };
                    Problem::error(code, format!("{need}: {reason}."))
                }))
            }
        }
    }

    /// The same, where null is an error too.
    pub(crate) fn required(
        &mut self,
        value: Value,
        ty: &Type,
        span: Span,
        (code, need): (Code, &dyn std::fmt::Display),
    ) -> Result<Value, Value> {
        if value.is_null() {
            let problem = || Problem::error(code, format!("{need}, but this is null."));
            return Err(self.fail(span, value.marks(), problem));
        }
        self.converted(value, ty, span, (code, need))
    }
}

/// What stands for `failure` in an expression whose type is certain.
pub(crate) fn typed(failure: &Value, ty: Type) -> Value {
    Value::unknown(ty).marked(&failure.marks().tracking()).flagged(Flags::ERROR)
}
