//! Where file functions may read, unless the host says otherwise.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, PoisonError, RwLock};

use crate::Files;

/// All that a file function reads in git's own folder, whose other files can hold a checkout's credentials.
const PUBLIC_IN_GIT: [&str; 3] = ["HEAD", "packed-refs", "refs"];

/// The repository of a root module, and the folders that the host has added to it.
///
/// Every path here is real, so no link leads out. Nothing that a repository holds, whether a module source,
/// a link or a manifest of modules, makes it wider than its work tree.
#[derive(Default)]
pub(crate) struct Reach {
    work_tree: OnceLock<Option<PathBuf>>,
    folders: RwLock<BTreeSet<PathBuf>>,
}

impl Reach {
    /// The git work tree that holds the root module, which is looked for once.
    pub fn work_tree(&self, root: &Path, files: &dyn Files) -> Option<&Path> {
        let find = || {
            let root = files.real_path(root).ok()?;
            root.ancestors().find(|folder| files.kind(&folder.join(".git")).is_ok()).map(PathBuf::from)
        };
        self.work_tree.get_or_init(find).as_deref()
    }

    pub fn add(&self, folder: PathBuf) {
        self.folders.write().unwrap_or_else(PoisonError::into_inner).insert(folder);
    }

    pub fn has_folder_above(&self, path: &Path) -> bool {
        let folders = self.folders.read().unwrap_or_else(PoisonError::into_inner);
        path.ancestors().any(|folder| folders.contains(folder))
    }
}

pub(crate) fn is_private_to_git(path: &Path) -> bool {
    let inside = path.iter().skip_while(|name| !name.eq_ignore_ascii_case(".git")).nth(1);
    inside.is_some_and(|name| !PUBLIC_IN_GIT.iter().any(|public| name == *public))
}
