//! `format` and `formatlist`.

mod numbers;
mod verb;

use nigari_values::{Refinement, convert, safe_prefix};

use self::verb::Verb;
use crate::graphemes::{grapheme_count, split_after};
use crate::json;
use crate::prelude::*;

const OPERANDS: Parameter = any("args").nullable().unknown().dynamic();

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("format", &[string("format")], format).variadic(OPERANDS).that(Use::Builds),
    Function::new("formatlist", &[string("format")], Returns::Fixed(Ty::List(&Ty::String)), formatlist)
        .variadic(OPERANDS)
        .not_null()
        .that(Use::Builds),
];

fn format(call: &Call) -> Outcome {
    let operands = &call.arguments[1..];
    if operands.iter().all(Value::is_wholly_known) {
        return fill(call, operands);
    }
    let prefix = call.string(0).split_once('%').map(|(before, _)| safe_prefix(before));
    let prefix = prefix.filter(|prefix| !prefix.is_empty()).map(ArcStr::from);
    Ok(Value::unknown(Type::String).refined(Refinement { prefix, ..Refinement::NOT_NULL }))
}

fn formatlist(call: &Call) -> Outcome {
    let operands = &call.arguments[1..];
    let (mut rows, mut is_known) = (None, true);
    for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| !operand.is_null()) {
        let length = match operand.ty() {
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
                operand.length().as_number().and_then(Number::to_usize)
            }
            Type::Dynamic => None,
            _ => continue,
        };
        is_known &= length.is_some() && operand.is_known();
        if let Some(length) = length
            && *rows.get_or_insert(length) != length
        {
            return Err(CallError::argument(index + 1, "must be as long as the lists before it"));
        }
    }
    if !is_known {
        return Ok(Value::unknown(Type::list(Type::String)));
    }
    let (mut lines, mut row, mut size) = (Vec::new(), Vec::with_capacity(operands.len()), 0);
    for at in 0..rows.unwrap_or(1) {
        row.clear();
        row.extend(
            operands
                .iter()
                .map(|operand| operand.as_sequence().and_then(|all| all.get(at)).unwrap_or(operand).clone()),
        );
        let is_known = row.iter().all(Value::is_wholly_known);
        let line = if is_known { fill(call, &row)? } else { Value::unknown(Type::String).not_null() };
        size += line.size();
        call.reserve(size)?;
        lines.push(line);
    }
    Ok(Value::list(Type::String, lines))
}

/// The format string with its verbs replaced. The operands are wholly known.
fn fill(call: &Call, operands: &[Value]) -> Outcome {
    let mut rest = call.string(0).as_str();
    let mut out = String::with_capacity(rest.len() + 16 * operands.len());
    let (mut next, mut used) = (0, 0);
    while let Some((literal, after)) = rest.split_once('%') {
        out.push_str(literal);
        if let Some(after) = after.strip_prefix('%') {
            out.push('%');
            rest = after;
            continue;
        }
        let malformed = || {
            let at = call.string(0).len() - after.len() - 1;
            CallError::argument(0, "has a malformed verb").detail(format!("it starts at byte {at}"))
        };
        let verb;
        (verb, rest) = Verb::parse(after).ok_or_else(malformed)?;
        let index = verb.operand.unwrap_or(next);
        let operand = operands
            .get(index)
            .ok_or_else(|| CallError::argument(0, "asks for more values than are given"))?;
        write_operand(call, &verb, index + 1, operand, &mut out)?;
        call.reserve(out.len() as u64)?;
        next = index + 1;
        used = used.max(next);
    }
    if used < operands.len() {
        return Err(CallError::argument(used + 1, "is not used by the format string"));
    }
    out.push_str(rest);
    Ok(Value::string(out))
}

fn write_operand(
    call: &Call,
    verb: &Verb,
    position: usize,
    operand: &Value,
    out: &mut String,
) -> Result<(), CallError> {
    let unsuitable =
        |message| CallError::argument(position, message).detail(format!("the verb is %{}", verb.letter));
    if operand.is_null() && verb.letter != 'v' {
        return Err(unsuitable("must not be null"));
    }
    let converted = |ty, message| convert(operand, &ty).map_err(|_| unsuitable(message));
    call.reserve(verb.width as u64)?;
    match verb.letter {
        'v' => match operand.view() {
            View::String(text) if !verb.is_alternate => pad(verb, text, out),
            View::Number(number) if !verb.is_alternate => pad(verb, &numbers::shortest(number), out),
            _ => pad(verb, &json::encode(operand, call.limits())?, out),
        },
        't' => out.push_str(if converted(Type::Bool, "must be a bool")?.as_bool() == Some(true) {
            "true"
        } else {
            "false"
        }),
        's' | 'q' => {
            call.check_digits(operand)?;
            let text = converted(Type::String, "must be a string")?;
            let text = text.as_str().unwrap_or_default();
            let text =
                verb.precision.filter(|&count| count > 0).map_or(text, |count| split_after(text, count).0);
            if verb.letter == 's' {
                pad(verb, text, out);
            } else {
                pad(verb, &json::encode(&Value::string(text), call.limits())?, out);
            }
        }
        'b' | 'd' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G' => {
            let operand = converted(Type::Number, "must be a number")?;
            let number = operand.as_number().ok_or_else(|| unsuitable("must be a number"))?;
            numbers::check_length(verb, number, call.limits())?;
            if verb.is_for_floats() {
                numbers::write_float(verb, number, out);
            } else {
                numbers::write_integer(verb, number, out)
                    .ok_or_else(|| unsuitable("must be a whole number"))?;
            }
        }
        other => {
            return Err(CallError::argument(0, "has a verb that does not exist").detail(format!("%{other}")));
        }
    }
    Ok(())
}

fn pad(verb: &Verb, text: &str, out: &mut String) {
    let missing = if verb.width == 0 { 0 } else { verb.width.saturating_sub(grapheme_count(text)) };
    let padding = std::iter::repeat_n(if verb.pads_with_zeros { '0' } else { ' ' }, missing);
    if verb.aligns_left {
        out.push_str(text);
        out.extend(padding);
    } else {
        out.extend(padding);
        out.push_str(text);
    }
}
