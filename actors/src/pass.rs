//! One attempt to answer a question with the answers that are at hand.

use std::sync::Arc;

use nigari_model::{CheckStatus, Problem, Span};
use nigari_values::{Provenance, Value};

use crate::actor::{Memory, State};
use crate::asks::Asks;
use crate::family::Family;
use crate::host::{HostCall, HostReply};
use crate::loaded::Loaded;
use crate::protocol::{Answer, Question};
use crate::questions::labels::Labeller;
use crate::registry::NodeId;
use crate::run::Run;
use crate::shard::Shard;

/// A method that gives `None` has noted a request: the pass is then pending, and will be run again.
/// In a cycle nothing more is requested, and what is missing counts as failed.
pub struct Pass<'a> {
    pub shard: &'a Shard,
    pub run: &'a Arc<Run>,
    pub loaded: &'a Loaded,
    pub id: NodeId,
    pub effects: Effects,
    /// Set to explain a value: what is read is then labelled with where it was read.
    pub labeller: Option<Labeller>,
    memory: &'a Memory,
    asks: &'a mut Asks,
    cycle: Option<Provenance>,
    is_pending: bool,
}

#[derive(Default)]
pub struct Effects {
    pub problems: Vec<Problem>,
    pub checks: Vec<(CheckStatus, Option<String>)>,
    /// One for each new ask of the host, in order.
    pub calls: Vec<HostCall>,
}

impl<'a> Pass<'a> {
    pub fn new(
        shard: &'a Shard,
        id: NodeId,
        memory: &'a Memory,
        asks: &'a mut Asks,
        cycle: Option<Provenance>,
    ) -> Pass<'a> {
        shard.passes.set(shard.passes.get() + 1);
        asks.rewind();
        let (run, effects) = (&shard.run, Effects::default());
        Pass {
            shard,
            run,
            loaded: run.loaded(),
            id,
            effects,
            labeller: None,
            memory,
            asks,
            cycle,
            is_pending: false,
        }
    }

    pub fn ask(&mut self, node: NodeId, question: Question, span: Span) -> Option<&Answer> {
        let position = self.asks.position(node, &question, span);
        let answer = &mut self.asks.list[position].answer;
        if answer.is_none() {
            let remembered = self.memory.iter().find(|(known, _)| node == self.id && *known == question);
            *answer = match (&self.cycle, remembered) {
                (Some(cycle), _) => Some(Answer::Failed(cycle.clone())),
                (None, Some((_, State::Answered(answer)))) => Some(answer.clone()),
                _ => None,
            };
        }
        self.is_pending |= answer.is_none();
        answer.as_ref()
    }

    /// Gives a stand-in while the answer is missing.
    pub fn value(&mut self, node: NodeId, question: Question, span: Span) -> Value {
        self.ask(node, question, span).map_or(Value::STAND_IN, Answer::value)
    }

    pub fn family(&mut self, block: NodeId, span: Span) -> Option<Arc<Family>> {
        Some(match self.ask(block, Question::Instances, span)? {
            Answer::Family(family) => family.clone(),
            failure => Arc::new(Family::failed(block, failure.value().marks().clone())),
        })
    }

    /// The values of many distinct nodes, none of which this request asks singly.
    pub fn gather(
        &mut self,
        nodes: impl ExactSizeIterator<Item = NodeId>,
        question: Question,
    ) -> Option<Vec<Value>> {
        let failure = self.cycle.clone().map(Answer::Failed);
        let asks = self.asks.gather(nodes, &question).iter();
        let values: Option<_> =
            asks.map(|ask| ask.answer.as_ref().or(failure.as_ref()).map(Answer::value)).collect();
        self.is_pending |= values.is_none();
        values
    }

    /// The reply to a call, which is made only once for each `key`. The inner `None` is a cycle.
    pub fn host(
        &mut self,
        key: &str,
        call: impl FnOnce(&Pass<'_>) -> HostCall,
    ) -> Option<Option<Arc<HostReply>>> {
        let asked_before = self.asks.list.len();
        let reply =
            self.ask(self.id, Question::Host(key.into()), Span::default()).map(|answer| match answer {
                Answer::Host(reply) => Some(reply.clone()),
                _ => None,
            });
        if reply.is_none() && self.asks.list.len() > asked_before {
            let call = call(self);
            self.effects.calls.push(call);
        }
        reply
    }

    pub fn report(&mut self, problem: Problem) {
        self.effects.problems.push(problem);
    }

    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// For `?` before anything that must happen only once.
    pub fn ready(&self) -> Option<()> {
        (!self.is_pending).then_some(())
    }

    pub fn is_in_cycle(&self) -> bool {
        self.cycle.is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.is_in_cycle() || self.effects.problems.iter().any(Problem::is_error)
    }

    /// A member of a cycle has no value, even if a part of its expression has.
    pub fn conclude(&self, answer: Answer) -> Answer {
        match answer {
            Answer::Value(value) if self.is_in_cycle() => {
                Answer::Value(Value::ERROR.marked(&value.deep_marks()))
            }
            answer => answer,
        }
    }

    pub fn into_effects(self) -> Effects {
        self.effects
    }
}
