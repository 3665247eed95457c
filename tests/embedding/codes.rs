//! The stable codes of diagnostics, and what is merged by them.

use nigari::{Diagnostic, Limit, Options, Request};
use nigari_model::Code;

use crate::support::{FnGlue, created, plan, root};

async fn codes(options: Options) -> Vec<String> {
    plan(options).await.diagnostics().iter().map(|it| it.code().to_owned()).collect()
}

fn names() -> Vec<&'static str> {
    Code::ALL.iter().map(|code| code.name()).collect()
}

#[test]
fn names_are_unique_ordered_and_in_snake_case() {
    for pair in names().windows(2) {
        assert!(pair[0] < pair[1], "{pair:?}");
    }
    for name in names() {
        assert!(name.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_')), "{name}");
    }
}

#[test]
fn the_manual_lists_each_code_once() {
    let rows = include_str!("../../docs/diagnostics.md").lines();
    let mut listed: Vec<_> =
        rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0)).collect();
    listed.sort_unstable();
    assert_eq!(listed, names());
}

#[tokio::test]
async fn each_stage_gives_its_mistakes_a_code() {
    for (main, code) in [
        ("locals { a = 1 + }", "syntax_error"),
        ("locals {\n a = 1\n a = 2\n}", "argument_set_twice"),
        ("locals { a = var.b }", "undeclared_variable"),
        ("locals { a = local.b }", "undeclared_local"),
        ("locals { a = module.b }", "undeclared_module"),
        ("locals { a = lenght([]) }", "unknown_function"),
        ("locals { a = abs([]) }", "invalid_function_argument"),
        ("locals { a = local.a }", "dependency_cycle"),
        (r#"resource "t_x" "a" { count = "x" }"#, "unusable_value"),
        (r#"resource "t_x" "a" { depends_on = 1 }"#, "malformed_argument"),
        (r#"variable "a" {}"#, "variable_not_set"),
    ] {
        assert_eq!(codes(root(main)).await, [code], "{main}");
    }
    let deep = root("locals { a = [[[[[[[[[[1]]]]]]]]]] }").limit(Limit::NestingDepth, 8);
    assert_eq!(codes(deep).await, ["nesting_depth_limit"]);
}

#[tokio::test]
async fn two_failed_validations_of_one_value_stay_two() {
    let rule = "validation {\n condition = var.a > 1\n error_message = \"Small.\"\n}";
    let main = format!("variable \"a\" {{\n default = 0\n {rule}\n {rule}\n}}");
    assert_eq!(codes(root(&main)).await, ["validation_failed"; 2]);
}

#[tokio::test]
async fn a_hosts_diagnostics_in_one_place_share_a_code_and_stay_apart() {
    let glue = FnGlue(async |it: Request| {
        let said = ["Old {}", "Slow", "Slow"].map(|summary| Diagnostic::warning(summary, ""));
        Ok(created(&it).with_diagnostics(said))
    });
    let plan = plan(root(r#"resource "t_x" "a" {}"#).glue(glue)).await;
    let found: Vec<_> = plan.diagnostics().iter().map(|it| (it.code(), it.summary())).collect();
    assert_eq!(found, [("host", "Old {}"), ("host", "Slow")]);
}
