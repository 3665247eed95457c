//! Cutting, joining and searching strings.

use crate::graphemes::{grapheme_count, graphemes, split_after};
use crate::prelude::*;

const TEXT: &[Parameter] = &[string("str")];
const STRINGS: Ty = Ty::List(&Ty::String);

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("chomp", TEXT, |call| part(call, call.string(0).trim_end_matches(['\r', '\n'])))
        .that(Use::Cuts),
    Function::text("trimspace", TEXT, |call| part(call, call.string(0).trim())).that(Use::Cuts),
    Function::text("trim", &[string("str"), string("cutset")], trim).that(Use::Cuts),
    Function::text("trimprefix", &[string("str"), string("prefix")], trimprefix).that(Use::Cuts),
    Function::text("trimsuffix", &[string("str"), string("suffix")], trimsuffix).that(Use::Cuts),
    Function::text("strrev", TEXT, strrev).that(Use::Builds),
    Function::text("substr", &[string("str"), number("offset"), number("length")], substr).that(Use::Cuts),
    Function::text("indent", &[number("spaces"), string("str")], indent).that(Use::Builds),
    Function::text("join", &[string("separator")], join)
        .variadic(parameter("lists", STRINGS))
        .that(Use::Builds),
    Function::text("replace", &[string("str"), string("substr"), string("replace")], replace).that(Use::Cuts),
    Function::new("split", &[string("separator"), string("str")], Returns::Fixed(STRINGS), split)
        .not_null()
        .that(Use::Cuts),
    test("startswith", &[string("str").unknown(), string("prefix")], startswith).not_null(),
    test("endswith", &[string("str"), string("suffix")], endswith).not_null(),
    test("strcontains", &[string("str"), string("substr")], strcontains),
];

const fn test(name: &'static str, parameters: &'static [Parameter], body: fn(&Call) -> Outcome) -> Function {
    Function::new(name, parameters, Returns::Fixed(Ty::Bool), body)
}

/// A part of the first argument, which is shared if nothing was cut.
fn part(call: &Call, part: &str) -> Outcome {
    let whole = call.string(0);
    Ok(if part.len() == whole.len() { Value::string(whole.clone()) } else { Value::string(part) })
}

fn trim(call: &Call) -> Outcome {
    let mut cutset: Vec<char> = call.string(1).chars().collect();
    cutset.sort_unstable();
    part(call, call.string(0).trim_matches(|character| cutset.binary_search(&character).is_ok()))
}

fn trimprefix(call: &Call) -> Outcome {
    part(call, call.string(0).strip_prefix(call.string(1).as_str()).unwrap_or(call.string(0)))
}

fn trimsuffix(call: &Call) -> Outcome {
    part(call, call.string(0).strip_suffix(call.string(1).as_str()).unwrap_or(call.string(0)))
}

fn strrev(call: &Call) -> Outcome {
    let characters: Vec<&str> = graphemes(call.string(0)).collect();
    Ok(Value::string(characters.into_iter().rev().collect::<String>()))
}

fn substr(call: &Call) -> Outcome {
    let (text, offset, length) = (call.string(0), call.integer(1)?, call.integer(2)?);
    let distance = |count: i64| usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
    let start =
        if offset < 0 { grapheme_count(text).saturating_sub(distance(offset)) } else { distance(offset) };
    let (_, rest) = split_after(text, start);
    // Counted from the end, a length of zero takes the rest, as in OpenTofu.
    let takes_rest = length < 0 || (length == 0 && offset < 0);
    part(call, if takes_rest { rest } else { split_after(rest, distance(length)).0 })
}

fn indent(call: &Call) -> Outcome {
    let spaces =
        usize::try_from(call.integer(0)?).map_err(|_| CallError::argument(0, "must not be negative"))?;
    call.reserve(spaces as u64)?;
    replace_text(call, call.string(1), "\n", &("\n".to_owned() + &" ".repeat(spaces)))
}

fn join(call: &Call) -> Outcome {
    let (separator, lists) = (call.string(0), &call.arguments[1..]);
    if lists.is_empty() {
        return Err(CallError::general("it needs a list to join"));
    }
    if !lists.iter().all(Value::is_wholly_known) {
        return Ok(Value::unknown(Type::String));
    }
    let mut parts = Vec::with_capacity(call.elements(1).len());
    for position in 1..call.arguments.len() {
        for (index, element) in call.elements(position).iter().enumerate() {
            let is_null = || {
                CallError::argument(position, "must hold no null").detail(format!("element {index} is one"))
            };
            parts.push(element.as_str().ok_or_else(is_null)?);
        }
    }
    let size: u64 = parts.iter().map(|part| (part.len() + separator.len()) as u64).sum();
    call.reserve(size.saturating_sub(separator.len() as u64))?;
    Ok(Value::string(parts.join(separator)))
}

fn split(call: &Call) -> Outcome {
    let (separator, text) = (call.string(0).as_str(), call.string(1));
    let parts = text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    let count = parts.clone().count();
    call.reserve(count as u64 * VALUE_SIZE)?;
    let mut elements = Vec::with_capacity(count);
    elements.extend(parts.map(Value::string));
    Ok(Value::list(Type::String, elements))
}

fn replace(call: &Call) -> Outcome {
    let sought = call.string(1);
    match sought.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(pattern) => crate::regex::replace(call, pattern),
        None => replace_text(call, call.string(0), sought, call.string(2)),
    }
}

fn replace_text(call: &Call, text: &str, sought: &str, replacement: &str) -> Outcome {
    if replacement.len() > sought.len() {
        let growth =
            (text.matches(sought).count() as u64).saturating_mul((replacement.len() - sought.len()) as u64);
        call.reserve(growth.saturating_add(text.len() as u64))?;
    }
    Ok(Value::string(text.replace(sought, replacement)))
}

fn startswith(call: &Call) -> Outcome {
    let prefix = call.string(1).as_str();
    if let Some(text) = call[0].as_str() {
        return Ok(Value::bool(text.starts_with(prefix)));
    }
    let known = call[0].range().prefix.unwrap_or_default();
    let is_decided = known.len() >= prefix.len();
    Ok(if is_decided { Value::bool(known.starts_with(prefix)) } else { Value::unknown(Type::Bool) })
}

fn endswith(call: &Call) -> Outcome {
    Ok(Value::bool(call.string(0).ends_with(call.string(1).as_str())))
}

fn strcontains(call: &Call) -> Outcome {
    Ok(Value::bool(call.string(0).contains(call.string(1).as_str())))
}
