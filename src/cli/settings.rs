//! The flags of every command that evaluates, and what they and the environment make of [`Options`].

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use clap::{Args, ValueHint, value_parser};
use nigari::mocks::Mocks;
use nigari::plugins::{Plugins, Schemas};
use nigari::{ConfinedFiles, Files, Limit, Options};
use nigari_model::Code;
use nigari_stacks::{Mounted, folder_for_plugins};

use super::failure::{Failure, about};
use super::fetch::RemoteModules;
use super::stacks::Stack;
use super::state::{PriorState, StateFlags};
use super::surroundings::Directories;
use super::variables::{Variables, with_environment_variables};

const LIMITS: [(&str, Limit); 9] = [
    ("file-size", Limit::FileSize),
    ("nesting-depth", Limit::NestingDepth),
    ("module-depth", Limit::ModuleDepth),
    ("nodes", Limit::Nodes),
    ("value-size", Limit::ValueSize),
    ("number-digits", Limit::NumberDigits),
    ("iterations", Limit::Iterations),
    ("total-memory", Limit::TotalMemory),
    ("total-work", Limit::TotalWork),
];

#[derive(Args)]
#[command(next_help_heading = "Evaluation")]
pub struct Settings {
    #[command(flatten)]
    variables: Variables,

    /// The value of terraform.workspace [default: TF_WORKSPACE, or the one that is selected]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,

    /// Download the remote modules that are not installed, into the user's cache
    #[arg(long)]
    fetch: bool,

    /// Take unset variables and modules that are not installed as unknown, with a warning
    #[arg(long)]
    partial: bool,

    /// Supply the results of data sources, resources and modules, written as for `tofu test`
    #[arg(long = "mock", value_name = "FILE", value_hint = ValueHint::FilePath)]
    mocks: Vec<PathBuf>,

    /// Refuse what OpenTofu would: a cycle between blocks, an unknown count or for_each
    #[arg(long)]
    strict: bool,

    /// How many threads evaluate [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,

    /// Read modules and files only in DIR [default: file functions read only the repository]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    confine: Option<PathBuf>,

    /// Change a limit: file-size, nesting-depth, module-depth, nodes, value-size, number-digits, iterations,
    /// total-memory, total-work
    #[arg(long = "limit", value_name = "NAME=N", value_parser = parse_limit)]
    limits: Vec<(Limit, u64)>,

    /// Run real providers from this mirror
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, groups = ["source", "plugins"], help_heading = "Providers")]
    plugin_dir: Option<PathBuf>,

    /// Run the real providers that `tofu init` installed
    #[arg(long, groups = ["source", "plugins"], help_heading = "Providers")]
    providers: bool,

    /// Take types from the output of `tofu providers schema -json`, and run no provider
    #[arg(long, value_name = "FILE", group = "source", help_heading = "Providers")]
    schemas: Option<PathBuf>,

    /// How many calls to providers may run at once
    #[arg(long, value_name = "N", default_value = "10", help_heading = "Providers")]
    parallelism: std::num::NonZeroUsize,
}

fn parse_limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, number) = text.split_once('=').ok_or("write NAME=N, such as nodes=100000")?;
    let unknown = || format!("the limits are {}", LIMITS.map(|(name, _)| name).join(", "));
    let (_, limit) = LIMITS.into_iter().find(|(known, _)| *known == name).ok_or_else(unknown)?;
    Ok((limit, number.parse().map_err(|_| "N must be a whole number")?))
}

/// The settings, with what they name read once for all evaluations.
pub struct Inputs {
    settings: Settings,
    directories: Directories,
    clock: SystemTime,
    pub confinement: Option<ConfinedFiles>,
    pub remote_modules: Option<RemoteModules>,
    schemas: Option<Arc<Schemas>>,
    mocks: Option<Arc<Mocks>>,
    state: PriorState,
    pub is_watched: bool,
}

impl Inputs {
    pub fn read(
        mut settings: Settings,
        directories: Directories,
        command: &str,
        is_watched: bool,
    ) -> Result<Inputs, Failure> {
        settings.variables.inherit(command)?;
        let confine = |folder| ConfinedFiles::new(folder).map_err(about(Code::CannotConfine, folder));
        let confinement = settings.confine.as_deref().map(confine).transpose()?;
        let mut inputs = Inputs {
            directories,
            clock: SystemTime::now(),
            remote_modules: RemoteModules::new(settings.fetch, confinement.as_ref())?,
            confinement,
            mocks: None,
            schemas: None,
            is_watched,
            state: PriorState::default(),
            settings,
        };
        // A watch reads them in its rounds, where a mistake does not end it.
        if !is_watched {
            inputs.read_shared_files()?;
        }
        Ok(inputs)
    }

    /// The files that flags name for all stacks.
    pub fn shared_files(&self) -> Vec<PathBuf> {
        self.settings.mocks.iter().chain(&self.settings.schemas).cloned().collect()
    }

    pub fn read_shared_files(&mut self) -> Result<(), Failure> {
        self.mocks = super::mocks::read(&self.settings.mocks)?;
        self.schemas = self.settings.schemas.as_deref().map(read_schemas).transpose()?;
        Ok(())
    }

    /// The other files that one stack's options depend on.
    pub fn own_files(&self, stack: &Stack) -> Vec<PathBuf> {
        let lock_file = self.runs_plugins().then(|| stack.directory.join(".terraform.lock.hcl"));
        self.state.file_of(stack).into_iter().chain(lock_file).collect()
    }

    pub fn with_state(self, flags: StateFlags) -> Inputs {
        Inputs { state: PriorState::new(flags), ..self }
    }

    pub fn threads(&self) -> Option<usize> {
        self.settings.threads.map(usize::from)
    }

    pub fn confined_folder(&self) -> Option<&Path> {
        self.settings.confine.as_deref()
    }

    pub fn runs_plugins(&self) -> bool {
        self.settings.providers || self.settings.plugin_dir.is_some()
    }

    pub fn schemas(&self) -> Option<Arc<Schemas>> {
        self.schemas.clone()
    }

    /// A stack's folder, by an absolute path.
    pub fn root_module(&self, stack: &Stack) -> PathBuf {
        let base = self.directories.base_of(&stack.directory);
        if stack.directory == Path::new(".") { base } else { base.join(&stack.directory) }
    }

    /// The options for one root module, and the plugins to shut down after it.
    pub fn options(&self, stack: &Stack) -> Result<(Options, Option<Plugins>), Failure> {
        let directory = stack.directory.as_path();
        let (settings, base) = (&self.settings, self.directories.base_of(directory));
        let root_module = self.root_module(stack);
        let mut options = Options::new(&root_module)
            .working_directory(stack.working_directory(&root_module, &self.directories.original))
            .clock(self.clock)
            .partial(settings.partial)
            .strict(settings.strict)
            .concurrency(settings.parallelism.get());
        options = stack.apply_variables(options, &base);
        options = settings.variables.apply(with_environment_variables(options)?, &base);
        options =
            settings.limits.iter().fold(options, |options, (limit, value)| options.limit(*limit, *value));
        let inherited = || env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty());
        if let Some(workspace) = settings.workspace.clone().or(stack.workspace.clone()).or_else(inherited) {
            options = options.workspace(workspace);
        }
        if let Some(directory) = env::var_os("TF_DATA_DIR").filter(|path| !path.is_empty()) {
            options = options.data_directory(directory);
        }
        if let Some(home) = env::home_dir() {
            options = options.home_directory(home);
        }
        if let Some(files) = &self.confinement {
            options = options.files(files.clone());
        }
        if let Some(modules) = &self.remote_modules {
            options = modules.apply(options);
        }
        if let Some(mocks) = &self.mocks {
            options = options.overrides(mocks.clone());
        }
        if let Some(schemas) = &self.schemas {
            options = options.providers(schemas.clone());
        }
        options = self.state.apply(options, stack)?;
        let plugins = self.plugins(&root_module);
        if let Some(plugins) = &plugins {
            options = options.glue(plugins.clone()).providers(plugins.clone());
        }
        Ok((options, plugins))
    }

    /// The same for one side of a diff, which has other files at the same paths.
    pub fn options_of_side(
        &self,
        stack: &Stack,
        files: Arc<dyn Files>,
        mounted: Option<&Mounted>,
    ) -> Result<(Options, Option<Plugins>), Failure> {
        let (mut options, mut plugins) = self.options(stack)?;
        options = match (self.confinement.clone(), &self.remote_modules) {
            (Some(folder), Some(modules)) => modules.confine(options, folder.over(files)),
            (Some(folder), None) => options.files(folder.over(files)),
            (None, _) => options.repository_files(files),
        };
        let folder = self.directories.base_of(&stack.directory).join(&stack.directory);
        let other =
            Some(folder_for_plugins(&folder, mounted)).filter(|it| *it != Path::new(".").join(&folder));
        if let Some(own) = other.and_then(|it| self.plugins(&it)) {
            (options, plugins) = (options.glue(own.clone()).providers(own.clone()), Some(own));
        }
        Ok((options.partial(true).traced(), plugins))
    }

    fn plugins(&self, root_module: &Path) -> Option<Plugins> {
        let mirror = self.settings.plugin_dir.as_ref().map(|mirror| self.directories.current.join(mirror));
        let plugins = self.runs_plugins().then(|| super::plugins::for_root_module(root_module, mirror))?;
        Some(plugins.parallelism(self.settings.parallelism.get()))
    }
}

fn read_schemas(path: &Path) -> Result<Arc<Schemas>, Failure> {
    let text = std::fs::read_to_string(path).map_err(about(Code::CannotReadSchemas, path))?;
    Schemas::from_json(text).map(Arc::new).map_err(about(Code::CannotReadSchemas, path))
}

pub fn cache_directory() -> Option<PathBuf> {
    dirs::cache_dir().map(|cache| cache.join("nigari"))
}
