//! What stops a command, other than a mistake in the configuration.

use std::fmt::Display;
use std::io;
use std::path::Path;

use nigari::Diagnostic;

pub enum Failure {
    /// Of the results.
    Write(io::Error),
    Other(Diagnostic),
    Several(Vec<Diagnostic>),
}

/// Makes a failure of an error that concerns a path.
pub fn about<'a, E: Display>(summary: &'a str, path: &'a Path) -> impl FnOnce(E) -> Failure + 'a {
    move |error| Failure::Other(Diagnostic::error(summary, format!("{}: {error}", path.display())))
}

pub fn because<E: Display>(summary: &str) -> impl FnOnce(E) -> Failure {
    move |error| Failure::Other(Diagnostic::error(summary, error.to_string()))
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Write(error)
    }
}

impl From<nigari::Error> for Failure {
    fn from(error: nigari::Error) -> Failure {
        let summary = if matches!(error, nigari::Error::NotFound(_)) { "Not found" } else { "No answer" };
        because(summary)(error)
    }
}

impl From<Failure> for Vec<Diagnostic> {
    fn from(failure: Failure) -> Vec<Diagnostic> {
        match failure {
            Failure::Write(error) => vec![Diagnostic::error("Cannot write the result", error.to_string())],
            Failure::Other(diagnostic) => vec![diagnostic],
            Failure::Several(diagnostics) => diagnostics,
        }
    }
}
