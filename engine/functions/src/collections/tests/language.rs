//! Results, types and marks as OpenTofu gives them.

use crate::prelude::*;
use crate::testing::{call, check, evaluate};

#[test]
fn picking() {
    check(&[
        ("element([1, 2, 3], -4)", "3"),
        ("element(tolist([]), 0)", "error"),
        ("element(secret([1]), unknown.number)", "unknown.any"),
        ("element(unknown.list, 0.5)", "unknown.string"),
        ("length(secret(unknown.any))", "secret(unknown.number)"),
        ("length(unknown.number)", "error"),
        (r#"one(toset([unknown.string, "a", "b"]))"#, "unknown.string"),
        ("one(tolist([1, 2]))", "error"),
        ("one([{ a = secret(1) }])", "secret({ a = 1 })"),
        (r#"coalesce(null, [1], ["a"])"#, "[1]"),
        (r#"coalesce([1], ["a"])"#, r#"["1"]"#),
        (r#"coalesce("", null, [])"#, r#""""#),
        (r#"coalescelist([1], "b")"#, "error"),
        (r#"coalescelist([1], unknown.list, "b")"#, "[1]"),
        ("list(unknown.any)", "error"),
        ("map()", "error"),
    ]);
}

#[test]
fn building() {
    check(&[
        ("concat(tolist([null]), tolist([1]))", "tolist([null, 1])"),
        ("concat(tolist([[1]]), tolist([[1, 2]]))", "tolist([[1], [1, 2]])"),
        ("concat(unknown.list, tolist([1]))", "unknown.list"),
        ("concat(unknown.list, [1])", "unknown.any"),
        ("concat(unknown.set)", "error"),
        ("flatten([secret([]), [secret(1), [2]]])", "secret([secret(1), 2])"),
        ("flatten([secret(unknown.list), 1])", "secret(unknown.any)"),
        ("flatten([unknown.map, { a = unknown.any }])", "[unknown.map, { a = unknown.any }]"),
        ("range(-0.5)", "tolist([0])"),
        ("range(0, pow(0.3, 1), 0.1)", "tolist([0, 0.1, 0.2])"),
        ("length(range(1, 1, 0))", "0"),
        ("range(5, 1, 1)", "error"),
        ("range(2000)", "error"),
    ]);
}

#[test]
fn rearranging() {
    check(&[
        ("reverse(toset([1, 2]))", "tolist([2, 1])"),
        ("slice([1, secret(2), 3], 1, 3)", "[secret(2), 3]"),
        ("slice(unknown.list, 2, 1)", "error"),
        ("slice([1], unknown.number, 3)", "error"),
        ("chunklist([secret(1), 2, 3], 2)", "tolist([tolist([secret(1), 2]), tolist([3])])"),
        ("chunklist([], -1)", "error"),
        ("sort([unknown.string, null])", "tolist([unknown.string, unknown.string])"),
        (r#"sort(toset([unknown.string, "a"]))"#, "unknown.list"),
    ]);
}

#[test]
fn searching() {
    check(&[
        ("alltrue([unknown.bool, false])", "unknown.bool"),
        ("alltrue([null, unknown.bool])", "false"),
        ("anytrue([unknown.bool, null])", "unknown.bool"),
        (r#"contains([unknown.number], "a")"#, "false"),
        (r#"contains(toset(["a", null]), "b")"#, "false"),
        (r#"index([unknown.number, "a"], "a")"#, "1"),
        (r#"index([unknown.string, "a"], "a")"#, "unknown.number"),
        ("distinct([pow(0.1, 1), 0.1, 0, -0])", "tolist([0.1, 0])"),
        (r#"compact([null, "", 0])"#, r#"tolist(["0"])"#),
        (r#"matchkeys([1, 2], [null, "k"], [null])"#, "tolist([1])"),
        (r#"matchkeys(["a"], [unknown.string], ["k"])"#, "unknown.list"),
        ("matchkeys([1], [1], [true])", "error"),
    ]);
}

#[test]
fn maps() {
    check(&[
        ("merge(tomap({ a = 1 }), tomap({ b = 2 }))", "tomap({ a = 1, b = 2 })"),
        ("merge(tomap({ a = 1 }), tomap({}))", "{ a = 1 }"),
        ("merge(secret({}), { a = 1 })", "secret({ a = 1 })"),
        ("merge(null, [])", "{}"),
        ("merge({}, [])", "error"),
        ("merge(unknown.map, unknown.map)", "unknown.map"),
        (r#"lookup(tomap({ a = 1 }), "b", secret("2"))"#, "secret(2)"),
        (r#"lookup(tomap({ a = 1 }), "a", "x")"#, "error"),
        (r#"lookup({ a = 1 }, "b")"#, "error"),
        (r#"lookup({ a = 1 }, "a", 1, 2)"#, "error"),
        ("keys(secret(unknown.map))", "secret(unknown.list)"),
        ("values(tomap({ b = secret(1), a = 2 }))", "tolist([2, secret(1)])"),
        (r#"zipmap(["a", "a"], [secret(1), 2])"#, "{ a = 2 }"),
        (r#"zipmap([unknown.string], tolist(["a", "b"]))"#, "unknown.map"),
        ("zipmap([null], [1])", "error"),
        (r#"transpose({ a = ["x", "x"], b = [] })"#, r#"tomap({ x = tolist(["a", "a"]) })"#),
        ("transpose({ a = [null] })", "error"),
    ]);
}

#[test]
fn sets() {
    check(&[
        ("setunion([], [null], [1])", "toset([1, null])"),
        (r#"setunion(compact([]), [1])"#, r#"toset(["1"])"#),
        ("setunion([{ a = 1 }], [{ b = 2 }])", "toset([{ a = 1 }, { b = 2 }])"),
        ("setintersection([unknown.string], [])", "unknown.set"),
        ("setsubtract([null, 1], [null])", "toset([1])"),
        ("setsubtract([1], [true])", "error"),
        ("setunion([null], [[1]])", "error"),
        ("tolist([toset([]), [2]])", "tolist([setsubtract([2], [2]), toset([2])])"),
        ("setproduct(toset([9, 10]), [true, true])", "toset([[10, true], [9, true]])"),
        ("setproduct([null, 1], [secret(2)])", "tolist([[null, secret(2)], [1, secret(2)]])"),
        ("setproduct([[1], null], [1])", "error"),
    ]);
}

#[test]
fn results_past_the_size_limit_are_refused_unbuilt() {
    let thousand = evaluate("range(1000)").unwrap();
    assert!(call("setproduct", &vec![thousand.clone(); 9]).unwrap_err().is_limit());
    let long = call("concat", &vec![thousand; 100]).unwrap();
    assert!(call("concat", &vec![long; 10_000]).unwrap_err().is_limit());
}

#[test]
fn a_missing_sensitive_key_is_not_named() {
    let error = call("lookup", &[Value::object([]), Value::string("hunter2").flagged(Flags::SENSITIVE)]);
    assert!(!format!("{:?}", error.unwrap_err().into_problem()).contains("hunter2"));
}
