use std::{fmt, io};

use nigari_host::Diagnostic;
use nigari_host::internal::coded_error;
use nigari_model::Code;

/// Why a repository or a revision cannot be read, and what to do about it.
#[derive(Clone, Debug)]
pub struct GitError {
    pub(crate) code: Code,
    pub(crate) detail: String,
}

impl GitError {
    pub(crate) fn new(code: Code, detail: impl Into<String>) -> GitError {
        GitError { code, detail: detail.into() }
    }
}

impl fmt::Display for GitError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.detail)
    }
}

impl std::error::Error for GitError {}

impl From<GitError> for Diagnostic {
    fn from(error: GitError) -> Diagnostic {
        coded_error(error.code, error.detail)
    }
}

impl From<GitError> for io::Error {
    fn from(error: GitError) -> io::Error {
        io::Error::other(error)
    }
}
