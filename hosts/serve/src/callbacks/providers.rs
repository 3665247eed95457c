//! The callbacks that stand in for providers.

use nigari_api::{
    self as api, Diagnostic, FunctionCall, HostError, Providers, SchemaRequest, ValidationRequest,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::glue::diagnostics;
use super::{Call, Callback, Host};
use crate::wire::{HostDiagnostic, Mode, Provider, Schema, Value};

/// A resource type, or with no `type` the provider's own configuration. The answer null leaves it open.
#[derive(Serialize, JsonSchema)]
pub struct FindSchema {
    provider: Provider,
    mode: Option<Mode>,
    r#type: Option<String>,
}

impl From<&SchemaRequest> for FindSchema {
    fn from(request: &SchemaRequest) -> FindSchema {
        let (mode, r#type) = request.resource_type().map(|(mode, name)| (mode.into(), name.into())).unzip();
        FindSchema { provider: request.provider().into(), mode, r#type }
    }
}

impl Call for FindSchema {
    const METHOD: &str = "schema";
    type Reply = Option<Schema>;
}

/// A configuration to check, which may hold unknowns.
#[derive(Serialize, JsonSchema)]
pub struct Validate {
    #[serde(flatten)]
    block: FindSchema,
    config: Value,
}

impl Call for Validate {
    const METHOD: &str = "validate";
    type Reply = Option<Vec<HostDiagnostic>>;
}

/// A call of `provider::NAME::FUNCTION`, whose arguments may be unknown.
#[derive(Serialize, JsonSchema)]
pub struct ProviderFunctionCall {
    provider: Provider,
    name: String,
    arguments: Vec<Value>,
}

impl Call for ProviderFunctionCall {
    const METHOD: &str = "provider_function";
    type Reply = Value;
}

impl Providers for Host {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<api::Schema>, HostError> {
        if !self.answers(Callback::Schema) {
            return Ok(None);
        }
        Ok(self.ask(FindSchema::from(&request)).await?.map(Into::into))
    }

    async fn validate(&self, request: ValidationRequest) -> Vec<Diagnostic> {
        if !self.answers(Callback::Validate) {
            return Vec::new();
        }
        diagnostics(
            self.ask(Validate { block: request.block().into(), config: Value::of(request.config()) }).await,
        )
    }

    async fn call(&self, call: FunctionCall) -> Result<api::Value, HostError> {
        if !self.answers(Callback::ProviderFunction) {
            return Ok(api::Value::unknown(api::Type::ANY));
        }
        let (provider, arguments) =
            (call.provider().into(), call.arguments().iter().map(Value::of).collect());
        Ok(self.ask(ProviderFunctionCall { provider, name: call.name().into(), arguments }).await?.into())
    }
}
