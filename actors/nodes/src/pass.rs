//! One attempt to answer a question with the answers that are at hand.

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::Arc;

use nigari_model::{Environment, Owner, Problem, Repetition, Span};
use nigari_runtime::{NodeId, NodeList, Nodes, Reads, Shape, Waiting};
use nigari_values::{Provenance, Value};

use crate::doubt::Doubt;
use crate::{
    Answer, Effects, Family, Frame, Group, HostCall, HostReply, Language, Loaded, Question, Standalone,
};

/// The runtime's [`Reads`] in the language's terms, with the effects that have been gathered so far.
pub struct Pass<'a> {
    pub loaded: &'a Loaded,
    pub effects: Effects,
    pub lens: Option<Box<dyn Lens>>,
    pub(crate) reads: Reads<'a, Language>,
    pub(crate) doubt: Doubt,
    /// Whether its code had an error, even one that `doubt` has made a warning.
    pub(crate) has_mistake: bool,
}

/// Changes what expressions read, so that a value can be explained. Parts are then read one by one.
pub trait Lens {
    fn value(&mut self, value: &Value, node: NodeId, span: Span) -> Value;
    fn family(&mut self, family: &Arc<Family>, span: Span) -> Arc<Family>;
    /// `count.index`, `each.key` or `each.value`, in the instance of `block` that has `key`.
    fn repetition(
        &mut self,
        value: &Value,
        part: Repetition,
        block: NodeId,
        key: Option<&str>,
        span: Span,
    ) -> Value;
    /// See [`Scope::unwritten`](nigari_model::Scope::unwritten).
    fn unwritten(&mut self, object: &Value, name: &str) -> Provenance;
}

impl<'a> Pass<'a> {
    pub(crate) fn new(loaded: &'a Loaded, reads: Reads<'a, Language>, doubt: Doubt) -> Pass<'a> {
        Pass { loaded, effects: Effects::default(), lens: None, reads, doubt, has_mistake: false }
    }

    pub fn id(&self) -> NodeId {
        self.reads.node()
    }

    pub fn environment(&self) -> &'a Arc<Environment> {
        &self.loaded.environment
    }

    pub fn ask(&mut self, node: NodeId, question: Question, span: Span) -> Result<&Answer, Waiting> {
        self.reads.ask(node, question, span)
    }

    /// Gives a stand-in while the answer is missing.
    pub fn value(&mut self, node: NodeId, question: Question, span: Span) -> Value {
        self.ask(node, question, span).map_or(Value::STAND_IN, Answer::value)
    }

    pub fn values(&mut self, nodes: &NodeList) -> Result<Vec<Value>, Waiting> {
        let mut values = Vec::new();
        let answers = self.reads.gather(nodes, Question::Value)?;
        values.reserve_exact(nodes.len());
        values.extend(answers.map(Answer::value));
        Ok(values)
    }

    /// The instances of a block. A resource that is not repeated has its one without being asked.
    pub fn instances(&mut self, frame: &Frame, block: Owner, span: Span) -> Result<Arc<Family>, Waiting> {
        if let Owner::Resource(index) = block
            && let Some(single) = frame.single(index)
        {
            return Ok(single.clone());
        }
        let block = frame.node(block);
        Ok(match self.ask(block, Question::Instances, span)? {
            Answer::Family(family) => family.clone(),
            failure => Arc::new(Family::failed(block, failure.value().marks().clone())),
        })
    }

    /// The instance of a module at a position.
    pub fn child<'f>(&self, family: &'f Family, position: usize) -> Option<Cow<'f, Arc<Frame>>> {
        family.child(position, |node| self.group(node))
    }

    /// The reply to a call, which is made only once for each `key`. `None` in a cycle.
    pub(crate) fn host(
        &mut self,
        key: &str,
        describe: impl FnOnce() -> HostCall,
    ) -> Result<Option<Arc<HostReply>>, Waiting> {
        Ok(if let Answer::Host(reply) = self.reads.call(key, describe)? { Some(reply) } else { None })
    }

    /// The one node of its kind that has this name.
    pub fn standalone<S: Standalone>(&self, name: String, describe: impl FnOnce() -> S) -> Nodes {
        self.reads
            .intern((TypeId::of::<S>(), name), Shape::ONE, |_| Group::Standalone(Box::new(describe())))
            .0
    }

    /// The group to take this node from. `None` only if the evaluation has ended.
    pub fn group(&self, node: NodeId) -> Option<Arc<Group>> {
        self.reads.group(node)
    }

    /// A problem that stands whether or not the code ever runs.
    pub fn report(&mut self, problem: Problem) {
        self.effects.problems.push(problem);
    }

    /// A mistake that shows only when the code runs.
    pub(crate) fn report_mistake(&mut self, problem: Problem) {
        let is_error = problem.is_error();
        self.has_mistake |= is_error;
        self.effects.problems.extend(if is_error { self.doubt.soften(problem) } else { Some(problem) });
    }

    /// For `?` before work that would be wasted on stand-ins.
    pub fn ready(&self) -> Result<(), Waiting> {
        self.reads.ready()
    }

    pub fn is_in_cycle(&self) -> bool {
        self.reads.is_in_cycle()
    }

    pub fn has_failed(&self) -> bool {
        self.is_in_cycle() || self.effects.problems.iter().any(Problem::is_error)
    }
}
