//! `try` and `can`.

use nigari_model::{Code, Problem};
use nigari_values::{Flags, Marks, Provenance, Value};

use super::{Arm, tracking};
use crate::expr::{Call, Callee, Kind, StepKind};
use crate::{Evaluator, Expr};

enum Attempt {
    Success(Value),
    Failure,
    /// It met a stand-in, so the next pass decides.
    Pending,
}

impl Evaluator<'_> {
    /// Notes the marks of a value that a step could have failed on.
    pub(super) fn witness(&mut self, marks: &Marks) {
        if let Some(witnesses) = &mut self.witnesses {
            witnesses.add(&marks.provenance);
        }
    }

    /// Also gives what the success or failure of `work` derives from.
    pub(super) fn witnessing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Marks) {
        let outer = self.witnesses.replace(Provenance::NONE);
        let result = work(self);
        let witnesses = std::mem::replace(&mut self.witnesses, outer);
        (result, witnesses.unwrap_or_default().into())
    }

    /// The arguments are those `written`, and then those `expanded` from `...`.
    pub(super) fn try_or_can(&mut self, call: &Call, written: &[Expr], expanded: Vec<Value>) -> Value {
        let is_try = matches!(call.callee, Callee::Try);
        let (code, span) = match written.len() + expanded.len() {
            0 => (
                Code::TooFewFunctionArguments,
                if is_try { call.name_span } else { call.closing_parenthesis },
            ),
            2.. if !is_try => {
                (Code::TooManyFunctionArguments, call.arguments.get(1).map_or(call.name_span, Expr::span))
            }
            _ => {
                let (value, witnesses) = self.witnessing(|it| match is_try {
                    true => it.first_success(call, written, expanded),
                    false => it.succeeds(written, expanded),
                });
                return value.marked(&witnesses);
            }
        };
        let detail =
            if is_try { "try takes at least one argument." } else { "can takes exactly one argument." };
        self.fail(span, &Marks::NONE, || Problem::error(code, detail))
    }

    fn attempt(&mut self, argument: &Expr) -> Attempt {
        let stand_ins = self.stand_ins;
        let (value, has_failed) = self.discarding(|it| it.whole(argument));
        if self.is_halted() {
            Attempt::Success(Value::ERROR)
        } else if self.stand_ins > stand_ins || value.deep_flags().has(Flags::PENDING) {
            Attempt::Pending
        } else if has_failed {
            self.witness(value.marks());
            self.drop_operand();
            Attempt::Failure
        } else {
            Attempt::Success(value)
        }
    }

    fn succeeds(&mut self, written: &[Expr], expanded: Vec<Value>) -> Value {
        let attempt = match written.first() {
            Some(argument) => self.attempt(argument),
            None => expanded.into_iter().next().map_or(Attempt::Failure, Attempt::Success),
        };
        match attempt {
            Attempt::Pending => Value::STAND_IN,
            Attempt::Failure => Value::bool(false),
            // To read marked text cannot fail, but to make something of it may.
            Attempt::Success(value)
                if value.is_wholly_known()
                    && (!value.deep_flags().has(Flags::AS_WRITTEN) || written.iter().all(is_path)) =>
            {
                Value::bool(true).marked(&value.marks().tracking())
            }
            Attempt::Success(value) => Value::unknown(nigari_values::Type::Bool).marked(&tracking(&value)),
        }
    }

    fn first_success(&mut self, call: &Call, written: &[Expr], expanded: Vec<Value>) -> Value {
        for (at, argument) in written.iter().enumerate() {
            let terms = self.term_count();
            match self.attempt(argument) {
                Attempt::Pending => return Value::STAND_IN,
                Attempt::Failure => {}
                Attempt::Success(value) => {
                    let has_made_terms = self.term_count() > terms;
                    let result = self.unless_unknown(value, &written[at + 1..], &expanded);
                    self.note_attempt(argument, has_made_terms);
                    return result;
                }
            }
        }
        match expanded.split_first() {
            Some((first, others)) => self.unless_unknown(first.clone(), &[], others),
            None => self.no_success(call, written),
        }
    }

    /// An argument with unknown parts may yet fail, and leave the result to a later one.
    fn unless_unknown(&mut self, value: Value, later: &[Expr], expanded: &[Value]) -> Value {
        if value.is_wholly_known() {
            return value;
        }
        let mut marks = tracking(&value);
        let mut later = later.iter();
        while !marks.flags.has(Flags::TRACKING)
            && let Some(argument) = later.next()
        {
            marks.add(&tracking(&self.unused(argument, Arm::Taken)));
        }
        expanded.iter().for_each(|argument| marks.add(&tracking(argument)));
        Value::UNKNOWN.marked(&marks)
    }

    /// The arguments were evaluated without making messages, so they are evaluated again for those.
    fn no_success(&mut self, call: &Call, arguments: &[Expr]) -> Value {
        let mut detail = "Every argument of try failed.".to_owned();
        if !self.failures.is_muted() {
            for (at, argument) in arguments.iter().enumerate() {
                let start = self.failures.checkpoint();
                self.whole(argument);
                if let Some(problem) = self.failures.withdraw(start, self.failures.checkpoint()).first() {
                    detail += &format!("\nArgument {}: {}", at + 1, problem.detail);
                }
            }
        }
        self.fail(call.name_span, &Marks::NONE, || Problem::error(Code::TryFailed, detail))
    }
}

/// Whether it only names a value, or a part of one.
fn is_path(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Traversal(source, steps) => {
            is_path(source) && !steps.iter().any(|step| matches!(step.kind, StepKind::Splat(_)))
        }
        kind => matches!(kind, Kind::Constant(_) | Kind::Reference(_) | Kind::Variable(_)),
    }
}
