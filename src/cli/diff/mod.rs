//! `nigari diff`.
//!
//! `sides` says where the two versions are, and `batch` evaluates what a change reaches. `report` is what people are
//! told of one stack, with `entry` for each thing that differs. The other modules are the formats, and `news` is the text after an edit.

mod batch;
mod entry;
mod json;
mod markdown;
mod news;
mod page;
mod report;
mod sides;
mod text;

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use nigari::Diagnostic;

use super::failure::Failure;
use super::output::Output;
use super::runner::Runner;
use super::watch::WatchFlag;
use batch::Compared;
pub use news::Told;
use report::Total;
use sides::{SideFlags, named};

#[derive(Args)]
pub struct DiffFlags {
    #[command(flatten)]
    sides: SideFlags,

    /// Compare all the stacks of either side. Only those that read a changed file are evaluated
    #[arg(short, long)]
    recursive: bool,

    /// Take only the stacks of this name out of those; a block's name stands for all its keys
    #[arg(long = "stack", value_name = "NAME")]
    names: Vec<String>,

    /// What to print: markdown is for a pull request's comment, and html is the graph
    #[arg(long, default_value = "text")]
    format: Format,

    /// The same as --format json: one line for each stack. It holds no secret
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Print only the stacks that differ or have errors; with --json, as `nigari stacks` does
    #[arg(long, conflicts_with = "format")]
    name_only: bool,

    /// Exit with 1 if something differs, and with 2 if there is an error
    #[arg(long, conflicts_with = "watch")]
    pub exit_code: bool,

    #[command(flatten)]
    pub watch: WatchFlag,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
}

/// One format. It is given the stacks in their order.
trait Printer {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()>;

    /// The diagnostics are those of the search, which stderr has had.
    fn end(&mut self, _: &Total, _: &[Diagnostic], _: &mut Output) -> io::Result<()> {
        Ok(())
    }
}

pub fn run(flags: &DiffFlags, told: &mut Told, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let sides = flags.sides.open(runner)?;
    let is_several = flags.recursive || !flags.names.is_empty();
    let mut found = match is_several {
        true => named(sides.search(runner.confinement()).map_err(Failure::Other)?, &flags.names)?,
        false => sides.one(),
    };
    let mut all = batch::compare(&found.pairs, &sides, is_several, runner);
    // A watch must have them all to know whether it has anything to say.
    let ahead = all.by_ref().take(if runner.watch.is_some() { usize::MAX } else { 0 });
    let ahead = ahead.collect::<Result<Vec<_>, _>>()?;
    let news = runner.watch.as_ref().and_then(|_| told.advance(&ahead));
    if news.as_ref().is_some_and(|it| it.is_empty) && !runner.owes_result() {
        return Ok(());
    }
    runner.announce(output);
    output.report(&found.diagnostics);
    let mut printer: Box<dyn Printer> = match if flags.json { Format::Json } else { flags.format } {
        format if flags.name_only => Box::new(json::Names::new(format == Format::Json)),
        Format::Text if let Some(news) = news => Box::new(news),
        Format::Text => Box::new(text::Text),
        Format::Json => Box::new(json::Lines),
        Format::Markdown => Box::new(markdown::Markdown::default()),
        Format::Html => Box::new(page::DiffPage::new(&sides.directory)),
    };
    let mut total = Total::new(is_several, &found.diagnostics);
    let mut unread = std::mem::take(&mut found.variable_files);
    let mut written = Ok(());
    for compared in ahead.into_iter().map(Ok).chain(all) {
        let compared = compared?;
        total.add(&compared);
        unread.pass_over(&compared.files_read, &sides.after.files);
        output.has_errors |= compared.diff.has_errors();
        output.has_changes |= flags.exit_code && !compared.diff.entries().is_empty();
        // If the reader has left, the other stacks still decide the exit status.
        written =
            written.and_then(|()| printer.stack(&compared, output)).and_then(|()| output.results.flush());
    }
    written?;
    // The stacks that were not asked for may read them.
    let warnings = if flags.names.is_empty() { unread.warnings() } else { Vec::new() };
    output.report(&warnings);
    total.count(&warnings);
    Ok(printer.end(&total, &[found.diagnostics, warnings].concat(), output)?)
}
