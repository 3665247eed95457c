use nigari::Options;

use crate::support::{check, check_with, start, start_with};

#[test]
fn overrides_apply_last_and_in_order() {
    check(
        r#"locals { a = var.absent }
        output "o" { value = [local.a, local.b] }
-- a_override.tf
        locals { a = 1 }
        locals { b = 1 }
-- override.tf.json
        {"locals": {"b": 2}}
-- z.tf
        locals { b = 0 }"#,
        &["o = [1, 2]"],
    );
}

#[test]
fn an_override_replaces_arguments_and_whole_kinds_of_block() {
    check(
        r#"resource "x" "a" {
          for_each = { k = 1 }
          kept     = 1
          changed  = 1
          rule { n = 1 }
          rule { n = 2 }
        }
-- override.tf
        resource "x" "a" {
          count   = 1
          changed = 2
          rule { n = 3 }
          lifecycle { enabled = false } #! no effect
        }"#,
        &["x.a[0] = { changed = 2, kept = 1, rule = [{ n = 3 }] }"],
    );
}

#[test]
fn an_overriding_type_sees_the_default_as_the_base_converted_it() {
    check(
        r#"variable "v" {
          type    = string
          default = 1
        }
        variable "w" { default = "text" }
        output "o" { value = var.v }
-- override.tf
        variable "v" { type = any }
        variable "w" { #! Invalid default value
          type = number
        }"#,
        &[r#"o = "1""#],
    );
}

#[test]
fn some_things_cannot_be_overridden() {
    check(
        r#"resource "x" "a" {}
        variable "v" { default = 1 }
-- override.tf
        resource "x" "a" { depends_on = [var.v] } #! cannot set `depends_on`
        resource "x" "b" {} #! Nothing to override
        provider "x" {}
        provider "x" { alias = "b" } #! Nothing to override
        moved {} #! cannot hold a `moved` block
        variable "v" {
          validation {} #! cannot hold a `validation` block
        }"#,
        &[],
    );
}

#[test]
fn json_writes_references_types_and_keywords_as_strings() {
    check(
        r#"
-- a.tf.json
        {"variable": {"v": {"type": "list(string)", "default": [1, "${x}"]}},
         "resource": {"x": {"a": {"count": 1}, "b": {
           "//": "a comment",
           "count": 1,
           "depends_on": ["x.a"],
           "_": {"count": "${var.v[0]}"},
           "lifecycle": {"ignore_changes": "all", "replace_triggered_by": ["x.a[count.index].id"]},
           "provisioner": [{"local-exec": {"command": "${self.id}", "when": "destroy"}}]
         }}}}"#,
        &[
            r#"x.b[0] = { count = "1" } <- x.a[0]"#,
            "x.b[0] creates first: false, kept: false, ignores self, follows x.a[0].id",
        ],
    );
}

#[test]
fn partial_excuses_a_block_or_function_only_in_a_module_that_asks_for_a_newer_release() {
    let partial = |options: Options| options.partial(true);
    let module = |version: &str| {
        format!(
            r#"novelty "notify" "team" {{}} #! no top-level block named "novelty
            output "o" {{ value = [novelty.notify.team.id, 1] }}
            output "p" {{ value = newer(1) }} #! no function named "newer
            terraform {{ required_version = {version}
            "#
        )
    };
    let (known, newer) = (module(r#""~> 1.15" }"#), module(r#"">= 1.16" } #! Newer release"#));
    let errors = |text: &str, is_partial| {
        let plan = start_with(text, |options| options.partial(is_partial)).plan().wait().unwrap();
        plan.diagnostics().iter().filter(|diagnostic| diagnostic.is_error()).count()
    };
    check_with(&newer, partial, &["o = [(unknown), 1]", "p = (unknown)"]);
    assert_eq!([errors(&newer, true), errors(&newer, false), errors(&known, true)], [0, 2, 2]);
}

#[test]
fn what_an_error_hides_is_not_also_undeclared() {
    check(
        r#"resouce "x" "a" {} #! Did you mean "resource
        resource "lonely" {} #! takes two labels
        locals {
          broken = 1 + #! Expected
          fine   = 2
        }
        output "o" { value = [x.a.id, x.lonely.id, local.broken] }
        output "p" { value = local.fine }"#,
        &["p = 2"],
    );
}

#[test]
fn a_syntax_error_spoils_only_its_own_block() {
    check(
        r#"variable "v" {
          default = "secret"
          sensitive true #! xpected
        }
        output "spoilt" { value = var.v }
        output "kept" { value = 1 }"#,
        &["spoilt = (unknown)", "kept = 1"],
    );
}

#[test]
fn a_console_reads_all_but_outputs() {
    let text = "locals { a = 2 }\noutput \"o\" { value = 1 }";
    let evaluation = start(text);
    let evaluate = |text: &str| evaluation.root().evaluate(text).wait().unwrap();
    assert_eq!(evaluate("local.a * 3").value.as_i64(), Some(6));
    let refused = evaluate("try(output.o, 1)");
    assert!(!refused.value.is_known());
    assert!(refused.diagnostics[0].detail().contains("cannot read its own outputs"));
}
