//! `nigari plan`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use nigari::{Outcome, Phase, Plan, ResourceAddress, ResourceInstance, ResourceMode};

use super::failure::Failure;
use super::output::Output;
use super::runner::Runner;
use super::text::{Palette, Plain, Role, counted, counted_diagnostics, some_of, write_attributes};

/// How many root modules are under way for each thread. Memory and plugins grow with it.
const RUNS_PER_THREAD: usize = 4;

#[derive(Args)]
pub struct PlanFlags {
    /// Root modules. They are evaluated concurrently, and shown in this order
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directories: Vec<PathBuf>,

    /// Print one line for each DIR in OpenTofu's plan format. It holds sensitive values beside their flags
    #[arg(long)]
    json: bool,

    /// Evaluate everything, but print no resource instances
    #[arg(long)]
    summary: bool,
}

pub fn run(flags: &PlanFlags, runner: &Runner, output: &mut Output) -> Result<(), Failure> {
    let began = Instant::now();
    let (mut unstarted, mut under_way) = (flags.directories.iter(), VecDeque::new());
    loop {
        for directory in unstarted.by_ref().take(RUNS_PER_THREAD * runner.threads - under_way.len()) {
            let run = runner.start(directory, Phase::Plan)?;
            under_way.push_back((run.evaluation.plan(), run));
        }
        let Some((question, run)) = under_way.pop_front() else { return Ok(()) };
        let plan = runner.wait(&run, question, began)?;
        output.count(plan.diagnostics());
        if flags.json {
            let directory = run.directory.to_string_lossy();
            let document = plan.document().directory(&directory).summary(flags.summary);
            document.threads(runner.threads).write(&mut output.results)?;
        } else {
            write_text(&plan, &run.directory, flags, output)?;
        }
        if under_way.is_empty() {
            // The process ends sooner than a large plan is freed.
            std::mem::forget(plan);
        } else {
            output.results.write_all(if flags.json { b"" } else { b"\n" })?;
            output.results.flush()?;
            runner.finish(run);
        }
    }
}

fn write_text(plan: &Plan, directory: &Path, flags: &PlanFlags, output: &mut Output) -> io::Result<()> {
    let (out, palette) = (&mut output.results, output.palette);
    if flags.directories.len() > 1 {
        let heading = format!("── {} ──", Plain(&directory.to_string_lossy()));
        writeln!(out, "{}\n", palette.paint(Role::Heading, heading))?;
    }
    let resources = if flags.summary { &[] } else { plan.resources() };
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
    if flags.directories.len() > 1 && !plan.diagnostics().is_empty() {
        // File names are relative to the directory, and stderr may be read apart from the heading.
        output.results.flush()?;
        _ = writeln!(io::stderr(), "In {}:", Plain(&directory.to_string_lossy()));
    }
    output.report(plan.diagnostics());
    write_summary(&mut output.results, plan, palette)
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
        if let Some(shown) = instance.shown() {
            // With a schema a null is an argument that is not set. Without one it was written.
            let set = shown.entries().filter(|(_, value)| instance.is_open() || !value.is_null());
            write_attributes(out, set, 6, palette)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn mark_of(instance: &ResourceInstance) -> (Role, char, Option<String>) {
    let (role, sign, note) = match (instance.address().mode(), instance.outcome()) {
        (_, Outcome::Failed) => (Role::Error, '!', "failed"),
        _ if instance.address().is_placeholder() => {
            return (Role::Unknown, '?', Some(placeholder_note(instance)));
        }
        (ResourceMode::Data, Outcome::Resolved) => (Role::Faint, '<', "read"),
        (ResourceMode::Data, _) => (Role::Unknown, '<', "not read yet"),
        (ResourceMode::Ephemeral, _) => (Role::Faint, '~', "ephemeral"),
        _ => return (Role::Good, '+', None),
    };
    (role, sign, Some(note.to_owned()))
}

fn placeholder_note(placeholder: &ResourceInstance) -> String {
    let mut awaited: Vec<&ResourceAddress> = placeholder.waits_for().collect();
    awaited.sort();
    match awaited.len() {
        0 => "instances not known yet".to_owned(),
        _ => format!("instances wait for {}", some_of(awaited.iter())),
    }
}

fn write_summary(out: &mut impl Write, plan: &Plan, palette: Palette) -> io::Result<()> {
    let mut parts = vec![counted(plan.instance_count_of(ResourceMode::Managed), "resource")];
    let others = [
        (plan.instance_count_of(ResourceMode::Data), "data source"),
        (plan.instance_count_of(ResourceMode::Ephemeral), "ephemeral resource"),
        (plan.placeholder_count(), "placeholder"),
        (plan.outputs().len(), "output"),
    ];
    parts
        .extend(others.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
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
