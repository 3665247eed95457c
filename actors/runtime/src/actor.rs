//! The ask, wait and answer protocol, which is the same for every kind of node.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use actix::{Actor, Context, Handler};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::asks::Asks;
use crate::groups::Role;
use crate::letter::{Asker, Letter, RequestKey};
use crate::memo::Outcome;
use crate::reads::Offspring;
use crate::shard::Shard;
use crate::{Answer, NodeId, Program, Protocol, Question, Reads};

/// It starts with its first letter, and remembers each answer until the run stops.
pub(crate) struct NodeActor<P: Program> {
    id: NodeId,
    shard: Rc<Shard<P>>,
    memory: Memory<P::Protocol>,
}

/// Each question that a node has been asked. Most are asked one.
struct Memory<P: Protocol> {
    first: Option<(P::Question, State<P>)>,
    others: Option<Box<FxHashMap<P::Question, State<P>>>>,
}

enum State<P: Protocol> {
    Open(RequestKey),
    Answered(P::Answer),
}

/// A question that cannot be answered yet. Its shard keeps it, where the supervisor can see it.
pub(crate) struct Request<P: Protocol> {
    pub node: NodeId,
    pub question: P::Question,
    pub asks: Asks<P>,
    /// How many letters it awaits before its next pass.
    pub unanswered: usize,
    /// Set once it is known to be in a cycle.
    pub verdict: Option<Box<P::Answer>>,
    askers: SmallVec<[Asker; 1]>,
}

impl<P: Program> NodeActor<P> {
    pub fn new(id: NodeId, shard: Rc<Shard<P>>) -> NodeActor<P> {
        shard.count_actors(1);
        NodeActor { id, shard, memory: Memory { first: None, others: None } }
    }

    fn asked(&mut self, question: Question<P>, asker: Option<Asker>) {
        let state = match self.memory.get(&question) {
            Some(State::Answered(answer)) => return self.reply(asker, answer),
            Some(State::Open(key)) => return self.shard.requests.borrow_mut()[*key].askers.extend(asker),
            None => {
                let mut asks = Asks::new();
                match self.recall(&question).or_else(|| self.pass(&question, &mut asks, None)) {
                    Some(answer) => {
                        self.reply(asker, &answer);
                        State::Answered(answer)
                    }
                    None => {
                        let (node, question, askers) =
                            (self.id, question.clone(), asker.into_iter().collect());
                        let request = Request { node, question, asks, unanswered: 0, verdict: None, askers };
                        let mut requests = self.shard.requests.borrow_mut();
                        let key = requests.insert(request);
                        self.shard.wait(key, &mut requests[key], 0);
                        State::Open(key)
                    }
                }
            }
        };
        self.memory.set(question, state);
    }

    /// Counts off one thing that a request waits for, if `receive` takes it, and runs it again after the last.
    fn release(&mut self, key: RequestKey, receive: impl FnOnce(&mut Asks<P::Protocol>) -> bool) {
        let mut requests = self.shard.requests.borrow_mut();
        let Some(request) = requests.get_mut(key) else { return };
        request.unanswered -= usize::from(receive(&mut request.asks));
        if request.unanswered > 0 {
            return;
        }
        let asked_before = request.asks.list.len();
        let Some(answer) = self.pass(&request.question, &mut request.asks, request.verdict.as_deref()) else {
            return self.shard.wait(key, request, asked_before);
        };
        if let Some(request) = requests.remove(key) {
            self.reply(request.askers, &answer);
            self.memory.set(request.question, State::Answered(answer));
        }
    }

    /// The only place where effects are taken, and so what keeps a pass that waits from having any.
    fn pass(
        &self,
        question: &Question<P>,
        asks: &mut Asks<P::Protocol>,
        verdict: Option<&Answer<P>>,
    ) -> Option<Answer<P>> {
        let (shard, run) = (&self.shard, &self.shard.run);
        shard.passes.set(shard.passes.get() + 1);
        let residents = shard.residents.borrow();
        let entry = &residents.get(self.id.group)?.entry;
        let offspring = RefCell::default();
        let recall = || run.records()?.last_answer(&(self.id, question.clone()));
        let recall = run.has_memo().then_some::<&dyn Fn() -> _>(&recall);
        let reads = Reads::new(self.id, asks, verdict, &run.groups, &offspring, recall);
        let result = match catch_unwind(AssertUnwindSafe(|| run.pass(&entry.group, question, reads))) {
            Ok(result) => result.ok().filter(|_| !asks.is_waiting),
            Err(_) => {
                self.abandon(&offspring.take());
                Some(run.after_panic(&entry.group, self.id))
            }
        };
        let offspring = offspring.into_inner();
        let Some((answer, effects)) = result else {
            self.abandon(&offspring);
            return None;
        };
        let commit = |effects| P::commit(run, &entry.group, self.id, effects, &mut shard.log.borrow_mut());
        if run.has_memo() && entry.role == Role::Lasting {
            let (to_check, is_in_cycle) = (commit(effects.clone()).into_iter().collect(), verdict.is_some());
            return Some(
                self.keep(question, Outcome { answer, effects, to_check, offspring, asks, is_in_cycle }),
            );
        }
        commit(effects).into_iter().for_each(|nodes| shard.check(nodes));
        if entry.role != Role::Lasting {
            drop(residents);
            shard.forget(self.id.group);
        }
        Some(answer)
    }

    /// Drops the groups that a pass has added, since no answer will name them.
    fn abandon(&self, offspring: &Offspring<P::Protocol>) {
        offspring.added.iter().for_each(|nodes| _ = self.shard.run.groups.remove(nodes.group));
    }

    /// The answer that an earlier run has left, if it still holds.
    fn recall(&self, question: &Question<P>) -> Option<Answer<P>> {
        self.shard.run.records()?.recall(&(self.id, question.clone()))
    }

    /// Leaves a result for later runs, and starts the nodes that had only it to wait for.
    fn keep(&self, question: &Question<P>, outcome: Outcome<'_, P>) -> Answer<P> {
        let (shard, run) = (&self.shard, &self.shard.run);
        let Some(mut records) = run.records() else {
            self.abandon(&outcome.offspring);
            return outcome.answer;
        };
        let (answer, to_check) = records.keep(&(self.id, question.clone()), outcome);
        let due = if run.is_checking() { records.take_due() } else { Vec::new() };
        drop(records);
        to_check.into_iter().for_each(|nodes| shard.check(nodes));
        due.into_iter().for_each(|(node, question)| shard.send(node, Letter::Ask(question, None)));
        answer
    }

    fn reply(&self, askers: impl IntoIterator<Item = Asker>, answer: &Answer<P>) {
        for Asker { node, request, position } in askers {
            self.shard.send(node, Letter::Answer(request, position, answer.clone()));
        }
    }
}

/// Takes an answer, unless the supervisor has already given one for a member of a cycle.
pub(crate) fn fill<A>(slot: &mut Option<A>, answer: A) -> bool {
    let was_empty = slot.is_none();
    slot.get_or_insert(answer);
    was_empty
}

impl<P: Protocol> Memory<P> {
    fn get(&self, question: &P::Question) -> Option<&State<P>> {
        match self.first.as_ref()? {
            (first, state) if first == question => Some(state),
            _ => self.others.as_ref()?.get(question),
        }
    }

    fn set(&mut self, question: P::Question, state: State<P>) {
        match &self.first {
            Some((first, _)) if *first != question => {
                _ = self.others.get_or_insert_default().insert(question, state)
            }
            _ => self.first = Some((question, state)),
        }
    }
}

impl<P: Program> Actor for NodeActor<P> {
    type Context = Context<Self>;
}

// Nothing in it refers to itself, whatever the program's types are.
impl<P: Program> Unpin for NodeActor<P> {}

impl<P: Program> Handler<Letter<P::Protocol>> for NodeActor<P> {
    type Result = ();

    fn handle(&mut self, letter: Letter<P::Protocol>, _: &mut Context<Self>) {
        if self.shard.run.is_stopped() {
            return;
        }
        match letter {
            Letter::Ask(question, asker) => self.asked(question, asker),
            Letter::Answer(request, position, answer) => {
                self.release(request, |asks| fill(&mut asks.list[position as usize].answer, answer))
            }
            Letter::Reply(request, position, answer) => {
                self.release(request, |asks| fill(&mut asks.calls().answers[position as usize], answer))
            }
            Letter::Break(request) => self.release(request, |_| true),
        }
        self.shard.handled();
    }
}

impl<P: Program> Drop for NodeActor<P> {
    fn drop(&mut self) {
        self.shard.count_actors(-1);
    }
}
