use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, fs, io};

use nigari_model::Code;

use crate::objects::{Objects, lock};
use crate::program::Git;
use crate::{GitError, Revision};

const DEEPEN: &str = "This clone is shallow. Run `git fetch --unshallow`, or in GitHub Actions give \
                      actions/checkout `fetch-depth: 0`.";

/// A git work tree, whose history can be read.
///
/// Nothing in it is changed or locked, nothing is fetched, and no hook, filter or other program that its settings
/// name is run. Every method blocks. It remembers what it has read, so make a new one to see later changes.
#[derive(Clone)]
pub struct Repository(pub(crate) Arc<Shared>);

/// A path in the work tree, and the id of the blob that some revision has there.
type Version = (PathBuf, Arc<str>);

pub(crate) struct Shared {
    /// It runs at the top of the work tree.
    pub git: Git,
    pub objects: Objects,
    pub files: Mutex<HashMap<Version, Arc<[u8]>>>,
    pub converts_by_default: OnceLock<bool>,
    ignored: OnceLock<Result<HashSet<PathBuf>, GitError>>,
    /// By folder and commit; `None` for one that is not checked out.
    submodules: Mutex<HashMap<Version, Option<Repository>>>,
}

impl Repository {
    /// The work tree that holds `folder`, which need not exist. `git` is found and run with this environment.
    pub fn discover(
        folder: impl AsRef<Path>,
        environment: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Result<Repository, GitError> {
        let folder = Path::new(".").join(folder);
        let existing = folder.ancestors().find(|it| it.is_dir()).unwrap_or(&folder);
        let environment = environment.into_iter().map(|(name, value)| (name.into(), value.into()));
        Repository::around(&Git::new(existing.components().collect(), environment))
    }

    fn around(git: &Git) -> Result<Repository, GitError> {
        let top = git.run(&["rev-parse", "--show-toplevel"])?;
        let unreadable = |error| GitError::new(Code::UnreadableRepository, format!("{top}: {error}."));
        let git = git.at(fs::canonicalize(&top).map_err(unreadable)?);
        Ok(Repository(Arc::new(Shared {
            objects: Objects::new(git.clone()),
            git,
            files: Mutex::default(),
            converts_by_default: OnceLock::new(),
            ignored: OnceLock::new(),
            submodules: Mutex::default(),
        })))
    }

    /// Its top folder, by a path that is absolute and has no link in it.
    pub fn work_tree(&self) -> &Path {
        &self.0.git.folder
    }

    /// A commit, by any name that git knows: `main`, `HEAD~2`, a tag or a hash. No name is taken for an option.
    pub fn revision(&self, name: &str) -> Result<Revision, GitError> {
        Ok(Revision::new(self.clone(), self.commit(name)?.into()))
    }

    /// The last commit that two revisions have in common, which is what a pull request is compared with.
    pub fn merge_base(&self, one: &str, other: &str) -> Result<Revision, GitError> {
        let found = self.0.git.run(&["merge-base", &self.commit(one)?, &self.commit(other)?]);
        let missing = |_| self.missing(format!("{one:?} and {other:?} have no commit in common here."), "");
        Ok(Revision::new(self.clone(), found.map_err(missing)?.into()))
    }

    fn commit(&self, name: &str) -> Result<String, GitError> {
        let verify =
            || self.0.git.run(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]).ok();
        let found = if name.starts_with('-') { None } else { verify() };
        found.filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit())).ok_or_else(|| {
            let detail = format!("{} has no commit {name:?}.", self.work_tree().display());
            self.missing(detail, " Check the name, or get it with `git fetch`.")
        })
    }

    fn missing(&self, detail: String, advice: &str) -> GitError {
        let detail = match self.0.git.run(&["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok("true") => format!("{detail} {DEEPEN}"),
            _ => detail + advice,
        };
        GitError::new(Code::UnknownRevision, detail)
    }

    /// Fails if a sparse checkout leaves out something in `folder`, which would seem to have been deleted.
    pub fn check_whole(&self, folder: impl AsRef<Path>) -> Result<(), GitError> {
        if self.0.git.setting("core.sparseCheckout").as_deref() == Some("true") {
            let folder = std::path::absolute(folder.as_ref()).unwrap_or_else(|_| folder.as_ref().into());
            let listed = self.0.git.run(&["ls-files", "-z", "-t", "--", &folder.to_string_lossy()])?;
            if let Some(path) = listed.split('\0').find_map(|entry| entry.strip_prefix("S ")) {
                let detail = format!(
                    "The sparse checkout leaves out {path}, which would seem to be deleted. Name a folder that is \
                     checked out whole, or compare with a commit: `--head HEAD`."
                );
                return Err(GitError::new(Code::SparseCheckout, detail));
            }
        }
        Ok(())
    }

    /// Whether git is told not to track what is at this path of the work tree, so that no revision could have it.
    /// What `tofu init` made counts even if no rule names it. What is in the index never does.
    pub(crate) fn ignores(&self, path: &Path) -> io::Result<bool> {
        let list = || {
            let which =
                ["--others", "--ignored", "--exclude-standard", "--exclude=.terraform", "--directory"];
            let listed = self.0.git.run(&[&["ls-files", "-z"][..], &which].concat())?;
            Ok(listed.split_terminator('\0').chain([".git"]).map(|it| self.work_tree().join(it)).collect())
        };
        let ignored = self.0.ignored.get_or_init(list).as_ref().map_err(GitError::clone)?;
        Ok(path.ancestors().any(|it| ignored.contains(it)))
    }

    /// The repository that has a submodule's commit. `None` if it is not checked out, but is known to be
    /// the same as in the work tree, where it is an empty folder.
    pub(crate) fn submodule(&self, path: &Path, commit: &Arc<str>) -> io::Result<Option<Repository>> {
        let key = (path.to_owned(), commit.clone());
        if let Some(known) = lock(&self.0.submodules).get(&key) {
            return Ok(known.clone());
        }
        let found = match Repository::around(&self.0.git.at(path.into())) {
            Ok(inner) if inner.work_tree() == path && inner.commit(commit).is_ok() => Some(inner),
            Ok(inner) if inner.work_tree() == path => {
                let advice = "Run `git submodule foreach git fetch`, with `--unshallow` if it is shallow";
                return Err(io::Error::other(format!("the submodule lacks its commit {commit}. {advice}")));
            }
            _ if self.indexed(path).is_some_and(|it| it.id == **commit) => None,
            _ => {
                let advice = "Run `git submodule update --init` at a commit that has it";
                return Err(io::Error::other(format!(
                    "the submodule differs, and is not checked out. {advice}"
                )));
            }
        };
        lock(&self.0.submodules).insert(key, found.clone());
        Ok(found)
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Repository").field(&self.work_tree()).finish()
    }
}
