//! For `--watch`: the results of the test files that no edit has reached. `nigari` does not export it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::reading::Touched;
use crate::{Brake, FileReport, Report, Tests};

/// Of one module. All its runs must have the same settings.
#[derive(Default)]
pub struct Kept {
    /// Those that the search found. They bear on every file.
    pub(crate) variable_files: Vec<String>,
    /// By path, each with all that it depends on.
    pub(crate) files: BTreeMap<String, (FileReport, Touched)>,
}

impl Kept {
    /// As [`Tests::run`], but it runs only the files whose results it does not have.
    pub fn run(&mut self, tests: &Tests) -> Report {
        tests.run_after(self)
    }

    /// The same until the brake is pulled. It then keeps only the results that it had before.
    pub fn run_until(&mut self, tests: &Tests, brake: &Brake) -> Report {
        let mut tests = tests.clone();
        tests.brake = brake.clone();
        self.run(&tests)
    }

    /// `is_reached` is given the files and the directories that one result depends on.
    pub fn forget(&mut self, is_reached: impl Fn(Vec<PathBuf>, Vec<PathBuf>) -> bool) {
        self.files.retain(|_, (_, it)| !is_reached(listed(&it.files), listed(&it.directories)));
    }

    /// The files and the directories that any of them depends on.
    pub fn reads(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let mut all = Touched::default();
        self.files.values().for_each(|(_, touched)| all.add(touched));
        (listed(&all.files), listed(&all.directories))
    }
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().cloned().collect()
}
