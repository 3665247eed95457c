//! Powers and logarithms of doubles that round at the same steps as OpenTofu's do on x86-64.
//!
//! The system's `pow` and `log` differ from those in the last digit, and `floor(log(x, 10))` shows it.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// The natural logarithm, by the series in `f / (2 + f)` that fdlibm made standard.
pub(super) fn ln(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const ODD_TERMS: [f64; 4] =
        [0.147_981_986_051_165_86, 0.181_835_721_616_180_5, 0.285_714_287_436_623_9, 0.666_666_666_666_673_5];
    const EVEN_TERMS: [f64; 3] =
        [0.153_138_376_992_093_73, 0.222_221_984_321_497_84, 0.399_999_999_994_094_2];
    if x <= 0.0 || !x.is_finite() {
        return x.ln();
    }
    let (fraction, exponent) = split_normal(x);
    let (f, k) = if fraction < FRAC_1_SQRT_2 {
        (fraction * 2.0 - 1.0, exponent - 1)
    } else {
        (fraction - 1.0, exponent)
    };
    let k = f64::from(k);
    let s = f / (2.0 + f);
    let square = s * s;
    let fourth = square * square;
    let series = |terms: &[f64]| terms.iter().fold(0.0, |sum, term| term + fourth * sum);
    let rest = square * series(&ODD_TERMS) + fourth * series(&EVEN_TERMS);
    let half_square = 0.5 * f * f;
    k * LN_2_HIGH - ((half_square - (s * (half_square + rest) + k * LN_2_LOW)) - f)
}

/// By Shibata's method: a Taylor series on a sixteenth of the reduced argument, then four doublings.
fn exp(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_559_663;
    const LN_2_LOW: f64 = 2.823_529_056_303_157_7e-13;
    const FACTORIALS: [f64; 8] = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let k = (x * LOG2_E).round_ties_even();
    let small = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x)) / 16.0;
    let less_one =
        small * FACTORIALS.iter().fold(0.0, |sum: f64, factorial| sum.mul_add(small, factorial.recip()));
    let less_one = (0..3).fold(less_one, |less_one, _| less_one * (less_one + 2.0));
    scale(less_one.mul_add(less_one + 2.0, 1.0), k as i32)
}

/// Repeated squaring for the whole part of the power, and `exp` for the rest.
pub(super) fn pow(base: f64, power: f64) -> f64 {
    if base == 0.0 || !base.is_finite() || power == 0.0 || power.abs() >= 2f64.powi(63) {
        return base.powf(power);
    }
    if power.abs() == 0.5 {
        return if power > 0.0 { base.sqrt() } else { base.sqrt().recip() };
    }
    let (mut whole, mut rest) = (power.abs() as u64, power.abs().fract());
    if rest > 0.5 {
        (whole, rest) = (whole + 1, rest - 1.0);
    }
    let (mut product, mut exponent) = (if rest == 0.0 { 1.0 } else { exp(rest * ln(base)) }, 0);
    let (mut square, mut square_exponent) = split(base);
    while whole > 0 {
        if square_exponent.abs() > 1 << 12 {
            exponent += square_exponent;
            break;
        }
        if whole & 1 == 1 {
            (product, exponent) = (product * square, exponent + square_exponent);
        }
        let (fraction, carry) = split(square * square);
        (square, square_exponent) = (fraction, 2 * square_exponent + carry);
        whole >>= 1;
    }
    if power < 0.0 { scale(product.recip(), -exponent) } else { scale(product, exponent) }
}

/// A fraction from a half up to one, and the power of two that scales it.
fn split(x: f64) -> (f64, i32) {
    let lift = if x.is_subnormal() { 64 } else { 0 };
    let (fraction, exponent) = split_normal(x * 2f64.powi(lift));
    (fraction, exponent - lift)
}

/// Takes a subnormal for a normal number, as OpenTofu's logarithm does.
fn split_normal(x: f64) -> (f64, i32) {
    const EXPONENT: u64 = 0x7ff << 52;
    let fraction = f64::from_bits(x.to_bits() & !EXPONENT | 0.5f64.to_bits());
    (fraction, ((x.to_bits() & EXPONENT) >> 52) as i32 - 1022)
}

/// `x` times two to the `exponent`, rounded once.
fn scale(x: f64, exponent: i32) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return x;
    }
    let (fraction, own) = split(x);
    let exponent = (exponent + own).clamp(-2000, 2000);
    fraction * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
