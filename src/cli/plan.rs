//! `nigari plan`.

use std::io::{self, Write};

use clap::Args;
use nigari::{Evaluation, Need, Outcome, Phase, Plan, ResourceAddress, ResourceInstance, ResourceMode};
use nigari_api::PlanDocument;

use super::changes;
use super::failure::Failure;
use super::output::Output;
use super::runner::Runner;
use super::stacks::{Selection, Stack, report_in};
use super::state::StateFlags;
use super::text::{Palette, Plain, Role, counted, counted_diagnostics, some_of, write_attributes};
use super::watch::{Edit, WatchFlag};

#[derive(Args)]
pub struct PlanFlags {
    #[command(flatten)]
    selection: Selection,

    /// Print one line for each stack in OpenTofu's plan format. It holds sensitive values beside their flags
    #[arg(long)]
    json: bool,

    /// Evaluate everything, but print no resource instances
    #[arg(long)]
    summary: bool,

    /// Print a file for --mock, with a gap for each value that a placeholder or a policy waits for
    #[arg(long, conflicts_with_all = ["json", "summary"])]
    suggest_mocks: bool,

    /// Exit with 2 if there are changes or may be some, with 0 if there are none, and with 1 for wrong usage too
    #[arg(long, conflicts_with = "watch")]
    detailed_exitcode: bool,

    #[command(flatten)]
    pub watch: WatchFlag,

    #[command(flatten)]
    pub state: StateFlags,
}

pub fn run(flags: &PlanFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let mut batch = flags.selection.batch(runner, output)?;
    flags.state.check_one_for_each(&batch.stacks)?;
    let is_several = batch.is_several;
    let ask = if flags.summary { Evaluation::plan } else { Evaluation::plan_with_needs };
    batch.run(Phase::Plan, output, ask, |stack, plan, output| {
        output.has_changes |= flags.detailed_exitcode && (plan.has_changes() || !plan.is_complete());
        if runner.is_first_round() {
            flags.state.hint_at_unused(stack, output.errors_palette);
        }
        if flags.json {
            let directory = stack.directory.to_string_lossy();
            let document = PlanDocument::new(plan).directory(&directory).summary(flags.summary);
            let document = stack.found_name().into_iter().fold(document, PlanDocument::stack);
            document.threads(runner.threads).write(&mut output.results)
        } else if flags.suggest_mocks {
            write_suggestion(plan, is_several.then_some(stack), output)
        } else {
            write_text(plan, runner.last_edit(stack, plan), is_several.then_some(stack), flags, output)
        }
    })?;
    if flags.json || flags.suggest_mocks { Ok(()) } else { Ok(batch.write_total(Phase::Plan, output)?) }
}

fn write_suggestion(plan: &Plan, stack: Option<&Stack>, output: &mut Output) -> io::Result<()> {
    if let Some(stack) = stack {
        writeln!(output.results, "# ── {} ──", Plain(&stack.title()))?;
    }
    for line in nigari::mocks::suggest_mocks(plan).lines() {
        writeln!(output.results, "{}", Plain(line))?;
    }
    report_in(stack, plan.diagnostics(), output)
}

/// `stack` is given if it is one of several.
fn write_text(
    plan: &Plan,
    edit: Option<Edit>,
    stack: Option<&Stack>,
    flags: &PlanFlags,
    output: &mut Output,
) -> io::Result<()> {
    let (out, palette) = (&mut output.results, output.palette);
    if let Some(stack) = stack {
        let heading = format!("── {} ──", Plain(&stack.title()));
        writeln!(out, "{}\n", palette.paint(Role::Heading, heading))?;
    }
    match edit {
        Some(edit) => edit.write(out, plan, flags.summary, palette)?,
        None if plan.has_state() => changes::write_changes(out, plan, flags.summary, palette)?,
        None => write_listing(out, plan, flags.summary, palette)?,
    }
    report_in(stack, plan.diagnostics(), output)?;
    write_summary(&mut output.results, plan, palette)?;
    stack.map_or(Ok(()), |_| writeln!(output.results))
}

/// All that a plan from nothing makes.
fn write_listing(out: &mut impl Write, plan: &Plan, is_summary: bool, palette: Palette) -> io::Result<()> {
    let resources = if is_summary { &[] } else { plan.resources() };
    for instances in resources.chunk_by(|a, b| a.address().module() == b.address().module()) {
        write_module(out, instances, palette)?;
    }
    if !plan.outputs().is_empty() {
        writeln!(out, "{}", palette.paint(Role::Heading, "Outputs"))?;
        write_attributes(
            out,
            plan.outputs().iter().map(|(name, it)| (name.as_str(), it.clone())),
            2,
            palette,
        )?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_module(out: &mut impl Write, instances: &[ResourceInstance], palette: Palette) -> io::Result<()> {
    let module = instances.first().map(|first| first.address().module().to_string()).unwrap_or_default();
    let heading = if module.is_empty() { "Root module" } else { &module };
    writeln!(out, "{}", palette.paint(Role::Heading, Plain(heading)))?;
    for instance in instances {
        let address = instance.address().to_string();
        let name = address.strip_prefix(&module).unwrap_or(&address).trim_start_matches('.');
        let (role, sign, note) = mark_of(instance);
        write!(out, "  {} {}", palette.paint(role, sign), palette.paint(Role::Name, Plain(name)))?;
        match note {
            Some(note) => writeln!(out, "  {}", palette.paint(role, format_args!("({note})")))?,
            None => writeln!(out)?,
        }
        if let Some(document) = instance.document() {
            // It says all that the arguments do.
            write_attributes(out, document.entries(), 6, palette)?;
        } else if let Some(shown) = instance.shown() {
            // With a schema a null is an argument that is not set. Without one it was written.
            let set = shown.entries().filter(|(_, value)| instance.is_open() || !value.is_null());
            write_attributes(out, set, 6, palette)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn mark_of(instance: &ResourceInstance) -> (Role, char, Option<String>) {
    let (role, sign, note) = match (instance.address().mode(), instance.outcome()) {
        (_, Outcome::Failed) => (Role::Error, '!', "failed"),
        _ if instance.address().is_placeholder() => {
            return (Role::Unknown, '?', Some(placeholder_note(instance)));
        }
        (ResourceMode::Data, Outcome::Resolved) => (Role::Faint, '<', "read"),
        (ResourceMode::Data, _) if !instance.needs().is_empty() => {
            return (Role::Unknown, '<', Some(format!("document waits for {}", needs_of(instance))));
        }
        (ResourceMode::Data, _) => (Role::Unknown, '<', "not read yet"),
        (ResourceMode::Ephemeral, _) => (Role::Faint, '~', "ephemeral"),
        _ => return (Role::Good, '+', None),
    };
    (role, sign, Some(note.to_owned()))
}

fn needs_of(instance: &ResourceInstance) -> String {
    some_of(instance.needs().iter().map(Need::address))
}

fn placeholder_note(placeholder: &ResourceInstance) -> String {
    if !placeholder.needs().is_empty() {
        return format!("instances wait for {}", needs_of(placeholder));
    }
    let mut awaited: Vec<&ResourceAddress> = placeholder.waits_for().collect();
    awaited.sort();
    match awaited.len() {
        0 => "instances not known yet".to_owned(),
        _ => format!("instances wait for {}", some_of(awaited.iter())),
    }
}

fn counts(plan: &Plan) -> Vec<String> {
    let mut parts = vec![counted(plan.instance_count_of(ResourceMode::Managed), "resource")];
    let others = [
        (plan.instance_count_of(ResourceMode::Data), "data source"),
        (plan.instance_count_of(ResourceMode::Ephemeral), "ephemeral resource"),
        (plan.placeholder_count(), "placeholder"),
        (plan.outputs().len(), "output"),
    ];
    parts
        .extend(others.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
    parts
}

fn write_summary(out: &mut impl Write, plan: &Plan, palette: Palette) -> io::Result<()> {
    let mut parts = if plan.has_state() { changes::counts(plan) } else { counts(plan) };
    parts.extend(counted_diagnostics(plan.diagnostics()));
    let (role, verdict) =
        if plan.has_errors() { (Role::Error, "Plan failed:") } else { (Role::Good, "Plan:") };
    let caveat = match (plan.is_complete(), plan.has_errors(), plan.placeholder_count()) {
        (true, ..) => "",
        (_, true, _) => " The listing may be incomplete.",
        (_, _, 0) => " The listing is incomplete: a module is not installed.",
        _ => " The listing is incomplete: some instances are not known yet.",
    };
    writeln!(out, "{} {}.{caveat}", palette.paint(role, verdict), parts.join(", "))
}
