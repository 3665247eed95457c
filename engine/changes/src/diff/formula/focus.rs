//! What a long value shares with the other side, and so may leave out.

use std::collections::VecDeque;

use nigari_values::{Flags, VALUE_SIZE, Value};
use rustc_hash::FxHashSet;

use super::{LONGEST, Line, WORTH_LEAVING_OUT, operation_of};
use crate::diff::When;
use crate::diff::interner::{Id, Reading};

/// How many parts of the other side are looked at.
const MOST_PARTS: usize = 2_000;

impl Line<'_, '_> {
    /// Notes the parts of the other side, the outermost first.
    pub(super) fn survey(&mut self, other: Option<&Value>) {
        let mut unvisited = VecDeque::from_iter(other.filter(|_| self.focus.is_some()));
        for _ in 0..MOST_PARTS {
            let Some(next) = unvisited.pop_front() else { break };
            if !next.has(Flags::LANGUAGE) {
                let id = self.id(next, false);
                self.elsewhere.insert(id);
                let parts = operation_of(next).map(|it| it.1).or(next.elements()).unwrap_or_default();
                unvisited.extend(parts.iter().take(MOST_PARTS.saturating_sub(unvisited.len())));
            }
        }
    }

    fn id(&mut self, value: &Value, is_own: bool) -> Option<Id> {
        let (interner, when) = self.focus.as_mut()?;
        let when = if is_own == (*when == When::Before) { When::Before } else { When::After };
        Some(interner.value(value, when, if self.shows_types { Reading::Exact } else { Reading::Converting }))
    }

    pub(super) fn is_shared(&mut self, value: &Value, other: Option<&Value>) -> bool {
        let own = self.id(value, true);
        own.is_some()
            && match other {
                Some(other) => own == self.id(other, false),
                None => value.size() > VALUE_SIZE + WORTH_LEAVING_OUT as u64 && self.elsewhere.contains(&own),
            }
    }

    /// Each element with its counterpart; `None` for a run of those that the other side has too.
    pub(super) fn aligned<'v>(
        &mut self,
        own: &'v [Value],
        others: Option<&'v [Value]>,
    ) -> Vec<Option<(&'v Value, Option<&'v Value>)>> {
        let Some(others) = others else {
            let is_long = own.len() > 4 && self.focus.is_some();
            let pair = |it| {
                (!is_long || !self.id(it, true).is_some_and(|id| self.elsewhere.contains(&Some(id))))
                    .then_some((it, None))
            };
            return without_repeated_gaps(
                own.iter().take(if is_long { MOST_PARTS } else { LONGEST }).map(pair),
            );
        };
        let mut ids =
            |values: &[Value], is_own| values.iter().map(|it| self.id(it, is_own)).collect::<Vec<_>>();
        let (own_ids, other_ids) = (ids(own, true), ids(others, false));
        let [own_set, other_set] = [&own_ids, &other_ids].map(|ids| ids.iter().collect::<FxHashSet<_>>());
        if own_set == other_set {
            let pair = |(at, it)| (own_ids.get(at) != other_ids.get(at)).then(|| (it, others.get(at)));
            return without_repeated_gaps(own.iter().enumerate().map(pair));
        }
        let mut unmatched = others.iter().zip(&other_ids).filter(|it| !own_set.contains(it.1)).map(|it| it.0);
        let pair = |(it, id)| (!other_set.contains(id)).then(|| (it, unmatched.next()));
        without_repeated_gaps(own.iter().zip(&own_ids).map(pair))
    }
}

fn without_repeated_gaps<T>(items: impl Iterator<Item = Option<T>>) -> Vec<Option<T>> {
    let mut items: Vec<_> = items.collect();
    items.dedup_by(|later, earlier| later.is_none() && earlier.is_none());
    items
}
