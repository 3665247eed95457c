//! From JSON text to nodes.

use std::sync::Arc;

use arcstr::ArcStr;
use pest::Parser;
use pest::error::{Error, ErrorVariant};
use pest::iterators::Pair;

use super::{Kind, Node};
use crate::error::{Depth, Result};
use crate::explain::describe;
use crate::grammar::{failure_position, range};
use crate::source::Source;
use crate::{Name, SyntaxError};

#[derive(pest_derive::Parser)]
#[grammar = "json/json.pest"]
struct Grammar;

pub fn parse(text: &str, max_depth: usize) -> Result<Arc<Node>> {
    let (source, depth) = (Source::file(text)?, Depth::new(max_depth));
    let unclosed = scan_brackets(source, depth)?;
    let mut pairs = Grammar::parse(Rule::document, source.text)
        .map_err(|failure| explain(&failure, source, depth, unclosed))?;
    let empty = || SyntaxError::new(INVALID, "Expected a value.", source.whole());
    Ok(node(pairs.next().ok_or_else(empty)?, &source))
}

const INVALID: &str = "Invalid JSON";

/// Refuses deep nesting before the grammar recurses. Gives the position of the last bracket left open.
fn scan_brackets(source: Source<'_>, depth: Depth) -> Result<Option<usize>> {
    let mut open = Vec::new();
    let mut in_string = false;
    let mut bytes = source.text.bytes().enumerate();
    while let Some((position, byte)) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\n', _) => in_string = false,
            (b'\\', true) => drop(bytes.next()),
            (b'[' | b'{', false) if open.len() == depth.remaining() => {
                return Err(depth.exceeded(source.span_at(position)));
            }
            (b'[' | b'{', false) => open.push(position),
            (b']' | b'}', false) => drop(open.pop()),
            _ => {}
        }
    }
    Ok(open.pop())
}

fn node(pair: Pair<'_, Rule>, source: &Source<'_>) -> Arc<Node> {
    let span = source.span(range(&pair));
    let kind = match (pair.as_rule(), pair.as_str()) {
        (Rule::string, quoted) => Kind::String(decode(quoted)),
        (Rule::number, digits) => Kind::Number(digits.into()),
        (Rule::array, _) => Kind::Array(pair.into_inner().map(|element| node(element, source)).collect()),
        (Rule::object, _) => {
            let mut pairs = pair.into_inner();
            let mut members = Vec::with_capacity(pairs.len() / 2);
            while let (Some(key), Some(value)) = (pairs.next(), pairs.next()) {
                let name = Name { text: decode(key.as_str()), span: source.span(range(&key)) };
                members.push((name, node(value, source)));
            }
            Kind::Object(members)
        }
        (_, "null") => Kind::Null,
        (_, word) => Kind::Bool(word == "true"),
    };
    Arc::new(Node { kind, span })
}

/// Half of a surrogate pair becomes U+FFFD, as in OpenTofu, where most decoders would refuse it.
fn decode(quoted: &str) -> ArcStr {
    let mut rest = &quoted[1..quoted.len() - 1];
    if !rest.contains('\\') {
        return rest.into();
    }
    let mut units = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, width) = match escape.as_bytes()[0] {
            b'u' => (u16::from_str_radix(&escape[1..5], 16).unwrap_or(0xFFFD), 5),
            b'b' => (0x08, 1),
            b'f' => (0x0C, 1),
            b'n' => (0x0A, 1),
            b'r' => (0x0D, 1),
            b't' => (0x09, 1),
            itself => (itself.into(), 1),
        };
        units.push(unit);
        rest = &escape[width..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}

fn explain(failure: &Error<Rule>, source: Source<'_>, depth: Depth, unclosed: Option<usize>) -> SyntaxError {
    let position = failure_position(failure);
    let error = |detail: &str, position| SyntaxError::new(INVALID, detail, source.span_at(position));
    let ErrorVariant::ParsingError { positives, .. } = &failure.variant else {
        return depth.out_of_stack(source.span_at(position));
    };
    let wants = |rule| positives.contains(&rule);
    if wants(Rule::want_escape) {
        return error(r#"The escapes are \", \\, \/, \b, \f, \n, \r, \t and \uNNNN."#, position - 1);
    }
    if wants(Rule::want_quote) {
        return error(
            r#"Expected a closing `"`. In a string, write a line break as \n and a tab as \t."#,
            position,
        );
    }
    let (before, rest) = source.text.split_at(position);
    if let Some(before_comma) = before.trim_ascii_end().strip_suffix(',')
        && rest.starts_with([']', '}'])
    {
        return error("JSON allows no comma after the last item.", before_comma.len());
    }
    let wants_comma = wants(Rule::want_member_comma) || wants(Rule::want_element_comma);
    if let Some(bracket) = unclosed.filter(|_| rest.is_empty() && wants_comma) {
        return error("This bracket is never closed.", bracket);
    }
    let expectations = [
        (Rule::want_key, "a key in double quotes"),
        (Rule::want_colon, "`:` after the key"),
        (Rule::want_member_comma, "`,` or `}`"),
        (Rule::want_element_comma, "`,` or `]`"),
        (Rule::want_end, "nothing after the first value"),
    ];
    let expected = expectations.iter().find(|(rule, _)| wants(*rule)).map_or("a value", |(_, words)| words);
    let hint = match rest.chars().next() {
        Some('\'' | '“' | '”') => " Strings take straight double quotes.",
        Some('#' | '/') => " JSON has no comments.",
        _ => "",
    };
    let detail = format!("Expected {expected}, but found {}.{hint}", describe(rest));
    SyntaxError { expected: Some(expected), ..error(&detail, position) }
}
