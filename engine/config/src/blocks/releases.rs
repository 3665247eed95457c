//! The releases that a module asks for, held against those whose language nigari knows.

use nigari_model::version::{Constraint, LANGUAGE_VERSION, OPENTOFU, TERRAFORM, Version};
use nigari_model::{Code, Problem, Severity};

use crate::context::Context;
use crate::syntax::Argument;

/// Whose releases a constraint is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    /// `required_version` does not say.
    Either,
    OpenTofu,
}

/// Reports a constraint that is not met, and says whether it asks for a newer release.
pub(crate) fn check(argument: &Argument, tool: Tool, context: &mut Context) -> bool {
    let Some(text) = context.constant_string(argument) else { return false };
    let span = argument.whole();
    let Some(constraint) = Constraint::parse(&text).filter(|it| !it.names_prerelease()) else {
        let detail = "Write releases, not prereleases, with commas between them, each after an optional \
                      operator (=, !=, >, >=, <, <= or ~>), as in \">= 1.2, < 2.0\".";
        context.error(Code::InvalidVersionConstraint, detail, span);
        return false;
    };
    let is_met_otherwise = || {
        constraint.allows_series(TERRAFORM)
            || Version::parse(LANGUAGE_VERSION).is_some_and(|it| constraint.allows(&it))
    };
    if constraint.allows_series(OPENTOFU) || tool == Tool::Either && is_met_otherwise() {
        return false;
    }
    let [opentofu, terraform] = [OPENTOFU, TERRAFORM].map(|[major, minor]| format!("{major}.{minor}"));
    let facts = format!(
        "This module asks for version {text:?}, and nigari knows the language of OpenTofu {opentofu} and \
         Terraform {terraform}."
    );
    let is_newer = constraint.allows_after(OPENTOFU);
    let problem = if is_newer {
        let detail = format!("{facts} What that release adds is an error, or with --partial an unknown.");
        Problem::warning(Code::NewerReleaseRequired, detail)
    } else {
        let detail = format!("{facts} Widen the constraint, or use a release of the module that allows one.");
        let severity = if context.options.partial { Severity::Warning } else { Severity::Error };
        Problem { severity, ..Problem::error(Code::UnmetRequiredVersion, detail) }
    };
    context.report(problem.at(span));
    is_newer
}
