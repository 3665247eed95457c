//! The evaluations of a workspace, each of which goes on from the one before.

mod ledger;
mod results;

use std::sync::{Arc, Mutex, OnceLock};

use nigari_model::{Cost, Environment, Limit};
use nigari_nodes::Loaded;
use nigari_runtime::{Memo, Records, lock};
use rustc_hash::FxHashMap;

pub(crate) use self::ledger::Ledger;
pub use self::results::{Delta, Instances, News, Resumed};
pub(crate) use self::results::{cycles, decisions, is_in_doubt, logs};
use crate::Run;
use crate::host::LastWords;
use crate::session::{self, Ending, Session};

/// What a workspace keeps between its evaluations. They must all have the same options, but for files and variables.
pub struct Live {
    pub(crate) memo: Arc<Memo<Session>>,
    pub(crate) last: Option<Resumed>,
    /// Of the last evaluation that has been cancelled.
    pub(crate) last_words: Option<LastWords>,
    pub(crate) basis: Arc<Mutex<Option<Basis>>>,
}

/// The configuration that the memo's records hold for.
pub(crate) struct Basis {
    loaded: Arc<Loaded>,
    /// What the evaluations before that one have spent, since the memo was last empty.
    spent_before: Cost,
}

/// What one of a workspace's evaluations has that others lack.
pub struct Succession {
    basis: Arc<Mutex<Option<Basis>>>,
    /// Set if it goes on from earlier evaluations, to what those have spent.
    spent_before: OnceLock<Cost>,
    /// Starts the same evaluation outside the workspace.
    afresh: Box<dyn Fn() -> Resumed + Send + Sync>,
    /// That one, once it has been needed.
    pub(crate) fresh: OnceLock<Resumed>,
    /// Of the evaluation before it.
    pub(crate) earlier: Option<LastWords>,
}

impl Live {
    /// Cancels the last evaluation. Once this returns, that one changes nothing more.
    pub fn cancel(&mut self) {
        if let Some(Resumed { run, .. }) = self.last.take() {
            session::end(&run, Ending::Cancelled);
            // Another thread may be half way through ending it.
            run.stop();
            let fresh = run.succession.as_ref().and_then(|it| it.fresh.get());
            self.last_words = Some(fresh.map_or(&run, |it| &it.run).host.finish());
        }
    }

    pub(crate) fn succession(&self, afresh: Box<dyn Fn() -> Resumed + Send + Sync>) -> Succession {
        Succession {
            basis: self.basis.clone(),
            spent_before: OnceLock::new(),
            afresh,
            fresh: OnceLock::new(),
            earlier: self.last_words.clone(),
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Succession {
    /// Makes the memo hold for a new configuration, and gives the run its nodes. `None` if it has been cancelled.
    pub(crate) fn begin(&self, run: &Arc<Run>, mut loaded: Loaded) -> Option<()> {
        let mut basis = lock(&self.basis);
        let inherited = basis.as_ref().and_then(|earlier| {
            let spent = plus(earlier.spent_before, earlier.loaded.environment.spent());
            is_within(spent, 2, &run.environment).then_some(())?;
            Some((loaded.inherit(&earlier.loaded)?, earlier.loaded.clone(), spent))
        });
        let mut records = run.records()?;
        // Until it is set again, also after a panic, the memo holds for nothing.
        *basis = None;
        let spent_before = match inherited {
            Some((revision, earlier, spent)) => {
                records.resume();
                revision.apply(&mut records, &earlier, &mut loaded);
                revise_notable(&mut records, &revision, &loaded);
                *self.spent_before.get_or_init(|| spent)
            }
            None => {
                records.clear();
                session::add_root(run, &mut loaded);
                run.ending().is_none().then(Cost::default)?
            }
        };
        *basis = Some(Basis { loaded: run.set_loaded(loaded), spent_before });
        Some(())
    }
}

/// Outdates the results whose problems have other places, and those that have read a file which has changed.
fn revise_notable(records: &mut Records<Session>, revision: &nigari_nodes::Revision, loaded: &Loaded) {
    // Each look is taken, so that the evaluation knows all the files that it depends on.
    let mut verdicts = FxHashMap::default();
    records.revise_notable(|answer, effects| {
        let mut is_outdated = revision.displaces(answer, effects, &loaded.sources);
        for look in &effects.looks {
            is_outdated |=
                !*verdicts.entry(look.clone()).or_insert_with(|| look.holds_in(&loaded.environment));
        }
        is_outdated
    });
}

fn plus(one: Cost, other: Cost) -> Cost {
    Cost { work: one.work.saturating_add(other.work), memory: one.memory.saturating_add(other.memory) }
}

/// Whether a cost is within so many quarters of its limits.
///
/// All that a memo's evaluations have spent is about as much as a fresh one would, or more. So while it is well
/// within the limits, that one would not pass them. Past half of them the memo starts again.
fn is_within(cost: Cost, quarters: u64, environment: &Environment) -> bool {
    let share = |limit| environment.limits.get(limit) / 4 * quarters;
    cost.work <= share(Limit::TotalWork) && cost.memory <= share(Limit::TotalMemory)
}
