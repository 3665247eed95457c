//! Real providers, behind the traits that any host has.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use nigari_changes::unread_value;
use nigari_host::{
    Diagnostic, FunctionCall, Glue, HostError, ObjectRequest, Provider, ProviderInstance, Providers, Request,
    Response, Schema, SchemaRequest, ValidationRequest, Value,
};
use nigari_model::{self as model, Phase, ResourceMode, Secrets};
use nigari_values as values;
use tokio::sync::OnceCell;

use crate::calls::{self, Answer, Body};
use crate::ephemeral::Leases;
use crate::install::{Finder, Origin};
use crate::objects::ObjectCall;
use crate::process::{Launcher, Process};
use crate::provider::Plugin;
use crate::verdicts::Verdicts;
use crate::{lock, report};

/// Plans with real provider plugins. Nothing is ever applied.
///
/// Give one evaluation, or one workspace, a clone as its [`Glue`] and another as its [`Providers`]. They serve one
/// evaluation at a time, and keep to the version of each provider that they first found. Set the options before cloning. A plugin is started only when it is needed, with this process's
/// environment, on a Tokio runtime that has its I/O and time drivers enabled. Dropping the last clone kills
/// any that still run, and on Unix so does the end of this process, however it comes.
#[derive(Clone)]
pub struct Plugins(Arc<Shared>);

#[derive(Clone, Debug)]
struct Options {
    finder: Finder,
    parallelism: usize,
    start_timeout: Duration,
    keeps_running: bool,
}

type Loaded = Result<Arc<Plugin>, String>;

struct Shared {
    options: Options,
    launcher: Arc<Launcher>,
    plugins: Mutex<HashMap<Provider, Arc<OnceCell<Loaded>>>>,
    leases: Leases,
}

/// Has [`Glue::finish`] keep in the cache a digest of each resource's configuration that a plugin has accepted,
/// unless it holds a secret. While the plugin and the environment stay the same, that is not validated again.
pub fn remembering_validations(plugins: Plugins) -> Plugins {
    plugins.with(|options| options.finder.keeps_verdicts = true)
}

/// New ones for the schemas and the validation of mocked providers. A mirror that lacks the locked version gives
/// them the newest that the configuration allows, with a warning from [`Glue::finish`]. No checksum covers that
/// one, so they must never be a [`Glue`] that resolves.
pub fn for_mocks(plugins: &Plugins) -> Plugins {
    plugins.clone().with(|options| options.finder.allows_other_versions = true)
}

impl Plugins {
    /// Takes each provider from a mirror of unpacked or zipped packages. One that the lock file in the
    /// [`working_directory`](Plugins::working_directory) lists is held to its version and checksums. Of any
    /// other, the newest version that the configuration allows is taken.
    pub fn from_mirror(directory: impl Into<PathBuf>) -> Plugins {
        Plugins::from_origin(Origin::Mirror(directory.into()))
    }

    /// Takes the providers that `tofu init` installed for a root module, at the versions in its lock file.
    /// A package that matches none of the checksums listed there is not started.
    pub fn installed(root_module: impl Into<PathBuf>) -> Plugins {
        Plugins::from_origin(Origin::Installed(root_module.into()))
    }

    /// Where the plugins run, which should be the root module. By default it is where this process runs.
    pub fn working_directory(self, directory: impl Into<PathBuf>) -> Plugins {
        self.with(|options| options.finder.working_directory = Some(directory.into()))
    }

    /// Where `tofu init` installed them, as `TF_DATA_DIR` says. The default is `.terraform` in the root module.
    pub fn data_directory(self, directory: impl Into<PathBuf>) -> Plugins {
        self.with(|options| options.finder.data_directory = directory.into())
    }

    /// Obeys the `dev_overrides` in one more of OpenTofu's own configuration files, such as `~/.tofurc`, if it
    /// exists. By default none is read.
    pub fn cli_configuration(self, file: impl Into<PathBuf>) -> Plugins {
        self.with(|options| options.finder.cli_configurations.push(file.into()))
    }

    /// Where schemas, checksums and unpacked archives are kept between runs. By default they are not kept.
    /// The folder may be shared by several processes, and deleted at any time.
    pub fn cache_directory(self, directory: impl Into<PathBuf>) -> Plugins {
        self.with(|options| options.finder.cache_directory = Some(directory.into()))
    }

    /// How many calls may be in flight, over all plugins. The default is 10, and the least is 1.
    pub fn parallelism(self, calls: usize) -> Plugins {
        self.with(|options| options.parallelism = calls)
    }

    /// How long a plugin may take to start and give its first answer. The default is a minute.
    pub fn start_timeout(self, limit: Duration) -> Plugins {
        self.with(|options| options.start_timeout = limit)
    }

    /// Has [`Glue::finish`] leave the plugins running, for a workspace's next update. A provider instance gets a new
    /// process only if its configuration is another one, or after an error. Until then it may answer from what it
    /// read when it was configured.
    pub fn keep_running(self, keeps_running: bool) -> Plugins {
        self.with(|options| options.keeps_running = keeps_running)
    }

    /// New ones with the same options, for another evaluation.
    #[must_use]
    pub fn fresh(&self) -> Plugins {
        Plugins::new(self.0.options.clone())
    }

    /// Closes the ephemeral resources, ends every plugin and waits for it. None is started afterwards.
    ///
    /// [`Glue::finish`] does the same, but lets a later question start a plugin to call a function.
    pub async fn shut_down(&self) {
        self.0.launcher.close();
        self.end_evaluation(false).await;
    }

    async fn end_evaluation(&self, keeps_running: bool) -> Vec<Diagnostic> {
        let Shared { launcher, plugins, leases, .. } = &*self.0;
        let mut diagnostics = leases.close_all().await;
        if !keeps_running {
            // This comes first, since a call may still be waiting for a plugin that hangs.
            launcher.stop_all_but(&[]).await;
        }
        lock(plugins).retain(|_, cell| !matches!(cell.get(), Some(Err(_))));
        let loaded = Vec::from_iter(lock(plugins).values().filter_map(|cell| cell.get()?.clone().ok()));
        let mut kept = Vec::new();
        for plugin in &loaded {
            kept.append(&mut plugin.end_evaluation().await);
            plugin.verdicts.iter().for_each(Verdicts::write);
        }
        launcher.stop_all_but(&kept).await;
        let mut warnings: Vec<_> = loaded.iter().filter_map(|plugin| plugin.override_warning()).collect();
        warnings.sort_by(|a, b| a.detail().cmp(b.detail()));
        warnings.dedup();
        diagnostics.extend(warnings);
        diagnostics
    }

    fn from_origin(origin: Origin) -> Plugins {
        let finder = Finder {
            origin,
            working_directory: None,
            data_directory: ".terraform".into(),
            cli_configurations: Vec::new(),
            cache_directory: None,
            allows_other_versions: false,
            keeps_verdicts: false,
        };
        Plugins::new(Options {
            finder,
            parallelism: 10,
            start_timeout: Duration::from_secs(60),
            keeps_running: false,
        })
    }

    fn with(self, change: impl FnOnce(&mut Options)) -> Plugins {
        let mut options = self.0.options.clone();
        change(&mut options);
        Plugins::new(options)
    }

    fn new(options: Options) -> Plugins {
        let launcher = Launcher::new(
            options.finder.working_directory.clone(),
            options.parallelism,
            options.start_timeout,
        );
        Plugins(Arc::new(Shared {
            options,
            launcher: Arc::new(launcher),
            plugins: Mutex::default(),
            leases: Leases::default(),
        }))
    }

    async fn plugin(&self, provider: &Provider) -> Loaded {
        let Shared { options, launcher, plugins, .. } = &*self.0;
        let cell = lock(plugins).entry(provider.clone()).or_default().clone();
        let load = async || {
            Plugin::load(provider.clone(), options.finder.clone(), launcher.clone()).await.map(Arc::new)
        };
        cell.get_or_init(load).await.clone()
    }

    async fn check(&self, request: ValidationRequest) -> Result<Vec<Diagnostic>, String> {
        let (provider, kind) = (request.block().provider(), request.block().resource_type());
        // A provider or a type that is missing was reported when its schema was asked for.
        let Ok(plugin) = self.plugin(provider).await else { return Ok(Vec::new()) };
        let Ok(schema) = plugin.catalog.schema(provider.source(), kind) else { return Ok(Vec::new()) };
        let body = Body::new(request.config().clone().into(), schema, &Secrets::default());
        let memory =
            plugin.verdicts.as_ref().and_then(|verdicts| Some((verdicts, Verdicts::key(kind, &body)?)));
        if let Some(warnings) = memory.as_ref().and_then(|(verdicts, key)| verdicts.recall(key)) {
            return Ok(body.diagnostics(warnings));
        }
        let (process, _settled) = plugin.any_process().await?;
        let said = calls::validate(&process, kind, &body).await;
        if let (Some((verdicts, key)), Ok(said)) = (memory, &said) {
            verdicts.keep(key, said);
        }
        Ok(said.map_or_else(|error| vec![error], |said| body.diagnostics(said)))
    }

    /// Asks the process of a provider instance, which is configured first if it is not yet.
    async fn ask<F: Future<Output = Result<Answer, Diagnostic>>>(
        &self,
        instance: &ProviderInstance,
        config: &Value,
        question: impl FnOnce(Arc<Plugin>, Arc<Process>, Arc<Secrets>) -> F,
    ) -> Answer {
        let plugin = match self.plugin(instance.provider()).await {
            Ok(plugin) => plugin,
            Err(fault) => return report::fault(fault).into(),
        };
        let configured = plugin.configured(instance.address(), &config.clone().into()).await;
        let mut answer = match configured.process.clone() {
            Some(process) => question(plugin, process, configured.secrets).await.unwrap_or_else(Answer::from),
            None => Answer::default(),
        };
        if answer.diagnostics.iter().any(Diagnostic::is_error) {
            configured.process.inspect(|process| process.note_error());
        }
        answer.diagnostics.extend(configured.diagnostics);
        answer
    }

    /// Plans, reads or opens an instance.
    async fn ask_about(
        &self,
        request: &Request,
        schema: Arc<model::Schema>,
        provider_config: &Value,
    ) -> Answer {
        let question = |plugin: Arc<Plugin>, process: Arc<Process>, secrets: Arc<Secrets>| async move {
            let (address, body) =
                (request.address(), Body::new(request.config().clone().into(), schema, &secrets));
            match address.mode() {
                ResourceMode::Data => calls::read(&process, address.type_name(), &body).await,
                ResourceMode::Ephemeral => {
                    calls::open(&process, address.type_name(), &body, &self.0.leases).await
                }
                _ => calls::plan(&plugin, &process, request, body).await,
            }
        };
        self.ask(request.provider(), provider_config, question).await
    }
}

impl Glue for Plugins {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        if request.phase() == Phase::Apply && request.address().mode() == ResourceMode::Managed {
            return Err("Provider plugins only plan: nothing is ever applied through them.".into());
        }
        let (address, instance) = (request.address(), request.provider());
        let is_managed = address.mode() == ResourceMode::Managed;
        let can_ask = request.phase() != Phase::Validate
            && !address.is_placeholder()
            && !instance.provider().is_built_in();
        let (true, Some(schema), Some(provider_config)) = (can_ask, request.schema(), instance.config())
        else {
            return Ok(request.default_response());
        };
        let schema = Arc::<model::Schema>::from(schema);
        let answer = match request.waits_for_apply() {
            true => Answer::default(),
            false => self.ask_about(&request, schema.clone(), provider_config).await,
        };
        let response = answer.into_response(|| match is_managed {
            true => request.default_response(),
            false => Response::new(unread_value(&request.config().clone().into(), &schema).into()).put_off(),
        });
        // What a check reads is read again in apply, and so is listed in the plan.
        Ok(if request.is_in_check() && request.phase() == Phase::Plan {
            response.put_off()
        } else {
            response
        })
    }

    async fn object(&self, request: ObjectRequest) -> Result<Response, HostError> {
        let (request, instance) = (&request, request.provider());
        let (Some(schema), Some(provider_config)) = (request.schema(), instance.config()) else {
            return Ok(request.default_response());
        };
        let question = |plugin: Arc<Plugin>, process: Arc<Process>, secrets: Arc<Secrets>| async move {
            ObjectCall::new(&plugin, &process, request, schema.into(), &secrets).answer().await
        };
        Ok(self.ask(instance, provider_config, question).await.into_response(|| request.default_response()))
    }

    async fn finish(&self) -> Vec<Diagnostic> {
        self.end_evaluation(self.0.options.keeps_running).await
    }
}

impl Providers for Plugins {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let plugin = self.plugin(request.provider()).await?;
        Ok(Some(plugin.catalog.schema(request.provider().source(), request.resource_type())?.into()))
    }

    async fn validate(&self, request: ValidationRequest) -> Vec<Diagnostic> {
        self.check(request).await.unwrap_or_else(|fault| vec![report::fault(fault)])
    }

    async fn call(&self, call: FunctionCall) -> Result<Value, HostError> {
        let plugin = self.plugin(call.provider()).await.map_err(report::fault)?;
        let signature = plugin.catalog.signature(call.provider().source(), call.name())?;
        let arguments = signature.bind(&call)?;
        if arguments.iter().any(|(parameter, value)| !parameter.takes_unknown && !value.is_wholly_known()) {
            return Ok(values::Value::unknown(signature.result.clone()).into());
        }
        let (process, _settled) = plugin.any_process().await.map_err(report::fault)?;
        Ok(calls::call_function(&process, &call, &signature, &arguments).await?.into())
    }

    fn is_unconfined(&self) -> bool {
        true
    }
}

impl fmt::Debug for Plugins {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Plugins").field(&self.0.options).finish()
    }
}
