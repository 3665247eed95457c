//! The three ways to read a JSON value as an expression. They differ in what a string means.

use std::collections::HashSet;

use arcstr::ArcStr;

use super::{Kind, Node};
use crate::build::object_key;
use crate::error::{Depth, Result};
use crate::source::{Origin, Source};
use crate::{ErrorKind, Expr, ExprKind, Span, SyntaxError, UnaryOperator, fragment};

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Template,
    Literal,
    Native,
}

impl Node {
    /// Strings and keys are templates.
    pub fn to_template_expr(&self, max_depth: usize) -> Result<Expr> {
        self.read(Reading::Template, Depth::new(max_depth))
    }

    /// Strings and keys are plain text.
    pub fn to_literal_expr(&self) -> Result<Expr> {
        self.read(Reading::Literal, Depth::new(usize::MAX))
    }

    /// Strings and keys hold native syntax, as types, keywords and references do.
    /// A key that is a bare word is a `String`, as in a native object.
    pub fn to_native_expr(&self, max_depth: usize) -> Result<Expr> {
        self.read(Reading::Native, Depth::new(max_depth))
    }

    fn read(&self, reading: Reading, depth: Depth) -> Result<Expr> {
        let span = self.span;
        let kind = match &self.kind {
            Kind::Null => ExprKind::Null,
            Kind::Bool(value) => ExprKind::Bool(*value),
            Kind::Number(written) => match written.strip_prefix('-') {
                Some(digits) => {
                    let magnitude = Expr { kind: ExprKind::Number(digits.into()), span };
                    ExprKind::Unary(UnaryOperator::Negate, Box::new(magnitude))
                }
                None => ExprKind::Number(written.clone()),
            },
            Kind::String(text) => return read_string(text, span, reading, depth),
            Kind::Array(elements) => {
                depth.check(1, span)?;
                let elements = elements.iter().map(|element| element.read(reading, depth.inside(1)));
                ExprKind::Tuple(elements.collect::<Result<_>>()?)
            }
            Kind::Object(members) => {
                depth.check(1, span)?;
                let mut seen = HashSet::new();
                let mut items = Vec::with_capacity(members.len());
                for (name, value) in members {
                    let key = object_key(read_string(&name.text, name.span, reading, depth.inside(1))?);
                    if matches!(&key.kind, ExprKind::String(text) if !seen.insert(text.clone())) {
                        let detail = "This object already has a value for this key.";
                        return Err(SyntaxError::new("Key given twice", detail, name.span)
                            .of_kind(ErrorKind::RepeatedKey));
                    }
                    items.push((key, value.read(reading, depth.inside(1))?));
                }
                ExprKind::Object(items)
            }
        };
        Ok(Expr { kind, span })
    }
}

fn read_string(text: &ArcStr, span: Span, reading: Reading, depth: Depth) -> Result<Expr> {
    if reading == Reading::Literal {
        return Ok(Expr { kind: ExprKind::String(text.clone()), span });
    }
    // These bytes must have been escaped. If they account for the string's length, nothing else was.
    let must_be_escaped = |&(_, byte): &(usize, u8)| byte < b' ' || byte == b'"' || byte == b'\\';
    let escapes: Vec<usize> =
        text.bytes().enumerate().filter(must_be_escaped).map(|(offset, _)| offset).collect();
    let origin = if text.len() + escapes.len() + 2 == span.range().len() {
        Origin::JsonString { start: span.start as usize + 1, escapes: &escapes }
    } else {
        Origin::Opaque(span)
    };
    let source = Source::new(text, origin);
    if reading == Reading::Native {
        return fragment::expression(source, depth);
    }
    Ok(Expr { span, ..fragment::template(source, depth)? })
}
