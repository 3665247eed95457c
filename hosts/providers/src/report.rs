//! What a plugin says or does wrong, as diagnostics.

use nigari_host::Diagnostic;
use nigari_model::{Nesting, Schema, Secrets};
use nigari_values::PathStep;

use crate::process::Failure;
use crate::protocol;

/// What a plugin said about a body with this schema.
pub fn diagnostic(said: protocol::Diagnostic, schema: &Schema, secrets: &Secrets) -> Diagnostic {
    let step = |step: protocol::Step| match (step.attribute.or(step.key), step.index.map(usize::try_from)) {
        (Some(name), _) => PathStep::Name(name),
        (None, Some(Ok(index))) => PathStep::Index(index),
        _ => PathStep::Unknown,
    };
    let make =
        if said.severity == protocol::Diagnostic::WARNING { Diagnostic::warning } else { Diagnostic::error };
    let mut path: Vec<_> = said.path.unwrap_or_default().steps.into_iter().map(step).collect();
    path.truncate(placed_steps(&path, schema));
    make(secrets.hide_in(&said.summary), secrets.hide_in(&said.detail)).at(path)
}

/// As in OpenTofu, what is said of blocks rather than of an argument is placed at the body that holds them.
fn placed_steps(path: &[PathStep], mut schema: &Schema) -> usize {
    let mut at = 0;
    while let Some(PathStep::Name(name)) = path.get(at)
        && let Some(block) = schema.blocks.get(name.as_str())
    {
        let inside = at + if matches!(block.nesting, Nesting::Single | Nesting::Group) { 1 } else { 2 };
        if inside >= path.len() {
            return at;
        }
        (at, schema) = (inside, &block.body);
    }
    path.len()
}

pub fn failed(failure: Failure, secrets: &Secrets) -> Diagnostic {
    match failure {
        Failure::Fault(text) => fault(text),
        Failure::Refused(text) => Diagnostic::error("Provider call failed", secrets.hide_in(&text)),
    }
}

/// Placed at the provider, so that all who needed it give one diagnostic.
pub fn fault(text: String) -> Diagnostic {
    Diagnostic::error("Provider not available", text).about_provider()
}

pub fn unusable(reason: &str) -> Diagnostic {
    let detail =
        format!("The provider's result cannot be used, since {reason}. This is a fault of the provider.");
    Diagnostic::error("Invalid result from provider", detail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_ends_at_blocks_is_cut_back_to_their_parent() {
        use nigari_host::Schema as Builder;
        let rule = Builder::new().block("limit", Nesting::Single, Builder::new());
        let schema: std::sync::Arc<Schema> = Builder::new().block("rule", Nesting::List, rule).into();
        let path = ["rule".into(), 0.into(), "limit".into(), "rate".into()];
        assert_eq!([1, 2, 3, 4].map(|length| placed_steps(&path[..length], &schema)), [0, 0, 2, 4]);
    }
}
