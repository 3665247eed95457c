//! Validations, preconditions, postconditions and assertions.

use nigari_expressions::{Evaluator, Expr};
use nigari_model::outline::Declared;
use nigari_model::{CheckStatus, Code, Owner, Phase, Problem, Span};
use nigari_values::{Flags, Marks, Type, Value};

use super::demands::{primitive, secrecy};
use crate::context::Context;
use crate::references::{Part, Place};
use crate::syntax::{Argument, Block};

pub(crate) struct Rule {
    condition: Expr,
    message: Expr,
    /// It reads more than the variable that it validates.
    reads_others: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum RuleKind<'a> {
    /// A failure is placed where the value came from.
    Validation {
        variable: &'a str,
        source: Span,
        set_at: Option<Span>,
    },
    Precondition,
    Postcondition,
    Assertion,
}

#[derive(Default)]
pub(crate) struct Verdict {
    /// A rule failed, or could not be evaluated.
    pub is_failure: bool,
    pub reads: Marks,
}

/// Compiles the rules of a declaration. `expression` compiles each of their arguments.
pub(crate) fn compile(
    blocks: Vec<Block>,
    place: Place,
    context: &mut Context,
    mut expression: impl FnMut(&mut Context, &Argument, Place) -> Expr,
) -> Vec<Rule> {
    let rule = |mut block: Block| {
        let missing = Expr::constant(Value::ERROR, block.header);
        let (references, reads, own_reads) =
            (context.found.references.len(), context.found.reads, context.found.own_reads);
        let condition = block.require("condition", context).and_then(|written| {
            let (condition, is_broken) = context.watching(|context| expression(context, &written, place));
            let (is_idle, detail) = match place.part {
                Part::Validation => (
                    context.found.own_reads == own_reads,
                    "A validation's condition must read the variable that it validates.",
                ),
                _ => (
                    context.found.reads == reads,
                    "This condition refers to nothing, so it always has the same result. Make it test a value.",
                ),
            };
            let is_mistake = is_idle && !is_broken && !written.is_invalid();
            if is_mistake {
                context.error(Code::ConditionChecksNothing, detail, written.span());
            }
            (!is_mistake).then_some(condition)
        });
        let message =
            block.require("error_message", context).map(|written| expression(context, &written, place));
        block.finish(&["condition", "error_message"], &[], context);
        Rule {
            condition: condition.unwrap_or_else(|| missing.clone()),
            message: message.unwrap_or(missing),
            reads_others: place.part != Part::Validation || context.found.references.len() > references,
        }
    };
    blocks.into_iter().map(rule).collect()
}

/// A `check` block, whose `data` block is already taken out.
pub(crate) fn compile_check(mut block: Block, index: u32, context: &mut Context) -> (Declared, Vec<Rule>) {
    let (assertions, is_broken) = context.watching(|context| {
        let assertions = block.take_blocks("assert", 0, context);
        block.finish(&[], &["assert", "data"], context);
        assertions
    });
    if assertions.is_empty() && !is_broken && !block.may_hide("assert", context) {
        context.error(
            Code::CheckWithoutAssertions,
            "Add an `assert` block to this check, or remove it.",
            block.header,
        );
    }
    let place = Place { check: Some(index), ..Place::of(Owner::Check(index)) };
    (
        Declared { name: block.label(0), span: block.header },
        compile(assertions, place, context, Context::expression),
    )
}

/// Evaluates and records each rule, and reports those that fail.
pub(crate) fn run(rules: &[Rule], kind: RuleKind<'_>, evaluator: &mut Evaluator<'_>) -> Verdict {
    let mut verdict = Verdict::default();
    for (position, rule) in rules.iter().enumerate() {
        let errors = evaluator.error_count();
        let (condition, message) = (evaluator.evaluate(&rule.condition), evaluator.evaluate(&rule.message));
        if rule.reads_others {
            add_reads(&mut verdict.reads, &condition);
            add_reads(&mut verdict.reads, &message);
        }
        let (status, message) = match evaluator.error_count() > errors {
            true => (CheckStatus::Error, None),
            false => rule.judge(kind, position, &condition, &message, evaluator),
        };
        verdict.is_failure |= matches!(status, CheckStatus::Fail | CheckStatus::Error);
        evaluator.scope().record_check(status, message);
    }
    verdict
}

/// Adds what the rules read to `reads`, without judging them.
pub(crate) fn rehearse(rules: &[Rule], reads: &mut Marks, evaluator: &mut Evaluator<'_>) {
    for expr in rules.iter().flat_map(|rule| [&rule.condition, &rule.message]) {
        add_reads(reads, &evaluator.evaluate(expr));
    }
}

/// An error in something that is only consulted does not make the reader itself stand for an error.
pub(crate) fn add_reads(reads: &mut Marks, value: &Value) {
    reads.flags |= value.deep_flags() & Flags::PENDING;
    reads.provenance.add(&value.deep_provenance());
}

impl Rule {
    fn judge(
        &self,
        kind: RuleKind<'_>,
        position: usize,
        condition: &Value,
        message: &Value,
        evaluator: &mut Evaluator<'_>,
    ) -> (CheckStatus, Option<String>) {
        let condition = primitive("condition", &Type::Bool, condition, &self.condition, evaluator);
        if condition.has(Flags::ERROR) {
            return (CheckStatus::Error, None);
        }
        evaluator.record_decision(&self.condition, condition.as_bool());
        let errors = evaluator.error_count();
        let message = match kind {
            RuleKind::Validation { .. } if condition.as_bool() != Some(false) => Value::NULL,
            RuleKind::Validation { .. } if message.is_null() => Value::NULL,
            _ => primitive("error message", &Type::String, message, &self.message, evaluator),
        };
        match condition.as_bool() {
            _ if evaluator.error_count() > errors => (CheckStatus::Error, None),
            None => {
                if matches!(kind, RuleKind::Assertion) && evaluator.scope().environment().phase == Phase::Plan
                {
                    let detail =
                        "This condition reads a value that is not known yet, so it neither holds nor fails.";
                    evaluator.report(
                        Problem::warning(Code::AssertionNotDecided, detail).at(self.condition.span()),
                    );
                }
                (CheckStatus::Unknown, None)
            }
            Some(true) => (CheckStatus::Pass, None),
            Some(false) => {
                let text = shown(&message);
                evaluator.report_about(self.failure(kind, position, &text, &message), &self.condition);
                (CheckStatus::Fail, Some(text))
            }
        }
    }

    fn failure(&self, kind: RuleKind<'_>, position: usize, text: &str, message: &Value) -> Problem {
        let span = self.condition.span();
        match kind {
            RuleKind::Validation { variable, source, set_at } => {
                let span = if message.is_known() { source } else { self.message.span() };
                // A variable's failures share one place, so only their subjects keep them from merging.
                let which = match position {
                    0 => format!("of var.{variable}"),
                    _ => format!("{} of var.{variable}", position + 1),
                };
                Problem {
                    set_at: set_at.map(Box::new),
                    ..Problem::error(Code::ValidationFailed.about(which), text).at(span)
                }
            }
            RuleKind::Precondition => Problem::error(Code::PreconditionFailed, text).at(span),
            RuleKind::Postcondition => Problem::error(Code::PostconditionFailed, text).at(span),
            RuleKind::Assertion => Problem::warning(Code::AssertionFailed, text).at(span),
        }
    }
}

fn shown(message: &Value) -> String {
    match (secrecy(message), message.as_str().map(str::trim)) {
        (Some(kind), _) => {
            format!("The condition is false. Its error message is {kind}, and so is not shown.")
        }
        _ if message.has(Flags::HIDDEN) => {
            "The condition is false. Its error message may hold a secret.".into()
        }
        (None, Some(text)) if !text.is_empty() => text.into(),
        _ if message.is_known() => "The condition is false. Its error message is empty.".into(),
        _ => "The condition is false. Its error message is not known yet.".into(),
    }
}
