//! What an evaluation has cost so far, and the results that it need not pay for again.
//!
//! Whether a total passes its limit does not depend on scheduling. Totals only grow, each pass of a node costs
//! the same whenever it runs, and a result that is kept is paid for once, by whoever comes first. So nothing
//! that is kept is ever evicted: it counts as memory instead.

use std::any::Any;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{OnceLock, PoisonError, RwLock};

use nigari_values::Fingerprint;
use rustc_hash::FxHashMap;

use crate::{Environment, Limit, Problem};

/// Reading or making this many bytes is one step of work.
const BYTES_IN_STEP: u64 = 128;

/// A share of [`Limit::TotalWork`] and [`Limit::TotalMemory`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub work: u64,
    pub memory: u64,
}

impl Cost {
    pub fn read(&mut self, bytes: u64) {
        self.work = self.work.saturating_add(bytes / BYTES_IN_STEP);
    }

    pub fn make(&mut self, bytes: u64) {
        self.read(bytes);
        self.memory = self.memory.saturating_add(bytes);
    }

    /// That of reading `read` bytes to make `made`.
    pub fn of(read: u64, made: u64) -> Cost {
        Cost { work: read.saturating_add(made) / BYTES_IN_STEP, memory: made }
    }
}

#[derive(Default)]
pub(crate) struct Totals {
    counts: Apart<[AtomicU64; 2]>,
    kept: Apart<RwLock<FxHashMap<Fingerprint, Box<dyn Any + Send + Sync>>>>,
    passed: OnceLock<Limit>,
}

/// All threads write it, so it shares no cache line with what they only read.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

impl Environment {
    pub fn spend(&self, cost: Cost) {
        let amounts = [(Limit::TotalMemory, cost.memory), (Limit::TotalWork, cost.work)];
        for (count, (limit, amount)) in self.totals.counts.0.iter().zip(amounts) {
            if amount > 0 && count.fetch_add(amount, Relaxed).saturating_add(amount) > self.limits.get(limit)
            {
                self.totals.passed.get_or_init(|| limit);
            }
        }
    }

    /// Leaves no work to spend, so that a node which is still running ends soon. Its result must count for nothing.
    pub fn give_up(&self) {
        self.totals.passed.get_or_init(|| Limit::TotalWork);
    }

    /// What has been spent so far.
    pub fn spent(&self) -> Cost {
        let [memory, work] = self.totals.counts.0.each_ref().map(|count| count.load(Relaxed));
        Cost { work, memory }
    }

    /// The error for a total that has passed its limit, which is all that the evaluation may then return.
    /// It has no place, since which block comes last depends on the scheduling.
    pub fn exhausted(&self) -> Option<Problem> {
        self.totals.passed.get().map(|limit| self.limits.exceeded(*limit, "The configuration"))
    }

    pub fn recall<T: Clone + 'static>(&self, key: &Fingerprint) -> Option<T> {
        self.totals.kept.0.read().unwrap_or_else(PoisonError::into_inner).get(key)?.downcast_ref().cloned()
    }

    /// Keeps a result and pays for it. If another thread was first, it gives that one's, so that all share one.
    pub fn keep<T: Clone + Send + Sync + 'static>(&self, key: Fingerprint, result: T, mut cost: Cost) -> T {
        match self.totals.kept.0.write().unwrap_or_else(PoisonError::into_inner).entry(key) {
            Entry::Occupied(first) => first.get().downcast_ref().cloned().unwrap_or(result),
            Entry::Vacant(vacant) => {
                cost.make(vacant.key().size());
                self.spend(cost);
                vacant.insert(Box::new(result.clone()));
                result
            }
        }
    }

    /// The result of `compute`, which depends on nothing but what `key` names.
    pub fn once<T: Clone + Send + Sync + 'static>(
        &self,
        key: Fingerprint,
        compute: impl FnOnce() -> (T, Cost),
    ) -> T {
        self.recall(&key).unwrap_or_else(|| {
            let (result, cost) = compute();
            self.keep(key, result, cost)
        })
    }
}
