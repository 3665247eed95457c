//! One provider: its schema, and as few processes as will do.
//!
//! A process can be configured only once, so each provider instance needs its own. The first process also
//! gives the schema, validates and runs functions.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use nigari_host::internal::coded_warning;
use nigari_host::{Diagnostic, Provider};
use nigari_model::{Code, Secrets};
use nigari_values::Value;
use tokio::sync::{OnceCell, RwLock};

use crate::cache::Entry;
use crate::calls::{self, Body};
use crate::identity::IdentityType;
use crate::install::{Finder, Program};
use crate::process::{Failure, Launcher, Process};
use crate::protocol::{IdentitySchemas, Method, Version};
use crate::schema::{Catalog, identity_type};
use crate::verdicts::Verdicts;
use crate::{blocking, lock, report};

pub struct Plugin {
    source: String,
    program: Program,
    pub catalog: Catalog,
    pub verdicts: Option<Verdicts>,
    launcher: Arc<Launcher>,
    first: tokio::sync::Mutex<Option<Result<Arc<Process>, String>>>,
    is_first_taken: AtomicBool,
    /// Held for writing while the first process is configured: plugins expect no other call meanwhile.
    settled: RwLock<()>,
    /// By the address of the provider instance.
    instances: Mutex<HashMap<String, Arc<OnceCell<Configured>>>>,
    /// The same for those that earlier evaluations have left running.
    spares: Mutex<HashMap<String, Configured>>,
    /// Asked for when the first identity is met.
    identity_schemas: OnceCell<IdentitySchemas>,
}

/// What came of configuring a provider instance.
#[derive(Clone)]
pub struct Configured {
    /// `None` after an error.
    pub process: Option<Arc<Process>>,
    pub diagnostics: Vec<Diagnostic>,
    pub secrets: Arc<Secrets>,
    config: Value,
}

impl Plugin {
    /// Finds the provider and learns its schema. With that in the cache, nothing is started.
    pub async fn load(provider: Provider, finder: Finder, launcher: Arc<Launcher>) -> Result<Plugin, String> {
        let source = provider.source().to_owned();
        let look_up = move || {
            let program = finder.find(&provider)?;
            let files = std::slice::from_ref(&program.path);
            let entry_of = |kind| {
                Entry::new(finder.cache_directory.as_ref()?, kind, &program.path, files)
                    .map(Entry::in_this_environment)
            };
            let verdicts = finder.keeps_verdicts.then(|| entry_of("verdicts")).flatten().map(Verdicts::read);
            let entry = entry_of("schema");
            let cached = entry.as_ref().and_then(Entry::read).and_then(cached_catalog);
            Ok::<_, String>((program, entry, cached, verdicts))
        };
        let (program, entry, cached, verdicts) = blocking(look_up).await??;
        let (catalog, first) = match cached {
            Some(catalog) => (catalog, None),
            None => {
                let (process, response) = launcher.start(&source, &program.path, true).await?;
                let version = process.version();
                let catalog = Catalog::new(version, response.clone())
                    .map_err(|reason| format!("Provider {source} gave no schema: {reason}"))?;
                if let Some(entry) = entry {
                    blocking(move || entry.write(&[&[version as u8], &response])).await?;
                }
                (catalog, Some(Ok(Arc::new(process))))
            }
        };
        Ok(Plugin {
            source,
            program,
            catalog,
            verdicts,
            launcher,
            first: first.into(),
            is_first_taken: AtomicBool::new(false),
            settled: RwLock::new(()),
            instances: Mutex::default(),
            spares: Mutex::default(),
            identity_schemas: OnceCell::new(),
        })
    }

    /// The warning that is due if the program is not a release, or not the locked one.
    pub fn override_warning(&self) -> Option<Diagnostic> {
        let (source, path) = (&self.source, self.program.path.display());
        if let Some(locked) = &self.program.in_place_of {
            let detail = format!(
                "The mirror lacks the locked version {locked} of provider {source}, so its mock was checked by {path}."
            );
            return Some(coded_warning(Code::ProviderOverridden, detail));
        }
        let detail = format!(
            "`dev_overrides` in the CLI configuration has provider {source} run from {path}, whatever its \
             version and checksum. The plan may differ from that of any release."
        );
        self.program.is_override.then(|| coded_warning(Code::ProviderOverridden, detail))
    }

    /// A process for work that needs no configuration, and a guard to hold while it is in use.
    pub async fn any_process(&self) -> Result<(Arc<Process>, impl Send), String> {
        Ok((self.first().await?, self.settled.read().await))
    }

    /// Configures the provider instance at `address`, unless that has been done.
    pub async fn configured(&self, address: &str, config: &Value) -> Configured {
        let instance = lock(&self.instances).entry(address.to_owned()).or_default().clone();
        let configure = async || {
            let config = &config.untracked();
            if let Some(spare) =
                lock(&self.spares).remove(address).filter(|it| it.config.is_identical(config))
            {
                return spare;
            }
            self.configure(config).await.unwrap_or_else(|fault| Configured {
                process: None,
                diagnostics: vec![report::fault(fault)],
                secrets: Arc::default(),
                config: config.clone(),
            })
        };
        instance.get_or_init(configure).await.clone()
    }

    /// Makes it ready for another evaluation, and gives the sound processes that it keeps for that.
    pub async fn end_evaluation(&self) -> Vec<Arc<Process>> {
        let mut first = self.first.lock().await;
        let mut spares = lock(&self.spares);
        spares.extend(
            lock(&self.instances).drain().filter_map(|(address, it)| Some((address, it.get()?.clone()))),
        );
        spares.retain(|_, it| it.process.as_ref().is_some_and(|process| process.is_sound()));

        let is_taken = self.is_first_taken.load(Ordering::Relaxed);
        let unconfigured =
            first.take().and_then(Result::ok).filter(|process| !is_taken && process.is_sound());
        self.is_first_taken.store(unconfigured.is_none() && !spares.is_empty(), Ordering::Relaxed);
        let kept = Vec::from_iter(
            unconfigured.into_iter().chain(spares.values().filter_map(|it| it.process.clone())),
        );
        *first = kept.first().cloned().map(Ok);
        kept
    }

    /// `None` if the type has no identity. A provider from before identities refuses the call.
    pub async fn identity_type(&self, process: &Process, type_name: &str) -> Option<IdentityType> {
        let ask = async || match process.call(Method::GetIdentitySchemas, ()).await {
            // Another process may yet answer.
            Err(Failure::Fault(_)) => Err(()),
            answer => Ok(answer.unwrap_or_default()),
        };
        let all = self.identity_schemas.get_or_try_init(ask).await.ok()?;
        identity_type(all.schemas.iter().find(|it| it.name == type_name)?.body.clone())
    }

    async fn configure(&self, config: &Value) -> Result<Configured, String> {
        let schema = self.catalog.schema(&self.source, None)?;
        let (process, _settling) = match self.is_first_taken.swap(true, Ordering::Relaxed) {
            false => (self.first().await?, Some(self.settled.write().await)),
            true => (self.start().await?, None),
        };
        let body = Body::new(config.clone(), schema, &Secrets::default());
        let diagnostics = calls::configure(&process, &body).await;
        Ok(Configured {
            process: (!diagnostics.iter().any(Diagnostic::is_error)).then_some(process),
            diagnostics: diagnostics.into_iter().map(Diagnostic::about_provider).collect(),
            secrets: Arc::new(body.secrets),
            config: config.clone(),
        })
    }

    /// A question that is asked after the plan may call a function, and so need it started again.
    async fn first(&self) -> Result<Arc<Process>, String> {
        let mut first = self.first.lock().await;
        match &*first {
            Some(outcome) if !outcome.as_ref().is_ok_and(|process| process.is_stopped()) => outcome.clone(),
            _ => first.insert(self.start().await).clone(),
        }
    }

    async fn start(&self) -> Result<Arc<Process>, String> {
        let (process, _) =
            self.launcher.start(&self.source, &self.program.path, self.catalog.needs_schema_call).await?;
        Ok(Arc::new(process))
    }
}

/// An entry is the protocol's version, then the plugin's response.
fn cached_catalog(entry: Bytes) -> Option<Catalog> {
    Catalog::new(Version::from_number(*entry.first()?)?, entry.slice(1..)).ok()
}
