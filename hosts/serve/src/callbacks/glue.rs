//! The callbacks that give resource instances their results.

use nigari_api::{self as api, Diagnostic, Glue, HostError, Kind, ObjectRequest, Phase, Request, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Callback, Host};
use crate::wire::{
    Address, Bytes, HostDiagnostic, Lifecycle, ProviderInstance, Range, RequestPhase, StateObject, Step,
    Task, Type, Value, sorted_texts,
};

/// A resource instance that is ready for its result. `call/details` tells more. The answer null is the default result.
#[derive(Serialize, JsonSchema)]
pub struct Resolve {
    #[serde(flatten)]
    address: Address,
    phase: RequestPhase,
    /// Its arguments and nested blocks: decoded by the schema, or else as written.
    config: Value,
    /// The address of its provider instance.
    provider: String,
    /// OpenTofu would leave this data source unread, or this ephemeral resource unopened, until apply.
    waits_for_apply: bool,
    /// The object that it has. With none, a new one is to be planned or made.
    prior: Option<Box<StateObject>>,
}

impl Call for Resolve {
    const METHOD: &str = "resolve";
    type Reply = Option<Resolution>;
}

/// With neither `value` nor `attributes`, the instance gets the default result.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Resolution {
    /// The whole object.
    value: Option<Value>,
    /// An object of attributes to add: to `value`; or in apply, or with a prior object, to the proposed one; or else
    /// to the default result.
    attributes: Option<Value>,
    /// The data source was not read, or the ephemeral resource not opened, and will be in apply.
    put_off: bool,
    /// An error among them fails the instance.
    diagnostics: Vec<HostDiagnostic>,
    /// The paths that cannot change in place.
    requires_replace: Vec<Vec<Step>>,
    private: Option<Bytes>,
    identity: Option<Value>,
}

impl Resolution {
    /// `base` gives what `attributes` are added to, if there is no `value`.
    fn response(
        self,
        default: impl FnOnce() -> Response,
        base: impl FnOnce() -> api::Value,
    ) -> Result<Response, HostError> {
        let response = match (self.value.map(api::Value::from), self.attributes.map(api::Value::from)) {
            (None, None) => default(),
            (Some(value), None) => Response::new(value),
            (value, Some(added)) if matches!(added.kind(), Kind::Object | Kind::Map) => Response::new(
                added.entries().fold(value.unwrap_or_else(base), |all, (name, part)| all.with(name, part)),
            ),
            (_, Some(_)) => return Err("the host's `attributes` are not an object".into()),
        };
        let paths = self.requires_replace.into_iter().map(|path| path.into_iter().map(Into::into).collect());
        let mut response =
            response.requires_replace(paths).with_diagnostics(self.diagnostics.into_iter().map(Into::into));
        response = self.private.map(|bytes| bytes.0).into_iter().fold(response, Response::with_private);
        response = self.identity.map(Into::into).into_iter().fold(response, Response::with_identity);
        Ok(if self.put_off { response.put_off() } else { response })
    }
}

/// What few hosts need of a call of `resolve`, or may be long.
#[derive(Serialize, JsonSchema)]
pub struct RequestDetails {
    provider: ProviderInstance,
    requires: Vec<String>,
    depends_on: Vec<String>,
    references: Vec<String>,
    lifecycle: Lifecycle,
    has_conditions: bool,
    in_check: bool,
    /// The type of its result, if it has a schema.
    schema_type: Option<Type>,
    /// The default result.
    default: Value,
    /// The configuration, with what the provider computed for the prior object.
    proposed: Value,
    /// What to hand the provider.
    private: Bytes,
    /// With no prior object, the one whose place it takes.
    replaces: Option<StateObject>,
    range: Option<Range>,
    /// The place of each of the `paths` that were asked for.
    ranges: Vec<Option<Range>>,
}

impl RequestDetails {
    pub fn new(request: &Request, paths: Vec<Vec<Step>>) -> RequestDetails {
        RequestDetails {
            provider: ProviderInstance::new(request.provider(), Value::of),
            requires: sorted_texts(request.requires()),
            depends_on: sorted_texts(request.depends_on()),
            references: sorted_texts(request.references()),
            lifecycle: request.lifecycle().into(),
            has_conditions: request.has_conditions(),
            in_check: request.is_in_check(),
            schema_type: request.schema().map(|schema| Type(schema.ty())),
            default: request.default_response().value().into(),
            proposed: request.proposed().into(),
            private: Bytes(request.private().into()),
            replaces: request.replaces().map(Into::into),
            range: Range::of(request.location()),
            ranges: paths.into_iter().map(|path| Range::of(request.location_of(path))).collect(),
        }
    }
}

/// Something to do with a stored object. The answer null is the default; the value null says that it does not exist.
#[derive(Serialize, JsonSchema)]
pub struct ObjectTask {
    task: Task,
    /// Where the object is now.
    #[serde(flatten)]
    address: Address,
    provider: ProviderInstance,
    /// Null for an import.
    object: Option<StateObject>,
    import_id: Option<String>,
    import_identity: Option<Value>,
    range: Option<Range>,
}

impl Call for ObjectTask {
    const METHOD: &str = "object";
    type Reply = Option<Resolution>;
}

/// The last call, made once: when everything has been evaluated, or the evaluation is cancelled.
#[derive(Serialize, JsonSchema)]
pub struct Finish {}

impl Call for Finish {
    const METHOD: &str = "finish";
    type Reply = Option<Vec<HostDiagnostic>>;
}

impl Glue for Host {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        if !self.answers(Callback::Resolve) {
            return Ok(request.default_response());
        }
        let call = Resolve {
            address: request.address().into(),
            phase: request.phase().into(),
            config: Value::of(request.config()),
            provider: request.provider().address().into(),
            waits_for_apply: request.waits_for_apply(),
            prior: request.prior().map(|prior| Box::new(prior.into())),
        };
        let reply = self.ask_on(Some(request.evaluation().clone()), Some(request.clone()), call).await?;
        let is_whole = request.phase() == Phase::Apply || request.prior().is_some();
        let base = || match is_whole && !request.provider().provider().is_built_in() {
            true => request.proposed(),
            false => request.default_response().value(),
        };
        reply.unwrap_or_default().response(|| request.default_response(), base)
    }

    async fn object(&self, request: ObjectRequest) -> Result<Response, HostError> {
        if !self.answers(Callback::Object) {
            return Ok(request.default_response());
        }
        let call = ObjectTask {
            task: request.task().into(),
            address: request.address().into(),
            provider: ProviderInstance::new(request.provider(), Value::of),
            object: request.object().map(Into::into),
            import_id: request.import_id().map(Into::into),
            import_identity: request.import_identity().map(Value::of),
            range: Range::of(request.location()),
        };
        let base =
            || request.object().map_or_else(|| api::Value::object::<&str, bool>([]), api::StateObject::value);
        self.ask(call).await?.unwrap_or_default().response(|| request.default_response(), base)
    }

    async fn finish(&self) -> Vec<Diagnostic> {
        if self.answers(Callback::Finish) { diagnostics(self.ask(Finish {}).await) } else { Vec::new() }
    }
}

/// What the host said, or that it failed.
pub fn diagnostics(reply: Result<Option<Vec<HostDiagnostic>>, HostError>) -> Vec<Diagnostic> {
    match reply {
        Ok(said) => said.into_iter().flatten().map(Into::into).collect(),
        Err(error) => vec![Diagnostic::error("The host failed", error.to_string())],
    }
}
