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
fn conversion_settles_the_type_of_text_and_of_a_set_but_not_their_content() {
    let flags = |given, wanted| {
        convert(&open(given).flagged(Flags::AS_WRITTEN), &wanted).unwrap().marks().flags - Flags::AS_WRITTEN
    };
    assert_eq!(flags(r#"{"a": "x"}"#, Type::map(Type::String)), Flags::OPEN);
    assert_eq!(flags(r#"["b", "a"]"#, Type::list(Type::String)), Flags::OPEN);
    assert_eq!(flags(r#"["b", "a"]"#, Type::set(Type::String)), Flags::NONE);
    assert_eq!(flags(r#""a""#, Type::String), Flags::NONE);
    let set = convert(&open(r#"["a"]"#).flagged(Flags::AS_WRITTEN), &Type::set(Type::String)).unwrap();
    assert!(set.may_grow());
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
fn of_the_length_of_an_open_collection_only_a_lower_bound_is_known() {
    let bounds = |json| open(json).length().range().lower.map(|bound| bound.number.to_string());
    assert_eq!(
        [r#"["a", "b"]"#, r#"{"a": 1}"#, "[]"].map(bounds),
        ["1", "1", "0"].map(|it| Some(it.to_owned()))
    );
    assert!(!open(r#"["a"]"#).length().is_known());
}

#[test]
fn a_plugin_gets_marked_text_but_no_open_collection() {
    let text = value(r#""a""#).flagged(Flags::AS_WRITTEN);
    let all = Value::tuple(vec![open("[1]"), text, open("3")]);
    assert_eq!(all.settled().to_string(), r#"[(unknown), "a", 3]"#);
    assert_eq!(all.certain().to_string(), "[(unknown), (unknown), 3]");
}
