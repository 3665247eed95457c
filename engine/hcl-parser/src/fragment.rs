//! Expressions and templates that stand alone.

use pest::Parser;

use crate::build::Builder;
use crate::error::{Depth, Result};
use crate::explain::explain;
use crate::grammar::{Grammar, Rule, significant};
use crate::quick::{Quick, Words};
use crate::scanner::{Opener, Scanner, Stop};
use crate::source::Source;
use crate::{Expr, ExprKind};

/// Parses one expression, in which line breaks count as white space.
pub fn parse_expression(text: &str, max_depth: usize) -> Result<Expr> {
    expression(Source::file(text)?, Depth::new(max_depth))
}

/// Parses a template that has no quotes around it, such as a template file.
pub fn parse_template(text: &str, max_depth: usize) -> Result<Expr> {
    template(Source::file(text)?, Depth::new(max_depth))
}

/// Whether more lines could close a bracket, heredoc or comment that `text` leaves open.
/// A heredoc stays open until the line break after its marker.
pub fn is_incomplete(text: &str) -> bool {
    let mut scanner = Scanner::new(text, usize::MAX);
    scanner.expression() == Stop::Unclosed && !matches!(scanner.innermost(), Some((Opener::Quote, _)))
}

pub(crate) fn expression(source: Source<'_>, depth: Depth) -> Result<Expr> {
    let quickly = Quick::new(source, depth, &mut Words::default()).whole_expression();
    quickly.map_or_else(|| expression_by_grammar(source, depth), Ok)
}

pub(crate) fn expression_by_grammar(source: Source<'_>, depth: Depth) -> Result<Expr> {
    let mut scanner = Scanner::new(source.text, depth.remaining());
    if scanner.expression() == Stop::TooDeep {
        return Err(depth.exceeded(source.span_at(scanner.position)));
    }
    let pairs = Grammar::parse(Rule::whole_expression, source.text);
    let mut pairs =
        significant(pairs.map_err(|failure| explain(&failure, Rule::whole_expression, source, depth))?);
    let builder = Builder::new(source, depth);
    builder.expression(builder.next(&mut pairs)?)
}

pub(crate) fn template(source: Source<'_>, depth: Depth) -> Result<Expr> {
    if !source.text.contains('{') {
        return Ok(Expr { kind: ExprKind::String(source.text.into()), span: source.whole() });
    }
    let quickly = Quick::new(source, depth, &mut Words::default()).whole_template();
    quickly.map_or_else(|| template_by_grammar(source, depth), Ok)
}

pub(crate) fn template_by_grammar(source: Source<'_>, depth: Depth) -> Result<Expr> {
    let mut scanner = Scanner::new(source.text, depth.remaining());
    if scanner.template() == Stop::TooDeep {
        return Err(depth.exceeded(source.span_at(scanner.position)));
    }
    let pairs = Grammar::parse(Rule::whole_template, source.text);
    let mut pairs = pairs.map_err(|failure| explain(&failure, Rule::whole_template, source, depth))?;
    let builder = Builder::new(source, depth);
    Ok(Expr { kind: builder.bare_template(builder.next(&mut pairs)?)?, span: source.whole() })
}
