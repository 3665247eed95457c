//! For `--watch`: ends the tests that an edit has outdated. `nigari` does not export it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use nigari_api::{Error, Evaluation, Plan};

use crate::lock;

/// Once it is pulled, every run ends in an error, and the report counts for nothing. Clones share it.
#[derive(Clone, Default)]
pub struct Brake(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_pulled: bool,
    started: u64,
    running: BTreeMap<u64, Evaluation>,
}

impl Brake {
    /// Cancels the runs that are under way, and all later ones.
    pub fn pull(&self) {
        lock(&self.0).is_pulled = true;
        self.running().iter().for_each(Evaluation::cancel);
    }

    pub(crate) fn is_pulled(&self) -> bool {
        lock(&self.0).is_pulled
    }

    /// The evaluations that runs are waiting for.
    pub fn running(&self) -> Vec<Evaluation> {
        lock(&self.0).running.values().cloned().collect()
    }

    /// Waits for a plan, unless it is pulled first.
    pub(crate) fn plan(&self, evaluation: &Evaluation) -> Result<Plan, Error> {
        let number = {
            let mut state = lock(&self.0);
            if state.is_pulled {
                return Err(Error::Cancelled);
            }
            let number = state.started;
            state.started += 1;
            state.running.insert(number, evaluation.clone());
            number
        };
        let plan = evaluation.plan().wait();
        lock(&self.0).running.remove(&number);
        plan
    }
}
