//! Evaluates both sides of the stacks that a change reaches, several at a time.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use nigari::diff::Side;
use nigari::{Diff, Pending, Plan};
use nigari_stacks::{Pair, Sides, Watched};

use crate::cli::failure::Failure;
use crate::cli::runner::{Run, Runner};

/// How many stacks are under way for each thread, in each of the two stages. Memory and plugins grow with it.
const STACKS_PER_THREAD: usize = 2;

pub struct Compared<'a> {
    pub pair: &'a Pair,
    /// Of a stack that was skipped, it is empty.
    pub diff: Diff,
    /// It reads no changed file.
    pub is_skipped: bool,
    pub files_read: Vec<PathBuf>,
}

/// The later side has started. Where it may be all that is needed, `differs` tells.
struct Probing<'a> {
    pair: &'a Pair,
    after: Option<Run>,
    differs: Option<Pending<bool>>,
}

struct Planning<'a> {
    pair: &'a Pair,
    runs: Vec<Run>,
    /// Of each side that has the stack, with its place in `runs`. A stack that is skipped has none.
    plans: [Option<(usize, Pending<Plan>)>; 2],
}

/// In the order of the pairs.
pub fn compare<'a>(
    pairs: &'a [Pair],
    sides: &'a Sides,
    may_skip: bool,
    runner: &'a Runner,
) -> impl Iterator<Item = Result<Compared<'a>, Failure>> {
    let (batch, window) =
        (Batch { sides, runner, began: Instant::now() }, STACKS_PER_THREAD * runner.threads);
    let probing = ahead(pairs.iter().map(move |pair| batch.probe(pair, may_skip)), window);
    let planning = ahead(probing.map(move |probing| batch.plan(probing?)), window);
    planning.map(move |planning| batch.finish(planning?))
}

/// Has so many items made before they are asked for.
fn ahead<T>(mut items: impl Iterator<Item = T>, window: usize) -> impl Iterator<Item = T> {
    let mut made = VecDeque::new();
    std::iter::from_fn(move || {
        made.extend(items.by_ref().take(window - made.len()));
        made.pop_front()
    })
}

#[derive(Clone, Copy)]
struct Batch<'a> {
    sides: &'a Sides,
    runner: &'a Runner,
    began: Instant,
}

impl<'a> Batch<'a> {
    fn probe(self, pair: &'a Pair, may_skip: bool) -> Result<Probing<'a>, Failure> {
        let (before, after) = (&self.sides.before.files, &self.sides.after.files);
        let Some(stack) = pair.after() else { return Ok(Probing { pair, after: None, differs: None }) };
        if !may_skip || !pair.has_same_settings() {
            return Ok(Probing {
                pair,
                after: Some(self.runner.start_side((stack, Side::After), after.clone(), None)?),
                differs: None,
            });
        }
        let files = Watched::new(after.clone(), before.clone(), &stack.directory);
        let run = self.runner.start_side((stack, Side::After), Arc::new(files.clone()), None)?;
        let evaluation = run.evaluation.clone();
        let differs = self.runner.spawn(async move { files.differs(&evaluation).await });
        Ok(Probing { pair, after: Some(run), differs: Some(differs) })
    }

    fn plan(self, Probing { pair, after, differs }: Probing<'a>) -> Result<Planning<'a>, Failure> {
        if let (Some(run), Some(differs)) = (&after, differs)
            && !self.runner.wait(run, differs, self.began)?
        {
            return Ok(Planning { pair, runs: Vec::from_iter(after), plans: [None, None] });
        }
        let side = &self.sides.before;
        let before = pair
            .before()
            .map(|it| self.runner.start_side((it, Side::Before), side.files.clone(), side.mounted.as_ref()));
        let mut runs = Vec::new();
        let plans = [before.transpose()?, after].map(|run| {
            let plan = run.as_ref()?.evaluation.plan();
            runs.extend(run);
            Some((runs.len() - 1, plan))
        });
        Ok(Planning { pair, runs, plans })
    }

    fn finish(self, Planning { pair, runs, plans }: Planning<'a>) -> Result<Compared<'a>, Failure> {
        let is_skipped = plans.iter().all(Option::is_none);
        let [before, after] =
            plans.map(|it| it.map(|(run, plan)| self.runner.wait(&runs[run], plan, self.began)));
        let diff = Diff::between(before.transpose()?.as_ref(), after.transpose()?.as_ref())?;
        let files_read = runs.iter().flat_map(|run| run.evaluation.files_read()).collect();
        runs.into_iter().for_each(|run| self.runner.finish(run));
        Ok(Compared { pair, diff, is_skipped, files_read })
    }
}
