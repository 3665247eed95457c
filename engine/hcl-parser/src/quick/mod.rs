//! A fast path before the grammar, for text with no mistake in it.
//!
//! It builds the very tree that `hcl.pest` and `build` would, or gives `None`: for any mistake, for deep
//! nesting and for a few rare spellings. The grammar then reads the text, and alone says what is wrong.
//! `agreement` holds the two equal.

mod body;
mod expression;
mod template;
mod words;

use crate::error::Depth;
use crate::grammar::leading_identifier;
use crate::source::Source;
use crate::{Expr, Name, Span};

pub use body::Statement;
pub use words::Words;

/// Anything deeper is left to the grammar, which watches the stack.
const MAX_LEVELS: usize = 96;

pub(crate) struct Quick<'a> {
    source: Source<'a>,
    bytes: &'a [u8],
    pub at: usize,
    words: &'a mut Words,
    /// How many more levels may nest here.
    room: usize,
    /// No less than the levels of nesting that `build` counts in the tallest part of the open expression.
    height: usize,
}

/// What a line break means.
#[derive(Clone, Copy)]
enum Breaks {
    End,
    AreSpace,
}

impl<'a> Quick<'a> {
    pub fn new(source: Source<'a>, depth: Depth, words: &'a mut Words) -> Self {
        let room = depth.remaining().min(MAX_LEVELS);
        Self { source, bytes: source.text.as_bytes(), at: 0, words, room, height: 0 }
    }

    pub fn whole_expression(&mut self) -> Option<Expr> {
        self.gap();
        self.expression(Breaks::AreSpace).filter(|_| self.is_at_end())
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.bytes.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    /// The next byte, or zero at the end.
    pub fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    pub fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += usize::from(is_next);
        is_next
    }

    fn take_text(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text.as_bytes());
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte).then_some(())
    }

    /// Takes an `=` that begins neither `==` nor `=>`.
    pub fn equals(&mut self) -> bool {
        !matches!(self.rest(), [_, b'=' | b'>', ..]) && self.take(b'=')
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.source.span(start..self.at)
    }

    /// Passes over white space and comments that do not end a line.
    pub fn space(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'/' if self.block_comment() => {}
                _ => return,
            }
        }
    }

    /// Passes over all white space and comments.
    pub fn gap(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\n' => self.at += 1,
                b'\r' if self.newline() => {}
                b'#' | b'/' if self.is_at_line_comment() => {
                    self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
                }
                b'/' if self.block_comment() => {}
                _ => return,
            }
        }
    }

    fn skip(&mut self, breaks: Breaks) {
        match breaks {
            Breaks::End => self.space(),
            Breaks::AreSpace => self.gap(),
        }
    }

    #[cold]
    fn block_comment(&mut self) -> bool {
        let length = self.rest().strip_prefix(b"/*").and_then(|rest| memchr::memmem::find(rest, b"*/"));
        self.at += length.map_or(0, |length| length + 4);
        length.is_some()
    }

    fn is_at_line_comment(&self) -> bool {
        matches!(self.rest(), [b'#', ..] | [b'/', b'/', ..])
    }

    fn newline(&mut self) -> bool {
        self.take(b'\n') || self.take_text("\r\n")
    }

    pub fn line_end(&mut self) -> bool {
        self.newline() || self.is_at_line_comment() || self.is_at_end()
    }

    pub fn identifier(&mut self) -> Option<&'a str> {
        static CONTINUES: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0u8);
            while byte < 128 {
                table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
                byte += 1;
            }
            table
        };
        let (text, rest) = (self.source.text.get(self.at..)?, self.rest());
        let length = rest.iter().position(|&byte| !CONTINUES[byte as usize]).unwrap_or(rest.len());
        let word = match rest.first()? {
            _ if rest.get(length).is_some_and(|next| !next.is_ascii()) => leading_identifier(text),
            b'0'..=b'9' | b'-' => return None,
            _ => text.get(..length)?,
        };
        self.at += word.len();
        (!word.is_empty()).then_some(word)
    }

    fn name(&mut self) -> Option<Name> {
        let start = self.at;
        let word = self.identifier()?;
        Some(Name { text: self.words.get(word), span: self.span_from(start) })
    }

    /// Takes a keyword and the gap after it.
    fn keyword(&mut self, wanted: &str) -> bool {
        let start = self.at;
        let is_next = self.rest().starts_with(wanted.as_bytes()) && self.identifier() == Some(wanted);
        if is_next {
            self.gap();
        } else {
            self.at = start;
        }
        is_next
    }
}
