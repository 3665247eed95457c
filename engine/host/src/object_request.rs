use std::fmt;
use std::sync::Arc;

use nigari_changes::Provided;
use nigari_model::{self as model, ResourceAddress, Span};
use nigari_values as values;

use crate::glue::ResponseRecord;
use crate::location::locate;
use crate::{Location, ProviderInstance, Response, Schema, StateObject, Value};

/// What an [`ObjectRequest`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Task {
    /// The value, by today's schema, of an object that was read from a file.
    Upgrade,
    /// The value of an object that a `moved` block has given another type.
    Move,
    /// What the object is like now, or null if it is gone.
    Refresh,
    /// The object that an `import` block names, or null if there is none. It is refreshed next.
    Import,
    /// Any objection to deleting the object, as diagnostics. This only plans: the engine deletes nothing.
    Delete,
}

/// A question about an object that exists, apart from any configuration.
#[derive(Clone)]
pub struct ObjectRequest(Arc<ObjectRequestRecord>);

pub struct ObjectRequestRecord {
    pub task: Task,
    pub address: ResourceAddress,
    pub provider: ProviderInstance,
    pub schema: Option<Arc<model::Schema>>,
    pub object: Option<StateObject>,
    /// An id or an identity.
    pub import: Option<Value>,
    pub span: Option<Span>,
}

impl ObjectRequest {
    /// What is asked for.
    pub fn task(&self) -> Task {
        self.0.task
    }

    /// Where the object is after all moves. The answer is to be of this type.
    pub fn address(&self) -> &ResourceAddress {
        &self.0.address
    }

    /// The provider instance that it belongs to.
    pub fn provider(&self) -> &ProviderInstance {
        &self.0.provider
    }

    /// The schema of its type, if there is one.
    pub fn schema(&self) -> Option<Schema> {
        self.0.schema.clone().map(Schema::from)
    }

    /// The object, unless it is to be imported. For an upgrade or a move it is as it was stored, at its old address.
    pub fn object(&self) -> Option<&StateObject> {
        self.0.object.as_ref()
    }

    /// The `id` of an import.
    pub fn import_id(&self) -> Option<&str> {
        self.0.import.as_ref()?.as_str()
    }

    /// The `identity` of an import.
    pub fn import_identity(&self) -> Option<&Value> {
        self.0.import.as_ref().filter(|import| import.as_str().is_none())
    }

    /// The header of its block, if it still has one.
    pub fn location(&self) -> Option<Location> {
        locate(&self.0.provider.0.sources, self.0.span?)
    }

    /// What nigari answers when there is no `Glue`: the object as it is. After an import, a move, or an upgrade
    /// that takes more than decoding, that leaves the change [undecided](crate::Change::is_undecided).
    pub fn default_response(&self) -> Response {
        let object = self.0.object.as_ref().map(|object| &*object.0);
        ResponseRecord::of(default_object(self.0.task, object, self.0.schema.as_deref())).into()
    }
}

pub fn default_object(
    task: Task,
    object: Option<&nigari_changes::Object>,
    schema: Option<&model::Schema>,
) -> Provided {
    let stand_in = |value| Provided { is_stand_in: true, ..Provided::of(value) };
    match (task, object, schema) {
        (_, None, _) => stand_in(values::Value::UNSEEN),
        (Task::Move, Some(object), _) => stand_in(object.value()),
        (Task::Upgrade, Some(object), Some(schema)) => {
            let is_current = object.json().is_none() || object.schema_version == schema.version;
            let decoded = is_current.then(|| object.value_by(schema).ok()).flatten();
            decoded.map_or_else(|| stand_in(object.value()), Provided::of)
        }
        (_, Some(object), _) => Provided::of(object.value()),
    }
}

impl fmt::Debug for ObjectRequest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("ObjectRequest");
        fields.field("task", &self.task()).field("address", self.address()).finish_non_exhaustive()
    }
}

wraps!(ObjectRequest, ObjectRequestRecord);
