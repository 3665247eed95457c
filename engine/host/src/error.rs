use std::fmt;

/// What a host's own code may fail with. It becomes a diagnostic.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// Why a question has no answer, or a value could not be converted.
///
/// A mistake in a configuration is not one of these: it is a [`Diagnostic`](crate::Diagnostic)
/// beside the rest of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The evaluation was cancelled, or its last handle was dropped.
    Cancelled,
    /// The question came from [`Glue`](crate::Glue), and its answer waits for the instance that asked.
    Cycle,
    /// The root module could not be loaded, or the evaluation passed its node limit.
    /// [`Evaluation::plan`](crate::Evaluation::plan) has the diagnostic.
    Abandoned,
    /// The configuration has no such thing. The text says what was looked for.
    NotFound(String),
    /// The answer lies in a part of the configuration that could not be read: a module that is not installed,
    /// or text with a syntax error. The text says which part. Do not take what is there for gone.
    Incomplete(String),
    /// A value does not fit the type that was wanted. The text says where and how.
    Conversion(String),
    /// A diff was asked of a plan whose options were not `traced`.
    NotTraced,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Error::Cancelled => "the evaluation was cancelled",
            Error::Cycle => "the answer waits for the resource instance that asked the question",
            Error::Abandoned => "the configuration could not be evaluated at all",
            Error::NotTraced => "only the plans of traced evaluations can be compared",
            Error::NotFound(text) | Error::Incomplete(text) | Error::Conversion(text) => text,
        })
    }
}

impl std::error::Error for Error {}
