//! A diff for programs: a document for each stack, or only which stacks differ.

use std::io::{self, Write};

use nigari::Diagnostic;
use nigari_stacks::Stack;
use serde::Serialize;

use super::batch::Compared;
use super::report::Total;
use super::{Printer, text};
use crate::cli::json::{FORMAT_VERSION, write_line};
use crate::cli::output::Output;
use crate::cli::text::Plain;

pub struct Lines;

impl Printer for Lines {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        let (stack, status) = (compared.pair.stack(), status_of(compared));
        let directory = stack.directory.to_string_lossy();
        let document =
            nigari_api::diff::Document::new(&compared.diff).directory(&directory).stack_status(status);
        stack.found_name().into_iter().fold(document, |it, name| it.stack(name)).write(&mut output.results)
    }
}

fn status_of(compared: &Compared) -> &'static str {
    match (compared.pair.before(), compared.pair.after()) {
        (None, _) => "added",
        (_, None) => "removed",
        _ if compared.is_skipped => "skipped",
        _ => "compared",
    }
}

pub struct Names {
    is_json: bool,
    stacks: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    stack: Stack,
    stack_status: &'static str,
    errored: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'a str,
    stacks: &'a [Listed],
    diagnostics: &'a [Diagnostic],
}

impl Names {
    pub fn new(is_json: bool) -> Names {
        Names { is_json, stacks: Vec::new() }
    }
}

impl Printer for Names {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        if compared.is_listed() {
            let (stack, errored) = (compared.pair.stack().clone(), compared.diff.has_errors());
            self.stacks.push(Listed { stack, stack_status: status_of(compared), errored });
        }
        text::report(compared, output)
    }

    fn end(&mut self, _: &Total, diagnostics: &[Diagnostic], output: &mut Output) -> io::Result<()> {
        let (out, stacks) = (&mut output.results, &self.stacks);
        match self.is_json {
            true => write_line(out, &Document { format_version: FORMAT_VERSION, stacks, diagnostics }),
            false => stacks.iter().try_for_each(|it| writeln!(out, "{}", Plain(&it.stack.name))),
        }
    }
}
