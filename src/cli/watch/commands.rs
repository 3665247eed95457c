//! What a command tells a watch, and asks of it. With no watch, each of these does what one run needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari::{DiskFiles, Files, Plan};
use nigari_stacks::{Found, Mounted, Stack, find_on_disk, repository_of};

use super::Edit;
use super::noted::Noted;
use crate::cli::output::Output;
use crate::cli::runner::Runner;

impl Runner {
    /// Whether a result is to be shown even if it is the same as the last. It is not after a scratch file came or went.
    pub fn owes_result(&self) -> bool {
        self.watch
            .as_ref()
            .map(|watch| watch.borrow())
            .is_none_or(|it| !it.failure.is_empty() || it.has_edit())
    }

    /// Has the next round start if one of these changes.
    pub fn note(&self, files: Vec<PathBuf>, directories: Vec<PathBuf>) {
        if let Some(watch) = &self.watch {
            watch.borrow().reads.add(files, directories);
        }
    }

    /// The same for all that is read through the result. `mounted` says where that is, if not at its path.
    pub fn noting(&self, files: Arc<dyn Files>, mounted: Option<Mounted>) -> Arc<dyn Files> {
        match &self.watch {
            Some(watch) => Arc::new(Noted { files, mounted, reads: watch.borrow().reads.clone() }),
            None => files,
        }
    }

    /// The stacks in a folder.
    pub fn search(&self, directory: &Path) -> Found {
        self.note(vec![directory.into()], Vec::new());
        let bound = self.confinement().cloned().or_else(|| repository_of(directory).ok());
        find_on_disk(
            directory,
            bound.map(|it| it.over(self.noting(Arc::new(DiskFiles::default()), None))).as_ref(),
        )
    }

    pub fn is_first_round(&self) -> bool {
        self.watch.as_ref().is_none_or(|watch| watch.borrow().is_first_round)
    }

    /// Names the files that have changed, once, ahead of the first thing that a round prints.
    pub fn announce(&self, output: &mut Output) {
        self.watch.iter().for_each(|watch| watch.borrow_mut().announce(output));
    }

    /// Takes a stack's plan, and tells whether it is to be shown.
    pub fn has_news(&self, stack: &Stack, plan: &Plan) -> bool {
        self.watch.as_ref().is_none_or(|watch| watch.borrow_mut().finish(stack, plan))
    }

    /// What to show in place of a whole plan.
    pub fn last_edit(&self, stack: &Stack, plan: &Plan) -> Option<Edit> {
        self.watch.as_ref()?.borrow_mut().edit(stack, plan)
    }

    /// Whether the total of the stacks is to be shown: one of them has been, or is gone.
    pub fn has_total(&self, output: &mut Output) -> bool {
        self.watch.as_ref().is_none_or(|watch| {
            let mut watch = watch.borrow_mut();
            if !watch.earlier.is_empty() {
                watch.announce(output);
            }
            !watch.owes_heading
        })
    }
}
