//! The threads of an engine: for actors, for loading, and for hosts that have no runtime.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use nigari_host::Evaluation;
use nigari_model::{Code, Configuration, Problem};
use nigari_runtime::{Memo, Pool, STACK_SIZE, lock};
use tokio::runtime::{Builder, Handle, Runtime};

use crate::asking::Handle as Questions;
use crate::session::{self, Session};
use crate::{Live, Resumed, Run, Setup};

/// How many configurations are loaded at once. A loading thread may be waiting for the host.
const LOADING_THREADS: usize = 32;

/// A host walks values, which nest less deeply than their evaluation does.
const HOST_STACK_SIZE: usize = 32 << 20;

/// Each kind is started when it is first needed, but for one thread for actors.
pub struct Threads {
    pool: Arc<Pool>,
    loading: Arc<Mutex<Loading>>,
    spare: Arc<SpareRuntime>,
}

/// Loading blocks on the host, so it has threads of its own: on tokio's blocking pool it could take every
/// thread that the host needs in order to answer.
#[derive(Default)]
struct Loading {
    queue: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
}

impl Threads {
    pub fn new(threads: u16) -> io::Result<Threads> {
        Pool::new(threads).map(Threads::over)
    }

    pub fn over(pool: Pool) -> Threads {
        let spare = Arc::new(SpareRuntime { threads: pool.threads().min(4), runtime: Mutex::default() });
        Threads { pool: Arc::new(pool), loading: Arc::default(), spare }
    }

    /// The runtime that this is called from, or else the engine's.
    pub fn host_runtime(&self) -> HostRuntime {
        HostRuntime { own: Handle::try_current().ok(), spare: self.spare.clone() }
    }

    /// Starts an evaluation of what `load` gives. `load` runs on a thread that may block.
    pub fn start(&self, setup: Setup, load: impl FnOnce() -> Configuration + Send + 'static) -> Evaluation {
        self.start_apart(setup, load).evaluation
    }

    /// The same, for a workspace that needs a fresh evaluation.
    pub fn start_apart(
        &self,
        setup: Setup,
        load: impl FnOnce() -> Configuration + Send + 'static,
    ) -> Resumed {
        let run = Run::new(self.pool.clone(), Session::new(setup, None));
        Resumed { evaluation: self.launch(run.clone(), load), run }
    }

    /// What a new workspace keeps.
    pub fn live(&self) -> Live {
        Live { memo: Memo::new(&self.pool), last: None, last_words: None, basis: Arc::default() }
    }

    /// Cancels a workspace's evaluation, and starts its next. `afresh` starts the same one outside it.
    pub fn resume(
        &self,
        live: &mut Live,
        setup: Setup,
        load: impl FnOnce() -> Configuration + Send + 'static,
        afresh: impl Fn() -> Resumed + Send + Sync + 'static,
    ) -> Resumed {
        live.cancel();
        let session = Session::new(setup, Some(live.succession(Box::new(afresh))));
        let run = Run::with_memo(self.pool.clone(), session, Some(live.memo.clone()));
        live.last.insert(Resumed { evaluation: self.launch(run.clone(), load), run }).clone()
    }

    fn launch(&self, run: Arc<Run>, load: impl FnOnce() -> Configuration + Send + 'static) -> Evaluation {
        let loaded = run.clone();
        if let Err(error) = self.load(Box::new(move || session::load(&loaded, load))) {
            let detail = format!("The system would not start a thread to load the configuration: {error}.");
            session::abandon(&run, Problem::error(Code::NoThreadAvailable, detail));
        }
        Questions::owner(run)
    }

    pub fn live_actors(&self) -> usize {
        self.pool.live_actors()
    }

    fn load(&self, job: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        let (mut loading, shared) = (lock(&self.loading), self.loading.clone());
        if loading.threads < LOADING_THREADS {
            let thread = std::thread::Builder::new().name("nigari-load".into()).stack_size(STACK_SIZE);
            match thread.spawn(move || std::iter::from_fn(|| lock(&shared).next()).for_each(|job| job())) {
                Ok(_) => loading.threads += 1,
                Err(error) if loading.threads == 0 => return Err(error),
                Err(_) => {}
            }
        }
        loading.queue.push_back(job);
        Ok(())
    }
}

impl Loading {
    /// A thread that gets no job ends.
    fn next(&mut self) -> Option<Box<dyn FnOnce() + Send>> {
        let job = self.queue.pop_front();
        self.threads -= usize::from(job.is_none());
        job
    }
}

/// Where a host's futures run.
#[derive(Clone)]
pub struct HostRuntime {
    own: Option<Handle>,
    spare: Arc<SpareRuntime>,
}

struct SpareRuntime {
    threads: usize,
    runtime: Mutex<Option<Runtime>>,
}

impl HostRuntime {
    pub fn handle(&self) -> io::Result<Handle> {
        if let Some(own) = &self.own {
            return Ok(own.clone());
        }
        let mut spare = lock(&self.spare.runtime);
        if let Some(runtime) = &*spare {
            return Ok(runtime.handle().clone());
        }
        let mut builder = Builder::new_multi_thread();
        builder
            .worker_threads(self.spare.threads)
            .thread_name("nigari-host")
            .thread_stack_size(HOST_STACK_SIZE);
        // tokio has no other way to say that the system refused a thread.
        let built = catch_unwind(AssertUnwindSafe(|| builder.enable_all().build()));
        Ok(spare.insert(built.map_err(|_| io::Error::other("no thread could be started"))??).handle().clone())
    }
}

// The last owner may be a task, and a runtime must not be waited for from one.
impl Drop for SpareRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = lock(&self.runtime).take() {
            runtime.shutdown_background();
        }
    }
}
