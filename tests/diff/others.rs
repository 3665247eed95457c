//! Missing modules, providers, versions and the backend.

use crate::support::{changes, check, edited, listed};

#[test]
fn a_missing_module_is_told_by_its_call() {
    let with = |call: &str| {
        format!(
            "resource \"t_a\" \"x\" {{}}\nmodule \"m\" {{\n{call}\n}}\nresource \"t_a\" \"r\" {{ a = module.m.out }}"
        )
    };
    let calls = [
        ("source = \"example.test/a/b/‹c›d»\"", r#"(source): "example.test/a/b/c" -> "example.test/a/b/d""#),
        ("source = \"example.test/a/b/c\"\nversion = \"‹1›2».0.0\"", r#"(version): "1.0.0" -> "2.0.0""#),
        ("source = \"example.test/a/b/c\"\nteams = { a = t_a.x.‹id›arn» }", "teams.a: t_a.x.id -> t_a.x.arn"),
    ];
    for (call, change) in calls {
        let diff = edited(&with(call));
        assert_eq!(listed(&diff), ["affected t_a.r", "changed module.m"]);
        assert_eq!(changes(&diff, "module.m"), [change]);
    }
}

#[test]
fn each_instance_of_a_missing_module_has_its_own_status() {
    let text = r#"
        resource "t_a" "x" { a = ‹1›2» }
        module "m" {
          source   = "example.test/a/b/c"
          for_each = { same = 1, edited = ‹1›2», ‹old›new» = 1, reads = t_a.x.id }
          value    = each.value
        }
    "#;
    let calls = ["changed module.m[\"edited\"]", "added module.m[\"new\"]", "removed module.m[\"old\"]"];
    check(text, &[&["changed t_a.x"], &calls[..], &["affected module.m[\"reads\"]"]].concat());
}

#[test]
fn missing_modules_may_read_one_another_and_may_move() {
    let text = r#"
        module "‹a›c»" {
          source = "example.test/a/b/c"
          value  = module.b.out
        }
        module "b" {
          source = "example.test/a/b/c"
          value  = module.‹a›c».out
        }
        ‹›moved {
          from = module.a
          to   = module.c
        }»
    "#;
    check(text, &["moved module.c"]);
}

#[test]
fn a_provider_affects_its_instances_and_its_alias_is_only_a_name() {
    let with = |alias: &str, region: &str, choice: &str| {
        format!(
            "provider \"t\" {{ region = \"a\" }}\nprovider \"t\" {{\nalias = \"{alias}\"\nregion = \"{region}\"\n}}\n\
             resource \"t_a\" \"plain\" {{}}\nresource \"t_a\" \"r\" {{ provider = {choice} }}"
        )
    };
    check(&with("x", "‹b›c»", "t.x"), &["affected t_a.r", "changed provider.t.x"]);
    check(&with("‹x›y»", "b", "t.‹x›y»"), &[]);
    check(&with("x", "a", "t‹›.x»"), &[]);
    let diff = edited(&with("x", "b", "t‹›.x»"));
    assert_eq!(changes(&diff, "t_a.r"), [r#"(provider): "provider.t" -> "provider.t.x""#]);
}

#[test]
fn an_unknown_choice_of_a_provider_counts() {
    let text = r#"
        variable "u" {}
        provider "t" {
          alias    = "x"
          for_each = { a = 1, b = 2 }
          region   = each.key
        }
        resource "t_a" "r" { provider = t.x[var.u.‹a›b»] }
    "#;
    check(text, &["changed t_a.r"]);
}

#[test]
fn a_provider_with_no_configuration_is_not_listed() {
    check("‹›resource \"t_a\" \"r\" {}»\nlocals {}", &["added t_a.r"]);
}

#[test]
fn versions_and_the_backend_are_compared() {
    let diff = edited(
        r#"
        terraform {
          required_providers {
            aws    = { source = "hashicorp/aws", version = "~> ‹5›6».0" }
            random = { source = "hashicorp/random", version = "‹>=1,<4›< 4, >= 1»" }
          }
          backend "s3" { key = "‹a›b»" }
        }
        -- .terraform.lock.hcl --
        provider "example.test/acme/thing" {
          version = "1.‹0›1».0"
          hashes  = ["h1:‹a›b»", "zh:c"]
        }
        "#,
    );
    assert_eq!(
        listed(&diff),
        ["changed example.test/acme/thing", "changed hashicorp/aws", "changed backend"]
    );
    assert_eq!(changes(&diff, "hashicorp/aws"), [r#"constraints: "~> 5.0" -> "~> 6.0""#]);
    assert_eq!(changes(&diff, "example.test/acme/thing"), [r#"locked: "1.0.0" -> "1.1.0""#]);
    assert_eq!(changes(&diff, "backend"), [r#"key: "a" -> "b""#]);
}

#[test]
fn a_new_move_among_objects_that_cannot_be_listed_is_a_change() {
    let with = |from: &str, to: &str| {
        format!(
            "variable \"u\" {{}}\nmodule \"m\" {{ source = \"example.test/a/b/c\" }}\n\
             resource \"t_a\" \"r\" {{ for_each = var.u }}\n‹›moved {{\nfrom = {from}\nto = {to}\n}}»"
        )
    };
    check(&with("module.m.t_a.x", "module.m.t_a.y"), &["changed module.m"]);
    check(&with("t_a.r[\"a\"]", "t_a.r[\"b\"]"), &["changed t_a.r[*]"]);
    check(&with("t_a.other", "t_a.another"), &[]);
    check(&with("module.m.t_a.x", "module.m.t_a.y").replace("‹›", "‹").replace('»', "›»"), &[]);
}
