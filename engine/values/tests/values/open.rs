use nigari_values::{Defaults, Flags, Type, Value, convert};

use crate::{ty, typed, value};

fn open(json: &str) -> Value {
    value(json).flagged(Flags::OPEN)
}

#[test]
fn what_was_not_written_converts_to_an_unknown() {
    let wanted = ty(r#"["object", {"id": "string", "name": "string", "size": "number"}, ["size"]]"#);
    let defaults = Defaults { values: vec![("size".into(), value("1"))], children: Vec::new() };
    let closed = convert(&defaults.apply(&open(r#"{"name": 7, "size": null}"#)), &wanted).unwrap();
    assert_eq!(closed.to_string(), r#"{ id = (unknown), name = "7", size = (unknown) }"#);
    assert!(!closed.deep_flags().has(Flags::OPEN));
}

#[test]
fn maps_and_lists_stay_open_and_sets_close() {
    let stays_open = |given, wanted| convert(&open(given), &wanted).unwrap().deep_flags().has(Flags::OPEN);
    assert!(stays_open(r#"{"a": "x"}"#, Type::map(Type::String)));
    assert!(stays_open(r#"["b", "a"]"#, Type::list(Type::String)));
    assert!(!stays_open(r#"["b", "a"]"#, Type::set(Type::String)));
    assert!(!stays_open(r#""a""#, Type::String));
}

#[test]
fn open_objects_are_never_taken_for_repeats() {
    let set = convert(&Value::tuple(vec![open("{}"), open("{}")]), &Type::set(Type::Dynamic)).unwrap();
    assert_eq!((set.elements().unwrap().len(), set.length().is_known()), (2, false));
}

#[test]
fn a_neighbour_of_an_open_object_does_not_make_conversion_fail() {
    let list = convert(&Value::tuple(vec![open("{}"), value(r#"{"id": 1}"#)]), &Type::list(Type::Dynamic));
    assert_eq!(typed(&list.unwrap()), "[{}, { id = 1 }]: list(any)");
}

#[test]
fn equality_is_unknown_where_a_provider_could_change_it() {
    let verdicts =
        ["1", r#""1""#, r#""01""#, "2", r#""2""#, "null"].map(|other| open("1").equality(&value(other)));
    assert_eq!(verdicts, [Some(true), None, None, Some(false), Some(false), Some(false)]);
    assert_eq!(["[]", "null"].map(|other| open("[]").equality(&value(other))), [None, Some(false)]);
    assert_eq!(Value::tuple(vec![open("1")]).equality(&value(r#"["1"]"#)), None);
    assert_eq!(Value::tuple(vec![open("{}")]).equality(&Value::tuple(vec![open("{}")])), None);
}

#[test]
fn a_length_is_known_if_no_elements_could_merge() {
    let lengths = [r#"["a", "b"]"#, r#"[1, "1"]"#, r#"[{"n": 1}, {"n": 2}]"#, r#"["a", "?"]"#, r#"{"a": 1}"#];
    assert_eq!(lengths.map(|json| open(json).length().is_known()), [true, false, true, false, false]);
}

#[test]
fn settling_keeps_only_what_is_certain() {
    let all = Value::tuple(vec![open("[1, 2]"), open("[[1]]"), open("[{}]"), open("3")]).settled();
    assert_eq!(all.to_string(), "[(unknown), [[1]], [(unknown)], 3]");
    assert!(!all.deep_flags().has(Flags::OPEN));
}
