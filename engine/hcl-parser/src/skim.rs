//! Finds a file's top-level blocks without reading their expressions, so that each can be parsed alone.

use crate::error::Depth;
use crate::quick::{Quick, Statement, Words};
use crate::scanner::{Scanner, Stop};
use crate::source::Source;
use crate::{Span, parse_body};

/// What skimming shows of one top-level block.
#[derive(Debug, Default)]
pub struct Skimmed<'a> {
    pub kind: &'a str,
    pub labels: Vec<&'a str>,
    /// All its text, for [`parse_statement`].
    pub span: Span,
    /// The name and all the text of each of its own arguments.
    pub arguments: Vec<(&'a str, Span)>,
    /// It holds only arguments, each on lines of its own, and the text around those has no mistake.
    pub is_only_arguments: bool,
}

/// Visits each top-level block in turn, and gives up at anything else.
///
/// If it gives `Some`, and [`parse_statement`] accepts each block (or each argument of a block that is only
/// arguments, with no name twice), then the file has no syntax error and is made of just those statements.
pub fn skim<'a>(
    text: &'a str,
    max_depth: usize,
    mut visit: impl FnMut(&Skimmed<'a>) -> Option<()>,
) -> Option<()> {
    let source = Source::file(text).ok().filter(|_| max_depth > 0)?;
    let mut words = Words::default();
    let mut skimmer = Skimmer {
        source,
        quick: Quick::new(source, Depth::new(0), &mut words),
        scanner: Scanner::new(source.text, max_depth),
        block: Skimmed::default(),
    };
    loop {
        skimmer.quick.gap();
        if skimmer.quick.is_at_end() {
            return Some(());
        }
        skimmer.block()?;
        visit(&skimmer.block)?;
    }
}

/// Parses text that is one argument or block and has no mistake. Its spans count from its start.
pub fn parse_statement(text: &str, max_depth: usize, words: &mut Words) -> Option<Statement> {
    Quick::new(Source::file(text).ok()?, Depth::new(max_depth), words).whole_statement().or_else(|| {
        let mut body = Some(parse_body(text, max_depth)).filter(|parsed| parsed.errors.is_empty())?.body;
        match (body.attributes.len(), body.blocks.len()) {
            (1, 0) => body.attributes.pop().map(Statement::Attribute),
            (0, 1) => body.blocks.pop().map(Statement::Block),
            _ => None,
        }
    })
}

struct Skimmer<'a, 'q> {
    source: Source<'a>,
    quick: Quick<'q>,
    scanner: Scanner<'a>,
    block: Skimmed<'a>,
}

impl<'a> Skimmer<'a, '_> {
    fn block(&mut self) -> Option<()> {
        let start = self.quick.at;
        self.block.kind = self.word()?;
        self.block.labels.clear();
        self.block.arguments.clear();
        while !self.quick.take(b'{') {
            let label = if self.quick.take(b'"') { self.quoted_label()? } else { self.word()? };
            self.block.labels.push(label);
        }
        self.quick.space();
        self.block.is_only_arguments = self.quick.line_end();
        if self.block.is_only_arguments {
            self.lines()?;
        } else {
            let name = self.word();
            (self.scan(start)? == 0).then_some(())?;
            self.block.arguments.extend(name.map(|name| (name, self.quick.span_from(start))));
        }
        self.block.span = self.quick.span_from(start);
        Some(())
    }

    /// Up to the end of the line that closes the block.
    fn lines(&mut self) -> Option<()> {
        loop {
            self.quick.gap();
            if self.quick.take(b'}') {
                self.quick.space();
                return self.quick.line_end().then_some(());
            }
            let start = self.quick.at;
            let (name, is_argument) = (self.word()?, self.quick.equals());
            let mut open_blocks = self.scan(start)?;
            if is_argument && open_blocks == 0 {
                self.block.arguments.push((name, self.quick.span_from(start)));
                continue;
            }
            self.block.is_only_arguments = false;
            while open_blocks > 0 && !self.quick.is_at_end() {
                open_blocks += self.scan(self.quick.at)?;
            }
            (open_blocks == 0).then_some(())?;
        }
    }

    /// Moves past the statement at `start`, and gives the blocks that it opens less those that it closes.
    fn scan(&mut self, start: usize) -> Option<isize> {
        self.scanner.position = start;
        (self.scanner.statement() == Stop::Complete).then_some(())?;
        self.quick.at = self.scanner.position;
        Some(self.scanner.block_braces)
    }

    fn word(&mut self) -> Option<&'a str> {
        let start = self.quick.at;
        self.quick.identifier()?;
        let word = self.source.text.get(start..self.quick.at);
        self.quick.space();
        word
    }

    /// Only one that is spelt as it reads.
    fn quoted_label(&mut self) -> Option<&'a str> {
        let start = self.quick.at;
        let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | b'{' | b'\n' | b'\r');
        self.quick.at += self.quick.rest().iter().position(is_special)?;
        let label = self.source.text.get(start..self.quick.at).filter(|_| self.quick.take(b'"'));
        self.quick.space();
        label
    }
}
