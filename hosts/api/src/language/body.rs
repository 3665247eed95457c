use std::fmt;
use std::sync::Arc;

use nigari_expressions::Uses;
use nigari_hcl_parser::{self as parser, Parsed, parse_body, parse_json_body};
use nigari_model::{Code, Problem};

use super::source::{NESTING_DEPTH, Source, limits};
use super::{Expression, Use};
use crate::{Diagnostic, Location};

/// The arguments and blocks of a file, or of one block. A clone is O(1).
#[derive(Clone)]
pub struct Body {
    pub(super) syntax: Arc<parser::Body>,
    /// Where what the body lacks is reported.
    pub(super) header: parser::Span,
    pub(super) source: Source,
}

/// A block inside a [`Body`].
#[derive(Clone, Debug)]
pub struct Block {
    labels: Vec<String>,
    body: Body,
}

impl Body {
    /// Parses native syntax, or gives the first mistake. `file` is the name that places and diagnostics show.
    pub fn parse(file: &str, text: &str) -> Result<Body, Diagnostic> {
        Body::of_file(parse_body(text, NESTING_DEPTH), Source::new(file, text))
    }

    /// Parses JSON syntax, as in a `.tf.json` file. A mistake inside a string shows when it is evaluated.
    pub fn parse_json(file: &str, text: &str) -> Result<Body, Diagnostic> {
        Body::of_file(parse_json_body(text, NESTING_DEPTH), Source::new(file, text))
    }

    /// Its own arguments, in the order written. JSON does not tell them from blocks, so there it is every key.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = (&str, Expression)> {
        self.syntax.attributes.iter().map(|argument| {
            let syntax = Arc::new(argument.value.clone());
            (argument.name.text.as_str(), Expression { syntax, source: self.source.clone() })
        })
    }

    /// Its blocks of one kind, in the order written, each of which must have this many labels.
    /// `dynamic` blocks are not expanded: [`Scope::decode`](super::Scope::decode) does that.
    pub fn blocks(&self, kind: &str, labels: usize) -> Result<Vec<Block>, Diagnostic> {
        let of_kind = parser::Body {
            attributes: self.syntax.attributes.iter().filter(|it| it.name.text == kind).cloned().collect(),
            blocks: self.syntax.blocks.iter().filter(|it| it.kind.text == kind).cloned().collect(),
            ..*self.syntax
        };
        let (of_kind, errors) = of_kind.with_blocks(|_| Some(labels));
        if let Some(error) = errors.into_iter().next() {
            return Err(self.source.syntax_error(error));
        }
        of_kind.blocks.into_iter().map(|block| self.block(block, labels)).collect()
    }

    /// The kind and the header of each of its own blocks, in the order written. In JSON there are none.
    pub fn block_kinds(&self) -> impl Iterator<Item = (&str, Location)> {
        self.syntax.blocks.iter().map(|block| (block.kind.text.as_str(), self.source.locate(block.header)))
    }

    /// What it refers to at any depth, in the order written. Loop variables and iterators are left out.
    pub fn references(&self) -> Vec<Use> {
        self.source.references(self.uses())
    }

    /// The functions that it calls at any depth, in the order written, whether or not they exist.
    pub fn function_calls(&self) -> Vec<Use> {
        self.source.calls(self.uses())
    }

    /// The condition of each conditional at any depth, in the order written. A template's `if` is one too.
    pub fn conditions(&self) -> Vec<Location> {
        let conditions = self.uses().conditions.into_iter();
        conditions.map(|span| self.source.locate(parser::Span { start: span.start, end: span.end })).collect()
    }

    /// The same body without the arguments of these names.
    #[must_use]
    pub fn without(&self, names: &[&str]) -> Body {
        let mut syntax = parser::Body::clone(&self.syntax);
        syntax.attributes.retain(|argument| !names.contains(&argument.name.text.as_str()));
        Body { syntax: Arc::new(syntax), ..self.clone() }
    }

    fn of_file(parsed: Parsed, source: Source) -> Result<Body, Diagnostic> {
        match parsed.errors.into_iter().next() {
            Some(error) => Err(source.syntax_error(error)),
            None => {
                let header = parser::Span { end: parsed.body.span.start, ..parsed.body.span };
                Ok(Body { syntax: Arc::new(parsed.body), header, source })
            }
        }
    }

    fn block(&self, block: parser::Block, labels: usize) -> Result<Block, Diagnostic> {
        if block.labels.len() != labels {
            let (kind, found) = (&block.kind.text, block.labels.len());
            let detail = format!("Each `{kind}` block takes {labels}, and this one has {found}.");
            let problem = Problem::error(Code::WrongLabelCount, detail);
            return Err(self.source.diagnostic(problem.at(self.source.id().span(block.header))));
        }
        Ok(Block {
            labels: block.labels.iter().map(|label| label.text.to_string()).collect(),
            body: Body { syntax: Arc::new(block.body), header: block.header, source: self.source.clone() },
        })
    }

    fn uses(&self) -> Uses {
        Uses::of_body(&self.syntax, self.source.id(), &limits())
    }
}

impl Block {
    /// Its labels, as many as were asked for.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// What is inside it.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Its header.
    pub fn location(&self) -> Location {
        self.body.source.locate(self.body.header)
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Body").field(&self.source.locate(self.header)).finish()
    }
}
