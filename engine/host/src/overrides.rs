use std::fmt;
use std::sync::Arc;

use nigari_model::{self as model, ModuleAddress, Phase, ResourceAddress, ResourceMode};

use crate::{Diagnostic, Location, ProviderInstance, Schema, Target, Value};

/// Answers for some resource instances and module outputs in place of their provider or expression.
///
/// It is asked before [`Glue`](crate::Glue), which is not called for an instance that it answers for. The
/// instance is still validated, and its conditions still checked.
///
/// # Concurrency
///
/// Every method must be pure and quick: it runs on the engine's threads, on several at once, and perhaps more
/// than once for one instance. So an instance that it does not serve costs no trip to the host's runtime.
pub trait Overrides: Send + Sync + 'static {
    /// Whether [`resolve`](Overrides::resolve) is to be called for the instances of such a block.
    fn serves(&self, mode: ResourceMode, type_name: &str) -> bool;

    /// The result of one instance or placeholder, or `None` to leave it to others. An error fails the instance.
    fn resolve(&self, request: &OverrideRequest<'_>) -> Result<Option<Override>, Diagnostic>;

    /// An object with some of the outputs of a module instance or placeholder, which need not be installed.
    /// The others are evaluated as usual.
    fn outputs(&self, module: &ModuleAddress) -> Option<Value> {
        _ = module;
        None
    }

    /// Whether it stands in for all of a module instance. Only that one's variables are then evaluated, it has no
    /// resources, and an output that [`outputs`](Overrides::outputs) leaves out is null.
    fn replaces(&self, module: &ModuleAddress) -> bool {
        _ = module;
        false
    }

    /// The root module's provider configurations that it stands in for, whether or not they have a block: `aws`,
    /// `aws.eu`. A block keeps its `for_each`, and its body is set aside.
    fn providers(&self) -> Vec<String> {
        Vec::new()
    }

    /// The arguments of one of those, as an object. `None` leaves it empty, and does not have it validated.
    /// For one that has no block it is asked only if there are [`Providers`](crate::Providers).
    fn configure(&self, name: &str, schema: Option<Schema>) -> Result<Option<Value>, Diagnostic> {
        _ = (name, schema);
        Ok(None)
    }

    /// What it expects the configuration to have. The plan has an error for each that matches nothing.
    fn targets(&self) -> Vec<Target> {
        Vec::new()
    }
}

impl<O: Overrides> Overrides for Arc<O> {
    fn serves(&self, mode: ResourceMode, type_name: &str) -> bool {
        O::serves(self, mode, type_name)
    }

    fn resolve(&self, request: &OverrideRequest<'_>) -> Result<Option<Override>, Diagnostic> {
        O::resolve(self, request)
    }

    fn outputs(&self, module: &ModuleAddress) -> Option<Value> {
        O::outputs(self, module)
    }

    fn replaces(&self, module: &ModuleAddress) -> bool {
        O::replaces(self, module)
    }

    fn providers(&self) -> Vec<String> {
        O::providers(self)
    }

    fn configure(&self, name: &str, schema: Option<Schema>) -> Result<Option<Value>, Diagnostic> {
        O::configure(self, name, schema)
    }

    fn targets(&self) -> Vec<Target> {
        O::targets(self)
    }
}

/// A resource instance that [`Overrides`] may answer for.
pub struct OverrideRequest<'a>(OverrideRequestRecord<'a>);

pub struct OverrideRequestRecord<'a> {
    pub address: &'a ResourceAddress,
    pub phase: Phase,
    pub config: Value,
    pub prior: Option<Value>,
    pub schema: Option<Arc<model::Schema>>,
    pub provider: ProviderInstance,
    pub provider_name: Option<String>,
}

impl OverrideRequest<'_> {
    /// The instance, or the placeholder.
    pub fn address(&self) -> &ResourceAddress {
        self.0.address
    }

    /// What the evaluation is for.
    pub fn phase(&self) -> Phase {
        self.0.phase
    }

    /// Its arguments and nested blocks, as an object: decoded by the schema, or else as written.
    pub fn config(&self) -> &Value {
        &self.0.config
    }

    /// The value of the object that it is to update. `None` for a new one. An answer that is wholly known
    /// decides the change: it is none if the result is this value. Any other leaves it undecided.
    pub fn prior(&self) -> Option<Value> {
        self.0.prior.clone()
    }

    /// The schema of its type, if there is one.
    pub fn schema(&self) -> Option<Schema> {
        self.0.schema.clone().map(Schema::from)
    }

    /// The provider instance that it belongs to.
    pub fn provider(&self) -> &ProviderInstance {
        &self.0.provider
    }

    /// What the root module calls that provider's configuration: `aws`, `aws.eu`. `None` if its block is in
    /// another module.
    pub fn provider_name(&self) -> Option<&str> {
        self.0.provider_name.as_deref()
    }
}

impl fmt::Debug for OverrideRequest<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("OverrideRequest");
        fields.field("address", self.address()).field("config", self.config()).finish_non_exhaustive()
    }
}

#[doc(hidden)]
impl<'a> From<OverrideRequestRecord<'a>> for OverrideRequest<'a> {
    fn from(record: OverrideRequestRecord<'a>) -> OverrideRequest<'a> {
        OverrideRequest(record)
    }
}

/// What [`Overrides`] knows of a resource instance. All else is as it would be without a provider.
#[derive(Clone, Debug)]
#[must_use]
pub struct Override(OverrideRecord);

#[derive(Clone, Debug, Default)]
pub struct OverrideRecord {
    /// `None` leaves a data source unread.
    pub attributes: Option<Value>,
    pub document: Option<Value>,
    pub location: Option<Location>,
}

impl Override {
    /// Gives the instance the attributes of this object. With a schema they must be in it and fit it, and an
    /// attribute that an object inside one lacks is unknown.
    pub fn new(attributes: Value) -> Override {
        Override(OverrideRecord { attributes: Some(attributes), ..OverrideRecord::default() })
    }

    /// Gives it none, and leaves a data source unread.
    pub fn unread() -> Override {
        Override(OverrideRecord::default())
    }

    /// Says where the attributes come from, for the error if they do not fit.
    pub fn written_at(self, location: Location) -> Override {
        Override(OverrideRecord { location: Some(location), ..self.0 })
    }
}

#[doc(hidden)]
impl From<Override> for OverrideRecord {
    fn from(given: Override) -> OverrideRecord {
        given.0
    }
}

wraps!(Override, OverrideRecord);
