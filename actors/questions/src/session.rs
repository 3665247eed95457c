//! The life of one evaluation: it loads, answers questions, and ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::future::Shared;
use nigari_changes::Basis;
use nigari_host::internal::{DynGlue, DynProviders};
use nigari_host::{Error, Evaluation, Overrides, Plan};
use nigari_model::{Code, Configuration, Environment, Limit, Phase, Problem, Sources};
use nigari_nodes::{Frame, Loaded};
use nigari_runtime::lock;
use tokio::sync::oneshot;

use crate::cycle::Cycle;
use crate::host::{AsyncFunctions, Host};
use crate::live::Succession;
use crate::{HostRuntime, Run};

/// What the host gives an evaluation.
pub struct Setup {
    pub environment: Arc<Environment>,
    pub glue: Option<Arc<dyn DynGlue>>,
    pub providers: Option<Arc<dyn DynProviders>>,
    pub functions: AsyncFunctions,
    pub overrides: Vec<Arc<dyn Overrides>>,
    pub basis: Option<Basis>,
    pub concurrency: usize,
    pub runtime: HostRuntime,
}

/// What an evaluation knows apart from its nodes. It is the runtime's program, and no node can see it.
pub struct Session {
    pub environment: Arc<Environment>,
    /// The state, as the host gave it. Validation and a diff take none into account.
    pub basis: Option<Basis>,
    pub host: Arc<Host>,
    pub cycles: Mutex<Vec<Arc<Cycle>>>,
    /// Set when the plan is first asked for.
    pub plan: OnceLock<Shared<oneshot::Receiver<Plan>>>,
    pub nodes: AtomicUsize,
    pub instances: AtomicUsize,
    /// Only in a workspace.
    pub succession: Option<Succession>,
    loaded: OnceLock<Arc<Loaded>>,
    /// What has been asked while the configuration loads. `None` afterwards.
    early: Mutex<Option<Vec<Action>>>,
    ending: OnceLock<Ending>,
}

type Action = Box<dyn FnOnce(&Arc<Run>) + Send>;

/// Why an evaluation answers no more questions.
pub enum Ending {
    Cancelled,
    /// With all that its plan will hold.
    Abandoned(Vec<Problem>, Sources),
}

impl Session {
    pub fn new(setup: Setup, succession: Option<Succession>) -> Session {
        Session {
            environment: setup.environment.clone(),
            basis: setup
                .basis
                .clone()
                .filter(|_| setup.environment.phase != Phase::Validate && !setup.environment.is_traced),
            host: Arc::new(Host::new(setup, succession.as_ref().and_then(|it| it.earlier.clone()))),
            cycles: Mutex::default(),
            plan: OnceLock::new(),
            nodes: AtomicUsize::new(0),
            instances: AtomicUsize::new(0),
            succession,
            loaded: OnceLock::new(),
            early: Mutex::new(Some(Vec::new())),
            ending: OnceLock::new(),
        }
    }

    pub fn loaded(&self) -> &Loaded {
        // No node is asked before loading is over, so this never waits.
        self.loaded.wait()
    }

    pub fn set_loaded(&self, loaded: Loaded) -> Arc<Loaded> {
        self.loaded.get_or_init(|| Arc::new(loaded)).clone()
    }

    /// The evaluation that gives the plan in its place, if a workspace has needed one.
    pub fn fresh(&self) -> Option<&Evaluation> {
        Some(&self.succession.as_ref()?.fresh.get()?.evaluation)
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.get()
    }

    /// What a question gets if it is dropped unanswered.
    pub fn error(&self) -> Error {
        if let Some(Ending::Abandoned(..)) = self.ending() { Error::Abandoned } else { Error::Cancelled }
    }
}

pub fn load(run: &Arc<Run>, load: impl FnOnce() -> Configuration) {
    if run.ending().is_some() {
        return;
    }
    if catch_unwind(AssertUnwindSafe(|| begin(run, load()))).is_err() {
        let detail = "Loading the configuration made nigari, or code that its host supplied, panic.";
        return abandon(run, Problem::error(Code::InternalError, detail));
    }
    let early = lock(&run.early).take().filter(|_| run.ending().is_none());
    early.into_iter().flatten().for_each(|action| action(run));
}

/// Leaves the run loaded, or ended.
fn begin(run: &Arc<Run>, mut configuration: Configuration) {
    let Some(root) = configuration.root.take() else {
        return end(run, Ending::Abandoned(configuration.problems, configuration.sources));
    };
    let (nodes, instances) = Frame::size(root.module.outline());
    count_nodes(run, nodes, instances);
    let (environment, overrides) = (run.environment.clone(), run.host.overrides.clone());
    let mut loaded =
        Loaded::new(root, configuration, environment, run.host.kinds(), overrides).against(run.basis.clone());
    match &run.succession {
        Some(succession) => _ = succession.begin(run, loaded),
        None => {
            add_root(run, &mut loaded);
            run.set_loaded(loaded);
        }
    }
}

pub fn add_root(run: &Run, loaded: &mut Loaded) {
    run.add(Frame::shape(loaded.root.outline(), 1), |nodes| loaded.root_group(nodes));
}

/// Runs `action` once the configuration is loaded, or drops it if the evaluation ends first.
pub fn when_loaded(run: &Arc<Run>, action: impl FnOnce(&Arc<Run>) + Send + 'static) {
    let mut early = lock(&run.early);
    match (run.ending(), early.as_mut()) {
        (Some(_), _) => {}
        (None, Some(early)) => early.push(Box::new(action)),
        (None, None) => {
            drop(early);
            action(run);
        }
    }
}

/// Past the limit it abandons the evaluation, before any of the new nodes has run.
pub fn count_nodes(run: &Arc<Run>, nodes: usize, instances: usize) {
    let limits = &run.environment.limits;
    if (run.nodes.fetch_add(nodes, Relaxed) + nodes) as u64 <= limits.get(Limit::Nodes) {
        run.instances.fetch_add(instances, Relaxed);
    } else {
        // No place is named, since which block comes last depends on the scheduling.
        abandon(run, limits.exceeded(Limit::Nodes, "The configuration"));
    }
}

/// Ends the evaluation with one problem, which has no place, as its whole result.
pub fn abandon(run: &Arc<Run>, problem: Problem) {
    end(run, Ending::Abandoned(vec![problem], Sources::default()));
}

/// Drops all questions and host calls, and stops every actor.
pub fn end(run: &Arc<Run>, ending: Ending) {
    if let Ending::Cancelled = ending {
        run.fresh().inspect(|fresh| fresh.cancel());
    }
    if run.ending.set(ending).is_ok() {
        let early = lock(&run.early).take();
        drop(early);
        run.stop();
        run.host.cancel();
        if let Some(Ending::Cancelled) = run.ending() {
            // Only now, when no result is kept. A long loop would keep its thread from the next evaluation.
            run.environment.give_up();
        }
    }
}
