//! The counts on a plan's last line.

use nigari::{Action, Change, Plan};

use crate::cli::text::counted;

/// As in OpenTofu, a replacement is one to add and one to destroy. What is undecided is in none of those.
pub fn counts(plan: &Plan) -> Vec<String> {
    if !plan.has_changes() && plan.is_complete() {
        return vec!["no changes".to_owned()];
    }
    let instances = plan.changes().iter().filter(|it| !it.address().is_placeholder() && !it.has_failed());
    let count = |test: &dyn Fn(&Change) -> bool| instances.clone().filter(|it| test(it)).count();
    let with = |name| count(&|it| !it.is_undecided() && it.action().names().contains(&name));
    let usual = [(with("create"), "to add"), (with("update"), "to change"), (with("delete"), "to destroy")];
    let others = [
        (count(&|it| it.importing().is_some()), "to import"),
        (count(&|it| it.previous_address().is_some()), "to move"),
        (with("forget"), "to forget"),
        (count(&|it| it.action() == Action::Read), "to read"),
        (count(&Change::is_undecided), "undecided"),
        (plan.deferred().len(), "deferred"),
    ];
    let all = usual.into_iter().chain(others.into_iter().filter(|(count, _)| *count > 0));
    let mut parts: Vec<_> = all.map(|(count, words)| format!("{count} {words}")).collect();
    parts.extend((plan.placeholder_count() > 0).then(|| counted(plan.placeholder_count(), "placeholder")));
    parts
}
