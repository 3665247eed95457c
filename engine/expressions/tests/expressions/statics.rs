//! What needs no scope: constants, type constraints, and the lists of what an expression uses.

use nigari_expressions::{Uses, constant, type_constraint};
use nigari_hcl_parser::{ast, parse_body, parse_expression, parse_json_body};
use nigari_model::{FileId, Limits};
use nigari_values::convert;

use crate::world::literal_value;
use crate::{check_with, outcome};

/// Input that begins with `json ` is in JSON syntax.
fn parse(input: &str) -> ast::Expr {
    match input.strip_prefix("json ") {
        Some(json) => parse_json_body(&format!(r#"{{"a": {json}}}"#), 64).body.attributes.remove(0).value,
        None => parse_expression(input, 64).unwrap(),
    }
}

#[test]
fn a_constant_has_no_references_or_calls() {
    let evaluate = |input: &str| {
        let mut problems = Vec::new();
        let value = constant(&parse(input), FileId::default(), &Limits::default(), &mut problems);
        outcome(&value, &problems)
    };
    check_with(
        evaluate,
        &[
            ("{ a = [for n in [1, -2] : n * 2] }", "{a: [2, -4]}"),
            ("[var.x, max(1)]", "!Reference not allowed here !Function call not allowed here"),
            ("true ? 1 : var.x", "1"),
            ("1e99999", "!Number digits limit exceeded"),
            (r#"json {"${k}": ["${var.x}", -1]}"#, "{${k}: ['${var.x}', -1]}"),
        ],
    );
}

#[test]
fn type_constraints() {
    let read = |input: &str| {
        let mut problems = Vec::new();
        let (ty, _) = type_constraint(&parse(input), FileId::default(), &Limits::default(), &mut problems);
        problems.iter().fold(ty.to_string(), |text, problem| format!("{text} !{}", problem.summary))
    };
    check_with(
        read,
        &[
            ("map", "map(any)"),
            ("set", "any !Invalid type"),
            ("list(map)", "list(any) !Invalid type"),
            (r#""string""#, "any !Invalid type"),
            (r#"json "tuple([bool, set(number)])""#, "tuple([bool, set(number)])"),
            (r#"object({ a = optional(any), "b" = bool })"#, "object({ a = optional(any) }) !Invalid type"),
            ("list(optional(string))", "list(any) !Invalid type"),
            (
                r#"object({ a = optional(number, "x") })"#,
                "object({ a = optional(number) }) !Invalid default for an optional attribute",
            ),
        ],
    );
}

#[test]
fn defaults_reach_every_depth() {
    let written = "map(tuple([object({ a = optional(object({ b = optional(string, 1) }), {}) })]))";
    let mut problems = Vec::new();
    let (ty, defaults) =
        type_constraint(&parse(written), FileId::default(), &Limits::default(), &mut problems);
    let value = convert(&defaults.apply(&literal_value("{ k = [{}] }")), &ty).unwrap();
    assert_eq!(outcome(&value, &problems), "map{k: [{a: {b: '1'}}]}");
}

#[test]
fn uses_leave_out_loop_variables_and_iterators() {
    let text = r#"
        z = [for v in a.b["c"][0].d[e.f].g : upper(v.x)]
        dynamic "rule" {
          for_each = try(var.rules[*].port, [])
          content { port = rule.value + provider::p::f(rest) }
        }
    "#;
    let uses = Uses::of_body(&parse_body(text, 64).body, FileId::default(), &Limits::default());
    let references: Vec<_> = uses.references.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(references, [r#"a.b["c"][0].d"#, "e.f", "var.rules", "rest"]);
    assert!(uses.references.iter().all(|(name, span)| *name == text[span.start as usize..span.end as usize]));
    let calls: Vec<_> = uses.calls.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(calls, ["upper", "try", "provider::p::f"]);
}
