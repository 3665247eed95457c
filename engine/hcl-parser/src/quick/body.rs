//! Arguments and blocks.

use super::{Breaks, Quick};
use crate::body::repeats;
use crate::{Attribute, Block, Body, Name, Span};

/// An argument or a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Attribute(Attribute),
    Block(Block),
}

impl Quick<'_> {
    pub fn whole_body(&mut self) -> Option<Body> {
        let body = self.statements().filter(|_| self.is_at_end())?;
        Some(Body { span: Span { start: 0, ..self.source.whole() }, ..body })
    }

    pub fn whole_statement(&mut self) -> Option<Statement> {
        let statement = self.statement()?;
        self.gap();
        self.is_at_end().then_some(statement)
    }

    /// Up to a closing brace or the end.
    fn statements(&mut self) -> Option<Body> {
        let mut body = Body::default();
        loop {
            self.gap();
            if self.is_at_end() || self.peek() == b'}' {
                return repeats(&body.attributes).is_empty().then_some(body);
            }
            match self.statement()? {
                Statement::Attribute(attribute) => body.attributes.push(attribute),
                Statement::Block(block) => body.blocks.push(block),
            }
        }
    }

    fn statement(&mut self) -> Option<Statement> {
        let name = self.name()?;
        self.space();
        let statement = match self.equals() {
            true => Statement::Attribute(self.value_of(name)?),
            false => Statement::Block(self.block(name)?),
        };
        self.line_end().then_some(statement)
    }

    fn value_of(&mut self, name: Name) -> Option<Attribute> {
        self.space();
        Some(Attribute { name, value: self.expression(Breaks::End)? })
    }

    fn block(&mut self, kind: Name) -> Option<Block> {
        let mut labels = Vec::new();
        while self.peek() != b'{' {
            labels.push(if self.peek() == b'"' { self.label()? } else { self.name()? });
            self.space();
        }
        let brace = self.at;
        self.at += 1;
        self.space();
        self.room = self.room.checked_sub(1)?;
        let mut body = if self.line_end() { self.statements()? } else { self.one_line_body()? };
        self.room += 1;
        self.expect(b'}')?;
        body.span = self.span_from(brace);
        self.space();
        let header = labels.last().map_or(kind.span, |last| kind.span.to(last.span));
        Some(Block { kind, labels, header, body })
    }

    fn one_line_body(&mut self) -> Option<Body> {
        let mut body = Body::default();
        if self.peek() != b'}' {
            let name = self.name()?;
            self.space();
            self.equals().then_some(())?;
            body.attributes = vec![self.value_of(name)?];
        }
        Some(body)
    }
}
