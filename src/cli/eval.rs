//! `nigari eval`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Instant;

use clap::Args;
use nigari::{Diagnostic, ModuleAddress, ModuleInstance, Value};
use serde::Serialize;

use super::failure::Failure;
use super::json::{FORMAT_VERSION, Masked, write_line};
use super::output::Output;
use super::runner::{Run, Runner};
use super::state::StateFlags;
use super::text::write_value;

#[derive(Args)]
pub struct EvalFlags {
    /// An expression, as it would be written in a local
    #[arg(value_name = "EXPR", allow_negative_numbers = true)]
    expression: String,

    /// Print one line of JSON, with null for each sensitive part
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args)]
pub struct Scope {
    /// Evaluate inside this module instance, where its variables and locals are in reach
    #[arg(long = "in", value_name = "MODULE")]
    module: Option<ModuleAddress>,

    #[command(flatten)]
    pub state: StateFlags,
}

/// Evaluates expressions in one module instance.
pub struct Evaluator<'a> {
    runner: &'a Runner,
    run: Run,
    module: ModuleInstance,
    /// They are to be shown once, and no answer repeats them.
    pub loading_errors: Vec<Diagnostic>,
}

/// There is a value unless the expression, or what it reads, has an error.
pub struct Answer {
    pub value: Option<Value>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Evaluator<'a> {
    pub fn start(scope: &Scope, runner: &'a Runner) -> Result<Evaluator<'a>, Failure> {
        let (run, loading_errors) = runner.start_questions()?;
        Ok(Evaluator {
            runner,
            module: run.evaluation.module(scope.module.clone().unwrap_or_default()),
            run,
            loading_errors,
        })
    }

    pub fn evaluate(&self, expression: &str) -> Answer {
        // A heredoc ends in a line break. Elsewhere one would put an error at the end on an empty line.
        let ending = if expression.contains("<<") { "\n" } else { "" };
        let question = self.module.evaluate(&[expression.trim_end(), ending].concat());
        match self.runner.wait(&self.run, question, Instant::now()) {
            Ok(mut found) => {
                let is_sound = !found.diagnostics.iter().any(Diagnostic::is_error);
                let known = BTreeSet::from_iter(self.loading_errors.iter().map(ToString::to_string));
                found.diagnostics.retain(|diagnostic| !known.contains(&diagnostic.to_string()));
                Answer { value: is_sound.then_some(found.value), diagnostics: found.diagnostics }
            }
            Err(error) => Answer { value: None, diagnostics: self.runner.diagnose(&self.run, error) },
        }
    }

    pub fn names(&self) -> Result<Vec<String>, Vec<Diagnostic>> {
        let names = self.runner.wait(&self.run, self.module.names(), Instant::now());
        names.map_err(|error| self.runner.diagnose(&self.run, error))
    }
}

impl Answer {
    pub fn show(&self, output: &mut Output) -> io::Result<()> {
        output.report(&self.diagnostics);
        if let Some(value) = &self.value {
            write_value(&mut output.results, value, output.palette)?;
        }
        output.results.flush()
    }
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Masked<'a>>,
    diagnostics: &'a [Diagnostic],
}

pub fn run(flags: &EvalFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let evaluator = Evaluator::start(&flags.scope, runner)?;
    let mut answer = evaluator.evaluate(&flags.expression);
    answer.diagnostics.splice(..0, evaluator.loading_errors);
    if !flags.json {
        return Ok(answer.show(output)?);
    }
    let (value, diagnostics) = (answer.value.as_ref().map(Masked), &answer.diagnostics);
    output.count(diagnostics);
    Ok(write_line(&mut output.results, &Document { format_version: FORMAT_VERSION, value, diagnostics })?)
}
