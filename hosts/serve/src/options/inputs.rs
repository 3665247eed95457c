//! From a host's options to the library's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use nigari_api::{self as api, ConfinedFiles, Diagnostic, DiskFiles, Files, MemoryFiles, Plan, State};
use nigari_mocks::{Mocks, PureData};
use nigari_providers::{Plugins, Schemas};
use nigari_stacks::{Mounted, Stack, folder_for_plugins};

use super::{Document, Options, about, in_memory, invalid};
use crate::callbacks::Host;
use crate::rpc::Fault;
use crate::server::Server;
use crate::wire::address;

/// The last second of the year 9999.
const LATEST: f64 = 253_402_300_799.0;

/// What the server takes from its process, which only the program that runs it may look at.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// The plugins for a root module: from a mirror, or else those that are installed.
    pub plugins: fn(&Path, Option<PathBuf>) -> Plugins,
    /// Adds the user's cache of remote modules, and if the flag is set, the fetching of those that it lacks.
    pub remote_modules: RemoteModules,
    pub cache_directory: fn() -> Option<PathBuf>,
    /// The environment that git runs in.
    pub environment: fn() -> Vec<(OsString, OsString)>,
}

type RemoteModules = fn(api::Options, bool, Option<&ConfinedFiles>) -> Result<api::Options, Vec<Diagnostic>>;

/// A host's options, with what they name read once for all the evaluations that are made of them.
pub struct Inputs {
    given: Options,
    surroundings: Surroundings,
    host: Host,
    /// Where relative paths start.
    pub base: PathBuf,
    pub directory: PathBuf,
    pub files: Option<MemoryFiles>,
    pub confinement: Option<ConfinedFiles>,
    mocks: Option<Arc<Mocks>>,
    schemas: Option<Arc<Schemas>>,
    state: Option<State>,
    applied: Option<Plan>,
}

/// The library's options, and the plugins to shut down after them.
pub struct Prepared {
    pub options: api::Options,
    pub plugins: Option<Plugins>,
}

impl Inputs {
    /// `name` is the evaluation's, for its callbacks.
    pub fn read(mut given: Options, server: &Server, name: &str) -> Result<Inputs, Fault> {
        given.refuse_conflicts()?;
        let base = given.working_directory.clone().unwrap_or_default();
        let confine = |folder| ConfinedFiles::new(base.join(folder)).map_err(about(folder));
        let confinement = given.confine.as_deref().map(confine).transpose()?;
        let files = given.files.take().map(|files| in_memory(files, &base));
        let (mut mocks, disk) = (Mocks::new(), DiskFiles::default());
        for file in &mut given.mocks {
            let text = file.read(&base)?;
            let sources = files.as_ref().map_or(&disk as &dyn Files, |files| files);
            mocks =
                mocks.and(Mocks::parse(&file.path.to_string_lossy(), &text)?.with_sources(sources, &base)?);
        }
        let schemas =
            given.schemas.as_mut().map(|it| Schemas::from_json(it.read(&base)?).map_err(about(&it.path)));
        let from_file =
            |file: &mut Document| State::from_json(file.read(&base)?.as_bytes()).map_err(about(&file.path));
        let state = given.state_file.as_mut().map(from_file).or_else(|| Some(given.state.take()?.read()));
        let unplanned = || invalid("`apply` must name an evaluation whose plan has been answered.");
        let planned = |name| server.evaluations.get(name)?.plan.get().cloned().ok_or_else(unplanned);
        Ok(Inputs {
            state: state.transpose()?,
            applied: given.apply.as_deref().map(planned).transpose()?,
            surroundings: server.surroundings,
            host: Host::new(server.calls.clone(), name, &given.callbacks),
            directory: given.directory.take().unwrap_or_else(|| ".".into()),
            files,
            confinement,
            mocks: (!given.mocks.is_empty()).then(|| Arc::new(mocks)),
            schemas: schemas.transpose()?.map(Arc::new),
            base,
            given,
        })
    }

    pub fn runs_plugins(&self) -> bool {
        self.given.plugins.is_some()
    }

    /// What decides the versions of the plugins, and so their schemas.
    pub fn lock_file(&self) -> Option<Vec<u8>> {
        self.runs_plugins()
            .then(|| std::fs::read(self.base.join(&self.directory).join(".terraform.lock.hcl")).ok())?
    }

    pub fn prepare(&self) -> Result<Prepared, Fault> {
        let options = self.with_state(self.plain(&Stack::of(&self.directory))?)?;
        let options = match (&self.files, &self.confinement) {
            (Some(files), _) => options.files(files.clone()),
            (_, Some(files)) => self.with_remote_modules(options.files(files.clone()), Some(files))?,
            _ if self.given.unconfined => {
                self.with_remote_modules(options.files(DiskFiles::default()), None)?
            }
            _ => self.with_remote_modules(options, None)?,
        };
        let options = if self.given.traced { options.traced() } else { options };
        Ok(self.with_hosts(options, &self.base.join(&self.directory)))
    }

    /// One side of a diff, which has other files at the same paths.
    pub fn prepare_side(
        &self,
        stack: &Stack,
        files: Arc<dyn Files>,
        mounted: Option<&Mounted>,
    ) -> Result<Prepared, Fault> {
        let options = self.plain(stack)?.partial(true).traced();
        let options = match self.confinement.clone().map(|folder| folder.over(files.clone())) {
            _ if self.files.is_some() => options.files(files),
            Some(files) => self.with_remote_modules(options.files(files.clone()), Some(&files))?,
            None if self.given.unconfined => self.with_remote_modules(options.files(files), None)?,
            None => self.with_remote_modules(options.repository_files(files), None)?,
        };
        Ok(self.with_hosts(options, &folder_for_plugins(&stack.directory, mounted)))
    }

    fn plain(&self, stack: &Stack) -> Result<api::Options, Fault> {
        let (given, mut options) = (&self.given, api::Options::new(&stack.directory));
        options = options.partial(given.partial).strict(given.strict).allow_empty(given.allow_empty);
        options = options.allow_undeclared(given.allow_undeclared).hide_by_name(given.hide_by_name);
        options = options.record_decisions(given.record_decisions);
        if let Some(root) = &given.root_module {
            options = options.root_module(&root.source, root.version.as_deref(), &root.key);
        }
        for target in &given.targets {
            options = options.target(address(target)?);
        }
        options = given.phase.map(Into::into).into_iter().fold(options, api::Options::phase);
        options = stack.workspace.iter().chain(&given.workspace).fold(options, api::Options::workspace);
        options = given.data_directory.iter().fold(options, api::Options::data_directory);
        options = given.home_directory.iter().fold(options, api::Options::home_directory);
        options = given.concurrency.into_iter().fold(options, api::Options::concurrency);
        options = given
            .limits
            .iter()
            .fold(options, |options, (limit, value)| options.limit((*limit).into(), *value));
        if let Some(users) = &given.working_directory {
            options = options.working_directory(stack.working_directory(&stack.directory, users));
        }
        match given.clock {
            Some(seconds @ 0.0..=LATEST) => {
                options = options.clock(UNIX_EPOCH + Duration::from_secs_f64(seconds))
            }
            Some(_) => return Err(invalid("`clock` must be in seconds, from 1970 to the year 9999.")),
            None => {}
        }
        // A stack's variable files are named from where its directory is, but are read from the root module.
        let back = stack.directory.iter().filter(|name| *name != ".").map(|_| "..");
        options = stack.apply_variables(options, &PathBuf::from_iter(back));
        given.variables.iter().try_fold(options, |options, variable| variable.apply(options))
    }

    /// Each of these options implies a state, so none is set that the host did not ask for.
    fn with_state(&self, mut options: api::Options) -> Result<api::Options, Fault> {
        options = self.state.iter().cloned().fold(options, api::Options::state);
        options = self.given.refresh.then_some(true).into_iter().fold(options, api::Options::refresh);
        options = self.given.destroy.then_some(true).into_iter().fold(options, api::Options::destroy);
        for instance in &self.given.replace {
            options = options.replace(address(instance)?);
        }
        Ok(self.applied.iter().fold(options, api::Options::apply))
    }

    fn with_remote_modules(
        &self,
        options: api::Options,
        within: Option<&ConfinedFiles>,
    ) -> Result<api::Options, Fault> {
        Ok((self.surroundings.remote_modules)(options, self.given.fetch, within)?)
    }

    fn with_hosts(&self, mut options: api::Options, root_module: &Path) -> Prepared {
        options = self.mocks.iter().cloned().fold(options, api::Options::overrides);
        options = self.given.pure_data.then(PureData::new).into_iter().fold(options, api::Options::overrides);
        options = self.schemas.iter().cloned().fold(options, api::Options::providers);
        let plugins = self.given.plugins.as_ref().map(|source| {
            let mirror = source.mirror.as_ref().map(|mirror| self.base.join(mirror));
            self.given
                .concurrency
                .into_iter()
                .fold((self.surroundings.plugins)(root_module, mirror), Plugins::parallelism)
        });
        if let Some(plugins) = &plugins {
            options = options.glue(plugins.clone()).providers(plugins.clone());
        }
        Prepared { options: self.host.add_to(options, &self.given.functions), plugins }
    }
}
