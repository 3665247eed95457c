//! The inputs of an evaluation other than its modules and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use nigari_values::{ArcStr, Type, Value};

use crate::looks::{Way, digest, digest_of_io};
use crate::outline::ProviderName;
use crate::reach::{Reach, is_private_to_git};
use crate::secrets::{
    HiddenKeys, hidden, names_secret, with_named_secrets_hidden, with_spelled_secrets_hidden,
};
use crate::totals::Totals;
use crate::{Decisions, FileKind, Files, InstanceKey, Limit, Limits, Problem};

const DEVICES: &str = "/dev";
/// It reads as an empty file, whatever the files are.
const NULL_DEVICE: &str = "/dev/null";

/// What an evaluation is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Checks the configuration for any input: every root variable is unknown.
    Validate,
    /// Works out all that can be known before anything is changed.
    #[default]
    Plan,
    /// Makes the changes. Only here do `timestamp`, `uuid` and `bcrypt` give values.
    Apply,
}

/// A function that the host adds. Its body gets known, unmarked arguments of these types.
#[derive(Clone)]
pub struct HostFunction {
    pub parameters: Vec<Type>,
    pub result: Type,
    /// `None` if it runs on the host's runtime, through [`Scope::call_host`](crate::Scope::call_host).
    pub body: Option<Arc<HostFunctionBody>>,
}

pub type HostFunctionBody = dyn Fn(&[Value]) -> Result<Value, String> + Send + Sync;

/// A root module that is not the one in [`Environment::root`].
#[derive(Clone)]
pub struct RootModule {
    pub source: String,
    pub version: Option<String>,
    /// Its key among the modules that `tofu init` installed.
    pub key: String,
}

pub struct Environment {
    pub phase: Phase,
    /// What is absent is a warning and an unknown, rather than an error.
    pub partial: bool,
    /// What OpenTofu would refuse is an error.
    pub strict: bool,
    /// It is one side of a diff, so each unknown is given a [`Term`](nigari_values::Term).
    pub is_traced: bool,
    /// Variables, locals and encoded text are hidden where a name says that they are secret.
    pub hides_by_name: bool,
    /// Noted only if that is set.
    pub hidden_keys: HiddenKeys,
    /// Set by the host, or else when it is first asked for. The error is a sentence.
    pub(crate) workspace: OnceLock<Result<ArcStr, String>>,
    /// Where `tofu init` and `tofu workspace` keep what they know.
    pub data_directory: PathBuf,
    /// A root module with no files is no error.
    pub allows_empty_root: bool,
    /// A value for a variable that the root module lacks is no mistake.
    pub allows_undeclared: bool,
    pub root_module: Option<RootModule>,
    /// `path.root`, where loading has found it to be another than `.`.
    pub root_path: OnceLock<ArcStr>,
    /// The root module's provider configurations that the host gives.
    pub supplied_providers: Vec<ProviderName>,
    /// If there are any, all that a plan evaluates: the blocks on the way to each, by name, with their keys.
    pub targets: Vec<Vec<(String, InstanceKey)>>,
    pub decisions: Option<Decisions>,
    /// The root module's directory, which relative paths start from. `abspath` is unknown unless it is absolute.
    pub root: PathBuf,
    /// `path.cwd`. What needs this, the home directory or the clock is unknown without it.
    pub working_directory: Option<PathBuf>,
    pub home_directory: Option<PathBuf>,
    pub clock: Option<SystemTime>,
    pub limits: Limits,
    pub functions: BTreeMap<String, HostFunction>,
    files: Arc<dyn Files>,
    /// `None` if file functions may read all of `files`.
    reach: Option<Reach>,
    touched: Mutex<Touched>,
    pub(crate) totals: Box<Totals>,
}

/// The paths that the result depends on, with `.` and `..` resolved.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// Read, or looked for.
    pub files: BTreeSet<PathBuf>,
    pub directories: BTreeSet<PathBuf>,
}

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    TooLarge(Problem),
}

impl Environment {
    pub fn new(root: PathBuf, files: Arc<dyn Files>) -> Environment {
        Environment {
            phase: Phase::Plan,
            partial: false,
            strict: false,
            is_traced: false,
            hides_by_name: false,
            hidden_keys: HiddenKeys::default(),
            workspace: OnceLock::new(),
            data_directory: ".terraform".into(),
            allows_empty_root: false,
            allows_undeclared: false,
            root_module: None,
            root_path: OnceLock::new(),
            supplied_providers: Vec::new(),
            targets: Vec::new(),
            decisions: None,
            root,
            working_directory: None,
            home_directory: None,
            clock: None,
            limits: Limits::default(),
            functions: BTreeMap::new(),
            files,
            reach: None,
            touched: Mutex::default(),
            totals: Box::default(),
        }
    }

    /// A value under a name, with what [`hides_by_name`](Environment::hides_by_name) hides.
    pub fn named(&self, name: &str, value: Value) -> Value {
        match self.hides_by_name {
            true if names_secret(name) => hidden(value),
            true => with_spelled_secrets_hidden(&with_named_secrets_hidden(&value)),
            false => value,
        }
    }

    /// The same for a value that has no name of its own, so that only its keys can tell.
    pub fn unnamed(&self, value: Value) -> Value {
        if self.hides_by_name { with_named_secrets_hidden(&value) } else { value }
    }

    /// What is at `path`, which like all paths here is relative to the root module.
    pub fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let whole = self.root.join(path);
        let kind = Way::Kind.look(path, || self.files.kind(&whole), digest_of_io);
        if !matches!(kind, Ok(FileKind::Directory)) {
            self.touch(|touched| touched.files.insert(clean_path(&whole)));
        }
        kind
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let seen = |read: &Result<_, _>| digest(&read.as_ref().map_err(|error| format!("{error:?}")));
        Way::Read.look(path, || self.contents(path), seen)
    }

    fn contents(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let too_large = |subject: &str| ReadError::TooLarge(self.limits.exceeded(Limit::FileSize, subject));
        if path == Path::new(NULL_DEVICE) {
            return Ok(Vec::new());
        }
        match self.kind(path).map_err(ReadError::Io)? {
            FileKind::File => {}
            FileKind::Directory => return Err(ReadError::Io(io::ErrorKind::IsADirectory.into())),
            FileKind::Other if self.real_path(path).is_ok_and(|real| real == Path::new(NULL_DEVICE)) => {
                return Ok(Vec::new());
            }
            FileKind::Other => return Err(too_large("This is a device or a pipe. It has no set end, so it")),
        }
        let (limit, mut bytes) = (self.limits.get(Limit::FileSize), Vec::new());
        let file = self.files.open(&self.root.join(path)).map_err(ReadError::Io)?;
        file.take(limit + 1).read_to_end(&mut bytes).map_err(ReadError::Io)?;
        if bytes.len() as u64 > limit { Err(too_large("The file")) } else { Ok(bytes) }
    }

    /// The names in a directory, sorted.
    pub fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let whole = self.root.join(path);
        self.touch(|touched| touched.directories.insert(clean_path(&whole)));
        let sorted = |mut names: Vec<String>| {
            names.sort();
            names
        };
        Way::List.look(path, || self.files.list(&whole).map(sorted), digest_of_io)
    }

    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Way::RealPath.look(path, || self.files.real_path(&self.root.join(path)), digest_of_io)
    }

    /// Keeps file functions inside the root module's repository, and what is admitted later.
    pub fn keep_to_repository(&mut self) {
        self.reach = Some(Reach::default());
    }

    /// Lets file functions read in a folder of module packages that the host named.
    pub fn admit_package(&self, folder: &Path) {
        let Some(reach) = &self.reach else { return };
        // A way through the work tree ends wherever a link of the repository's own says.
        let passes_work_tree = reach.work_tree(&self.root, &*self.files).is_some_and(|work_tree| {
            let is_inside = |step| self.files.real_path(step).is_ok_and(|real| real.starts_with(work_tree));
            clean_path(&self.root.join(folder)).ancestors().any(is_inside)
        });
        if !passes_work_tree && let Ok(folder) = self.real_path(folder) {
            reach.add(folder);
        }
    }

    /// The same for a folder that holds a loaded module, which counts only where there is no work tree.
    pub fn admit_module(&self, folder: &Path) {
        if self.reach.as_ref().is_some_and(|reach| reach.work_tree(&self.root, &*self.files).is_none()) {
            self.admit_package(folder);
        }
    }

    /// Whether a file function may learn what is at `path`, and the names in it.
    pub fn may_look_at(&self, path: &Path) -> bool {
        Way::MayLookAt.look(path, || self.reaches(path, |_| true), digest)
    }

    /// Whether a file function may have the contents of `path`.
    pub fn may_read(&self, path: &Path) -> bool {
        Way::MayRead.look(path, || self.reaches(path, |real| !is_private_to_git(real)), digest)
    }

    fn reaches(&self, path: &Path, is_open: impl FnOnce(&Path) -> bool) -> bool {
        let Some(reach) = &self.reach else { return true };
        let Ok(real) = self.real_path(path) else { return false };
        let is_inside = |folder: &Path| real.starts_with(folder);
        let is_near = || match (reach.work_tree(&self.root, &*self.files), &self.working_directory) {
            (Some(work_tree), _) => is_inside(work_tree),
            (None, Some(working)) => self.files.real_path(working).is_ok_and(|it| is_inside(&it)),
            (None, None) => false,
        };
        // A device is never opened, so it has nothing to give away.
        let is_device =
            || is_inside(Path::new(DEVICES)) && self.files.kind(&real).is_ok_and(|it| it == FileKind::Other);
        is_open(&real) && (reach.has_folder_above(&real) || is_near() || is_device())
    }

    pub fn touched(&self) -> Touched {
        self.touch(|touched| touched.clone())
    }

    fn touch<T>(&self, action: impl FnOnce(&mut Touched) -> T) -> T {
        action(&mut self.touched.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Resolves `.` and `..` by the text alone. An empty result is `.`.
pub fn clean_path(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() { PathBuf::from(".") } else { parts.into_iter().collect() }
}
