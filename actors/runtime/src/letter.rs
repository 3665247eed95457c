//! The messages between nodes.

use std::sync::Arc;

use crate::{Answer, NodeId, Nodes, Program, Protocol, Run};

slotmap::new_key_type! {
    /// Names an open request within its shard. A late answer finds that the key has expired.
    pub struct RequestKey;
}

/// Where an answer goes: to the ask at `position` of a request.
#[derive(Clone, Copy)]
pub(crate) struct Asker {
    pub node: NodeId,
    pub request: RequestKey,
    pub position: u32,
}

/// Asking and answering are two one-way messages, which costs less than awaiting a reply.
pub(crate) enum Letter<P: Protocol> {
    /// With no asker it is a check, whose answer nobody collects.
    Ask(P::Question, Option<Asker>),
    Answer(RequestKey, u32, P::Answer),
    /// The answer to the call at this position.
    Reply(RequestKey, u32, P::Answer),
    /// From the supervisor, once every member of a request's cycle has been told of it.
    Break(RequestKey),
}

impl<P: Protocol> actix::Message for Letter<P> {
    type Result = ();
}

/// What goes to a thread at once.
pub(crate) struct Batch<P: Protocol> {
    pub letters: Vec<(NodeId, Letter<P>)>,
    pub checks: Vec<Nodes>,
}

impl<P: Protocol> Batch<P> {
    pub fn of(letters: Vec<(NodeId, Letter<P>)>) -> Batch<P> {
        Batch { letters, checks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty() && self.checks.is_empty()
    }
}

impl<P: Protocol> Default for Batch<P> {
    fn default() -> Batch<P> {
        Batch::of(Vec::new())
    }
}

/// The way back from a call. The run is not settled while one exists, so it must be used.
#[must_use]
pub struct Reply<P: Program> {
    run: Arc<Run<P>>,
    to: Asker,
}

impl<P: Program> Reply<P> {
    pub(crate) fn new(run: Arc<Run<P>>, to: Asker) -> Reply<P> {
        run.begin_call();
        Reply { run, to }
    }

    pub fn send(self, answer: Answer<P>) {
        let Asker { node, request, position } = self.to;
        self.run.post(node.thread, Batch::of(vec![(node, Letter::Reply(request, position, answer))]));
    }
}

impl<P: Program> Drop for Reply<P> {
    fn drop(&mut self) {
        self.run.end_call();
    }
}
