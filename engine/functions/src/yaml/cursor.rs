//! A place in a YAML text, and the space between tokens.

use crate::CallError;
use crate::position::describe_position;

/// A copy is a place to go back to. The text's only line break is `\n`.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub rest: &'a str,
    pub line_start: usize,
    /// Only indentation and the indicators of block collections stand before it on its line.
    pub is_fresh: bool,
    /// Inside brackets or braces.
    pub in_flow: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, rest: text, line_start: 0, is_fresh: true, in_flow: false }
    }

    pub fn invalid(&self, reason: &str) -> CallError {
        let position = describe_position(self.text, self.offset());
        CallError::general("the text is not YAML that can be decoded")
            .detail(format!("{reason}, at {position}"))
    }

    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// In bytes, which are characters wherever a column matters.
    pub fn column(&self) -> isize {
        (self.offset() - self.line_start) as isize
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    pub fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|next| !accepts(next)).unwrap_or(self.rest.len()))
    }

    pub fn take_blanks(&mut self) -> &'a str {
        self.take_while(|next| next == ' ' || next == '\t')
    }

    pub fn eat_line_break(&mut self) -> bool {
        let is_break = self.eat("\n");
        if is_break {
            (self.line_start, self.is_fresh) = (self.offset(), true);
        }
        is_break
    }

    /// Whether `indicator` comes next, with space or the end after it.
    pub fn is_at(&self, indicator: &str) -> bool {
        self.rest.strip_prefix(indicator).is_some_and(|after| after.chars().next().is_none_or(is_space))
    }

    pub fn is_at_marker(&self, marker: &str) -> bool {
        self.column() == 0 && self.is_at(marker)
    }

    pub fn is_at_document_end(&self) -> bool {
        self.rest.is_empty() || self.is_at_marker("---") || self.is_at_marker("...")
    }

    /// Passes spaces, comments and line breaks, but not a tab that indents.
    pub fn skip_space(&mut self) {
        loop {
            let allows_tabs = self.in_flow || !self.is_fresh;
            self.take_while(|next| next == ' ' || (allows_tabs && next == '\t'));
            if self.eat("#") {
                self.take_while(|next| next != '\n');
            }
            if !self.eat_line_break() {
                return;
            }
        }
    }
}

pub(super) fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n')
}

/// Whether a character can stand for itself, other than a tab.
pub(super) fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
}

/// The letters of a double-quoted string's escapes, and what they stand for.
pub(super) const ESCAPES: [(char, char); 15] = [
    ('0', '\0'),
    ('a', '\u{7}'),
    ('b', '\u{8}'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\u{b}'),
    ('f', '\u{c}'),
    ('r', '\r'),
    ('e', '\u{1b}'),
    ('"', '"'),
    ('\\', '\\'),
    ('N', '\u{85}'),
    ('_', '\u{a0}'),
    ('L', '\u{2028}'),
    ('P', '\u{2029}'),
];
