//! One thread's part of one evaluation: its post, its open requests and its results.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use actix::{Actor, Addr};
use slotmap::SlotMap;

use crate::actor::{NodeActor, Request};
use crate::host::HostCall;
use crate::log::Log;
use crate::protocol::{Asker, Letter, Question, RequestKey};
use crate::registry::{NodeId, NodeKey, Slot};
use crate::run::Run;
use crate::supervisor::Supervisor;

/// The most letters that an evaluation has in one thread's mailboxes. Others on the thread wait for no more.
const WINDOW: usize = 32;

/// Letters for other threads leave in batches, at the latest after this many have been handled here.
const BATCH: usize = 128;

pub struct Shard {
    pub run: Arc<Run>,
    pub thread: u32,
    pub requests: RefCell<SlotMap<RequestKey, Request>>,
    pub log: RefCell<Log>,
    pub passes: Cell<usize>,
    this: Weak<Shard>,
    /// Newest first, so that work is finished, while it is in the cache, before more is begun.
    backlog: RefCell<Vec<(NodeKey, Letter)>>,
    /// Nodes that are checked only when the backlog is empty, oldest first.
    postponed: RefCell<VecDeque<NodeKey>>,
    outboxes: RefCell<Vec<Vec<(NodeKey, Letter)>>>,
    in_mailboxes: Cell<usize>,
    handled: Cell<usize>,
    has_new_waits: Cell<bool>,
    is_stopped: Cell<bool>,
    supervisor: RefCell<OnceCell<Addr<Supervisor>>>,
}

impl Shard {
    pub fn new(run: Arc<Run>, thread: u32) -> Rc<Shard> {
        Rc::new_cyclic(|this| Shard {
            outboxes: RefCell::new((0..run.threads()).map(|_| Vec::new()).collect()),
            run,
            thread,
            requests: RefCell::default(),
            log: RefCell::default(),
            passes: Cell::new(0),
            this: this.clone(),
            backlog: RefCell::default(),
            postponed: RefCell::default(),
            in_mailboxes: Cell::new(0),
            handled: Cell::new(0),
            has_new_waits: Cell::new(false),
            is_stopped: Cell::new(false),
            supervisor: RefCell::default(),
        })
    }

    /// Only a handler sends, so the letter is delivered when that ends.
    pub fn send(&self, to: NodeId, letter: Letter) {
        if to.thread == self.thread {
            self.backlog.borrow_mut().push((to.key, letter));
        } else {
            self.outboxes.borrow_mut()[to.thread as usize].push((to.key, letter));
        }
    }

    /// Has the nodes checked, the first one first.
    pub fn check(&self, nodes: impl DoubleEndedIterator<Item = NodeId>, question: Question) {
        nodes.rev().for_each(|node| self.send(node, Letter::Ask(question.clone(), Asker::Check)));
    }

    /// Opens a request, and sends the asks that its last pass added.
    pub fn wait(&self, mut request: Request, asked_before: usize, mut calls: Vec<HostCall>) -> RequestKey {
        request.unanswered =
            request.asks.list[asked_before..].iter().filter(|ask| ask.answer.is_none()).count();
        let mut requests = self.requests.borrow_mut();
        let key = requests.insert(request);
        let (node, asks) = (requests[key].node, &requests[key].asks.list);
        for (position, ask) in asks.iter().enumerate().skip(asked_before).rev() {
            let position = position as u32;
            match (&ask.question, &ask.answer) {
                (_, Some(_)) => {}
                (Question::Host(_), _) => {
                    calls.pop().into_iter().for_each(|call| self.run.call_host(call, node, key, position));
                }
                (question, _) => {
                    self.has_new_waits.set(true);
                    self.send(
                        ask.node,
                        Letter::Ask(question.clone(), Asker::Request { node, request: key, position }),
                    );
                }
            }
        }
        key
    }

    /// Takes a batch from outside, and with it the share of the evaluation's activity that the batch held.
    pub fn receive(&self, letters: Vec<(NodeKey, Letter)>) {
        if self.in_mailboxes.get() > 0 {
            self.run.end_activity();
        }
        self.backlog.borrow_mut().extend(letters);
        self.deliver();
    }

    pub fn handled(&self) {
        self.in_mailboxes.set(self.in_mailboxes.get() - 1);
        self.handled.set(self.handled.get() + 1);
        if self.handled.get().is_multiple_of(BATCH) {
            self.flush();
        }
        self.deliver();
    }

    fn deliver(&self) {
        if !(self.backlog.borrow().is_empty() && self.postponed.borrow().is_empty())
            && let Some(this) = self.this.upgrade()
        {
            self.run.registry.with(self.thread, |slots| {
                while self.in_mailboxes.get() < WINDOW
                    && let Some((key, letter)) = self.next_letter(slots)
                {
                    let Some(slot) = slots.get_mut(key) else { continue };
                    let id = NodeId { thread: self.thread, key };
                    let start = || NodeActor::new(id, slot.node.clone(), this.clone()).start();
                    slot.actor.get_or_insert_with(start).do_send(letter);
                    self.in_mailboxes.set(self.in_mailboxes.get() + 1);
                }
            });
        }
        if self.in_mailboxes.get() == 0 {
            self.flush();
            if self.has_new_waits.take() && !self.requests.borrow().is_empty() {
                self.run.note_new_waits();
            }
            self.run.end_activity();
        }
    }

    /// A large evaluation expands its blocks first, so that too many nodes are found before they cost memory.
    fn next_letter(&self, slots: &SlotMap<NodeKey, Slot>) -> Option<(NodeKey, Letter)> {
        let (mut backlog, mut postponed) = (self.backlog.borrow_mut(), self.postponed.borrow_mut());
        let is_declared = |key| slots.get(key).is_some_and(|slot| slot.node.declaration().is_some());
        while let Some((key, letter)) = backlog.pop() {
            match letter {
                Letter::Ask(Question::Value, Asker::Check) if self.run.is_large() && is_declared(key) => {
                    postponed.push_back(key)
                }
                letter => return Some((key, letter)),
            }
        }
        postponed.pop_front().map(|key| (key, Letter::Ask(Question::Value, Asker::Check)))
    }

    fn flush(&self) {
        for (thread, outbox) in self.outboxes.borrow_mut().iter_mut().enumerate() {
            if !outbox.is_empty() {
                self.run.post(thread as u32, std::mem::take(outbox));
            }
        }
        let counts = [self.log.borrow().finished, self.handled.get(), self.passes.get()];
        self.run.publish(self.thread, counts);
    }

    /// Stops a node that nobody will ask again.
    pub fn retire(&self, node: NodeId) {
        self.run.registry.with(self.thread, |slots| slots.remove(node.key));
    }

    pub fn supervisor(&self) -> Addr<Supervisor> {
        self.supervisor.borrow().get_or_init(|| Supervisor::new(self.run.clone()).start()).clone()
    }

    pub fn count_actors(&self, change: isize) {
        self.run.count_actors(self.thread, change);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.get()
    }

    pub fn stop(&self) {
        self.is_stopped.set(true);
        self.supervisor.take();
    }
}
