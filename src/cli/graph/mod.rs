//! `nigari graph`.

mod depth;
mod dot;
mod html;
mod json;
mod mermaid;
mod model;
mod sets;

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use nigari::Phase;

use super::failure::Failure;
use super::output::Output;
use super::runner::Runner;
use model::Graph;

#[derive(Args)]
pub struct GraphFlags {
    /// The root module
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// What to print
    #[arg(long, default_value = "dot")]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Json,
    Html,
}

pub fn run(flags: &GraphFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let plan = runner.plan(&flags.directory, Phase::Plan)?;
    let format = if flags.json { Format::Json } else { flags.format };
    if format == Format::Json {
        output.count(plan.diagnostics());
    } else {
        output.report(plan.diagnostics());
    }
    let (graph, out) = (Graph::new(plan), &mut output.results);
    Ok(match format {
        Format::Dot => dot::write(out, &graph),
        Format::Mermaid => mermaid::write(out, &graph),
        Format::Json => json::write(out, &graph),
        Format::Html => html::write(out, &graph, &flags.directory),
    }?)
}
