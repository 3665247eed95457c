use std::num::NonZeroUsize;
use std::sync::Arc;
use std::{fmt, io};

use nigari_host::Pending;
use nigari_host::diff::Diff;
use nigari_host::internal::{DynModuleSources, pending, source_request};
use nigari_loader::{Loader, ModuleCache, Package, SourceAnswer, SourceRequest, Workers};
use nigari_model::Configuration;
use nigari_questions::{HostRuntime, Live, Resumed, Setup, Threads};

use crate::{Evaluation, Options};

/// The threads that evaluations run on, and the compiled modules that they share. Make one and keep it.
///
/// The threads end when the last clone, and the last evaluation, is dropped.
#[derive(Clone)]
pub struct Engine {
    threads: Arc<Threads>,
    cache: Arc<ModuleCache>,
    workers: Arc<Workers>,
}

pub(crate) struct Lasting {
    live: Live,
    cache: Arc<ModuleCache>,
}

impl Engine {
    /// An engine with a thread for each core. It fails only if threads cannot be started.
    pub fn new() -> io::Result<Engine> {
        Engine::with_threads(std::thread::available_parallelism().map_or(1, NonZeroUsize::get))
    }

    /// An engine whose actors, and whose compiling of large modules, run on this many threads: at least 1, and at most 256.
    pub fn with_threads(threads: usize) -> io::Result<Engine> {
        let threads = threads.clamp(1, 256);
        let workers = Arc::new(Workers::new(threads));
        Ok(Engine { threads: Arc::new(Threads::new(threads as u16)?), cache: Arc::default(), workers })
    }

    /// Starts to load a configuration, and returns at once.
    ///
    /// The host's futures run on the tokio runtime that this is called from, or else on one of the engine's.
    pub fn evaluate(&self, options: Options) -> Evaluation {
        let (setup, load) = self.prepare(options, self.cache.clone(), self.threads.host_runtime());
        self.threads.start(setup, load)
    }

    /// What a workspace keeps for as long as its options stay.
    pub(crate) fn lasting(&self) -> Lasting {
        Lasting { live: self.threads.live(), cache: Arc::new(self.cache.for_workspace()) }
    }

    /// Starts a workspace's next evaluation.
    pub(crate) fn resume(&self, options: Options, lasting: &mut Lasting) -> Resumed {
        let (engine, runtime) = (self.clone(), self.threads.host_runtime());
        let (setup, load) = self.prepare(options.clone(), lasting.cache.clone(), runtime.clone());
        let afresh = move || {
            let (setup, load) = engine.prepare(options.clone(), engine.cache.clone(), runtime.clone());
            engine.threads.start_apart(setup, load)
        };
        self.threads.resume(&mut lasting.live, setup, load, afresh)
    }

    fn prepare(
        &self,
        options: Options,
        cache: Arc<ModuleCache>,
        runtime: HostRuntime,
    ) -> (Setup, impl FnOnce() -> Configuration + Send + use<>) {
        let environment = Arc::new(options.environment());
        let overrides = options.all_overrides();
        let Options {
            inputs,
            glue,
            providers,
            module_sources,
            basis,
            concurrency,
            async_functions: functions,
            ..
        } = options;
        let load = {
            let (environment, runtime) = (environment.clone(), runtime.clone());
            let workers = self.workers.clone();
            move || {
                let find_sources = &|requests: &[SourceRequest<'_>]| match &module_sources {
                    Some(sources) if !requests.is_empty() => ask_host(sources, requests, &runtime),
                    _ => Vec::new(),
                };
                Loader {
                    environment: &environment,
                    cache: &cache,
                    workers: &workers,
                    inputs: &inputs,
                    find_sources,
                    foreign: &|_| None,
                }
                .load()
            }
        };
        (Setup { environment, glue, providers, functions, overrides, basis, concurrency, runtime }, load)
    }

    /// Tells what the edit from `before` to `after` will do. `None` is a side on which the stack does not exist.
    ///
    /// Both sides start at once, and dropping the answer cancels them.
    pub fn diff(
        &self,
        before: impl Into<Option<Options>>,
        after: impl Into<Option<Options>>,
    ) -> Pending<Diff> {
        let start = |options: Options| {
            let evaluation = self.evaluate(options.traced());
            let plan = evaluation.plan();
            async move {
                let _running = evaluation;
                plan.await
            }
        };
        let sides = [before.into(), after.into()].map(|side| side.map(start));
        pending(async move {
            let mut plans = [None, None];
            for (plan, side) in plans.iter_mut().zip(sides) {
                if let Some(side) = side {
                    *plan = Some(side.await?);
                }
            }
            Diff::between(plans[0].as_ref(), plans[1].as_ref())
        })
    }

    /// How many actors all its evaluations have now. It falls to zero soon after the last is cancelled.
    pub fn live_actors(&self) -> usize {
        self.threads.live_actors()
    }
}

/// Blocks the loading thread while the host's runtime finds modules, all at once.
fn ask_host(
    sources: &Arc<dyn DynModuleSources>,
    requests: &[SourceRequest<'_>],
    runtime: &HostRuntime,
) -> Vec<SourceAnswer> {
    let runtime = match runtime.handle() {
        Ok(runtime) => runtime,
        Err(error) => return requests.iter().map(|_| Err(error.to_string())).collect(),
    };
    let start = |request: &SourceRequest<'_>| {
        let (sources, call) = (sources.clone(), request.call.iter().map(ToString::to_string).collect());
        let version = request.version.map(String::from);
        let request = source_request(request.source.into(), version, call, request.is_installed);
        runtime.spawn(async move {
            let directory = sources.find(request).await.map_err(|error| error.to_string())?;
            Ok(directory.map(|directory| Package { top: sources.package_of(&directory), directory }))
        })
    };
    let tasks: Vec<_> = requests.iter().map(start).collect();
    let lost = |_| Err("the host panicked or shut down while looking for it".into());
    tasks.into_iter().map(|task| runtime.block_on(task).unwrap_or_else(lost)).collect()
}

impl fmt::Debug for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Engine").field("live_actors", &self.live_actors()).finish_non_exhaustive()
    }
}
