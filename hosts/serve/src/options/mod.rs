//! The inputs of an evaluation, as a host sends them.

mod inputs;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use inputs::{Inputs, Prepared, Surroundings};
use nigari_api::{self as api, MemoryFiles};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::callbacks::{Callback, Function};
use crate::rpc::{Fault, Kind};
use crate::wire::{Bytes, Limit, Phase, State, Value};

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
    /// It is no mistake to set a variable that is not declared.
    allow_undeclared: bool,
    /// Also hides each variable, local and output whose name says that it is secret.
    hide_by_name: bool,
    /// Keeps which way each condition goes, for `evaluation/decisions`.
    record_decisions: bool,
    /// A plan evaluates only these resources and module calls, and what they read.
    targets: Vec<String>,
    /// Another module as the root. Paths still start at `directory`.
    root_module: Option<RootModule>,
    /// Evaluates it as one side of `evaluation/diff`.
    traced: bool,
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
    /// A state of format 4 to plan against.
    state_file: Option<Document>,
    /// Or one of the host's own, such as the `next_state` of an apply.
    state: Option<State>,
    /// Or an evaluation whose plan has been answered, to apply that: from its state, and by its decisions.
    apply: Option<String>,
    /// Has `object`, or the plugins, read each stored object first.
    refresh: bool,
    /// The addresses of instances to replace.
    replace: Vec<String>,
    destroy: bool,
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
    Bytes { base64: Bytes },
}

impl From<Content> for Vec<u8> {
    fn from(content: Content) -> Vec<u8> {
        match content {
            Content::Text(text) => text.into(),
            Content::Bytes { base64 } => base64.0,
        }
    }
}

/// Their paths start at `base`.
pub fn in_memory(files: BTreeMap<PathBuf, Content>, base: &Path) -> MemoryFiles {
    files
        .into_iter()
        .fold(MemoryFiles::new(), |all, (path, content)| all.with(base.join(path), Vec::from(content)))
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

/// As in a `module` block.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RootModule {
    source: String,
    version: Option<String>,
    /// What `tofu init` has installed it under.
    #[serde(default)]
    key: String,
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
struct Variable {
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
    fn apply(&self, options: api::Options) -> Result<api::Options, Fault> {
        match (&self.name, self.value.clone(), &self.text, &self.environment, &self.file) {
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

impl Options {
    pub fn calls_back(&self) -> bool {
        !(self.callbacks.is_empty() && self.functions.is_empty())
    }

    /// Whether it asks for anything but a plan from nothing.
    pub fn is_beyond_a_diff(&self) -> bool {
        let has_state = self.state_file.is_some() || self.state.is_some() || self.apply.is_some();
        let is_other_phase = self.phase.is_some_and(|it| api::Phase::from(it) != api::Phase::Plan);
        has_state || is_other_phase || self.refresh || self.destroy || !self.replace.is_empty()
    }

    fn refuse_conflicts(&self) -> Result<(), Fault> {
        let calls = |kind: fn(&Callback) -> bool| self.callbacks.iter().any(kind);
        let (has_files, has_plugins) = (self.files.is_some(), self.plugins.is_some());
        let rivals: [(&[bool], &str); 5] = [
            (
                &[self.state_file.is_some(), self.state.is_some(), self.apply.is_some()],
                "`state_file`, `state` and `apply`",
            ),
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
}

fn invalid(message: impl Display) -> Fault {
    Kind::InvalidParams.because(message)
}

pub fn about<E: Display>(path: &Path) -> impl FnOnce(E) -> Fault + '_ {
    move |error| Kind::InvalidInput.because(format_args!("{}: {error}", path.display()))
}
