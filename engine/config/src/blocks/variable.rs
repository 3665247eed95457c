//! `variable` blocks.

use nigari_model::{Code, Given, Literal, Owner, Phase, Problem, Scope, Span, Symbol, outline};
use nigari_values::{Flags, Term, Value};

use super::demands::{Constraint, failed, misfit};
use super::rules::{self, Rule, RuleKind};
use crate::context::Context;
use crate::module::{HclModule, Subject};
use crate::references::{Part, Place};
use crate::syntax::{Block, Declaration};

/// A `module` block gives these a meaning of their own, so no caller could set such a variable.
const RESERVED_NAMES: [&str; 10] = [
    "source",
    "version",
    "providers",
    "count",
    "for_each",
    "depends_on",
    "lifecycle",
    "locals",
    "provider",
    "_",
];

const ARGUMENTS: [&str; 8] =
    ["const", "type", "default", "description", "sensitive", "ephemeral", "nullable", "deprecated"];

pub(crate) struct Variable {
    constraint: Constraint,
    /// Converted, but not marked.
    default: Option<Value>,
    /// Sensitive and ephemeral, as far as it is declared so.
    flags: Flags,
    is_nullable: bool,
    /// What its value should be is in doubt, because of an error that is reported.
    is_broken: bool,
    validations: Vec<Rule>,
}

impl Variable {
    pub fn compile(
        mut written: Declaration,
        index: u32,
        context: &mut Context,
    ) -> (outline::Variable, Variable) {
        let (name, span) = (written.base.label(0), written.base.header);
        if RESERVED_NAMES.contains(&name.as_str()) {
            let detail =
                format!("`module` blocks give {name:?} a meaning of their own. Choose another name.");
            context.error(Code::ReservedVariableName, detail, span.file.span(written.base.labels[0].span));
        }
        let mut variable = Variable {
            constraint: Constraint::any(),
            default: None,
            flags: Flags::NONE,
            is_nullable: true,
            is_broken: false,
            validations: Vec::new(),
        };
        let has_type = written.layers().any(|layer| layer.has("type"));
        let validations = written.take_rules("validation", context);
        let deprecated = written.take("deprecated", context).and_then(|text| context.constant_string(&text));
        if deprecated.as_ref().is_some_and(|text| text.trim().is_empty()) {
            context.error(
                Code::EmptyDeprecationMessage,
                "Say in `deprecated` what to use instead, or remove it.",
                span,
            );
        }
        let is_const = written.take("const", context).and_then(|it| context.constant_bool(&it));
        let description = written.take("description", context).and_then(|it| context.constant_string(&it));
        for (position, layer) in written.layers_mut().enumerate() {
            let ((), has_error) = context.watching(|context| variable.read(layer, position > 0, context));
            variable.is_broken |= has_error || ARGUMENTS.iter().any(|name| layer.may_hide(name, context));
        }
        let place = Place::of(Owner::Variable(index)).part(Part::Validation);
        variable.validations = rules::compile(validations, place, context, Context::expression);

        let entry = outline::Variable {
            name,
            span,
            ty: variable.constraint.ty.without_optional(),
            has_default: variable.default.is_some() || variable.is_broken,
            constraint: variable.constraint.ty.clone(),
            default: variable.default.clone(),
            description,
            has_rules: !variable.validations.is_empty(),
            is_declared_sensitive: variable.flags.has(Flags::SENSITIVE),
            is_ephemeral: variable.flags.has(Flags::EPHEMERAL),
            takes_text: !has_type || variable.constraint.ty.is_primitive() || variable.is_broken,
            sensitive: variable.flags.has(Flags::LANGUAGE),
            deprecated,
            is_const,
        };
        (entry, variable)
    }

    /// Takes in what one layer says. Each converts the default anew, so an override sees the converted one.
    fn read(&mut self, layer: &mut Block, is_override: bool, context: &mut Context) {
        for (name, flag) in [("sensitive", Flags::SENSITIVE), ("ephemeral", Flags::EPHEMERAL)] {
            if let Some(argument) = layer.take(name, context) {
                let is_set = context.constant_bool(&argument);
                self.is_broken |= is_set.is_none();
                self.flags = if is_set == Some(false) { self.flags - flag } else { self.flags | flag };
            }
        }
        if let Some(argument) = layer.take("nullable", context) {
            self.is_nullable = context.constant_bool(&argument) != Some(false);
        }
        let own_type = layer.take("type", context).map(|argument| {
            self.is_broken |= argument.is_invalid();
            Constraint::compile(&argument, context)
        });
        let default = layer.take("default", context);
        layer.finish(&ARGUMENTS, &["validation"], context);

        if let Some(argument) = &default {
            self.default = Some(context.constant(argument).unwrap_or(Value::ERROR));
        }
        if let Some(own_type) = own_type {
            if let Some(argument) = &default {
                self.default = self.fitted_default(&own_type, argument.span(), context);
                let literal = Literal::of(&argument.expr, argument.name.file);
                let warnings = literal.dropped_by(&own_type.ty, self.flags.has(Flags::LANGUAGE));
                warnings.into_iter().for_each(|warning| context.report(warning));
            }
            // As in OpenTofu, an override brings its type but not the defaults of its optional attributes.
            let defaults =
                if is_override { std::mem::take(&mut self.constraint.defaults) } else { own_type.defaults };
            self.constraint = Constraint { defaults, ..own_type };
        }
        if is_override {
            self.default = self.fitted_default(&self.constraint, layer.header, context);
        }
        if !self.is_nullable && self.default.as_ref().is_some_and(Value::is_null) {
            let span = default.filter(|_| !is_override).map_or(layer.header, |argument| argument.span());
            let detail = "With `nullable = false`, the default cannot be null. Change one of the two.";
            context.error(Code::InvalidDefaultValue, detail, span);
            self.default = Some(Value::ERROR);
        }
    }

    fn fitted_default(&self, constraint: &Constraint, span: Span, context: &mut Context) -> Option<Value> {
        let default = self.default.clone()?.flagged(self.flags);
        Some(match constraint.apply(default, &context.options.limits) {
            Ok(fitted) => fitted.deep_unflagged(Flags::LANGUAGE),
            Err(refusal) => {
                context.report(misfit(refusal, Code::InvalidDefaultValue, "The variable's default").at(span));
                Value::ERROR
            }
        })
    }

    pub fn evaluate(&self, module: &HclModule, index: u32, given: &Given, scope: &mut dyn Scope) -> Value {
        let entry = &module.outline.variables[index as usize];
        let value = match given {
            _ if self.is_broken => Value::ERROR,
            Given::Nothing => self.default.clone().unwrap_or(Value::ERROR),
            // OpenTofu too validates with an unknown here, but it plans with a value.
            Given::Anything if scope.is_hypothetical() || scope.environment().phase == Phase::Validate => {
                Value::unknown(entry.ty.clone())
            }
            Given::Anything if scope.environment().is_traced => {
                let input =
                    self.constraint.defaults.apply(&Term::input(format!("var.{}", entry.name)).into());
                let term = || Term::conversion(&input, &self.constraint.ty);
                Value::unknown(entry.ty.clone()).flagged(Flags::UNSEEN).traced(term)
            }
            Given::Anything => Value::unknown(entry.ty.clone()).flagged(Flags::UNSEEN),
            Given::Value(value, source) => {
                self.accept(entry, value, source.unwrap_or(entry.span), scope).unwrap_or_else(|problem| {
                    if !value.has(Flags::ERROR) {
                        scope.report(*problem);
                    }
                    failed(value)
                })
            }
        };
        let value = value.flagged(self.flags);
        if self.validations.is_empty() {
            return value;
        }
        // OpenTofu places the failure of a root variable at its declaration, and that of any other at its value.
        let (source, set_at) = match given {
            Given::Value(_, Some(source)) if !scope.is_root() => (*source, None),
            Given::Value(_, source) => (entry.span, *source),
            _ => (entry.span, None),
        };
        let shown = scope.environment().named(&entry.name, value.clone());
        let verdict = Subject { module, owner: Owner::Variable(index) }.evaluating(scope, |evaluator| {
            let mut evaluator = evaluator.with_override(Symbol::Variable(index), shown.clone());
            rules::run(
                &self.validations,
                RuleKind::Validation { variable: &entry.name, source, set_at },
                &mut evaluator,
            )
        });
        if verdict.is_failure { failed(&value).flagged(self.flags) } else { value }.marked(&verdict.reads)
    }

    pub fn with_defaults(&self, given: &Value) -> Value {
        self.constraint.defaults.apply(given)
    }

    fn accept(
        &self,
        entry: &outline::Variable,
        given: &Value,
        source: Span,
        scope: &dyn Scope,
    ) -> Result<Value, Box<Problem>> {
        let name = &entry.name;
        if given.deep_flags().has(Flags::EPHEMERAL) && !self.flags.has(Flags::EPHEMERAL) {
            let detail = format!(
                "This value is ephemeral, but var.{name} is not. Add `ephemeral = true` to the variable, or pass \
                 the value through `ephemeralasnull`."
            );
            return Err(Problem::error(Code::EphemeralValueNotAllowed, detail).at(source).into());
        }
        let misfit =
            |refusal| misfit(refusal, Code::InvalidVariableValue, &format!("The value given for var.{name}"));
        let set_at = || (source != entry.span).then(|| source.into());
        let value = self.constraint.apply_once(given.clone().flagged(self.flags), scope.environment());
        let value =
            value.map_err(|refusal| Problem { set_at: set_at(), ..misfit(refusal).at(entry.span) })?;
        match &self.default {
            Some(default) if !self.is_nullable && value.has_terms() && !value.range().not_null => {
                Ok(value.clone().retraced(|| Term::or_else(&value, default.clone())))
            }
            _ if self.is_nullable || !value.is_null() => Ok(value),
            Some(default) => Ok(default.clone().marked(&value.marks().tracking())),
            None => {
                let detail = format!(
                    "var.{name} has `nullable = false` and no default. Give it a value other than null."
                );
                Err(Problem::error(Code::NullNotAllowed, detail).at(source).into())
            }
        }
    }
}
