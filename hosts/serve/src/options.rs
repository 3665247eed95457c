//! The inputs of an evaluation, as a host sends them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use nigari_api::{self as api, ConfinedFiles, Diagnostic, DiskFiles, MemoryFiles};
use nigari_mocks::{Mocks, PureData};
use nigari_providers::{Plugins, Schemas};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::callbacks::{Callback, Function, Host};
use crate::rpc::{Fault, Kind};
use crate::server::Server;
use crate::wire::{Limit, Phase, Value};

/// The last second of the year 9999.
const LATEST: f64 = 253_402_300_799.0;

/// What the server takes from its process, which only the program that runs it may look at.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// The plugins for a root module: from a mirror, or else those that are installed.
    pub plugins: fn(&Path, Option<PathBuf>) -> Plugins,
    /// Adds the user's cache of remote modules, and if the flag is set, the fetching of those that it lacks.
    pub remote_modules: RemoteModules,
}

type RemoteModules = fn(api::Options, bool, Option<&ConfinedFiles>) -> Result<api::Options, Vec<Diagnostic>>;

/// The inputs of one evaluation. A relative path starts at `working_directory`, or else at the server's.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The root module; `.` by default.
    directory: Option<PathBuf>,
    /// `plan` by default.
    phase: Option<Phase>,
    /// Every file, by path. The disk is then not read.
    files: Option<BTreeMap<PathBuf, Content>>,
    /// Modules and files are read only in this folder.
    confine: Option<PathBuf>,
    /// File functions may read the whole disk, not only the repository.
    unconfined: bool,
    /// The later win.
    variables: Vec<Variable>,
    partial: bool,
    strict: bool,
    allow_empty: bool,
    workspace: Option<String>,
    /// Relative to the root module; `.terraform` by default.
    data_directory: Option<PathBuf>,
    /// `path.cwd`, which is otherwise unknown.
    working_directory: Option<PathBuf>,
    home_directory: Option<PathBuf>,
    /// The time, in seconds since 1970, which is otherwise unknown.
    clock: Option<f64>,
    limits: BTreeMap<Limit, u64>,
    /// How many calls of `resolve` and `function`, or to plugins, are open at once; 10 by default.
    concurrency: Option<usize>,
    /// As for `--mock`.
    mocks: Vec<Document>,
    /// Computes IAM policies though there is a `resolve`, which is then not called for them.
    pure_data: bool,
    /// What `tofu providers schema -json` prints.
    schemas: Option<Document>,
    /// Runs real providers.
    plugins: Option<PluginSource>,
    /// Downloads the remote modules that are not installed.
    fetch: bool,
    /// The callbacks that the host answers.
    callbacks: Vec<Callback>,
    /// The functions that the host answers, through the callback `function`.
    functions: Vec<Function>,
}

/// Text, or other bytes.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a file's content must be a string, or {\"base64\": …}")]
pub enum Content {
    Text(String),
    Bytes { base64: String },
}

impl Content {
    pub fn into_bytes(self, path: &Path) -> Result<Vec<u8>, Fault> {
        match self {
            Content::Text(text) => Ok(text.into()),
            Content::Bytes { base64 } => BASE64_STANDARD.decode(base64).map_err(about(path)),
        }
    }
}

/// A file of the disk, or `text` under that name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Document {
    path: PathBuf,
    text: Option<String>,
}

impl Document {
    fn read(&mut self, base: &Path) -> Result<String, Fault> {
        self.text
            .take()
            .map_or_else(|| std::fs::read_to_string(base.join(&self.path)), Ok)
            .map_err(about(&self.path))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PluginSource {
    /// As for `--plugin-dir`. Without one, those that `tofu init` installed.
    mirror: Option<PathBuf>,
}

/// A `file`, or a `name` with one of `value`, `text` and `environment`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    name: Option<String>,
    value: Option<Value>,
    /// As `--var` takes it.
    text: Option<String>,
    /// As `TF_VAR_name` gives it, so that every other source wins over it.
    environment: Option<String>,
    /// A variable file, relative to the root module.
    file: Option<PathBuf>,
}

impl Variable {
    fn apply(self, options: api::Options) -> Result<api::Options, Fault> {
        match (self.name, self.value, self.text, self.environment, self.file) {
            (Some(name), Some(value), None, None, None) => Ok(options.variable(name, value)),
            (Some(name), None, Some(text), None, None) => Ok(options.variable_text(name, text)),
            (Some(name), None, None, Some(text), None) => Ok(options.environment_variable(name, text)),
            (None, None, None, None, Some(path)) => Ok(options.variable_file(path)),
            _ => Err(invalid(
                "A variable is a `file`, or a `name` with one of `value`, `text` and `environment`.",
            )),
        }
    }
}

/// The library's options, and the plugins to shut down after them.
pub struct Prepared {
    pub options: api::Options,
    pub plugins: Option<Plugins>,
}

impl Options {
    pub fn calls_back(&self) -> bool {
        !(self.callbacks.is_empty() && self.functions.is_empty())
    }

    /// `name` is the evaluation's, for its callbacks.
    pub fn prepare(mut self, server: &Server, name: &str) -> Result<Prepared, Fault> {
        self.refuse_conflicts()?;
        let base = self.working_directory.clone().unwrap_or_default();
        let directory = self.directory.take().unwrap_or_else(|| ".".into());
        let mut options = self.plain(api::Options::new(&directory))?;
        options = self.with_files(options, &base, server.surroundings)?;
        options = self.with_supplied(options, &base)?;
        let plugins = self.plugins.map(|source| {
            let plugins =
                (server.surroundings.plugins)(&base.join(&directory), source.mirror.map(|it| base.join(it)));
            self.concurrency.into_iter().fold(plugins, Plugins::parallelism)
        });
        if let Some(plugins) = &plugins {
            options = options.glue(plugins.clone()).providers(plugins.clone());
        }
        let host = Host::new(server.calls.clone(), name, self.callbacks);
        Ok(Prepared { options: host.add_to(options, self.functions), plugins })
    }

    fn refuse_conflicts(&self) -> Result<(), Fault> {
        let calls = |kind: fn(&Callback) -> bool| self.callbacks.iter().any(kind);
        let (has_files, has_plugins) = (self.files.is_some(), self.plugins.is_some());
        let rivals: [(&[bool], &str); 4] = [
            (&[has_files, self.confine.is_some(), self.unconfined], "`files`, `confine` and `unconfined`"),
            (
                &[self.fetch, has_files || calls(|it| *it == Callback::ModuleSource)],
                "`fetch` and the host's own files or modules",
            ),
            (&[has_plugins, calls(Callback::is_glue)], "`plugins` and the callbacks that resolve"),
            (
                &[has_plugins, self.schemas.is_some(), calls(Callback::is_providers)],
                "`plugins`, `schemas` and the providers' callbacks",
            ),
        ];
        match rivals.into_iter().find(|(given, _)| given.iter().filter(|is_given| **is_given).count() > 1) {
            Some((_, names)) => Err(invalid(format_args!("Give only one of {names}."))),
            None => Ok(()),
        }
    }

    fn plain(&mut self, mut options: api::Options) -> Result<api::Options, Fault> {
        options = options.partial(self.partial).strict(self.strict).allow_empty(self.allow_empty);
        options = self.phase.map(Into::into).into_iter().fold(options, api::Options::phase);
        options = self.workspace.iter().fold(options, api::Options::workspace);
        options = self.data_directory.iter().fold(options, api::Options::data_directory);
        options = self.working_directory.iter().fold(options, api::Options::working_directory);
        options = self.home_directory.iter().fold(options, api::Options::home_directory);
        options = self.concurrency.into_iter().fold(options, api::Options::concurrency);
        options = self
            .limits
            .iter()
            .fold(options, |options, (limit, value)| options.limit((*limit).into(), *value));
        match self.clock {
            Some(seconds @ 0.0..=LATEST) => {
                options = options.clock(UNIX_EPOCH + Duration::from_secs_f64(seconds))
            }
            Some(_) => return Err(invalid("`clock` must be in seconds, from 1970 to the year 9999.")),
            None => {}
        }
        self.variables.drain(..).try_fold(options, |options, variable| variable.apply(options))
    }

    fn with_files(
        &mut self,
        options: api::Options,
        base: &Path,
        around: Surroundings,
    ) -> Result<api::Options, Fault> {
        if let Some(files) = self.files.take() {
            let add = |all: MemoryFiles, (path, content): (PathBuf, Content)| {
                content.into_bytes(&path).map(|bytes| all.with(base.join(path), bytes))
            };
            return Ok(options.files(files.into_iter().try_fold(MemoryFiles::new(), add)?));
        }
        let confine = |folder| ConfinedFiles::new(base.join(folder)).map_err(about(folder));
        let confinement = self.confine.as_deref().map(confine).transpose()?;
        let options = match &confinement {
            Some(files) => options.files(files.clone()),
            None if self.unconfined => options.files(DiskFiles::default()),
            None => options,
        };
        Ok((around.remote_modules)(options, self.fetch, confinement.as_ref())?)
    }

    fn with_supplied(&mut self, mut options: api::Options, base: &Path) -> Result<api::Options, Fault> {
        let mut mocks = Mocks::new();
        for file in &mut self.mocks {
            let text = file.read(base)?;
            mocks = mocks.and(Mocks::parse(&file.path.to_string_lossy(), &text)?);
        }
        if !self.mocks.is_empty() {
            options = options.overrides(mocks);
        }
        if self.pure_data {
            options = options.overrides(PureData::new());
        }
        if let Some(file) = &mut self.schemas {
            options = options.providers(Schemas::from_json(file.read(base)?).map_err(about(&file.path))?);
        }
        Ok(options)
    }
}

fn invalid(message: impl Display) -> Fault {
    Kind::InvalidParams.because(message)
}

pub fn about<E: Display>(path: &Path) -> impl FnOnce(E) -> Fault + '_ {
    move |error| Kind::InvalidInput.because(format_args!("{}: {error}", path.display()))
}
