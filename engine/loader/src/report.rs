//! The problems of one load, and the files that they point into.

use nigari_model::{Problem, Severity, Sources, Span};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct Report {
    pub sources: Sources,
    pub problems: Vec<Problem>,
    /// Many paths of calls may lead to one mistake.
    seen: FxHashSet<(Option<Span>, String)>,
}

impl Report {
    pub fn add(&mut self, problem: Problem) {
        if self.seen.insert((problem.span, problem.detail.clone())) {
            self.problems.push(problem);
        }
    }

    pub fn extend(&mut self, problems: impl IntoIterator<Item = Problem>) {
        problems.into_iter().for_each(|problem| self.add(problem));
    }
}

/// Something missing is only a warning in a partial evaluation.
pub(crate) fn unless_partial(problem: Problem, partial: bool) -> Problem {
    if partial { Problem { severity: Severity::Warning, ..problem } } else { problem }
}
