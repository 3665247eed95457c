//! Files with bytes that are not UTF-8, which only a comment may hold.

use crate::source::{Origin, Source};
use crate::{ErrorKind, Parsed, Span, SyntaxError, body, parse_json_body};

/// Stands for one byte that is not UTF-8, and takes one byte, so that places stay true.
pub const SUBSTITUTE: char = '\x1a';

/// Parses a file in which each [`SUBSTITUTE`] stands for such a byte.
pub fn parse_damaged(text: &str, is_json: bool, max_depth: usize) -> Parsed {
    let mut parsed = match is_json {
        true => parse_json_body(text, max_depth),
        false => body::by_grammar(
            text,
            Source::file(text).map(|_| Source::new(text, Origin::DamagedFile)),
            max_depth,
        ),
    };
    for error in &mut parsed.errors {
        if text.get(error.span.start as usize..).is_some_and(|rest| rest.starts_with(SUBSTITUTE)) {
            *error = not_utf8(error.span);
        }
    }
    parsed
}

pub(crate) fn not_utf8(span: Span) -> SyntaxError {
    SyntaxError::new("File is not UTF-8", "The byte here is not UTF-8. Save the file as UTF-8.", span)
        .of_kind(ErrorKind::NotUtf8)
}
