//! Reading a file as text.

use std::io;
use std::path::Path;
use std::sync::Arc;

use nigari_model::{Environment, Problem, ReadError, SourceFile, Span};
use nigari_values::ArcStr;

use crate::report::Report;

pub(crate) enum Unreadable {
    Io(io::Error),
    TooLarge(Problem),
    /// With the text up to the first bad byte.
    NotUtf8(String),
}

pub(crate) fn read_text(environment: &Environment, path: &Path) -> Result<String, Unreadable> {
    let bytes = environment.read(path).map_err(|error| match error {
        ReadError::Io(error) => Unreadable::Io(error),
        ReadError::TooLarge(problem) => Unreadable::TooLarge(problem),
    })?;
    String::from_utf8(bytes).map_err(|error| {
        Unreadable::NotUtf8(error.as_bytes().utf8_chunks().next().map_or("", |chunk| chunk.valid()).into())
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
            Unreadable::NotUtf8(start) => {
                format!("Line {} of {name} holds a byte that is not UTF-8.", 1 + start.matches('\n').count())
            }
        }
    }

    pub fn report(self, name: &ArcStr, report: &mut Report) {
        let detail = self.describe(name);
        let problem = match self {
            Unreadable::Io(_) => {
                Problem::error("Unreadable file", format!("{detail} Check its path and its permissions."))
            }
            Unreadable::TooLarge(problem) => Problem { detail, ..problem },
            Unreadable::NotUtf8(start) => {
                let file = SourceFile::new(start);
                let whole = file.whole();
                // Unparsed, any of it may be a sensitive value.
                report.sources.add(name.clone(), Arc::new(file)).hide_text(whole);
                let problem =
                    Problem::error("File is not UTF-8", format!("{detail} Save the file as UTF-8."));
                problem.at(Span { start: whole.end, ..whole })
            }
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
