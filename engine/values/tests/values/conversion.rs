use nigari_values::{Defaults, Flags, Provenance, Type, Value, can_convert, convert, unify};
use proptest::prelude::*;

use crate::{seeded, ty, typed, value};

const LIST: &str = r#"["list", "dynamic"]"#;
const MAP: &str = r#"["map", "dynamic"]"#;

#[track_caller]
fn check(given: &str, wanted: &str, expected: &str) {
    let outcome = convert(&value(given), &ty(wanted));
    assert_eq!(outcome.map_or_else(|error| error.to_string(), |converted| typed(&converted)), expected);
}

#[test]
fn elements_find_one_type() {
    check(r#"[null, 7, "x"]"#, LIST, r#"[null, "7", "x"]: list(string)"#);
    check("[[], [7]]", LIST, "[[], [7]]: list(list(number))");
    check(r#"[{"a": 7}, {"b": "x"}]"#, LIST, r#"[{ a = "7" }, { b = "x" }]: list(map(string))"#);
    check(r#"{"a": [7], "b": null}"#, MAP, "{ a = [7], b = null }: map(tuple([number]))");
    check("[[7], null]", LIST, "the elements have no type in common");
    check("[7, true]", LIST, "the elements have no type in common");
}

#[test]
fn objects_drop_extra_attributes_and_fill_optional_ones() {
    let wanted = r#"["object", {"a": "number", "b": ["list", "bool"]}, ["b"]]"#;
    check(r#"{"a": "7", "z": 0}"#, wanted, "{ a = 7, b = null }: object({ a = number, b = list(bool) })");
    check("{}", wanted, r#"the attribute "a" is missing"#);
    check(r#"{"a": 7, "b": [true, 7]}"#, wanted, "at .b[1]: expected bool, found number");
}

#[test]
fn an_unknown_keeps_what_is_known_of_its_length() {
    let pair = Value::unknown(ty(r#"["tuple", ["string", "number"]]"#)).not_null();
    assert_eq!(typed(&convert(&pair, &ty(LIST)).unwrap()), "[(unknown), (unknown)]: list(string)");
    let range = convert(&pair, &Type::set(Type::String)).unwrap().range();
    assert_eq!((range.not_null, range.min_length, range.max_length), (true, 1, Some(2)));
}

#[test]
fn a_null_takes_no_element_type_from_another_kind_of_collection() {
    let null = Value::null(Type::map(Type::list(Type::Number)));
    let wanted = ty(r#"["object", {"a": ["set", "dynamic"], "b": ["map", "dynamic"]}, ["b"]]"#);
    assert_eq!(typed(&convert(&null, &wanted).unwrap()), "null: object({ a = set(number), b = map(any) })");
}

#[test]
fn marks_stay_on_their_elements() {
    let marked = value("7").flagged(Flags::SENSITIVE).marked(&Provenance::of(()).into());
    let list = convert(&Value::tuple(vec![marked, value(r#""x""#)]), &ty(LIST)).unwrap();
    assert_eq!(typed(&list), r#"[(sensitive), "x"]: list(string)"#);
    let has_provenance: Vec<_> = list.elements().unwrap().iter().map(Value::has_provenance).collect();
    assert_eq!((has_provenance, list.marks().is_empty()), (vec![true, false], true));
}

#[test]
fn an_error_hides_the_keys_of_a_sensitive_value() {
    let secret = value(r#"{"token": "hunter2"}"#).flagged(Flags::SENSITIVE);
    let error = convert(&Value::object([("a".into(), secret)]), &Type::map(Type::map(Type::Number)));
    assert_eq!(error.unwrap_err().to_string(), "at .a[*]: the string is not a number");
}

#[test]
fn a_value_of_the_right_type_is_shared() {
    let list = Value::list(Type::Bool, vec![Value::bool(true)]);
    for wanted in [Type::list(Type::Bool), ty(LIST), Type::Dynamic] {
        assert!(std::ptr::eq(convert(&list, &wanted).unwrap().elements().unwrap(), list.elements().unwrap()));
    }
}

#[test]
fn many_different_types_unify() {
    let objects = (0..20_000).map(|n| Type::object([(format!("key{n}").into(), Type::Number)]));
    let mut types: Vec<Type> = objects.collect();
    assert_eq!(unify(&types), Some(Type::map(Type::Number)));
    types.push(Type::String);
    assert_eq!(unify(&types), None);
}

#[test]
fn defaults_fill_what_is_missing_or_null_at_every_depth() {
    let inner = Defaults { values: vec![("port".into(), value("80"))], children: Vec::new() };
    let each = Defaults { values: vec![("web".into(), value("{}"))], children: vec![("web".into(), inner)] };
    let defaults = Defaults { values: Vec::new(), children: vec![("".into(), each)] };
    let filled = defaults.apply(&value(r#"[{}, {"web": {"port": null}}, {"web": {"port": 1}}, null]"#));
    assert_eq!(
        filled.to_string(),
        "[{ web = { port = 80 } }, { web = { port = 80 } }, { web = { port = 1 } }, null]"
    );
}

pub fn values() -> impl Strategy<Value = Value> {
    let leaves = ["null", "true", "0", "1", "2.5", r#""1""#, r#""x""#, r#""?""#, r#""?string""#];
    prop::sample::select(leaves.map(value).to_vec()).prop_recursive(3, 12, 3, |parts| {
        let entries = prop::collection::vec(("[ab]".prop_map(Into::into), parts.clone()), 0..3);
        prop_oneof![
            prop::collection::vec(parts, 0..3).prop_map(Value::tuple),
            entries.prop_map(Value::object)
        ]
    })
}

fn types() -> impl Strategy<Value = Type> {
    let leaves = prop::sample::select(vec![Type::Dynamic, Type::Dynamic, Type::String, Type::Number]);
    leaves.prop_recursive(3, 8, 2, |parts| {
        prop_oneof![
            parts.clone().prop_map(Type::list),
            parts.clone().prop_map(Type::set),
            parts.clone().prop_map(Type::map),
            parts.prop_map(|part| Type::object_with_optional([("a".into(), part, true)])),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..seeded() })]

    #[test]
    fn a_result_conforms_and_converts_to_itself(given in values(), wanted in types()) {
        if let Ok(converted) = convert(&given, &wanted) {
            prop_assert!(can_convert(&given.ty(), &wanted));
            prop_assert!(converted.ty().conforms_to(&wanted), "{}", typed(&converted));
            prop_assert_eq!(convert(&converted, &converted.ty()), Ok(converted));
        }
    }

    #[test]
    fn every_type_converts_to_the_unified_one(given in prop::collection::vec(values(), 1..4)) {
        let types: Vec<Type> = given.iter().map(Value::ty).collect();
        if let Some(shared) = unify(&types) {
            prop_assert!(types.iter().all(|ty| can_convert(ty, &shared)));
        }
    }
}
