//! The patterns of `fileset`.

use std::ops::RangeInclusive;

use crate::prelude::*;

/// What one name in a path must be.
pub(super) enum Segment {
    Name(String),
    Pattern(Vec<Token>),
    /// `**`: any number of directories, or at the end any file below.
    AnyDepth,
}

pub(super) enum Token {
    Character(char),
    Class { is_negated: bool, ranges: Vec<RangeInclusive<char>> },
    AnyText,
}

fn malformed() -> CallError {
    CallError::argument(1, "has a bracket or a brace without its partner, or ends in a backslash")
}

/// The patterns without braces that `pattern` stands for.
pub(super) fn expand(call: &Call, pattern: &str) -> Result<Vec<String>, CallError> {
    let (mut waiting, mut done, mut size) = (vec![pattern.to_owned()], Vec::new(), 0);
    while let Some(pattern) = waiting.pop() {
        let delimiters = first_braces(&pattern).ok_or_else(malformed)?;
        let [open, .., close] = delimiters[..] else {
            done.push(pattern);
            continue;
        };
        for ends in delimiters.windows(2) {
            size += VALUE_SIZE + pattern.len() as u64;
            call.reserve(size)?;
            waiting.push([&pattern[..open], &pattern[ends[0] + 1..ends[1]], &pattern[close + 1..]].concat());
        }
    }
    Ok(done)
}

/// Where the first pair of braces and its own commas are.
fn first_braces(pattern: &str) -> Option<Vec<usize>> {
    let (mut bytes, mut delimiters) = (pattern.bytes().enumerate(), Vec::new());
    let (mut depth, mut in_class) = (0usize, false);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'[' | b']' => in_class = byte == b'[',
            _ if in_class => {}
            b'{' | b',' => {
                depth += usize::from(byte == b'{');
                delimiters.extend((depth == 1).then_some(at));
            }
            b'}' if depth == 1 => return Some([delimiters, vec![at]].concat()),
            b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    (depth == 0).then_some(delimiters)
}

impl Segment {
    pub fn parse(text: &str) -> Result<Segment, CallError> {
        if text == "**" {
            return Ok(Segment::AnyDepth);
        }
        let tokens = tokens(text).ok_or_else(malformed)?;
        let name =
            tokens.iter().map(|token| if let Token::Character(only) = token { Some(only) } else { None });
        Ok(name.collect::<Option<_>>().map_or(Segment::Pattern(tokens), Segment::Name))
    }
}

fn tokens(text: &str) -> Option<Vec<Token>> {
    let (mut characters, mut tokens) = (text.chars().peekable(), Vec::new());
    while let Some(first) = characters.next() {
        tokens.push(match first {
            '*' => Token::AnyText,
            '?' => Token::Class { is_negated: true, ranges: Vec::new() },
            '\\' => Token::Character(characters.next()?),
            '[' => {
                let is_negated = characters.next_if(|&next| next == '!' || next == '^').is_some();
                let mut ranges: Vec<RangeInclusive<char>> = Vec::new();
                loop {
                    let next = characters.next()?;
                    let ends_range = next == '-'
                        && characters.peek() != Some(&']')
                        && ranges.last().is_some_and(|last| last.start() == last.end());
                    let character = match if ends_range { characters.next()? } else { next } {
                        ']' if ranges.is_empty() => return None,
                        ']' => break,
                        '\\' => characters.next()?,
                        other => other,
                    };
                    let start = ranges.pop_if(|_| ends_range).map_or(character, |last| *last.start());
                    ranges.push(start..=character);
                }
                Token::Class { is_negated, ranges }
            }
            other => Token::Character(other),
        });
    }
    Some(tokens)
}

/// Only the last `*` is ever tried again, which is enough and keeps it quadratic.
pub(super) fn matches(mut tokens: &[Token], name: &str) -> bool {
    let (mut name, mut retry) = (name.chars(), None);
    loop {
        if let [Token::AnyText, rest @ ..] = tokens {
            tokens = rest;
            retry = Some((tokens, name.clone()));
            continue;
        }
        let fits = match (tokens.split_off_first(), name.next()) {
            (None, None) => return true,
            (Some(Token::Character(wanted)), Some(next)) => *wanted == next,
            (Some(Token::Class { is_negated, ranges }), Some(next)) => {
                ranges.iter().any(|range| range.contains(&next)) != *is_negated
            }
            _ => false,
        };
        if !fits {
            let Some((after_star, start)) = &mut retry else { return false };
            if start.next().is_none() {
                return false;
            }
            (tokens, name) = (after_star, start.clone());
        }
    }
}
