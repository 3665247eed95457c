//! What a command tells a watch, and asks of it. With no watch, each of these does what one run needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use nigari::{DiskFiles, Error, Evaluation, Files, Plan};
use nigari_stacks::{Found, Mounted, Stack, find_on_disk, repository_of};

use super::Edit;
use super::noted::Noted;
use crate::cli::output::Output;
use crate::cli::runner::Runner;

/// How often a round that waits looks for edits.
const GLANCE: Duration = Duration::from_millis(50);

impl Runner {
    /// Gives up waiting for an evaluation once an edit has outdated the round.
    pub async fn unless_edited<T>(
        &self,
        evaluation: &Evaluation,
        answer: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let Some(watch) = &self.watch else { return answer.await };
        let edited = async {
            let mut glances = 0_u64;
            while !self.is_outdated() {
                tokio::time::sleep(GLANCE).await;
                glances += 1;
                // It may be reading what no round has before. That is looked up ever more rarely.
                if glances.is_power_of_two() {
                    let mut watch = watch.borrow_mut();
                    let read = watch.followed(evaluation.files_read(), evaluation.directories_read());
                    // If it fails here, it does so again at the end of the round.
                    _ = watch.disk.widen(vec![read]);
                }
            }
        };
        tokio::select! {
            biased;
            answer = answer => answer,
            () = edited => Err(Error::Cancelled),
        }
    }

    /// Whether an edit has outdated this round. If so, the command must end with an error, which is not shown.
    pub fn is_outdated(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.borrow_mut().disk.is_outdated())
    }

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
