use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use nigari_changes::Basis;
use nigari_host::internal::{DynGlue, DynModuleSources, DynProviders, basis_for_applying, contents};
use nigari_loader::Input;
use nigari_model::{Decisions, Environment, HostFunction, Limits, RootModule, clean_path};
use nigari_questions::AsyncFunctions;

use crate::workspace::{Overlay, Written};
use crate::{
    DiskFiles, Evaluation, Files, Glue, HostError, Limit, ModuleSources, Overrides, Phase, Plan, Providers,
    ResourceAddress, State, Target, Type, Value,
};

/// The inputs of one evaluation. Nothing else is: the library reads no environment variable, clock or
/// working directory.
///
/// Variables apply in OpenTofu's order: [`environment_variable`](Options::environment_variable),
/// `terraform.tfvars`, `*.auto.tfvars`, then the other kinds in the order that they were added.
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(crate) directory: PathBuf,
    phase: Phase,
    partial: bool,
    strict: bool,
    is_traced: bool,
    hides_by_name: bool,
    pub(crate) hidden_keys: nigari_model::HiddenKeys,
    workspace: Option<String>,
    data_directory: Option<PathBuf>,
    allows_empty_root: bool,
    allows_undeclared: bool,
    root_module: Option<RootModule>,
    targets: Vec<Target>,
    records_decisions: bool,
    working_directory: Option<PathBuf>,
    home_directory: Option<PathBuf>,
    clock: Option<SystemTime>,
    limits: Limits,
    functions: BTreeMap<String, HostFunction>,
    pub(crate) async_functions: AsyncFunctions,
    files: Option<Arc<dyn Files>>,
    keeps_to_repository: bool,
    has_unconfined_providers: bool,
    pub(crate) inputs: Vec<Input>,
    overrides: Vec<Arc<dyn Overrides>>,
    pub(crate) glue: Option<Arc<dyn DynGlue>>,
    pub(crate) providers: Option<Arc<dyn DynProviders>>,
    pub(crate) module_sources: Option<Arc<dyn DynModuleSources>>,
    pub(crate) basis: Option<Basis>,
    pub(crate) concurrency: usize,
    /// What a workspace lays over the files.
    pub(crate) written: Written,
}

impl Options {
    /// Plans the root module in `directory`, from the disk, with no providers, network or child process.
    /// File functions read only inside its repository: see [`files`](Options::files).
    pub fn new(directory: impl Into<PathBuf>) -> Options {
        Options {
            directory: directory.into(),
            phase: Phase::Plan,
            partial: false,
            strict: false,
            is_traced: false,
            hides_by_name: false,
            hidden_keys: Default::default(),
            workspace: None,
            data_directory: None,
            allows_empty_root: false,
            allows_undeclared: false,
            root_module: None,
            targets: Vec::new(),
            records_decisions: false,
            working_directory: None,
            home_directory: None,
            clock: None,
            limits: Limits::default(),
            functions: BTreeMap::new(),
            async_functions: BTreeMap::new(),
            files: None,
            keeps_to_repository: true,
            has_unconfined_providers: false,
            inputs: Vec::new(),
            overrides: Vec::new(),
            glue: None,
            providers: None,
            module_sources: None,
            basis: None,
            concurrency: 10,
            written: Written::new(),
        }
    }

    /// Validates, plans (the default) or applies.
    pub fn phase(self, phase: Phase) -> Options {
        Options { phase, ..self }
    }

    /// Plans, or applies, against what an earlier run left. Validation takes no notice of it.
    pub fn state(self, state: State) -> Options {
        self.against(|basis| basis.state = contents(state))
    }

    /// Has [`Glue::object`] read each stored object first. What has changed is in [`Plan::drift`].
    pub fn refresh(self, refreshes: bool) -> Options {
        self.against(|basis| basis.refreshes = refreshes)
    }

    /// Replaces the object of one instance, even if nothing in it changes.
    pub fn replace(self, address: ResourceAddress) -> Options {
        self.against(|basis| _ = basis.replacements.insert(address))
    }

    /// Plans to delete every object in the state, and to create none.
    pub fn destroy(self, destroys: bool) -> Options {
        self.against(|basis| basis.destroys = destroys)
    }

    /// Applies a plan of the same configuration and inputs: from its state, and by its decisions.
    ///
    /// [`Glue`] is called only for what the plan changes. The host makes the deletions among [`Plan::steps`].
    pub fn apply(self, plan: &Plan) -> Options {
        Options { phase: Phase::Apply, basis: Some(basis_for_applying(plan)), ..self }
    }

    fn against(mut self, change: impl FnOnce(&mut Basis)) -> Options {
        change(self.basis.get_or_insert_default());
        self
    }

    /// Makes what is absent a warning and an unknown: an unset variable, a remote module that is not installed,
    /// and, in a module that asks for a newer release, a top-level block or function that nigari does not know.
    pub fn partial(self, partial: bool) -> Options {
        Options { partial, ..self }
    }

    /// Makes an error of what OpenTofu would refuse: a cycle between blocks, an unknown `count` or `for_each`.
    pub fn strict(self, strict: bool) -> Options {
        Options { strict, ..self }
    }

    /// Makes it one side of a [`Diff`](crate::diff::Diff): a plan from nothing, whatever the phase and the clock, in
    /// which each unknown keeps how it is made. [`Engine::diff`](crate::Engine::diff) does this to both its sides.
    pub fn traced(self) -> Options {
        Options { is_traced: true, ..self }
    }

    /// Also [hides](Value::is_hidden) each variable, local and output whose name says that it is secret, each part
    /// of one whose key does or whose text spells a secret out, and all that is made from those. It is for a host that
    /// shows values unasked. An address has no marks, so it still shows its keys.
    pub fn hide_by_name(self, hides_by_name: bool) -> Options {
        Options { hides_by_name, ..self }
    }

    /// Sets a root variable.
    pub fn variable(self, name: impl Into<String>, value: impl Into<Value>) -> Options {
        // A value that another evaluation gave still says which of that one's instances it derives from.
        let value = nigari_values::Value::from(value.into()).untracked();
        self.input(Input::Value { name: name.into(), value })
    }

    /// Sets a root variable as `-var` does: the text is an expression if the variable's type calls for one.
    pub fn variable_text(self, name: impl Into<String>, text: impl Into<String>) -> Options {
        self.input(Input::Text { name: name.into(), text: text.into() })
    }

    /// Sets a root variable as `TF_VAR_name` does. Give `name` without the prefix.
    pub fn environment_variable(self, name: impl Into<String>, text: impl Into<String>) -> Options {
        self.input(Input::Environment { name: name.into(), text: text.into() })
    }

    /// Adds a variable file, by a path that is absolute or relative to the root module.
    pub fn variable_file(self, path: impl Into<PathBuf>) -> Options {
        self.input(Input::File(path.into()))
    }

    /// Sets `terraform.workspace`, which is otherwise the one that is selected in the data directory, or `default`.
    pub fn workspace(self, name: impl Into<String>) -> Options {
        Options { workspace: Some(name.into()), ..self }
    }

    /// Sets where the installed modules and the selected workspace are, as `TF_DATA_DIR` does: by a path that
    /// is absolute or relative to the root module. The default is `.terraform`.
    pub fn data_directory(self, path: impl Into<PathBuf>) -> Options {
        Options { data_directory: Some(path.into()), ..self }
    }

    /// Makes it no error that the root module has no configuration file. Questions are answered either way.
    pub fn allow_empty(self, allows_empty_root: bool) -> Options {
        Options { allows_empty_root, ..self }
    }

    /// Makes it no mistake to set a variable that the root module does not declare.
    /// [`Evaluation::inputs`](crate::Evaluation::inputs) has its value.
    pub fn allow_undeclared(self, allows_undeclared: bool) -> Options {
        Options { allows_undeclared, ..self }
    }

    /// Takes another module as the root, by a `source` and `version` as in a `module` block. Paths and variable
    /// files still start at the directory. `key` is what `tofu init` has installed it under, and its calls below.
    pub fn root_module(self, source: &str, version: Option<&str>, key: &str) -> Options {
        let module = RootModule { source: source.into(), version: version.map(Into::into), key: key.into() };
        Options { root_module: Some(module), ..self }
    }

    /// Has the plan evaluate only the targets that are added, and what they read, as `-target` does. With
    /// [`destroy`](Options::destroy) the targets are deleted, and all that the state says depends on them.
    pub fn target(mut self, target: Target) -> Options {
        self.targets.push(target);
        self
    }

    /// Keeps which way each condition goes, for [`Evaluation::decisions`](crate::Evaluation::decisions).
    pub fn record_decisions(self, records_decisions: bool) -> Options {
        Options { records_decisions, ..self }
    }

    /// Sets `path.cwd`, which a relative root module directory starts from. Without it `path.cwd` is
    /// unknown, and so is `abspath` unless that directory is absolute.
    pub fn working_directory(self, path: impl Into<PathBuf>) -> Options {
        Options { working_directory: Some(path.into()), ..self }
    }

    /// Sets what `~` stands for in a path, which is otherwise unknown.
    pub fn home_directory(self, path: impl Into<PathBuf>) -> Options {
        Options { home_directory: Some(path.into()), ..self }
    }

    /// Sets the time that `plantimestamp` gives, and `timestamp` in apply. They are otherwise unknown.
    pub fn clock(self, now: SystemTime) -> Options {
        Options { clock: Some(now), ..self }
    }

    /// Raises or lowers a limit on the input.
    pub fn limit(mut self, limit: Limit, value: u64) -> Options {
        self.limits.set(limit, value);
        self
    }

    /// Has `glue` give each resource instance its result.
    pub fn glue(self, glue: impl Glue) -> Options {
        Options { glue: Some(Arc::new(glue)), ..self }
    }

    /// Has `overrides` answer for some instances and module outputs. Of several, the first that answers wins.
    /// With the feature `mocks` and no [`Glue`], `mocks::PureData` is asked after them.
    pub fn overrides(mut self, overrides: impl Overrides) -> Options {
        self.overrides.push(Arc::new(overrides));
        self
    }

    /// Sets how many calls to [`Glue`] may run at once: at least 1, and by default 10.
    pub fn concurrency(self, calls: usize) -> Options {
        Options { concurrency: calls.max(1), ..self }
    }

    /// Supplies providers' schemas, validation and functions.
    pub fn providers(self, providers: impl Providers) -> Options {
        let has_unconfined_providers = Providers::is_unconfined(&providers);
        Options { providers: Some(Arc::new(providers)), has_unconfined_providers, ..self }
    }

    /// Supplies the modules whose source is not a local path.
    pub fn module_sources(self, sources: impl ModuleSources) -> Options {
        Options { module_sources: Some(Arc::new(sources)), ..self }
    }

    /// Reads all files through `files`, and lets file functions read any of them.
    ///
    /// Without it they come from the disk, and file functions read only inside the root module's git work
    /// tree and the packages from [`module_sources`](Options::module_sources). Where there is no work tree,
    /// the working directory and the loaded modules' folders take its place. Anything else is unknown.
    pub fn files(self, files: impl Files) -> Options {
        Options { files: Some(Arc::new(files)), keeps_to_repository: false, ..self }
    }

    /// Reads all files through another view of the disk, such as a git revision. File functions keep to the
    /// repository, as they do without [`files`](Options::files).
    pub fn repository_files(self, files: impl Files) -> Options {
        Options { keeps_to_repository: true, ..self.files(files) }
    }

    /// Adds a function. A built-in one of the same name wins, so use a namespace: `acme::slug`.
    ///
    /// `body` gets known, unmarked arguments of these types, and its result gets their marks. It must be pure
    /// and quick: it runs on the engine's threads, on several at once, and perhaps more than once for one call.
    pub fn function(
        mut self,
        name: impl Into<String>,
        parameters: impl IntoIterator<Item = Type>,
        result: Type,
        body: impl Fn(&[Value]) -> Result<Value, HostError> + Send + Sync + 'static,
    ) -> Options {
        let body = Arc::new(move |arguments: &[nigari_values::Value]| {
            let arguments: Vec<Value> = arguments.iter().cloned().map(Value::from).collect();
            body(&arguments)
                .map(|result| nigari_values::Value::from(result).untracked())
                .map_err(|e| e.to_string())
        });
        let parameters = parameters.into_iter().map(Into::into).collect();
        self.functions
            .insert(name.into(), HostFunction { parameters, result: result.into(), body: Some(body) });
        self
    }

    /// Adds a pure function that may wait. Its calls run as those of [`Glue`] do, under the same
    /// [limit](Options::concurrency), and can ask questions of the evaluation that they are given.
    ///
    /// Its result is unknown in what is worked out while loading, such as a module's `source`.
    pub fn async_function<F: Future<Output = Result<Value, HostError>> + Send + 'static>(
        mut self,
        name: impl Into<String>,
        parameters: impl IntoIterator<Item = Type>,
        result: Type,
        body: impl Fn(Vec<Value>, Evaluation) -> F + Send + Sync + 'static,
    ) -> Options {
        let (name, parameters) = (name.into(), parameters.into_iter().map(Into::into).collect());
        self.functions.insert(name.clone(), HostFunction { parameters, result: result.into(), body: None });
        self.async_functions
            .insert(name, Arc::new(move |arguments, asking| Box::pin(body(arguments, asking))));
        self
    }

    fn input(mut self, input: Input) -> Options {
        self.inputs.push(input);
        self
    }

    pub(crate) fn all_overrides(&self) -> Vec<Arc<dyn Overrides>> {
        let all = self.overrides.iter().cloned();
        #[cfg(feature = "mocks")]
        let all = all.chain(self.glue.is_none().then(|| Arc::new(nigari_mocks::PureData::new()) as _));
        all.collect()
    }

    /// The root module's directory, as the files know it.
    pub(crate) fn root(&self) -> PathBuf {
        match &self.working_directory {
            Some(working) if clean_path(&self.directory).as_os_str() == "." => working.clone(),
            Some(working) => working.join(&self.directory),
            None => self.directory.clone(),
        }
    }

    fn all_files(&self) -> Arc<dyn Files> {
        let below = self.files.clone().unwrap_or_else(|| Arc::new(DiskFiles::default()));
        if self.written.is_empty() {
            below
        } else {
            Arc::new(Overlay { written: self.written.clone(), below })
        }
    }

    pub(crate) fn environment(&self) -> Environment {
        let mut environment = Environment::new(self.root(), self.all_files());
        if self.keeps_to_repository && !self.has_unconfined_providers {
            environment.keep_to_repository();
        }
        environment.is_traced = self.is_traced;
        environment.phase = if self.is_traced { Phase::Plan } else { self.phase };
        environment.partial = self.partial;
        environment.strict = self.strict;
        environment.hides_by_name = self.hides_by_name;
        environment.hidden_keys = self.hidden_keys.clone();
        environment.allows_empty_root = self.allows_empty_root;
        environment.allows_undeclared = self.allows_undeclared;
        environment.root_module.clone_from(&self.root_module);
        let steps = |target: &Target| target.steps().map(|(name, key)| (name.into(), key.clone())).collect();
        environment.targets = self.targets.iter().map(steps).collect();
        let supplied = self.overrides.iter().flat_map(|it| it.providers());
        environment.supplied_providers = supplied.map(|name| name.as_str().into()).collect();
        environment.decisions = self.records_decisions.then(Decisions::default);
        if let Some(name) = &self.workspace {
            environment.set_workspace(name);
        }
        if let Some(path) = &self.data_directory {
            environment.data_directory.clone_from(path);
        }
        environment.working_directory.clone_from(&self.working_directory);
        environment.home_directory.clone_from(&self.home_directory);
        environment.clock = self.clock.filter(|_| !self.is_traced);
        environment.limits = self.limits;
        environment.functions.clone_from(&self.functions);
        environment
    }
}

/// Leaves out the variables, which may be sensitive.
impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Options");
        fields.field("directory", &self.directory).field("phase", &self.phase).finish_non_exhaustive()
    }
}
