//! What the threads of one evaluation share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use nigari_host::internal::{DynGlue, DynProviders, progress};
use nigari_host::{Error, Progress};
use nigari_model::{Configuration, Environment, Limit, Problem, ResourceAddress, Sources};
use rustc_hash::FxHashSet;

use crate::host::Host;
use crate::loaded::Loaded;
use crate::lock;
use crate::placement::Placement;
use crate::pool::Pool;
use crate::protocol::Letter;
use crate::registry::{NodeKey, Registry};
use crate::shard::Shard;
use crate::supervisor::Report;

/// What the host gives an evaluation.
pub struct Setup {
    pub environment: Arc<Environment>,
    pub glue: Option<Arc<dyn DynGlue>>,
    pub providers: Option<Arc<dyn DynProviders>>,
    pub concurrency: usize,
    /// Where the host's futures run.
    pub runtime: tokio::runtime::Handle,
}

/// In `Run::activity`, the unit of host calls. Busy threads and batches on their way count below it.
const HOST_CALL: u64 = 1 << 32;

/// Actors are dropped this many at a time, so that other evaluations on the thread go on.
const DROPPED_AT_ONCE: usize = 64;

pub struct Run {
    pub environment: Arc<Environment>,
    pub host: Host,
    pub registry: Registry,
    /// The thread of the supervisor, and of all that is too small to be worth spreading.
    pub home: u32,
    /// In apply, the resource instances that have failed.
    pub failures: Mutex<FxHashSet<ResourceAddress>>,
    pool: Arc<Pool>,
    number: usize,
    loaded: OnceLock<Arc<Loaded>>,
    /// What was asked before the configuration was loaded.
    early: Mutex<Vec<Action>>,
    ending: OnceLock<Ending>,
    /// One word, so that "nothing is going on" is read at one instant.
    activity: AtomicU64,
    has_new_waits: AtomicBool,
    nodes: AtomicUsize,
    instances: AtomicUsize,
    counts: Box<[[AtomicUsize; 3]]>,
}

type Action = Box<dyn FnOnce(&Arc<Run>, &Arc<Loaded>) + Send>;

/// Why an evaluation answers no more questions.
pub enum Ending {
    Cancelled,
    /// With all that its plan will hold.
    Abandoned(Vec<Problem>, Sources),
}

impl Run {
    pub fn new(pool: Arc<Pool>, number: usize, setup: Setup) -> Run {
        let threads = pool.workers().len();
        Run {
            environment: setup.environment.clone(),
            host: Host::new(setup),
            registry: Registry::new(threads),
            home: (number % threads) as u32,
            failures: Mutex::default(),
            pool,
            number,
            loaded: OnceLock::new(),
            early: Mutex::default(),
            ending: OnceLock::new(),
            activity: AtomicU64::new(0),
            has_new_waits: AtomicBool::new(false),
            nodes: AtomicUsize::new(0),
            instances: AtomicUsize::new(0),
            counts: (0..threads).map(|_| Default::default()).collect(),
        }
    }

    pub fn load(self: Arc<Run>, load: impl FnOnce() -> Configuration) {
        if self.ending().is_some() {
            return;
        }
        let Ok(mut configuration) = catch_unwind(AssertUnwindSafe(load)) else {
            let detail = "Loading the configuration made nigari, or code that its host supplied, panic.";
            return self
                .end(Ending::Abandoned(vec![Problem::error("Internal error", detail)], Sources::default()));
        };
        let Some(root) = configuration.root.take() else {
            return self.end(Ending::Abandoned(configuration.problems, configuration.sources));
        };
        let Some(loaded) = Loaded::new(&self, root, configuration) else { return };
        let loaded = self.loaded.get_or_init(|| Arc::new(loaded));
        let early = std::mem::take(&mut *lock(&self.early));
        early.into_iter().for_each(|action| action(&self, loaded));
    }

    /// Runs `action` once the configuration is loaded, or drops it if the evaluation ends first.
    pub fn when_loaded(self: &Arc<Run>, action: impl FnOnce(&Arc<Run>, &Arc<Loaded>) + Send + 'static) {
        let mut early = lock(&self.early);
        match (self.ending(), self.loaded.get()) {
            (Some(_), _) => {}
            (None, None) => early.push(Box::new(action)),
            (None, Some(loaded)) => {
                drop(early);
                action(self, loaded);
            }
        }
    }

    pub fn loaded(&self) -> &Arc<Loaded> {
        // Nodes and the supervisor exist only after loading, so this never waits.
        self.loaded.wait()
    }

    pub fn placement(&self) -> Placement {
        self.pool.placement
    }

    pub fn threads(&self) -> u32 {
        self.counts.len() as u32
    }

    /// Runs `job` on a thread, or drops it if the evaluation has ended.
    pub fn on_thread(self: &Arc<Run>, thread: u32, job: impl FnOnce(&Shard) + Send + 'static) {
        let run = self.clone();
        self.pool.workers()[thread as usize].submit(move |shards| match run.ending() {
            None => job(shards.entry(run.number).or_insert_with(|| Shard::new(run.clone(), thread))),
            // A node may have been added since the thread was cleared.
            Some(_) => run.clear(thread),
        });
    }

    pub fn post(self: &Arc<Run>, thread: u32, letters: Vec<(NodeKey, Letter)>) {
        self.activity.fetch_add(1, SeqCst);
        self.on_thread(thread, move |shard| shard.receive(letters));
    }

    pub fn tell_supervisor(self: &Arc<Run>, report: Report) {
        self.on_thread(self.home, move |shard| shard.supervisor().do_send(report));
    }

    pub fn end_activity(self: &Arc<Run>) {
        if (self.activity.fetch_sub(1, SeqCst) - 1).is_multiple_of(HOST_CALL) {
            self.tell_supervisor(Report::Idle);
        }
    }

    pub fn begin_host_call(&self) {
        self.activity.fetch_add(HOST_CALL, SeqCst);
    }

    /// Comes after the call's answer has been posted.
    pub fn end_host_call(self: &Arc<Run>) {
        if self.activity.fetch_sub(HOST_CALL, SeqCst) == HOST_CALL {
            self.tell_supervisor(Report::Idle);
        }
    }

    /// Whether no letter is anywhere, and no call to the host is pending.
    pub fn is_still(&self) -> bool {
        self.activity.load(SeqCst) == 0
    }

    pub fn note_new_waits(&self) {
        self.has_new_waits.store(true, SeqCst);
    }

    pub fn take_new_waits(&self) -> bool {
        self.has_new_waits.swap(false, SeqCst)
    }

    /// Counts nodes that are about to be added. Past the limit it abandons the evaluation instead.
    pub fn reserve(self: &Arc<Run>, nodes: usize, instances: usize) -> bool {
        let limits = &self.environment.limits;
        let fits = (self.nodes.fetch_add(nodes, Relaxed) + nodes) as u64 <= limits.get(Limit::Nodes);
        if fits {
            self.instances.fetch_add(instances, Relaxed);
        } else {
            // No place is named, since which block comes last depends on the scheduling.
            self.end(Ending::Abandoned(
                vec![limits.exceeded(Limit::Nodes, "The configuration")],
                Sources::default(),
            ));
        }
        fits
    }

    /// Whether it has so many nodes that it may well pass the limit.
    pub fn is_large(&self) -> bool {
        self.nodes.load(Relaxed) as u64 > self.environment.limits.get(Limit::Nodes) / 8
    }

    pub fn publish(&self, thread: u32, counts: [usize; 3]) {
        self.counts[thread as usize]
            .iter()
            .zip(counts)
            .for_each(|(shared, count)| shared.store(count, Relaxed));
    }

    pub fn progress(&self) -> Progress {
        let sum = |which: usize| self.counts.iter().map(|counts| counts[which].load(Relaxed)).sum();
        progress([self.instances.load(Relaxed), sum(0), sum(1), sum(2)])
    }

    pub fn count_actors(&self, thread: u32, change: isize) {
        self.pool.workers()[thread as usize].live_actors.fetch_add(change as usize, Relaxed);
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.get()
    }

    /// What a question gets if it is dropped unanswered.
    pub fn error(&self) -> Error {
        if let Some(Ending::Abandoned(..)) = self.ending() { Error::Abandoned } else { Error::Cancelled }
    }

    /// Drops all questions and host calls, and stops every actor.
    pub fn end(self: &Arc<Run>, ending: Ending) {
        if self.ending.set(ending).is_err() {
            return;
        }
        drop(std::mem::take(&mut *lock(&self.early)));
        self.cancel_host_calls();
        for (thread, worker) in self.pool.workers().iter().enumerate() {
            let run = self.clone();
            worker.submit(move |shards| {
                shards.remove(&run.number).inspect(|shard| shard.stop());
                run.clear(thread as u32);
            });
        }
    }

    fn clear(&self, thread: u32) {
        let slots = self.registry.with(thread, std::mem::take);
        actix::spawn(async move {
            for (dropped, _) in slots.into_iter().enumerate() {
                if dropped % DROPPED_AT_ONCE == DROPPED_AT_ONCE - 1 {
                    tokio::task::yield_now().await;
                }
            }
        });
    }
}
