use nigari::{Value, When};

use crate::support::{check, start};

#[test]
fn lifecycle_arguments_are_expressions() {
    check(
        r#"variable "on" { default = "true" }
        resource "x" "a" { count = 2 }
        resource "x" "flag" {}
        resource "x" "b" {
          count = 1
          lifecycle {
            create_before_destroy = var.on
            prevent_destroy       = x.flag.on
            ignore_changes        = [tags["k${count.index}"], "name", rules[x.flag.n].port]
            replace_triggered_by  = [x.a[count.index + 1].id]
          }
        }"#,
        &[
            "x.b[0] = {} <- x.a[1] <- x.flag",
            "x.b[0] creates first: true, kept: (unknown), ignores self.tags.k0, ignores self.name, \
             ignores self.rules[*].port, follows x.a[1].id",
        ],
    );
}

#[test]
fn mistakes_in_a_lifecycle() {
    check(
        r#"variable "v" { default = 1 }
        resource "x" "a" { count = 1 }
        resource "x" "b" {
          lifecycle {
            create_before_destroy = null #! true or false
            prevent_destroy       = sensitive(true) #! cannot be sensitive
            ignore_changes        = ["*"] #! ignore_changes = all
            replace_triggered_by = [
              var.v, #! terraform_data
              x.a.id, #! Missing instance key
              x.a[3], #! Invalid index
              x.absent, #! Undeclared
            ]
          }
          lifecycle {} #! Repeated block
        }
        data "x" "c" {
          lifecycle { prevent_destroy = true } #! Only a `resource` block
        }"#,
        &[],
    );
}

#[test]
fn provisioners_are_checked_against_their_schemas() {
    check(
        r#"locals { a = 1 }
        resource "x" "a" {
          connection { #! needs `host`
            type = "winrm" #! Deprecated connection type
          }
          provisioner "local-exec" {} #! needs `command`
          provisioner "local-exec" { comand = "c" } #! Did you mean "command
          provisioner "file" { destination = "d" } #! exactly one of
          provisioner "chef" {} #! Unsupported provisioner
          provisioner "local-exec" {
            when       = destroy
            on_failure = retry #! `fail` or `continue`
            command    = local.a #! can read only `self`
          }
        }"#,
        &[],
    );
}

#[test]
fn a_provisioner_fails_a_plan_only_if_no_input_could_save_it() {
    check(
        r#"variable "l" { default = [] }
        locals {
          fixed = []
          given = var.l
        }
        resource "x" "other" {}
        resource "x" "a" {
          count = 2
          provisioner "local-exec" { command = "${var.l[0]} ${local.given[0]} ${["one"][count.index]} ${x.other.id}" }
          provisioner "local-exec" { command = local.fixed } #! does not fit
        }"#,
        &["x.a[1] = {} <- x.other"],
    );
}

#[test]
fn a_provisioner_may_name_its_own_instance() {
    check(
        r#"resource "x" "one" {
          provisioner "local-exec" { command = x.one.id }
        }
        resource "x" "a" {
          count = 2
          provisioner "local-exec" { command = x.a[0].id }
        }"#,
        &["x.one = {}", "x.a[0] = {}", "x.a[1] = {} <- x.a[0]"],
    );
}

#[test]
fn provisioners_are_evaluated_for_a_given_self() {
    let text = r#"resource "x" "a" {
          connection {
            host = self.ip
            user = "root"
          }
          provisioner "local-exec" { command = "create" }
          provisioner "remote-exec" {
            when       = destroy
            on_failure = continue
            inline     = [self.ip, 1]
            connection { user = "admin" }
          }
        }"#;
    let (evaluation, this) = (start(text), Value::object([("ip", "address")]));
    let found = evaluation.provisioners(&"x.a".parse().unwrap(), When::Destroy, this).wait().unwrap().value;
    let [provisioner] = &found[..] else { panic!("one runs on destruction") };
    let part = |value: &Value, name: &str| value.get(name).unwrap().to_string();
    assert!(provisioner.type_name() == "remote-exec" && provisioner.continues_on_failure());
    assert!(part(provisioner.config(), "inline").contains(r#"["address", "1"]"#));
    assert_eq!(
        [part(provisioner.connection(), "host"), part(provisioner.connection(), "user")],
        ["\"address\"", "\"admin\""]
    );
}
