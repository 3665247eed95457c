//! Gathers what the threads found into one result, in an order that owes nothing to scheduling.

use std::sync::Arc;

use futures_util::FutureExt;
use nigari_host::internal::{
    AgainstRecord, CheckRecord, ConfigurationRecord, DiagnosticRecord, PlanRecord, TracedRecord,
};
use nigari_host::{Check, Diagnostic, Error, Location, Plan, ResourceInstance};
use nigari_model::{Code, Phase, Problem, ResourceAddress, ResourceMode, Sources};
use nigari_nodes::Loaded;
use tokio::sync::oneshot;

use crate::cycle::Cycle;
use crate::log::{Log, Problems};
use crate::session::{self, Ending};
use crate::{Run, live};

/// The first call has everything checked, whether or not its future is awaited. All get the same plan.
pub fn plan(run: &Arc<Run>) -> impl Future<Output = Result<Plan, Error>> + use<> {
    let start = || {
        let (sender, receiver) = oneshot::channel();
        session::when_loaded(run, |run| {
            let concluded = conclude(run.clone());
            run.spawn(async { _ = concluded.await.map(|plan| sender.send(plan)) });
        });
        receiver.shared()
    };
    let is_over = run.ending().is_some();
    let (plan, run) = (run.plan.get_or_init(start).clone(), run.clone());
    async move {
        if let Some(plan) = plan.await.ok().filter(|_| !is_over) {
            return Ok(plan);
        }
        if let Some(succession) = &run.succession
            && let Some(plan) = succession.plan_afresh(&run).await
        {
            return plan;
        }
        match run.ending() {
            Some(Ending::Abandoned(problems, sources)) => Ok(abandoned(&run, problems, sources)),
            _ => Err(Error::Cancelled),
        }
    }
}

/// `None` if the evaluation has ended, or if only a fresh one can tell.
async fn conclude(run: Arc<Run>) -> Option<Plan> {
    match run.environment.targets.is_empty() {
        true => run.check_all(run.loaded().root.all()).await?,
        false => crate::targeting::evaluate_targets(&run).await?,
    }
    let unmatched = crate::targets::unmatched(&run).await?;
    let mut log = live::logs(&run, true, Log::take).await?.into_iter().reduce(Log::merge)?;
    let last_words = run.host.finish().await.unwrap_or_default();
    let loaded = Some(run.loaded()).filter(|_| !live::is_in_doubt(&run))?;
    if !log.oversized.is_empty() {
        let mut diagnostics =
            sorted(log.oversized.into_iter().map(|it| DiagnosticRecord::new(it, &loaded.sources)));
        diagnostics.truncate(1);
        return Some(only(&run, diagnostics));
    }
    let has_no_node = loaded.implied.iter().filter(|record| !loaded.hosts.knows(&record.provider));
    log.providers.extend(has_no_node.map(|record| loaded.placer().provider(record.clone().into())));
    let names = &loaded.root.outline().output_names;
    log.providers.sort_by(|a, b| a.address().cmp(b.address()));
    let children = log.modules.iter().flat_map(|family| (0..family.nodes.len()).map(move |at| (family, at)));
    let frames: Vec<_> =
        children.map(|(family, at)| family.child(at, |node| run.group(node))).collect::<Option<_>>()?;
    let frames = frames.iter().map(|frame| &**frame);
    let traced = run.environment.is_traced.then(|| {
        let mut items = nigari_nodes::other_items(loaded, frames.clone(), &log.providers, &log.outputs);
        items.append(&mut log.items);
        TracedRecord { items, sources: loaded.sources.clone() }
    });
    let null_in_root = log.outputs.iter().filter(|(_, value)| value.is_null());
    log.null_outputs.extend(null_in_root.map(|(at, _)| (loaded.root.address.clone(), *at)));
    let configuration = ConfigurationRecord {
        null_outputs: log.null_outputs,
        root: loaded.root.tree.clone(),
        inputs: loaded.inputs.clone(),
        schemas: log
            .schemas
            .into_iter()
            .filter_map(|(module, it)| Some((loaded.module_at(&module)?.id, it)))
            .collect(),
        instances: frames.map(|frame| (frame.address.clone(), frame.tree.id)).collect(),
    };
    log.problems.add(unreplaced(loaded, &log.instances), None);
    let is_targeted = !run.environment.targets.is_empty();
    let (has_all_outputs, leftovers) = (!loaded.has_errors, log.leftovers);
    let record = PlanRecord {
        is_applied: run.environment.phase == Phase::Apply,
        against: run.basis.clone().map(|basis| AgainstRecord {
            basis,
            has_all_outputs,
            is_targeted,
            leftovers,
        }),
        configuration: Some(configuration),
        traced,
        resources: log.instances,
        is_loaded_whole: loaded.is_whole && run.environment.targets.is_empty(),
        placeholders: log.placeholders,
        providers: log.providers,
        outputs: log
            .outputs
            .into_iter()
            .map(|(at, value)| (names[at as usize].to_string(), value.into()))
            .collect(),
        checks: merged(log.checks),
        diagnostics: [diagnostics(&run, log.problems)?, unmatched, last_words].concat(),
    };
    Some(record.into())
}

/// A `check` block and the data source in it each give a part of one result.
fn merged(mut checks: Vec<CheckRecord>) -> Vec<Check> {
    checks.sort_by(|a, b| {
        (&a.module, &a.name, &a.key, &a.messages).cmp(&(&b.module, &b.name, &b.key, &b.messages))
    });
    checks.dedup_by(|later, first| {
        let is_same = later.address == first.address;
        if is_same {
            first.status = first.status.max(later.status);
            first.messages.append(&mut later.messages);
        }
        is_same
    });
    checks.into_iter().map(Into::into).collect()
}

/// The plan of an evaluation that could not go on.
fn abandoned(run: &Run, problems: &[Problem], sources: &Sources) -> Plan {
    let diagnostics = sorted(problems.iter().map(|problem| DiagnosticRecord::new(problem.clone(), sources)));
    only(run, diagnostics)
}

/// It keeps its state, so that a host which takes the next one from it loses nothing.
fn only(run: &Run, diagnostics: Vec<Diagnostic>) -> Plan {
    let against = run.basis.clone().map(|basis| AgainstRecord {
        basis,
        has_all_outputs: false,
        is_targeted: false,
        leftovers: Vec::new(),
    });
    PlanRecord { diagnostics, against, ..PlanRecord::default() }.into()
}

/// A warning for each address that is to be replaced and is no managed instance.
fn unreplaced(loaded: &Loaded, instances: &[ResourceInstance]) -> Vec<Problem> {
    let asked = loaded.baseline.iter().filter(|it| !it.basis.destroys).flat_map(|it| &it.basis.replacements);
    let managed =
        || instances.iter().map(ResourceInstance::address).filter(|it| it.mode() == ResourceMode::Managed);
    let warning = |address: &ResourceAddress| {
        let sibling = managed().filter(|it| it.with_key(address.key().clone()) == *address).min();
        let hint = sibling.map(|it| format!(" Name one instance, such as {it}.")).unwrap_or_default();
        let detail = format!("{address} is no instance of a resource block, so it is not replaced.{hint}");
        Problem::warning(Code::ReplacementMatchesNothing, detail)
    };
    asked.filter(|address| !managed().any(|it| it.covers(address))).map(warning).collect()
}

pub fn loading_errors(loaded: &Loaded) -> Vec<Diagnostic> {
    let mut problems = Problems::default();
    problems.add(loaded.problems.iter().filter(|it| it.is_error() && !it.matters_if_read).cloned(), None);
    sorted(problems.into_records(&loaded.sources))
}

pub async fn so_far(run: &Arc<Run>) -> Option<Vec<Diagnostic>> {
    let parts = live::logs(run, false, |log| {
        let mut problems = log.problems.clone();
        problems.add(log.oversized.clone(), None);
        problems
    });
    let mut problems = Problems::default();
    parts.await?.into_iter().for_each(|part| problems.merge(part));
    diagnostics(run, problems)
}

pub fn diagnostics(run: &Run, mut problems: Problems) -> Option<Vec<Diagnostic>> {
    let cycles = live::cycles(run)?;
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
        record.topic.code == Code::BlockCycle && record.location.as_ref().is_some_and(is_in_cycle)
    };
    let others = problems.into_records(&loaded.sources).filter(|record| !is_repeat(record));
    Some(sorted(others.chain(cycles.map(|cycle| cycle.record.clone()))))
}

fn sorted(records: impl Iterator<Item = DiagnosticRecord>) -> Vec<Diagnostic> {
    let mut records: Vec<_> = records.collect();
    fn order(record: &DiagnosticRecord) -> impl Ord {
        (&record.location, record.severity, &record.topic, &record.cycle, &record.detail)
    }
    records.sort_by(|a, b| order(a).cmp(&order(b)));
    records.into_iter().map(Into::into).collect()
}
