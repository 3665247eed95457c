use nigari_values::{Number, Rounding, Value};
use proptest::prelude::*;

use crate::{literal, seeded};

fn double(value: f64) -> Number {
    Number::from_f64(value).unwrap()
}

fn text(number: Option<Number>) -> String {
    number.map_or("none".to_owned(), |number| number.to_string())
}

#[test]
fn parsing_accepts_what_tonumber_does() {
    let accepted = [("+5", "5"), ("-0", "-0"), (".5", "0.5"), ("5.", "5"), ("1p3", "8"), ("-inf", "-Inf")];
    for (written, read) in accepted {
        assert_eq!(literal(written).to_string(), read);
    }
    for written in ["", ".", "e1", "1e", "+-1", " 1", "1_0", "0x1", "INF", "NaN", "1e99999999999"] {
        assert_eq!(Number::parse(written), None, "{written}");
    }
}

#[test]
fn a_result_has_the_precision_of_its_more_precise_operand() {
    assert_eq!(text(Number::from(5).div(&Number::from(3))), "1.6666666666666666666");
    assert_eq!(text(double(5.0).div(&double(3.0))), "1.6666666666666667");
    assert_eq!(text(Number::from(5).div(&literal("3"))).len(), 156);
    assert_eq!(text(double(2f64.powi(53)).add(&double(1.0))), "9007199254740992");
}

#[test]
fn a_product_grows_to_the_precision_that_it_needs() {
    let largest = Number::from(i64::MAX);
    assert_eq!(text(largest.mul(&largest)), (i128::from(i64::MAX).pow(2)).to_string());
}

#[test]
fn zero_keeps_its_sign_and_infinities_have_no_difference() {
    let [zero, one, infinity] = ["0", "1", "inf"].map(literal);
    assert_eq!(text(zero.mul(&one.neg())), "-0");
    assert_eq!(text(zero.div(&one.neg())), "-0");
    assert_eq!(text(one.sub(&one)), "0");
    assert_eq!(text(one.div(&zero.neg())), "-Inf");
    assert_eq!(literal("-0.5").ceil().to_string(), "0");
    assert_eq!([zero.div(&zero), infinity.sub(&infinity), zero.mul(&infinity)], [None, None, None]);
}

#[test]
fn enormous_exponents_are_never_written_out() {
    let [huge, tiny] = ["1e600000000", "2.5e-600000000"].map(literal);
    assert_eq!(huge.add(&tiny), Some(huge.clone()));
    assert_eq!((huge.abbreviated(), tiny.abbreviated()), ("1e+600000000".into(), "2.5e-600000000".into()));
    assert_eq!(huge.decimal(Rounding::Shortest).digits, "1");
    assert_eq!(tiny.decimal(Rounding::Fraction(3)).to_string(), "0");
    assert_eq!((huge.digits(), huge.to_i64(), tiny.ceil()), (600_000_001, None, literal("1")));
    assert!(literal("1e999999999").is_infinite() && literal("1e-999999999").is_zero());
}

#[test]
fn a_long_number_counts_towards_the_size_of_a_value() {
    let sizes = ["7", "0.1", "1e100000"].map(|text| Value::number(literal(text)).size());
    assert!(sizes[0] == sizes[1] && sizes[2] > 99_000, "{sizes:?}");
}

#[test]
fn fractions_are_equal_when_they_are_written_alike() {
    assert!(double(0.1).reads_as(&literal("0.1")) && double(0.1) > literal("0.1"));
    assert!(!double(1e23).reads_as(&literal("1e23")));
}

fn finite_doubles() -> impl Strategy<Value = f64> {
    any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |value| value.is_finite())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_printed_reads_back(x in any::<i64>(), y in 1..i64::MAX, exponent in -900..900) {
        let number = literal(&format!("{x}e{exponent}")).div(&y.into()).unwrap();
        prop_assert_eq!(literal(&number.to_string()), number);
    }

    #[test]
    fn a_short_literal_prints_as_written(digits in "[1-9]{1,40}", exponent in -20_000..20_000i64) {
        let decimal = literal(&format!("0.{digits}e{exponent}")).decimal(Rounding::Shortest);
        prop_assert_eq!((decimal.digits, decimal.point), (digits, exponent));
    }

    #[test]
    fn a_double_survives_the_round_trip(x in finite_doubles()) {
        prop_assert_eq!(double(x).to_exact_f64(), Some(x));
        prop_assert_eq!(literal(&format!("{x:e}")).to_f64(), x);
    }

    #[test]
    fn rounding_at_53_bits_is_the_hardware_s(x in -1e18..1e18, y in -1e3..1e3, scale in -80..80) {
        let y = y * 2f64.powi(scale);
        prop_assert_eq!(double(x).add(&double(y)), Some(double(x + y)));
        prop_assert_eq!(double(x).div(&double(y)), Some(double(x / y)));
        prop_assert_eq!(double(x).mul(&double(y)).unwrap().to_f64(), x * y);
        prop_assert_eq!([double(y).floor(), double(y).ceil()], [double(y.floor()), double(y.ceil())]);
        prop_assert_eq!(double(x).partial_cmp(&double(y)), x.partial_cmp(&y));
    }

    #[test]
    fn fixed_point_agrees_with_the_standard_library(x in -4000..4000, places in 0..4usize) {
        let x = f64::from(x) / 16.0;
        let rounded = double(x).decimal(Rounding::Fraction(places));
        prop_assert_eq!(literal(&rounded.to_string()), literal(&format!("{x:.places$}")));
    }

    #[test]
    fn whole_numbers_are_exact_past_64_bits(x in any::<i64>(), y in 1..i64::MAX) {
        let (a, b) = (literal(&x.to_string()), literal(&y.to_string()));
        let (x, y) = (i128::from(x), i128::from(y));
        prop_assert_eq!(text(a.sub(&b)), (x - y).to_string());
        prop_assert_eq!(text(a.mul(&a).unwrap().rem(&b)), (x * x % y).to_string());
    }
}
