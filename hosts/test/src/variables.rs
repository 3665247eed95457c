//! The values that a file and a run give to variables.

use std::collections::BTreeMap;

use nigari_api::internal::{Code, coded_error, coded_warning};
use nigari_api::language::{Expression, Scope};
use nigari_api::{Diagnostic, Value};

use crate::modules::{Loaded, unanswered};
use crate::run::Turn;

/// What a variable's expression can read.
const ROOTS: [&str; 5] = ["var", "run", "path", "terraform", "tofu"];

pub type Values = BTreeMap<String, Value>;

/// The run's, and the file's for the other names. Mistakes are added to `diagnostics`.
pub fn of(turn: &Turn<'_>, diagnostics: &mut Vec<Diagnostic>) -> Values {
    let (run, module, mut values) = (turn.run(), turn.suite.module_of(turn.run()), Values::new());
    let scope = turn.scope(&module.inputs);
    for (name, expression) in &turn.file.variables {
        match evaluate(expression, &scope, module) {
            Ok(value) => _ = values.insert(name.clone(), value),
            // It may read a later run, and be meant for another module.
            Err(_) if run.variables.contains_key(name) || !module.names.contains(&format!("var.{name}")) => {}
            Err(found) => diagnostics.extend(found),
        }
    }
    // As in OpenTofu, a default comes before the file's value here.
    let scope = turn.scope(values.iter().chain(&module.inputs));
    let mut own = Values::new();
    for (name, expression) in &run.variables {
        diagnostics.extend(passed_over(expression, &values, module));
        match evaluate(expression, &scope, module) {
            Ok(value) => _ = own.insert(name.clone(), value),
            Err(found) => diagnostics.extend(found),
        }
    }
    values.append(&mut own);
    values
}

/// Any value may be a secret, so no mistake shows a literal.
fn evaluate(expression: &Expression, scope: &Scope, module: &Loaded) -> Result<Value, Vec<Diagnostic>> {
    let is_allowed = |text: &str| text.split(['.', '[']).next().is_some_and(|root| ROOTS.contains(&root));
    let mistakes = match expression.references().into_iter().find(|it| !is_allowed(it.text())) {
        Some(stray) => {
            let detail = "The variables of a test can read only `var`, `run` and `path`. If this is text, put it in quotes.";
            vec![coded_error(Code::UnknownName, detail).located(stray.location().clone())]
        }
        None => match scope.evaluate_in(&module.bare.root(), expression).wait() {
            Ok(result) if !result.diagnostics.iter().any(Diagnostic::is_error) => return Ok(result.value),
            Ok(result) => result.diagnostics,
            Err(error) => unanswered(&module.bare, &error),
        },
    };
    Err(mistakes.into_iter().map(|it| it.hiding_literals(None)).collect())
}

fn passed_over(expression: &Expression, of_file: &Values, module: &Loaded) -> Option<Diagnostic> {
    expression.references().into_iter().find_map(|reference| {
        let name = reference.text().strip_prefix("var.")?.split(['.', '[']).next()?;
        let detail = format!(
            "As in OpenTofu, var.{name} is here the variable's default, or what a flag or a variable file gives it, \
             and not what this file's `variables` give it."
        );
        let warning = coded_warning(Code::TestVariablePassedOver, detail);
        (of_file.get(name)? != module.inputs.get(name)?).then(|| warning.located(reference.location().clone()).hiding_literals(None))
    })
}
