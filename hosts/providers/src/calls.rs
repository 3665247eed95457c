//! What is asked of a plugin, and what is made of its answers.

use std::sync::Arc;

use bytes::Bytes;
use nigari_changes::{first_breach, secrets_of};
use nigari_host::internal::coded_error;
use nigari_host::{Diagnostic, FunctionCall, HostError, Request, Response};
use nigari_model::version::LANGUAGE_VERSION;
use nigari_model::{Code, ResourceMode, Schema, Secrets};
use nigari_values::{Flags, PathStep, Type, Value};
use prost::Message;

use crate::ephemeral::Leases;
use crate::process::{Failure, Process};
use crate::protocol::{self, ClientCapabilities, ConfigRequest, Encoded, Method};
use crate::provider::Plugin;
use crate::report::{self, failed, unusable};
use crate::schema::BlockKind;
use crate::signature::{Parameter, Signature};
use crate::{identity, msgpack};

/// A provider that is offered deferral plans differently even where it does not defer.
pub const CAPABILITIES: Option<ClientCapabilities> =
    Some(ClientCapabilities { takes_deferral: false, takes_write_only: true });
pub const NULL: Option<Encoded> = Some(Encoded { msgpack: Bytes::from_static(&[0xc0]), json: Bytes::new() });

/// A configuration or an object on its way to a plugin.
pub struct Body {
    pub config: Value,
    pub schema: Arc<Schema>,
    pub secrets: Secrets,
}

/// The answer about a resource instance.
#[derive(Default)]
pub struct Answer {
    /// `None` after an error, or if the provider cannot answer before apply.
    pub value: Option<Value>,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` leaves the object's private data as it is.
    pub private: Option<Bytes>,
    /// `None` leaves its identity as it is.
    pub identity: Option<Value>,
    pub requires_replace: Vec<Vec<PathStep>>,
    pub has_legacy_types: bool,
}

impl From<Diagnostic> for Answer {
    fn from(error: Diagnostic) -> Answer {
        Answer::new(None, vec![error])
    }
}

impl Body {
    pub fn new(config: Value, schema: Arc<Schema>, provider_secrets: &Secrets) -> Body {
        let mut secrets = secrets_of(&config, &schema);
        secrets.add_all(provider_secrets);
        Body { config, schema, secrets }
    }

    /// Sends the message that `request` makes around the configuration.
    async fn send<Q: Message, R: Message + Default>(
        &self,
        process: &Process,
        method: Method,
        request: impl FnOnce(Option<Encoded>) -> Q,
    ) -> Result<R, Diagnostic> {
        self.call(process, method, request(Some(self.encoded(&self.config)?))).await
    }

    pub async fn call<R: Message + Default>(
        &self,
        process: &Process,
        method: Method,
        request: impl Message,
    ) -> Result<R, Diagnostic> {
        process.entrust(&self.secrets);
        process.call(method, request).await.map_err(|it| failed(it, &self.secrets))
    }

    pub fn encoded(&self, value: &Value) -> Result<Encoded, Diagnostic> {
        encode_or_refuse(value, self.schema.ty())
    }

    pub fn diagnostics(&self, said: Vec<protocol::Diagnostic>) -> Vec<Diagnostic> {
        said.into_iter().map(|it| report::diagnostic(it, &self.schema, &self.secrets)).collect()
    }

    pub fn answer(
        &self,
        value: Option<Encoded>,
        is_deferred: bool,
        said: Vec<protocol::Diagnostic>,
    ) -> Answer {
        let mut diagnostics = self.diagnostics(said);
        if is_deferred || diagnostics.iter().any(Diagnostic::is_error) {
            return Answer::new(None, diagnostics);
        }
        let reason = match decode(value, self.schema.ty()) {
            Ok(value) if value.as_entries().is_some() => return Answer::new(Some(value), diagnostics),
            Ok(_) => "it is not an object".to_owned(),
            Err(reason) => reason,
        };
        diagnostics.push(unusable(&reason));
        Answer::new(None, diagnostics)
    }
}

impl Answer {
    pub fn new(value: Option<Value>, diagnostics: Vec<Diagnostic>) -> Answer {
        Answer { value, diagnostics, ..Answer::default() }
    }

    /// `otherwise` stands in for a value that is missing.
    pub fn into_response(self, otherwise: impl FnOnce() -> Response) -> Response {
        let Some(value) = self.value else { return otherwise().with_diagnostics(self.diagnostics) };
        let mut response = Response::new(value.into()).requires_replace(self.requires_replace);
        if let Some(private) = self.private {
            response = response.with_private(private.into());
        }
        if let Some(identity) = self.identity {
            response = response.with_identity(identity.into());
        }
        if self.has_legacy_types {
            response = response.with_legacy_types();
        }
        response.with_diagnostics(self.diagnostics)
    }

    /// Takes the value away if `fault_in` finds something wrong with it.
    fn unless(mut self, fault_in: impl FnOnce(&Value) -> Option<Diagnostic>) -> Answer {
        if let Some(error) = self.value.as_ref().and_then(fault_in) {
            self.value = None;
            self.diagnostics.push(error);
        }
        self
    }

    pub fn wholly_known(self) -> Answer {
        self.unless(|value| (!value.is_wholly_known()).then(|| unusable("it holds unknowns")))
    }
}

/// What the plugin says of a configuration, in its own words.
pub async fn validate(
    process: &Process,
    kind: BlockKind<'_>,
    body: &Body,
) -> Result<Vec<protocol::Diagnostic>, Diagnostic> {
    match kind {
        None => {
            let request = |config| protocol::ValidateProviderRequest { config };
            let response = body.send(process, Method::ValidateProvider, request).await;
            response.map(|it: protocol::ValidateProviderResponse| it.diagnostics)
        }
        Some((mode, type_name)) => {
            let method = match mode {
                ResourceMode::Data => Method::ValidateData,
                ResourceMode::Ephemeral => Method::ValidateEphemeral,
                _ => Method::ValidateManaged,
            };
            validate_resource(process, method, type_name, body).await
        }
    }
}

async fn validate_resource(
    process: &Process,
    method: Method,
    type_name: &str,
    body: &Body,
) -> Result<Vec<protocol::Diagnostic>, Diagnostic> {
    let request = about(type_name)(Some(body.encoded(&body.config)?));
    process.entrust(&body.secrets);
    let response = process.call_once(method, request).await.map_err(|it| failed(it, &body.secrets));
    response.map(|it: protocol::Diagnostics| it.diagnostics)
}

pub async fn configure(process: &Process, body: &Body) -> Vec<Diagnostic> {
    match body.send(process, Method::Configure, about(LANGUAGE_VERSION)).await {
        Ok(protocol::Diagnostics { diagnostics: said }) => body.diagnostics(said),
        Err(error) => vec![error],
    }
}

pub async fn plan(
    plugin: &Plugin,
    process: &Process,
    request: &Request,
    mut body: Body,
) -> Result<Answer, Diagnostic> {
    let type_name = request.address().type_name();
    let prior = request.prior().map_or(Value::NULL, |object| object.value().into());
    body.secrets.add_all(&secrets_of(&prior, &body.schema));
    let config = body.encoded(&body.config)?;
    let (encoded_prior, proposed, identity) = match request.prior() {
        Some(object) => {
            let identity = identity::to_send(object, plugin, process).await;
            (Some(body.encoded(&prior)?), body.encoded(&request.proposed().into())?, identity)
        }
        None => (NULL, config.clone(), None),
    };
    let message = protocol::PlanRequest {
        type_name: type_name.into(),
        prior: encoded_prior,
        proposed: Some(proposed),
        config: Some(config),
        private: Bytes::copy_from_slice(request.private()),
        provider_meta: NULL,
        capabilities: CAPABILITIES,
        identity,
    };
    let response: protocol::PlanResponse = body.call(process, Method::Plan, message).await?;
    let answer = Answer {
        private: Some(response.private),
        requires_replace: response.requires_replace.into_iter().map(report::steps).collect(),
        has_legacy_types: response.has_legacy_types,
        ..body.answer(response.planned, response.deferred.is_some(), response.diagnostics)
    };
    // The older SDK cannot keep the contract, and says so. Its plans are taken as they come.
    if answer.has_legacy_types {
        return Ok(answer);
    }
    Ok(answer.unless(|planned| {
        let path = first_breach(&body.config, &prior, planned, &body.schema)?;
        let name = path.first().map(ToString::to_string).unwrap_or_default();
        Some(unusable(&format!("it does not keep {type_name}{name} as it is configured")).at(path))
    }))
}

pub async fn read(process: &Process, type_name: &str, body: &Body) -> Result<Answer, Diagnostic> {
    let type_name = type_name.into();
    let request =
        |config| protocol::ReadRequest { type_name, config, provider_meta: NULL, capabilities: CAPABILITIES };
    let response: protocol::ReadResponse = body.send(process, Method::Read, request).await?;
    Ok(body.answer(response.state, response.deferred.is_some(), response.diagnostics).wholly_known())
}

pub async fn open(
    process: &Arc<Process>,
    type_name: &str,
    body: &Body,
    leases: &Leases,
) -> Result<Answer, Diagnostic> {
    let response: protocol::OpenResponse = body.send(process, Method::Open, about(type_name)).await?;
    let is_refused = response.diagnostics.iter().any(|it| it.severity != protocol::Diagnostic::WARNING);
    let is_deferred = response.deferred.is_some();
    let answer = body.answer(response.result, is_deferred, response.diagnostics).wholly_known();
    if !is_refused && !is_deferred {
        let mut secrets = body.secrets.clone();
        secrets.add_all(&secrets_of(answer.value.as_ref().unwrap_or(&body.config), &body.schema));
        process.entrust(&secrets);
        let lease = protocol::LeaseRequest { type_name: type_name.into(), private: response.private };
        leases.hold(process, lease, response.renew_at, secrets);
    }
    Ok(answer)
}

pub async fn call_function(
    process: &Process,
    call: &FunctionCall,
    signature: &Signature,
    arguments: &[(&Parameter, Value)],
) -> Result<Value, HostError> {
    // Their marks have been taken off, so any of them may be a secret.
    let all = Value::tuple(arguments.iter().map(|(_, value)| value.clone()).collect());
    process.entrust(&secrets_of(&all.flagged(Flags::SENSITIVE), &Schema::default()));
    let encoded =
        arguments.iter().map(|(to, value)| encode(value, &to.ty).map_err(|error| to.refuses(error)));
    let request =
        protocol::CallRequest { name: call.name().into(), arguments: encoded.collect::<Result<_, _>>()? };
    let response: protocol::CallResponse = match process.call(Method::CallFunction, request).await {
        Ok(response) => response,
        Err(Failure::Fault(text)) => return Err(report::fault(text).into()),
        Err(Failure::Refused(text)) => return Err(text.into()),
    };
    if let Some(error) = response.error {
        let blamed = error.argument.and_then(|at| arguments.get(usize::try_from(at).ok()?));
        return Err(blamed
            .map_or(error.text.clone(), |(parameter, _)| parameter.refuses(&error.text))
            .into());
    }
    decode(response.result, &signature.result).map_err(|reason| unusable(&reason).detail().into())
}

fn about(subject: &str) -> impl FnOnce(Option<Encoded>) -> ConfigRequest {
    move |config| ConfigRequest { subject: subject.into(), config, capabilities: CAPABILITIES }
}

fn encode(value: &Value, ty: &Type) -> Result<Encoded, msgpack::Error> {
    Ok(Encoded { msgpack: msgpack::encode(value, ty)?.into(), json: Bytes::new() })
}

pub fn encode_or_refuse(value: &Value, ty: &Type) -> Result<Encoded, Diagnostic> {
    encode(value, ty).map_err(|error| {
        coded_error(Code::ConfigurationNotSent, format!("It cannot go to the provider, since {error}."))
    })
}

pub fn decode(encoded: Option<Encoded>, ty: &Type) -> Result<Value, String> {
    match encoded.unwrap_or_default() {
        Encoded { msgpack, .. } if !msgpack.is_empty() => {
            msgpack::decode(&msgpack, ty).map_err(|it| it.to_string())
        }
        Encoded { json, .. } if !json.is_empty() => Err("it is in JSON, and only MessagePack is read".into()),
        _ => Err("it is missing".into()),
    }
}
