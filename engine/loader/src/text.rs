//! Reading a file as text.

use std::io;
use std::path::Path;

use nigari_model::{Environment, Problem, ReadError, SourceFile};
use nigari_values::ArcStr;

use crate::report::Report;

pub(crate) enum Unreadable {
    Io(io::Error),
    TooLarge(Problem),
}

pub(crate) fn read_text(environment: &Environment, path: &Path) -> Result<SourceFile, Unreadable> {
    environment.read(path).map(SourceFile::from_bytes).map_err(|error| match error {
        ReadError::Io(error) => Unreadable::Io(error),
        ReadError::TooLarge(problem) => Unreadable::TooLarge(problem),
    })
}

impl Unreadable {
    pub fn is(&self, kind: io::ErrorKind) -> bool {
        matches!(self, Unreadable::Io(error) if error.kind() == kind)
    }

    /// Whole sentences that name the file and the cause.
    pub fn describe(&self, name: &str) -> String {
        match self {
            Unreadable::Io(error) => format!("The file {name} cannot be read: {}.", cause(error)),
            Unreadable::TooLarge(problem) => format!("The file {name} cannot be read. {}", problem.detail),
        }
    }

    pub fn report(self, name: &ArcStr, report: &mut Report) {
        let detail = self.describe(name);
        let problem = match self {
            Unreadable::Io(_) => {
                Problem::error("Unreadable file", format!("{detail} Check its path and its permissions."))
            }
            Unreadable::TooLarge(problem) => Problem { detail, ..problem },
        };
        report.add(problem);
    }
}

/// The end of a sentence about a path.
pub(crate) fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "it does not exist".into(),
        io::ErrorKind::NotADirectory => "its path leads through a file, not a directory".into(),
        io::ErrorKind::IsADirectory => "it is a directory".into(),
        _ => error.to_string(),
    }
}
