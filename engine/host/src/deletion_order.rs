//! Which objects are deleted last, and the plans in which that leaves no order.

use nigari_changes::{Action, Basis, Dependencies, State, block_of};
use nigari_model::{Code, Problem, Sources};
use rustc_hash::FxHashMap;

use crate::diagnostic::DiagnosticRecord;
use crate::{Change, Diagnostic, ResourceInstance};

/// Whether the object is to outlast all that is applied, by its own `create_before_destroy`.
pub(crate) fn goes_last(change: &Change) -> bool {
    match change.action() {
        Action::Delete => {
            change.deposed().is_some() || change.prior().is_some_and(|it| it.create_before_destroy())
        }
        action => action == Action::CreateThenDelete,
    }
}

/// Finds a change's object among a state's. One that is imported and replaced at once is in no state.
pub(crate) fn positions(state: &State) -> impl Fn(&Change) -> Option<u32> {
    let slots = state.objects.keys().map(|(address, key)| (address, key.as_deref()));
    let positions: FxHashMap<_, _> = slots.zip(0..).collect();
    move |it: &Change| positions.get(&(it.previous_address().unwrap_or(it.address()), it.deposed())).copied()
}

/// The error for an object that goes last, and depended on one that goes first. The setting spreads along today's
/// configuration, which may no longer hold that dependency. Two plain deletions can simply both wait.
/// The instances must be [settled](crate::plan_changes::settle).
pub fn deletion_cycle(
    basis: &Basis,
    instances: &[ResourceInstance],
    leftovers: &[Change],
) -> Option<Diagnostic> {
    if basis.destroys {
        return None;
    }
    let replaced = instances.iter().filter(|it| it.action().is_replacement());
    let goes = |it: &Change| {
        matches!(it.action(), Action::Delete | Action::DeleteThenCreate | Action::CreateThenDelete)
            && it.prior().is_some()
    };
    let going = replaced.filter_map(|it| it.change()).chain(leftovers.iter().cloned()).filter(goes);
    let (mut last, mut first): (Vec<_>, Vec<_>) = going.partition(goes_last);
    // OpenTofu does not follow a stored dependency to the block that it has moved to, and so plans these.
    first.retain(|it| it.previous_address().is_none_or(|old| block_of(old) == block_of(it.address())));
    if last.is_empty() || first.is_empty() {
        return None;
    }
    [&mut last, &mut first].into_iter().for_each(|changes| crate::plan_changes::sort(changes));

    let (graph, position) = (Dependencies::stored(&basis.state), positions(&basis.state));
    let replaced_first = first.iter().filter(|it| it.action().is_replacement());
    let after_replaced = graph.downstream_of(replaced_first.filter_map(&position));
    let after_any = graph.downstream_of(first.iter().filter_map(&position));
    let (late, early) = last.iter().find_map(|late| {
        let reached = if late.action().is_replacement() { &after_any } else { &after_replaced };
        let start = reached[position(late)? as usize]?;
        Some((late, first.iter().find(|it| position(it) == Some(start))?))
    })?;
    let (dependent, dependency) = (late.address(), early.address());
    let detail = format!(
        "For create_before_destroy the old {dependent} is deleted last, but the state says that it depends on \
         {dependency}, which is deleted first. Make the two changes in separate runs, or first apply \
         create_before_destroy to {dependency} too."
    );
    let record = DiagnosticRecord::new(Problem::error(Code::DeletionCycle, detail), &Sources::default());
    let location = late.location().or_else(|| early.location());
    Some(DiagnosticRecord { location, address: Some(dependent.to_string()), ..record }.into())
}
