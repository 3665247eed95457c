//! What OpenTofu 1.12 and Terraform 1.15 added, and the releases that a module asks for.

use nigari_model::{DEFAULT_HOST, OTHER_DEFAULT_HOST, RouteTarget};

use crate::fixture::{check, files, module};

#[test]
fn a_constraint_is_met_by_any_release_that_is_known() {
    let requiring = |constraint: &str| files(&format!("terraform {{ required_version = {constraint:?} }}"));
    for met in ["~> 1.11.0", "~> 0", "v1.11.5", "> 1.11", "~> 1.15", "1.15.2", "~> 1.12.3", ">= 1.13"] {
        requiring(met).check(&[]);
    }
    for newer in [">= 1.16", "~> 1.13.0", "~> 2.0"] {
        requiring(newer).check(&["warning main.tf:1 Newer release required"]);
    }
    for unmet in ["= 1.11", "~> 1.10.0", "> 2, < 1"] {
        requiring(unmet).check(&["error main.tf:1 Unmet required_version"]);
        requiring(unmet).partial().check(&["warning main.tf:1 Unmet required_version"]);
    }
    for invalid in ["", ">= 1.0 < 2", ">= 1.0.0-beta1"] {
        requiring(invalid).check(&["error main.tf:1 Invalid version constraint"]);
    }
}

#[test]
fn a_language_block_speaks_of_opentofu_alone() {
    let asking = |constraint: &str| {
        format!(
            "language {{\ncompatible_with {{\nopentofu = {constraint:?}\nother = x.y\n}}\nedition = tofu2024\nexperiments = []\n}}"
        )
    };
    check(&asking(">= 1.12"), &[]);
    check(&asking("~> 1.15"), &["warning main.tf:3 Newer release required"]);
    check(&asking("< 1.12"), &["error main.tf:3 Unmet required_version"]);
    check("language { edition = tofu2030 }", &["error main.tf:1 Unsupported language edition"]);
    check("language { experiments = [a] }", &["error main.tf:1 Unsupported experiment"]);
}

#[test]
fn partial_does_not_excuse_a_local_module_that_is_not_there() {
    files("module \"m\" { source = \"./modlues/x\" }")
        .partial()
        .check(&["error main.tf:1 Unreadable module directory"]);
}

#[test]
fn a_const_variable_takes_only_what_is_known_before_any_resource() {
    let passing = |value: &str| {
        format!(
            r#"module "m" {{
              source = "./m"
              count  = 1
              v      = {value}
            }}
            resource "a_b" "c" {{}}
            variable "early" {{ default = 1 }}
            variable "late" {{
              default = 1
              const   = false
            }}
            locals {{
              early = upper(var.early)
              late  = [local.early, a_b.c.id]
            }}
            -- m/main.tf --
            variable "v" {{}}
            module "n" {{
              source = "../n"
              v      = var.v
            }}
            -- n/main.tf --
            variable "v" {{ const = true }}"#
        )
    };
    check(&passing("local.early"), &[]);
    for (value, obstacle) in [("local.late", "a_b.c"), ("count.index", "`count`"), ("var.late", "var.late")] {
        let loaded = check(&passing(value), &["error m/main.tf:4 Value is not constant"]);
        assert!(loaded.problems[0].detail.contains(&format!("depends on {obstacle}")), "{value}");
    }
}

#[test]
fn a_source_cannot_read_a_variable_that_is_declared_not_const() {
    let text = "module \"m\" { source = var.v }\nvariable \"v\" {\ndefault = \"./m\"\nconst = false\n}\n-- m/main.tf --\nlocals {}";
    check(text, &["error main.tf:1 Module source is not static"]);
    check(&text.replace("false", "true"), &[]);
}

#[test]
fn only_the_root_backend_counts_and_it_reads_only_constants() {
    let module = |path: &str| {
        format!(
            "terraform {{\nbackend \"local\" {{ path = {path} }}\n}}\nresource \"a_b\" \"c\" {{}}\n\
             locals {{\nearly = path.module\nlate = a_b.c.id\n}}\n"
        )
    };
    check(&module("local.early"), &[]);
    check(&module("var.absent"), &["error main.tf:2 Undeclared variable"]);
    check(&module("a_b.c.id"), &["error main.tf:2 Value is not constant"]);
    check(&module("local.late"), &["error main.tf:2 Value is not constant"]);
    check(&(module("var.absent") + "-- override.tf --\nterraform {\nbackend \"s3\" {}\n}"), &[]);
    let called = format!("module \"m\" {{ source = \"./m\" }}\n-- m/main.tf --\n{}", module("var.absent"));
    check(&called, &["warning m/main.tf:2 Backend in a child module"]);
}

#[test]
fn actions_and_their_triggers_are_checked() {
    let triggering = |events: &str, action: &str| {
        format!(
            r#"resource "a_b" "c" {{
              lifecycle {{
                action_trigger {{
                  events    = [{events}]
                  actions   = [{action}]
                  condition = true
                }}
              }}
            }}
            action "a_call" "one" {{
              config {{ payload = a_b.c.id }}
            }}
            action "a_call" "many" {{
              count = 2
              config {{ payload = count.index }}
            }}"#
        )
    };
    let valid = triggering("after_create, before_update", "action.a_call.one, action.a_call.many[1]");
    files(&valid).with(|environment| environment.strict = true).check(&[]);
    check(&valid.replace("a_b.c.id", "var.absent"), &["error main.tf:11 Undeclared variable"]);
    check(
        &valid.replace("count = 2", "provider = a.absent").replace("count.index", "1").replace("[1]", ""),
        &["error main.tf:14 Undeclared provider configuration"],
    );
    for (events, action, expected) in [
        ("after_lunch", "action.a_call.one", "error main.tf:4 Invalid `events`"),
        ("after_create, after_create", "action.a_call.one", "error main.tf:4 Invalid `events`"),
        ("", "action.a_call.one", "error main.tf:4 Invalid `events`"),
        ("after_create", "a_b.c", "error main.tf:5 Invalid `actions`"),
        ("after_create", "action.a_call.two", "error main.tf:5 Undeclared action"),
        ("after_create", "action.a_call.many", "error main.tf:5 Missing instance key"),
        ("after_create", "action.a_call.one[0]", "error main.tf:5 Unexpected instance key"),
    ] {
        check(&triggering(events, action), &[expected]);
    }
}

#[test]
fn a_call_can_silence_the_deprecations_below_it() {
    let calling = |is_silent: bool| {
        format!(
            r#"module "m" {{
              source                     = "./m"
              ignore_nested_deprecations = {is_silent}
            }}
            -- m/main.tf --
            module "n" {{
              source = "../n"
              v      = 1
            }}
            -- n/main.tf --
            variable "v" {{ deprecated = "Old." }}"#
        )
    };
    check(&calling(true), &[]);
    check(&calling(false), &["warning m/main.tf:3 Deprecated variable"]);
}

#[test]
fn the_two_default_registries_are_one() {
    let text = format!(
        r#"terraform {{
          required_providers {{
            a = {{ source = "{DEFAULT_HOST}/org/a" }}
          }}
        }}
        provider "a" {{ region = 1 }}
        module "net" {{
          source    = "org/net/aws"
          providers = {{ a = a }}
        }}
        -- .terraform/modules/modules.json --
        {{"Modules": [{{"Key": "net", "Source": "{OTHER_DEFAULT_HOST}/org/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/net"}}]}}
        -- .terraform/modules/net/main.tf --
        terraform {{
          required_providers {{
            a = {{ source = "{OTHER_DEFAULT_HOST}/org/a" }}
          }}
        }}
        resource "a_b" "c" {{}}"#
    );
    let loaded = check(&text, &[]);
    assert!(matches!(module(&loaded, &["net"]).routes[0].target, RouteTarget::Block { distance: 1, .. }));
}
