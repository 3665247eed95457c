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
