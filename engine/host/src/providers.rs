use std::sync::Arc;

use futures_util::future::BoxFuture;
use nigari_model::{ProviderSource, ResourceMode};

use crate::{Diagnostic, HostError, Schema, Type, Value};

/// What providers know apart from any instance: schemas, validation and functions.
///
/// Without it every resource is open, and provider functions give unknowns. The built-in provider
/// (`terraform_data`) is never asked about.
///
/// # Concurrency
///
/// Each call runs as its own task on the host's runtime, with no limit on how many run at once.
/// A schema is asked for once in an evaluation. The futures are dropped if it is cancelled.
pub trait Providers: Send + Sync + 'static {
    /// The schema of a provider's own configuration or of one of its resource types; `None` leaves it open.
    ///
    /// The provider's own is asked for first. If that fails, nothing more is asked about the provider.
    fn schema(
        &self,
        request: SchemaRequest,
    ) -> impl Future<Output = Result<Option<Schema>, HostError>> + Send;

    /// Checks a configuration, which may hold unknowns, before it is used. Code with no instances is
    /// checked too.
    fn validate(&self, request: ValidationRequest) -> impl Future<Output = Vec<Diagnostic>> + Send {
        drop(request);
        async { Vec::new() }
    }

    /// Calls `provider::NAME::FUNCTION(…)`. It must be pure, and its arguments may be unknown.
    ///
    /// An error is a failure of the call, which `try` can catch. One that is a [`Diagnostic`] says that the
    /// provider itself has failed: it is placed at the provider, and is not caught.
    fn call(&self, call: FunctionCall) -> impl Future<Output = Result<Value, HostError>> + Send {
        drop(call);
        async { Ok(Value::unknown(Type::ANY)) }
    }

    /// Whether a configuration can have any program run, or any file read, through these providers, as it
    /// can through plugins. File functions are then not kept inside the repository, which would guard nothing.
    fn is_unconfined(&self) -> bool {
        false
    }
}

impl<P: Providers> Providers for Arc<P> {
    fn schema(
        &self,
        request: SchemaRequest,
    ) -> impl Future<Output = Result<Option<Schema>, HostError>> + Send {
        P::schema(self, request)
    }

    fn validate(&self, request: ValidationRequest) -> impl Future<Output = Vec<Diagnostic>> + Send {
        P::validate(self, request)
    }

    fn call(&self, call: FunctionCall) -> impl Future<Output = Result<Value, HostError>> + Send {
        P::call(self, call)
    }

    fn is_unconfined(&self) -> bool {
        P::is_unconfined(self)
    }
}

pub trait DynProviders: Send + Sync {
    fn schema(&self, request: SchemaRequest) -> BoxFuture<'_, Result<Option<Schema>, HostError>>;
    fn validate(&self, request: ValidationRequest) -> BoxFuture<'_, Vec<Diagnostic>>;
    fn call(&self, call: FunctionCall) -> BoxFuture<'_, Result<Value, HostError>>;
    fn is_unconfined(&self) -> bool;
}

impl<P: Providers> DynProviders for P {
    fn schema(&self, request: SchemaRequest) -> BoxFuture<'_, Result<Option<Schema>, HostError>> {
        Box::pin(Providers::schema(self, request))
    }

    fn validate(&self, request: ValidationRequest) -> BoxFuture<'_, Vec<Diagnostic>> {
        Box::pin(Providers::validate(self, request))
    }

    fn call(&self, call: FunctionCall) -> BoxFuture<'_, Result<Value, HostError>> {
        Box::pin(Providers::call(self, call))
    }

    fn is_unconfined(&self) -> bool {
        Providers::is_unconfined(self)
    }
}

/// A provider, as a configuration requires it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Provider {
    source: ProviderSource,
    versions: Arc<[String]>,
}

pub fn provider(source: ProviderSource, versions: Vec<String>) -> Provider {
    Provider { source, versions: versions.into() }
}

impl Provider {
    /// Its full address: `HOST/NAMESPACE/TYPE`.
    pub fn source(&self) -> &str {
        self.source.as_str()
    }

    /// Each version constraint that a module puts on it, as written.
    pub fn version_constraints(&self) -> impl Iterator<Item = &str> {
        self.versions.iter().map(String::as_str)
    }

    /// Whether it is the provider of `terraform_data`, which needs no plugin.
    pub fn is_built_in(&self) -> bool {
        self.source.is_built_in()
    }
}

/// Names a kind of block: a provider's own, or one of its resource types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SchemaRequest {
    provider: Provider,
    resource_type: Option<(ResourceMode, Arc<str>)>,
}

pub fn schema_request(provider: Provider, resource_type: Option<(ResourceMode, &str)>) -> SchemaRequest {
    SchemaRequest { provider, resource_type: resource_type.map(|(mode, name)| (mode, name.into())) }
}

impl SchemaRequest {
    /// The provider.
    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// The resource type, or `None` for the provider's own configuration.
    pub fn resource_type(&self) -> Option<(ResourceMode, &str)> {
        self.resource_type.as_ref().map(|(mode, name)| (*mode, &**name))
    }
}

/// A configuration to check.
#[derive(Clone, Debug)]
pub struct ValidationRequest {
    block: SchemaRequest,
    config: Value,
}

pub fn validation_request(block: SchemaRequest, config: Value) -> ValidationRequest {
    ValidationRequest { block, config }
}

impl ValidationRequest {
    /// The kind of block that it configures.
    pub fn block(&self) -> &SchemaRequest {
        &self.block
    }

    /// The configuration, decoded by the schema if there is one.
    pub fn config(&self) -> &Value {
        &self.config
    }
}

/// A call of a provider's function.
#[derive(Clone, Debug)]
pub struct FunctionCall {
    provider: Provider,
    name: String,
    arguments: Vec<Value>,
}

pub fn function_call(provider: Provider, name: String, arguments: Vec<Value>) -> FunctionCall {
    FunctionCall { provider, name, arguments }
}

impl FunctionCall {
    /// The provider.
    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// The function's name, without its namespace.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, not converted and with no marks. The result gets their marks.
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }
}
