//! Which origins a result derives from.

use nigari_values::Provenance;

use crate::prelude::*;
use crate::testing::{call, evaluate};

fn from(origin: usize, value: Value) -> Value {
    value.marked(&Provenance::of(origin).into())
}

/// The collection, with each element deriving from its position.
fn labelled(source: &str) -> Value {
    evaluate(source).unwrap().map_elements(|position, element| from(position, element.clone()))
}

fn origins(name: &str, arguments: &[Value]) -> Vec<usize> {
    let mut origins: Vec<usize> =
        call(name, arguments).unwrap().deep_provenance().origins().copied().collect();
    origins.sort_unstable();
    origins
}

#[test]
fn moved_elements_keep_only_their_own_provenance() {
    let (list, map) = (labelled("[1, 2, 3]"), labelled("{ a = 1, b = 2 }"));
    assert_eq!(origins("slice", &[list.clone(), Value::number(1), Value::number(2)]), [1]);
    assert_eq!(origins("lookup", &[map.clone(), from(9, Value::string("b"))]), [1, 9]);
    assert_eq!(origins("merge", &[map.clone(), evaluate("{ a = 0 }").unwrap()]), [1]);
    assert_eq!(origins("keys", &[from(9, map)]), [9]);
    assert_eq!(origins("length", &[from(9, list.clone())]), [9]);
    for name in ["concat", "flatten", "reverse", "coalescelist", "tolist", "sensitive"] {
        let moved = call(name, std::slice::from_ref(&list)).unwrap();
        assert_eq!(origins("element", &[moved, Value::number(1)]), [1], "{name}");
    }
}

#[test]
fn a_picked_unknown_keeps_only_its_own_provenance() {
    assert_eq!(origins("element", &[labelled("[unknown.any, unknown.any]"), Value::number(1)]), [1]);
    assert_eq!(origins("lookup", &[labelled("{ a = unknown.any, b = 1 }"), Value::string("a")]), [0]);
}

#[test]
fn a_result_that_reads_every_element_derives_from_all() {
    for name in ["distinct", "sort", "sum", "toset", "setunion"] {
        assert_eq!(origins(name, &[labelled("[7, 7]")]), [0, 1], "{name}");
    }
    assert_eq!(origins("compact", &[labelled(r#"["", "a"]"#)]), [0, 1]);
    assert_eq!(origins("flatten", &[labelled("[[], [1]]")]), [0, 1]);
}

#[test]
fn an_undecided_result_derives_from_all_that_it_may_hold() {
    assert_eq!(origins("element", &[labelled("[1, 2]"), Value::UNKNOWN]), [0, 1]);
    assert_eq!(origins("flatten", &[labelled("[1, unknown.list]")]), [0, 1]);
    assert_eq!(origins("coalescelist", &[Value::UNKNOWN, labelled("[1, 2]")]), [0, 1]);
    assert_eq!(origins("zipmap", &[evaluate("[unknown.string]").unwrap(), labelled("[1]")]), [0]);
}
