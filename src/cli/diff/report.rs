//! What people are told of one stack, and of all, in any format.

use std::collections::BTreeMap;

use nigari::Diagnostic;
use nigari::diff::{Entry, Side, Status};
use nigari_model::Code;

use super::batch::Compared;
use super::entry::STATUSES;
use crate::cli::text::counted;

/// The diagnostics of one side that bear on the change.
pub struct Said<'a> {
    /// The stack and the side, as far as they need to be named.
    pub place: Option<String>,
    pub diagnostics: Vec<&'a Diagnostic>,
}

impl Compared<'_> {
    /// Whether it differs, or may.
    pub fn is_listed(&self) -> bool {
        !self.diff.is_unchanged()
    }

    /// The stack's name, and whether it is new or deleted.
    pub fn title(&self) -> String {
        let fate = match (self.pair.before(), self.pair.after()) {
            (None, _) => " (new)",
            (_, None) => " (deleted)",
            _ => "",
        };
        self.pair.stack().title() + fate
    }

    /// Those that most need a look first.
    pub fn entries(&self) -> Vec<&Entry> {
        let mut entries = Vec::from_iter(self.diff.entries());
        entries.sort_by_key(|entry| STATUSES.iter().position(|status| *status == entry.status()));
        entries
    }

    /// Every error once, and the warnings that the change brings.
    pub fn said(&self) -> [Said<'_>; 2] {
        let those = |counts: fn(Side, &Diagnostic) -> bool| {
            self.diff.diagnostics().iter().filter(|(side, it)| counts(*side, it)).map(|(_, it)| it).collect()
        };
        let stack = self.pair.stack().was_found.then(|| self.pair.stack().title());
        let earlier = format!("{}, before the change", stack.as_deref().unwrap_or("the configuration"));
        let is_later = |side, it: &Diagnostic| match it.is_error() {
            true => side != Side::Before,
            false => side == Side::After && !is_about_absence(it),
        };
        [
            Said {
                place: Some(earlier),
                diagnostics: those(|side, it| side == Side::Before && it.is_error()),
            },
            Said { place: stack, diagnostics: those(is_later) },
        ]
    }

    /// What was taken as unknown, for want of an input.
    pub fn caveat(&self) -> Option<String> {
        let plan = if self.pair.after().is_some() { self.diff.after() } else { self.diff.before() };
        let part = |code: Code, noun, state| {
            let count = plan.diagnostics().iter().filter(|it| it.code() == code.name()).count();
            (count > 0).then(|| format!("{} {state}", counted(count, noun)))
        };
        let parts = [
            part(Code::VariableNotSet, "variable", "not set"),
            part(Code::ModuleNotInstalled, "module", "not installed"),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten());
        (!parts.is_empty()).then(|| format!("Taken as unknown: {}.", parts.join(", ")))
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts { warnings: self.diff.warnings().len(), ..Counts::default() };
        self.diff.entries().iter().for_each(|entry| *counts.entries.entry(entry.status()).or_default() += 1);
        self.said().iter().for_each(|said| counts.count(said.diagnostics.iter().copied()));
        counts
    }
}

fn is_about_absence(diagnostic: &Diagnostic) -> bool {
    [Code::VariableNotSet, Code::ModuleNotInstalled].iter().any(|code| code.name() == diagnostic.code())
}

#[derive(Default)]
pub struct Counts {
    entries: BTreeMap<Status, usize>,
    pub errors: usize,
    pub warnings: usize,
}

impl Counts {
    fn count<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        for diagnostic in diagnostics {
            *(if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings }) += 1;
        }
    }

    /// Such as `2 added, 1 warning`. With an error it never says that nothing changes.
    pub fn text(&self) -> String {
        let entries =
            STATUSES.iter().filter_map(|status| Some(format!("{} {status}", self.entries.get(status)?)));
        let nothing = (self.entries.is_empty() && self.errors == 0).then(|| "no changes".to_owned());
        let said =
            [(self.errors, "error"), (self.warnings, "warning")].into_iter().filter(|(count, _)| *count > 0);
        Vec::from_iter(entries.chain(nothing).chain(said.map(|(count, noun)| counted(count, noun))))
            .join(", ")
    }
}

#[derive(Default)]
pub struct Total {
    pub is_several: bool,
    pub counts: Counts,
    stacks: usize,
    listed: usize,
    skipped: usize,
}

impl Total {
    pub fn new(is_several: bool, diagnostics: &[Diagnostic]) -> Total {
        let mut total = Total { is_several, ..Total::default() };
        total.count(diagnostics);
        total
    }

    pub fn count(&mut self, diagnostics: &[Diagnostic]) {
        self.counts.count(diagnostics);
    }

    pub fn add(&mut self, compared: &Compared) {
        let Counts { entries, errors, warnings } = compared.counts();
        entries
            .into_iter()
            .for_each(|(status, count)| *self.counts.entries.entry(status).or_default() += count);
        self.counts.errors += errors;
        self.counts.warnings += warnings;
        self.stacks += 1;
        self.listed += usize::from(compared.is_listed());
        self.skipped += usize::from(compared.is_skipped);
    }

    /// A sentence or three, of which the first lacks its capital.
    pub fn text(&self) -> String {
        let mut text = self.counts.text();
        match (self.is_several, self.listed) {
            (false, _) => text += ".",
            (true, 0) => text += &format!(" in {}.", counted(self.stacks, "stack")),
            (true, listed) => text += &format!(" in {listed} of {}.", counted(self.stacks, "stack")),
        }
        match self.skipped {
            0 => {}
            1 => text += " 1 reads no changed file.",
            skipped => text += &format!(" {skipped} read no changed file."),
        }
        if self.counts.errors > 0 {
            text += " Errors may hide changes.";
        }
        text
    }
}
