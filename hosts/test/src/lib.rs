//! Runs the test files of modules. It asks nothing of the engine that the public API does not offer: from `internal`
//! it takes only nigari's codes, its rule for secrets, and the boxed forms of the host's traits.
//!
//! `suite` finds the files with `search`, reads them with `file`, and loads each module once through `modules`.
//! `sequence` takes the runs of one file in turn. A `run` gets its `variables`, is evaluated with a `stand_in` for
//! its providers, and is judged by `failures` and `assertion`. `report` and `coverage` say what came of it.
#![warn(missing_docs)]

mod assertion;
mod coverage;
mod explanation;
mod failures;
mod file;
mod kept;
mod modules;
mod parallel;
mod providers;
mod reading;
mod report;
mod run;
mod search;
mod sequence;
mod stand_in;
mod stopping;
mod suite;
mod variables;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use coverage::{Coverage, Point, PointKind};
pub use file::mistakes_in;
pub use kept::Kept;
pub use report::several::{merged, with_last_words};
pub use report::{FileReport, Report, RunReport, Status, Told};
pub use search::modules_with_tests;
pub use stopping::Brake;
pub use suite::{Tests, checking_mocks_by};

/// What our locks guard is whole between any two statements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
