//! What a plugin says or does wrong, as diagnostics.

use nigari_changes::placed_steps;
use nigari_host::Diagnostic;
use nigari_host::internal::{coded_error, coded_warning};
use nigari_model::{Code, Schema, Secrets};
use nigari_values::PathStep;

use crate::process::Failure;
use crate::protocol;

pub fn steps(path: protocol::Path) -> Vec<PathStep> {
    let step = |step: protocol::Step| match (step.attribute.or(step.key), step.index.map(usize::try_from)) {
        (Some(name), _) => PathStep::Name(name),
        (None, Some(Ok(index))) => PathStep::Index(index),
        _ => PathStep::Unknown,
    };
    path.steps.into_iter().map(step).collect()
}

/// What a plugin said about a body with this schema.
pub fn diagnostic(said: protocol::Diagnostic, schema: &Schema, secrets: &Secrets) -> Diagnostic {
    let make = if said.severity == protocol::Diagnostic::WARNING { coded_warning } else { coded_error };
    let mut path = steps(said.path.unwrap_or_default());
    path.truncate(placed_steps(&path, schema));
    make(Code::Provider.about(secrets.hide_in(&said.summary)), secrets.hide_in(&said.detail)).at(path)
}

pub fn failed(failure: Failure, secrets: &Secrets) -> Diagnostic {
    match failure {
        Failure::Fault(text) => fault(text),
        Failure::Refused(text) => coded_error(Code::ProviderCallFailed, secrets.hide_in(&text)),
    }
}

/// Placed at the provider, so that all who needed it give one diagnostic.
pub fn fault(text: String) -> Diagnostic {
    coded_error(Code::ProviderNotAvailable, text).about_provider()
}

pub fn unusable(reason: &str) -> Diagnostic {
    let detail =
        format!("The provider's result cannot be used, since {reason}. This is a fault of the provider.");
    coded_error(Code::InvalidProviderResult, detail)
}
