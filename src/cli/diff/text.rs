//! A diff for a terminal.

use std::io::{self, Write};

use nigari::Diagnostic;

use super::Printer;
use super::batch::Compared;
use super::entry::Style;
use super::report::Total;
use crate::cli::output::Output;
use crate::cli::text::{Plain, Role};

pub struct Text;

impl Printer for Text {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        let (out, palette, is_one_of_several) =
            (&mut output.results, output.palette, compared.pair.stack().was_found);
        let (style, has_heading) =
            (Style { palette, has_signs_first: false }, is_one_of_several && compared.is_listed());
        if has_heading {
            writeln!(
                out,
                "{}\n",
                palette.paint(Role::Heading, format_args!("── {} ──", Plain(&compared.title())))
            )?;
        }
        let mut entries = style.entries(compared.entries()).peekable();
        while let Some((text, _)) = entries.next() {
            writeln!(
                out,
                "{text}{}",
                if entries.peek().is_some_and(|(_, repeats)| *repeats) { "" } else { "\n" }
            )?;
        }
        compared.diff.warnings().iter().try_for_each(|warning| style.write_warning(out, warning))?;
        report(compared, output)?;
        if let Some(caveat) = compared.caveat().filter(|_| has_heading || !is_one_of_several) {
            writeln!(output.results, "{}", palette.paint(Role::Faint, caveat))?;
        }
        match has_heading {
            true => writeln!(output.results, "Diff: {}.\n", compared.counts().text()),
            false => Ok(()),
        }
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
