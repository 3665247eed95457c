//! The host's questions. Each is a node of its own, which asks others as any node does.

mod backend;
pub mod labels;
mod lifecycle;
pub mod navigate;
mod why;

use std::sync::{Arc, Mutex};

use nigari_host::internal::{Backend, DiagnosticRecord, evaluated, pending};
use nigari_host::{Error, Evaluated, Evaluation, Pending};
use nigari_model::Sources;
use tokio::sync::oneshot;

use crate::host::Seat;
use crate::lock;
use crate::nodes::Node;
use crate::pass::Pass;
use crate::protocol::{Answer, Asker, Letter, Question};
use crate::registry::NodeId;
use crate::run::{Ending, Run};

pub struct Query {
    /// The resource instance whose `Glue` call asked.
    pub asker: Option<NodeId>,
    attempt: Box<dyn Fn(&mut Pass<'_>) + Send + Sync>,
}

impl Query {
    pub fn answer(&self, pass: &mut Pass<'_>) -> Option<Answer> {
        (self.attempt)(pass);
        // What a question finds is the asker's, and no part of the plan.
        pass.effects.problems.clear();
        pass.effects.checks.clear();
        Some(Answer::Nothing)
    }
}

/// Why a pass of a question stopped short.
pub enum Halt {
    Pending,
    Error(Error),
}

pub type Attempt<T> = Result<T, Halt>;

/// For `?` on what a pass has only just requested.
fn awaited<T>(answer: Option<T>) -> Attempt<T> {
    answer.ok_or(Halt::Pending)
}

/// Asks questions of an evaluation, for its owner or for one of its `Glue` calls.
#[derive(Clone)]
pub struct Asking {
    run: Arc<Run>,
    glue_call: Option<GlueCall>,
}

type GlueCall = (NodeId, Arc<Seat>);

tokio::task_local! {
    /// The `Glue` call that this task runs. Its questions are its instance's, whichever handle it uses.
    static RUNNING: Asking;
}

/// What is behind the public handle.
pub struct Handle(Asking);

impl Handle {
    pub fn owner(run: Arc<Run>) -> Evaluation {
        Handle(Asking { run, glue_call: None }).into_public()
    }

    fn into_public(self) -> Evaluation {
        Evaluation::from(Arc::new(self) as Arc<dyn Backend>)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.0.glue_call.is_none() {
            self.0.run.end(Ending::Cancelled);
        }
    }
}

impl Asking {
    pub fn on_behalf_of(run: Arc<Run>, instance: NodeId) -> Asking {
        Asking { glue_call: Some((instance, run.host.seat())), run }
    }

    pub fn evaluation(&self) -> Evaluation {
        Handle(self.clone()).into_public()
    }

    /// Runs the `Glue` call that this asks for, once there is a place for it.
    pub async fn run_call<T>(self, call: impl Future<Output = T>) -> T {
        match self.glue_call.clone() {
            Some((_, seat)) => seat.occupy(RUNNING.scope(self, call)).await,
            None => call.await,
        }
    }

    fn glue_call(&self) -> Option<GlueCall> {
        let of_this_run = |it: &Asking| it.glue_call.clone().filter(|_| Arc::ptr_eq(&it.run, &self.run));
        self.glue_call.clone().or_else(|| RUNNING.try_with(of_this_run).ok()?)
    }

    /// Starts a node that makes `attempt` until a pass has all that it asks for.
    fn ask<T: Send + 'static>(
        &self,
        attempt: impl Fn(&mut Pass<'_>) -> Attempt<T> + Send + Sync + 'static,
    ) -> Pending<T> {
        let (sender, receiver) = oneshot::channel();
        let sender = Mutex::new(Some(sender));
        let attempt = Box::new(move |pass: &mut Pass<'_>| {
            let result = match attempt(pass) {
                _ if pass.is_pending() => return,
                Ok(answer) if !pass.is_in_cycle() => Ok(answer),
                Err(Halt::Error(error)) if !pass.is_in_cycle() => Err(error),
                _ => Err(Error::Cycle),
            };
            lock(&sender).take().map(|sender| sender.send(result));
        });
        let (run, glue_call) = (self.run.clone(), self.glue_call());
        let query = Query { asker: glue_call.as_ref().map(|(instance, _)| *instance), attempt };
        self.run.when_loaded(move |run, _| {
            let node = run.registry.add(run.home, |add| add(Node::Query(Arc::new(query))));
            run.post(node.thread, vec![(node.key, Letter::Ask(Question::Value, Asker::Check))]);
        });
        pending(async move {
            let received = match glue_call {
                Some((_, seat)) => seat.step_aside(receiver).await,
                None => receiver.await,
            };
            received.map_err(|_| run.error())?
        })
    }
}

/// A result, with the problems of this pass as its diagnostics.
fn with_problems<T>(value: T, pass: &mut Pass<'_>, sources: &Sources) -> Evaluated<T> {
    let problems = pass.effects.problems.drain(..);
    evaluated(value, problems.map(|problem| DiagnosticRecord::new(problem, sources).into()).collect())
}
