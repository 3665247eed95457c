//! One `run` block: a plan, perhaps an apply, and their judgement.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nigari_api::internal::{Code, coded_warning};
use nigari_api::language::Scope;
use nigari_api::{
    Diagnostic, Error, Evaluation, Options, Outcome, Phase, Plan, ResourceInstance, ResourceMode, State,
    StateObject, Value,
};

use crate::assertion::Subject;
use crate::coverage::Reached;
use crate::failures::HeldBack;
use crate::file::{Run, TestFile};
use crate::modules::unanswered;
use crate::providers::RunProviders;
use crate::report::Finding;
use crate::sequence::History;
use crate::stand_in::{Routing, StandIn, refusal};
use crate::suite::Suite;
use crate::{RunReport, Status, failures, variables};

/// A run, with all that it starts from.
pub struct Turn<'a> {
    pub suite: &'a Suite<'a>,
    pub file: &'a TestFile,
    pub position: usize,
    pub history: &'a History,
    /// No real provider is asked to plan or read.
    pub is_rehearsal: bool,
}

impl Turn<'_> {
    pub fn run(&self) -> &Run {
        &self.file.runs[self.position]
    }

    /// With the outputs of earlier runs alone.
    pub fn bare_scope(&self) -> Scope {
        Scope::new().value("run", Value::object(self.history.outputs.clone()))
    }

    /// The last of a repeated variable wins.
    pub fn scope<'v>(&self, variables: impl IntoIterator<Item = (&'v String, &'v Value)>) -> Scope {
        self.bare_scope()
            .value("var", Value::object(variables.into_iter().map(|(name, value)| (name, value.clone()))))
    }
}

pub struct Ending {
    pub report: RunReport,
    /// After an apply.
    pub state: Option<State>,
    pub outputs: Option<Value>,
    pub meets_real_provider: bool,
    pub is_refused: bool,
    /// It was made ahead of its turn, which an error has kept from coming.
    pub is_skipped: bool,
}

/// A plan or an apply that has been made, and can still be asked about.
pub struct Stage {
    pub evaluation: Evaluation,
    pub plan: Plan,
    pub stand_in: Arc<StandIn>,
}

impl Stage {
    /// The instances whose postcondition failed, each with the result that it had.
    pub fn rejected(&self) -> impl Iterator<Item = (&ResourceInstance, Value)> {
        let failed = self.plan.resources().iter().filter(|it| it.outcome() == Outcome::Failed);
        failed.filter_map(|it| Some((it, self.stand_in.result_of(it.address())?)))
    }
}

pub fn run(turn: &Turn<'_>) -> Ending {
    let report = RunReport::new(&turn.run().name, Status::Pass);
    let ending = Ending {
        report,
        state: None,
        outputs: None,
        meets_real_provider: false,
        is_refused: false,
        is_skipped: false,
    };
    let mut attempt = Attempt { turn, ending, lacks_plugin: Arc::default() };
    if let Err(mistakes) = attempt.make() {
        _ = attempt.add(mistakes);
    }
    let mut ending = attempt.ending;
    for finding in &mut ending.report.findings {
        finding.diagnostic = turn.file.guarded(finding.diagnostic.clone());
    }
    ending
}

struct Attempt<'a> {
    turn: &'a Turn<'a>,
    ending: Ending,
    lacks_plugin: Arc<AtomicBool>,
}

/// The run stops, with those of its errors that are not yet in its report.
type Step<T> = Result<T, Vec<Diagnostic>>;

impl Attempt<'_> {
    fn make(&mut self) -> Step<()> {
        let (turn, run) = (self.turn, self.turn.run());
        let (options, routing) = self.prepare()?;
        let prior = turn.history.states.get(&run.state_key).cloned().unwrap_or_default();
        let planning = run
            .options
            .replacements
            .iter()
            .cloned()
            .fold(options.clone().state(prior.clone()), Options::replace);
        let mut stage = self.evaluate(planning.phase(Phase::Plan), &routing)?;
        let applies = run.applies && !run.options.is_refresh_only;
        self.admit(&stage.plan, &routing, applies)?;
        if applies && stage.plan.has_errors() {
            let found = failures::of_plan_to_apply(&stage.plan, &run.expected_failures);
            return Err(self.with_lack(found, &stage, &routing));
        }
        if applies {
            stage = self.evaluate(options.clone().apply(&stage.plan), &routing)?;
            self.ending.state = Some(next_state(&stage, &prior, !run.options.targets.is_empty()));
        }
        self.ending.report.plan = turn.suite.tests.keeps_plans.then(|| (stage.plan.clone(), applies));
        let is_exact = self.lack(&stage, &routing).is_none();
        let held_back = HeldBack::of(&stage.evaluation, &stage.plan, &run.expected_failures);
        let mut found = failures::unexpected(&stage.plan, &run.expected_failures, &held_back, is_exact);
        // OpenTofu validates all of the code first, so a mistake that no input avoids is never held back.
        if stage.plan.diagnostics().iter().any(|it| it.is_error() && held_back.hides(it)) {
            let evaluation = turn.suite.tests.engine.evaluate(options.phase(Phase::Validate));
            let validation = turn.suite.tests.brake.plan(&evaluation);
            found.extend(
                validation
                    .iter()
                    .flat_map(Plan::diagnostics)
                    .filter(|it| it.is_error() && held_back.hides(it))
                    .cloned(),
            );
        }
        self.add(self.with_lack(found, &stage, &routing))?;
        let judged = self.judge(&stage, &routing);
        turn.suite.files.note(&stage.evaluation);
        judged.map_err(|error| unanswered(&stage.evaluation, &error))
    }

    fn prepare(&mut self) -> Step<(Options, Arc<Routing>)> {
        let (turn, run) = (self.turn, self.turn.run());
        let (suite, module, mut found) = (turn.suite, turn.suite.module_of(run), Vec::new());
        let values = variables::of(turn, &mut found);
        self.add(found)?;
        let scope = suite.tests.real.is_some().then(|| {
            turn.scope(module.inputs.iter().chain(&values)).files(suite.files.clone(), &suite.tests.directory)
        });
        let routing = Arc::new(Routing::new(turn.file, run, turn.file.mocks.of_run(turn.position), scope)?);
        let of_mocks = suite.tests.providers_of_mocks.clone().map(|providers| (providers, routing.clone()));
        let providers = RunProviders {
            shared: suite.providers.clone(),
            of_mocks,
            lacks_plugin: self.lacks_plugin.clone(),
        };
        let options = module.options.clone().providers(providers).overrides(routing.clone());
        let options =
            values.into_iter().fold(options, |options, (name, value)| options.variable(name, value));
        Ok((run.options.targets.iter().cloned().fold(options, Options::target), routing))
    }

    /// Afterwards no question creates or changes an instance that the targets have left out.
    fn evaluate(&mut self, options: Options, routing: &Arc<Routing>) -> Step<Stage> {
        let (turn, tests) = (self.turn, self.turn.suite.tests);
        let real = tests.real.as_ref().filter(|_| !turn.is_rehearsal).map(|make| make());
        let stand_in = Arc::new(StandIn::new(routing.clone(), real, turn.position));
        if turn.run().options.is_refresh_only {
            stand_in.freeze();
        }
        let evaluation = tests.engine.evaluate(options.glue(stand_in.clone()));
        let plan = tests.brake.plan(&evaluation).map_err(|error| unanswered(&evaluation, &error))?;
        stand_in.freeze();
        turn.suite.files.note(&evaluation);
        if tests.records_coverage {
            let instances = plan.resources().iter().filter(|it| !it.address().is_placeholder());
            let reached = &mut self.ending.report.reached;
            reached.extend(instances.filter_map(|it| Some(Reached::new(&it.location()?, true))));
            let decisions = evaluation.decisions().wait().unwrap_or_default();
            reached.extend(decisions.iter().map(|(location, outcome)| Reached::new(location, *outcome)));
        }
        Ok(Stage { evaluation, plan, stand_in })
    }

    /// Refuses to apply a plan that has a real resource.
    fn admit(&mut self, plan: &Plan, routing: &Routing, applies: bool) -> Step<()> {
        let mut real =
            plan.resources().iter().filter(|it| routing.is_real(it.address(), it.provider())).peekable();
        self.ending.meets_real_provider = real.peek().is_some();
        let Some(created) = real.find(|it| applies && it.address().mode() == ResourceMode::Managed) else {
            return Ok(());
        };
        self.ending.is_refused = true;
        Err(vec![refusal(created.address()).located(self.turn.run().location.clone())])
    }

    fn judge(&mut self, stage: &Stage, routing: &Routing) -> Result<(), Error> {
        let outputs = stage.evaluation.outputs().wait()?;
        self.ending.outputs = Some(Value::object(outputs.clone()));
        let subject = Subject::new(self.turn, stage, outputs, self.lack(stage, routing))?;
        for assertion in &self.turn.run().assertions {
            let (status, findings) = subject.judge(assertion)?;
            self.ending.report.status = self.ending.report.status.max(status);
            self.ending.report.findings.extend(findings);
        }
        Ok(())
    }

    /// A sentence on what nigari was not given, if OpenTofu would know more of this run than it does.
    fn lack(&self, stage: &Stage, routing: &Routing) -> Option<String> {
        let (instances, has_real) = (stage.plan.resources(), !self.turn.is_rehearsal);
        let mut real = instances.iter().filter(|it| routing.is_real(it.address(), it.provider()));
        let open = BTreeSet::from_iter(
            instances.iter().filter(|it| it.is_open()).map(|it| it.provider().provider().source()),
        );
        if !open.is_empty() {
            let providers = Vec::from_iter(open).join(", ");
            Some(format!(
                "There is no schema for {providers}, so only what is written or supplied is known. Pass --providers, \
                 --plugin-dir or --schemas, or give the value in a mock's `defaults` or in an override."
            ))
        } else if let Some(unasked) = real.find(|it| !has_real || it.provider().provider().is_built_in()) {
            let advice = if unasked.provider().provider().is_built_in() {
                ""
            } else {
                ", mock its provider, or pass --providers or --plugin-dir"
            };
            Some(format!("No provider was asked about {}. Override it{advice}.", unasked.address()))
        } else {
            let sentence = "A provider's function needs its plugin. Pass --providers or --plugin-dir.";
            self.lacks_plugin.load(Relaxed).then(|| sentence.into())
        }
    }

    /// Adds what the run lacks, if one of its errors may come of that.
    fn with_lack(&self, mut found: Vec<Diagnostic>, stage: &Stage, routing: &Routing) -> Vec<Diagnostic> {
        let is_of_unknown = |it: &Diagnostic| {
            matches!(it.code(), "unknown_instances" | "assertion_not_decided" | "test_failure_missing")
        };
        let lack = found.iter().any(is_of_unknown).then(|| self.lack(stage, routing)).flatten();
        found.extend(lack.map(|it| coded_warning(Code::TestNeedsProviders, it)));
        found
    }

    /// An error among them stops the run.
    fn add(&mut self, diagnostics: Vec<Diagnostic>) -> Step<()> {
        let report = &mut self.ending.report;
        if diagnostics.iter().any(Diagnostic::is_error) {
            report.status = Status::Error;
        }
        report.findings.extend(diagnostics.into_iter().map(Finding::from));
        if report.status == Status::Error { Err(Vec::new()) } else { Ok(()) }
    }
}

fn next_state(applied: &Stage, prior: &State, is_targeted: bool) -> State {
    let mut state = applied.plan.next_state();
    for (instance, value) in applied.rejected().filter(|(it, _)| it.address().mode() == ResourceMode::Managed)
    {
        state.insert(StateObject::new(instance.address().clone(), value));
    }
    for left_out in prior.objects().filter(|_| is_targeted) {
        if state.get(left_out.address()).is_none() {
            state.insert(left_out);
        }
    }
    state
}
