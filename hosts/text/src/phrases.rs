//! Counts and lists in words.

use std::fmt::Display;

use nigari_api::Diagnostic;

use crate::Plain;

const MOST_NAMED: usize = 3;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The errors and the warnings, each if there are any.
pub fn counted_diagnostics(diagnostics: &[Diagnostic]) -> Vec<String> {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let counts = [(errors, "error"), (diagnostics.len() - errors, "warning")];
    counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect()
}

/// The first few, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = items.len().saturating_sub(MOST_NAMED);
    let named: Vec<_> = items.take(MOST_NAMED).map(|item| Plain(&item.to_string()).to_string()).collect();
    if more == 0 { named.join(", ") } else { format!("{} and {more} more", named.join(", ")) }
}
