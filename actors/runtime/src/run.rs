//! What the threads that run one program share.

use std::any::Any;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, MutexGuard};

use futures_util::future::try_join_all;
use tokio::sync::oneshot;

use crate::groups::{Groups, Role};
use crate::letter::{Batch, Letter};
use crate::shard::Shard;
use crate::supervisor::{self, Report};
use crate::{Group, Memo, NodeId, Nodes, OpenRequest, Pool, Program, Question, Records, Shape, lock};

/// In `Run::activity`, the unit of calls. Busy threads and batches on their way count below it.
const CALL: u64 = 1 << 32;

/// One program, with all its nodes. Its actors hold it, so it lasts until [`Run::stop`].
pub struct Run<P: Program> {
    program: P,
    pub(crate) groups: Groups<P::Protocol>,
    pub(crate) pool: Arc<Pool>,
    memo: Option<Arc<Memo<P>>>,
    number: usize,
    /// One word, so that "nothing is going on" is read at one instant.
    activity: AtomicU64,
    has_new_waits: AtomicBool,
    is_checking: AtomicBool,
    is_stopped: AtomicBool,
    threads: Box<[Thread]>,
}

#[repr(align(128))]
#[derive(Default)]
struct Thread {
    /// Only a thread that has been sent something is visited, so a small run starts no other.
    is_used: AtomicBool,
    counts: [AtomicUsize; 3],
}

#[derive(Clone, Copy)]
pub struct Counts {
    pub finished: usize,
    pub messages: usize,
    pub passes: usize,
}

impl<P: Program> Deref for Run<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.program
    }
}

impl<P: Program> Run<P> {
    pub fn new(pool: Arc<Pool>, program: P) -> Arc<Run<P>> {
        Run::with_memo(pool, program, None)
    }

    /// A run that takes from a memo what still holds, and leaves its own results there.
    /// The memo's run before this one must have been stopped.
    pub fn with_memo(pool: Arc<Pool>, program: P, memo: Option<Arc<Memo<P>>>) -> Arc<Run<P>> {
        let (number, placement) = pool.admit();
        let groups = match &memo {
            Some(memo) => Groups::new(memo.placement, memo.table.clone()),
            None => Groups::new(placement, Arc::default()),
        };
        Arc::new(Run {
            program,
            groups,
            memo,
            threads: (0..pool.threads()).map(|_| Thread::default()).collect(),
            pool,
            number,
            activity: AtomicU64::new(0),
            has_new_waits: AtomicBool::new(false),
            is_checking: AtomicBool::new(false),
            is_stopped: AtomicBool::new(false),
        })
    }

    /// Adds the nodes from which all others are reached.
    pub fn add(&self, shape: Shape, describe: impl FnOnce(Nodes) -> Group<P>) -> Arc<Group<P>> {
        self.groups.add(shape, self.home(), Role::Lasting, describe).group
    }

    /// Starts a node that answers one question and is then forgotten. Only its effects can be seen.
    ///
    /// The calls of the node `on_behalf_of` are taken to be waiting for it, so it can be part of a cycle.
    pub fn visit(self: &Arc<Self>, group: Group<P>, question: Question<P>, on_behalf_of: Option<NodeId>) {
        let node =
            self.groups.add(Shape::ONE, self.home(), Role::Visitor { on_behalf_of }, |_| group).nodes.at(0);
        self.post(node.thread, Batch::of(vec![(node, Letter::Ask(question, None))]));
    }

    pub fn group(&self, node: NodeId) -> Option<Arc<Group<P>>> {
        self.groups.get(node.group).map(|entry| entry.group)
    }

    /// Checks these nodes and all that any answer has named, and waits until nothing is left to do.
    /// `None` if the run stops first, as for all that is awaited here.
    pub async fn check_all(self: &Arc<Self>, nodes: Nodes) -> Option<()> {
        self.check(nodes).await?;
        self.records().iter_mut().for_each(|records| records.settle(self.is_still()));
        Some(())
    }

    /// The same for a program whose answers name nothing to check, so that most nodes may not be needed.
    pub async fn check_only(self: &Arc<Self>, nodes: Nodes) -> Option<()> {
        self.check(nodes).await?;
        self.records().iter_mut().for_each(|records| records.set_aside());
        Some(())
    }

    async fn check(self: &Arc<Self>, nodes: Nodes) -> Option<()> {
        self.is_checking.store(true, SeqCst);
        self.used_threads().for_each(|thread| self.post(thread, Batch::default()));
        self.start_checks(nodes);
        let (sender, settled) = oneshot::channel();
        self.tell_supervisor(Report::AwaitsSettling(sender));
        settled.await.ok()
    }

    /// With a memo, what has been checked before is asked only if it is outdated. The records stay locked until
    /// that is posted, so that no other caller finds nothing left to do.
    fn start_checks(self: &Arc<Self>, nodes: Nodes) {
        let mut records = self.records();
        let mut batches = Vec::from_iter(self.threads.iter().map(|_| Batch::default()));
        if records.as_mut().is_none_or(|records| records.add_root(nodes)) {
            nodes.threads().for_each(|thread| batches[thread as usize].checks.push(nodes));
        }
        for (node, question) in records.iter_mut().flat_map(|records| records.take_due()) {
            batches[node.thread as usize].letters.push((node, Letter::Ask(question, None)));
        }
        for (thread, batch) in (0..).zip(batches).filter(|(_, batch)| !batch.is_empty()) {
            self.post(thread, batch);
        }
    }

    /// Those of its memo, until it stops. So a run changes nothing there once the next one has begun.
    pub fn records(&self) -> Option<MutexGuard<'_, Records<P>>> {
        Some(lock(&self.memo.as_ref()?.records)).filter(|_| !self.is_stopped())
    }

    pub(crate) fn has_memo(&self) -> bool {
        self.memo.is_some()
    }

    /// Something from each thread's log.
    pub async fn logs<T: Send + 'static>(self: &Arc<Self>, read: fn(&mut P::Log) -> T) -> Option<Vec<T>> {
        self.on_each_thread(move |shard| read(&mut shard.log.borrow_mut())).await
    }

    pub async fn open_requests(self: &Arc<Self>) -> Option<Vec<OpenRequest<P::Protocol>>> {
        supervisor::open_requests(self).await
    }

    /// Runs a future beside the supervisor, whether or not anyone waits for it.
    pub fn spawn(self: &Arc<Self>, future: impl Future<Output = ()> + Send + 'static) {
        self.on_thread(self.home(), |_| drop(actix::spawn(future)));
    }

    pub fn counts(&self) -> Counts {
        let sum = |which: usize| self.threads.iter().map(|thread| thread.counts[which].load(Relaxed)).sum();
        Counts { finished: sum(0), messages: sum(1), passes: sum(2) }
    }

    /// Drops every node and every open request.
    pub fn stop(self: &Arc<Self>) {
        self.is_stopped.store(true, SeqCst);
        let (groups, number) = (self.groups.close(self.has_memo()), self.number);
        self.pool.submit(self.used_threads().next().unwrap_or(0), move |_| drop(groups));
        for thread in self.used_threads() {
            self.pool.submit(thread, move |shards| {
                shards.remove(&(number, thread)).and_then(own_shard::<P>).inspect(|shard| shard.stop());
            });
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.is_stopped.load(SeqCst)
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.is_checking.load(SeqCst)
    }

    fn home(&self) -> u32 {
        self.groups.placement.home.into()
    }

    fn used_threads(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.threads).filter(|(_, thread)| thread.is_used.load(SeqCst)).map(|(number, _)| number)
    }

    /// Runs `job` on a thread, or drops it if the run has stopped.
    fn on_thread(self: &Arc<Self>, thread: u32, job: impl FnOnce(&Rc<Shard<P>>) + Send + 'static) {
        let run = self.clone();
        self.threads[thread as usize].is_used.store(true, SeqCst);
        self.pool.submit(thread, move |shards| {
            if !run.is_stopped() {
                let shard =
                    shards.entry((run.number, thread)).or_insert_with(|| Rc::new(Shard::new(run, thread)));
                own_shard(shard.clone()).inspect(job);
            }
        });
    }

    pub(crate) async fn on_each_thread<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl Fn(&Shard<P>) -> T + Clone + Send + 'static,
    ) -> Option<Vec<T>> {
        let results = self.used_threads().map(|thread| {
            let ((sender, receiver), job) = (oneshot::channel(), job.clone());
            self.on_thread(thread, move |shard| _ = sender.send(job(shard)));
            receiver
        });
        let results: Vec<_> = results.collect();
        try_join_all(results).await.ok().filter(|_| !self.is_stopped())
    }

    pub(crate) fn post(self: &Arc<Self>, thread: u32, batch: Batch<P::Protocol>) {
        self.activity.fetch_add(1, SeqCst);
        self.on_thread(thread, move |shard| shard.receive(batch));
    }

    fn tell_supervisor(self: &Arc<Self>, report: Report) {
        self.on_thread(self.home(), move |shard| shard.supervisor().do_send(report));
    }

    pub(crate) fn end_activity(self: &Arc<Self>) {
        if (self.activity.fetch_sub(1, SeqCst) - 1).is_multiple_of(CALL) {
            self.tell_supervisor(Report::Idle);
        }
    }

    pub(crate) fn begin_call(&self) {
        self.activity.fetch_add(CALL, SeqCst);
    }

    /// Comes after the call's answer has been posted.
    pub(crate) fn end_call(self: &Arc<Self>) {
        if self.activity.fetch_sub(CALL, SeqCst) == CALL {
            self.tell_supervisor(Report::Idle);
        }
    }

    /// Whether no letter is anywhere, and no call is pending.
    pub(crate) fn is_still(&self) -> bool {
        self.activity.load(SeqCst) == 0
    }

    pub(crate) fn note_new_waits(&self) {
        self.has_new_waits.store(true, SeqCst);
    }

    pub(crate) fn take_new_waits(&self) -> bool {
        self.has_new_waits.swap(false, SeqCst)
    }

    pub(crate) fn publish(&self, thread: u32, Counts { finished, messages, passes }: Counts) {
        for (shared, count) in self.threads[thread as usize].counts.iter().zip([finished, messages, passes]) {
            shared.store(count, Relaxed);
        }
    }
}

fn own_shard<P: Program>(shard: Rc<dyn Any>) -> Option<Rc<Shard<P>>> {
    shard.downcast().ok()
}
