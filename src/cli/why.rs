//! `nigari why`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Instant;

use clap::Args;
use nigari::{
    Action, Cause, Change, Diagnostic, Explanation, Location, Reason, ResourceAddress, ResourceMode,
};
use serde::Serialize;

use super::changes::{self, ChangeEntry};
use super::failure::Failure;
use super::json::{FORMAT_VERSION, Masked, write_line};
use super::output::Output;
use super::runner::{Run, Runner};
use super::state::StateFlags;
use super::text::{Palette, Plain, Role, write_brief_value, write_citation, write_excerpt};

/// A deeper branch is indented no further.
const MOST_INDENTS: usize = 32;

#[derive(Args)]
pub struct WhyFlags {
    /// A variable, local, output, resource instance or placeholder, or any attribute inside one
    address: String,

    /// Print one line of JSON, with null for each sensitive part
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub state: StateFlags,
}

pub fn run(flags: &WhyFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let (run, mut diagnostics) = runner.start_questions()?;
    let instance = flags.address.parse::<ResourceAddress>().ok();
    let instance = instance.filter(|it| flags.state.is_given() && it.mode() == ResourceMode::Managed);
    let plan =
        instance.as_ref().map(|_| runner.wait(&run, run.evaluation.plan(), Instant::now())).transpose()?;
    let changes =
        plan.as_ref().zip(instance).map(|(plan, it)| changes::concerning(plan, &it)).unwrap_or_default();
    let answer = runner.wait(&run, run.evaluation.why(&flags.address), Instant::now());
    match plan.as_ref().filter(|_| !changes.is_empty()) {
        // What is deleted has no value to trace, and an error anywhere may bear on a change.
        Some(plan) => diagnostics = plan.diagnostics().iter().filter(|it| it.is_error()).cloned().collect(),
        None => diagnostics.extend(answer.clone().err().into_iter().flat_map(|it| runner.diagnose(&run, it))),
    }
    let reasons = answer.as_ref().map_or(&[][..], Explanation::reasons);
    if flags.json {
        output.count(&diagnostics);
        let reasons = reasons.iter().map(ReasonEntry::new).collect();
        let changes = changes.into_iter().map(ChangeEntry::new).collect();
        let document =
            Document { format_version: FORMAT_VERSION, reasons, changes, diagnostics: &diagnostics };
        return Ok(write_line(&mut output.results, &document)?);
    }
    output.report(&diagnostics);
    explain_changes(&changes, runner, &run, output)?;
    if !changes.iter().any(|it| it.action().is_replacement() || it.action() == Action::Delete) {
        write_tree(&mut output.results, reasons, output.palette)?;
    }
    Ok(())
}

fn explain_changes(changes: &[&Change], runner: &Runner, run: &Run, output: &mut Output) -> io::Result<()> {
    for change in changes {
        changes::write_change(&mut output.results, change, output.palette)?;
        writeln!(output.results)?;
    }
    for address in BTreeSet::from_iter(changes.iter().copied().flat_map(changes::causes)) {
        // There is nothing to trace where a block or an argument has been taken out.
        if let Ok(explanation) = runner.wait(run, run.evaluation.why(&address), Instant::now()) {
            write_tree(&mut output.results, explanation.reasons(), output.palette)?;
            writeln!(output.results)?;
        }
    }
    Ok(())
}

/// Its name in JSON, and what it means.
fn describe(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::Reads => ("reads", "comes from what it reads"),
        Cause::Expression => ("expression", "comes from its own expression"),
        Cause::Input => ("input", "was given to the root module"),
        Cause::Default => ("default", "is the variable's default"),
        Cause::Unset => ("unset", "is not set"),
        Cause::DeclaredSensitive => ("declared_sensitive", "is declared sensitive"),
        Cause::Provider => ("provider", "is up to the provider"),
        Cause::Instances => ("instances", "decides the instances"),
        Cause::MissingModule => ("missing_module", "is in a module that is not installed"),
        Cause::Supplied => ("supplied", "is supplied by a mock"),
        Cause::Error => ("error", "has an error, which `nigari plan` shows"),
        _ => ("other", "has another cause"),
    }
}

/// A reason that is still to be shown.
struct Branch<'a> {
    position: usize,
    /// The reference that leads to it.
    reference: Option<&'a Location>,
    /// How many forks lie above it.
    depth: usize,
    /// At a fork, whether it is the last way. `None` if it goes straight on, which needs no indent.
    is_last: Option<bool>,
}

fn write_tree(out: &mut impl Write, reasons: &[Reason], palette: Palette) -> io::Result<()> {
    let mut is_shown = vec![false; reasons.len()];
    let mut rails: Vec<&str> = Vec::new();
    let mut branches = vec![Branch { position: 0, reference: None, depth: 0, is_last: None }];
    let mut is_first = true;
    // Any line on the way to a hidden value may spell a part of it out.
    let shows_lines = !reasons.iter().any(|reason| reason.value().is_hidden());
    while let Some(branch) = branches.pop() {
        let Some(reason) = reasons.get(branch.position) else { continue };
        rails.truncate(branch.depth);
        if !std::mem::take(&mut is_first) {
            let fork = branch.is_last.map_or("│ ", |is_last| if is_last { "╰─ " } else { "├─ " });
            write!(out, "{}", palette.paint(Role::Faint, indent(&rails) + fork))?;
            match branch.reference {
                Some(reference) if shows_lines => write_citation(out, reference, palette)?,
                Some(reference) => write_excerpt(out, reference, palette)?,
                None => writeln!(out, "{}", palette.paint(Role::Faint, "reads"))?,
            }
        }
        rails.extend(branch.is_last.map(|is_last| if is_last { "   " } else { "│  " }));
        let is_repeat = std::mem::replace(&mut is_shown[branch.position], true);
        write_reason(out, reason, is_repeat, shows_lines, &indent(&rails), palette)?;
        if !is_repeat {
            let (count, first) = (reason.reads().len(), branches.len());
            branches.extend(reason.reads().enumerate().map(|(at, (reference, position))| Branch {
                position,
                reference,
                depth: rails.len(),
                is_last: (count > 1).then_some(at + 1 == count),
            }));
            branches[first..].reverse();
        }
    }
    Ok(())
}

fn indent(rails: &[&str]) -> String {
    match rails.len().checked_sub(MOST_INDENTS) {
        Some(cut @ 1..) => format!("…{}", rails[cut..].concat()),
        _ => rails.concat(),
    }
}

fn write_reason(
    out: &mut impl Write,
    reason: &Reason,
    is_repeat: bool,
    shows_lines: bool,
    indent: &str,
    palette: Palette,
) -> io::Result<()> {
    write!(
        out,
        "{}{} = ",
        palette.paint(Role::Faint, indent),
        palette.paint(Role::Name, Plain(reason.address()))
    )?;
    write_brief_value(out, reason.value(), palette)?;
    if is_repeat {
        return writeln!(out, "  {}", palette.paint(Role::Faint, "(see above)"));
    }
    writeln!(out)?;
    let goes_on = reason.reads().len() > 0;
    if goes_on && matches!(reason.cause(), Cause::Reads | Cause::Instances) {
        return Ok(());
    }
    let lead = if goes_on { "│ " } else { "  " };
    let meaning = palette.paint(Role::Good, describe(reason.cause()).1);
    write!(out, "{}{meaning}", palette.paint(Role::Faint, format_args!("{indent}{lead}")))?;
    match reason.location() {
        // The line where a secret is written may spell it out.
        Some(location)
            if !shows_lines || reason.value().is_sensitive() && reason.cause() == Cause::Expression =>
        {
            writeln!(out, ": {}:{}", Plain(location.file()), location.line())
        }
        Some(location) => write!(out, ": ").and_then(|()| write_citation(out, location, palette)),
        None => writeln!(out),
    }
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'a str,
    reasons: Vec<ReasonEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<ChangeEntry<'a>>,
    diagnostics: &'a [Diagnostic],
}

#[derive(Serialize)]
struct ReasonEntry<'a> {
    address: &'a str,
    value: Masked<'a>,
    cause: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<&'a Location>,
    reads: Vec<ReadEntry<'a>>,
}

#[derive(Serialize)]
struct ReadEntry<'a> {
    reason: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<&'a Location>,
}

impl ReasonEntry<'_> {
    fn new(reason: &Reason) -> ReasonEntry<'_> {
        ReasonEntry {
            address: reason.address(),
            value: Masked(reason.value()),
            cause: describe(reason.cause()).0,
            range: reason.location(),
            reads: reason.reads().map(|(range, reason)| ReadEntry { reason, range }).collect(),
        }
    }
}
