//! Reading a file as text.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use nigari_model::{Code, Environment, FileKind, Problem, ReadError, SourceFile};
use nigari_values::ArcStr;

use crate::report::Report;

pub(crate) enum Unreadable {
    Io(io::Error),
    TooLarge(Problem),
}

pub(crate) fn read_text(environment: &Environment, path: &Path) -> Result<SourceFile, Unreadable> {
    if is_disguised(environment, path) {
        let reason = "it is a link to a file of another kind outside the repository. If you trust this \
                      configuration, allow that with `--confine /`, or with `Options::files` in the library";
        return Err(Unreadable::Io(io::Error::other(reason)));
    }
    environment.read(path).map(SourceFile::from_bytes).map_err(|error| match error {
        ReadError::Io(error) => Unreadable::Io(error),
        ReadError::TooLarge(problem) => Unreadable::TooLarge(problem),
    })
}

/// A link could pass any file of the machine off as code or as variables, and have it quoted or printed.
fn is_disguised(environment: &Environment, path: &Path) -> bool {
    let Ok(real) = environment.real_path(path) else { return !environment.may_read(path) };
    let is_beside =
        || path.parent().and_then(|it| environment.real_path(it).ok()).as_deref() == real.parent();
    kind_of(path) != kind_of(&real)
        && !environment.may_read(path)
        && !is_beside()
        && environment.kind(path).is_ok_and(|kind| kind == FileKind::File)
}

/// What a name says that a file is, such as `tf`, or `tfvars` and `json`.
fn kind_of(path: &Path) -> [Option<&OsStr>; 2] {
    let before_json = path.file_stem().filter(|_| path.extension().is_some_and(|it| it == "json"));
    [before_json.and_then(|stem| Path::new(stem).extension()), path.extension()]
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
                Problem::error(Code::UnreadableFile, format!("{detail} Check its path and its permissions."))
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
