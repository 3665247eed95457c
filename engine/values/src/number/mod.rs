//! Numbers, which carry their precision as OpenTofu's do.

mod decimal;
mod exact;
mod float;
mod parse;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

pub use decimal::{Decimal, Rounding};
use float::{Float, Magnitude};

const LITERAL_PRECISION: u32 = 512;
const COUNT_PRECISION: u32 = 64;
const DOUBLE_PRECISION: u32 = 53;

/// A binary number with its own precision. `Eq` and `Ord` compare exact values; `==` in the language is
/// [`Number::reads_as`].
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    /// Has no more bits than `precision`, so that it is written digit for digit.
    Integer {
        value: i64,
        precision: u32,
    },
    Float(Arc<Float>),
}

impl Number {
    fn of(float: Float) -> Number {
        let small = exact_i64(&float).filter(|&value| value != 0 || !float.negative);
        small
            .and_then(|value| Number::small(value, float.precision))
            .unwrap_or_else(|| Number(Repr::Float(float.into())))
    }

    fn small(value: i64, precision: u32) -> Option<Number> {
        let bits = u64::BITS - value.unsigned_abs().leading_zeros();
        (bits <= precision).then_some(Number(Repr::Integer { value, precision }))
    }

    fn float(&self) -> Cow<'_, Float> {
        match &self.0 {
            Repr::Integer { value, precision } => {
                Cow::Owned(Float::new(*value < 0, value.unsigned_abs().into(), 0, *precision))
            }
            Repr::Float(float) => Cow::Borrowed(float),
        }
    }

    fn precision(&self) -> u32 {
        match &self.0 {
            Repr::Integer { precision, .. } => *precision,
            Repr::Float(float) => float.precision,
        }
    }

    /// With a precision of 53 bits. `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Number> {
        let (negative, precision) = (value.is_sign_negative(), DOUBLE_PRECISION);
        if value.is_infinite() {
            return Some(Number::of(Float { negative, magnitude: Magnitude::Infinite, precision }));
        }
        let (mantissa, exponent, _) = num_traits::Float::integer_decode(value);
        (!value.is_nan())
            .then(|| Number::of(Float::new(negative, mantissa.into(), exponent.into(), precision)))
    }

    /// Exactly, with a precision of at least 64 bits.
    pub fn from_bigint(value: &BigInt) -> Number {
        let precision = value.bits().clamp(COUNT_PRECISION.into(), i32::MAX as u64) as u32;
        Number::of(Float::new(value.sign() == Sign::Minus, value.magnitude().clone(), 0, precision))
    }

    /// The result of machine arithmetic, where that is exact.
    fn quickly(&self, other: &Number, operation: impl Fn(i64, i64) -> Option<i64>) -> Option<Number> {
        let (Repr::Integer { value: x, .. }, Repr::Integer { value: y, .. }) = (&self.0, &other.0) else {
            return None;
        };
        Number::small(operation(*x, *y)?, self.precision().max(other.precision()))
    }

    pub fn add(&self, other: &Number) -> Option<Number> {
        self.quickly(other, i64::checked_add).or_else(|| {
            self.float().add(&other.float(), self.precision().max(other.precision())).map(Number::of)
        })
    }

    pub fn sub(&self, other: &Number) -> Option<Number> {
        self.quickly(other, i64::checked_sub).or_else(|| self.add(&other.neg()))
    }

    /// The precision grows as far as the product needs, up to that of a literal.
    pub fn mul(&self, other: &Number) -> Option<Number> {
        let product = |x: i64, y: i64| x.checked_mul(y).filter(|&product| product != 0 || (x < 0) == (y < 0));
        self.quickly(other, product).or_else(|| {
            let product = self.float().mul(&other.float(), LITERAL_PRECISION)?;
            let precision = self.precision().max(other.precision()).max(product.needed_precision());
            Some(Number::of(Float { precision, ..product }))
        })
    }

    pub fn div(&self, other: &Number) -> Option<Number> {
        let quotient = |x: i64, y: i64| (x.checked_rem(y)? == 0 && (x != 0 || y > 0)).then(|| x / y);
        self.quickly(other, quotient).or_else(|| {
            self.float().div(&other.float(), self.precision().max(other.precision())).map(Number::of)
        })
    }

    /// What is left after the rounded quotient is truncated. By zero, the number itself.
    pub fn rem(&self, other: &Number) -> Option<Number> {
        let precision = self.precision();
        if other.is_zero() {
            return Some(self.clone());
        }
        if let (Repr::Integer { value: x, .. }, Repr::Integer { value: y, .. }) = (&self.0, &other.0)
            && precision >= COUNT_PRECISION
        {
            return Number::small(x.wrapping_rem(*y), precision);
        }
        let quotient = self.div(other).filter(|quotient| !quotient.is_infinite())?;
        let times = quotient.float().whole(false).with_precision(precision);
        let multiple = other.float().mul(&times, precision)?;
        self.float().add(&multiple.negated(), precision).map(Number::of)
    }

    pub fn neg(&self) -> Number {
        match self.0 {
            Repr::Integer { value, precision } if value != 0 && value != i64::MIN => {
                Number(Repr::Integer { value: -value, precision })
            }
            _ => Number::of(self.float().negated()),
        }
    }

    pub fn abs(&self) -> Number {
        if self.is_negative() || self.is_negative_zero() { self.neg() } else { self.clone() }
    }

    pub fn floor(&self) -> Number {
        self.whole(self.is_negative())
    }

    pub fn ceil(&self) -> Number {
        self.whole(!self.is_negative())
    }

    pub fn trunc(&self) -> Number {
        self.whole(false)
    }

    fn whole(&self, away_from_zero: bool) -> Number {
        match &self.0 {
            Repr::Integer { .. } => self.clone(),
            Repr::Float(float) => Number::of(float.whole(away_from_zero)),
        }
    }

    pub fn is_integer(&self) -> bool {
        let Repr::Float(float) = &self.0 else { return true };
        match &float.magnitude {
            Magnitude::Zero => true,
            Magnitude::Finite(finite) => finite.exponent >= 0,
            Magnitude::Infinite => false,
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(&self.0, Repr::Float(float) if float.magnitude == Magnitude::Infinite)
    }

    /// Whether it is less than zero, which `-0` is not.
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Integer { value, .. } => *value < 0,
            Repr::Float(float) => float.negative && float.magnitude != Magnitude::Zero,
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Integer { value: 0, .. }) || self.is_negative_zero()
    }

    pub fn is_negative_zero(&self) -> bool {
        matches!(&self.0, Repr::Float(float) if float.magnitude == Magnitude::Zero)
    }

    /// Equality in the language: whole numbers by value, fractions by how they are written.
    pub fn reads_as(&self, other: &Number) -> bool {
        let is_fraction = |number: &Number| !number.is_integer() && !number.is_infinite();
        if self.precision() != other.precision() && is_fraction(self) && is_fraction(other) {
            self.decimal(Rounding::Shortest) == other.decimal(Rounding::Shortest)
        } else {
            self == other
        }
    }

    /// A hash that agrees with [`Number::reads_as`].
    pub(crate) fn hash_reading(&self, hasher: &mut impl Hasher) {
        match self.to_i64() {
            Some(value) => value.hash(hasher),
            None if self.is_integer() => self.float().magnitude.hash(hasher),
            None => self.decimal(Rounding::Shortest).hash(hasher),
        }
    }

    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Integer { value, .. } => Some(*value),
            Repr::Float(float) => exact_i64(float),
        }
    }

    pub fn to_usize(&self) -> Option<usize> {
        self.to_i64()?.try_into().ok()
    }

    /// The nearest double, which may be zero or infinite.
    pub fn to_f64(&self) -> f64 {
        let float = match &self.0 {
            Repr::Integer { value, .. } => return *value as f64,
            Repr::Float(float) => float,
        };
        let magnitude = match &float.magnitude {
            Magnitude::Zero => 0.0,
            Magnitude::Infinite => f64::INFINITY,
            Magnitude::Finite(finite) => match finite.top() + 1074 {
                ..0 => 0.0,
                0 => f64::from_bits(u64::from(finite.mantissa.bits() > 1)),
                // A subnormal double has fewer bits.
                bits => double(&float.with_precision(bits.min(DOUBLE_PRECISION.into()) as u32).magnitude),
            },
        };
        if float.negative { -magnitude } else { magnitude }
    }

    pub fn to_exact_f64(&self) -> Option<f64> {
        let nearest = self.to_f64();
        (Number::from_f64(nearest)? == *self).then_some(nearest)
    }

    /// The double that it travels as, to a provider or in a saved plan. A whole number never travels as one.
    pub fn to_wire_f64(&self) -> Option<f64> {
        self.to_exact_f64().filter(|_| !self.is_integer())
    }

    /// Of a whole number. It takes memory in proportion to [`Number::digits`].
    pub fn to_bigint(&self) -> Option<BigInt> {
        let float = self.float();
        match &float.magnitude {
            Magnitude::Zero => Some(BigInt::ZERO),
            Magnitude::Finite(finite) if finite.exponent >= 0 => {
                let sign = if float.negative { Sign::Minus } else { Sign::Plus };
                Some(BigInt::from_biguint(sign, finite.scaled_to(0)))
            }
            _ => None,
        }
    }
}

fn exact_i64(float: &Float) -> Option<i64> {
    match &float.magnitude {
        Magnitude::Zero => Some(0),
        Magnitude::Finite(finite) if finite.exponent >= 0 && finite.top() <= 64 => {
            let magnitude = finite.mantissa.to_i128()? << finite.exponent;
            if float.negative { -magnitude } else { magnitude }.try_into().ok()
        }
        _ => None,
    }
}

/// Of a magnitude that has no more bits than a double of its size.
fn double(magnitude: &Magnitude) -> f64 {
    let power_of_two = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    match magnitude {
        Magnitude::Finite(finite) if finite.top() <= 1024 => {
            let half = finite.exponent / 2;
            let mantissa = finite.mantissa.to_f64().unwrap_or(f64::INFINITY);
            mantissa * power_of_two(half) * power_of_two(finite.exponent - half)
        }
        Magnitude::Zero => 0.0,
        _ => f64::INFINITY,
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number(Repr::Integer { value, precision: COUNT_PRECISION })
    }
}

impl From<i32> for Number {
    fn from(value: i32) -> Number {
        i64::from(value).into()
    }
}

impl From<u64> for Number {
    fn from(value: u64) -> Number {
        i64::try_from(value).map_or_else(|_| Number::from_bigint(&value.into()), Number::from)
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Number {
        (value as u64).into()
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Integer { value: x, .. }, Repr::Integer { value: y, .. }) => x.cmp(y),
            _ => self.float().compare(&other.float()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
