//! A diff for a terminal.

use std::io::{self, Write};

use nigari::Diagnostic;
use nigari::diff::Entry;

use super::Printer;
use super::batch::Compared;
use super::entry::Style;
use super::report::Total;
use crate::cli::output::Output;
use crate::cli::text::{Plain, Role};

pub struct Text;

impl Printer for Text {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        let has_heading = compared.pair.stack().was_found && compared.is_listed();
        if has_heading {
            write_heading(compared, output)?;
        }
        write_entries(compared.entries(), output)?;
        write_ending(compared, has_heading, output)
    }

    fn end(&mut self, total: &Total, _: &[Diagnostic], output: &mut Output) -> io::Result<()> {
        let (role, verdict) = match (total.is_several, total.counts.errors) {
            (true, 0) => (Role::Good, "In all:"),
            (true, _) => (Role::Error, "In all:"),
            (false, 0) => (Role::Good, "Diff:"),
            (false, _) => (Role::Error, "Diff failed:"),
        };
        writeln!(output.results, "{} {}", output.palette.paint(role, verdict), total.text())
    }
}

fn style_of(output: &Output) -> Style {
    Style { palette: output.palette, has_signs_first: false }
}

pub fn write_heading(compared: &Compared, output: &mut Output) -> io::Result<()> {
    let heading = format!("── {} ──", Plain(&compared.title()));
    writeln!(output.results, "{}\n", output.palette.paint(Role::Heading, heading))
}

pub fn write_entries(entries: Vec<&Entry>, output: &mut Output) -> io::Result<()> {
    let mut entries = style_of(output).entries(entries).peekable();
    while let Some((text, _)) = entries.next() {
        let gap = if entries.peek().is_some_and(|(_, repeats)| *repeats) { "" } else { "\n" };
        writeln!(output.results, "{text}{gap}")?;
    }
    Ok(())
}

/// All that follows a stack's entries.
pub fn write_ending(compared: &Compared, has_heading: bool, output: &mut Output) -> io::Result<()> {
    let style = style_of(output);
    compared.diff.warnings().iter().try_for_each(|it| style.write_warning(&mut output.results, it))?;
    report(compared, output)?;
    if let Some(caveat) = compared.caveat().filter(|_| has_heading || !compared.pair.stack().was_found) {
        writeln!(output.results, "{}", output.palette.paint(Role::Faint, caveat))?;
    }
    match has_heading {
        true => writeln!(output.results, "Diff: {}.\n", compared.counts().text()),
        false => Ok(()),
    }
}

/// Shows a stack's diagnostics on stderr.
pub fn report(compared: &Compared, output: &mut Output) -> io::Result<()> {
    for said in compared.said().into_iter().filter(|said| !said.diagnostics.is_empty()) {
        if let Some(place) = said.place {
            output.results.flush()?;
            _ = writeln!(io::stderr(), "In {}:", Plain(&place));
        }
        output.report(&Vec::from_iter(said.diagnostics.into_iter().cloned()));
    }
    Ok(())
}
