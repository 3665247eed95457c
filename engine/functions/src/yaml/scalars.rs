//! Reads the text of a scalar in each of its styles.

use std::borrow::Cow;
use std::iter::repeat_n;

use super::cursor::{Cursor, ESCAPES, is_space};
use crate::CallError;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Style {
    #[default]
    Plain,
    Quoted,
    Block,
}

#[derive(Default)]
pub(super) struct Scalar<'a> {
    pub text: Cow<'a, str>,
    pub style: Style,
}

impl<'a> Cursor<'a> {
    /// A plain or quoted scalar, if one starts here. `indent` is that of the block collection around it.
    pub fn inline_scalar(&mut self, indent: isize) -> Result<Option<Scalar<'a>>, CallError> {
        let is_plain = match self.peek() {
            Some(quote @ ('"' | '\'')) => {
                return Ok(Some(Scalar { text: self.quoted(quote)?.into(), style: Style::Quoted }));
            }
            Some('-') => !self.is_at("-"),
            Some('?' | ':') => !self.in_flow && !self.is_at(&self.rest[..1]),
            first => first.is_some_and(|first| !is_space(first) && !",[]{}#&*!|>%@`".contains(first)),
        };
        Ok((is_plain && !self.is_at_document_end())
            .then(|| Scalar { text: self.plain(indent), style: Style::Plain }))
    }

    fn plain(&mut self, indent: isize) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(self.plain_line());
        loop {
            self.is_fresh = false;
            self.take_blanks();
            let mut breaks = 0;
            while self.eat_line_break() {
                breaks += 1;
                self.take_while(|next| next == ' ');
                if self.in_flow || self.column() > indent {
                    self.take_blanks();
                }
            }
            let has_ended = self.is_at_document_end() || self.rest.starts_with('#');
            if breaks == 0 || has_ended || (!self.in_flow && self.column() <= indent) {
                return text;
            }
            let line = self.plain_line();
            if line.is_empty() {
                return text;
            }
            fold(breaks, text.to_mut());
            text.to_mut().push_str(line);
        }
    }

    /// As much of this line as a plain scalar takes, without the blanks at its end.
    fn plain_line(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let ends_at = |at: usize| match (bytes[at], bytes.get(at + 1)) {
            (b'\n', _) | (b' ' | b'\t', Some(b'#')) | (b':', None | Some(b' ' | b'\t' | b'\n')) => true,
            (b',' | b'?' | b'[' | b']' | b'{' | b'}', _) => self.in_flow,
            _ => false,
        };
        let end = (0..bytes.len()).find(|&at| ends_at(at)).unwrap_or(bytes.len());
        self.take(self.rest[..end].trim_end_matches([' ', '\t']).len())
    }

    fn quoted(&mut self, quote: char) -> Result<String, CallError> {
        let (start, mut text) = (*self, String::new());
        self.take(1);
        loop {
            if self.is_at_document_end() {
                return Err(start.invalid("a quote is not closed"));
            }
            text.push_str(
                self.take_while(|next| next != quote && !is_space(next) && (next, quote) != ('\\', '"')),
            );
            if quote == '\'' && self.eat("''") {
                text.push('\'');
            } else if self.peek() == Some(quote) {
                self.take(1);
                self.is_fresh = false;
                return Ok(text);
            } else if !self.eat("\\") {
                let blanks = self.take_blanks();
                match self.line_breaks() {
                    0 => text.push_str(blanks),
                    breaks => fold(breaks, &mut text),
                }
            } else if let breaks @ 1.. = self.line_breaks() {
                text.extend(repeat_n('\n', breaks - 1));
            } else {
                text.push(self.escape().ok_or_else(|| self.invalid("an escape is not valid"))?);
            }
        }
    }

    fn line_breaks(&mut self) -> usize {
        std::iter::from_fn(|| self.eat_line_break().then(|| self.take_blanks())).count()
    }

    fn escape(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.take(letter.len_utf8());
        let digits = match letter {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            ' ' | '\t' | '\'' => return Some(letter),
            _ => return ESCAPES.iter().find(|escape| escape.0 == letter).map(|escape| escape.1),
        };
        self.rest.get(..digits).filter(|digits| !digits.starts_with('+'))?;
        char::from_u32(u32::from_str_radix(self.take(digits), 16).ok()?)
    }

    /// The scalar that a `|` or `>` starts.
    pub fn block_scalar(&mut self, outer_indent: isize) -> Result<Scalar<'a>, CallError> {
        let folds = self.take(1) == ">";
        let (chomping, stated_indent) = self.block_header()?;
        let mut indent = stated_indent.map_or(isize::MAX, |more| outer_indent.max(0) + more);
        let (mut breaks, deepest) = self.empty_lines(indent)?;
        if stated_indent.is_none() {
            indent = deepest.max(outer_indent + 1).max(1);
        }
        let (mut text, mut was_flush) = (String::new(), false);
        while self.column() == indent && !self.rest.is_empty() {
            let line = self.take_while(|next| next != '\n');
            let is_flush = !line.starts_with([' ', '\t']);
            if folds && was_flush && is_flush {
                fold(breaks, &mut text);
            } else {
                text.extend(repeat_n('\n', breaks));
            }
            text.push_str(line);
            was_flush = is_flush;
            (breaks, _) = self.empty_lines(indent)?;
        }
        let kept_breaks = match chomping {
            Some('+') => breaks,
            None if !text.is_empty() => breaks.min(1),
            _ => 0,
        };
        text.extend(repeat_n('\n', kept_breaks));
        Ok(Scalar { text: text.into(), style: Style::Block })
    }

    /// The `+` or `-`, and the indentation.
    fn block_header(&mut self) -> Result<(Option<char>, Option<isize>), CallError> {
        let header = self.take_while(|next| matches!(next, '+' | '-' | '1'..='9'));
        let chomping = header.chars().find(|&next| next == '+' || next == '-');
        let indent = header.chars().find_map(|next| next.to_digit(10)).map(|digit| digit as isize);
        self.take_blanks();
        if self.eat("#") {
            self.take_while(|next| next != '\n');
        }
        let has_repeats = header.len() > usize::from(chomping.is_some()) + usize::from(indent.is_some());
        if has_repeats || !(self.eat_line_break() || self.rest.is_empty()) {
            return Err(self.invalid("the header of a block scalar is not valid"));
        }
        Ok((chomping, indent))
    }

    /// Passes line breaks, and spaces up to `indent`. Returns how many breaks, and the furthest column.
    fn empty_lines(&mut self, indent: isize) -> Result<(usize, isize), CallError> {
        let (mut breaks, mut deepest) = (0, 0);
        loop {
            while self.column() < indent && self.eat(" ") {}
            if self.column() < indent && self.rest.starts_with('\t') {
                return Err(self.invalid("a tab is used to indent"));
            }
            deepest = deepest.max(self.column());
            if !self.eat_line_break() {
                return Ok((breaks, deepest));
            }
            breaks += 1;
        }
    }
}

/// One line break reads as a space; of several, the first is dropped.
fn fold(breaks: usize, text: &mut String) {
    if breaks == 1 { text.push(' ') } else { text.extend(repeat_n('\n', breaks.saturating_sub(1))) }
}
