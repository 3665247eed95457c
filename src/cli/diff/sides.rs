//! The flags that say which two versions are compared.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use nigari::git::Repository;
use nigari_model::Code;
use nigari_stacks::{Pairs, Revisions, Sides};

use crate::cli::failure::{Failure, because};
use crate::cli::runner::Runner;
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

impl SideFlags {
    pub fn open(&self, runner: &Runner) -> Result<Sides, Failure> {
        let [first, second] = [&self.first, &self.second].map(|it| it.as_deref().unwrap_or(Path::new(".")));
        runner.note(vec![first.into(), second.into()], Vec::new());
        // If git fails here, it does so again below.
        if runner.watch.is_some()
            && self.base.is_some()
            && let Ok((files, folders)) = Repository::discover(first, std::env::vars_os())
                .and_then(|git| nigari_git::reference_paths(&git))
        {
            runner.note(files, folders);
        }
        let sides = match &self.base {
            Some(base) => {
                let revisions =
                    Revisions { base, head: self.head.as_deref(), from_merge_base: self.merge_base };
                Sides::of_revisions(first, revisions, std::env::vars_os().collect())
            }
            None => Sides::of_folders(first, second, cache_directory()),
        };
        let mut sides = sides.map_err(Failure::Other)?;
        for side in [&mut sides.before, &mut sides.after] {
            side.files = runner.noting(side.files.clone(), side.mounted.clone());
        }
        Ok(sides)
    }
}

/// The stacks of these names, or all if there are none.
pub fn named(mut found: Pairs, names: &[String]) -> Result<Pairs, Failure> {
    if let Some(name) = names.iter().find(|name| !found.pairs.iter().any(|it| it.stack().is_named(name))) {
        let missing = because(Code::NoStacks)(format!("None is called {name}. `nigari stacks` lists them."));
        return Err(Failure::Several([found.diagnostics, missing.into()].concat()));
    }
    found.pairs.retain(|it| names.is_empty() || names.iter().any(|name| it.stack().is_named(name)));
    Ok(found)
}
