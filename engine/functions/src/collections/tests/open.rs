//! Values that a provider may still add to or convert.

use crate::prelude::*;
use crate::testing::{call, evaluate};

fn closed(source: &str) -> Value {
    evaluate(source).unwrap()
}

fn open(source: &str) -> Value {
    closed(source).flagged(Flags::OPEN)
}

fn shown(name: &str, arguments: &[Value]) -> String {
    call(name, arguments).unwrap().to_string()
}

#[test]
fn only_written_keys_can_be_looked_up() {
    let look = |key| shown("lookup", &[open("{ a = 1, b = null }"), Value::string(key), closed("0")]);
    assert_eq!(["a", "b", "c"].map(look), ["1", "(unknown)", "(unknown)"]);
}

#[test]
fn the_keys_of_an_open_object_are_unknown() {
    for name in ["keys", "values", "merge", "length"] {
        assert_eq!(shown(name, &[open("{ a = 1 }")]), "(unknown)", "{name}");
    }
}

#[test]
fn membership_in_an_open_sequence_is_unknown() {
    for name in ["contains", "setsubtract", "setintersection", "setproduct"] {
        assert_eq!(shown(name, &[open("[[3], [1]]"), closed("[[1]]")]), "(unknown)", "{name}");
    }
}

#[test]
fn order_and_repeats_in_an_open_sequence_are_unknown() {
    for name in ["reverse", "flatten", "concat", "distinct", "compact", "one", "length", "sum", "sort"] {
        assert_eq!(shown(name, &[open("[1, 1]")]), "(unknown)", "{name}");
    }
    for name in ["element", "index", "chunklist"] {
        assert_eq!(shown(name, &[open("[1, 2]"), closed("1")]), "(unknown)", "{name}");
    }
    assert_eq!(shown("flatten", &[Value::tuple(vec![open("[1, 2]")])]), "(unknown)");
    assert_eq!(shown("setproduct", &[open("[1, 2]"), closed("[1]")]), "(unknown)");
}

#[test]
fn open_objects_that_pass_through_stay_open() {
    let resources = Value::tuple(vec![open(r#"{ name = "a" }"#), open(r#"{ name = "b" }"#)]);
    for name in ["reverse", "flatten", "concat", "coalescelist", "coalesce", "tolist", "distinct"] {
        let result = call(name, std::slice::from_ref(&resources)).unwrap();
        assert!(
            matches!(result.elements(), Some([x, y]) if x.is_open_collection() && y.is_open_collection()),
            "{name}"
        );
    }
    let merged = call("merge", &[Value::object([("a".into(), open("{}"))]), closed("{ b = 1 }")]).unwrap();
    assert!(call("lookup", &[merged, closed(r#""a""#)]).unwrap().is_open_collection());
    for name in ["toset", "setunion"] {
        let set = call(name, std::slice::from_ref(&resources)).unwrap();
        assert!(set.may_grow() && set.elements().unwrap().iter().all(Value::is_opaque), "{name}");
    }
}
