//! `nigari stacks`. `batch` runs a command on each stack.

mod batch;

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use nigari_stacks::{Found, find_on_disk};
use serde::Serialize;

pub use batch::{Selection, report_in};
pub use nigari_stacks::Stack;

use super::failure::Failure;
use super::json::{FORMAT_VERSION, write_line};
use super::output::Output;
use super::text::Plain;

#[derive(Args)]
pub struct StacksFlags {
    /// The folder to search
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// Print one line, with each stack's folder, variable files and workspace
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'a str,
    #[serde(flatten)]
    found: Found,
}

pub fn run(flags: &StacksFlags, output: &mut Output) -> Result<(), Failure> {
    let found = find_on_disk(&flags.directory, None);
    output.count(&found.diagnostics);
    if flags.json {
        return Ok(write_line(&mut output.results, &Document { format_version: FORMAT_VERSION, found })?);
    }
    for stack in &found.stacks {
        writeln!(output.results, "{}", Plain(&stack.name))?;
    }
    output.report(&found.diagnostics);
    Ok(())
}
