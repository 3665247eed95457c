//! The host's providers, shared by all the runs of a module.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use nigari_api::internal::DynProviders;
use nigari_api::{
    Diagnostic, FunctionCall, HostError, Providers, Schema, SchemaRequest, Type, ValidationRequest, Value,
};
use tokio::sync::OnceCell;

use crate::lock;
use crate::stand_in::Routing;

type Verdict = Arc<OnceCell<Vec<Diagnostic>>>;

/// Configurations by their text. That leaves secrets out, so several may have the same.
type Verdicts = HashMap<(SchemaRequest, String), Vec<(Value, Verdict)>>;

/// Most of a module is the same from run to run, so each configuration is validated only once.
#[derive(Default)]
pub struct Shared {
    providers: Option<Arc<dyn DynProviders>>,
    verdicts: Mutex<Verdicts>,
}

impl Shared {
    pub fn new(providers: Option<Arc<dyn DynProviders>>) -> Shared {
        Shared { providers, verdicts: Mutex::default() }
    }

    fn verdict(&self, request: &ValidationRequest) -> Verdict {
        let key = (request.block().clone(), request.config().to_string());
        let mut verdicts = lock(&self.verdicts);
        let alike = verdicts.entry(key).or_default();
        alike.iter().find(|(config, _)| config == request.config()).map(|(_, it)| it.clone()).unwrap_or_else(
            || {
                let verdict = Verdict::default();
                alike.push((request.config().clone(), verdict.clone()));
                verdict
            },
        )
    }
}

/// The providers of one run.
pub struct RunProviders {
    pub shared: Arc<Shared>,
    /// Asked in their place about the blocks of what the run mocks.
    pub of_mocks: Option<(Arc<Shared>, Arc<Routing>)>,
    /// Set when a function has no result for want of its plugin.
    pub lacks_plugin: Arc<AtomicBool>,
}

impl RunProviders {
    fn for_block(&self, block: &SchemaRequest) -> &Shared {
        match &self.of_mocks {
            Some((providers, routing)) if routing.mocks_only(block.provider()) => providers,
            _ => &self.shared,
        }
    }
}

impl Providers for RunProviders {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let Some(providers) = self.for_block(&request).providers.as_deref() else { return Ok(None) };
        providers.schema(request).await
    }

    async fn validate(&self, request: ValidationRequest) -> Vec<Diagnostic> {
        let shared = self.for_block(request.block());
        let Some(providers) = shared.providers.as_deref() else { return Vec::new() };
        let verdict = shared.verdict(&request);
        verdict.get_or_init(|| providers.validate(request)).await.clone()
    }

    async fn call(&self, call: FunctionCall) -> Result<Value, HostError> {
        let is_decidable = call.arguments().iter().all(Value::is_wholly_known);
        let result = match self.shared.providers.as_deref() {
            Some(providers) => providers.call(call).await?,
            None => Value::unknown(Type::ANY),
        };
        self.lacks_plugin.fetch_or(is_decidable && !result.is_wholly_known(), Relaxed);
        Ok(result)
    }

    fn is_unconfined(&self) -> bool {
        self.shared.providers.as_deref().is_some_and(DynProviders::is_unconfined)
    }
}
