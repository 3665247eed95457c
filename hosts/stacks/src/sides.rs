//! The two versions that a diff compares, as files with the same paths.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_api::{ConfinedFiles, Diagnostic, DiskFiles, Files};
use nigari_git::Repository;
use nigari_host::internal::coded_error;
use nigari_model::Code;

use crate::{Mounted, Pair, Pairs, pairs, repository_of};

pub struct Side {
    pub files: Arc<dyn Files>,
    /// Where plugins find a folder that stands in the place of another.
    pub mounted: Option<Mounted>,
    /// What a search may read of the disk, unless the user says otherwise.
    repository: Option<ConfinedFiles>,
}

pub struct Sides {
    pub before: Side,
    pub after: Side,
    pub directory: PathBuf,
}

pub struct Revisions<'a> {
    pub base: &'a str,
    /// `None` for the work tree.
    pub head: Option<&'a str>,
    pub from_merge_base: bool,
}

fn unreadable(folder: &Path) -> impl FnOnce(io::Error) -> Diagnostic + '_ {
    move |error| coded_error(Code::UnreadableDirectory, format!("{}: {error}", folder.display()))
}

impl Sides {
    /// Both sides see the folder `cache` where it is.
    pub fn of_folders(before: &Path, after: &Path, cache: Option<PathBuf>) -> Result<Sides, Diagnostic> {
        // A misspelt folder is not an empty one.
        let repository = |folder: &Path| {
            folder.read_dir().and_then(|_| repository_of(folder)).map(Some).map_err(unreadable(folder))
        };
        let (earlier, later) = (repository(before)?, repository(after)?);
        let mounted = Mounted::new(after, before).map_err(unreadable(before))?;
        let mounted = cache.into_iter().fold(mounted, Mounted::keeping);
        Ok(Sides {
            before: Side { files: Arc::new(mounted.clone()), mounted: Some(mounted), repository: earlier },
            after: Side { files: Arc::new(DiskFiles::default()), mounted: None, repository: later },
            directory: after.into(),
        })
    }

    /// `environment` is git's.
    pub fn of_revisions(
        directory: &Path,
        Revisions { base, head, from_merge_base }: Revisions<'_>,
        environment: Vec<(OsString, OsString)>,
    ) -> Result<Sides, Diagnostic> {
        let git = Repository::discover(directory, environment)?;
        let before =
            if from_merge_base { git.merge_base(base, head.unwrap_or("HEAD"))? } else { git.revision(base)? };
        let after: Arc<dyn Files> = match head {
            Some(head) => Arc::new(git.revision(head)?),
            None => git.check_whole(directory).map(|()| Arc::new(DiskFiles::default()))?,
        };
        let repository = ConfinedFiles::new(git.work_tree()).map_err(unreadable(git.work_tree()))?;
        let side = |files| Side { files, mounted: None, repository: Some(repository.clone()) };
        Ok(Sides { before: side(Arc::new(before)), after: side(after), directory: directory.into() })
    }

    /// For files that are not the disk's.
    pub fn of_files(before: impl Files, after: impl Files, directory: &Path) -> Sides {
        let side = |files| Side { files, mounted: None, repository: None };
        Sides { before: side(Arc::new(before)), after: side(Arc::new(after)), directory: directory.into() }
    }

    /// The folder, as the only stack.
    pub fn one(&self) -> Pairs {
        Pairs {
            pairs: vec![Pair::of(&self.before.files, &self.after.files, &self.directory)],
            ..Pairs::default()
        }
    }

    /// All the stacks in the folder. It is an error if there is none.
    pub fn search(&self, confinement: Option<&ConfinedFiles>) -> Result<Pairs, Diagnostic> {
        let files = |side: &Side| match confinement.or(side.repository.as_ref()) {
            Some(bound) => Arc::new(bound.clone().over(side.files.clone())) as Arc<dyn Files>,
            None => side.files.clone(),
        };
        let found = pairs(&files(&self.before), &files(&self.after), &self.directory);
        if found.pairs.is_empty() && found.diagnostics.is_empty() {
            let detail =
                format!("There is none in {}, before or after the change.", self.directory.display());
            return Err(coded_error(Code::NoStacks, detail));
        }
        Ok(found)
    }
}
