//! The report for people.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};

use nigari_api::Diagnostic;
use nigari_text::{Difference, Palette, Plain, Role, write_diagnostic};

use super::{FileReport, Finding, Report, RunReport, Status, verbose};
use crate::{Coverage, Point, PointKind};

/// Of those that no run reached, in each group.
const MOST_POINTS: usize = 20;
const LONGEST_POINT: usize = 80;

impl Report {
    /// Writes each file and run with its diagnostics, the coverage and the counts. A warning is shown only once.
    pub fn write_text(&self, mut out: impl Write, has_color: bool) -> io::Result<()> {
        let (out, palette, mut warned) = (&mut out, Palette { has_color }, Warned::new());
        self.write_diagnostics(out, palette)?;
        for file in &self.files {
            file.write_heading(out, palette)?;
            file.runs.iter().try_for_each(|run| write_run(out, file, run, &mut warned, palette))?;
        }
        self.write_ending(out, true, palette)
    }

    pub(super) fn write_diagnostics(&self, out: &mut impl Write, palette: Palette) -> io::Result<()> {
        for (at, diagnostic) in self.diagnostics.iter().enumerate() {
            if let Some(directory) =
                self.directories.get(at).filter(|it| at == 0 || **it != self.directories[at - 1])
            {
                writeln!(out, "In {}:", palette.paint(Role::Heading, Plain(directory)))?;
            }
            write_diagnostic(out, diagnostic, palette)?;
        }
        Ok(())
    }

    pub(super) fn write_ending(
        &self,
        out: &mut impl Write,
        has_coverage: bool,
        palette: Palette,
    ) -> io::Result<()> {
        if !self.has_run {
            return Ok(());
        }
        self.coverage.iter().filter(|_| has_coverage).try_for_each(|it| write_coverage(out, it, palette))?;
        let ((word, counts), role) =
            (self.verdict(), if self.status() == Status::Pass { Role::Good } else { Role::Error });
        let gap = if self.files.is_empty() { "There is no test file to run.\n" } else { "\n" };
        writeln!(out, "{gap}{} {counts}", palette.paint(role, word))
    }
}

impl FileReport {
    pub(super) fn write_heading(&self, out: &mut impl Write, palette: Palette) -> io::Result<()> {
        writeln!(
            out,
            "{}... {}",
            palette.paint(Role::Heading, Plain(&self.path)),
            painted(self.status(), palette)
        )
    }
}

fn painted(status: Status, palette: Palette) -> impl Display {
    let role = match status {
        Status::Pass => Role::Good,
        Status::Skip => Role::Faint,
        _ => Role::Error,
    };
    palette.paint(role, status.name())
}

/// The warnings that have been shown, each with its module.
type Warned = HashSet<(Option<String>, String)>;

pub fn write_run(
    out: &mut impl Write,
    file: &FileReport,
    run: &RunReport,
    warned: &mut Warned,
    palette: Palette,
) -> io::Result<()> {
    writeln!(out, "  run \"{}\"... {}", Plain(run.name()), painted(run.status, palette))?;
    run.plan
        .iter()
        .try_for_each(|(plan, is_applied)| verbose::write_text(out, plan, *is_applied, palette))?;
    let is_new = |it: &&Finding| {
        it.diagnostic.is_error() || warned.insert((file.directory.clone(), it.diagnostic.to_string()))
    };
    for (at, finding) in run.findings.iter().filter(is_new).enumerate() {
        write!(out, "{}", if at == 0 { "\n" } else { "" })?;
        write_finding(out, finding, palette)?;
    }
    Ok(())
}

pub fn write_finding(out: &mut impl Write, finding: &Finding, palette: Palette) -> io::Result<()> {
    write_diagnostic(out, &finding.diagnostic, palette)?;
    let Some([left, right]) = &finding.difference else { return Ok(()) };
    writeln!(out, "  {}", palette.paint(Role::Faint, "From the left of == (-) to the right (+):"))?;
    Difference::new(palette).indent(2).write(out, "", Some(left), Some(right))?;
    writeln!(out)
}

pub fn write_coverage(out: &mut impl Write, coverage: &Coverage, palette: Palette) -> io::Result<()> {
    writeln!(out, "\n{}", palette.paint(Role::Heading, "Coverage"))?;
    for (kinds, heading) in [
        (&[PointKind::Block][..], "blocks had an instance"),
        (&[PointKind::TrueArm, PointKind::FalseArm], "arms of conditionals were taken"),
        (&[PointKind::Validation], "validations failed"),
    ] {
        let all = Vec::from_iter(coverage.points().iter().filter(|it| kinds.contains(&it.kind())));
        let missed = Vec::from_iter(all.iter().filter(|it| it.runs() == 0));
        writeln!(out, "  {} of {} {heading}", all.len() - missed.len(), all.len())?;
        missed.iter().take(MOST_POINTS).try_for_each(|point| write_point(out, point, palette))?;
        if missed.len() > MOST_POINTS {
            writeln!(out, "    and {} more, which --lcov and --json list", missed.len() - MOST_POINTS)?;
        }
    }
    Ok(())
}

fn write_point(out: &mut impl Write, point: &Point, palette: Palette) -> io::Result<()> {
    let never = match point.kind() {
        PointKind::Block => "no instance",
        PointKind::TrueArm => "never true",
        PointKind::FalseArm | PointKind::Validation => "never false",
    };
    // A place is masked only in a diagnostic.
    let placed = Diagnostic::error("", "").located(point.location().clone());
    let text = placed.location().map(|it| it.text()).unwrap_or_default();
    let line =
        String::from_iter(Vec::from_iter(text.split_whitespace()).join(" ").chars().take(LONGEST_POINT));
    let place = format!("{}:{}", Plain(&point.path), point.location().line());
    writeln!(out, "    {}  {never}: {}", palette.paint(Role::Faint, place), Plain(&line))
}
