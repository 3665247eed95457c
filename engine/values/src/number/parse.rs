//! Reading a number from text.

use num_bigint::{BigInt, BigUint, Sign};

use super::float::{Float, Magnitude};
use super::{LITERAL_PRECISION, Number, Repr};

/// Digits past these are far below the precision, and reading them all would be quadratic.
const MOST_DIGITS: usize = 4096;

impl Number {
    /// Reads a whole number exactly. Up to base 36 a letter's case is free; above it capitals come last.
    pub fn parse_whole(text: &str, base: u8) -> Option<Number> {
        let digit = |character: u8| match character {
            b'0'..=b'9' => Some(character - b'0'),
            b'a'..=b'z' => Some(character - b'a' + 10),
            b'A'..=b'Z' => Some(character - b'A' + if base > 36 { 36 } else { 10 }),
            _ => None,
        };
        let digits: Vec<u8> =
            text.strip_prefix(['+', '-']).unwrap_or(text).bytes().map(digit).collect::<Option<_>>()?;
        if digits.is_empty() || base < 2 {
            return None;
        }
        let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
        BigInt::from_radix_be(sign, &digits, base.into()).as_ref().map(Number::from_bigint)
    }

    /// Reads a literal, or what `tonumber` accepts, to 512 bits.
    pub fn parse(text: &str) -> Option<Number> {
        let precision = LITERAL_PRECISION;
        let negative = text.starts_with('-');
        if let Ok(value) = text.parse::<i64>()
            && (value != 0 || !negative)
        {
            return Some(Number(Repr::Integer { value, precision }));
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if matches!(unsigned, "inf" | "Inf") {
            return Some(Number::of(Float { negative, magnitude: Magnitude::Infinite, precision }));
        }
        let (significand, power) = match unsigned.split_once(['e', 'E', 'p', 'P']) {
            Some((significand, power)) => (significand, power.parse::<i64>().ok()?),
            None => (unsigned, 0),
        };
        let (mantissa, scale) = read_significand(significand)?;
        if mantissa == BigUint::ZERO {
            return Some(Number::of(Float { negative, magnitude: Magnitude::Zero, precision }));
        }
        let twos = scale.checked_add(power)?;
        let fives = if unsigned.contains(['p', 'P']) { scale } else { twos };
        i32::try_from(twos.checked_add(mantissa.bits() as i64)?).ok()?;
        let exact = Float::new(negative, mantissa, twos, u32::MAX);
        let factor = Float::power_of_five(fives.unsigned_abs(), precision + 64)?;
        if fives < 0 { exact.div(&factor, precision) } else { exact.mul(&factor, precision) }.map(Number::of)
    }
}

/// The digits as a whole number, and the power of ten that scales it.
fn read_significand(text: &str) -> Option<(BigUint, i64)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let all = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !all.clone().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let mut digits: Vec<u8> = all.map(|digit| digit - b'0').skip_while(|&digit| digit == 0).collect();
    let dropped = digits.len().saturating_sub(MOST_DIGITS);
    if dropped > 0 && digits.drain(MOST_DIGITS..).any(|digit| digit != 0) {
        digits[MOST_DIGITS - 1] |= 1;
    }
    Some((BigUint::from_radix_be(&digits, 10)?, dropped as i64 - fraction.len() as i64))
}
