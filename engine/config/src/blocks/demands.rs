//! What the language demands of the values of its own arguments.

use nigari_expressions::{Evaluator, Expr, Refusal, Serial, convert_once, convert_within, type_constraint};
use nigari_model::{Code, Environment, Limit, Limits, Phase, Problem};
use nigari_values::{Defaults, Fingerprint, Flags, Term, Type, Value};

use crate::context::Context;
use crate::syntax::Argument;

/// What stands for `value` once an error about it is reported. It still derives from the same resources.
pub(crate) fn failed(value: &Value) -> Value {
    Value::ERROR.marked(&value.deep_marks().tracking())
}

/// "sensitive" or "ephemeral", if the value itself is either.
pub(crate) fn secrecy(value: &Value) -> Option<&'static str> {
    value.has(Flags::DECLARED).then(|| if value.has(Flags::SENSITIVE) { "sensitive" } else { "ephemeral" })
}

/// Whether what OpenTofu refuses only once it plans an instance is to be refused here too.
pub(crate) fn is_strict_plan(evaluator: &mut Evaluator<'_>) -> bool {
    let scope = evaluator.scope();
    scope.environment().strict && scope.environment().phase == Phase::Plan && !scope.is_hypothetical()
}

/// Reports what is wrong with the value of `expr`, unless that value already stands for an error.
pub(crate) fn refuse(
    name: &str,
    detail: String,
    value: &Value,
    expr: &Expr,
    evaluator: &mut Evaluator<'_>,
) -> Value {
    if !value.has(Flags::ERROR) {
        evaluator.report_about(Problem::error(Code::UnusableValue.about(name), detail).at(expr.span()), expr);
    }
    failed(value)
}

/// The value of `expr` as a string, number or bool that is not null. `name` says what it is for.
pub(crate) fn primitive(
    name: &str,
    ty: &Type,
    value: &Value,
    expr: &Expr,
    evaluator: &mut Evaluator<'_>,
) -> Value {
    match convert_within(value, ty, &evaluator.scope().environment().limits) {
        Ok(converted) if !converted.is_null() => converted,
        Err(Refusal::Limit(problem)) => {
            evaluator.report(problem.at(expr.span()));
            failed(value)
        }
        _ => {
            let wanted =
                if *ty == Type::Bool { "true or false".into() } else { format!("a {}", ty.describe()) };
            let detail = format!("The {name} must be {wanted}, but this is {}.", value.describe());
            refuse(name, detail, value, expr, evaluator)
        }
    }
}

/// Refuses a sensitive or ephemeral value, where the value is recorded for all to see.
pub(crate) fn public(name: &str, value: Value, expr: &Expr, evaluator: &mut Evaluator<'_>) -> Value {
    let Some(kind) = secrecy(&value) else { return value };
    let detail =
        format!("The {name} is recorded in the plan, so it cannot be {kind}. Derive it from other values.");
    refuse(name, detail, &value, expr, evaluator)
}

pub(crate) fn public_primitive(name: &str, ty: &Type, expr: &Expr, evaluator: &mut Evaluator<'_>) -> Value {
    let value = evaluator.evaluate(expr);
    let value = primitive(name, ty, &value, expr, evaluator);
    public(name, value, expr, evaluator)
}

/// A string, a whole number that is not negative, or an unknown: what can choose an instance or an element.
pub(crate) fn key(name: &str, expr: &Expr, evaluator: &mut Evaluator<'_>) -> Value {
    let value = evaluator.evaluate(expr).certain_top();
    let value = public(name, value, expr, evaluator);
    if crate::syntax::instance_key(&value).is_some() {
        return value;
    }
    let detail =
        format!("The {name} must be a string or a whole number from 0, but this is {}.", value.describe());
    refuse(name, detail, &value, expr, evaluator)
}

/// A `type` argument.
pub(crate) struct Constraint {
    pub ty: Type,
    pub defaults: Defaults,
    pub serial: Serial,
}

impl Constraint {
    pub fn any() -> Constraint {
        Constraint { ty: Type::Dynamic, defaults: Defaults::default(), serial: Serial::fresh() }
    }

    pub fn compile(argument: &Argument, context: &mut Context) -> Constraint {
        let (limits, problems) = (&context.options.limits, &mut context.found.problems);
        let (ty, defaults) = type_constraint(&argument.expr, argument.name.file, limits, problems);
        Constraint { ty, defaults, serial: Serial::fresh() }
    }

    /// Applies it during an evaluation, where a large value that many instances are given is converted once.
    pub fn apply_once(&self, value: Value, environment: &Environment) -> Result<Value, Refusal> {
        if self.ty.is_dynamic() {
            return Ok(value);
        }
        let name = || Fingerprint::new("type").code(self.serial);
        let (outcome, cost) =
            convert_once(&value, name, environment, |it| self.apply(it.clone(), &environment.limits));
        environment.spend(cost);
        if !environment.is_traced {
            return outcome;
        }
        outcome.map(|it| it.traced(|| Term::conversion(&self.defaults.apply(&value), &self.ty)))
    }

    pub fn apply(&self, value: Value, limits: &Limits) -> Result<Value, Refusal> {
        if self.ty.is_dynamic() {
            return Ok(value);
        }
        let filled = self.defaults.apply(&value);
        if filled.size() > limits.get(Limit::ValueSize) {
            return Err(Refusal::Limit(
                limits.exceeded(Limit::ValueSize, "With its defaults filled in, this value"),
            ));
        }
        convert_within(&filled, &self.ty, limits)
    }
}

/// The problem, still without a place, for a value that `subject` names and that does not fit its type.
pub(crate) fn misfit(refusal: Refusal, code: Code, subject: &str) -> Problem {
    match refusal {
        Refusal::Limit(problem) => problem,
        Refusal::Conversion(error) => {
            Problem::error(code, format!("{subject} does not fit its type: {error}."))
        }
    }
}
