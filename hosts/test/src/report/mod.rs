//! What came of the tests, and the forms in which that is written.

mod json;
mod junit;
mod news;
pub mod several;
mod text;
mod verbose;

use std::collections::BTreeSet;
use std::path::PathBuf;

use nigari_api::{Diagnostic, Plan, Value};

pub use self::news::Told;
use crate::Coverage;
use crate::coverage::Reached;
use crate::reading::Touched;

/// How a run, a file or all of them ended. Later variants prevail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// It did not start, because of an error in its file.
    Skip,
    /// All its assertions hold.
    Pass,
    /// An assertion is false.
    Fail,
    /// It could not be evaluated or decided.
    Error,
}

impl Status {
    /// As in OpenTofu's JSON: `skip`, `pass`, `fail` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Status::Skip => "skip",
            Status::Pass => "pass",
            Status::Fail => "fail",
            Status::Error => "error",
        }
    }
}

/// The results of the tests of one module, or of several. None of its written forms shows a secret.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Some module was sound enough to be tested.
    pub(crate) has_run: bool,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The module of each of those, where there are several.
    pub(crate) directories: Vec<String>,
    pub(crate) files: Vec<FileReport>,
    pub(crate) coverage: Option<Coverage>,
    pub(crate) touched: Touched,
}

/// The results of one test file.
#[derive(Clone, Debug)]
pub struct FileReport {
    pub(crate) path: String,
    /// Its module, where there are several.
    pub(crate) directory: Option<String>,
    pub(crate) runs: Vec<RunReport>,
}

/// The result of one `run` block.
#[derive(Clone, Debug)]
pub struct RunReport {
    name: String,
    pub(crate) status: Status,
    pub(crate) findings: Vec<Finding>,
    /// With whether it is applied.
    pub(crate) plan: Option<(Plan, bool)>,
    /// For coverage: the blocks that had an instance, and the ways that conditions went.
    pub(crate) reached: BTreeSet<Reached>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The two sides of an `==` that is false.
    pub difference: Option<[Value; 2]>,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, difference: None }
    }
}

impl Report {
    /// The worst of all. With no tests it is [`Status::Pass`].
    pub fn status(&self) -> Status {
        let own =
            if self.diagnostics.iter().any(Diagnostic::is_error) { Status::Error } else { Status::Pass };
        self.files.iter().map(FileReport::status).fold(own, Status::max)
    }

    /// Those of no run. After an error among them, nothing of its module has run.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Sorted by path.
    pub fn files(&self) -> &[FileReport] {
        &self.files
    }

    /// What the runs reached, if that was asked for.
    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.as_ref()
    }

    /// The files that it depends on, missing ones too, sorted.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.touched.files.iter().cloned().collect()
    }

    /// The directories that were listed for it, sorted.
    pub fn directories_read(&self) -> Vec<PathBuf> {
        self.touched.directories.iter().cloned().collect()
    }

    fn count(&self, status: Status) -> usize {
        self.files.iter().flat_map(|file| &file.runs).filter(|run| run.status == status).count()
    }

    /// The last line: a word, and the counts.
    fn verdict(&self) -> (&'static str, String) {
        let [skipped, passed, failed, errored] =
            [Status::Skip, Status::Pass, Status::Fail, Status::Error].map(|it| self.count(it));
        let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
        let word = if self.status() == Status::Pass { "Success!" } else { "Failure!" };
        (word, format!("{passed} passed, {} failed{skipped}.", failed + errored))
    }
}

impl FileReport {
    /// From its module, with `/` between its steps.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The worst of its runs.
    pub fn status(&self) -> Status {
        self.runs.iter().map(RunReport::status).fold(Status::Pass, Status::max)
    }

    /// In the order written.
    pub fn runs(&self) -> &[RunReport] {
        &self.runs
    }
}

impl RunReport {
    pub(crate) fn new(name: &str, status: Status) -> RunReport {
        RunReport { name: name.into(), status, findings: Vec::new(), plan: None, reached: BTreeSet::new() }
    }

    /// The label of its block.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Its errors and warnings, failed assertions among them.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.iter().map(|it| &it.diagnostic)
    }

    /// What it planned or applied, if [`Tests::verbose`](crate::Tests::verbose) asked for that.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref().map(|(plan, _)| plan)
    }
}
