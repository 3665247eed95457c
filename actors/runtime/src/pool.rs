//! The threads that actors run on.

use std::any::Any;
use std::io;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use tokio::runtime::Builder;
use tokio::sync::mpsc;

use crate::placement::Placement;

/// Room for the deepest nesting that a host may allow. Only what is used takes memory.
pub const STACK_SIZE: usize = 128 << 20;

const STRIPE: usize = 2048;

type Job = Box<dyn FnOnce(&mut Shards) + Send>;
type Jobs = mpsc::UnboundedSender<Job>;

/// The shards on one thread, by their run's number and their own.
pub(crate) type Shards = FxHashMap<(usize, u32), Rc<dyn Any>>;

/// Threads that any number of runs share. All but the first start with their first job, and end with the pool.
pub struct Pool {
    first: Jobs,
    workers: Box<[Worker]>,
    stripe: usize,
    runs: AtomicUsize,
}

/// Aligned so that no two threads count on one cache line.
#[repr(align(128))]
#[derive(Default)]
struct Worker {
    jobs: OnceLock<Jobs>,
    live_actors: AtomicUsize,
}

impl Pool {
    pub fn new(threads: u16) -> io::Result<Pool> {
        let workers = (0..threads.max(1)).map(|_| Worker::default()).collect();
        Ok(Pool { first: start(0)?, workers, stripe: STRIPE, runs: AtomicUsize::new(0) })
    }

    /// Spreads even the smallest group over the threads, which is slow but tries the protocol hard.
    pub fn spreading_everything(self) -> Pool {
        Pool { stripe: 1, ..self }
    }

    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    pub fn live_actors(&self) -> usize {
        self.workers.iter().map(|worker| worker.live_actors.load(Relaxed)).sum()
    }

    /// A number for a new run, and where its nodes go. Runs take the threads in turn as their home.
    pub(crate) fn admit(&self) -> (usize, Placement) {
        let (number, threads) = (self.runs.fetch_add(1, Relaxed), self.threads());
        (number, Placement { threads: threads as u16, home: (number % threads) as u16, stripe: self.stripe })
    }

    /// The first thread does the work of one that cannot start. No result depends on where it is done.
    pub(crate) fn submit(&self, thread: u32, job: impl FnOnce(&mut Shards) + Send + 'static) {
        let own = || (thread > 0).then(|| start(thread).ok()).flatten().unwrap_or_else(|| self.first.clone());
        // A thread outlives its senders, so this fails only while the process ends.
        _ = self.workers[thread as usize].jobs.get_or_init(own).send(Box::new(job));
    }

    pub(crate) fn count_actors(&self, thread: u32, change: isize) {
        self.workers[thread as usize].live_actors.fetch_add(change as usize, Relaxed);
    }
}

/// An `Arbiter` has a small fixed stack, so each thread gets a `System` of its own instead.
fn start(number: u32) -> io::Result<Jobs> {
    let (jobs, mut inbox) = mpsc::unbounded_channel::<Job>();
    let runtime = Unstarted(Some(Builder::new_current_thread().enable_time().build()?));
    let thread = std::thread::Builder::new().name(format!("nigari-{number}")).stack_size(STACK_SIZE);
    thread.spawn(move || {
        let Some(runtime) = { runtime }.0.take() else { return };
        actix::System::with_tokio_rt(move || runtime).block_on(async {
            let mut shards = Shards::default();
            while let Some(job) = inbox.recv().await {
                job(&mut shards);
            }
        });
    })?;
    Ok(jobs)
}

/// A runtime whose thread may fail to start. Dropping a bare one inside a task is a panic.
struct Unstarted(Option<tokio::runtime::Runtime>);

impl Drop for Unstarted {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
