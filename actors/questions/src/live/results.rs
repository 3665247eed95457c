//! The results of an evaluation whose nodes have mostly run in earlier ones.

use std::sync::Arc;

use nigari_host::internal::{Placer, deletion_cycle, is_unsettled, settle};
use nigari_host::{Change, Diagnostic, Error, Evaluation, Plan, ResourceInstance};
use nigari_model::{Limit, ResourceAddress, Span};
use nigari_nodes::{Effects, Finding, Frame, Group};
use nigari_runtime::{NodeId, lock};
use rustc_hash::FxHashSet;
use tokio::sync::oneshot;

use super::{Succession, is_within, plus};
use crate::cycle::Cycle;
use crate::log::Log;
use crate::session::{self, Ending};
use crate::{Run, conclusion, targets};

/// One of a workspace's evaluations.
#[derive(Clone)]
pub struct Resumed {
    pub(crate) run: Arc<Run>,
    pub evaluation: Evaluation,
}

/// What an evaluation has found, at a cost that follows the edit where it can.
pub struct Delta {
    pub diagnostics: Vec<Diagnostic>,
    /// Set if the memo's instances may not be the result: with targets, or after a limit has been passed, or nearly so.
    plan: Option<Plan>,
    run: Arc<Run>,
}

pub struct News {
    pub instances: Instances,
    /// All the changes that no instance makes, in any order.
    pub leftovers: Vec<Change>,
    pub nodes_run: usize,
}

/// Of an address that comes twice, the later counts.
pub enum Instances {
    All(Vec<ResourceInstance>),
    /// Those that may differ from the last time, or are gone.
    Some(Vec<(ResourceAddress, Option<ResourceInstance>)>),
}

impl Resumed {
    /// Checks everything.
    pub async fn delta(&self) -> Result<Delta, Error> {
        let (run, (sender, loaded)) = (self.run.clone(), oneshot::channel());
        session::when_loaded(&run, |_| _ = sender.send(()));
        if loaded.await.is_ok()
            && run.loaded().is_revised
            && run.environment.targets.is_empty()
            && run.basis.as_ref().is_none_or(|basis| basis.replacements.is_empty())
            && let Some(diagnostics) = notable_diagnostics(&run).await
        {
            return Ok(Delta { diagnostics, plan: None, run });
        }
        let plan = self.evaluation.plan().await?;
        let is_own = plan.instance_count() + plan.placeholder_count() > 0
            && run.fresh().is_none()
            && run.environment.targets.is_empty();
        Ok(Delta { diagnostics: plan.diagnostics().to_vec(), plan: (!is_own).then_some(plan), run })
    }
}

/// `None` if it takes the whole plan to tell.
async fn notable_diagnostics(run: &Arc<Run>) -> Option<Vec<Diagnostic>> {
    run.check_all(run.loaded().root.all()).await?;
    let unmatched = targets::unmatched(run).await?;
    let mut log = replayed(run.records()?.notable());
    if let Some(basis) = &run.basis {
        settle(&run.loaded().root.tree, &mut log.instances, &log.leftovers);
        deletion_cycle(basis, &log.instances, &log.leftovers).is_none().then_some(())?;
    }
    (log.oversized.is_empty() && !is_in_doubt(run)).then_some(())?;
    let last_words = run.host.finish().await.unwrap_or_default();
    Some([conclusion::diagnostics(run, log.problems)?, unmatched, last_words].concat())
}

impl Delta {
    /// `is_in_step` tells, from one call to the next, whether the caller has all the instances that the memo had.
    pub fn take_news(&self, is_in_step: &mut bool) -> Result<News, Error> {
        if let Some(plan) = &self.plan {
            *is_in_step = false;
            let made =
                self.run.records().filter(|_| self.run.fresh().is_none()).map(|records| records.made());
            let changes = plan.has_state().then(|| plan.changes().iter().chain(plan.deferred()));
            return Ok(News {
                instances: Instances::All(plan.resources().to_vec()),
                leftovers: changes
                    .into_iter()
                    .flatten()
                    .filter(|it| it.instance().is_none())
                    .cloned()
                    .collect(),
                nodes_run: made.unwrap_or_else(|| self.run.counts().passes),
            });
        }
        let mut records = self.run.records().ok_or(Error::Cancelled)?;
        // Another instance, or the text, may settle these otherwise, though their nodes have not run.
        let (mut settled, mut leftovers) = (Vec::new(), Vec::new());
        for finding in records.notable().filter_map(|(.., effects)| effects.finding.as_ref()) {
            match finding {
                Finding::Instance { instance, .. } if is_unsettled(instance) => {
                    settled.push(instance.clone())
                }
                Finding::Leftover(change) => leftovers.push(change.clone()),
                _ => {}
            }
        }
        settle(&self.run.loaded().root.tree, &mut settled, &leftovers);
        leftovers.retain(|it| it.prior().is_some());

        let was_in_step = std::mem::replace(is_in_step, true);
        let instances = match records.ledger.news.replace(Default::default()).filter(|_| was_in_step) {
            Some(mut news) => {
                news.extend(settled.into_iter().map(|it| (it.address().clone(), Some(it))));
                Instances::Some(news.into_iter().collect())
            }
            None => {
                let instances = records.all().filter_map(|(.., effects)| match &effects.finding {
                    Some(Finding::Instance { instance, .. }) => Some(instance.clone()),
                    _ => None,
                });
                Instances::All(instances.chain(settled).collect())
            }
        };
        Ok(News { instances, leftovers, nodes_run: records.made() })
    }

    /// What gives those instances their places. `None` if they have them.
    pub fn placer(&self) -> Option<Placer> {
        self.plan.is_none().then(|| self.run.loaded().placer())
    }
}

impl Succession {
    /// The plan of a fresh evaluation, for a run that has gone on from others and cannot tell whether that one
    /// would pass a limit.
    pub(crate) async fn plan_afresh(&self, run: &Run) -> Option<Result<Plan, Error>> {
        self.spent_before.get().filter(|_| !matches!(run.ending(), Some(Ending::Cancelled)))?;
        _ = run.host.finish().await;
        Some(self.fresh.get_or_init(&self.afresh).evaluation.plan().await)
    }
}

/// Whether a run that has checked everything is too near a limit to say that a fresh one stays within it.
pub fn is_in_doubt(run: &Run) -> bool {
    let spent_before = run.succession.as_ref().and_then(|succession| succession.spent_before.get());
    spent_before.is_some_and(|spent_before| {
        let (environment, (in_root, _)) = (&run.environment, Frame::size(run.loaded().root.outline()));
        let nodes = in_root + run.records().map_or(0, |records| records.ledger.nodes);
        nodes as u64 > environment.limits.get(Limit::Nodes)
            || !is_within(plus(*spent_before, environment.spent()), 3, environment)
    })
}

/// Something from the log of all the nodes, or for `is_whole` false, of at least those that have problems.
pub async fn logs<T: Send + 'static>(
    run: &Arc<Run>,
    is_whole: bool,
    read: fn(&mut Log) -> T,
) -> Option<Vec<T>> {
    if !run.loaded().is_revised {
        return run.logs(read).await;
    }
    let mut log =
        run.records().map(|it| if is_whole { replayed(it.all()) } else { replayed(it.notable()) })?;
    let mut placer = run.loaded().placer();
    log.instances = log.instances.into_iter().map(|it| placer.instance(it)).collect();
    log.providers = log.providers.into_iter().map(|it| placer.provider(it)).collect();
    log.leftovers = log.leftovers.into_iter().map(|it| placer.change(it)).collect();
    Some(vec![read(&mut log)])
}

fn replayed<'a>(all: impl Iterator<Item = (&'a Group, NodeId, &'a Effects)>) -> Log {
    let mut log = Log::default();
    all.for_each(|(group, node, effects)| _ = log.record(group, node, effects.clone()));
    log
}

/// Which way each condition has gone, in no order. `None` if the evaluation has ended.
pub fn decisions(run: &Run) -> Option<Vec<(Span, bool)>> {
    let mut all = FxHashSet::from_iter(run.environment.decisions.iter().flat_map(|it| it.all()));
    if run.succession.is_some() {
        all.extend(run.records()?.all().flat_map(|(.., effects)| &effects.decisions));
    }
    Some(all.into_iter().collect())
}

/// The cycles that a run has broken, but for those among nodes that it turned out not to need.
pub fn cycles(run: &Run) -> Option<Vec<Arc<Cycle>>> {
    let mut cycles = lock(&run.cycles).clone();
    if run.loaded().is_revised {
        let records = run.records()?;
        cycles.retain(|cycle| records.has(cycle.member.0, cycle.member.1.clone()));
    }
    Some(cycles)
}
