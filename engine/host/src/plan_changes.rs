//! A plan as changes: their lists, and their order.

use std::collections::BTreeSet;
use std::sync::Arc;

use nigari_changes::{
    Action, Basis, CreatingFirst, Decision, Deferral, Dependencies, OutputDecision, block_of,
};
use nigari_model::ModuleTree;
use rustc_hash::FxHashSet;

use crate::deletion_order::{goes_last, positions};
use crate::{Change, OutputChange, Plan, ResourceInstance};

/// What a plan has only if it was made against a state.
#[derive(Clone)]
pub struct AgainstRecord {
    pub basis: Basis,
    /// Whether every output block is sure to have been read.
    pub has_all_outputs: bool,
    /// Only some targets were evaluated, so the rest of the state has not been looked at.
    pub is_targeted: bool,
    /// The objects that no instance has, in any order.
    pub leftovers: Vec<Change>,
}

/// Each is sorted.
#[derive(Default)]
pub(crate) struct Lists {
    changes: Vec<Change>,
    deferred: Vec<Change>,
    drift: Vec<Change>,
}

pub(crate) fn sort(changes: &mut [Change]) {
    changes.sort_by(|a, b| (a.address(), a.deposed()).cmp(&(b.address(), b.deposed())));
}

/// Whether an instance has a part in what [`settle`] decides.
pub fn is_unsettled(instance: &ResourceInstance) -> bool {
    instance.0.decision.as_ref().is_some_and(|decision| {
        decision.action == Action::DeleteThenCreate
            || instance.lifecycle().create_before_destroy() == Some(true)
            || instance.address().is_placeholder()
    })
}

/// What only all the instances together decide.
pub fn settle(root: &Arc<ModuleTree>, instances: &mut [ResourceInstance], leftovers: &[Change]) {
    type Amendment = fn(&mut Decision);
    let mut amendments: Vec<(usize, Amendment)> = Vec::new();
    if instances.iter().any(|it| it.action() == Action::DeleteThenCreate) {
        let own = instances.iter().filter(|it| it.lifecycle().create_before_destroy() == Some(true));
        let spread = CreatingFirst::new(root, own.map(ResourceInstance::address));
        for (at, instance) in instances.iter().enumerate() {
            if instance.action() == Action::DeleteThenCreate && spread.holds(instance.address()) {
                amendments.push((at, |it| it.action = Action::CreateThenDelete));
            }
        }
    }
    let covered = leftovers.iter().filter(|it| it.deferral().is_some_and(|it| it != Deferral::UnreadModule));
    let covered: FxHashSet<_> = covered.map(|it| block_of(it.address())).collect();
    for (at, instance) in instances.iter().enumerate().filter(|_| !covered.is_empty()) {
        if instance.address().is_placeholder() && covered.contains(&block_of(instance.address())) {
            amendments.push((at, |it| it.is_undecided = true));
        }
    }
    for (at, amend) in amendments {
        Arc::make_mut(&mut instances[at].0).decision.iter_mut().for_each(|decision| amend(decision));
    }
}

impl Plan {
    /// Whether it was made against a [`State`](crate::State).
    pub fn has_state(&self) -> bool {
        self.record().against.is_some()
    }

    pub(crate) fn destroys(&self) -> bool {
        self.record().against.as_ref().is_some_and(|against| against.basis.destroys)
    }

    fn lists(&self) -> &Lists {
        self.0.lists.get_or_init(|| {
            let instances = self.resources().iter().filter(|_| !self.destroys());
            let mut lists = Lists {
                changes: instances.filter_map(ResourceInstance::change).collect(),
                ..Lists::default()
            };
            let Some(against) = &self.record().against else { return lists };
            lists.drift = lists.changes.iter().chain(&against.leftovers).filter_map(Change::drift).collect();
            // One that a refresh found gone has no prior object, and needs no change.
            for leftover in
                against.leftovers.iter().filter(|it| it.decision().is_some_and(|it| it.prior.is_some()))
            {
                let list =
                    if leftover.deferral().is_some() { &mut lists.deferred } else { &mut lists.changes };
                list.push(leftover.clone());
            }
            [&mut lists.changes, &mut lists.deferred, &mut lists.drift]
                .into_iter()
                .for_each(|list| sort(list));
            lists
        })
    }

    /// What is done with each instance, each placeholder and each object that goes, even if that is nothing.
    /// They are sorted by address, the current object first. With no state, every managed instance is created.
    pub fn changes(&self) -> &[Change] {
        &self.lists().changes
    }

    /// The stored objects whose fate is not known. None is ever deleted on a guess.
    pub fn deferred(&self) -> &[Change] {
        &self.lists().deferred
    }

    /// The objects that a refresh found changed or gone: before as stored, and after as read.
    pub fn drift(&self) -> &[Change] {
        &self.lists().drift
    }

    pub(crate) fn output_decisions(&self) -> Vec<OutputDecision> {
        let against = self.record().against.as_ref();
        let stored = against.map(|against| &against.basis.state.outputs);
        let declared = Some(self.outputs()).filter(|_| !self.destroys());
        let is_targeted = against.is_some_and(|against| against.is_targeted);
        let names = stored
            .filter(|_| !is_targeted)
            .into_iter()
            .flat_map(|it| it.keys())
            .chain(declared.into_iter().flat_map(|it| it.keys()));
        let is_sure = self.destroys() || against.is_some_and(|against| against.has_all_outputs);
        let decide = |name: &String| {
            let (before, after) = (stored.and_then(|it| it.get(name)), declared.and_then(|it| it.get(name)));
            OutputDecision::new(name, before, after.map(|it| &it.0), is_sure)
        };
        BTreeSet::from_iter(names).into_iter().map(decide).collect()
    }

    /// What is done with each output that the root module or the state has, sorted by name.
    pub fn output_changes(&self) -> Vec<OutputChange> {
        self.output_decisions().into_iter().map(OutputChange).collect()
    }

    /// Whether applying it would, or might, change an object or the state.
    pub fn has_changes(&self) -> bool {
        let counts = |it: &Change| {
            !matches!(it.action(), Action::NoOp | Action::Open)
                || it.previous_address().is_some()
                || it.importing().is_some()
        };
        self.changes().iter().any(counts)
            || !self.deferred().is_empty()
            || self.output_decisions().iter().any(|it| it.action != Action::NoOp)
    }

    /// An order in which the changes can be made, one [`Stage`] after another. Within them an object is deleted
    /// before all that it depended on, and applied after all that it requires. A replacement has two steps.
    ///
    /// A plan that has an error is not to be applied, and has none.
    pub fn steps(&self) -> Vec<Step> {
        if self.has_errors() && !self.record().is_applied {
            return Vec::new();
        }
        let resources = self.resources();
        let ranks = Dependencies::new(resources.iter().map(|it| (it.address(), &it.0.requires))).ranks();
        let is_applied =
            |it: &Change| !self.destroys() && !matches!(it.action(), Action::NoOp | Action::Open);
        let applied = resources
            .iter()
            .zip(ranks)
            .filter_map(|(it, rank)| Some((it.change().filter(is_applied)?, rank)));
        let mut steps: Vec<_> =
            applied.map(|(change, rank)| (Stage::Apply, i64::from(rank), change)).collect();
        steps.extend(self.deletions());
        steps.sort_by_key(|(stage, rank, _)| (*stage, *rank));
        steps.into_iter().map(|(stage, _, change)| Step { stage, change }).collect()
    }

    pub(crate) fn deletions(&self) -> Vec<(Stage, i64, Change)> {
        let Some(against) = &self.record().against else { return Vec::new() };
        let (graph, position) = (Dependencies::stored(&against.basis.state), positions(&against.basis.state));
        let goes = |it: &&Change| {
            matches!(
                it.action(),
                Action::Delete | Action::Forget | Action::DeleteThenCreate | Action::CreateThenDelete
            )
        };
        let is_late = |it: &Change| !self.destroys() && goes_last(it);
        let going = || self.changes().iter().filter(goes);
        let ranks = graph.ranks();
        let outlasts = graph.upstream_of(going().filter(|it| is_late(it)).filter_map(&position));
        let step = |change: &Change| {
            let at = position(change).map(|at: u32| at as usize);
            let is_held = change.action() == Action::Delete && at.is_some_and(|at| outlasts[at].is_some());
            let stage = if is_late(change) || is_held { Stage::DeleteLast } else { Stage::DeleteFirst };
            (stage, at.map_or(i64::MIN, |at| -i64::from(ranks[at])), change.clone())
        };
        going().map(step).collect()
    }
}

/// One thing to do when a plan is applied.
#[derive(Clone, Debug)]
pub struct Step {
    stage: Stage,
    change: Change,
}

/// When a [`Step`] is taken. They sort in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// The host deletes, or forgets, the change's prior object before anything is applied.
    DeleteFirst,
    /// The instance is created, updated or read. An evaluation in the apply phase takes all these steps.
    Apply,
    /// The host deletes the prior object once all that is done without an error, for `create_before_destroy`.
    DeleteLast,
}

impl Step {
    /// When it is taken, which also tells whether it deletes or applies.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The change that it makes, or makes a half of.
    pub fn change(&self) -> &Change {
        &self.change
    }
}
