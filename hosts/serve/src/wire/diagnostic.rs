//! Diagnostics and places, with the keys that the command line's JSON has for them.

use nigari_api as api;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Step, texts};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Severity {
    Error,
    Warning,
}

#[derive(Serialize, JsonSchema)]
pub struct Diagnostic {
    severity: Severity,
    /// A stable name for the cause.
    code: String,
    summary: String,
    detail: String,
    /// The lowest node that it arose in.
    address: Option<String>,
    /// In how many more it arose.
    others: usize,
    range: Option<Range>,
    /// The lines that the range touches, with secrets masked.
    lines: Option<String>,
    /// Each reference in the failing expression, with a description of its value.
    values: Vec<(String, String)>,
    /// The members of a cycle.
    cycle: Vec<String>,
    cycle_edges: Vec<CycleEdge>,
}

#[derive(Serialize, JsonSchema)]
struct CycleEdge {
    from: String,
    to: String,
    range: Option<Range>,
}

impl From<&api::Diagnostic> for Diagnostic {
    fn from(it: &api::Diagnostic) -> Diagnostic {
        let edge = |edge: &api::CycleEdge| CycleEdge {
            from: edge.from().into(),
            to: edge.to().into(),
            range: Range::of(edge.location()),
        };
        Diagnostic {
            severity: if it.is_error() { Severity::Error } else { Severity::Warning },
            code: it.code().into(),
            summary: it.summary().into(),
            detail: it.detail().into(),
            address: it.address().map(Into::into),
            others: it.others(),
            range: Range::of(it.location()),
            lines: it.location().map(|location| location.lines().0),
            values: it.values().map(|(reference, value)| (reference.into(), value.into())).collect(),
            cycle: texts(it.cycle_members()),
            cycle_edges: it.cycle_edges().iter().map(edge).collect(),
        }
    }
}

/// A place in a file, whose name is relative to the root module.
#[derive(Serialize, JsonSchema)]
pub struct Range {
    filename: String,
    start: Position,
    end: Position,
}

/// Lines and columns count from 1, the columns in grapheme clusters, and bytes from 0.
#[derive(Serialize, JsonSchema)]
struct Position {
    line: usize,
    column: usize,
    byte: usize,
}

impl Range {
    pub fn of(location: Option<impl std::borrow::Borrow<api::Location>>) -> Option<Range> {
        let position = |at: api::Position| Position { line: at.line, column: at.column, byte: at.byte };
        let location = location?;
        let location: &api::Location = location.borrow();
        Some(Range {
            filename: location.file().into(),
            start: position(location.start()),
            end: position(location.end()),
        })
    }
}

/// What a host says about a block. It gets the code `host`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HostDiagnostic {
    severity: Severity,
    summary: String,
    #[serde(default)]
    detail: String,
    /// The argument or nested block at which it is placed.
    #[serde(default)]
    path: Vec<Step>,
    /// Whether it is placed in the resource's `provider` block.
    #[serde(default)]
    about_provider: bool,
}

impl From<HostDiagnostic> for api::Diagnostic {
    fn from(it: HostDiagnostic) -> api::Diagnostic {
        let diagnostic = match it.severity {
            Severity::Error => api::Diagnostic::error(it.summary, it.detail),
            Severity::Warning => api::Diagnostic::warning(it.summary, it.detail),
        };
        if it.about_provider { diagnostic.about_provider() } else { diagnostic }.at(it.path)
    }
}
