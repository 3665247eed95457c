//! What nodes say to one another, and to the host.

use std::any::TypeId;
use std::sync::Arc;

use nigari_host::internal::{ProviderRecord, RequestRecord, ResponseRecord};
use nigari_host::{
    Diagnostic, FunctionCall, ObjectRequest, ResourceInstance, SchemaRequest, ValidationRequest,
};
use nigari_model::{Schema, Shared, Span};
use nigari_runtime::Protocol;
use nigari_values::{ArcStr, Provenance, Value};

use crate::kinds::Done;
use crate::{Family, Group};

/// The runtime's types, for the configuration language.
pub struct Language;

impl Protocol for Language {
    type Group = Group;
    /// The kind of node, and what tells those of that kind apart.
    type Name = (TypeId, String);
    type Question = Question;
    type Answer = Answer;
    type Place = Span;
    type Call = HostCall;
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
    /// Against a state, whether the changes of a resource's instances fire a trigger, and whether there is any.
    Changes,
    /// The provider instance that an entry of `providers` chooses for a module instance.
    ProviderKey(u32),
}

#[derive(Clone)]
pub enum Answer {
    Value(Value),
    Instance(ResourceInstance),
    Family(Arc<Family>),
    Shared(Arc<Shared>),
    Done(Arc<Done>),
    Provider(Arc<ProviderRecord>),
    Host(Arc<HostReply>),
    /// There is no such thing, which is no error.
    Nothing,
    /// It failed, and the error is reported. What it would have given may derive from these.
    Failed(Provenance),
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

/// What a node wants of the host.
pub enum HostCall {
    Schema(SchemaRequest),
    Validate(ValidationRequest),
    Function(FunctionCall),
    /// A function of the host's own, by name.
    OwnFunction(String, Vec<nigari_host::Value>),
    Resolve(Box<Resolution>),
    Object(ObjectRequest),
}

/// Validation and `Glue` for one resource instance, in one trip to the host.
pub struct Resolution {
    pub validation: Option<ValidationRequest>,
    pub request: RequestRecord,
    /// The instance has not called the host before.
    pub is_first: bool,
}

pub enum HostReply {
    Schema(Option<Arc<Schema>>),
    Value(Value),
    /// What validation found, and the response if there was a `Glue` to ask and no error.
    Checked(Vec<Diagnostic>, Option<ResponseRecord>),
    /// The host's error, or that it panicked.
    Failed(String),
}
