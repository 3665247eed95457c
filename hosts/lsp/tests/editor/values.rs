//! Hover and inlay hints.

use serde_json::json;

use crate::support::Editor;

const MAIN: &str = r#"variable "name" {}
locals {
  ports = { http = 80, admin = 80, tls = 443 }
  all   = toset(values(local.ports))
}
resource "a_rule" "r" {
  for_each = local.ports
  port     = each.value
  peer     = "${a_net.n[0].id}-${var.name}"
}
resource "a_net" "n" {
  count = 1000
  index = count.index
}
resource "a_net" "some" {
  count = length(var.name)
}
output "first" { value = a_rule.r["http"].port }
"#;

#[test]
fn hover_shows_each_value_that_differs_once() {
    let mut editor = Editor::editing(&[("main.tf", MAIN)]);
    let expected = "# each.key = \"admin\", and 1 more\n80\n\n# each.key = \"tls\"\n443";
    assert_eq!(editor.hover("main.tf", "each.|value"), expected);
    assert_eq!(editor.hover("main.tf", "|port  "), expected);
    assert_eq!(editor.hover("main.tf", "|toset"), "[80, 443]\n# set(number)");
    assert_eq!(editor.hover("main.tf", "\"|first"), "80");
    assert_eq!(editor.hover("main.tf", "|locals"), "no hover");
    let many = editor.hover("main.tf", "count.|index");
    assert!(many.ends_with("# count.index = 9\n9\n\n# There are more, which are not shown."), "{many}");
}

#[test]
fn hover_says_why_a_value_is_unknown() {
    let expected = "(unknown)\n# Unknown: a_net.n[0].id is up to the provider (main.tf:11)\n\
                    # Unknown: var.name is set by no variable file (main.tf:1)";
    assert_eq!(Editor::editing(&[("main.tf", MAIN)]).hover("main.tf", "|peer"), expected);
}

#[test]
fn hover_says_when_nothing_comes_to_an_expression() {
    let mut editor = Editor::editing(&[("main.tf", "locals { a = [for v in [] : v.id] }")]);
    assert_eq!(
        editor.hover("main.tf", "v.|id"),
        "# v[*]\n(unknown)\n# With these inputs, evaluation does not come here."
    );
}

#[test]
fn hints_give_computed_values_and_counts() {
    let expected =
        ["4 = [80, 443]", "6 3 instances", "11 1000 instances", "15 instances not known", "18 = 80"];
    assert_eq!(Editor::editing(&[("main.tf", MAIN)]).hints("main.tf"), expected);
}

#[test]
fn the_editor_is_told_to_ask_for_hints_again() {
    let editor = Editor::uninitialized(&[], |options| options);
    let mut editor = editor.initialized(json!({"workspace": {"inlayHint": {"refreshSupport": true}}}));
    editor.set("main.tf", "");
    editor.wait(|log| log.iter().any(|it| it["method"] == "workspace/inlayHint/refresh").then_some(()));
}

#[test]
fn text_cannot_leave_its_fence() {
    let editor = Editor::uninitialized(&[], |options| options);
    let mut editor = editor.initialized(json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}));
    editor.set("main.tf", "locals { a = \"x\\n````\\n![i](u)\" }");
    assert_eq!(editor.hover("main.tf", "|a ="), "`````terraform\n<<EOT\nx\n````\n![i](u)\nEOT\n`````");
}

#[test]
fn a_loop_variable_has_its_values_where_it_is_bound() {
    let main = "resource \"a_b\" \"c\" {\n x = [for n in [1, 2] : n if n > 1]\n dynamic \"d\" {\n  for_each = [3]\n  content { y = d.value }\n }\n}";
    let mut editor = Editor::editing(&[("main.tf", main)]);
    assert_eq!(editor.hover("main.tf", "for |n"), "# n[0]\n1\n\n# n[1]\n2");
    assert_eq!(editor.hover("main.tf", "\"|d\""), "# d[0]\n{ key = 0, value = 3 }");
}

#[test]
fn a_value_in_a_variable_file_is_shown_as_its_variable_takes_it() {
    let main = "variable \"v\" { type = object({ a = number, b = optional(bool, true) }) }";
    let mut editor = Editor::editing(&[("terraform.tfvars", "v = { a = \"1\" }"), ("main.tf", main)]);
    assert_eq!(editor.hover("terraform.tfvars", "|a ="), "{ a = 1, b = true }");
}
