//! The runs of one file, each of which sees what those before it left.
//!
//! A file is first rehearsed, with no real provider. That shows whether a run would apply through one. Where no run
//! meets one at all, or there is none to ask, the rehearsal is the result.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nigari_api::{State, Value};

use crate::file::TestFile;
use crate::run::{self, Ending, Turn};
use crate::suite::Suite;
use crate::{FileReport, RunReport, Status, parallel};

/// What earlier runs have left.
#[derive(Default)]
pub struct History {
    /// By [`Run::state_key`](crate::file::Run::state_key).
    pub states: BTreeMap<String, State>,
    /// An object for each run, by its name.
    pub outputs: BTreeMap<String, Value>,
}

pub fn run_file(suite: &Suite<'_>, file: &TestFile) -> FileReport {
    let mut endings = run_all(suite, file, true);
    let refused = endings.iter().position(|it| it.is_refused);
    if refused.is_none() && suite.tests.real.is_some() && endings.iter().any(|it| it.meets_real_provider) {
        endings = run_all(suite, file, false);
    }
    let mut endings = endings.into_iter();
    let runs = file.runs.iter().enumerate().map(|(at, run)| {
        let counts = |ending: &Ending| refused.map_or(!ending.is_skipped, |refused| refused == at);
        endings.next().filter(counts).map_or_else(|| RunReport::new(&run.name, Status::Skip), |it| it.report)
    });
    FileReport { path: file.path.clone(), directory: None, runs: runs.collect() }
}

/// It stops after an error, unless that may be for want of the real provider.
fn run_all(suite: &Suite<'_>, file: &TestFile, is_rehearsal: bool) -> Vec<Ending> {
    let (mut history, mut endings) = (History::default(), Vec::<Ending>::new());
    let (mut first_error, mut is_in_doubt) = (None, false);
    while endings.len() < file.runs.len() && (first_error.is_none() || is_in_doubt) {
        let positions = Vec::from_iter(independent(file, endings.len(), is_rehearsal));
        let turn =
            |position, history: &History| run::run(&Turn { suite, file, position, history, is_rehearsal });
        // What most likely is to be skipped is left until that is certain.
        let erred = AtomicUsize::new(usize::MAX);
        let ahead = parallel::map(&positions, suite.tests.threads, |&at| {
            let ending =
                (at < erred.load(Relaxed) || file.runs[at].is_parallel).then(|| turn(at, &history))?;
            erred.fetch_min(if ending.report.status == Status::Error { at } else { usize::MAX }, Relaxed);
            Some(ending)
        });
        for (ending, &at) in ahead.into_iter().zip(&positions) {
            let Some(mut ending) = ending.or_else(|| is_in_doubt.then(|| turn(at, &history))) else {
                return endings;
            };
            let run = &file.runs[at];
            // As in Terraform, `parallel` runs with states of their own have all started when one of them errs.
            let has_started = |error: usize| {
                error >= positions[0]
                    && run.is_parallel
                    && file.runs[error..at].iter().all(|it| it.is_parallel && it.state_key != run.state_key)
            };
            ending.is_skipped = first_error.is_some_and(|error| !has_started(error));
            if ending.is_skipped && !is_in_doubt {
                (ending.is_refused, ending.meets_real_provider) = (false, false);
            }
            history.states.extend(ending.state.take().map(|state| (run.state_key.clone(), state)));
            history.outputs.extend(ending.outputs.take().map(|outputs| (run.name.clone(), outputs)));
            is_in_doubt |= is_rehearsal && ending.meets_real_provider;
            first_error = first_error.or((ending.report.status == Status::Error).then_some(at));
            endings.push(ending);
        }
    }
    endings
}

/// The runs from `first` on that can go at once: none reads the state or the outputs that another leaves.
/// With real providers a run that should be skipped must not start, so there only `parallel` allows it.
fn independent(file: &TestFile, first: usize, is_rehearsal: bool) -> std::ops::Range<usize> {
    /// What is wasted after an error, and the search for readers, stay small.
    const MOST: usize = 64;
    let can_join = |at: &usize| {
        let (run, before) = (&file.runs[*at], &file.runs[first..*at]);
        (is_rehearsal || run.is_parallel && file.runs[first].is_parallel)
            && !before.iter().any(|it| it.applies && it.state_key == run.state_key)
            && !run.reads_any(file, before)
    };
    first..first + 1 + (first + 1..file.runs.len()).take(MOST).take_while(can_join).count()
}
