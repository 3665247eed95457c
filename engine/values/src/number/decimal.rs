//! Writing a number in decimal.

use std::f64::consts::LOG10_2;
use std::fmt::{self, Write};

use num_bigint::BigUint;
use num_traits::Pow;

use super::float::{Finite, Float, Magnitude};
use super::{Number, Repr};

/// Which digits of a number to keep. Ties round to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// The fewest that read back as the same number at its precision.
    Shortest,
    /// At most this many.
    Significant(usize),
    /// At most this many after the point. It takes time in proportion to [`Number::digits`].
    Fraction(usize),
}

/// The number `0.digits` times ten to the `point`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    pub negative: bool,
    /// No zero leads or trails, so zero has no digits. Neither has an infinity.
    pub digits: String,
    pub point: i64,
}

impl Number {
    /// A number with more digits than this does not convert to a string.
    pub(crate) const MOST_DIGITS: u64 = 10_000_000;

    pub fn decimal(&self, rounding: Rounding) -> Decimal {
        let float = self.float();
        let Magnitude::Finite(finite) = &float.magnitude else {
            return Decimal { negative: float.negative, ..Decimal::default() };
        };
        let unsigned = match (rounding, &self.0) {
            (Rounding::Shortest, Repr::Integer { value, .. }) => {
                Decimal::new(value.unsigned_abs().to_string(), 0)
            }
            (Rounding::Shortest, _) => shortest(finite, float.precision),
            (Rounding::Significant(count), _) => {
                let count = count.min(i32::MAX as usize) as i64;
                Decimal::leading(&finite.mantissa, finite.exponent, count).rounded(count)
            }
            (Rounding::Fraction(count), _) => {
                let count = count.min(i32::MAX as usize) as i64;
                let whole_digits = (finite.top() as f64 * LOG10_2) as i64 + 2;
                let all = Decimal::leading(&finite.mantissa, finite.exponent, (whole_digits + count).max(0));
                let kept = all.point + count;
                all.rounded(kept)
            }
        };
        Decimal { negative: float.negative, ..unsigned }
    }

    /// About how many digits `Display` would write. O(1).
    pub fn digits(&self) -> u64 {
        let decimal_digits = |bits: i64| (bits as f64 * LOG10_2) as u64 + 1;
        match &self.0 {
            Repr::Integer { value, .. } => {
                value.unsigned_abs().checked_ilog10().map_or(1, |log| u64::from(log) + 1)
            }
            Repr::Float(float) => match &float.magnitude {
                Magnitude::Finite(x) => decimal_digits(x.top().max(0) - x.exponent.min(0)),
                _ => 1,
            },
        }
    }

    /// What it adds to a value's size, so that many long numbers cannot turn into unbounded text.
    pub(crate) fn text_size(&self) -> u64 {
        const USUAL_DIGITS: u64 = 200;
        let is_short = matches!(self.0, Repr::Integer { .. });
        if is_short { 0 } else { self.digits().min(Number::MOST_DIGITS).saturating_sub(USUAL_DIGITS) }
    }

    /// At most ten significant digits, with an exponent if it is large or small. Always short.
    pub fn abbreviated(&self) -> String {
        if self.is_infinite() || self.to_i64().is_some_and(|value| value.unsigned_abs() < 10_000_000_000) {
            return self.to_string();
        }
        let decimal = self.decimal(Rounding::Significant(10));
        let exponent = decimal.point - 1;
        if (-4..10).contains(&exponent) {
            decimal.to_string()
        } else {
            format!("{}e{exponent:+03}", Decimal { point: 1, ..decimal })
        }
    }
}

impl Decimal {
    /// `whole` times ten to the `scale`.
    fn new(mut whole: String, scale: i64) -> Decimal {
        let point = whole.len() as i64 + scale;
        whole.truncate(whole.trim_end_matches('0').len());
        Decimal { negative: false, point: if whole.is_empty() { 0 } else { point }, digits: whole }
    }

    /// The digits of `mantissa` times two to the `exponent`, exact well past the first `wanted`.
    fn leading(mantissa: &BigUint, exponent: i64, wanted: i64) -> Decimal {
        let precision = (wanted.saturating_mul(4) + 256).max(mantissa.bits() as i64);
        if exponent.abs() > 4 * precision
            && let Some(approximate) = Decimal::approximate(mantissa, exponent, precision)
        {
            return approximate;
        }
        if exponent >= 0 {
            return Decimal::new((mantissa << exponent).to_string(), 0);
        }
        let fives = BigUint::from(5u8).pow(exponent.unsigned_abs());
        Decimal::new((mantissa * fives).to_string(), exponent)
    }

    /// Divides by a power of ten first, so that the time does not depend on the exponent.
    fn approximate(mantissa: &BigUint, exponent: i64, precision: i64) -> Option<Decimal> {
        let tens = ((exponent + mantissa.bits() as i64 - precision) as f64 * LOG10_2) as i64;
        let precision = u32::try_from(precision + 64).ok()?;
        let fives = Float::power_of_five(tens.unsigned_abs(), precision)?;
        let exact = Float::new(false, mantissa.clone(), exponent - tens, precision);
        let scaled = if tens < 0 { exact.mul(&fives, precision) } else { exact.div(&fives, precision) }?;
        let Magnitude::Finite(whole) = scaled.whole(false).magnitude else { return None };
        // The last digit says that more follow.
        Some(Decimal::new(format!("{}1", whole.scaled_to(0)), tens - 1))
    }

    fn digit(&self, at: usize) -> u8 {
        self.digits.as_bytes().get(at).copied().unwrap_or(b'0')
    }

    fn rounded(self, kept: i64) -> Decimal {
        let Ok(kept) = usize::try_from(kept) else { return Decimal::default() };
        if kept >= self.digits.len() {
            return self;
        }
        let is_tie = self.digit(kept) == b'5' && kept + 1 == self.digits.len();
        let is_odd = kept > 0 && self.digit(kept - 1) % 2 == 1;
        if self.digit(kept) >= b'5' && (!is_tie || is_odd) { self.raised(kept) } else { self.cut(kept) }
    }

    fn cut(mut self, kept: usize) -> Decimal {
        self.digits.truncate(kept);
        let scale = self.point - self.digits.len() as i64;
        Decimal::new(self.digits, scale)
    }

    fn raised(mut self, kept: usize) -> Decimal {
        if kept >= self.digits.len() {
            return self;
        }
        self.digits.truncate(self.digits[..kept].trim_end_matches('9').len());
        let last = self.digits.pop();
        self.digits.push(last.map_or('1', |last| char::from(last as u8 + 1)));
        self.point += i64::from(last.is_none());
        self
    }
}

/// Stops at the first digit that tells the number from the midpoints on either side of it.
fn shortest(finite: &Finite, precision: u32) -> Decimal {
    let exponent = finite.top() - i64::from(precision) - 1;
    let halves = finite.scaled_to(exponent);
    let midpoints_read_back = !halves.bit(1);
    let expand = |halves: &BigUint| Decimal::leading(halves, exponent, i64::from(precision) / 3 + 4);
    let (lower, exact, upper) = (expand(&(&halves - 1u8)), expand(&halves), expand(&(&halves + 1u8)));
    for kept in 1..=exact.digits.len() {
        let [low, own, high] = [&lower, &exact, &upper].map(|decimal| decimal.digit(kept - 1));
        let can_cut = low != own || (midpoints_read_back && kept == lower.digits.len());
        let can_raise = own != high && (midpoints_read_back || own + 1 < high || kept < upper.digits.len());
        match (can_cut, can_raise) {
            (true, true) => return exact.rounded(kept as i64),
            (true, false) => return exact.cut(kept),
            (false, true) => return exact.raised(kept),
            (false, false) => {}
        }
    }
    exact
}

/// Without an exponent.
impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zeros =
            |out: &mut fmt::Formatter<'_>, count: i64| (0..count).try_for_each(|_| out.write_char('0'));
        let (whole, fraction) = self.digits.split_at(self.point.clamp(0, self.digits.len() as i64) as usize);
        out.write_str(if self.negative { "-" } else { "" })?;
        out.write_str(if whole.is_empty() { "0" } else { whole })?;
        zeros(out, self.point - self.digits.len() as i64)?;
        if !fraction.is_empty() {
            out.write_char('.')?;
            zeros(out, -self.point)?;
        }
        out.write_str(fraction)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Integer { value, .. } => write!(out, "{value}"),
            _ if self.is_infinite() => out.write_str(if self.is_negative() { "-Inf" } else { "+Inf" }),
            _ => write!(out, "{}", self.decimal(Rounding::Shortest)),
        }
    }
}

/// As `Display`, unless that would be very long.
impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.digits() > 1000 { out.write_str(&self.abbreviated()) } else { write!(out, "{self}") }
    }
}
