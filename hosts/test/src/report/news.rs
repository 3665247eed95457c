//! For `--watch`: what the last edit has changed in a report. `nigari` does not export it.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use nigari_api::Diagnostic;
use nigari_text::{Palette, Plain, Role, counted};

use super::text::{write_coverage, write_run};
use super::{FileReport, Report, RunReport, Status};

const PLAIN: Palette = Palette { has_color: false };

/// The reports that have been shown, as text.
#[derive(Default)]
pub struct Told {
    last: Option<Vec<u8>>,
    /// By file, name and position among those of that name. A mistake that keeps runs from starting forgets none.
    runs: BTreeMap<Key, Vec<u8>>,
    coverage: Vec<u8>,
}

type Key = (String, String, usize);

fn text(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<u8> {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    _ = write(&mut text);
    text
}

fn runs_of(file: &FileReport) -> impl Iterator<Item = (Key, Vec<u8>, &RunReport)> {
    let mut counts = BTreeMap::new();
    file.runs.iter().map(move |run| {
        let position = *counts.entry(run.name()).and_modify(|count| *count += 1).or_insert(0);
        let own = text(|out| write_run(out, file, run, &mut HashSet::new(), PLAIN));
        ((file.path.clone(), run.name().into(), position), own, run)
    })
}

fn coverage_of(report: &Report) -> Vec<u8> {
    text(|out| report.coverage.iter().try_for_each(|it| write_coverage(out, it, PLAIN)))
}

fn is_whole(report: &Report) -> bool {
    !report.diagnostics.iter().any(Diagnostic::is_error)
}

impl Told {
    /// Whether the last report read just the same.
    pub fn has_told(&self, report: &Report) -> bool {
        self.last == Some(text(|out| report.write_text(out, false)))
    }

    /// Takes a report that has been shown.
    pub fn take(&mut self, report: &Report) {
        self.last = Some(text(|out| report.write_text(out, false)));
        if is_whole(report) {
            self.runs.clear();
            self.coverage = coverage_of(report);
        }
        self.runs.extend(report.files.iter().flat_map(runs_of).map(|(key, own, _)| (key, own)));
    }

    /// Writes the runs that fail, those that read otherwise than before, and the counts. The first time that is all.
    pub fn write_news(&self, report: &Report, mut out: impl Write, has_color: bool) -> io::Result<()> {
        if self.last.is_none() {
            return report.write_text(out, has_color);
        }
        let (out, palette, mut gone) = (&mut out, Palette { has_color }, self.runs.clone());
        let (mut warned, mut unchanged) = (HashSet::new(), 0);
        report.write_diagnostics(out, palette)?;
        for file in &report.files {
            let is_news = |(key, own, run): &(Key, Vec<u8>, &RunReport)| {
                gone.remove(key).as_ref() != Some(own) || run.status > Status::Pass
            };
            let news = Vec::from_iter(runs_of(file).filter(is_news));
            unchanged += file.runs.len() - news.len();
            if !news.is_empty() {
                file.write_heading(out, palette)?;
            }
            news.iter().try_for_each(|(.., run)| write_run(out, file, run, &mut warned, palette))?;
        }
        for (file, run, _) in gone.keys().filter(|_| is_whole(report)) {
            writeln!(out, "{}: run \"{}\" is gone.", Plain(file), Plain(run))?;
        }
        if unchanged > 0 {
            writeln!(
                out,
                "{}",
                palette.paint(Role::Faint, format!("As before: {}.", counted(unchanged, "run")))
            )?;
        }
        report.write_ending(out, coverage_of(report) != self.coverage, palette)
    }
}
