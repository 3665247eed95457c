//! A number as text that loses no bit of it.

use num_bigint::BigUint;

use super::float::{Float, Magnitude};
use super::{Number, Repr};

/// Far more bits than the most digits that a number may have. Arithmetic takes memory in proportion to it.
const GREATEST_PRECISION: u32 = 1 << 20;

impl Number {
    /// Whether the two have the same value, sign and precision, and so give the same in all arithmetic.
    pub fn is_identical(&self, other: &Number) -> bool {
        self == other
            && self.precision() == other.precision()
            && self.is_negative_zero() == other.is_negative_zero()
    }

    /// Its text and its precision. A small whole number is in decimal, and any other like `-0x3p-1`.
    pub(crate) fn to_exact(&self) -> (String, u32) {
        let float = match &self.0 {
            Repr::Integer { value, precision } => return (value.to_string(), *precision),
            Repr::Float(float) => float,
        };
        let sign = if float.negative { "-" } else { "" };
        let text = match &float.magnitude {
            Magnitude::Zero => format!("{sign}0x0p0"),
            Magnitude::Finite(finite) => format!("{sign}0x{:x}p{}", finite.mantissa, finite.exponent),
            Magnitude::Infinite => format!("{sign}inf"),
        };
        (text, float.precision)
    }

    pub(crate) fn from_exact(text: &str, precision: u32) -> Option<Number> {
        if !(1..=GREATEST_PRECISION).contains(&precision) {
            return None;
        }
        let (negative, unsigned) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let Some((mantissa, exponent)) = unsigned.strip_prefix("0x").and_then(|rest| rest.split_once('p'))
        else {
            return match unsigned {
                "inf" => Some(Number::of(Float { negative, magnitude: Magnitude::Infinite, precision })),
                _ => Number::small(text.parse().ok()?, precision),
            };
        };
        let mantissa = BigUint::parse_bytes(mantissa.as_bytes(), 16)?;
        let exponent = exponent.parse::<i64>().ok().filter(|exponent| exponent.unsigned_abs() < 1 << 32)?;
        (mantissa.bits() <= precision.into())
            .then(|| Number::of(Float::new(negative, mantissa, exponent, precision)))
    }
}
