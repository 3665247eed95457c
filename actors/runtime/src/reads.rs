//! All that a node can touch.

use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::asks::Asks;
use crate::groups::{Groups, Role};
use crate::{NodeId, NodeList, Nodes, Protocol, Regrouping, Shape};

/// Proof that a request has been noted. Only [`Reads`] gives one, so a node cannot wait for nothing.
#[derive(Clone, Copy, Debug)]
pub struct Waiting(());

/// The answers that one pass has at hand.
///
/// What is missing is noted, and the pass may go on to find what else it needs. It runs again when
/// **all** of that has come, so what a node asks for owes nothing to scheduling. In a cycle nothing more
/// is requested, and the cycle's verdict stands in for what is missing.
pub struct Reads<'a, P: Protocol> {
    node: NodeId,
    asks: &'a mut Asks<P>,
    verdict: Option<&'a P::Answer>,
    groups: &'a Groups<P>,
    offspring: &'a RefCell<Offspring<P>>,
    /// Gives the request's last answer. Only a run with a memo has it.
    recall: Option<&'a dyn Fn() -> Option<P::Answer>>,
}

/// The groups that one pass's answer names.
pub(crate) struct Offspring<P: Protocol> {
    pub added: SmallVec<[Nodes; 1]>,
    /// Those of the last answer that stay, and how some of them change.
    pub kept: Vec<NodeId>,
    pub changes: Vec<Regrouping<P>>,
}

impl<P: Protocol> Default for Offspring<P> {
    fn default() -> Offspring<P> {
        Offspring { added: SmallVec::new(), kept: Vec::new(), changes: Vec::new() }
    }
}

impl<'a, P: Protocol> Reads<'a, P> {
    pub(crate) fn new(
        node: NodeId,
        asks: &'a mut Asks<P>,
        verdict: Option<&'a P::Answer>,
        groups: &'a Groups<P>,
        offspring: &'a RefCell<Offspring<P>>,
        recall: Option<&'a dyn Fn() -> Option<P::Answer>>,
    ) -> Reads<'a, P> {
        asks.rewind();
        Reads { node, asks, verdict, groups, offspring, recall }
    }

    /// The node that is being asked.
    pub fn node(&self) -> NodeId {
        self.node
    }

    pub fn ask(
        &mut self,
        node: NodeId,
        question: P::Question,
        place: P::Place,
    ) -> Result<&P::Answer, Waiting> {
        let position = self.asks.position(node, question, place);
        let answer = self.asks.list[position].answer.as_ref().or(self.verdict);
        self.asks.is_waiting |= answer.is_none();
        answer.ok_or(Waiting(()))
    }

    /// The same question to many nodes.
    pub fn gather(
        &mut self,
        nodes: &NodeList,
        question: P::Question,
    ) -> Result<impl Iterator<Item = &P::Answer> + use<'_, 'a, P>, Waiting> {
        let start = if nodes.is_empty() { 0 } else { self.asks.gather(nodes, question) };
        let (asks, verdict) = (&self.asks.list[start..start + nodes.len()], self.verdict);
        if verdict.is_none() && asks.iter().any(|ask| ask.answer.is_none()) {
            self.asks.is_waiting = true;
            return Err(Waiting(()));
        }
        Ok(asks.iter().filter_map(move |ask| ask.answer.as_ref().or(verdict)))
    }

    /// The answer to a call, which a request makes once for each `key`.
    pub fn call(&mut self, key: &str, describe: impl FnOnce() -> P::Call) -> Result<P::Answer, Waiting> {
        let calls = self.asks.calls();
        let position = calls.positions.get(key).copied();
        if let Some(answer) = position.and_then(|at| calls.answers[at as usize].as_ref()).or(self.verdict) {
            return Ok(answer.clone());
        }
        if position.is_none() {
            let position = calls.answers.len() as u32;
            calls.unsent.push((position, describe()));
            calls.positions.insert(key.into(), position);
            calls.answers.push(None);
        }
        self.asks.is_waiting = true;
        Err(Waiting(()))
    }

    /// Fails if anything that has been asked for is missing.
    pub fn ready(&self) -> Result<(), Waiting> {
        if self.asks.is_waiting { Err(Waiting(())) } else { Ok(()) }
    }

    pub fn has_asked(&self) -> bool {
        !self.asks.list.is_empty()
    }

    pub fn is_in_cycle(&self) -> bool {
        self.verdict.is_some()
    }

    /// Gives keys to the nodes that this one's answer will name. A pass that waits gets none.
    pub fn offspring(
        &self,
        shape: Shape,
        describe: impl FnOnce(Nodes) -> P::Group,
    ) -> Result<(Nodes, Arc<P::Group>), Waiting> {
        self.add_offspring(shape, self.node.thread, describe)
    }

    /// The same for one unit of `shape`, in a group of its own, on the thread that it would have among the others.
    pub fn offspring_apart(
        &self,
        shape: Shape,
        unit: usize,
        describe: impl FnOnce(Nodes) -> P::Group,
    ) -> Result<(Nodes, Arc<P::Group>), Waiting> {
        let thread =
            self.groups.placement.stripes(shape, self.node.thread).thread((unit * shape.each) as u32);
        self.add_offspring(Shape { units: 1, ..shape }, thread, describe)
    }

    fn add_offspring(
        &self,
        shape: Shape,
        thread: u32,
        describe: impl FnOnce(Nodes) -> P::Group,
    ) -> Result<(Nodes, Arc<P::Group>), Waiting> {
        self.ready()?;
        let entry = self.groups.add(shape, thread, Role::Lasting, describe);
        self.offspring.borrow_mut().added.push(entry.nodes);
        Ok((entry.nodes, entry.group))
    }

    /// Whether its answer and its offspring outlast the run.
    pub fn has_memo(&self) -> bool {
        self.recall.is_some()
    }

    /// What the same request gave in an earlier run.
    pub fn last_answer(&self) -> Option<P::Answer> {
        self.recall?()
    }

    /// Has the group of one of the last answer's offspring stay, with its records and its checks. All others go.
    pub fn keep(&self, member: NodeId, change: Option<Regrouping<P>>) {
        let mut offspring = self.offspring.borrow_mut();
        offspring.kept.push(member);
        offspring.changes.extend(change);
    }

    /// The group with this name. `describe` must depend on the name alone.
    pub fn intern(
        &self,
        name: P::Name,
        shape: Shape,
        describe: impl FnOnce(Nodes) -> P::Group,
    ) -> (Nodes, Arc<P::Group>) {
        let entry = self.groups.intern(name, shape, describe);
        (entry.nodes, entry.group)
    }

    /// The group that a node is in. `None` only if the run has stopped.
    pub fn group(&self, node: NodeId) -> Option<Arc<P::Group>> {
        self.groups.get(node.group).map(|entry| entry.group)
    }
}
