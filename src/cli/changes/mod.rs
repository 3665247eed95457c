//! The text of a plan against a state: only what changes.

mod change;
mod counts;
mod reasons;

use std::io::{self, Write};

use nigari::{Action, Change, OutputChange, Plan, Value};

pub use change::write_change;
pub use counts::counts;
pub use reasons::{ChangeEntry, causes, concerning};

use super::text::{Difference, Palette, Role, counted, some_of};

/// A summary leaves the resources out.
pub fn write_changes(
    out: &mut impl Write,
    plan: &Plan,
    is_summary: bool,
    palette: Palette,
) -> io::Result<()> {
    if !is_summary {
        let drift = plan.drift().iter().filter(|drift| shows_a_difference(drift));
        write_section(out, "Changed outside the configuration", drift, palette, change::write_drift)?;
        let listed = plan.changes().iter().filter(|change| is_listed(change));
        write_section(out, "Changes", listed, palette, write_change)?;
        write_section(out, "Deferred", plan.deferred(), palette, write_change)?;
    }
    let outputs = plan.output_changes();
    write_outputs(out, &outputs, palette)?;
    write_undecided(out, plan, &outputs, palette)
}

fn shows_a_difference(drift: &Change) -> bool {
    let (before, after) = drift.shown();
    drift.is_open() || before != after
}

fn is_listed(change: &Change) -> bool {
    let is_remarkable = change.has_failed()
        || change.address().is_placeholder()
        || change.previous_address().is_some()
        || change.importing().is_some();
    match change.action() {
        _ if is_remarkable => true,
        _ if change.is_undecided() => !change.differences().is_empty(),
        _ if lacks_provider(change) => change.instance().is_some_and(|it| it.document().is_some()),
        action => !matches!(action, Action::NoOp | Action::Open),
    }
}

/// Whether it is a data source that waits for nothing, and was not read all the same.
fn lacks_provider(change: &Change) -> bool {
    change.action() == Action::Read && change.reason().is_none()
}

fn write_section<'a, W: Write>(
    out: &mut W,
    heading: &str,
    changes: impl IntoIterator<Item = &'a Change>,
    palette: Palette,
    write: impl Fn(&mut W, &Change, Palette) -> io::Result<()>,
) -> io::Result<()> {
    for (at, change) in changes.into_iter().enumerate() {
        if at == 0 {
            writeln!(out, "{}", palette.paint(Role::Heading, heading))?;
        }
        write(out, change, palette)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_outputs(out: &mut impl Write, outputs: &[OutputChange], palette: Palette) -> io::Result<()> {
    let changed: Vec<_> =
        outputs.iter().filter(|it| it.action() != Action::NoOp && !it.is_undecided()).collect();
    if changed.is_empty() {
        return Ok(());
    }
    writeln!(out, "{}", palette.paint(Role::Heading, "Changes to outputs"))?;
    for output in changed {
        let shown = |side: Option<Value>| {
            let value = side.filter(|it| !it.is_null())?;
            Some(if output.is_sensitive() { value.sensitive() } else { value })
        };
        let (before, after) = (shown(output.before()), shown(output.after()));
        difference(palette).indent(2).write(out, output.name(), before.as_ref(), after.as_ref())?;
    }
    writeln!(out)
}

/// Without providers nearly everything is undecided, so what shows no difference is only counted.
fn write_undecided(
    out: &mut impl Write,
    plan: &Plan,
    outputs: &[OutputChange],
    palette: Palette,
) -> io::Result<()> {
    let unlisted = plan.changes().iter().filter(|it| it.is_undecided() && !is_listed(it)).count();
    let outputs: Vec<_> = outputs.iter().filter(|it| it.is_undecided()).map(OutputChange::name).collect();
    let unread = plan.changes().iter().filter(|it| lacks_provider(it) && !is_listed(it)).count();
    if unlisted == 0 && unread == 0 && outputs.is_empty() {
        return Ok(());
    }
    writeln!(out, "{}", palette.paint(Role::Heading, "Undecided"))?;
    if unlisted > 0 {
        writeln!(out, "  {} in which no written argument is known to differ.", counted(unlisted, "object"))?;
    }
    if unread > 0 {
        writeln!(out, "  {} not read.", counted(unread, "data source"))?;
    }
    if !outputs.is_empty() {
        writeln!(out, "  {}: {}.", counted(outputs.len(), "output"), some_of(outputs.iter()))?;
    }
    writeln!(out, "  Only a provider can tell what happens to these: see --providers.\n")
}

fn difference(palette: Palette) -> Difference<'static> {
    Difference::new(palette).unknowns(&|_| "(known after apply)".to_owned())
}
