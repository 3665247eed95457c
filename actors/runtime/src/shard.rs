//! One thread's part of one run: its actors, its post, its open requests and its log.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use actix::{Actor, Addr};
use slotmap::{SecondaryMap, SlotMap};

use crate::actor::{NodeActor, Request};
use crate::checks::{Checks, Sweep};
use crate::groups::{Entry, GroupKey};
use crate::letter::{Asker, Batch, Letter, RequestKey};
use crate::supervisor::Supervisor;
use crate::{Check, Counts, NodeId, Nodes, Program, Reply, Run};

/// The most letters that a run has in one thread's mailboxes. Others on the thread wait for no more.
const WINDOW: usize = 32;

/// Letters for other threads leave in batches, at the latest after this many have been handled here.
const BATCH: usize = 128;

/// Actors are dropped this many at a time, so that other runs on the thread go on.
const DROPPED_AT_ONCE: usize = 64;

/// The part of a group that lives on this thread.
pub(crate) struct Residents<P: Program> {
    pub entry: Entry<P::Protocol>,
    /// Each is its actor's only address, so the actor stops when it is dropped.
    actors: Box<[Option<Addr<NodeActor<P>>>]>,
}

type AllResidents<P> = SecondaryMap<GroupKey, Residents<P>>;
type Addressed<P> = (NodeId, Letter<<P as Program>::Protocol>);

/// It holds one share of the run's activity exactly while its mailboxes have a letter.
pub(crate) struct Shard<P: Program> {
    pub run: Arc<Run<P>>,
    pub thread: u32,
    pub residents: RefCell<AllResidents<P>>,
    pub requests: RefCell<SlotMap<RequestKey, Request<P::Protocol>>>,
    pub log: RefCell<P::Log>,
    pub passes: Cell<usize>,
    /// Newest first, so that work is finished, while it is in the cache, before more is begun.
    backlog: RefCell<Vec<Addressed<P>>>,
    /// Taken up only when the backlog is empty.
    checks: RefCell<Checks>,
    outboxes: RefCell<Vec<Batch<P::Protocol>>>,
    in_mailboxes: Cell<usize>,
    handled: Cell<usize>,
    has_new_waits: Cell<bool>,
    supervisor: RefCell<OnceCell<Addr<Supervisor<P>>>>,
}

impl<P: Program> Shard<P> {
    pub fn new(run: Arc<Run<P>>, thread: u32) -> Shard<P> {
        Shard {
            outboxes: RefCell::new((0..run.groups.placement.threads).map(|_| Batch::default()).collect()),
            run,
            thread,
            residents: RefCell::default(),
            requests: RefCell::default(),
            log: RefCell::default(),
            passes: Cell::new(0),
            backlog: RefCell::default(),
            checks: RefCell::default(),
            in_mailboxes: Cell::new(0),
            handled: Cell::new(0),
            has_new_waits: Cell::new(false),
            supervisor: RefCell::default(),
        }
    }

    /// Only a handler sends, so the letter is delivered when that ends.
    pub fn send(&self, to: NodeId, letter: Letter<P::Protocol>) {
        if to.thread == self.thread {
            self.backlog.borrow_mut().push((to, letter));
        } else {
            self.outboxes.borrow_mut()[to.thread as usize].letters.push((to, letter));
        }
    }

    pub fn check(&self, nodes: Nodes) {
        for thread in nodes.threads() {
            match thread == self.thread {
                true => self.checks.borrow_mut().add(nodes),
                false => self.outboxes.borrow_mut()[thread as usize].checks.push(nodes),
            }
        }
    }

    /// Sends the asks and makes the calls that a request's last pass added.
    pub fn wait(&self, key: RequestKey, request: &mut Request<P::Protocol>, asked_before: usize) {
        let calls = request.asks.take_unsent_calls();
        let asker = |position| Asker { node: request.node, request: key, position };
        let asks = &request.asks.list;
        request.unanswered = asks.len() - asked_before + calls.len();
        self.has_new_waits.set(self.has_new_waits.get() || asks.len() > asked_before);
        for (position, ask) in asks.iter().enumerate().skip(asked_before).rev() {
            self.send(ask.node, Letter::Ask(ask.question.clone(), Some(asker(position as u32))));
        }
        for (position, call) in calls {
            P::call(&self.run, call, request.node, Reply::new(self.run.clone(), asker(position)));
        }
    }

    /// Takes a batch from outside, and with it the share of the run's activity that the batch held.
    pub fn receive(self: &Rc<Self>, batch: Batch<P::Protocol>) {
        if self.in_mailboxes.get() > 0 {
            self.run.end_activity();
        }
        self.backlog.borrow_mut().extend(batch.letters);
        batch.checks.into_iter().for_each(|nodes| self.checks.borrow_mut().add(nodes));
        self.deliver();
    }

    pub fn handled(self: &Rc<Self>) {
        self.in_mailboxes.set(self.in_mailboxes.get() - 1);
        self.handled.set(self.handled.get() + 1);
        if self.handled.get().is_multiple_of(BATCH) {
            self.flush();
        }
        self.deliver();
    }

    fn deliver(self: &Rc<Self>) {
        let (mut all, mut backlog) = (self.residents.borrow_mut(), self.backlog.borrow_mut());
        while self.in_mailboxes.get() < WINDOW
            && let Some((node, letter)) = backlog.pop().or_else(|| self.next_check(&mut all))
        {
            let Some(residents) = self.residents_of(node.group, &mut all) else { continue };
            let start = || NodeActor::new(node, self.clone()).start();
            residents.actors[residents.entry.nodes.slot(node)].get_or_insert_with(start).do_send(letter);
            self.in_mailboxes.set(self.in_mailboxes.get() + 1);
        }
        if self.in_mailboxes.get() == 0 {
            self.flush();
            if self.has_new_waits.take() && !self.requests.borrow().is_empty() {
                self.run.note_new_waits();
            }
            self.run.end_activity();
        }
    }

    fn next_check(&self, all: &mut AllResidents<P>) -> Option<Addressed<P>> {
        self.run.is_checking().then_some(())?;
        let (mut checks, is_crowded) = (self.checks.borrow_mut(), self.run.is_crowded());
        loop {
            let (node, sweep) = checks.next(is_crowded)?;
            if node.thread != self.thread {
                continue;
            }
            let Some(Residents { entry, actors }) = self.residents_of(node.group, all) else { continue };
            let question = match P::check(&entry.group, node) {
                Some(Check::Branch(question)) if sweep != Sweep::Leaves => question,
                Some(Check::Leaf(question))
                    if sweep != Sweep::Branches && actors[entry.nodes.slot(node)].is_none() =>
                {
                    question
                }
                _ => continue,
            };
            return Some((node, Letter::Ask(question, None)));
        }
    }

    fn residents_of<'a>(&self, key: GroupKey, all: &'a mut AllResidents<P>) -> Option<&'a mut Residents<P>> {
        if !all.contains_key(key) {
            let entry = self.run.groups.get(key)?;
            all.insert(key, Residents { actors: vec![None; entry.nodes.slots()].into(), entry });
        }
        all.get_mut(key)
    }

    fn flush(&self) {
        for (thread, outbox) in (0..).zip(self.outboxes.borrow_mut().iter_mut()) {
            if !outbox.is_empty() {
                self.run.post(thread, std::mem::take(outbox));
            }
        }
        let finished = P::finished(&self.log.borrow());
        self.run.publish(
            self.thread,
            Counts { finished, messages: self.handled.get(), passes: self.passes.get() },
        );
    }

    /// Stops the nodes of a group that nobody will ask again.
    pub fn forget(&self, group: GroupKey) {
        self.run.groups.remove(group);
        self.residents.borrow_mut().remove(group);
    }

    pub fn supervisor(&self) -> Addr<Supervisor<P>> {
        self.supervisor.borrow().get_or_init(|| Supervisor::new(self.run.clone()).start()).clone()
    }

    pub fn count_actors(&self, change: isize) {
        self.run.pool.count_actors(self.thread, change);
    }

    /// Stops every actor. They hold the shard, so it would otherwise never be freed.
    pub fn stop(&self) {
        self.supervisor.take();
        let actors = self.residents.take().into_iter().flat_map(|(_, residents)| residents.actors).flatten();
        actix::spawn(async move {
            for (dropped, _) in actors.enumerate() {
                if dropped % DROPPED_AT_ONCE == DROPPED_AT_ONCE - 1 {
                    tokio::task::yield_now().await;
                }
            }
        });
    }
}
