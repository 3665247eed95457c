//! For `--watch`: what the last edit has changed in a diff.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use nigari::Diagnostic;
use nigari::diff::Entry;
use nigari_model::Code;

use super::Printer;
use super::batch::Compared;
use super::entry::Style;
use super::report::Total;
use super::text::{Text, write_ending, write_entries, write_heading};
use crate::cli::output::Output;
use crate::cli::text::{Plain, Role};

/// What the last round has told of each stack. `None` before the first.
#[derive(Default)]
pub struct Told(Option<Stacks>);

type Stacks = BTreeMap<(String, PathBuf), Seen>;

#[derive(Default)]
struct Seen {
    document: Vec<u8>,
    is_listed: bool,
    /// By address, the text of each. They are from the last round with no syntax error, which hides what it spoils.
    entries: BTreeMap<String, String>,
}

/// Prints only what reads otherwise than in the round before.
pub struct News {
    before: Stacks,
    pub is_empty: bool,
    has_printed: bool,
}

fn key(compared: &Compared) -> (String, PathBuf) {
    (compared.pair.stack().name.clone(), compared.pair.stack().directory.clone())
}

fn document(compared: &Compared) -> Vec<u8> {
    let mut json = Vec::new();
    // Writing to memory cannot fail.
    _ = compared.diff.write_json(&mut json);
    json
}

fn is_broken(compared: &Compared) -> bool {
    compared.diff.diagnostics().iter().any(|(_, it)| it.code() == Code::SyntaxError.name())
}

impl Told {
    /// Takes a round's stacks. `None` the first time.
    pub fn advance(&mut self, all: &[Compared]) -> Option<News> {
        let seen = |compared: &Compared| {
            let text = |entry: &Entry| (entry.address().to_owned(), Style::BLOCK.entry(entry));
            let earlier = || Some(self.0.as_ref()?.get(&key(compared))?.entries.clone());
            let entries = match is_broken(compared) {
                true => earlier().unwrap_or_default(),
                false => compared.diff.entries().iter().map(text).collect(),
            };
            (key(compared), Seen { document: document(compared), is_listed: compared.is_listed(), entries })
        };
        let now = Stacks::from_iter(all.iter().map(seen));
        fn documents(stacks: &Stacks) -> impl Iterator<Item = (&(String, PathBuf), &Vec<u8>)> {
            stacks.iter().map(|(key, it)| (key, &it.document))
        }
        let is_empty = self.0.as_ref().is_some_and(|before| documents(before).eq(documents(&now)));
        Some(News { before: self.0.replace(now)?, is_empty, has_printed: false })
    }
}

impl Printer for News {
    fn stack(&mut self, compared: &Compared, output: &mut Output) -> io::Result<()> {
        let Seen { document: last, is_listed, entries: mut gone } =
            self.before.remove(&key(compared)).unwrap_or_default();
        let is_one_of_several = compared.pair.stack().was_found;
        if is_one_of_several && (!is_listed && !compared.is_listed() || last == document(compared)) {
            return Ok(());
        }
        self.has_printed = true;
        if is_one_of_several {
            write_heading(compared, output)?;
        }
        if !is_broken(compared) {
            let mut entries = compared.entries();
            entries.retain(|it| gone.remove(it.address()) != Some(Style::BLOCK.entry(it)));
            if entries.is_empty() && gone.is_empty() {
                write_sameness(output)?;
            }
            write_entries(entries, output)?;
            gone.keys().try_for_each(|address| write_gone(address, output))?;
        }
        write_ending(compared, is_one_of_several, output)
    }

    fn end(&mut self, total: &Total, diagnostics: &[Diagnostic], output: &mut Output) -> io::Result<()> {
        for ((name, _), _) in self.before.iter().filter(|(_, seen)| seen.is_listed) {
            self.has_printed = true;
            write_gone(name, output)?;
        }
        if !self.has_printed {
            write_sameness(output)?;
        }
        Text.end(total, diagnostics, output)
    }
}

fn write_gone(name: &str, output: &mut Output) -> io::Result<()> {
    let [sign, note] = ["=", "(no longer differs)"].map(|it| output.palette.paint(Role::Faint, it));
    writeln!(output.results, "  {sign} {}  {note}\n", output.palette.paint(Role::Name, Plain(name)))
}

fn write_sameness(output: &mut Output) -> io::Result<()> {
    writeln!(output.results, "{}\n", output.palette.paint(Role::Faint, "What differs is as it was."))
}
