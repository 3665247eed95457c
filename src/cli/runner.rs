//! Starts evaluations, waits for their answers, and sees that no plugin outlives them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use nigari::diff::Side;
use nigari::plugins::Plugins;
use nigari::{ConfinedFiles, Diagnostic, Engine, Error, Evaluation, Files, Options, Pending, Phase, Plan};
use nigari_host::internal::pending;
use nigari_model::Code;
use nigari_stacks::Mounted;
use tokio::runtime::{self, Handle};

use super::failure::{Failure, because};
use super::settings::Inputs;
use super::stacks::Stack;
use super::timeline::Timeline;
use super::watch::Watch;
use super::{interrupt, progress};

/// One root module that is being evaluated.
#[derive(Clone)]
pub struct Run {
    pub directory: PathBuf,
    pub evaluation: Evaluation,
    plugins: Option<Plugins>,
    number: usize,
}

impl Run {
    pub async fn shut_down_plugins(&self) {
        if let Some(plugins) = &self.plugins {
            plugins.shut_down().await;
        }
    }
}

/// Room to walk the most deeply nested value that a plugin may be sent.
const HOST_STACK_SIZE: usize = 32 << 20;

/// What the main thread shares with the task that handles signals.
#[derive(Default)]
pub struct Running {
    pub runs: BTreeMap<usize, Run>,
    /// Those that outlast the rounds of a watch, by the name and the folder of their stack.
    pub plugins: BTreeMap<(String, PathBuf), Plugins>,
    /// Once it is set, that task ends the process, and no run is added.
    pub is_interrupted: bool,
    started: usize,
}

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Runner {
    inputs: Inputs,
    /// Never dropped: the process ends sooner than a million nodes are freed.
    lasting: &'static Lasting,
    pub threads: usize,
    /// Set during each round of `--watch`.
    pub watch: Option<RefCell<Watch>>,
}

struct Lasting {
    engine: Engine,
    runtime: Handle,
    running: Arc<Mutex<Running>>,
}

/// Signals, progress and plugins' sockets need one thread. It is ours because tokio panics if the system
/// refuses it one.
fn start_runtime() -> std::io::Result<Handle> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let (handle, thread) = (runtime.handle().clone(), std::thread::Builder::new().name("nigari-host".into()));
    thread.stack_size(HOST_STACK_SIZE).spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}

impl Runner {
    pub fn new(inputs: Inputs, timeline: Option<Timeline>) -> Result<Runner, Failure> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = inputs.threads().unwrap_or_else(cores);
        let runtime = start_runtime().map_err(because(Code::CannotStartThreads))?;
        let running = Arc::default();
        interrupt::watch(&runtime, Arc::clone(&running), timeline)
            .map_err(because(Code::CannotHandleSignals))?;
        let engine = Engine::with_threads(threads).map_err(because(Code::CannotStartThreads))?;
        Ok(Runner {
            inputs,
            lasting: Box::leak(Box::new(Lasting { engine, runtime, running })),
            threads,
            watch: None,
        })
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub fn inputs_mut(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    pub fn engine(&self) -> &Engine {
        &self.lasting.engine
    }

    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let result = self.lasting.runtime.block_on(future);
        drop(self.running());
        result
    }

    pub fn confinement(&self) -> Option<&ConfinedFiles> {
        self.inputs.confinement.as_ref()
    }

    pub fn start(&self, stack: &Stack, phase: Phase) -> Result<Run, Failure> {
        let Some(watch) = &self.watch else { return self.start_with(stack, |options| options.phase(phase)) };
        let options = || self.inputs.options(stack).map(|(options, plugins)| (options.phase(phase), plugins));
        let mut run = self.enter(stack, |engine| {
            watch.borrow_mut().start(engine, stack, self.inputs.own_files(stack), options)
        })?;
        if let Some(plugins) = run.plugins.take() {
            let mut running = self.running();
            running.runs.insert(run.number, run.clone());
            running.plugins.insert((stack.name.clone(), stack.directory.clone()), plugins);
        }
        Ok(run)
    }

    /// Starts on the working directory, for questions about parts of it, and gives the errors that bear on all.
    pub fn start_questions(&self) -> Result<(Run, Vec<Diagnostic>), Failure> {
        let run = self.start_with(&Stack::of(Path::new(".")), |options| options.allow_empty(true))?;
        // Where this has no answer, no question has, and that one says why.
        let errors = self.wait(&run, run.evaluation.loading_errors(), Instant::now()).unwrap_or_default();
        Ok((run, errors))
    }

    fn start_with(&self, stack: &Stack, adjust: impl FnOnce(Options) -> Options) -> Result<Run, Failure> {
        let (options, plugins) = self.inputs.options(stack)?;
        self.enter(stack, |engine| Ok((engine.evaluate(adjust(options)), plugins)))
    }

    /// Starts one side of a diff.
    pub fn start_side(
        &self,
        (stack, side): (&Stack, Side),
        files: Arc<dyn Files>,
        mounted: Option<&Mounted>,
    ) -> Result<Run, Failure> {
        let (options, plugins) = self.inputs.options_of_side(stack, files, mounted)?;
        let start = |engine: &Engine| match &self.watch {
            Some(watch) => {
                watch.borrow_mut().update_side(engine, (stack, side), self.inputs.own_files(stack), options)
            }
            None => engine.evaluate(options),
        };
        self.enter(stack, |engine| Ok((start(engine), plugins)))
    }

    /// Has work of several steps go on while this thread waits for something else.
    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Pending<T> {
        let task = self.lasting.runtime.spawn(work);
        pending(async { task.await.map_err(|_| Error::Cancelled) })
    }

    /// Starts an evaluation where a signal finds it.
    fn enter(
        &self,
        stack: &Stack,
        start: impl FnOnce(&Engine) -> Result<(Evaluation, Option<Plugins>), Failure>,
    ) -> Result<Run, Failure> {
        let _runtime = self.lasting.runtime.enter();
        let mut running = self.running();
        let (evaluation, plugins) = start(&self.lasting.engine)?;
        let run = Run { directory: stack.directory.clone(), evaluation, plugins, number: running.started };
        running.started += 1;
        running.runs.insert(run.number, run.clone());
        Ok(run)
    }

    /// Blocks until the answer is there. A progress bar shows once half a second has passed since `since`.
    pub fn wait<T>(&self, run: &Run, question: Pending<T>, since: Instant) -> Result<T, Error> {
        let fetcher = self.inputs.remote_modules.as_ref().map(|modules| &modules.fetcher);
        let question = self.unless_edited(&run.evaluation, question);
        let answer = self.lasting.runtime.block_on(progress::shown_during(question, run, fetcher, since));
        drop(self.running());
        answer
    }

    /// All of one root module. Like its evaluation, the plan is left for the end of the process to free.
    pub fn plan(&self, directory: &Path, phase: Phase) -> Result<&'static Plan, Failure> {
        let run = self.start(&Stack::of(directory), phase)?;
        let plan = self.wait(&run, run.evaluation.plan(), Instant::now())?;
        Ok(Box::leak(Box::new(plan)))
    }

    /// Why a question about one part of a configuration has no answer.
    pub fn diagnose(&self, run: &Run, error: Error) -> Vec<Diagnostic> {
        let plan = (error == Error::Abandoned).then(|| self.wait(run, run.evaluation.plan(), Instant::now()));
        match plan {
            Some(Ok(plan)) if plan.has_errors() => plan.diagnostics().to_vec(),
            _ => Failure::from(error).into(),
        }
    }

    /// Frees a run, to make room for others.
    pub fn finish(&self, run: Run) {
        self.lasting.runtime.block_on(run.shut_down_plugins());
        self.running().runs.remove(&run.number);
    }

    pub fn finish_all(&self) {
        let runs: Vec<Run> = self.running().runs.values().cloned().collect();
        runs.into_iter().for_each(|run| self.finish(run));
    }

    /// After a signal it never returns, so that nothing is printed about a run that was cut short.
    fn running(&self) -> MutexGuard<'_, Running> {
        let running = lock(&self.lasting.running);
        if running.is_interrupted {
            drop(running);
            loop {
                std::thread::park();
            }
        }
        running
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let runs: Vec<Run> = self.running().runs.values().cloned().collect();
        for run in runs {
            self.lasting.runtime.block_on(run.shut_down_plugins());
        }
        let kept = std::mem::take(&mut self.running().plugins);
        kept.values().for_each(|plugins| self.lasting.runtime.block_on(plugins.shut_down()));
        drop(self.running());
    }
}
