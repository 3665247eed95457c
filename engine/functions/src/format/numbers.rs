//! The verbs that write numbers.

use std::fmt::Write;
use std::iter::repeat_n;

use nigari_model::{Limit, Limits};
use nigari_values::{Decimal, Rounding};

use super::verb::Verb;
use crate::prelude::*;

const DEFAULT_PRECISION: usize = 6;

pub(super) fn check_length(verb: &Verb, number: &Number, limits: &Limits) -> Result<(), CallError> {
    let writes_every_digit = verb.letter == 'f' || !verb.is_for_floats();
    let digits = if writes_every_digit { number.digits() } else { 0 };
    if digits.max(verb.precision.unwrap_or(0) as u64) > limits.get(Limit::NumberDigits) {
        return Err(CallError::limit(limits.exceeded(Limit::NumberDigits, "This number")));
    }
    Ok(())
}

/// `None` unless the number is whole.
pub(super) fn write_integer(verb: &Verb, number: &Number, out: &mut String) -> Option<()> {
    let (radix, prefix) = match verb.letter {
        'b' => (2, "0b"),
        'o' => (8, "0"),
        'x' => (16, "0x"),
        'X' => (16, "0X"),
        _ => (10, ""),
    };
    let mut digits = match number.to_i64() {
        Some(small) if radix == 10 => small.unsigned_abs().to_string(),
        _ if !number.is_integer() => return None,
        _ => number.to_bigint()?.magnitude().to_str_radix(radix),
    };
    if verb.letter == 'X' {
        digits.make_ascii_uppercase();
    }
    if number.is_zero() && verb.precision == Some(0) {
        return Some(());
    }
    let sign = if number.is_negative() && !number.is_zero() { "-" } else { verb.positive_sign };
    let lead = [sign, if verb.is_alternate { prefix } else { "" }].concat();
    let least_digits = match verb.precision {
        Some(precision) => precision,
        None if verb.pads_with_zeros && !verb.aligns_left => verb.width.saturating_sub(lead.len()),
        None => 0,
    };
    align(verb, &lead, least_digits, &digits, out);
    Some(())
}

pub(super) fn write_float(verb: &Verb, number: &Number, out: &mut String) {
    if number.is_infinite() {
        let positive = if verb.positive_sign == " " { " " } else { "+" };
        return align(verb, if number.is_negative() { "-" } else { positive }, 0, "Inf", out);
    }
    let places = verb.precision.unwrap_or(DEFAULT_PRECISION);
    let decimal = number.decimal(match (verb.letter, verb.precision) {
        ('f', _) => Rounding::Fraction(places),
        ('e' | 'E', _) => Rounding::Significant(places + 1),
        (_, Some(digits)) => Rounding::Significant(digits.max(1)),
        (_, None) => Rounding::Shortest,
    });
    let mut digits = match verb.letter {
        'f' => positional(&decimal, places),
        'e' | 'E' => scientific(&decimal, places),
        _ => compact(&decimal, places.max(1)),
    };
    if verb.letter.is_ascii_uppercase() {
        digits.make_ascii_uppercase();
    }
    let sign = if decimal.negative { "-" } else { verb.positive_sign };
    align(
        verb,
        sign,
        if verb.pads_with_zeros { verb.width.saturating_sub(sign.len()) } else { 0 },
        &digits,
        out,
    );
}

/// What `%g` gives.
pub(super) fn shortest(number: &Number) -> String {
    let mut text = String::new();
    write_float(&Verb { letter: 'g', ..Verb::default() }, number, &mut text);
    text
}

fn align(verb: &Verb, lead: &str, least_digits: usize, digits: &str, out: &mut String) {
    let zeros = least_digits.saturating_sub(digits.len());
    let spaces = verb.width.saturating_sub(lead.len() + zeros + digits.len());
    let (before, after) = if verb.aligns_left { (0, spaces) } else { (spaces, 0) };
    out.extend(repeat_n(' ', before).chain(lead.chars()).chain(repeat_n('0', zeros)));
    out.extend(digits.chars().chain(repeat_n(' ', after)));
}

/// No trailing zeros, and an exponent only for what is tiny or has more than `most_digits` before the point.
fn compact(decimal: &Decimal, most_digits: usize) -> String {
    let count = decimal.digits.len();
    if count > 0 && (decimal.point < -3 || decimal.point > most_digits as i64) {
        scientific(decimal, count - 1)
    } else {
        positional(decimal, usize::try_from(count as i64 - decimal.point).unwrap_or(0))
    }
}

fn positional(decimal: &Decimal, places: usize) -> String {
    let point = if decimal.digits.is_empty() { 0 } else { decimal.point };
    with_point(&decimal.digits, point, places)
}

fn scientific(decimal: &Decimal, places: usize) -> String {
    let mut text = with_point(&decimal.digits, 1, places);
    _ = write!(text, "e{:+03}", if decimal.digits.is_empty() { 0 } else { decimal.point - 1 });
    text
}

fn with_point(digits: &str, point: i64, places: usize) -> String {
    let digit = |at: i64| {
        usize::try_from(at).ok().and_then(|at| digits.as_bytes().get(at)).map_or('0', |&digit| digit.into())
    };
    let mut text: String = if point > 0 { (0..point).map(digit).collect() } else { "0".to_owned() };
    if places > 0 {
        text.push('.');
        text.extend((point..point + places as i64).map(digit));
    }
    text
}
