//! Holds the check rules that failed against a run's `expect_failures`.

use std::collections::BTreeSet;

use nigari_api::internal::{Code, coded_error};
use nigari_api::{Check, CheckStatus, Diagnostic, Evaluation, Plan, Severity};

use crate::file::Written;

/// What a false rule gives.
const OF_RULES: [&str; 3] = ["validation_failed", "precondition_failed", "postcondition_failed"];
/// The warnings of a `check` block, which in a test are errors.
const OF_CHECKS: [&str; 2] = ["assertion_failed", "assertion_not_decided"];

/// Whether `expected` names what has this address, or its whole block.
fn covers(expected: &Written, address: &str) -> bool {
    let rest = address.strip_prefix(expected.text.trim_start_matches("resource."));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// An address without its instance keys.
fn block_of(address: &str) -> String {
    let (mut in_key, mut in_quotes, mut is_escaped) = (false, false, false);
    let is_outside = |letter: &char| {
        let was_in_key = in_key;
        match letter {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' => in_quotes = !in_quotes,
            '[' | ']' if !in_quotes => in_key = *letter == '[',
            _ => {}
        }
        !was_in_key && !in_key
    };
    address.chars().filter(is_outside).collect()
}

/// The blocks that OpenTofu does not get to, since they wait for one whose failure was expected. nigari evaluates
/// them all the same, and what it finds there does not count.
pub struct HeldBack(BTreeSet<String>);

impl HeldBack {
    pub fn of(evaluation: &Evaluation, plan: &Plan, expected: &[Written]) -> HeldBack {
        let has_failed = |check: &&Check| {
            check.status() == CheckStatus::Fail && expected.iter().any(|it| covers(it, check.address()))
        };
        let failed =
            BTreeSet::from_iter(plan.checks().iter().filter(has_failed).map(|it| block_of(it.address())));
        // A `check` block holds nothing back, and so is not found.
        HeldBack(
            failed.iter().flat_map(|block| evaluation.downstream(block).wait().unwrap_or_default()).collect(),
        )
    }

    fn holds(&self, address: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&block_of(address))
    }

    pub fn hides(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.address().is_some_and(|it| self.holds(it))
    }
}

/// The diagnostics of a plan without those that were expected, and with an error for each failure that is missing.
/// An undecided `check` block counts as the failure that was expected only if OpenTofu could not decide it either.
pub fn unexpected(
    plan: &Plan,
    expected: &[Written],
    held_back: &HeldBack,
    is_exact: bool,
) -> Vec<Diagnostic> {
    let has_failed = |check: &&Check| match check.status() {
        CheckStatus::Fail => true,
        status => status == CheckStatus::Unknown && is_exact && check.address().starts_with("check."),
    };
    let checks = || plan.checks().iter().filter(|it| !held_back.holds(it.address()));
    let failed = Vec::from_iter(checks().filter(has_failed).map(Check::address));
    let is_expected = |address: &str| expected.iter().any(|it| covers(it, address));
    // One diagnostic stands for all the instances of a block, and names only the first.
    let is_excused = |diagnostic: &Diagnostic| {
        let Some(address) = diagnostic.address().filter(|it| failed.contains(it) && is_expected(it)) else {
            return false;
        };
        let block = block_of(address);
        diagnostic.others() == 0 || failed.iter().filter(|it| block_of(it) == block).all(|it| is_expected(it))
    };
    let mut found = Vec::new();
    for diagnostic in plan.diagnostics().iter().filter(|it| !held_back.hides(it)) {
        let is_of_check = OF_CHECKS.contains(&diagnostic.code());
        if !((is_of_check || OF_RULES.contains(&diagnostic.code())) && is_excused(diagnostic)) {
            let severity = if is_of_check { Severity::Error } else { diagnostic.severity() };
            found.push(diagnostic.clone().with_severity(severity));
        }
    }
    // A check's data source that could not be read has left only a warning.
    let is_reported = found.iter().any(Diagnostic::is_error);
    for check in
        checks().filter(|it| !is_reported && it.status() == CheckStatus::Fail && !is_expected(it.address()))
    {
        let detail = format!("{} failed. {}", check.address(), Vec::from_iter(check.messages()).join(" "));
        found.push(coded_error(Code::AssertionFailed, detail));
    }
    for missing in expected.iter().filter(|it| !failed.iter().any(|address| covers(it, address))) {
        let detail = format!(
            "No rule of {} was false. Only the root module's variables, outputs, resources and checks can be expected to fail.",
            missing.text
        );
        found.push(coded_error(Code::TestFailureMissing, detail).located(missing.location.clone()));
    }
    found
}

/// The errors of a plan that was to be applied. None can be expected, since there is then nothing to apply.
pub fn of_plan_to_apply(plan: &Plan, expected: &[Written]) -> Vec<Diagnostic> {
    let mut found =
        Vec::from_iter(plan.diagnostics().iter().filter(|it| !OF_CHECKS.contains(&it.code())).cloned());
    let early =
        |it: &&Written| found.iter().any(|error| error.address().is_some_and(|address| covers(it, address)));
    if let Some(early) = expected.iter().find(early) {
        let detail = format!(
            "{} failed while planning, so nothing was applied. To expect that, set `command = plan`.",
            early.text
        );
        found.push(coded_error(Code::TestFailureMissing, detail).located(early.location.clone()));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_may_hold_brackets_and_quotes() {
        assert_eq!(super::block_of(r#"module.m["a\"]."].module.n[0].a_b.c[*]"#), "module.m.module.n.a_b.c");
    }
}
