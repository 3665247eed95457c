//! What a run's evaluations have in place of providers.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use nigari_api::internal::{Code, DynGlue, coded_error};
use nigari_api::language::{Body, Scope};
use nigari_api::{
    Diagnostic, Glue, HostError, ModuleAddress, ObjectRequest, Override, OverrideRequest, Overrides, Phase,
    Provider, ProviderInstance, Request, ResourceAddress, ResourceMode, Response, Schema, Target, Type,
    Value,
};
use nigari_mocks::RunMocks;

use crate::file::{Run, TestFile};
use crate::lock;

/// What the test file puts in place of one of the root module's provider configurations.
enum Route {
    /// By its name in the file.
    Mock(String),
    Real(Body),
}

/// A run's mocks and provider configurations.
pub struct Routing {
    pub mocks: RunMocks,
    /// By the root module's names.
    routes: BTreeMap<String, Route>,
    /// For the bodies of real configurations, if there is a provider to take them.
    scope: Option<Scope>,
}

impl Routing {
    pub fn new(
        file: &TestFile,
        run: &Run,
        mocks: RunMocks,
        scope: Option<Scope>,
    ) -> Result<Routing, Vec<Diagnostic>> {
        let route = |name: &str| match file.mocks.providers().any(|mock| mock == name) {
            true => Some(Route::Mock(name.into())),
            false => file.providers.get(name).cloned().map(Route::Real),
        };
        let (mut routes, mut mistakes) = (BTreeMap::new(), mocks.mistakes().to_vec());
        if run.providers.is_empty() {
            let all = file.mocks.providers().chain(file.providers.keys().map(String::as_str));
            routes.extend(all.filter_map(|name| Some((name.into(), route(name)?))));
        }
        for passing in &run.providers {
            let (name, location) = (&passing.in_file.text, passing.in_file.location.clone());
            match route(name) {
                Some(route) => _ = routes.insert(passing.in_module.clone(), route),
                None => {
                    let detail = format!("This file has no `provider` or `mock_provider` block for {name}.");
                    mistakes
                        .push(coded_error(Code::UndeclaredProviderConfiguration, detail).located(location));
                }
            }
        }
        if mistakes.is_empty() { Ok(Routing { mocks, routes, scope }) } else { Err(mistakes) }
    }

    /// The `mock_provider` that stands in for a provider instance.
    fn mock_of(&self, provider: &ProviderInstance) -> Option<&str> {
        let name = provider.address().strip_prefix("provider.")?.split('[').next()?;
        if let Route::Mock(mock) = self.routes.get(name)? { Some(mock) } else { None }
    }

    /// Whether a provider is mocked under the name of its type, and the file gives it no real configuration.
    pub fn mocks_only(&self, provider: &Provider) -> bool {
        let type_name = provider.source().rsplit('/').next();
        let mut routes =
            self.routes.iter().filter(|(name, _)| name.split('.').next() == type_name).peekable();
        routes.peek().is_some() && routes.all(|(_, route)| matches!(route, Route::Mock(_)))
    }

    /// Whether only a real provider could give an instance its result.
    pub fn is_real(&self, address: &ResourceAddress, provider: &ProviderInstance) -> bool {
        let is_built_in = provider.provider().is_built_in() && address.mode() == ResourceMode::Managed;
        !is_built_in && !self.mocks.covers(address, self.mock_of(provider))
    }
}

/// Instances are left to the [`StandIn`], which alone learns whether a read has to wait.
impl Overrides for Routing {
    fn serves(&self, _: ResourceMode, _: &str) -> bool {
        false
    }

    fn resolve(&self, _: &OverrideRequest<'_>) -> Result<Option<Override>, Diagnostic> {
        Ok(None)
    }

    fn outputs(&self, module: &ModuleAddress) -> Option<Value> {
        self.mocks.outputs(module)
    }

    fn replaces(&self, module: &ModuleAddress) -> bool {
        self.mocks.outputs(module).is_some()
    }

    fn providers(&self) -> Vec<String> {
        self.routes.keys().cloned().collect()
    }

    fn configure(&self, name: &str, schema: Option<Schema>) -> Result<Option<Value>, Diagnostic> {
        let (Some(Route::Real(body)), Some(scope), Some(schema)) =
            (self.routes.get(name), &self.scope, schema)
        else {
            return Ok(None);
        };
        let decoded = scope.decode(body, &schema);
        let mistake = decoded.diagnostics.into_iter().find(Diagnostic::is_error);
        mistake.map_or(Ok(Some(decoded.value)), |it| Err(it.hiding_literals(None)))
    }

    fn targets(&self) -> Vec<Target> {
        self.mocks.targets()
    }
}

/// The [`Glue`] of one evaluation. It hands no managed resource to a real provider in apply.
pub struct StandIn {
    routing: Arc<Routing>,
    real: Option<Box<dyn DynGlue>>,
    /// That of the run in its file.
    position: usize,
    /// A managed resource then stays as the state has it.
    is_frozen: AtomicBool,
    /// The last result of each instance that has conditions, which it keeps though one of them fails.
    results: Mutex<HashMap<ResourceAddress, Value>>,
}

impl StandIn {
    pub fn new(routing: Arc<Routing>, real: Option<Box<dyn DynGlue>>, position: usize) -> StandIn {
        StandIn { routing, real, position, is_frozen: AtomicBool::new(false), results: Mutex::default() }
    }

    pub fn freeze(&self) {
        self.is_frozen.store(true, Relaxed);
    }

    pub fn result_of(&self, address: &ResourceAddress) -> Option<Value> {
        lock(&self.results).get(address).cloned()
    }

    async fn respond(&self, request: Request) -> Result<Response, HostError> {
        let (address, provider, routing) = (request.address(), request.provider(), &self.routing);
        let (is_managed, is_apply) =
            (address.mode() == ResourceMode::Managed, request.phase() == Phase::Apply);
        if is_managed && self.is_frozen.load(Relaxed) {
            let stored = request.prior().or(request.replaces());
            return Ok(Response::new(stored.map_or(Value::unknown(Type::ANY), |it| it.value())));
        }
        let mock = routing.mock_of(provider);
        if routing.mocks.covers(address, mock) {
            return Ok(routing.mocks.respond(&request, mock)?);
        }
        match (routing.is_real(address, provider), self.real.as_deref()) {
            (true, _) if is_managed && is_apply => Err(refusal(address).into()),
            (true, Some(real)) => real.resolve(request).await,
            (false, _) if is_apply && request.prior().is_none() => {
                Ok(Response::new(request.default_response().value().with("id", self.identifier(address))))
            }
            _ => Ok(request.default_response()),
        }
    }

    /// In the form of a UUID. A `terraform_data` that a later run replaces gets another.
    fn identifier(&self, address: &ResourceAddress) -> String {
        let hash = |half| {
            BuildHasherDefault::<DefaultHasher>::new().hash_one((half, self.position, address.to_string()))
        };
        let digits = format!("{:016x}{:016x}", hash(0), hash(1));
        [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
    }
}

impl Glue for StandIn {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        let address = request.has_conditions().then(|| request.address().clone());
        let response = self.respond(request).await?;
        lock(&self.results).extend(address.map(|address| (address, response.value())));
        Ok(response)
    }

    async fn object(&self, request: ObjectRequest) -> Result<Response, HostError> {
        // Only an import can be of something real: all that a test's state holds is made up.
        let is_real =
            request.object().is_none() && self.routing.is_real(request.address(), request.provider());
        match self.real.as_deref().filter(|_| is_real) {
            Some(real) => real.object(request).await,
            None => Ok(request.default_response()),
        }
    }

    async fn finish(&self) -> Vec<Diagnostic> {
        match self.real.as_deref() {
            Some(real) => real.finish().await,
            None => Vec::new(),
        }
    }
}

pub fn refusal(address: &ResourceAddress) -> Diagnostic {
    let detail = format!(
        "This run would apply {address} through a provider that is not mocked, and nigari creates nothing real. Add a \
         `mock_provider` block for it or an `override_resource`, or set `command = plan`."
    );
    coded_error(Code::TestApplyRefused, detail)
}
