//! What stops a command, other than a mistake in the configuration.

use std::fmt::Display;
use std::io;
use std::path::Path;

use nigari::Diagnostic;
use nigari_host::internal::coded_error;
use nigari_model::Code;

pub enum Failure {
    /// Of the results.
    Write(io::Error),
    Other(Diagnostic),
    /// Other stacks can go on.
    OfStack(Diagnostic),
    Several(Vec<Diagnostic>),
}

/// Makes a failure of an error that concerns a path.
pub fn about<E: Display>(code: Code, path: &Path) -> impl FnOnce(E) -> Failure + '_ {
    move |error| Failure::Other(coded_error(code, format!("{}: {error}", path.display())))
}

pub fn because<E: Display>(code: Code) -> impl FnOnce(E) -> Failure {
    move |error| Failure::Other(coded_error(code, error.to_string()))
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Write(error)
    }
}

impl From<nigari::Error> for Failure {
    fn from(error: nigari::Error) -> Failure {
        let code = if matches!(error, nigari::Error::NotFound(_)) { Code::NotFound } else { Code::NoAnswer };
        because(code)(error)
    }
}

impl From<Failure> for Vec<Diagnostic> {
    fn from(failure: Failure) -> Vec<Diagnostic> {
        match failure {
            Failure::Write(error) => vec![coded_error(Code::CannotWriteResult, error.to_string())],
            Failure::Other(diagnostic) | Failure::OfStack(diagnostic) => vec![diagnostic],
            Failure::Several(diagnostics) => diagnostics,
        }
    }
}
