//! Functions on numbers.

mod transcendental;

use nigari_model::Limit;

use crate::prelude::*;

const NUMBER: Returns = Returns::Fixed(Ty::Number);

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("abs", &[number("num").dynamic()], NUMBER, abs).not_null(),
    Function::new("ceil", &[number("num").dynamic()], NUMBER, ceil).not_null(),
    Function::new("floor", &[number("num").dynamic()], NUMBER, floor).not_null(),
    Function::new("log", &[number("num"), number("base")], NUMBER, log).not_null(),
    Function::new("max", &[], NUMBER, max).variadic(number("numbers")).not_null(),
    Function::new("min", &[], NUMBER, min).variadic(number("numbers")).not_null(),
    Function::new("parseint", &[any("number"), number("base")], Returns::Computed(parseint_type), parseint)
        .not_null(),
    Function::new("pow", &[number("num"), number("power")], NUMBER, pow).not_null(),
    Function::new("signum", &[number("num")], NUMBER, signum).not_null(),
    Function::new("sum", &[any("list")], NUMBER, sum).not_null().that(Use::Picks),
];

fn abs(call: &Call) -> Outcome {
    Ok(Value::number(call.number(0).abs()))
}

fn ceil(call: &Call) -> Outcome {
    Ok(Value::number(call.number(0).ceil()))
}

fn floor(call: &Call) -> Outcome {
    Ok(Value::number(call.number(0).floor()))
}

fn signum(call: &Call) -> Outcome {
    Ok(Value::number(call.integer(0)?.signum()))
}

fn max(call: &Call) -> Outcome {
    extreme(call, |best, next| if next > best { next } else { best })
}

fn min(call: &Call) -> Outcome {
    extreme(call, |best, next| if next < best { next } else { best })
}

/// The first of equal numbers wins, which shows in the precision of the result.
fn extreme(call: &Call, better: for<'a> fn(&'a Number, &'a Number) -> &'a Number) -> Outcome {
    let best = call.arguments.iter().filter_map(Value::as_number).reduce(better);
    best.cloned().map(Value::number).ok_or_else(|| CallError::general("it needs at least one number"))
}

fn log(call: &Call) -> Outcome {
    real(transcendental::ln(double(call, 0)?) / transcendental::ln(double(call, 1)?))
}

fn pow(call: &Call) -> Outcome {
    real(transcendental::pow(double(call, 0)?, double(call, 1)?))
}

fn double(call: &Call, position: usize) -> Result<f64, CallError> {
    let number = call.number(position);
    Some(number.to_f64())
        .filter(|double| double.is_finite() || number.is_infinite())
        .ok_or_else(|| CallError::argument(position, "is too large for double precision"))
}

fn real(result: f64) -> Outcome {
    Number::from_f64(result)
        .map(Value::number)
        .ok_or_else(|| CallError::general("the result is not a real number"))
}

fn parseint_type(call: &Call) -> Result<Type, CallError> {
    match call[0].ty() {
        Type::String => Ok(Type::Number),
        _ => Err(CallError::argument(0, "must be a string")),
    }
}

fn parseint(call: &Call) -> Outcome {
    parseint_type(call)?;
    let base @ 2..=62 = call.integer(1)? else {
        return Err(CallError::argument(1, "must be from 2 to 62"));
    };
    let text = call.string(0);
    let digits = text.trim_start_matches(['+', '-', '0']).len() as f64 * (base as f64).log10();
    if digits > call.limits().get(Limit::NumberDigits) as f64 {
        return Err(CallError::limit(call.limits().exceeded(Limit::NumberDigits, "This number")));
    }
    Number::parse_whole(text, base as u8).map(Value::number).ok_or_else(|| {
        CallError::argument(0, "is not a whole number in that base").detail(call[0].describe())
    })
}

fn sum(call: &Call) -> Outcome {
    let list = &call[0];
    let Some(terms @ [_, ..]) = list.as_sequence() else {
        return Err(CallError::argument(0, "must be a list, set or tuple with at least one element"));
    };
    if !list.is_wholly_known() {
        return Ok(Value::unknown(Type::Number));
    }
    let mut total: Option<Number> = None;
    for term in terms {
        let term = match nigari_values::convert(term, &Type::Number) {
            Ok(term) if !term.is_known() => return Ok(Value::unknown(Type::Number)),
            term => term.ok().and_then(|term| term.as_number().cloned()),
        };
        let term = term.ok_or_else(|| CallError::argument(0, "must hold only numbers"))?;
        let sum = total.map_or(Some(term.clone()), |total| total.add(&term));
        total = Some(sum.ok_or_else(|| CallError::general("opposite infinities have no sum"))?);
    }
    Ok(total.map_or(Value::NULL, Value::number))
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn rounding_and_signs() {
        check(&[
            ("[abs(-2.5), ceil(-2.5), floor(-2.5), signum(-7)]", "[2.5, -2, -3, -1]"),
            ("tostring(abs(-0))", r#""0""#),
            ("ceil(1e-900)", "1"),
            ("signum(1e30)", "error"),
            ("tostring(min(-0, 0))", r#""-0""#),
            ("max()", "error"),
        ]);
    }

    #[test]
    fn powers_and_logarithms_have_the_last_digit_that_opentofu_gives() {
        check(&[
            ("tostring(pow(7, -3.3))", r#""0.001626209403216461""#),
            ("tostring(pow(10, 2.5))", r#""316.22776601683796""#),
            ("tostring(pow(1.0000001, 100000))", r#""1.0100501665844765""#),
            ("tostring(pow(2, 64))", r#""18446744073709550000""#),
            ("tostring(log(21, 3))", r#""2.771243749161423""#),
            ("tostring(pow(-2, 1e19))", r#""+Inf""#),
            ("pow(2, -1080)", "0"),
            ("pow(-8, 0.3)", "error"),
            ("log(1, 1)", "error"),
            ("pow(1e400, 1)", "error"),
        ]);
    }

    #[test]
    fn whole_numbers_are_read_in_any_base() {
        check(&[
            (r#"[parseint("+Z", 36), parseint("-Z", 62), parseint("00", 2)]"#, "[35, -61, 0]"),
            (r#"parseint("2", 2)"#, "error"),
            (r#"parseint("-", 10)"#, "error"),
            (r#"parseint("1", 63)"#, "error"),
            ("parseint(unknown.number, 10)", "error"),
            (&format!(r#"parseint("{}", 10)"#, "9".repeat(20_000)), "limit"),
        ]);
    }

    #[test]
    fn a_sum_waits_for_every_term() {
        check(&[
            (r#"sum(["5", 0.5])"#, "5.5"),
            (r#"sum([unknown.string, "x"])"#, "unknown.number"),
            ("sum([1, null])", "error"),
            (r#"sum(["inf", "-inf"])"#, "error"),
        ]);
    }
}
