use std::fmt;

use nigari_model::{Code, Problem, Severity, Sources, Span, Topic};
use nigari_values::PathStep;

use crate::Location;
use crate::location::locate;

/// An error or a warning, with its place. It never holds a sensitive value.
///
/// Those with the same place and cause are merged into one.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<DiagnosticRecord>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiagnosticRecord {
    pub severity: Severity,
    pub topic: Topic,
    pub summary: String,
    pub detail: String,
    pub location: Option<Location>,
    pub set_at: Option<Location>,
    pub address: Option<String>,
    pub others: usize,
    pub values: Vec<(String, String)>,
    pub cycle: Vec<String>,
    pub edges: Vec<CycleEdge>,
    /// Where a host's diagnostic is to be placed.
    pub path: Vec<PathStep>,
    pub is_about_provider: bool,
}

/// One reference in a cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CycleEdge(EdgeRecord);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeRecord {
    pub from: String,
    pub to: String,
    pub location: Option<Location>,
}

impl DiagnosticRecord {
    pub fn new(problem: Problem, sources: &Sources) -> DiagnosticRecord {
        let named = |(span, value): (Span, _)| {
            let place = sources.place(span).filter(|place| !place.masks.is_in_secret(place.span))?;
            Some((place.masks.shown(place.span.start, place.span.end), value))
        };
        let mut values = Vec::new();
        for value in problem.values.into_iter().filter_map(named) {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        let detail = match problem.span.and_then(|span| sources.place(span)) {
            Some(place) => place.masks.hide_in(problem.detail, place.span),
            None => problem.detail,
        };
        DiagnosticRecord {
            severity: problem.severity,
            topic: problem.topic,
            summary: problem.summary,
            detail,
            location: problem.span.and_then(|span| locate(sources, span)),
            set_at: problem.set_at.and_then(|span| locate(sources, *span)),
            address: None,
            others: 0,
            values,
            cycle: Vec::new(),
            edges: Vec::new(),
            path: Vec::new(),
            is_about_provider: false,
        }
    }
}

/// Where the value is written, if the diagnostic stands at the variable which refuses it.
pub fn set_at(diagnostic: &Diagnostic) -> Option<&Location> {
    diagnostic.0.set_at.as_ref()
}

/// An error from one of nigari's own hosts, or from its command line.
pub fn coded_error(topic: impl Into<Topic>, detail: impl Into<String>) -> Diagnostic {
    DiagnosticRecord::new(Problem::error(topic, detail), &Sources::default()).into()
}

pub fn coded_warning(topic: impl Into<Topic>, detail: impl Into<String>) -> Diagnostic {
    DiagnosticRecord::new(Problem::warning(topic, detail), &Sources::default()).into()
}

impl Diagnostic {
    /// An error for a host to return, with the code `host`. It is placed at the block in question.
    pub fn error(summary: impl Into<String>, detail: impl Into<String>) -> Diagnostic {
        coded_error(Code::Host.about(summary.into()), detail)
    }

    /// A warning for a host to return, with the code `host`. It is placed at the block in question.
    pub fn warning(summary: impl Into<String>, detail: impl Into<String>) -> Diagnostic {
        coded_warning(Code::Host.about(summary.into()), detail)
    }

    /// Makes an error of a warning, or a warning of an error.
    pub fn with_severity(mut self, severity: Severity) -> Diagnostic {
        self.0.severity = severity;
        self
    }

    /// Sets its [`values`](Diagnostic::values).
    pub fn with_values(mut self, values: impl IntoIterator<Item = (String, String)>) -> Diagnostic {
        self.0.values = values.into_iter().collect();
        self
    }

    /// Masks the literals of its file, but for those in one place, as if they were secret.
    pub fn hiding_literals(mut self, except: Option<&Location>) -> Diagnostic {
        if let Some(location) = self.0.location.take() {
            let location = location.with_literals_hidden(except);
            self.0.detail = location.hide_in(std::mem::take(&mut self.0.detail));
            self.0.location = Some(location);
        }
        self
    }

    /// Has it placed at an argument or nested block instead: `.at(["cidr_block"])`.
    pub fn at<S: Into<PathStep>>(mut self, path: impl IntoIterator<Item = S>) -> Diagnostic {
        self.0.path = path.into_iter().map(Into::into).collect();
        self
    }

    /// Gives it a place in text that the host has parsed itself.
    pub fn located(mut self, location: Location) -> Diagnostic {
        self.0.location = Some(location.masked());
        self
    }

    /// Has it placed in the resource's `provider` block, so that all who share that give one diagnostic.
    pub fn about_provider(mut self) -> Diagnostic {
        self.0.is_about_provider = true;
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// A name for the cause that stays the same between releases, such as `unknown_function`.
    /// `docs/diagnostics.md` lists them.
    pub fn code(&self) -> &str {
        self.0.topic.code.name()
    }

    /// A few words that name the cause. The wording may change between releases.
    pub fn summary(&self) -> &str {
        &self.0.summary
    }

    /// What is wrong, and what to do. The wording may change between releases.
    pub fn detail(&self) -> &str {
        &self.0.detail
    }

    /// Its place, if it has one in a file.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The lowest address among the nodes that it arose in.
    pub fn address(&self) -> Option<&str> {
        self.0.address.as_deref()
    }

    /// In how many more nodes it arose.
    pub fn others(&self) -> usize {
        self.0.others
    }

    /// Each reference in the failing expression, with a description of its value.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.values.iter().map(|(reference, value)| (reference.as_str(), value.as_str()))
    }

    /// For a cycle, the address of each member once, in dependency order. Otherwise empty.
    pub fn cycle_members(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.cycle.iter().map(String::as_str)
    }

    /// For a cycle, the references among its members, in the order of a walk around it.
    pub fn cycle_edges(&self) -> &[CycleEdge] {
        &self.0.edges
    }
}

impl CycleEdge {
    /// The member that waits.
    pub fn from(&self) -> &str {
        &self.0.from
    }

    /// The member that it waits for.
    pub fn to(&self) -> &str {
        &self.0.to
    }

    /// The reference.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

/// One line: the place, the summary and the detail.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.location() {
            write!(out, "{location}: ")?;
        }
        write!(out, "{}: {}", if self.is_error() { "error" } else { "warning" }, self.summary())?;
        if self.detail().is_empty() { Ok(()) } else { write!(out, ": {}", self.detail().replace('\n', " ")) }
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Diagnostic {}

wraps!(Diagnostic, DiagnosticRecord);
wraps!(CycleEdge, EdgeRecord);

#[doc(hidden)]
impl From<Diagnostic> for DiagnosticRecord {
    fn from(diagnostic: Diagnostic) -> DiagnosticRecord {
        *diagnostic.0
    }
}
