//! Which declarations of a module were there before an edit.

use std::sync::Arc;

use nigari_model::{Outline, Owner, Repeat};
use rustc_hash::FxHashMap;

use crate::module::HclModule;

/// The earlier number of each declaration that stays. `None` if the two declare the same in the same way.
pub(super) fn kept(old: &HclModule, new: &HclModule) -> Option<FxHashMap<Owner, Owner>> {
    let has_same_names = Arc::ptr_eq(&old.names, &new.names) || old.names.is_same(&new.names);
    let (before, after) = (&*old.outline, &*new.outline);
    let is_in_place =
        |owner| text(before, owner) == text(after, owner) && is_alike((old, owner), (new, owner));
    let has_same_numbers = || {
        before.skipped == after.skipped
            && before.owners().eq(after.owners())
            && after.owners().all(is_in_place)
    };
    if has_same_names && (std::ptr::eq(before, after) || has_same_numbers()) {
        return None;
    }
    let by_text = FxHashMap::from_iter(before.owners().map(|owner| (text(before, owner), owner)));
    let earlier = |owner| Some((owner, *by_text.get(&text(after, owner))?));
    Some(
        after
            .owners()
            .filter_map(earlier)
            .filter(|(owner, was)| is_alike((old, *was), (new, *owner)))
            .collect(),
    )
}

fn text(outline: &Outline, owner: Owner) -> nigari_model::FileId {
    outline.declared_at(owner).file
}

/// Whether two have the same name, and the same kinds of node, and are referred to in the same way.
fn is_alike((old, was): (&HclModule, Owner), (new, owner): (&HclModule, Owner)) -> bool {
    let both = |was: u32, at: u32| [(old, was as usize), (new, at as usize)];
    fn same<T: PartialEq>([one, other]: [T; 2]) -> bool {
        one == other
    }
    match (was, owner) {
        (Owner::Variable(a), Owner::Variable(b)) => {
            same(both(a, b).map(|(it, at)| &it.outline.variables[at].name))
        }
        (Owner::Local(a), Owner::Local(b)) => same(both(a, b).map(|(it, at)| &it.outline.locals[at].name)),
        (Owner::Output(a), Owner::Output(b)) => same(both(a, b).map(|(it, at)| &it.outline.output_names[at])),
        (Owner::Check(a), Owner::Check(b)) => same(both(a, b).map(|(it, at)| &it.outline.checks[at].name)),
        (Owner::Call(a), Owner::Call(b)) => {
            same(both(a, b).map(|(it, at)| (&it.outline.calls[at].name, it.names.call_keys[at])))
        }
        // A resource that cannot tell which of its instances it uses keeps the place of its header.
        (Owner::Provider(a), Owner::Provider(b)) => same(both(a, b).map(|(it, at)| {
            let provider = &it.outline.providers[at];
            (&provider.name, provider.span, provider.repeat == Repeat::Once)
        })),
        (Owner::Resource(a), Owner::Resource(b)) => same(both(a, b).map(|(it, at)| {
            let resource = &it.outline.resources[at];
            let check = resource.check.map(|check| &it.outline.checks[check as usize].name);
            let shape = (it.names.shapes[at].keyed, resource.repeat == Repeat::Once, check);
            (resource.mode, &resource.type_name, &resource.name, shape)
        })),
        (Owner::Import(_), Owner::Import(_)) | (Owner::Removed(_), Owner::Removed(_)) => true,
        _ => false,
    }
}
