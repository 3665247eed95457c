//! Which request waits for which. The threads keep that, and are asked only when it matters.

use std::sync::Arc;

use futures_util::future::try_join_all;
use nigari_model::Span;
use tokio::sync::oneshot;

use crate::nodes::Node;
use crate::protocol::{Question, RequestKey};
use crate::registry::NodeId;
use crate::run::Run;
use crate::shard::Shard;

pub struct OpenRequest {
    pub id: NodeId,
    pub key: RequestKey,
    pub node: Node,
    pub question: Question,
    pub waits: Vec<Wait>,
}

pub struct Wait {
    pub node: NodeId,
    pub question: Question,
    pub span: Span,
    /// Its position among the request's asks.
    pub position: u32,
}

/// Runs `job` on every thread. `None` if the evaluation ends first.
pub async fn on_each_thread<T: Send + 'static>(
    run: &Arc<Run>,
    job: impl Fn(&Shard) -> T + Clone + Send + 'static,
) -> Option<Vec<T>> {
    let results = (0..run.threads()).map(|thread| {
        let ((sender, receiver), job) = (oneshot::channel(), job.clone());
        run.on_thread(thread, move |shard| _ = sender.send(job(shard)));
        receiver
    });
    try_join_all(results.collect::<Vec<_>>()).await.ok()
}

/// The threads answer at different moments, but a loop among the waits that they give is real:
/// a request is answered only after all that it waits for.
pub async fn open_requests(run: &Arc<Run>) -> Option<Vec<OpenRequest>> {
    Some(on_each_thread(run, survey).await?.into_iter().flatten().collect())
}

fn survey(shard: &Shard) -> Vec<OpenRequest> {
    let requests = shard.requests.borrow();
    shard.run.registry.with(shard.thread, |slots| {
        let open = requests.iter().filter_map(|(key, request)| {
            let unanswered = (0..).zip(&request.asks.list).filter(|(_, ask)| ask.answer.is_none());
            let waits = unanswered.map(|(position, ask)| Wait {
                node: ask.node,
                question: ask.question.clone(),
                span: ask.span,
                position,
            });
            let (id, node) = (request.node, slots.get(request.node.key)?.node.clone());
            Some(OpenRequest { id, key, node, question: request.question.clone(), waits: waits.collect() })
        });
        open.collect()
    })
}
