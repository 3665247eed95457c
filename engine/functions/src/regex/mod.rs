//! `regex`, `regexall`, and `replace` with a pattern.

mod class;
mod pattern;
mod syntax;

use std::rc::Rc;

use nigari_values::Keys;
use regex_automata::util::captures::Captures;

use self::pattern::Pattern;
use crate::prelude::*;

const PARAMETERS: &[Parameter] = &[string("pattern"), string("string")];

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("regex", PARAMETERS, Returns::Computed(match_type), regex).not_null(),
    Function::new(
        "regexall",
        PARAMETERS,
        Returns::Computed(|call| match_type(call).map(Type::list)),
        regexall,
    )
    .not_null(),
];

/// What one match becomes.
enum Shape {
    Text,
    Tuple(usize),
    /// The names, and the group that each one reads.
    Object(Keys, Vec<usize>),
}

impl Shape {
    fn of(pattern: &Pattern) -> Result<Shape, CallError> {
        let groups = pattern.group_names.len();
        let named =
            pattern.group_names.iter().zip(1..).filter_map(|(name, group)| Some((name.clone()?, group)));
        match named.clone().count() {
            0 if groups == 0 => Ok(Shape::Text),
            0 => Ok(Shape::Tuple(groups)),
            count if count == groups => {
                let (names, groups) = Keys::sort(named);
                Ok(Shape::Object(names, groups))
            }
            _ => Err(CallError::argument(0, "must name either all of its groups or none")),
        }
    }

    fn ty(&self) -> Type {
        match self {
            Shape::Text => Type::String,
            Shape::Tuple(groups) => Type::tuple(vec![Type::String; *groups]),
            Shape::Object(names, _) => Type::object(names.iter().map(|name| (name.clone(), Type::String))),
        }
    }

    /// `size` is that of the result so far.
    fn value(&self, call: &Call, found: &Captures, size: &mut u64) -> Outcome {
        *size += found
            .iter()
            .skip(usize::from(found.group_len() > 1))
            .map(|span| VALUE_SIZE + span.map_or(0, |span| span.len() as u64))
            .sum::<u64>();
        call.reserve(*size)?;
        let group = |group| match group_text(call.string(1), found, group) {
            Some(text) => Value::string(text),
            None => Value::null(Type::String),
        };
        Ok(match self {
            Shape::Text => group(0),
            Shape::Tuple(groups) => Value::tuple((1..=*groups).map(group).collect()),
            Shape::Object(names, groups) => {
                Value::object_of(names.clone(), groups.iter().copied().map(group).collect())
            }
        })
    }
}

fn group_text<'a>(text: &'a str, found: &Captures, group: usize) -> Option<&'a str> {
    if group < found.group_len() { text.get(found.get_group(group)?.range()) } else { None }
}

fn compile(position: usize, source: &str) -> Result<Rc<Pattern>, CallError> {
    Pattern::cached(source)
        .map_err(|reason| CallError::argument(position, "is not a valid regular expression").detail(reason))
}

fn match_type(call: &Call) -> Result<Type, CallError> {
    let Some(source) = call[0].as_str() else { return Ok(Type::Dynamic) };
    Ok(Shape::of(&*compile(0, source)?)?.ty())
}

fn regex(call: &Call) -> Outcome {
    let pattern = compile(0, call.string(0))?;
    let shape = Shape::of(&pattern)?;
    let mut found = pattern.regex.create_captures();
    pattern.regex.captures(call.string(1).as_str(), &mut found);
    if !found.is_match() {
        return Err(CallError::general("the pattern matches no part of the string"));
    }
    shape.value(call, &found, &mut 0)
}

fn regexall(call: &Call) -> Outcome {
    let pattern = compile(0, call.string(0))?;
    let (shape, mut size) = (Shape::of(&pattern)?, 0);
    let matches = pattern.regex.captures_iter(call.string(1).as_str());
    Ok(Value::list(
        shape.ty(),
        matches.map(|found| shape.value(call, &found, &mut size)).collect::<Result<_, _>>()?,
    ))
}

/// Replaces each match of `source` in the first argument by the third, in which `$1` and `${name}` are groups.
pub(crate) fn replace(call: &Call, source: &str) -> Outcome {
    let (pattern, text) = (compile(1, source)?, call.string(0).as_str());
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for found in pattern.regex.captures_iter(text) {
        let Some(whole) = found.get_match() else { continue };
        out.push_str(text.get(copied..whole.start()).unwrap_or_default());
        copied = whole.end();
        let mut rest = call.string(2).as_str();
        while let Some((literal, after)) = rest.split_once('$') {
            out.push_str(literal);
            if let Some((name, after)) = group_reference(after) {
                out.push_str(
                    pattern
                        .groups_called(name)
                        .find_map(|group| group_text(text, &found, group))
                        .unwrap_or_default(),
                );
                rest = after;
            } else {
                out.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
            call.reserve(out.len() as u64)?;
        }
        out.push_str(rest);
        call.reserve(out.len() as u64)?;
    }
    out.push_str(text.get(copied..).unwrap_or_default());
    Ok(Value::string(out))
}

/// The name after a `$`, and the text after that.
fn group_reference(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let (name, rest) =
        text.split_at(text.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(text.len()));
    let rest = if braced.is_some() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}
