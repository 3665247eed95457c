//! The host's questions. Each is a node of its own, which asks others as any node does.

use std::sync::{Arc, Mutex};

use nigari_host::internal::{Backend, DiagnosticRecord, evaluated, pending};
use nigari_host::{Error, Evaluated, Evaluation, Pending};
use nigari_model::Sources;
use nigari_nodes::navigate::{Attempt, Halt};
use nigari_nodes::{Answer, Effects, Finding, Group, Name, Pass, Question, Standalone};
use nigari_runtime::{NodeId, Waiting, lock};
use tokio::sync::oneshot;

use crate::Run;
use crate::seat::Seat;
use crate::session::{self, Ending};

struct Query<T, F> {
    attempt: F,
    sender: Arc<Mutex<Option<Sender<T>>>>,
}

type Sender<T> = oneshot::Sender<Result<T, Error>>;

impl<T: Send + 'static, F: Fn(&mut Pass<'_>) -> Attempt<T> + Send + Sync + 'static> Standalone
    for Query<T, F>
{
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let result = match (self.attempt)(pass) {
            Err(Halt::Waiting(waiting)) => return Err(waiting),
            _ if pass.is_in_cycle() => Err(Error::Cycle),
            Ok(answer) => Ok(answer),
            Err(Halt::Error(error)) => Err(error),
        };
        let (sender, result) = (self.sender.clone(), Mutex::new(Some(result)));
        let reply = move || _ = lock(&sender).take().zip(lock(&result).take()).map(|(to, it)| to.send(it));
        // What a question finds is the asker's, and no part of the plan.
        pass.effects = Effects { finding: Some(Finding::Reply(Arc::new(reply))), ..Effects::default() };
        Ok(Answer::Nothing)
    }

    fn name(&self) -> Name {
        Name { local: "a question from the host".into(), ..Name::default() }
    }
}

/// Asks questions of an evaluation, for its owner or for one of its `Glue` calls.
#[derive(Clone)]
pub struct Asking {
    pub run: Arc<Run>,
    glue_call: Option<GlueCall>,
}

type GlueCall = (NodeId, Arc<Seat>);

tokio::task_local! {
    /// The `Glue` call that this task runs. Its questions are its instance's, whichever handle it uses.
    static RUNNING: Asking;
}

/// What is behind the public handle.
pub struct Handle(pub Asking);

impl Handle {
    pub fn owner(run: Arc<Run>) -> Evaluation {
        Handle(Asking::for_owner(run)).into_public()
    }

    fn into_public(self) -> Evaluation {
        Evaluation::from(Arc::new(self) as Arc<dyn Backend>)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.0.glue_call.is_none() {
            session::end(&self.0.run, Ending::Cancelled);
        }
    }
}

impl Asking {
    pub fn for_owner(run: Arc<Run>) -> Asking {
        Asking { run, glue_call: None }
    }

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

    pub fn glue_call(&self) -> Option<GlueCall> {
        let of_this_run = |it: &Asking| it.glue_call.clone().filter(|_| Arc::ptr_eq(&it.run, &self.run));
        self.glue_call.clone().or_else(|| RUNNING.try_with(of_this_run).ok()?)
    }

    /// Starts a node that makes `attempt` until a pass has all that it asks for.
    pub fn ask<T: Send + 'static>(
        &self,
        attempt: impl Fn(&mut Pass<'_>) -> Attempt<T> + Send + Sync + 'static,
    ) -> Pending<T> {
        let (sender, receiver) = oneshot::channel();
        let query = Box::new(Query { attempt, sender: Arc::new(Mutex::new(Some(sender))) });
        let (run, glue_call) = (self.run.clone(), self.glue_call());
        let instance = glue_call.as_ref().map(|(instance, _)| *instance);
        session::when_loaded(&run, move |run| run.visit(Group::Standalone(query), Question::Value, instance));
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
pub fn with_problems<T>(value: T, pass: &mut Pass<'_>, sources: &Sources) -> Evaluated<T> {
    let problems = pass.effects.problems.drain(..);
    evaluated(value, problems.map(|problem| DiagnosticRecord::new(problem, sources).into()).collect())
}
