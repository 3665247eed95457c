//! The text that something was parsed from, and places in it.

use std::sync::Arc;

use nigari_expressions::Uses;
use nigari_hcl_parser::{self as parser, SyntaxError};
use nigari_host::internal::{DiagnosticRecord, location};
use nigari_model::{FileId, Limit, Limits, Problem, SourceFile, Sources, Span};
use nigari_values::ArcStr;

use crate::{Diagnostic, Location};

/// What a stack of 2 MiB holds in a debug build, when the deepest expression renders the deepest template.
pub(super) const NESTING_DEPTH: usize = 48;

pub(super) fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.set(Limit::NestingDepth, NESTING_DEPTH as u64);
    limits
}

#[derive(Clone)]
pub(super) struct Source {
    name: ArcStr,
    file: Arc<SourceFile>,
    /// The file alone, so that it is searched for secrets once for all its diagnostics.
    pub sources: Arc<Sources>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        let (file, mut sources) = (Arc::new(SourceFile::new(text.into())), Sources::default());
        sources.add(name.into(), file.clone());
        Source { name: name.into(), file, sources: Arc::new(sources) }
    }

    pub fn id(&self) -> FileId {
        self.file.id
    }

    pub fn files(&self) -> (Arc<SourceFile>, Arc<Sources>) {
        (self.file.clone(), self.sources.clone())
    }

    pub fn locate(&self, span: parser::Span) -> Location {
        location(self.name.clone(), self.file.clone(), self.id().span(span))
    }

    pub fn diagnostic(&self, problem: Problem) -> Diagnostic {
        DiagnosticRecord::new(problem, &self.sources).into()
    }

    pub fn syntax_error(&self, error: SyntaxError) -> Diagnostic {
        self.diagnostic(Problem::syntax(error, self.id()))
    }

    pub fn references(&self, uses: Uses) -> Vec<Use> {
        uses.references.into_iter().map(|(text, span)| self.used(text, span)).collect()
    }

    pub fn calls(&self, uses: Uses) -> Vec<Use> {
        uses.calls.into_iter().map(|(name, span)| self.used(name.to_string(), span)).collect()
    }

    fn used(&self, text: String, span: Span) -> Use {
        Use { text, location: location(self.name.clone(), self.file.clone(), span) }
    }
}

/// One reference, or one call of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    text: String,
    location: Location,
}

impl Use {
    /// A function's name with its namespaces, or a reference's root with the attributes and literal keys
    /// that follow it: `aws_vpc.main[0].id`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it is written.
    pub fn location(&self) -> &Location {
        &self.location
    }
}
