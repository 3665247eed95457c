//! `nigari graph`.

mod depth;
mod dot;
mod errors;
mod focus;
mod groups;
mod html;
mod json;
mod mermaid;
mod model;
mod sets;
mod steps;

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use nigari::Phase;

use super::failure::Failure;
use super::output::Output;
use super::runner::Runner;
use super::state::StateFlags;
pub use html::Page;
pub use model::Graph;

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

    /// Keep only this instance, block or module, what it needs, and what needs it
    #[arg(long, value_name = "ADDRESS")]
    focus: Vec<String>,

    #[command(flatten)]
    pub state: StateFlags,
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
    let (mut graph, out) = (Graph::new(plan), &mut output.results);
    if !flags.focus.is_empty() {
        let kept = focus::around(&graph, &flags.focus)?;
        graph = Graph::of(plan, plan.resources().iter().collect(), |it| kept.contains(&it.to_string()));
    }
    Ok(match format {
        Format::Dot => dot::write(out, &graph),
        Format::Mermaid => mermaid::write(out, &graph),
        Format::Json => json::write(out, &graph),
        Format::Html => {
            let mut page = Page::new(&flags.directory);
            page.add(&graph, None);
            page.write(out)
        }
    }?)
}
