//! Gathers what the threads found into one result, in an order that owes nothing to scheduling.

use std::sync::Arc;

use nigari_host::internal::{DiagnosticRecord, PlanRecord};
use nigari_host::{Diagnostic, Location, Plan};
use nigari_model::{Problem, Sources};

use super::survey::on_each_thread;
use super::walk::Cycle;
use crate::log::{Log, Problems};
use crate::run::Run;

/// `None` if the evaluation has ended.
pub async fn plan(run: Arc<Run>, cycles: Vec<Arc<Cycle>>) -> Option<Plan> {
    let mut log = Log::default();
    on_each_thread(&run, |shard| shard.log.borrow_mut().take())
        .await?
        .into_iter()
        .for_each(|part| log.merge(part));
    let last_words = run.finish_host().await.unwrap_or_default();
    let loaded = run.loaded();
    if !log.oversized.is_empty() {
        let mut diagnostics =
            sorted(log.oversized.into_iter().map(|it| DiagnosticRecord::new(it, &loaded.sources)));
        diagnostics.truncate(1);
        return Some(PlanRecord { diagnostics, ..PlanRecord::default() }.into());
    }
    let has_no_node = |record: &Arc<nigari_host::internal::ProviderRecord>| {
        run.host.providers.is_none() || record.provider.is_built_in()
    };
    log.providers
        .extend(loaded.implied.iter().map(|it| it.record.clone()).filter(has_no_node).map(Into::into));
    log.providers.sort_by(|a, b| a.address().cmp(b.address()));
    log.checks.sort_by(|a, b| (&a.module, &a.name, &a.key).cmp(&(&b.module, &b.name, &b.key)));
    let record = PlanRecord {
        resources: log.instances,
        placeholders: log.placeholders,
        providers: log.providers,
        outputs: log.outputs.into_iter().map(|(name, value)| (name, value.into())).collect(),
        checks: log.checks.into_iter().map(Into::into).collect(),
        diagnostics: [diagnostics(&run, log.problems, &cycles), last_words].concat(),
    };
    Some(record.into())
}

/// The plan of an evaluation that could not go on.
pub fn abandoned(problems: &[Problem], sources: &Sources) -> Plan {
    let diagnostics = sorted(problems.iter().map(|problem| DiagnosticRecord::new(problem.clone(), sources)));
    PlanRecord { diagnostics, ..PlanRecord::default() }.into()
}

pub async fn so_far(run: Arc<Run>, cycles: Vec<Arc<Cycle>>) -> Option<Vec<Diagnostic>> {
    let parts = on_each_thread(&run, |shard| {
        let log = shard.log.borrow();
        let mut problems = log.problems.clone();
        problems.add(log.oversized.clone(), None);
        problems
    });
    let mut problems = Problems::default();
    parts.await?.into_iter().for_each(|part| problems.merge(part));
    Some(diagnostics(&run, problems, &cycles))
}

fn diagnostics(run: &Run, mut problems: Problems, cycles: &[Arc<Cycle>]) -> Vec<Diagnostic> {
    let loaded = run.loaded();
    loaded.problems.iter().for_each(|problem| problems.add([problem.clone()], None));
    let places = |cycle: &Cycle| -> Vec<Location> {
        cycle.record.edges.iter().filter_map(|edge| edge.location().cloned()).collect()
    };
    // A cycle may also be found in code with no instances, and by a strict check between blocks.
    let mut in_cycles = Vec::new();
    if run.environment.strict || cycles.iter().any(|cycle| cycle.is_hypothetical) {
        in_cycles =
            cycles.iter().filter(|cycle| !cycle.is_hypothetical).flat_map(|cycle| places(cycle)).collect();
        in_cycles.sort();
    }
    let is_in_cycle = |place: &Location| in_cycles.binary_search(place).is_ok();
    let cycles =
        cycles.iter().filter(|cycle| !cycle.is_hypothetical || !places(cycle).iter().any(is_in_cycle));
    let is_repeat = |record: &DiagnosticRecord| {
        record.summary == nigari_model::BLOCK_CYCLE && record.location.as_ref().is_some_and(is_in_cycle)
    };
    let others = problems.into_records(&loaded.sources).filter(|record| !is_repeat(record));
    sorted(others.chain(cycles.map(|cycle| cycle.record.clone())))
}

fn sorted(records: impl Iterator<Item = DiagnosticRecord>) -> Vec<Diagnostic> {
    let mut records: Vec<_> = records.collect();
    fn order(record: &DiagnosticRecord) -> impl Ord {
        (&record.location, record.severity, &record.summary, &record.cycle, &record.detail)
    }
    records.sort_by(|a, b| order(a).cmp(&order(b)));
    records.into_iter().map(Into::into).collect()
}
