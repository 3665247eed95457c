//! Which way each condition went, for an evaluation that is asked to record it.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use crate::{Noted, Span};

/// A set, so that neither the order of passes nor their number shows in it.
#[derive(Default)]
pub struct Decisions(Mutex<FxHashSet<(Span, bool)>>);

impl Decisions {
    /// Within a pass it is only noted, since one that goes on to wait may have decided by stand-ins.
    pub fn record(&self, condition: Span, outcome: bool) {
        if Noted::add(|noted| _ = noted.decisions.insert((condition, outcome))).is_none() {
            self.commit(&[(condition, outcome)]);
        }
    }

    pub fn commit(&self, decisions: &[(Span, bool)]) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(decisions);
    }

    /// In no set order.
    pub fn all(&self) -> Vec<(Span, bool)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().collect()
    }
}
