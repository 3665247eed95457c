//! The root modules of a repository.
//!
//! `search` finds the folders, `calls` says what each one calls, and `manifest` reads `nigari.hcl`. All of them
//! read through [`Files`](nigari_api::Files), so they need no work tree. For a diff, `sides` finds the two versions,
//! `pairs` matches their stacks, `watched` tells which of them a change reaches, and `mounted` gives two folders one path.

mod calls;
mod manifest;
mod mounted;
mod pairs;
mod search;
mod sides;
mod variable_files;
mod watched;

use std::io;
use std::path::{Path, PathBuf};

use nigari_api::{ConfinedFiles, Diagnostic, Options, Value};
use serde::Serialize;

pub use calls::configuration_files;
pub use mounted::{Mounted, folder_for_plugins};
pub use pairs::{Pair, Pairs, pairs};
pub use search::stacks as find;
pub use sides::{Revisions, Side, Sides};
pub use variable_files::VariableFiles;
pub use watched::Watched;

/// A root module, with one way in which it is deployed. Paths start at the working directory.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Stack {
    /// Unique in a run: its name in `nigari.hcl`, or else its folder.
    pub name: String,
    #[serde(serialize_with = "as_text")]
    pub directory: PathBuf,
    #[serde(serialize_with = "as_texts")]
    pub var_files: Vec<PathBuf>,
    pub workspace: Option<String>,
    /// They may be sensitive, and are never listed.
    #[serde(skip)]
    pub variables: Vec<(String, Value)>,
    /// A search found it; the user did not name its folder.
    #[serde(skip)]
    pub was_found: bool,
}

impl Stack {
    pub fn of(directory: &Path) -> Stack {
        Stack { name: directory.to_string_lossy().into(), directory: directory.into(), ..Stack::default() }
    }

    /// Its name, with its folder if that is another.
    pub fn title(&self) -> String {
        let directory = self.directory.to_string_lossy();
        if self.name == directory { directory.into() } else { format!("{} ({directory})", self.name) }
    }

    /// A block's name stands for all its keys.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("[\""))
    }

    /// The name for a document, if it came from a search.
    pub fn found_name(&self) -> Option<&str> {
        self.was_found.then_some(&self.name)
    }

    /// `path.cwd`. OpenTofu would be run in the folder of each stack that a search finds.
    pub fn working_directory(&self, root_module: &Path, users: &Path) -> PathBuf {
        if self.was_found { nigari_model::clean_path(root_module) } else { users.into() }
    }

    /// `base` is where its paths start.
    pub fn apply_variables(&self, options: Options, base: &Path) -> Options {
        let options =
            self.var_files.iter().fold(options, |options, file| options.variable_file(base.join(file)));
        self.variables.iter().fold(options, |options, (name, value)| options.variable(name, value.clone()))
    }
}

fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

fn as_texts<S: serde::Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}

/// What a search gives. After a mistake, the other stacks are kept.
#[derive(Default, Serialize)]
pub struct Found {
    pub stacks: Vec<Stack>,
    /// Every one that it met, whether a stack reads it or not.
    #[serde(skip)]
    pub variable_files: Vec<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
    /// Each call by a local path: the caller's real folder, the call's name, and the real folder that it calls.
    #[serde(skip)]
    pub calls: Vec<(PathBuf, String, PathBuf)>,
}

/// What a search of this folder may read: its repository, or outside git the working directory or the folder.
pub fn repository_of(directory: &Path) -> io::Result<ConfinedFiles> {
    let (real, working) = (directory.canonicalize()?, std::env::current_dir()?);
    let work_tree = real.ancestors().find(|folder| folder.join(".git").exists());
    ConfinedFiles::new(work_tree.unwrap_or(if real.starts_with(&working) { &working } else { &real }))
}

/// Searches a folder of the disk, inside the confinement or else [its repository](repository_of).
pub fn find_on_disk(directory: &Path, confinement: Option<&ConfinedFiles>) -> Found {
    match confinement.cloned().map_or_else(|| repository_of(directory), Ok) {
        Ok(files) => search::stacks(&files, directory),
        Err(error) => Found { diagnostics: vec![search::unreadable(directory, error)], ..Found::default() },
    }
}
