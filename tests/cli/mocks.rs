//! `--mock`, `--suggest-mocks`, and how policies and JSON text are shown.

use serde_json::json;

use crate::program::Folder;

const MAIN: &str = r#"
data "aws_subnets" "all" {}
resource "aws_eip" "each" { for_each = toset(data.aws_subnets.all.ids) }
resource "aws_s3_bucket" "logs" {}
data "aws_iam_policy_document" "read" {
  statement {
    actions   = ["s3:GetObject", "s3:ListBucket"]
    resources = [aws_s3_bucket.logs.arn]
    condition {
      test     = "StringEquals"
      variable = "sts:ExternalId"
      values   = [sensitive("hunter2")]
    }
  }
}
"#;

const MOCKS: &str = "override_data {\n  target = data.aws_subnets.all\n  values = { ids = [\"a\"] }\n}\n";

#[test]
fn the_plan_shows_what_is_needed_and_the_policy_so_far() {
    let folder = Folder::new(MAIN);
    insta::assert_snapshot!("plan", folder.run(&["plan"]).clean());
    insta::assert_snapshot!("suggestion", folder.run(&["plan", "--suggest-mocks"]).clean());

    let plan = folder.run(&["plan", "--json"]).json();
    assert_eq!(plan["deferred_changes"][0]["resource_change"]["needs"], json!(["data.aws_subnets.all.ids"]));
    let policy = &plan["resource_changes"][0];
    assert_eq!(policy["needs"], json!(["aws_s3_bucket.logs.arn"]));
    let statement = |tree: &str| &policy["document"][tree]["Statement"][0];
    let known = json!({"Action": ["s3:ListBucket", "s3:GetObject"], "Condition": null, "Effect": "Allow"});
    assert_eq!(statement("after"), &known);
    assert_eq!(statement("after_unknown")["Resource"], true);
    assert_eq!(statement("after_sensitive")["Condition"], true);
}

#[test]
fn a_file_of_mocks_serves_every_command_and_the_last_wins() {
    let folder =
        Folder::new(MAIN).with("a.hcl", MOCKS).with("b.hcl", MOCKS.replace("[\"a\"]", "[\"b\", \"c\"]"));
    let plan = folder.run(&["plan", "--json", "--mock", "a.hcl", "--mock", "b.hcl"]).json();
    assert_eq!((&plan["instance_count"], &plan["placeholder_count"]), (&json!(5), &json!(0)));
    assert_eq!(folder.run(&["eval", "--mock", "a.hcl", "keys(aws_eip.each)"]).clean(), "[\"a\"]\n");
}

#[test]
fn a_bad_file_of_mocks_fails_the_command_with_its_place() {
    let folder =
        Folder::new(MAIN).with("typo.hcl", MOCKS.replace(".all", ".al")).with("bad.hcl", "a {}\nb {}\n");
    for (file, expected) in [("typo.hcl", "typo.hcl:2"), ("bad.hcl", "bad.hcl:2"), ("none.hcl", "none.hcl")] {
        let ran = folder.run(&["plan", "--mock", file]);
        assert!(ran.status == Some(1) && ran.stderr.contains(expected), "{}", ran.transcript());
    }
}

#[test]
fn json_text_shows_as_structure_with_its_secrets_hidden() {
    let main = r#"
        locals { text = "{\"big\": 12345678901234567890123, \"password\": \"hunter2\", \"esc\": \"\\u001b\"}" }
        resource "a_b" "c" {
          text    = local.text
          list    = [jsonencode([{ name = "a long enough name", image = "and a long enough image" }, 1])]
          marked  = sensitive(local.text)
          empty   = "{}"
          not     = "[x]"
        }
    "#;
    insta::assert_snapshot!("json_text", Folder::new(main).run(&["plan"]).clean());
}

#[test]
fn a_source_supplies_values_unless_they_are_for_apply() {
    let provider = |more: &str| format!("mock_provider \"t\" {{\n  source = \"./m\"\n  {more}\n}}");
    let folder = Folder::new("resource \"t_x\" \"a\" {}")
        .with("m/t.tfmock.hcl", "mock_resource \"t_x\" { defaults = { id = \"given\" } }")
        .with("now.hcl", provider(""))
        .with("late.hcl", provider("override_during = apply"));
    let is_given = |file| folder.run(&["eval", "t_x.a.id", "--mock", file]).clean().contains("given");
    assert_eq!(["now.hcl", "late.hcl"].map(is_given), [true, false]);
}
