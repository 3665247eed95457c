//! Which request waits for which. The threads keep that, and are asked only when it matters.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::groups::Role;
use crate::letter::RequestKey;
use crate::shard::Shard;
use crate::{NodeId, Program, Protocol, Run};

pub struct OpenRequest<P: Protocol> {
    pub node: NodeId,
    pub group: Arc<P::Group>,
    pub question: P::Question,
    pub waits: SmallVec<[Wait<P>; 1]>,
    /// The positions of the calls that it waits for.
    pub calls: Vec<u32>,
    pub(super) key: RequestKey,
    pub(super) role: Role,
}

pub struct Wait<P: Protocol> {
    pub node: NodeId,
    pub(super) question: P::Question,
    pub(super) place: P::Place,
    /// Its position among the request's asks.
    pub(super) position: u32,
}

impl<P: Protocol> OpenRequest<P> {
    /// Whether it was put from outside, with [`Run::visit`].
    pub fn is_visitor(&self) -> bool {
        self.role != Role::Lasting
    }
}

/// The threads answer at different moments, but a loop among the waits that they give is real:
/// a request is answered only after all that it waits for.
pub(crate) async fn open_requests<P: Program>(run: &Arc<Run<P>>) -> Option<Vec<OpenRequest<P::Protocol>>> {
    Some(run.on_each_thread(survey).await?.into_iter().flatten().collect())
}

fn survey<P: Program>(shard: &Shard<P>) -> Vec<OpenRequest<P::Protocol>> {
    let (requests, residents) = (shard.requests.borrow(), shard.residents.borrow());
    let open = requests.iter().filter_map(|(key, request)| {
        let unanswered = (0..).zip(&request.asks.list).filter(|(_, ask)| ask.answer.is_none());
        let waits = unanswered.map(|(position, ask)| Wait {
            node: ask.node,
            question: ask.question.clone(),
            place: ask.place,
            position,
        });
        let entry = &residents.get(request.node.group)?.entry;
        Some(OpenRequest {
            node: request.node,
            group: entry.group.clone(),
            question: request.question.clone(),
            waits: waits.collect(),
            calls: request.asks.open_calls().collect(),
            key,
            role: entry.role,
        })
    });
    open.collect()
}
