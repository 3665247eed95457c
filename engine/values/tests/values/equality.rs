use nigari_values::{Bound, Comparison, Refinement, Type, Value, safe_prefix};
use proptest::prelude::*;

use crate::{seeded, value};

fn between(lower: i32, upper: i32) -> Value {
    let (lower, upper) = (Some(Bound::inclusive(lower)), Some(Bound::inclusive(upper)));
    Value::unknown(Type::Number).refined(Refinement { lower, upper, ..Refinement::NOT_NULL })
}

#[test]
fn an_unknown_differs_from_what_it_cannot_become() {
    let prefixed =
        value(r#""?string""#).refined(Refinement { prefix: Some("id-".into()), ..Refinement::NOT_NULL });
    let verdicts = [r#""id-1""#, r#""name""#, "null", "1"].map(|other| prefixed.equality(&value(other)));
    assert_eq!(verdicts, [None, Some(false), Some(false), Some(false)]);
    assert_eq!(value(r#""?string""#).equality(&Value::NULL), None);
}

#[test]
fn a_sequence_is_compared_up_to_its_first_unknown() {
    assert_eq!(value(r#"[0, "?bool"]"#).equality(&value("[1, true]")), Some(false));
    assert_eq!(value(r#"["?bool", 0]"#).equality(&value("[true, 1]")), None);
}

#[test]
fn bounds_decide_a_comparison_only_when_they_do_not_touch() {
    let at_least =
        |number: i32| between(2, 4).compare(&Value::number(number), Comparison::GreaterOrEqual).as_bool();
    assert_eq!([1, 2, 4, 5].map(at_least), [Some(true), None, None, Some(false)]);
    assert_eq!(between(3, 3), value("3"));
}

#[test]
fn a_prefix_loses_what_could_combine_with_the_next_character() {
    assert_eq!(["", "cafe", "db-", "a\r", "né"].map(safe_prefix), ["", "caf", "db-", "a", "n"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn equality_is_symmetric_and_decided_for_known_values(
        x in crate::conversion::values(),
        y in crate::conversion::values(),
    ) {
        prop_assert_eq!(x.equality(&y), y.equality(&x));
        prop_assert_eq!(x.equality(&x), x.is_wholly_known().then_some(true));
    }
}
