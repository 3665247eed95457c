//! No message holds a secret. Each one here has the word `hunter` in it.

use serde_json::json;

use crate::support::Editor;

fn asked_everywhere(files: &[(&str, &str)]) -> Editor {
    let mut editor = Editor::new(files);
    for (name, text) in files {
        editor.open(name);
        editor.hints(name);
        for at in (0..text.len()).step_by(3) {
            editor.hover(name, &format!("{}|", &text[..at]));
        }
    }
    editor
}

#[track_caller]
fn assert_none_was_sent(editor: &Editor) {
    let leaks = Vec::from_iter(editor.log.iter().map(|it| it.to_string()).filter(|it| it.contains("hunter")));
    assert_eq!(leaks, [""; 0]);
}

#[test]
fn no_message_holds_a_secret() {
    let main = r#"variable "key" { sensitive = true }
locals {
  db_password = "hunter"
  config      = { user = "me", token = "hunter" }
  line        = upper("${local.db_password}${local.config.token}")
  each        = [for k, v in var.key : tonumber(v)]
  broken      = local.db_password + 1
}
module "m" {
  source = "./m"
  plain  = "hunter"
}
output "o" {
  value     = lower("hunter")
  sensitive = true
}"#;
    let child = "variable \"plain\" { sensitive = true }\nlocals { a = var.plain }";
    let files =
        [("main.tf", main), ("m/main.tf", child), ("terraform.tfvars", "key = { hunter = \"hunter\" }")];
    let mut editor = asked_everywhere(&files);
    editor.diagnostics("main.tf", &["invalid_function_argument", "invalid_operand"]);
    for reference in ["var.key.", "var.key[\"", "local.", "local.config.", "var."] {
        editor.set("new.tf", &format!("locals {{\n new = {reference}"));
        editor.complete("new.tf", &format!("{reference}|"));
    }
    let all = json!(editor.log).to_string().to_lowercase();
    assert!(!all.contains("hunter") && all.contains("(hidden)") && all.contains("(sensitive)"), "{all}");
}

#[test]
fn what_for_each_takes_out_of_a_secret_is_hidden() {
    let main = r#"variable "tokens" { default = ["hunter1", "hunter2"] }
variable "passwords" { default = { hunter3 = "hunter4" } }
resource "a_b" "set" {
  for_each = toset(var.tokens)
  k        = each.key
  wrong    = each.value + 1
}
resource "a_b" "map" {
  for_each = var.passwords
  v        = each.value
}
module "m" {
  source   = "./m"
  for_each = { for it in var.tokens : it => 1 }
  plain    = each.key
}
locals {
  whole = [a_b.set, a_b.map, module.m]
  keys  = keys(a_b.map)
  ids   = [for k, v in a_b.map : [k, v.id]]
  near  = a_b.map["hunte" ]
}"#;
    let child = "variable \"plain\" {}\nresource \"a_b\" \"c\" {}\nlocals {\n a = a_b.c.id\n b = local.b\n}";
    let mut editor = asked_everywhere(&[("main.tf", main), ("m/main.tf", child)]);
    assert_eq!(editor.hover("main.tf", "|k   "), "# each.key = (hidden), and 1 more\n(hidden)");
    assert_eq!(editor.hints("main.tf")[0], "3 2 instances");
    let found = editor.diagnostics("main.tf", &["invalid_operand", "unknown_key"]);
    assert!(found[0]["message"].as_str().unwrap().ends_with("In a_b.set[(hidden)] and 1 more."), "{found}");
    for reference in ["a_b.map.", "module.m[\""] {
        editor.set("new.tf", &format!("locals {{\n new = {reference}"));
        editor.complete("new.tf", &format!("{reference}|"));
    }
    assert_none_was_sent(&editor);
}

#[test]
fn a_validation_and_a_text_give_nothing_away() {
    let main = r#"variable "api_token" {
  validation {
    condition     = length(var.api_token) > 20
    error_message = "${var.api_token} is short."
  }
}
variable "url" {}
locals {
  parts = split("@", var.url)
  sum   = var.url + 1
  files = [file("a.yaml"), file("b.pem")]
  user  = yamldecode(file("a.yaml")).user
}"#;
    let mut editor = asked_everywhere(&[
        ("main.tf", main),
        ("terraform.tfvars", "api_token = \"hunter\"\nurl = \"https://me:hunter@a.invalid\""),
    ]);
    editor.set("a.yaml", "user: me\npassword: hunter\n");
    editor.set("b.pem", "-----BEGIN PRIVATE KEY-----\nhunter\n");
    editor.diagnostics("main.tf", &["validation_failed", "invalid_operand"]);
    assert_eq!(editor.hints("main.tf")[2..], ["11 = [(hidden), (hidden)]", "12 = \"me\""]);
    assert_eq!(editor.hover("main.tf", "[|file"), "(hidden)");
    assert_none_was_sent(&editor);
}
