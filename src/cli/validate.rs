//! `nigari validate`.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use nigari::{Diagnostic, Phase};
use serde::Serialize;

use super::failure::Failure;
use super::json::{FORMAT_VERSION, write_line};
use super::output::Output;
use super::runner::Runner;
use super::text::{Role, counted_diagnostics};

#[derive(Args)]
pub struct ValidateFlags {
    /// The root module
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// Print one line in the form of `tofu validate -json`
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'a str,
    valid: bool,
    error_count: usize,
    warning_count: usize,
    diagnostics: &'a [Diagnostic],
}

pub fn run(flags: &ValidateFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let diagnostics = runner.plan(&flags.directory, Phase::Validate)?.diagnostics();
    let error_count = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let (valid, warning_count) = (error_count == 0, diagnostics.len() - error_count);
    if flags.json {
        output.count(diagnostics);
        let document =
            Document { format_version: FORMAT_VERSION, valid, error_count, warning_count, diagnostics };
        return Ok(write_line(&mut output.results, &document)?);
    }
    output.report(diagnostics);
    let (role, verdict) = if valid { (Role::Good, "valid") } else { (Role::Error, "not valid") };
    let counts = counted_diagnostics(diagnostics).join(", ");
    let colon = if counts.is_empty() { "" } else { ": " };
    Ok(writeln!(
        output.results,
        "The configuration is {}{colon}{counts}.",
        output.palette.paint(role, verdict)
    )?)
}
