//! Binary floating point of any precision, rounded to nearest with ties to even.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, Zero};

#[derive(Clone, Debug)]
pub(super) struct Float {
    pub negative: bool,
    pub magnitude: Magnitude,
    /// In bits.
    pub precision: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Magnitude {
    Zero,
    Finite(Finite),
    Infinite,
}

/// `mantissa` times two to the `exponent`. The mantissa is odd.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Finite {
    pub mantissa: BigUint,
    pub exponent: i64,
}

impl Finite {
    /// The power of two just above the number.
    pub fn top(&self) -> i64 {
        self.exponent + self.mantissa.bits() as i64
    }

    /// The mantissa for an exponent no greater than its own.
    pub fn scaled_to(&self, exponent: i64) -> BigUint {
        &self.mantissa << (self.exponent - exponent)
    }
}

impl Float {
    /// Rounds to `precision`. Past a 32-bit exponent the result is zero or infinite.
    pub fn new(negative: bool, mut mantissa: BigUint, mut exponent: i64, precision: u32) -> Float {
        let excess = mantissa.bits().saturating_sub(precision.into());
        if excess > 0 {
            let is_tie = mantissa.trailing_zeros() == Some(excess - 1);
            let rounds_up = mantissa.bit(excess - 1) && (!is_tie || mantissa.bit(excess));
            mantissa = (mantissa >> excess) + u32::from(rounds_up);
            exponent += excess as i64;
        }
        let top = exponent + mantissa.bits() as i64;
        let magnitude = match mantissa.trailing_zeros() {
            Some(_) if top > i32::MAX.into() => Magnitude::Infinite,
            Some(zeros) if top >= i32::MIN.into() => {
                Magnitude::Finite(Finite { mantissa: mantissa >> zeros, exponent: exponent + zeros as i64 })
            }
            _ => Magnitude::Zero,
        };
        Float { negative, magnitude, precision }
    }

    pub fn with_precision(&self, precision: u32) -> Float {
        match &self.magnitude {
            Magnitude::Finite(x) => Float::new(self.negative, x.mantissa.clone(), x.exponent, precision),
            _ => Float { precision, ..self.clone() },
        }
    }

    pub fn negated(&self) -> Float {
        Float { negative: !self.negative, ..self.clone() }
    }

    /// The fewest bits that hold it exactly.
    pub fn needed_precision(&self) -> u32 {
        if let Magnitude::Finite(x) = &self.magnitude { x.mantissa.bits() as u32 } else { 0 }
    }

    pub fn add(&self, other: &Float, precision: u32) -> Option<Float> {
        use Magnitude::{Finite, Infinite, Zero};
        Some(match (&self.magnitude, &other.magnitude) {
            (Infinite, Infinite) if self.negative != other.negative => return None,
            (Zero, Zero) => Float { negative: self.negative && other.negative, magnitude: Zero, precision },
            (Infinite, _) | (_, Zero) => self.with_precision(precision),
            (_, Infinite) | (Zero, _) => other.with_precision(precision),
            (Finite(x), Finite(y)) if x.top() < y.top() => {
                sum(other.negative, y, self.negative, x, precision)
            }
            (Finite(x), Finite(y)) => sum(self.negative, x, other.negative, y, precision),
        })
    }

    pub fn mul(&self, other: &Float, precision: u32) -> Option<Float> {
        use Magnitude::{Finite, Infinite, Zero};
        let negative = self.negative != other.negative;
        Some(match (&self.magnitude, &other.magnitude) {
            (Zero, Infinite) | (Infinite, Zero) => return None,
            (Zero, _) | (_, Zero) => Float { negative, magnitude: Zero, precision },
            (Infinite, _) | (_, Infinite) => Float { negative, magnitude: Infinite, precision },
            (Finite(x), Finite(y)) => {
                Float::new(negative, &x.mantissa * &y.mantissa, x.exponent + y.exponent, precision)
            }
        })
    }

    pub fn div(&self, other: &Float, precision: u32) -> Option<Float> {
        use Magnitude::{Finite, Infinite, Zero};
        let negative = self.negative != other.negative;
        Some(match (&self.magnitude, &other.magnitude) {
            (Zero, Zero) | (Infinite, Infinite) => return None,
            (Zero, _) | (_, Infinite) => Float { negative, magnitude: Zero, precision },
            (Infinite, _) | (_, Zero) => Float { negative, magnitude: Infinite, precision },
            (Finite(x), Finite(y)) => {
                let shift = (u64::from(precision) + 2 + y.mantissa.bits()).saturating_sub(x.mantissa.bits());
                let (quotient, remainder) = (&x.mantissa << shift).div_rem(&y.mantissa);
                // One more bit records an inexact quotient, so that it is not taken for a tie.
                let mantissa = (quotient << 1u8) + u32::from(!remainder.is_zero());
                Float::new(negative, mantissa, x.exponent - y.exponent - shift as i64 - 1, precision)
            }
        })
    }

    /// The whole number next to it, toward zero or away from it. A zero result is positive.
    pub fn whole(&self, away_from_zero: bool) -> Float {
        match &self.magnitude {
            Magnitude::Zero => Float { negative: false, ..self.clone() },
            Magnitude::Finite(x) if x.exponent < 0 => {
                let whole = (&x.mantissa >> x.exponent.unsigned_abs()) + u32::from(away_from_zero);
                Float::new(self.negative && !whole.is_zero(), whole, 0, self.precision)
            }
            _ => self.clone(),
        }
    }

    /// Five to the power `exponent`, rounded at the same steps as in Go, whose parser defines literals.
    pub fn power_of_five(exponent: u64, precision: u32) -> Option<Float> {
        let exact = exponent.min(27);
        let mut power = Float::new(false, 5u64.pow(exact as u32).into(), 0, precision);
        let mut square = Float::new(false, 5u8.into(), 0, precision + 64);
        let mut rest = exponent - exact;
        while rest > 0 {
            if rest & 1 == 1 {
                power = power.mul(&square, precision)?;
            }
            square = square.mul(&square, square.precision)?;
            rest >>= 1;
        }
        Some(power)
    }

    pub fn compare(&self, other: &Float) -> Ordering {
        self.rank().cmp(&other.rank()).then_with(|| {
            let (Magnitude::Finite(x), Magnitude::Finite(y)) = (&self.magnitude, &other.magnitude) else {
                return Ordering::Equal;
            };
            let exponent = x.exponent.min(y.exponent);
            let order = x.top().cmp(&y.top()).then_with(|| x.scaled_to(exponent).cmp(&y.scaled_to(exponent)));
            if self.negative { order.reverse() } else { order }
        })
    }

    fn rank(&self) -> i8 {
        let rank = match self.magnitude {
            Magnitude::Zero => 0,
            Magnitude::Finite(_) => 1,
            Magnitude::Infinite => 2,
        };
        if self.negative { -rank } else { rank }
    }
}

fn sum(large_negative: bool, large: &Finite, small_negative: bool, small: &Finite, precision: u32) -> Float {
    // Below this a term only decides the rounding, so one bit can stand for it however far down it is.
    let negligible = large.exponent.min(large.top() - i64::from(precision)) - 3;
    let trace = Finite { mantissa: BigUint::one(), exponent: negligible - 1 };
    let small = if small.top() < negligible { &trace } else { small };
    let exponent = large.exponent.min(small.exponent);
    let (x, y) = (large.scaled_to(exponent), small.scaled_to(exponent));
    let (negative, mantissa) = match x.cmp(&y) {
        _ if large_negative == small_negative => (large_negative, x + y),
        Ordering::Greater => (large_negative, x - y),
        Ordering::Less => (small_negative, y - x),
        Ordering::Equal => (false, BigUint::ZERO),
    };
    Float::new(negative, mantissa, exponent, precision)
}
