//! A sensitive value shows in `plan --json`, beside its flag, and nowhere else.

use serde_json::json;

use crate::program::Folder;

const SOURCES: [&str; 5] = ["var.default", "var.file", "var.flag", "var.environment", "local.literal"];

const DECLARATIONS: &str = r#"
variable "default" {
  default   = "hunter2-default"
  sensitive = true
}
variable "file" { sensitive = true }
variable "flag" { sensitive = true }
variable "environment" { sensitive = true }
variable "plain" { default = "visible" }
locals {
  literal = sensitive("hunter2-literal")
  mixed   = { shown = var.plain, hidden = sensitive("hunter2-beside") }
  all     = [var.default, var.file, var.flag, var.environment, local.literal]
  keyed   = { for secret in local.all : secret => uuid() }
}
provider "aws" { token = var.flag }
resource "terraform_data" "holder" { input = { all = local.all, keyed = local.keyed } }
resource "aws_db_instance" "open" { password = "x${var.file}" }
output "all" {
  value     = local.all
  sensitive = true
}
"#;

/// Each way to fail with the secret `SECRET` in hand. `N` keeps the names apart.
const FAILURES: &str = r#"
locals {
  number_N = SECRET + 1
  parsed_N = [tonumber(SECRET), jsondecode(SECRET), cidrhost(SECRET, 1), regex("(${SECRET}", ""), file(SECRET)]
  index_N  = { a = 1 }[SECRET]
  twice_N  = { for each in [SECRET, SECRET] : each => 1 }
  arms_N   = true ? { (SECRET) = [] } : 1
  loop_N   = [SECRET, local.loop_N]
}
resource "terraform_data" "keys_N" { for_each = toset([SECRET]) }
resource "terraform_data" "guarded_N" {
  lifecycle {
    precondition {
      condition     = SECRET == ""
      error_message = "It is ${SECRET}."
    }
  }
}
module "checked_N" {
  source = "./checked"
  text   = SECRET
  number = SECRET
}
output "bare_N" { value = SECRET }
"#;

const CHECKED: &str = r#"
variable "text" {
  validation {
    condition     = length(var.text) < 3
    error_message = "${var.text} is too long."
  }
}
variable "number" { type = number }
"#;

const REFUSED: &str = r#"
variable "refused_default" {
  type      = number
  default   = "hunter2-not-a-number"
  sensitive = true
}
variable "refused_file" {
  type      = list(string)
  sensitive = true
}
variable "refused_flag" {
  type      = map(string)
  sensitive = true
}
variable "refused_environment" {
  sensitive = true
  validation {
    condition     = var.refused_environment == ""
    error_message = "It is ${var.refused_environment}."
  }
}
"#;

fn sound() -> Folder {
    Folder::new(DECLARATIONS)
        .with("terraform.tfvars", "file = \"hunter2-file\"")
        .env("TF_VAR_environment", "hunter2-environment")
        .env("RUST_LOG", "trace")
}

fn failing() -> Folder {
    let failures = SOURCES.iter().enumerate();
    let failures =
        failures.map(|(at, source)| FAILURES.replace("SECRET", source).replace("_N", &format!("_{at}")));
    sound()
        .with("failures.tf", failures.collect::<String>())
        .with("checked/main.tf", CHECKED)
        .with("refused.tf", REFUSED)
        .with("refused.auto.tfvars", "refused_file = \"hunter2-not-a-list\"")
        .env("TF_VAR_refused_environment", "hunter2-refused")
}

#[test]
fn no_command_log_trace_or_page_shows_a_sensitive_value() {
    let mut commands =
        vec![vec!["plan"], vec!["plan", "--summary"], vec!["validate"], vec!["validate", "--json"]];
    commands.extend(["dot", "mermaid", "json", "html"].map(|format| vec!["graph", "--format", format]));
    commands.push(vec!["console"]);
    let parts = [
        "local.keyed",
        "local.mixed",
        "local.mixed.shown",
        "terraform_data.holder",
        "aws_db_instance.open.password",
    ];
    let failed = ["tonumber(var.flag)", "local.all[0].name", "local.number_1"];
    for subject in SOURCES.into_iter().chain(parts).chain(failed).chain(["output.all"]) {
        commands.extend(
            ["why", "eval"].into_iter().flat_map(|name| [vec![name, subject], vec![name, subject, "--json"]]),
        );
    }
    let typed = [&SOURCES[..], &parts, &failed].concat().join("\n");
    let cases = [(sound(), vec![], 0), (failing(), vec!["--var", "refused_flag={hunter2"], 1)];
    for (folder, flags, status) in cases {
        let flags = [&flags[..], &["--var", "flag=hunter2-flag", "--trace", "trace.json"]].concat();
        for command in &commands {
            let shown = folder.pipe(&typed, &[&command[..], &flags].concat()).transcript()
                + &folder.read("trace.json");
            assert_eq!(shown.lines().find(|line| line.contains("hunter2")), None, "{command:?}");
        }

        let ran = folder.run(&[&["plan", "--json"], &flags[..]].concat());
        let plan: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        let secrets =
            ["default", "file", "flag", "environment", "literal"].map(|source| format!("hunter2-{source}"));
        let output = &plan["output_changes"]["all"];
        assert_eq!(
            (ran.status, &output["after"], &output["after_sensitive"]),
            (Some(status), &json!(secrets), &json!(true))
        );
        assert!(!format!("{} {} {}", plan["diagnostics"], plan["checks"], ran.stderr).contains("hunter2"));
    }
}

#[test]
fn a_malformed_flag_is_not_echoed() {
    let ran = Folder::new("").run(&["plan", "--var", "hunter2"]);
    assert_eq!((ran.status, ran.stderr.contains("hunter2")), (Some(2), false));
}

const NAMED: &str = r#"
variable "given" { default = "hunter2" }
locals { passed = "a${var.given}" }
provider "aws" { secret_key = var.given }
provider "acme" { login = "hunter2" }
resource "aws_db_instance" "d" {
  username    = "admin"
  password    = local.passed
  password_wo = var.given
  token       = 2
  use_token   = true
  settings    = { DB_PASSWORD = var.given, PORT = 1 }
  credentials { text = "hunter2" }
}
resource "terraform_data" "counted" { count = aws_db_instance.d.token }
output "copy" { value = "x${aws_db_instance.d.password}" }
output "settings" { value = aws_db_instance.d.settings }
"#;

#[test]
fn without_a_schema_a_name_hides_a_value_and_marks_nothing() {
    let folder = Folder::new(NAMED);
    let commands: [&[&str]; 9] = [
        &["plan"],
        &["graph", "--format", "html"],
        &["eval", "aws_db_instance.d"],
        &["eval", "--json", "aws_db_instance.d.password"],
        &["why", "output.copy"],
        &["why", "output.copy", "--json"],
        &["why", "aws_db_instance.d.password_wo"],
        &["why", "aws_db_instance.d.settings.DB_PASSWORD"],
        &["why", "provider.aws.secret_key"],
    ];
    for command in commands {
        let ran = folder.run(command);
        assert_eq!(ran.clean().lines().find(|line| line.contains("hunter2")), None, "{command:?}");
    }
    let shown = folder.run(&["plan"]).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let expected = "settings = { DB_PASSWORD = (hidden), PORT = 1 } token = (hidden) use_token = true username = \"admin\"";
    assert!(shown.contains(expected), "{shown}");

    let plan = folder.run(&["plan", "--json"]).json();
    let change = &plan["resource_changes"][0]["change"];
    assert_eq!(
        (&change["after"]["password"], change["after_sensitive"].get("password")),
        (&json!("ahunter2"), None)
    );
    assert_eq!(
        (&plan["instance_count"], &plan["output_changes"]["copy"]["after_sensitive"]),
        (&json!(3), &json!(false))
    );
    assert_eq!(folder.run(&["eval", "nonsensitive(aws_db_instance.d.password)"]).clean(), "\"ahunter2\"\n");
}

#[test]
fn why_names_no_key_of_a_sensitive_value() {
    let locals = "locals {\n  keyed = { (var.s) = \"x\" }\n  j = jsonencode(local.keyed)\n}";
    let folder =
        Folder::new(format!("variable \"s\" {{ sensitive = true }}\n{locals}")).env("TF_VAR_s", "hunter2");
    let shown = folder.run(&["why", "local.j"]).transcript();
    assert!(shown.contains("local.keyed = (sensitive)") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn a_snippet_masks_what_another_file_declares_secret() {
    let checked = "variable \"v\" {\n sensitive = true\n validation {\n condition = var.v == \"\"\n error_message = \"No.\"\n }\n}";
    let folder = Folder::new("module \"m\" {\n  source = \"./m\"\n  v      = \"hunter2\"\n}")
        .with("m/main.tf", checked)
        .with("a.tf", "variable \"w\" { default = [\"hunter2\", f()] }")
        .with("override.tf", "variable \"w\" { sensitive = true }");
    let shown = folder.run(&["plan"]).stderr;
    assert!(shown.contains("v      = *********") && shown.contains("default = [*********, f()]"), "{shown}");
}
