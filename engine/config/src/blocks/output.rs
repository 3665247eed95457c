//! `output` blocks.

use nigari_expressions::{Evaluator, Expr};
use nigari_model::{Code, Dependency, Owner, Problem, Span, outline};
use nigari_values::{Flags, Value};

use super::demands::{Constraint, failed, misfit};
use super::depends_on;
use super::rules::{self, Rule, RuleKind};
use crate::context::Context;
use crate::references::{Part, Place};
use crate::syntax::Declaration;

const ARGUMENTS: [&str; 7] =
    ["value", "type", "description", "sensitive", "ephemeral", "deprecated", "depends_on"];

pub(crate) struct Output {
    value: Expr,
    constraint: Constraint,
    /// Sensitive and ephemeral, as far as it is declared so.
    flags: Flags,
    /// Its flags or type are in doubt, because of an error that is reported.
    is_broken: bool,
    preconditions: Vec<Rule>,
    pub depends_on: Vec<Dependency>,
}

impl Output {
    pub fn compile(mut written: Declaration, index: u32, context: &mut Context) -> (outline::Output, Output) {
        let (span, place) = (written.base.header, Place::of(Owner::Output(index)));
        if !written.base.has("value") {
            written.base.report_missing("value", context);
        }
        let value = written.take("value", context).map(|value| context.expression(&value, place));
        let preconditions = written.take_rules("precondition", context);
        let preconditions =
            rules::compile(preconditions, place.part(Part::Precondition), context, Context::expression);
        let depends_on = depends_on::compile(&mut written, place, context);
        if let Some(description) = written.take("description", context) {
            context.constant_string(&description);
        }
        let deprecated = written.take("deprecated", context).and_then(|argument| {
            let text = context.constant_string(&argument)?;
            if text.trim().is_empty() {
                let detail = "Say in `deprecated` what to use instead, or remove it.";
                context.error(Code::EmptyDeprecationMessage, detail, argument.span());
            }
            Some(text)
        });

        let (mut flags, mut is_in_doubt) = (Flags::NONE, false);
        for (name, flag) in [("sensitive", Flags::SENSITIVE), ("ephemeral", Flags::EPHEMERAL)] {
            match written.take(name, context).map(|argument| context.constant_bool(&argument)) {
                Some(Some(true)) => flags |= flag,
                Some(Some(false)) => {}
                Some(None) => is_in_doubt = true,
                None => is_in_doubt |= written.layers().any(|layer| layer.may_hide(name, context)),
            }
        }
        let (constraint, has_error) = context.watching(|context| {
            let constraint =
                written.take("type", context).map(|argument| Constraint::compile(&argument, context));
            for layer in written.layers_mut() {
                let detail = "An output has only preconditions. Make this a `precondition` block.";
                layer.forbid_blocks("postcondition", 0, detail, context);
            }
            written.finish(&ARGUMENTS, &["precondition"], context);
            constraint.unwrap_or_else(Constraint::any)
        });

        let entry = outline::Output {
            span,
            sensitive: flags.has(Flags::SENSITIVE),
            is_ephemeral: flags.has(Flags::EPHEMERAL),
            has_rules: !preconditions.is_empty(),
            has_depends_on: !depends_on.is_empty(),
            deprecated,
        };
        let value = value.unwrap_or_else(|| Expr::constant(Value::ERROR, span));
        (
            entry,
            Output {
                value,
                constraint,
                flags,
                is_broken: is_in_doubt || has_error,
                preconditions,
                depends_on,
            },
        )
    }

    pub fn evaluate(&self, header: Span, evaluator: &mut Evaluator<'_>) -> Value {
        let verdict = rules::run(&self.preconditions, RuleKind::Precondition, evaluator);
        let value = if verdict.is_failure {
            failed(&evaluator.muted(|evaluator| evaluator.evaluate(&self.value)))
        } else {
            let value = evaluator.evaluate(&self.value);
            match self.accept(&value, header, evaluator) {
                Ok(accepted) => accepted,
                Err(problem) => {
                    evaluator.report(*problem);
                    failed(&value)
                }
            }
        };
        if evaluator.scope().is_root() {
            evaluator.count_planned(&value);
        }
        value.flagged(self.flags).marked(&verdict.reads)
    }

    fn accept(
        &self,
        value: &Value,
        header: Span,
        evaluator: &mut Evaluator<'_>,
    ) -> Result<Value, Box<Problem>> {
        let (scope, span) = (evaluator.scope(), self.value.span());
        if scope.is_root() && self.flags.has(Flags::EPHEMERAL) {
            let detail =
                "The root module's outputs are stored, so none can be ephemeral. Remove `ephemeral`.";
            return Err(Problem::error(Code::EphemeralRootOutput, detail).at(header).into());
        }
        if self.is_broken || value.has(Flags::ERROR) {
            return Ok(failed(value));
        }
        let value = self.constraint.apply_once(value.clone().flagged(self.flags), scope.environment());
        let value = value
            .map_err(|refusal| misfit(refusal, Code::InvalidOutputValue, "The output's value").at(span))?;
        let undeclared = value.deep_flags() - self.flags;
        if undeclared.has(Flags::EPHEMERAL) {
            let advice = if scope.is_root() { "Pass" } else { "Add `ephemeral = true` to it, or pass" };
            let detail = format!(
                "This value is ephemeral, but the output is not. {advice} the value through `ephemeralasnull`."
            );
            return Err(Problem::error(Code::EphemeralValueNotAllowed, detail).at(span).into());
        }
        if undeclared.has(Flags::SENSITIVE) && scope.is_root() {
            let detail = "This output's value is sensitive, in whole or in part. To export it all the same, add \
                          `sensitive = true` to the block.";
            return Err(Problem::error(Code::SensitiveOutput, detail).at(header).into());
        }
        Ok(value)
    }
}
