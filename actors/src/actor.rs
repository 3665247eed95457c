//! The ask, wait and answer protocol, which is the same for every kind of node.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use actix::{Actor, Context, Handler};
use nigari_model::Problem;
use nigari_values::Provenance;
use smallvec::{SmallVec, smallvec};

use crate::asks::Asks;
use crate::nodes::Node;
use crate::pass::Pass;
use crate::protocol::{Answer, Asker, Letter, Question, RequestKey};
use crate::registry::NodeId;
use crate::shard::Shard;

pub struct NodeActor {
    id: NodeId,
    node: Node,
    shard: Rc<Shard>,
    memory: Memory,
}

/// Each question that a node has been asked, with where its answer stands.
pub type Memory = SmallVec<[(Question, State); 1]>;

pub enum State {
    Open(RequestKey),
    Answered(Answer),
}

/// A question that cannot be answered yet. Its shard keeps it, where the supervisor can see it.
pub struct Request {
    pub node: NodeId,
    pub question: Question,
    pub asks: Asks,
    pub unanswered: usize,
    /// Set once it is known to be in a cycle: the resource instances of that cycle.
    pub cycle: Option<Provenance>,
    askers: SmallVec<[Asker; 2]>,
}

impl NodeActor {
    pub fn new(id: NodeId, node: Node, shard: Rc<Shard>) -> NodeActor {
        shard.count_actors(1);
        NodeActor { id, node, shard, memory: Memory::new() }
    }

    fn asked(&mut self, question: Question, asker: Asker) {
        match self.memory.iter().find(|(known, _)| *known == question) {
            Some((_, State::Answered(answer))) => self.reply(asker, answer),
            Some((_, State::Open(key))) => self.shard.requests.borrow_mut()[*key].askers.push(asker),
            None => {
                let (node, asks, askers) = (self.id, Asks::default(), smallvec![asker]);
                self.advance(Request { node, question, asks, unanswered: 0, cycle: None, askers });
            }
        }
    }

    /// Counts off one thing that a request waits for, and runs it again after the last.
    fn release(&mut self, key: RequestKey, answer: Option<(u32, Answer)>) {
        let mut requests = self.shard.requests.borrow_mut();
        let Some(request) = requests.get_mut(key) else { return };
        if let Some((position, answer)) = answer {
            // The supervisor has already answered for the other members of a cycle.
            let slot @ None = &mut request.asks.list[position as usize].answer else { return };
            *slot = Some(answer);
        }
        request.unanswered -= 1;
        if let Some(request) = (request.unanswered == 0).then(|| requests.remove(key)).flatten() {
            drop(requests);
            self.advance(request);
        }
    }

    fn advance(&mut self, mut request: Request) {
        let asked_before = request.asks.list.len();
        let _span = tracing::debug_span!("node", address = %self.node.name()).entered();
        let mut pass =
            Pass::new(&self.shard, self.id, &self.memory, &mut request.asks, request.cycle.clone());
        let result = catch_unwind(AssertUnwindSafe(|| self.node.answer(&request.question, &mut pass)));
        let answer = match result {
            Ok(_) if pass.is_pending() => None,
            Ok(Some(answer)) => Some(pass.conclude(answer)),
            Ok(None) | Err(_) => {
                let detail = "Evaluating this made nigari, or code that its host supplied, panic.";
                pass.report(Problem { span: self.node.span(), ..Problem::error("Internal error", detail) });
                Some(Answer::Failed(Provenance::NONE))
            }
        };
        let effects = pass.into_effects();
        let (question, state) = match answer {
            Some(answer) => {
                self.shard.log.borrow_mut().add(&self.node, effects.problems, effects.checks);
                request.askers.iter().for_each(|asker| self.reply(*asker, &answer));
                (request.question, State::Answered(answer))
            }
            None => {
                (request.question.clone(), State::Open(self.shard.wait(request, asked_before, effects.calls)))
            }
        };
        if let (Node::Query(_), State::Answered(_)) = (&self.node, &state) {
            self.shard.retire(self.id);
        }
        match self.memory.iter_mut().find(|(known, _)| *known == question) {
            Some((_, old)) => *old = state,
            None => self.memory.push((question, state)),
        }
    }

    fn reply(&self, asker: Asker, answer: &Answer) {
        match asker {
            Asker::Request { node, request, position } => {
                self.shard.send(node, Letter::Answer { request, position, answer: answer.clone() });
            }
            Asker::Check => self.node.check_below(answer, &self.shard),
        }
    }
}

impl Actor for NodeActor {
    type Context = Context<NodeActor>;
}

impl Handler<Letter> for NodeActor {
    type Result = ();

    fn handle(&mut self, letter: Letter, _: &mut Context<NodeActor>) {
        if self.shard.is_stopped() {
            return;
        }
        match letter {
            Letter::Ask(question, asker) => self.asked(question, asker),
            Letter::Answer { request, position, answer } => self.release(request, Some((position, answer))),
            Letter::Break(request) => self.release(request, None),
        }
        self.shard.handled();
    }
}

impl Drop for NodeActor {
    fn drop(&mut self) {
        self.shard.count_actors(-1);
    }
}
