//! `nigari validate`.

use std::io::{self, Write};

use clap::Args;
use nigari::{Diagnostic, Evaluation, Phase, Plan};
use serde::Serialize;

use super::failure::Failure;
use super::json::{FORMAT_VERSION, write_line};
use super::output::Output;
use super::runner::Runner;
use super::stacks::{Selection, Stack, report_in};
use super::text::{Plain, Role, counted_diagnostics};
use super::watch::WatchFlag;

#[derive(Args)]
pub struct ValidateFlags {
    #[command(flatten)]
    selection: Selection,

    /// Print one line for each stack in the form of `tofu validate -json`
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub watch: WatchFlag,
}

#[derive(Serialize)]
struct Document<'a> {
    directory: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<&'a str>,
    format_version: &'a str,
    valid: bool,
    error_count: usize,
    warning_count: usize,
    diagnostics: &'a [Diagnostic],
}

pub fn run(flags: &ValidateFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let mut batch = flags.selection.batch(runner, output)?;
    let is_several = batch.is_several;
    batch.run(Phase::Validate, output, Evaluation::plan, |stack, plan, output| match flags.json {
        true => write_json(stack, plan.diagnostics(), output),
        false => write_text(is_several.then_some(stack), plan, output),
    })?;
    if flags.json { Ok(()) } else { Ok(batch.write_total(Phase::Validate, output)?) }
}

fn write_json(stack: &Stack, diagnostics: &[Diagnostic], output: &mut Output) -> io::Result<()> {
    let error_count = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let document = Document {
        directory: &stack.directory.to_string_lossy(),
        stack: stack.found_name(),
        format_version: FORMAT_VERSION,
        valid: error_count == 0,
        error_count,
        warning_count: diagnostics.len() - error_count,
        diagnostics,
    };
    write_line(&mut output.results, &document)
}

/// `stack` is given if it is one of several.
fn write_text(stack: Option<&Stack>, plan: &Plan, output: &mut Output) -> io::Result<()> {
    report_in(stack, plan.diagnostics(), output)?;
    let subject = stack.map_or("The configuration".into(), Stack::title);
    let (role, verdict) = if plan.has_errors() { (Role::Error, "not valid") } else { (Role::Good, "valid") };
    let counts = counted_diagnostics(plan.diagnostics()).join(", ");
    let colon = if counts.is_empty() { "" } else { ": " };
    writeln!(output.results, "{} is {}{colon}{counts}.", Plain(&subject), output.palette.paint(role, verdict))
}
