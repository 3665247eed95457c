//! What `diff` and `test` keep from one round to the next: a workspace for each side, and the results of test files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari::diff::Side;
use nigari::test::{Report, Tests};
use nigari::{Engine, Evaluation, Options, Workspace};
use nigari_api::renew_options;
use nigari_watch::{Change, Followed};

use super::Watch;
use crate::cli::runner::Runner;
use crate::cli::stacks::Stack;

/// Each goes when a file changes that its settings were made from.
#[derive(Default)]
pub struct Kept {
    /// By the name and the folder of the stack, and whether it is the later side.
    sides: BTreeMap<(String, PathBuf, bool), KeptSide>,
    /// By the folder of the module.
    tests: BTreeMap<PathBuf, (nigari_test::Kept, Arc<Followed>)>,
}

struct KeptSide {
    workspace: Workspace,
    stack: Stack,
    settings: Arc<Followed>,
    /// Since the last round that ran to its end.
    is_used: bool,
}

impl Kept {
    /// For a round that has run to its end.
    pub fn drop_unused(&mut self) {
        self.sides.retain(|_, side| std::mem::take(&mut side.is_used));
    }
}

impl Watch {
    /// Each round opens its own files and plugins, which the side's workspace takes in place of the last.
    pub fn update_side(
        &mut self,
        engine: &Engine,
        (stack, side): (&Stack, Side),
        own_files: Vec<PathBuf>,
        options: Options,
    ) -> Evaluation {
        let key = (stack.name.clone(), stack.directory.clone(), side == Side::After);
        let earlier = self.kept.sides.remove(&key).filter(|it| it.stack == *stack);
        let mut workspace =
            earlier.map_or_else(|| Workspace::new(engine, options.clone()), |it| it.workspace);
        renew_options(&mut workspace, options);
        let (evaluation, settings) =
            (workspace.update().evaluation().clone(), self.followed(own_files, Vec::new()));
        self.kept.sides.insert(key, KeptSide { workspace, stack: stack.clone(), settings, is_used: true });
        evaluation
    }

    pub(super) fn forget_reached(&mut self, changes: &BTreeSet<Change>) {
        let is_reached = |followed: &Followed| changes.iter().any(|change| followed.is_touched_by(change));
        let mut kept = std::mem::take(&mut self.kept);
        kept.sides.retain(|_, side| !is_reached(&side.settings));
        kept.tests.retain(|_, (_, settings)| !is_reached(settings));
        for (results, _) in kept.tests.values_mut() {
            results.forget(|files, directories| is_reached(&self.followed(files, directories)));
        }
        self.kept = kept;
    }

    /// What is kept has to be followed even after a round that did not come to it.
    pub(super) fn followed_for_kept(&self) -> Vec<Arc<Followed>> {
        let of_tests = self.kept.tests.values().flat_map(|(results, settings)| {
            let (files, directories) = results.reads();
            [self.followed(files, directories), settings.clone()]
        });
        of_tests.chain(self.kept.sides.values().map(|side| side.settings.clone())).collect()
    }
}

impl Runner {
    /// In a watch, only the test files that the edits have reached run again.
    pub fn run_tests(&self, stack: &Stack, tests: &Tests) -> Report {
        let Some(watch) = &self.watch else { return tests.run() };
        let module: &Path = &stack.directory;
        let (mut results, _) = watch.borrow_mut().kept.tests.remove(module).unwrap_or_default();
        let report = self.braking(|brake| results.run_until(tests, brake));
        let settings = watch.borrow().followed(self.inputs().own_files(stack), Vec::new());
        watch.borrow_mut().kept.tests.insert(module.into(), (results, settings));
        report
    }
}
