//! Runs a command on one stack or many, on one engine, and sums up.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueHint};
use nigari::{Diagnostic, Evaluation, Pending, Phase, Plan, ResourceMode};
use nigari_host::internal::PlanRecord;
use nigari_model::Code;

use super::{Found, Stack};
use crate::cli::failure::{Failure, because};
use crate::cli::output::Output;
use crate::cli::runner::Runner;
use crate::cli::text::{Plain, Role, counted};

/// How many root modules are under way for each thread. Memory and plugins grow with it.
const RUNS_PER_THREAD: usize = 4;

#[derive(Args)]
pub struct Selection {
    /// Root modules. They are evaluated concurrently, and shown in this order
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directories: Vec<PathBuf>,

    /// Take all the stacks that `nigari stacks` finds in each DIR
    #[arg(short, long)]
    recursive: bool,

    /// Take only the stacks of this name out of those; a block's name stands for all its keys
    #[arg(long = "stack", value_name = "NAME")]
    names: Vec<String>,
}

impl Selection {
    /// Reports the mistakes that the search finds.
    pub fn batch<'a>(&self, runner: &'a Runner, output: &mut Output) -> Result<Batch<'a>, Failure> {
        if !self.recursive && self.names.is_empty() {
            let stacks: Vec<_> = self.directories.iter().map(|directory| Stack::of(directory)).collect();
            return Ok(Batch { runner, is_several: stacks.len() > 1, stacks, total: Total::default() });
        }
        let (mut stacks, mut total) = (Vec::new(), Total::default());
        for directory in &self.directories {
            let Found { stacks: found, diagnostics, .. } = runner.search(directory);
            if !diagnostics.is_empty() {
                runner.announce(output);
            }
            output.report(&diagnostics);
            total.count(&diagnostics);
            if found.is_empty() && total.errors == 0 {
                return Err(because(Code::NoStacks)(format!("There is none in {}.", directory.display())));
            }
            stacks.extend(found);
        }
        if let Some(name) = self.names.iter().find(|name| !stacks.iter().any(|it| it.is_named(name))) {
            return Err(because(Code::NoStacks)(format!(
                "None is called {name}. `nigari stacks` lists them."
            )));
        }
        let mut seen = BTreeSet::new();
        stacks.retain(|it| self.names.is_empty() || self.names.iter().any(|name| it.is_named(name)));
        stacks.retain(|it| seen.insert((it.name.clone(), it.directory.clone())));
        Ok(Batch { runner, stacks, is_several: true, total })
    }
}

pub struct Batch<'a> {
    runner: &'a Runner,
    pub stacks: Vec<Stack>,
    /// Whether the output must tell stacks apart. After a search it does, even if there was only one.
    pub is_several: bool,
    total: Total,
}

#[derive(Default)]
struct Total {
    resources: usize,
    placeholders: usize,
    errors: usize,
    warnings: usize,
    /// Of the stacks that have a state.
    changed: usize,
    failed: Vec<String>,
}

impl Total {
    fn count(&mut self, diagnostics: &[Diagnostic]) {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        self.errors += errors;
        self.warnings += diagnostics.len() - errors;
    }
}

impl Batch<'_> {
    /// Evaluates the stacks concurrently, and has each one's plan shown in its turn.
    pub fn run(
        &mut self,
        phase: Phase,
        output: &mut Output,
        ask: impl Fn(&Evaluation) -> Pending<Plan>,
        mut show: impl FnMut(&Stack, &Plan, &mut Output) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let (runner, began) = (self.runner, Instant::now());
        let (mut unstarted, mut under_way) = (self.stacks.iter(), VecDeque::new());
        loop {
            for stack in unstarted.by_ref().take(RUNS_PER_THREAD * runner.threads - under_way.len()) {
                let started = match runner.start(stack, phase) {
                    Ok(run) => Ok((ask(&run.evaluation), run)),
                    Err(Failure::OfStack(error)) => Err(error),
                    Err(failure) => return Err(failure),
                };
                under_way.push_back((stack, started));
            }
            let Some((stack, started)) = under_way.pop_front() else { return Ok(()) };
            let (plan, run) = match started {
                Ok((question, run)) => (runner.wait(&run, question, began)?, Some(run)),
                Err(error) => (PlanRecord { diagnostics: vec![error], ..PlanRecord::default() }.into(), None),
            };
            self.total.changed += usize::from(self.is_several && plan.has_state() && plan.has_changes());
            output.count(plan.diagnostics());
            self.total.count(plan.diagnostics());
            self.total.resources += plan.instance_count_of(ResourceMode::Managed);
            self.total.placeholders += plan.placeholder_count();
            self.total.failed.extend(plan.has_errors().then(|| stack.name.clone()));
            if runner.has_news(stack, &plan) {
                runner.announce(output);
                show(stack, &plan, output)?;
            }
            if under_way.is_empty() && runner.watch.is_none() {
                // The process ends sooner than a large plan is freed.
                std::mem::forget(plan);
            } else if let Some(run) = run {
                output.results.flush()?;
                runner.finish(run);
            }
        }
    }

    /// One line for all the stacks, if there are several, and one for each that failed.
    pub fn write_total(&self, phase: Phase, output: &mut Output) -> io::Result<()> {
        if !self.is_several || !self.runner.has_total(output) {
            return Ok(());
        }
        let Total { resources, placeholders, errors, warnings, changed, ref failed } = self.total;
        let counts = [
            (resources, "resource"),
            (placeholders, "placeholder"),
            (errors, "error"),
            (warnings, "warning"),
        ];
        let counts = counts.into_iter().skip(if phase == Phase::Validate { 2 } else { 0 });
        let mut parts = vec![counted(self.stacks.len(), "stack")];
        parts.extend((changed > 0).then(|| format!("{changed} with changes")));
        parts.extend(counts.filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
        let (role, palette) = (if errors > 0 { Role::Error } else { Role::Good }, output.palette);
        writeln!(output.results, "{} {}.", palette.paint(role, "In all:"), parts.join(", "))?;
        failed.iter().try_for_each(|name| {
            writeln!(output.results, "  {} {}", palette.paint(role, "failed:"), Plain(name))
        })
    }
}

/// Shows diagnostics. One of several stacks is named first, since file names are relative to its folder.
pub fn report_in(stack: Option<&Stack>, diagnostics: &[Diagnostic], output: &mut Output) -> io::Result<()> {
    if let Some(stack) = stack.filter(|_| !diagnostics.is_empty()) {
        // Stderr may be read apart from the results.
        output.results.flush()?;
        _ = writeln!(io::stderr(), "In {}:", Plain(&stack.title()));
    }
    output.report(diagnostics);
    Ok(())
}
