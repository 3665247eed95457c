use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use nigari_changes::{Provided, Unprovided, proposed};
use nigari_model::{self as model, InstanceKey, Phase, Places, ResourceAddress, Sources, Span};
use nigari_values::{self as values, ArcStr, PathStep, Provenance};

use crate::location::locate;
use crate::{
    Diagnostic, Evaluation, HostError, Lifecycle, Location, ObjectRequest, ProviderInstance, Schema,
    StateObject, Value,
};

/// Gives each resource instance its result: plans it, reads it or creates it.
///
/// # Concurrency
///
/// [`resolve`](Glue::resolve) is called for each resource instance as soon as all that the instance
/// requires has its result. Each call runs as its own task on the host's runtime, and as many run at once
/// as the evaluation's concurrency limit allows. A call gives up its place while it awaits a question
/// that it asked, in its own task or through [`Request::evaluation`]. The futures are dropped if the evaluation is cancelled.
pub trait Glue: Send + Sync + 'static {
    /// The result of one instance.
    ///
    /// In validate and plan it is called for placeholders too. In apply it is not, nor for an instance
    /// whose upstream failed. It is never called for one whose own configuration or precondition failed.
    /// An error, a panic or a value that does not fit the schema becomes a diagnostic on the instance.
    ///
    /// With no [`State`](crate::State) it is called once. With one, a replacement is planned in a second call,
    /// which has no [prior](Request::prior) object, and in apply an instance that does not change gets no call.
    fn resolve(&self, request: Request) -> impl Future<Output = Result<Response, HostError>> + Send;

    /// Upgrades, moves, refreshes or imports an object, or plans its deletion: see [`Task`](crate::Task).
    /// It is called only against a state, and never for `terraform_data`.
    fn object(&self, request: ObjectRequest) -> impl Future<Output = Result<Response, HostError>> + Send {
        async move { Ok(request.default_response()) }
    }

    /// The last call, made once: when everything has been evaluated, or the evaluation is cancelled.
    fn finish(&self) -> impl Future<Output = Vec<Diagnostic>> + Send {
        async { Vec::new() }
    }
}

impl<G: Glue> Glue for Arc<G> {
    fn resolve(&self, request: Request) -> impl Future<Output = Result<Response, HostError>> + Send {
        G::resolve(self, request)
    }

    fn object(&self, request: ObjectRequest) -> impl Future<Output = Result<Response, HostError>> + Send {
        G::object(self, request)
    }

    fn finish(&self) -> impl Future<Output = Vec<Diagnostic>> + Send {
        G::finish(self)
    }
}

pub trait DynGlue: Send + Sync {
    fn resolve(&self, request: Request) -> BoxFuture<'_, Result<Response, HostError>>;
    fn object(&self, request: ObjectRequest) -> BoxFuture<'_, Result<Response, HostError>>;
    fn finish(&self) -> BoxFuture<'_, Vec<Diagnostic>>;
}

impl<G: Glue> DynGlue for G {
    fn resolve(&self, request: Request) -> BoxFuture<'_, Result<Response, HostError>> {
        Box::pin(Glue::resolve(self, request))
    }

    fn object(&self, request: ObjectRequest) -> BoxFuture<'_, Result<Response, HostError>> {
        Box::pin(Glue::object(self, request))
    }

    fn finish(&self) -> BoxFuture<'_, Vec<Diagnostic>> {
        Box::pin(Glue::finish(self))
    }
}

/// All that is known about a resource instance that is ready for its result.
#[derive(Clone)]
pub struct Request(Arc<RequestRecord>, Evaluation);

pub struct RequestRecord {
    pub address: ResourceAddress,
    pub phase: Phase,
    pub config: Value,
    pub prior: Option<StateObject>,
    pub replaces: Option<StateObject>,
    pub private: Option<Arc<[u8]>>,
    pub block_names: Vec<ArcStr>,
    pub schema: Option<Arc<model::Schema>>,
    pub provider: ProviderInstance,
    pub requires: Provenance,
    pub depends_on: Provenance,
    /// Holds the instances that `references` gives, among others.
    pub reads: Provenance,
    /// The resources that the block names, with no key.
    pub named: Vec<ResourceAddress>,
    pub lifecycle: Lifecycle,
    pub has_conditions: bool,
    pub waits_for_apply: bool,
    pub is_in_check: bool,
    pub span: Span,
    pub places: Places,
    pub sources: Arc<Sources>,
}

impl Request {
    /// The instance, or the placeholder.
    pub fn address(&self) -> &ResourceAddress {
        &self.0.address
    }

    /// What is asked for. In apply, an instance that no plan has decided on is first asked about as in a plan.
    pub fn phase(&self) -> Phase {
        self.0.phase
    }

    /// Its arguments and nested blocks, as an object: decoded by the schema, or else as written.
    /// What `ignore_changes` names is as in the [prior](Request::prior) object.
    pub fn config(&self) -> &Value {
        &self.0.config
    }

    /// The object that is to be updated: upgraded, moved, and refreshed or imported. `None` asks for a new one.
    pub fn prior(&self) -> Option<&StateObject> {
        self.0.prior.as_ref()
    }

    /// The object whose place a new one takes.
    pub fn replaces(&self) -> Option<&StateObject> {
        self.0.replaces.as_ref()
    }

    /// The configuration, with the prior object's values for what the schema leaves to the provider.
    pub fn proposed(&self) -> Value {
        match (self.prior(), &self.0.schema) {
            (Some(prior), Some(schema)) => Value(proposed(&self.0.config.0, &prior.value().0, schema)),
            _ => self.0.config.clone(),
        }
    }

    /// What the provider last kept for this instance: with the prior object, or in its last answer.
    pub fn private(&self) -> &[u8] {
        self.0.private.as_deref().unwrap_or_default()
    }

    /// The schema of its type, if there is one.
    pub fn schema(&self) -> Option<Schema> {
        self.0.schema.clone().map(Schema::from)
    }

    /// The provider instance that it belongs to.
    pub fn provider(&self) -> &ProviderInstance {
        &self.0.provider
    }

    /// The resource instances that it requires directly, each once. They are found as they are asked for.
    pub fn requires(&self) -> impl Iterator<Item = &ResourceAddress> + Send {
        self.0.requires.origins().filter(|required| **required != self.0.address)
    }

    /// Those of [`requires`](Request::requires) that come from its own `depends_on` or a module's above it.
    /// A data source or ephemeral resource gets what OpenTofu looks at before it puts a read off: every
    /// instance of a resource that it names, and for a module also those that its arguments read.
    pub fn depends_on(&self) -> impl Iterator<Item = &ResourceAddress> + Send {
        self.0.depends_on.origins()
    }

    /// Those of [`requires`](Request::requires) that its block names itself, rather than through a local,
    /// variable or module. A data source or ephemeral resource gets every instance of a resource that it
    /// names, read or not, since that is what OpenTofu looks at before it puts a read off.
    pub fn references(&self) -> impl Iterator<Item = &ResourceAddress> + Send {
        let is_named = |read: &&ResourceAddress| self.0.named.contains(&read.with_key(InstanceKey::None));
        self.0.reads.origins().filter(is_named)
    }

    /// Its `lifecycle` block.
    pub fn lifecycle(&self) -> &Lifecycle {
        &self.0.lifecycle
    }

    /// Whether the block has a precondition or a postcondition.
    pub fn has_conditions(&self) -> bool {
        self.0.has_conditions
    }

    /// In plan, whether OpenTofu would leave this data source unread, or this ephemeral resource unopened, until
    /// apply, because of the changes that are pending. Answer such a one with [`Response::put_off`].
    pub fn waits_for_apply(&self) -> bool {
        self.0.waits_for_apply
    }

    /// Whether it is a data source inside a `check` block. The errors of one become warnings.
    pub fn is_in_check(&self) -> bool {
        self.0.is_in_check
    }

    /// The header of its block.
    pub fn location(&self) -> Option<Location> {
        locate(&self.0.sources, self.0.span)
    }

    /// Where an argument or nested block is written: the place of the longest start of `path` that is.
    pub fn location_of<S: Into<PathStep>>(&self, path: impl IntoIterator<Item = S>) -> Option<Location> {
        let path: Vec<_> = path.into_iter().map(Into::into).collect();
        locate(&self.0.sources, self.0.places.find(&path)?)
    }

    /// Asks questions on this instance's behalf, from any task, so that a loop through them is named as a cycle.
    /// This handle does not keep the evaluation alive.
    pub fn evaluation(&self) -> &Evaluation {
        &self.1
    }

    /// What nigari answers when there is no `Glue`: what is written, with unknowns for the rest.
    /// For a prior object of any type but `terraform_data`, that leaves the change undecided.
    pub fn default_response(&self) -> Response {
        let request = &*self.0;
        let unprovided = Unprovided {
            address: &request.address,
            phase: request.phase,
            config: &request.config.0,
            block_names: &request.block_names,
            schema: request.schema.as_deref(),
            is_built_in: request.provider.provider().is_built_in(),
            prior: request.prior.as_ref().map(|it| &*it.0),
            replaces: request.replaces.as_ref().map(|it| &*it.0),
        };
        Response(ResponseRecord { is_put_off: true, ..ResponseRecord::of(unprovided.result()) })
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Request");
        fields.field("address", self.address()).field("config", self.config()).finish_non_exhaustive()
    }
}

/// The result of a resource instance.
#[derive(Clone, Debug)]
pub struct Response(ResponseRecord);

#[derive(Clone, Debug)]
pub struct ResponseRecord {
    pub provided: Provided,
    pub is_put_off: bool,
    pub has_legacy_types: bool,
    pub private: Option<Arc<[u8]>>,
    pub identity: Option<Arc<values::Value>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl ResponseRecord {
    pub fn of(provided: Provided) -> ResponseRecord {
        let (is_put_off, has_legacy_types) = (false, false);
        ResponseRecord {
            provided,
            is_put_off,
            has_legacy_types,
            private: None,
            identity: None,
            diagnostics: Vec::new(),
        }
    }
}

wraps!(Response, ResponseRecord);

impl Response {
    /// The instance's value: an object, which may hold unknowns unless the phase is apply.
    /// What is sensitive in the configuration or the schema is marked in it afterwards.
    /// Its text is taken as exact, even where it is copied from [`Request::default_response`].
    pub fn new(value: Value) -> Response {
        let kept = values::Flags::OPEN | values::Flags::INCOMPLETE;
        let value = value.0.deep_unflagged((values::Flags::UNSETTLED - kept) | values::Flags::UNIFIED);
        Response(ResponseRecord::of(Provided::of(value)))
    }

    /// Names the attributes that cannot change in place. If one differs from the prior object's, that is replaced.
    pub fn requires_replace(mut self, paths: impl IntoIterator<Item = Vec<PathStep>>) -> Response {
        self.0.provided.requires_replace.extend(paths);
        self
    }

    /// Sets what the provider keeps beside the object. Without this, what it had stays.
    pub fn with_private(mut self, bytes: Vec<u8>) -> Response {
        self.0.private = Some(bytes.into());
        self
    }

    /// Sets the attributes by which the provider identifies the object. Without this, those that it had stay.
    pub fn with_identity(mut self, identity: Value) -> Response {
        self.0.identity = Some(Arc::new(identity.0.untracked()));
        self
    }

    /// Says that the provider is built on the older SDK, which may plan what `ignore_changes` names anew.
    #[doc(hidden)]
    pub fn with_legacy_types(mut self) -> Response {
        self.0.has_legacy_types = true;
        self
    }

    /// Says that a data source was not read, or an ephemeral resource not opened, and will be in apply.
    pub fn put_off(mut self) -> Response {
        self.0.is_put_off = true;
        self
    }

    /// Adds diagnostics. An error among them fails the instance.
    pub fn with_diagnostics(mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Response {
        self.0.diagnostics.extend(diagnostics);
        self
    }

    /// The instance's value.
    pub fn value(&self) -> Value {
        Value(self.0.provided.value.clone())
    }

    /// The diagnostics so far.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }
}

impl From<Value> for Response {
    fn from(value: Value) -> Response {
        Response::new(value)
    }
}

/// The host's questions through `evaluation` count as the instance's own.
pub fn request(record: RequestRecord, evaluation: Evaluation) -> Request {
    Request(Arc::new(record), evaluation)
}

#[doc(hidden)]
impl From<Response> for ResponseRecord {
    fn from(response: Response) -> ResponseRecord {
        response.0
    }
}
