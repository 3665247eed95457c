//! The two versions that are compared, as files with the same paths.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};
use nigari::git::{GitError, Repository};
use nigari::{ConfinedFiles, DiskFiles, Files};
use nigari_model::Code;
use nigari_stacks::{Mounted, Pair, Pairs, pairs, repository_of};

use crate::cli::failure::{Failure, about, because};
use crate::cli::settings::cache_directory;

#[derive(Args)]
pub struct SideFlags {
    /// The folder before the change. With --base, the folder to compare [default: .]
    #[arg(value_name = "BEFORE", required_unless_present = "base", value_hint = ValueHint::DirPath)]
    first: Option<PathBuf>,

    /// The folder after the change
    #[arg(value_name = "AFTER", required_unless_present = "base", conflicts_with = "base", value_hint = ValueHint::DirPath)]
    second: Option<PathBuf>,

    /// Compare this git revision with the work tree
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// Take this revision in place of the work tree
    #[arg(long, value_name = "REV", requires = "base", conflicts_with = "second")]
    head: Option<String>,

    /// Start where the head left the base, as a pull request does
    #[arg(long, requires = "base", conflicts_with = "second")]
    merge_base: bool,
}

pub struct Side {
    pub files: Arc<dyn Files>,
    /// Where plugins find a folder that stands in the place of another.
    pub mounted: Option<Mounted>,
    /// What a search may read, unless the user says otherwise.
    repository: ConfinedFiles,
}

pub struct Sides {
    pub before: Side,
    pub after: Side,
    pub directory: PathBuf,
}

impl From<GitError> for Failure {
    fn from(error: GitError) -> Failure {
        Failure::Other(error.into())
    }
}

impl Sides {
    pub fn new(flags: &SideFlags) -> Result<Sides, Failure> {
        let [first, second] = [&flags.first, &flags.second].map(|it| it.as_deref().unwrap_or(Path::new(".")));
        match &flags.base {
            Some(base) => Sides::of_revisions(base, flags, first),
            None => Sides::of_folders(first, second),
        }
    }

    fn of_folders(before: &Path, after: &Path) -> Result<Sides, Failure> {
        // A misspelt folder is not an empty one.
        let repository = |folder: &Path| {
            folder
                .read_dir()
                .and_then(|_| repository_of(folder))
                .map_err(about(Code::UnreadableDirectory, folder))
        };
        let (earlier, later) = (repository(before)?, repository(after)?);
        let mounted = Mounted::new(after, before).map_err(about(Code::UnreadableDirectory, before))?;
        let mounted = cache_directory().into_iter().fold(mounted, Mounted::keeping);
        Ok(Sides {
            before: Side { files: Arc::new(mounted.clone()), mounted: Some(mounted), repository: earlier },
            after: Side { files: Arc::new(DiskFiles::default()), mounted: None, repository: later },
            directory: after.into(),
        })
    }

    fn of_revisions(base: &str, flags: &SideFlags, directory: &Path) -> Result<Sides, Failure> {
        let git = Repository::discover(directory, std::env::vars_os())?;
        let before = match flags.merge_base {
            true => git.merge_base(base, flags.head.as_deref().unwrap_or("HEAD"))?,
            false => git.revision(base)?,
        };
        let after: Arc<dyn Files> = match &flags.head {
            Some(head) => Arc::new(git.revision(head)?),
            None => git.check_whole(directory).map(|()| Arc::new(DiskFiles::default()))?,
        };
        let top = git.work_tree();
        let repository = ConfinedFiles::new(top).map_err(about(Code::UnreadableDirectory, top))?;
        let side = |files| Side { files, mounted: None, repository: repository.clone() };
        Ok(Sides { before: side(Arc::new(before)), after: side(after), directory: directory.into() })
    }

    /// The folder, as the only stack.
    pub fn one(&self) -> Pairs {
        Pairs {
            pairs: vec![Pair::of(&self.before.files, &self.after.files, &self.directory)],
            ..Pairs::default()
        }
    }

    /// All the stacks in the folder, or those of these names if there are any.
    pub fn search(&self, confinement: Option<&ConfinedFiles>, names: &[String]) -> Result<Pairs, Failure> {
        let files = |side: &Side| confinement.unwrap_or(&side.repository).clone().over(side.files.clone());
        let mut found = pairs(&files(&self.before), &files(&self.after), &self.directory);
        if found.pairs.is_empty() && found.diagnostics.is_empty() {
            let detail =
                format!("There is none in {}, before or after the change.", self.directory.display());
            return Err(because(Code::NoStacks)(detail));
        }
        if let Some(name) = names.iter().find(|name| !found.pairs.iter().any(|it| it.stack().is_named(name)))
        {
            let missing =
                because(Code::NoStacks)(format!("None is called {name}. `nigari stacks` lists them."));
            return Err(Failure::Several([found.diagnostics, missing.into()].concat()));
        }
        found.pairs.retain(|it| names.is_empty() || names.iter().any(|name| it.stack().is_named(name)));
        Ok(found)
    }
}
