//! From what a provider plans to what becomes of the object.

use nigari_model::Schema;
use nigari_values::{Flags, PathStep, Value};

use crate::likeness::{Likeness, is_in_doubt, likeness, likeness_at, part_at};
use crate::walk::Place;
use crate::{Action, with_stored_gzip};

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Unchanged,
    Update,
    /// Because of these paths, which are sorted.
    Replace(Vec<Vec<PathStep>>),
    Undecided {
        may_replace: bool,
    },
}

/// A provider's plan for an object that exists.
pub struct Planned<'a> {
    pub prior: &'a Value,
    pub config: &'a Value,
    pub planned: &'a Value,
    /// Some of these may not change at all.
    pub requires_replace: &'a [Vec<PathStep>],
    pub schema: Option<&'a Schema>,
}

impl Planned<'_> {
    /// A provider takes each unknown for a change. One that only we cannot see proves none.
    pub fn verdict(&self) -> Verdict {
        let Planned { prior, config, planned, .. } = *self;
        let is_undecided = |path: &[PathStep]| {
            part_at(config, path).is_some_and(is_in_doubt)
                && likeness_at(prior, config, path) == Likeness::Undecided
        };
        let changes = |path: &&Vec<PathStep>| self.may_change_at(path);
        let (doubtful, mut sure): (Vec<_>, Vec<_>) =
            self.requires_replace.iter().filter(changes).cloned().partition(|path| is_undecided(path));
        if !sure.is_empty() {
            sure.sort();
            sure.dedup();
            return Verdict::Replace(sure);
        }
        let arguments = config.elements().filter(|_| is_in_doubt(config)).unwrap_or_default();
        if !doubtful.is_empty() || (0..arguments.len()).any(|at| is_undecided(&[config.step_to(at)])) {
            return Verdict::Undecided { may_replace: !doubtful.is_empty() };
        }
        match likeness(prior, planned) {
            Likeness::Same if have_same_secrets(prior, planned) => Verdict::Unchanged,
            Likeness::Same | Likeness::Differs => Verdict::Update,
            Likeness::Undecided => Verdict::Undecided { may_replace: false },
        }
    }

    /// A path into a set is followed as far as the set. What is write-only is never stored, so only its provider knows.
    fn may_change_at(&self, path: &[PathStep]) -> bool {
        let reach = |value| (0..=path.len()).rev().find(|steps| part_at(value, &path[..*steps]).is_some());
        let path = &path[..reach(self.prior).max(reach(self.planned)).unwrap_or(0)];
        let mut place = self.schema.map(Place::root);
        for step in path {
            place = place.map(|it| it.below(if let PathStep::Name(name) = step { Some(name) } else { None }));
        }
        place.is_some_and(|place| place.is(|it| it.write_only))
            || likeness_at(self.prior, self.planned, path) != Likeness::Same
    }
}

/// Of two values that have the same data. A state lists each mark, even one inside another.
fn have_same_secrets(a: &Value, b: &Value) -> bool {
    let mut parts = a.elements().into_iter().flatten().zip(b.elements().into_iter().flatten());
    !(a.deep_flags() | b.deep_flags()).has(Flags::SENSITIVE)
        || a.has(Flags::SENSITIVE) == b.has(Flags::SENSITIVE) && parts.all(|(a, b)| have_same_secrets(a, b))
}

/// What becomes of a root output.
#[derive(Clone)]
pub struct OutputDecision {
    pub name: String,
    pub action: Action,
    pub is_undecided: bool,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

impl OutputDecision {
    /// `after` is `None` if no block declares it, which is sure only if `is_read_whole`.
    pub fn new(
        name: &str,
        before: Option<&Value>,
        after: Option<&Value>,
        is_read_whole: bool,
    ) -> OutputDecision {
        let is_secret = |value: &Value| value.deep_flags().has(Flags::SENSITIVE);
        let after =
            after.map(|after| before.map_or_else(|| after.clone(), |it| with_stored_gzip(after, it, false)));
        let (action, is_undecided) = match (before, &after) {
            (_, None) if is_read_whole => (Action::Delete, false),
            (_, None) => (Action::Update, true),
            (None, Some(after)) => (if after.is_null() { Action::NoOp } else { Action::Create }, false),
            (Some(before), Some(after)) => match likeness(before, after) {
                Likeness::Same if is_secret(before) == is_secret(after) => (Action::NoOp, false),
                likeness => (Action::Update, likeness == Likeness::Undecided),
            },
        };
        OutputDecision { name: name.into(), action, is_undecided, before: before.cloned(), after }
    }

    /// An output is sensitive as a whole, and on both sides if on either.
    pub fn is_sensitive(&self) -> bool {
        self.before.iter().chain(&self.after).any(|value| value.deep_flags().has(Flags::SENSITIVE))
    }
}
