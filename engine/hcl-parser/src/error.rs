//! Syntax errors, and the limits that raise them.

use std::fmt;

use crate::Span;

/// Recovery may reread the rest of a file, so this cap is what keeps it linear.
pub(crate) const MAX_ERRORS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub summary: String,
    pub detail: String,
    pub span: Span,
    /// What should have come, if the detail quotes what came instead.
    pub expected: Option<&'static str>,
    pub kind: ErrorKind,
}

/// The syntax errors that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Malformed,
    NotUtf8,
    RepeatedArgument,
    RepeatedKey,
    /// The text may be valid, but goes past the nesting depth limit.
    TooDeep,
}

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

impl SyntaxError {
    pub(crate) fn new(summary: &str, detail: impl Into<String>, span: Span) -> Self {
        Self {
            summary: summary.to_owned(),
            detail: detail.into(),
            span,
            expected: None,
            kind: ErrorKind::Malformed,
        }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.summary, self.detail)
    }
}

impl std::error::Error for SyntaxError {}

/// The nesting depth limit, and how much of it the surrounding text has used.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    limit: usize,
    used: usize,
}

impl Depth {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0 }
    }

    pub fn inside(self, levels: usize) -> Self {
        Self { used: self.used + levels, ..self }
    }

    pub fn remaining(self) -> usize {
        self.limit.saturating_sub(self.used)
    }

    pub fn check(self, levels: usize, span: Span) -> Result<()> {
        if levels > self.remaining() { Err(self.exceeded(span)) } else { Ok(()) }
    }

    pub fn exceeded(self, span: Span) -> SyntaxError {
        let detail = format!(
            "This goes past the nesting depth limit of {}. Blocks, brackets, templates and chained operators \
             all count towards it.",
            self.limit
        );
        SyntaxError::new("Nesting limit exceeded", detail, span).of_kind(ErrorKind::TooDeep)
    }

    /// For a limit set higher than the thread's stack can serve.
    pub fn out_of_stack(self, span: Span) -> SyntaxError {
        let detail = format!(
            "This is nested too deeply for the thread's stack, though within the nesting depth limit of {}.",
            self.limit
        );
        SyntaxError { detail, ..self.exceeded(span) }
    }
}
