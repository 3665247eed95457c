//! A run's `assert` blocks.

use std::collections::BTreeMap;

use nigari_api::internal::{Code, coded_error, coded_warning, without_json_secrets};
use nigari_api::language::{Expression, Scope};
use nigari_api::{Diagnostic, Error, Evaluated, Evaluation, InstanceKey, Kind, Type, Value};
use nigari_text::is_secret;

use crate::Status;
use crate::explanation::{Parts, origins};
use crate::file::Assertion;
use crate::report::Finding;
use crate::run::{Stage, Turn};

/// A plan or an apply, as assertions see it.
pub struct Subject<'a> {
    pub evaluation: &'a Evaluation,
    scope: Scope,
    /// The outputs in which an unknown reads as null.
    nulled: Vec<String>,
    /// What would make more of it known.
    lack: Option<String>,
}

impl<'a> Subject<'a> {
    /// As in OpenTofu, a variable is what it was given, and what is unknown in an output is null. An unknown that
    /// OpenTofu might know stays one, or an assertion could pass for want of a schema.
    pub fn new(
        turn: &Turn<'_>,
        stage: &'a Stage,
        mut outputs: BTreeMap<String, Value>,
        lack: Option<String>,
    ) -> Result<Subject<'a>, Error> {
        let mut nulled = Vec::new();
        for (name, value) in
            outputs.iter_mut().filter(|(_, value)| lack.is_none() && !value.is_wholly_known())
        {
            *value = with_unknowns_null(value);
            nulled.push(name.clone());
        }
        let inputs =
            stage.evaluation.inputs().wait()?.into_iter().map(|(name, value)| (format!("var.{name}"), value));
        let names = inputs.chain(rejected_blocks(stage)).chain([("output".into(), Value::object(outputs))]);
        let scope = names.fold(turn.bare_scope(), |scope, (name, value)| scope.value(name, value));
        Ok(Subject { evaluation: &stage.evaluation, scope, nulled, lack })
    }

    pub fn evaluate(&self, expression: &Expression) -> Result<Evaluated<Value>, Error> {
        self.scope.evaluate_in(&self.evaluation.root(), expression).wait()
    }

    pub fn judge(
        &self,
        Assertion { condition, message }: &Assertion,
    ) -> Result<(Status, Vec<Finding>), Error> {
        let mut found = Vec::new();
        let truth =
            self.primitive(condition, &Type::BOOL, "A condition must be true or false", &mut found)?;
        let text = self.primitive(message, &Type::STRING, "An error message must be a string", &mut found)?;
        found.extend(self.warning_of_null(condition));
        let is_broken = found.iter().any(Diagnostic::is_error);
        if !is_broken && truth.as_bool() == Some(true) && found.is_empty() {
            return Ok((Status::Pass, Vec::new()));
        }
        let parts = Parts::of(condition, self)?;
        let (status, code, detail) = match truth.as_bool() {
            _ if is_broken => (Status::Error, None, String::new()),
            Some(true) => (Status::Pass, None, String::new()),
            Some(false) => (Status::Fail, Some(Code::TestAssertionFailed), shown(&text) + &parts.note()),
            None => (Status::Error, Some(Code::TestAssertionNotDecided), self.undecided(condition)),
        };
        let is_secret = parts.has_secret || is_secret(&truth) || is_secret(&text);
        let guarded = |it: Diagnostic| if is_secret { it.hiding_literals(None) } else { it };
        let mut findings = Vec::from_iter(found.into_iter().map(guarded).map(Finding::from));
        if let Some(code) = code {
            let diagnostic = coded_error(code, detail).located(condition.location());
            let diagnostic = guarded(diagnostic.with_values(parts.described(is_secret)));
            findings.push(Finding {
                diagnostic,
                difference: parts.difference.filter(|_| status == Status::Fail),
            });
        }
        Ok((status, findings))
    }

    fn primitive(
        &self,
        expression: &Expression,
        ty: &Type,
        rule: &str,
        found: &mut Vec<Diagnostic>,
    ) -> Result<Value, Error> {
        let Evaluated { value, diagnostics, .. } = self.evaluate(expression)?;
        found.extend(diagnostics);
        Ok(value.convert(ty).ok().filter(|it| !it.is_null()).unwrap_or_else(|| {
            let detail = format!("{rule}, and this is {}.", format!("{:?}", value.kind()).to_lowercase());
            found.push(coded_error(Code::WrongArgumentType, detail).located(expression.location()));
            value
        }))
    }

    fn undecided(&self, condition: &Expression) -> String {
        let advice =
            self.lack.as_deref().unwrap_or("Apply it in this run or an earlier one, or override it.");
        let lines = ["This condition reads a value that is not known, so it neither holds nor fails.".into()];
        Vec::from_iter(lines.into_iter().chain(origins(condition, self)).chain([advice.into()])).join("\n")
    }

    fn warning_of_null(&self, condition: &Expression) -> Option<Diagnostic> {
        let references = if self.nulled.is_empty() { Vec::new() } else { condition.references() };
        let read = references.iter().find(|reference| {
            let name =
                reference.text().strip_prefix("output.").and_then(|rest| rest.split(['.', '[']).next());
            let reason = || self.evaluation.why(reference.text()).wait().ok()?.reasons().first().cloned();
            self.nulled.iter().any(|it| Some(it.as_str()) == name)
                && reason().is_none_or(|it| !it.value().is_wholly_known())
        })?;
        let detail =
            "This is not known in this run. As in OpenTofu, what is unknown in an output reads as null.";
        let warning = coded_warning(Code::TestUnknownAsNull, detail);
        Some(warning.located(read.location().clone()))
    }
}

fn shown(message: &Value) -> String {
    match message.as_str().map(str::trim) {
        _ if is_secret(message) => {
            "The condition is false. Its error message holds a secret, and is not shown.".into()
        }
        Some(text) => {
            // A message often ends in the value that was found.
            let (words, json) = text.split_at(text.find('{').unwrap_or(0));
            words.to_owned() + &without_json_secrets(json)
        }
        None => "The condition is false. Its error message is not known yet.".into(),
    }
}

fn with_unknowns_null(value: &Value) -> Value {
    let untyped = match value.kind() {
        _ if value.is_wholly_known() => return value.clone(),
        Kind::List | Kind::Set | Kind::Tuple => {
            Value::tuple(value.elements().map(|it| with_unknowns_null(&it)))
        }
        Kind::Map | Kind::Object => {
            Value::object(value.entries().map(|(key, it)| (key, with_unknowns_null(&it))))
        }
        _ => Value::null(),
    };
    let typed = untyped.convert(&value.ty()).unwrap_or(untyped);
    if value.is_sensitive() { typed.sensitive() } else { typed }
}

/// The root module's resources that have an instance whose postcondition failed, as they would be if it had held.
/// No schema has marked such a result, so all of it is hidden.
fn rejected_blocks(stage: &Stage) -> BTreeMap<String, Value> {
    let secret = Value::null().sensitive();
    let rejected = stage.rejected().map(|(it, value)| (it.address(), value.derived_from(&secret)));
    let results = BTreeMap::from_iter(rejected.filter(|(address, _)| address.module().is_root()));
    let mut blocks =
        BTreeMap::from_iter(results.keys().map(|it| (it.with_key(InstanceKey::None), Vec::new())));
    for instance in stage.plan.resources().iter().filter(|_| !results.is_empty()) {
        let (address, value) =
            (instance.address(), results.get(instance.address()).unwrap_or(instance.value()));
        if let Some(instances) = blocks.get_mut(&address.with_key(InstanceKey::None)) {
            instances.push((address.key(), value.clone()));
        }
    }
    let whole = |instances: Vec<(&InstanceKey, Value)>| match instances.first() {
        Some((InstanceKey::None, only)) => only.clone(),
        Some((InstanceKey::Index(_), _)) => Value::tuple(instances.into_iter().map(|(_, value)| value)),
        _ => Value::object(instances.into_iter().filter_map(|(key, value)| match key {
            InstanceKey::Name(name) => Some((name.to_string(), value)),
            _ => None,
        })),
    };
    blocks.into_iter().map(|(block, instances)| (block.to_string(), whole(instances))).collect()
}
