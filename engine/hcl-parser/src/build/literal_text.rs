//! The text between a template's sequences: its escapes, and a heredoc's indentation.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::Builder;
use crate::SyntaxError;
use crate::damaged::{SUBSTITUTE, not_utf8};
use crate::error::Result;

impl<'a> Builder<'a> {
    /// Decodes `$${` and `%%{`, and backslash escapes too if the text is quoted.
    pub(super) fn decode(&self, range: Range<usize>, is_quoted: bool) -> Result<Cow<'a, str>> {
        let is_special = |byte: u8| byte == b'$' || byte == b'%' || (is_quoted && byte == b'\\');
        let mut rest = &self.source.text[range.clone()];
        if self.source.is_damaged()
            && let Some(offset) = rest.find(SUBSTITUTE)
        {
            return Err(not_utf8(self.source.span_at(range.start + offset)));
        }
        if !rest.bytes().any(is_special) {
            return Ok(Cow::Borrowed(rest));
        }
        let mut decoded = String::with_capacity(rest.len());
        while let Some(distance) = rest.bytes().position(is_special) {
            decoded.push_str(&rest[..distance]);
            rest = &rest[distance..];
            let (character, width) = match rest.as_bytes() {
                [b'\\', ..] => escape(rest).map_err(|detail| {
                    SyntaxError::new("Unknown escape", detail, self.source.span_at(range.end - rest.len()))
                })?,
                [b'$', b'$', b'{', ..] => ('$', 2),
                [b'%', b'%', b'{', ..] => ('%', 2),
                [b'$', ..] => ('$', 1),
                _ => ('%', 1),
            };
            decoded.push(character);
            rest = &rest[width..];
        }
        decoded.push_str(rest);
        Ok(Cow::Owned(decoded))
    }
}

/// The character that the backslash escape at the start of `text` stands for, and the escape's width.
fn escape(text: &str) -> std::result::Result<(char, usize), &'static str> {
    let width = match text.as_bytes().get(1) {
        Some(b'n') => return Ok(('\n', 2)),
        Some(b'r') => return Ok(('\r', 2)),
        Some(b't') => return Ok(('\t', 2)),
        Some(b'"') => return Ok(('"', 2)),
        Some(b'\\') => return Ok(('\\', 2)),
        Some(b'u') => 6,
        Some(b'U') => 10,
        Some(b'$' | b'%') => {
            return Err("A backslash does not escape a template sequence. Write `$${` or `%%{`.");
        }
        _ => {
            return Err(
                r#"The escapes are \n, \r, \t, \", \\, \uNNNN and \UNNNNNNNN. For a backslash itself, write two."#,
            );
        }
    };
    let code = text
        .get(2..width)
        .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        .ok_or(r"\u takes four hexadecimal digits, and \U takes eight.")?;
    Ok((char::from_u32(code).ok_or("These digits are not the number of a Unicode character.")?, width))
}

/// Applies strip markers. Outside quotes, a marker reaches no further than one line of text.
pub(super) fn strip(mut text: &str, start: bool, end: bool, is_quoted: bool) -> &str {
    if start {
        let reach = text.find('\n').filter(|_| !is_quoted).map_or(text.len(), |position| position + 1);
        text = &text[reach - text[..reach].trim_start().len()..];
    }
    if end {
        let lines = text.strip_suffix('\n').unwrap_or(text);
        let reach = lines.rfind('\n').filter(|_| !is_quoted).map_or(0, |position| position + 1);
        let (kept, blanks) = text[reach..].split_at(text[reach..].trim_end().len());
        // OpenTofu takes a line break as text of its own when it comes one byte after a lone `$` or `%`.
        let sigils = kept.len() - kept.trim_end_matches(['$', '%']).len();
        let spares_one =
            !is_quoted && sigils % 2 == 1 && matches!(blanks.as_bytes(), [_, b'\n'] | [_, b'\r', b'\n']);
        text = &text[..reach + kept.len() + usize::from(spares_one)];
    }
    text
}

fn is_blank(line: &str) -> bool {
    line.ends_with('\n') && line.trim_start().is_empty()
}

fn indentation(line: &str) -> usize {
    line[..line.len() - line.trim_start().len()].graphemes(true).count()
}

/// Removes the indentation that all lines share. `texts` are the stretches before, between and after a
/// heredoc's sequences. Strip markers come first, so a line whose break was stripped keeps its indentation.
pub(super) fn remove_indentation(texts: &mut [Cow<'_, str>]) {
    let mut shared = usize::MAX;
    for (index, text) in texts.iter().enumerate() {
        let ends_in_first_column = text.ends_with('\n') || (index == 0 && text.is_empty());
        if ends_in_first_column && index + 1 < texts.len() {
            return;
        }
        let lines = text.split_inclusive('\n').skip(usize::from(index > 0));
        shared = lines.filter(|line| !is_blank(line)).map(indentation).fold(shared, usize::min);
    }
    for (index, text) in texts.iter_mut().enumerate() {
        let mut kept = String::with_capacity(text.len());
        for (number, line) in text.split_inclusive('\n').enumerate() {
            let is_indented = (index == 0 || number > 0) && !is_blank(line);
            let removed = if is_indented { line.graphemes(true).take(shared).map(str::len).sum() } else { 0 };
            kept.push_str(&line[removed..]);
        }
        *text = Cow::Owned(kept);
    }
}
