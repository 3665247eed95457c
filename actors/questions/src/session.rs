//! The life of one evaluation: it loads, answers questions, and ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::future::Shared;
use nigari_changes::Basis;
use nigari_host::internal::{DynGlue, DynProviders};
use nigari_host::{Error, Overrides, Plan};
use nigari_model::{Code, Configuration, Environment, Limit, Phase, Problem, Sources};
use nigari_nodes::{Frame, Loaded};
use nigari_runtime::lock;
use tokio::sync::oneshot;

use crate::cycle::Cycle;
use crate::host::{AsyncFunctions, Host};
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
    loaded: OnceLock<Loaded>,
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
    pub fn new(setup: Setup) -> Session {
        Session {
            environment: setup.environment.clone(),
            basis: setup
                .basis
                .clone()
                .filter(|_| setup.environment.phase != Phase::Validate && !setup.environment.is_traced),
            host: Arc::new(Host::new(setup)),
            cycles: Mutex::default(),
            plan: OnceLock::new(),
            nodes: AtomicUsize::new(0),
            instances: AtomicUsize::new(0),
            loaded: OnceLock::new(),
            early: Mutex::new(Some(Vec::new())),
            ending: OnceLock::new(),
        }
    }

    pub fn loaded(&self) -> &Loaded {
        // No node is asked before loading is over, so this never waits.
        self.loaded.wait()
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
    let Ok(mut configuration) = catch_unwind(AssertUnwindSafe(load)) else {
        let detail = "Loading the configuration made nigari, or code that its host supplied, panic.";
        return abandon(run, Problem::error(Code::InternalError, detail));
    };
    let Some(root) = configuration.root.take() else {
        return end(run, Ending::Abandoned(configuration.problems, configuration.sources));
    };
    let (nodes, instances) = Frame::size(root.module.outline());
    count_nodes(run, nodes, instances);
    run.add(Frame::shape(root.module.outline(), 1), |nodes| {
        let loaded = || {
            Loaded::new(
                root,
                configuration,
                run.environment.clone(),
                run.host.kinds(),
                run.host.overrides.clone(),
                nodes,
            )
            .against(run.basis.clone())
        };
        run.loaded.get_or_init(loaded).root_group()
    });
    let early = lock(&run.early).take();
    early.into_iter().flatten().for_each(|action| action(run));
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
    if run.ending.set(ending).is_ok() {
        let early = lock(&run.early).take();
        drop(early);
        run.stop();
        run.host.cancel();
    }
}
