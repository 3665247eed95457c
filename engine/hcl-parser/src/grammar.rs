//! The generated parser for native syntax.

use std::ops::Range;

use pest::unicode::{ID_CONTINUE, ID_START};

#[derive(pest_derive::Parser)]
#[grammar = "hcl.pest"]
pub(crate) struct Grammar;

pub(crate) type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// The pairs that carry meaning. Comments and template text are pairs only because pest skips quickly
/// in atomic rules alone.
pub(crate) fn significant<'a>(pairs: impl Iterator<Item = Pair<'a>>) -> impl Iterator<Item = Pair<'a>> {
    pairs.filter(|pair| !matches!(pair.as_rule(), Rule::comment_line | Rule::comment_text | Rule::text))
}

pub(crate) fn children(pair: Pair<'_>) -> impl Iterator<Item = Pair<'_>> {
    significant(pair.into_inner())
}

pub(crate) fn range<R: pest::RuleType>(pair: &pest::iterators::Pair<'_, R>) -> Range<usize> {
    let span = pair.as_span();
    span.start()..span.end()
}

pub(crate) fn failure_position<R>(error: &pest::error::Error<R>) -> usize {
    match error.location {
        pest::error::InputLocation::Pos(position) | pest::error::InputLocation::Span((position, _)) => {
            position
        }
    }
}

/// The identifier that `text` starts with, which is empty if there is none.
pub(crate) fn leading_identifier(text: &str) -> &str {
    if !text.starts_with(|first| first == '_' || ID_START(first)) {
        return "";
    }
    &text[..text.find(|next| next != '-' && !ID_CONTINUE(next)).unwrap_or(text.len())]
}

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && leading_identifier(text).len() == text.len()
}
