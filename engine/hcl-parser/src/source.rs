//! A piece of text, and where its bytes lie in the file.

use std::ops::Range;

use crate::error::Result;
use crate::{Span, SyntaxError};

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub text: &'a str,
    /// How far `text` is into the text that `origin` describes.
    offset: usize,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    File,
    /// A file that was not all UTF-8.
    DamagedFile,
    /// A decoded JSON string whose first byte is at `start`. `escapes` holds, in order, the offsets of the
    /// bytes that take two in the file.
    JsonString {
        start: usize,
        escapes: &'a [usize],
    },
    /// A decoded JSON string whose spelling is not known, so that every span is the whole string.
    Opaque(Span),
}

impl<'a> Source<'a> {
    /// Leaves out a leading byte order mark.
    pub fn new(text: &'a str, origin: Origin<'a>) -> Self {
        let rest = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { text: rest, offset: text.len() - rest.len(), origin }
    }

    pub fn file(text: &'a str) -> Result<Self> {
        match u32::try_from(text.len()) {
            Ok(_) => Ok(Self::new(text, Origin::File)),
            Err(_) => Err(SyntaxError::new("File too large", "A file must be under 4 GiB.", Span::default())),
        }
    }

    pub fn is_damaged(&self) -> bool {
        matches!(self.origin, Origin::DamagedFile)
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        Self { offset: self.offset + range.start, text: &self.text[range], origin: self.origin }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let locate = |position: usize, span_of_opaque: fn(Span) -> u32| {
            let position = self.offset + position;
            match self.origin {
                Origin::File | Origin::DamagedFile => position as u32,
                Origin::JsonString { start, escapes } => {
                    (start + position + escapes.partition_point(|&escape| escape < position)) as u32
                }
                Origin::Opaque(span) => span_of_opaque(span),
            }
        };
        Span { start: locate(range.start, |span| span.start), end: locate(range.end, |span| span.end) }
    }

    /// The character at `position`, or an empty span at the end of the text.
    pub fn span_at(&self, position: usize) -> Span {
        let width = self.text[position..].chars().next().map_or(0, char::len_utf8);
        self.span(position..position + width)
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.text.len())
    }
}
