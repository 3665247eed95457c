use nigari_values::{Flags, Type, Value, convert};
use proptest::prelude::*;

use crate::{seeded, value};

fn set(elements: &Value) -> Value {
    convert(elements, &Type::set(Type::Dynamic)).unwrap()
}

#[test]
fn unknowns_are_all_kept_and_come_before_the_null() {
    let mixed = set(&value(r#"[null, "?string", "b", "?string", "a", "b", null]"#));
    assert_eq!(mixed.to_string(), r#"["a", "b", (unknown), (unknown), null]"#);
    assert!(!mixed.length().is_known());
}

#[test]
fn numbers_go_by_value_but_collections_by_their_text() {
    assert_eq!(set(&value("[30, 4, 200]")).to_string(), "[4, 30, 200]");
    assert_eq!(set(&value("[[30], [4], [200]]")).to_string(), "[[200], [30], [4]]");
}

#[test]
fn elements_that_agree_to_ten_digits_stay_as_written() {
    let tied = set(&value("[[100000000002], [100000000001], [100000000002]]"));
    assert_eq!(tied.to_string(), "[[100000000002], [100000000001]]");
    assert_eq!(tied.equality(&set(&value("[[100000000001], [100000000002]]"))), Some(true));
}

#[test]
fn marks_move_to_the_set() {
    let secret = set(&Value::tuple(vec![Value::tuple(vec![value("1").flagged(Flags::SENSITIVE)])]));
    assert!(secret.has(Flags::SENSITIVE));
    assert_eq!(secret.unflagged(Flags::SENSITIVE).to_string(), "[[1]]");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_set_is_its_distinct_elements_in_any_order(pairs in prop::collection::vec((0..12, "[a-c\"]{0,2}"), 0..30)) {
        let pair = |(number, text): &(i32, String)| Value::tuple(vec![Value::number(*number), Value::string(text)]);
        let forward = set(&Value::tuple(pairs.iter().map(pair).collect()));
        let backward = set(&Value::tuple(pairs.iter().rev().chain(&pairs).map(pair).collect()));
        prop_assert_eq!(forward.elements(), backward.elements());
        prop_assert_eq!(forward.length(), Value::number(std::collections::BTreeSet::from_iter(&pairs).len()));
    }
}
