use nigari::Value;

use crate::support::{check, check_with};

#[test]
fn a_second_declaration_is_refused_and_the_first_kept() {
    check(
        r#"locals { a = 1 }
        locals { a = 2 } #! already declares `local.a`
        resource "x" "a" {}
        data "x" "a" {}
        resource "x" "a" {} #! Duplicate
        provider "x" {}
        provider "x" {} #! an `alias`
        output "o" { value = local.a }"#,
        &["o = 1"],
    );
}

#[test]
fn a_broken_variable_stays_declared_and_its_readers_are_silent() {
    check(
        r#"variable "a" {
          type    = number
          default = "x" #! does not fit
        }
        variable "b" { defualt = 1 } #! Did you mean "default
        variable "c" {
          nullable = false
          default  = null #! cannot be null
        }
        variable "count" { default = 1 } #! Reserved
        output "o" { value = var.a.x + var.b[0] + var.c }"#,
        &["o = (unknown)"],
    );
}

#[test]
fn a_given_value_is_converted_filled_in_and_marked() {
    let text = r#"variable "shaped" { type = object({ a = optional(number, 1) }) }
        variable "strict" {
          nullable = false
          default  = "d"
        }
        variable "secret" { sensitive = true }
        variable "wrong" { type = number } #! The value given for var.wrong
        resource "x" "a" { all = [var.shaped, var.strict, var.secret] }"#;
    let given = |options: nigari::Options| {
        let options = options.variable_text("shaped", "{}").variable("strict", Value::null());
        options.variable("secret", 1).variable("wrong", true)
    };
    let expected = [r#"x.a = { all = [{ a = 1 }, "d", (sensitive)] }"#];
    check_with(text, given, &expected);
}

#[test]
fn only_an_ephemeral_variable_takes_an_ephemeral_value() {
    check(
        r#"variable "e" {
          default   = 1
          ephemeral = true
        }
        module "m" {
          source = "./m"
          stored = [var.e] #! Ephemeral value not allowed
        }
-- m/main.tf
        variable "stored" {}"#,
        &[],
    );
}

#[test]
fn an_output_takes_a_type_and_must_own_up_to_secrets() {
    check(
        r#"variable "e" {
          default   = 1
          ephemeral = true
        }
        output "typed" {
          type  = object({ a = string, b = optional(number, 2) })
          value = { a = 1 }
        }
        output "misfit" {
          type  = number
          value = [] #! does not fit
        }
        output "whole" {
          value     = [1]
          sensitive = true
        }
        output "leak" { value = [sensitive(1)] } #! sensitive = true
        output "stored" { value = [var.e] } #! ephemeralasnull
        output "empty" {} #! needs `value`"#,
        &[r#"typed = { a = "1", b = 2 }"#, "whole = (sensitive)"],
    );
}

#[test]
fn an_ephemeral_value_is_stored_only_where_it_may_be_write_only() {
    check(
        r#"variable "e" {
          default   = "x"
          ephemeral = true
        }
        resource "typed" "a" {
          secret = var.e
          name   = var.e #! phemeral
        }
        ephemeral "typed" "b" { name = var.e }
        resource "open" "c" { anything = var.e }"#,
        &[],
    );
}

#[test]
fn mistakes_in_settings_providers_and_calls() {
    check(
        r#"terraform {
          required_providers {
            a = { version = "latest" } #! Invalid version constraint
            b = { configuration_aliases = [a.x] } #! own name
          }
          backend "local" {} #! one `backend` or `cloud` block
          cloud {}
        }
        provider "a" { for_each = {} } #! without an alias
        provider "b" { count = 1 } #! not with `count`
        resource "x" "a" { provider = a["k"] } #! Invalid `provider`
        module "m" {
          source    = "./m${count.index}" #! once for the whole block
          count     = 1
          providers = { a = a, a = b } #! passed twice
          tags {} #! write `tags = {`
        }
        output "o" { value = provider::c::f() } #! required_providers"#,
        &[],
    );
}

#[test]
fn moves_and_removals_are_checked() {
    let moved = |from: &str, to: &str, note: &str| format!("moved {{ {note}\nfrom = {from}\nto = {to}\n}}\n");
    let blocks = [
        moved("x.counted", "x.counted[0]", ""),
        moved("x.e", "x.e", "#! the same"),
        moved("x.a", "module.a", "#! both be resources"),
    ];
    let rest = r#"resource "x" "counted" { count = 1 }
        resource "x" "single" {}
        removed { #! still declared
          from = x.single
          lifecycle { destroy = false }
        }
        removed { from = x.unsaid } #! without `destroy`
        removed { from = x.gone[0] } #! with no key
        removed {
          from = x.gone
          lifecycle { destroy = true }
          provisioner "local-exec" { command = count.index } #! when = destroy
        }"#;
    check(&(blocks.concat() + rest), &[]);
}

#[test]
fn an_import_is_expanded_over_any_collection() {
    check(
        r#"resource "x" "a" { count = 2 }
        import {
          for_each = ["p", "q"]
          to       = x.a[each.key]
          id       = each.value
        }
        import {
          for_each = x.a[0].ids
          to       = x.a[each.key]
          id       = "r"
        }
        import { #! no `resource "x" "b"` block
          to = x.b
          id = sensitive("s") #! cannot be sensitive
        }"#,
        &[r#"import x.a[0] = "p""#, r#"import x.a[1] = "q""#, r#"import x.a[*] = "r""#],
    );
}
