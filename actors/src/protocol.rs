//! The messages between nodes.

use std::sync::Arc;

use nigari_host::ResourceInstance;
use nigari_host::internal::ProviderRecord;
use nigari_model::Shared;
use nigari_values::{ArcStr, Provenance, Value};

use crate::family::Family;
use crate::host::HostReply;
use crate::registry::NodeId;

slotmap::new_key_type! {
    /// Names an open request within its shard. A late answer finds that the key has expired.
    pub struct RequestKey;
}

/// What a node can be asked. It works each answer out once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Its value; for a block, that of all its instances.
    Value,
    /// A block's instances.
    Instances,
    /// One attribute or output of all a block's instances.
    Column(ArcStr),
    /// An expression that is the same for all a block's instances.
    Shared(u32),
    /// What a block's `depends_on`, and those above it, stand for, once all of that is done.
    Barrier,
    /// The resource instances in a block or module instance, once they have their results.
    Done,
    /// The provider instance that an entry of `providers` chooses for a module instance.
    ProviderKey(u32),
    /// Put to the host rather than to a node. The text tells a request's calls apart.
    Host(ArcStr),
}

#[derive(Clone)]
pub enum Answer {
    Value(Value),
    Instance(ResourceInstance),
    Family(Arc<Family>),
    Shared(Arc<Shared>),
    Provider(Arc<ProviderRecord>),
    Host(Arc<HostReply>),
    /// There is no such thing, which is no error.
    Nothing,
    /// It failed, and the error is reported. What it would have given may derive from these.
    Failed(Provenance),
}

/// Where an answer goes.
#[derive(Clone, Copy)]
pub enum Asker {
    /// To the ask at `position` of another request.
    Request { node: NodeId, request: RequestKey, position: u32 },
    /// Nowhere: the node is being checked, and so are the nodes below it.
    Check,
}

/// Asking and answering are two one-way messages, which costs less than awaiting a reply.
pub enum Letter {
    Ask(Question, Asker),
    Answer {
        request: RequestKey,
        position: u32,
        answer: Answer,
    },
    /// From the supervisor, once every member of a request's cycle has been told of it.
    Break(RequestKey),
}

impl actix::Message for Letter {
    type Result = ();
}

impl Answer {
    pub fn value(&self) -> Value {
        match self {
            Answer::Value(value) => value.clone(),
            Answer::Instance(instance) => instance.value().clone().into(),
            Answer::Failed(provenance) => Value::ERROR.marked(&provenance.clone().into()),
            _ => Value::ERROR,
        }
    }
}
