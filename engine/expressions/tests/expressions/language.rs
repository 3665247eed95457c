//! The language itself. Unless a test says otherwise, OpenTofu gives the same answers.

use std::sync::Arc;

use nigari_expressions::Evaluator;
use nigari_model::{HostFunction, Symbol};
use nigari_values::{Type, Value};

use crate::world::World;
use crate::{check, check_with, show};

#[test]
fn operators_convert_their_operands() {
    check(&[
        (r#""6" * 7 - -"1""#, "43"),
        ("5 % 0", "5"),
        ("0 / 0", "!Undefined arithmetic"),
        (r#"[] + "x""#, "!Invalid operand !Invalid operand"),
        (r#"2 != "2""#, "true"),
        ("local.u.string + 1", "? number"),
        ("(local.any < 1) != null", "true"),
        ("local.u.bool * 2", "!Invalid operand"),
    ]);
}

#[test]
fn a_decisive_operand_excuses_the_other() {
    check(&[
        ("{}.missing || true", "true"),
        ("{}.missing || false", "!Unknown attribute"),
        ("{}.a && [][0]", "!Unknown attribute !Invalid index"),
        ("local.u.bool && {}.missing", "? bool"),
        ("{}.missing && local.u.bool", "!Unknown attribute"),
        (r#"local.u.bool && "maybe""#, "!Invalid operand"),
        ("local.u.bool && [{}.a, false][1]", "!Unknown attribute"),
        ("true && null", "false"),
        ("null || local.u.bool", "? bool"),
        ("null || false", "!Invalid operand"),
    ]);
}

#[test]
fn an_untaken_arm_lends_its_type_even_when_it_fails() {
    check(&[
        (r#"true ? 7 : (null ? "a" : "b")"#, "'7'"),
        (r#"true ? 7 : (true ? {}.a : "b")"#, "7"),
        (r#"true ? 7 : "${null}${null}""#, "'7'"),
        ("true ? 7 : upper({}.a)", "7"),
        ("true ? 7 : {}.a == 1", "!Mismatched results"),
        (r#"true ? [7] : [{ a = "x" }, {}][*].a"#, "list['7']"),
        (r#"true ? { a = 7 } : { for v in ["a", "a"] : v => v }"#, "{a: '7'}"),
        (r#"true ? [7] : ["a", [][0]][*]"#, "[7]"),
        ("false ? 7 : null", "null number"),
        ("[] ? 1 : 2", "!Invalid condition"),
    ]);
}

#[test]
fn an_unknown_condition_keeps_what_both_arms_agree_on() {
    check(&[
        ("local.u.bool ? {}.a : {}.b", "?"),
        (r#"(local.u.bool ? "a" : "x${null}") != null"#, "true"),
        ("(local.u.bool ? 1 : {}.a + 1) != null", "? bool"),
        ("local.u.list ? 1 : 2", "? number"),
        ("local.u.bool ? (local.u.bool ? 5 : 5) : 5", "5"),
        ("(local.u.bool ? (local.u.bool ? 1 : 2) : 7) < 8", "true"),
        ("(local.u.bool ? (local.u.bool ? 1 : 2) : 7) < 7", "? bool"),
        (r#"(local.u.bool ? 1 : "a") != null"#, "true"),
        ("local.u.bool ? tostring(null) : null", "null string"),
        (r#"local.u.bool ? tolist(["a"]) : tolist(["b"])"#, "list[? string]"),
        (r#"local.u.bool ? tolist([1]) : tolist(["b"])"#, "? list(string)"),
    ]);
}

#[test]
fn loops() {
    check(&[
        ("[for i, v in [5, 6] : [for w in [i, v] : w if w > 0]]", "[[5], [1, 6]]"),
        (r#"{ for i, v in ["b", "a", "b"] : v => i... }"#, "{a: [1], b: [0, 2]}"),
        (r#"{ for v in [local.u.string, "a", "a"] : v => 1 }"#, "!Repeated key"),
        ("{ for v in [1] : local.u.list => v.x }", "?"),
        ("[for v in [1, 2] : v.x if local.u.bool]", "?"),
        ("[for v in [] : v if v + 1]", "!Invalid condition"),
        ("[for v in [] : v if v.a.b]", "[]"),
        ("[for v in local.u.list : v if null]", "!Invalid condition"),
        ("[for v in local.any : v if [][0]]", "?"),
        ("[for v in local.u.number : v]", "!Not a collection"),
        (r#"[for k, v in toset([local.u.string, "a"]) : k]"#, "['a', ? string]"),
    ]);
}

#[test]
fn objects_and_indices() {
    check(&[
        (r#"{ a = 1, ("a") = 2, 1.50 = 3 }"#, "{1.5: 3, a: 2}"),
        ("{ a = {}.x, a = 2 }", "!Unknown attribute"),
        ("{ path.module = 1 }", "!Ambiguous object key"),
        ("{ (path.module) = 1 }", "{here: 1}"),
        ("{ (local.u.list) = 1 }", "!Invalid key"),
        ("[1][local.u.bool]", "!Invalid index"),
        (r#""a"[local.any]"#, "?"),
        ("local.any[null]", "!Invalid index"),
        ("local.u.list[-1]", "? string"),
        ("local.u.tuple[-1]", "!Invalid index"),
        (r#"local.u.object["b"]"#, "?"),
        ("local.u.object.b", "? number"),
    ]);
}

#[test]
fn splats() {
    check(&[
        ("toset([{ a = 2 }, { a = 1 }])[*].a", "list[1, 2]"),
        ("tolist(null)[*]", "!Splat of null"),
        ("slice(tolist([{ a = 1 }]), 0, 0)[*].b", "!Unknown attribute"),
        ("local.u.object[*].a", "?"),
        ("local.u.object[*].missing", "!Unknown attribute"),
        ("(local.u.bool ? { a = 1 } : { a = 2 })[*].a", "[? number]"),
        ("local.u.set[*]", "? list(string)"),
        ("tolist([{ a = 1 }, { a = tonumber(null) }])[*].a[*]", "!Mismatched splat results"),
    ]);
}

#[test]
fn templates() {
    check(&[
        (r#""%{ for i, v in ["a", "b"] }%{ if i > 0 }+%{ endif }${v}%{ endfor }""#, "'a+b'"),
        (r#""%{ if local.u.bool }${null}%{ endif }""#, "? string"),
        (r#""${local.u.string}${[]}""#, "!Invalid interpolation"),
        (r#""a-%{ if local.u.bool }x%{ endif }" == "b-x""#, "false"),
        (r#""%{ if true }a-${local.u.string}%{ endif }" == "b-x""#, "? bool"),
        (r#"templatestring("$${[for v in a : v + 1]}", { a = [1] })"#, "[2]"),
        (r#"[for v in [1] : templatestring("$${[for w in a : w]}", { a = [v + 1] })]"#, "[[2]]"),
        (r#"templatestring("$${try(missing, 1)}", {})"#, "!Function call failed"),
        (r#"try(templatestring("$${", {}), 1)"#, "1"),
        (r#"templatefile("t", { n = 3 })"#, "'3210'"),
        (r#"templatefile("t", { n = local.u.number })"#, "? string"),
    ]);
}

#[test]
fn calls_and_expansion() {
    check(&[
        ("max(1, [3, 2]...)", "3"),
        ("max({}.a, local.u.list...)", "?"),
        ("max(local.u.map...)", "!Invalid expansion"),
        ("max([][0], {}.a)", "!Invalid index !Unknown attribute"),
        ("abs({}.a, 2)", "!Too many function arguments"),
        ("core::core::abs(1)", "!Unknown function"),
        ("try({}.a, [2]...)", "2"),
        ("try([{}.a, 1]...)", "!Unknown attribute"),
        ("try([local.u.string, {}.a], 2)", "2"),
        ("try([]...)", "!Too few function arguments"),
        ("can([1, 2]...)", "!Too many function arguments"),
        ("try(provider::terraform::nothing(1), 2)", "!Unknown function"),
        ("provider::any::echo(local.secret, local.ids)", "sensitive(['hunter2', ['p', 'q']])"),
    ]);
}

#[test]
fn marks_of_the_language_go_where_opentofu_puts_them() {
    check(&[
        ("false && sensitive(true)", "sensitive(false)"),
        ("!sensitive(local.u.bool)", "? bool"),
        ("local.u.bool ? sensitive(5) : 5", "sensitive(5)"),
        ("true ? 1 : local.token", "ephemeral('1')"),
        ("terraform.applying", "ephemeral(false)"),
        ("[for v in [1, 2] : v if sensitive(v) > 1]", "sensitive([2])"),
        (r#"tomap({ a = 1 })[sensitive("a")]"#, "sensitive(1)"),
        (r#"{ a = 1 }[sensitive("a")]"#, "1"),
        ("local.u.tuple[sensitive(0)]", "sensitive(? string)"),
        (r#"{ (sensitive("k")) = 1, (local.u.string) = 2 }"#, "?"),
        (r#""%{ for v in sensitive([]) }x%{ endfor }""#, "sensitive('')"),
        (r#""%{ for v in [local.secret, local.u.string] }${v}%{ endfor }""#, "? string"),
        ("try(sensitive([1])...)", "sensitive(1)"),
        (
            "[true ? 1 : sensitive({}).a, true ? 1 : local.secret + 1, sensitive([])[0] || true]",
            "[1, 1, true]",
        ),
        (r#"true ? "a" : "${local.secret}${null}""#, "sensitive('a')"),
        ("[for v in local.u.list : v if sensitive(true)]", "sensitive(?)"),
    ]);
}

/// These have no counterpart in OpenTofu, which always has a schema.
#[test]
fn the_host_adds_functions_and_its_panics_are_errors() {
    let halve = |arguments: &[Value]| match arguments[0].as_number().and_then(|number| number.to_i64()) {
        Some(0) => panic!("a bug"),
        Some(even) if even % 2 == 0 => Ok(Value::number(even / 2)),
        _ => Err("odd".to_owned()),
    };
    let function =
        HostFunction { parameters: vec![Type::Number], result: Type::Number, body: Some(Arc::new(halve)) };
    check_with(
        |input| World::with(|it| _ = it.functions.insert("halve".into(), function.clone())).outcome(input),
        &[
            (r#"halve(sensitive("8"))"#, "sensitive(4)"),
            ("halve(local.any)", "? number"),
            ("halve(3)", "!Function call failed"),
            ("halve(0)", "!Function call failed"),
        ],
    );
}

#[test]
fn convert_takes_a_type_as_its_second_argument() {
    let mut world = World::new();
    for (call, expected) in [
        (r#"convert(["1", 2], list(number)) == tolist([1, 2])"#, "true"),
        (r#"convert({ z = 1 }, object({ a = optional(string, "x") })) == { a = "x" }"#, "true"),
        (r#"[for string in [1] : core::convert(string, string)]"#, "['1']"),
        ("issensitive(convert({ a = sensitive(1), b = 2 }, map(string)).b)", "true"),
        (
            r#"[can(convert("a", number)), can(convert(1)), can(convert(1, "string"))]"#,
            "[false, false, false]",
        ),
    ] {
        assert_eq!(show(&world.run(call, false)), expected, "{call}");
    }
}

#[test]
fn a_function_that_may_be_of_a_newer_release_is_a_warning_and_no_guess() {
    let mut world = World::new();
    let expr = world.compile("try(newer(1), 2)", false);
    assert_eq!(show(&Evaluator::new(&mut world).with_newer_functions(true).evaluate(&expr)), "?");
    assert_eq!(world.problems.iter().map(|problem| problem.is_error()).collect::<Vec<_>>(), [false]);
}

#[test]
fn the_caller_supplies_self_names_and_one_override() {
    let mut world = World::new();
    let expr = world.compile("[self, named.x, local.any, try(named.y, null)]", false);
    let names = |name: &str| (name == "x").then(|| Value::number(2));
    let evaluator = Evaluator::new(&mut world).with_self(Value::number(1)).with_names(&names);
    let value = evaluator.with_override(Symbol::Local(1), Value::number(3)).evaluate(&expr);
    assert_eq!(show(&value), "[1, 2, 3, null]");
}
