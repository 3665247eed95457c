//! The threads that actors run on.

use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nigari_host::Evaluation;
use nigari_model::Configuration;
use rustc_hash::FxHashMap;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::mpsc;

use crate::placement::Placement;
use crate::questions::Handle as Questions;
use crate::run::{Run, Setup};
use crate::shard::Shard;

/// Room for the deepest nesting that a host may allow. Only what is used takes memory.
const STACK_SIZE: usize = 128 << 20;

/// How many configurations are loaded at once. A loading thread may be waiting for the host.
const LOADING_THREADS: usize = 32;

type Job = Box<dyn FnOnce(&mut Shards) + Send>;

/// One thread's part of each evaluation, by the evaluation's number.
pub(crate) type Shards = FxHashMap<usize, Rc<Shard>>;

pub struct Pool {
    pub(crate) placement: Placement,
    workers: Vec<Worker>,
    /// Loads configurations, and runs the futures of hosts that have no runtime. `None` only while dropping.
    runtime: Option<Runtime>,
    handle: Handle,
    started: AtomicUsize,
}

/// Aligned so that no two threads count on one cache line.
#[repr(align(128))]
pub(crate) struct Worker {
    jobs: mpsc::UnboundedSender<Job>,
    pub live_actors: AtomicUsize,
}

impl Pool {
    pub fn new(threads: usize) -> io::Result<Pool> {
        let workers = (0..threads).map(Worker::start).collect::<io::Result<_>>()?;
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads.min(4))
            .max_blocking_threads(LOADING_THREADS)
            .thread_name("nigari-host")
            .thread_stack_size(STACK_SIZE)
            .enable_all()
            .build()?;
        Ok(Pool {
            placement: Placement::new(threads as u32),
            workers,
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            started: AtomicUsize::new(0),
        })
    }

    /// Spreads even the smallest block over the threads, which is slow but tries the protocol hard.
    pub fn spreading_everything(mut self) -> Pool {
        self.placement.least_per_thread = 1;
        self
    }

    /// Starts an evaluation of what `load` gives. `load` runs on a thread that may block.
    pub fn start(
        self: &Arc<Pool>,
        setup: Setup,
        load: impl FnOnce() -> Configuration + Send + 'static,
    ) -> Evaluation {
        let run = Arc::new(Run::new(self.clone(), self.started.fetch_add(1, Relaxed), setup));
        let loading = run.clone();
        self.handle.spawn_blocking(move || loading.load(load));
        Questions::owner(run)
    }

    pub fn runtime(&self) -> Handle {
        self.handle.clone()
    }

    pub fn live_actors(&self) -> usize {
        self.workers.iter().map(|worker| worker.live_actors.load(Relaxed)).sum()
    }

    pub(crate) fn workers(&self) -> &[Worker] {
        &self.workers
    }
}

// The last owner may be a task, and a runtime must not be waited for from one.
impl Drop for Pool {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Worker {
    /// An `Arbiter` has a small fixed stack, so each thread gets a `System` of its own instead.
    fn start(number: usize) -> io::Result<Worker> {
        let (jobs, mut inbox) = mpsc::unbounded_channel::<Job>();
        let runtime = Builder::new_current_thread().enable_time().build()?;
        let thread = std::thread::Builder::new().name(format!("nigari-{number}")).stack_size(STACK_SIZE);
        thread.spawn(move || {
            actix::System::with_tokio_rt(move || runtime).block_on(async {
                let mut shards = Shards::default();
                while let Some(job) = inbox.recv().await {
                    job(&mut shards);
                }
            });
        })?;
        Ok(Worker { jobs, live_actors: AtomicUsize::new(0) })
    }

    pub fn submit(&self, job: impl FnOnce(&mut Shards) + Send + 'static) {
        // The thread outlives every sender, so this fails only while the process ends.
        _ = self.jobs.send(Box::new(job));
    }
}
