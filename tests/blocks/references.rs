use crate::support::check;

#[test]
fn an_undeclared_name_is_an_error_even_where_it_is_not_needed() {
    check(
        r#"variable "region" { default = 1 }
        data "x" "image" {}
        resource "x" "main" {}
        locals {
          a = try(var.regoin, 1) #! Did you mean "region
          b = true ? 1 : local.region #! Did you mean var.region
          c = x.image.id #! Did you mean data.x.image
          d = x.mian.id #! Did you mean "main
          e = vars.region #! Did you mean "var
          f = region #! Write `var.region`
          g = module.absent.o #! Undeclared module call
          h = path.file #! only `module`, `root` and `cwd`
        }"#,
        &[],
    );
}

#[test]
fn each_count_and_self_say_where_they_belong() {
    check(
        r#"locals { a = count.index } #! a block that sets `count`
        resource "x" "a" {
          count = 1
          b     = each.key #! write `count.index`
          c     = self.b #! `postcondition`
        }
        resource "x" "b" { for_each = each.value } #! once for the whole block"#,
        &[],
    );
}

#[test]
fn a_wrong_instance_key_shows_the_form_to_write() {
    check(
        r#"resource "x" "one" {}
        resource "x" "counted" { count = 1 }
        resource "x" "keyed" { for_each = {} }
        locals {
          a = x.one[0].id #! Write `x.one.id`
          b = x.counted.id #! Write `x.counted[0].id` for one, or `x.counted[*].id`
          c = x.keyed.id #! `values(x.keyed)[*].id`
          d = x.counted.count #! `length(x.counted)`
        }"#,
        &[],
    );
}

#[test]
fn paths_into_a_resource_are_checked_against_its_schema_once() {
    check(
        r#"resource "typed" "a" {
          lifecycle { ignore_changes = [name, nmae] } #! Did you mean "name
        }
        locals {
          caught   = try(typed.a.arn, 1) #! no attribute named "arn
          uncaught = typed.a.other #! "other
          set      = try(typed.a.zones[0], 1) #! Invalid index
          computed = try(typed.a[lower("ARN")], 1)
        }"#,
        &[],
    );
}

#[test]
fn depends_on_names_blocks_and_instances() {
    let text = r#"resource "x" "a" { count = 1 }
        module "m" { source = "./m" }
        resource "x" "b" {
          depends_on = [
            x.a[0], "x.a", module.m.out, x.b, path.module,
            x.a[0].id, #! not their attributes
            x.a[1 - 1], #! plain numbers or strings
          ]
        }
-- m/main.tf
        output "out" { value = 1 }"#;
    check(text, &[]);
}

#[test]
fn a_resource_may_depend_on_one_of_its_own_instances() {
    check(
        r#"resource "x" "a" {
          count      = 2
          depends_on = [x.a[0], x.a[7]]
        }"#,
        &["x.a[0] = {}", "x.a[1] = {} <- x.a[0]"],
    );
}

#[test]
fn the_data_of_a_check_is_its_own() {
    check(
        r#"check "c" {
          data "x" "d" { n = 1 }
          assert {
            condition     = data.x.d.n > 0
            error_message = "No."
          }
        }
        locals { n = data.x.d.n } #! only that block can read it"#,
        &[],
    );
}

#[test]
fn an_untaken_arm_that_leads_back_is_not_read() {
    check(
        r#"locals {
          a     = true ? 1 : local.b
          b     = local.a
          plain = "text"
        }
        output "o" { value = [local.b, true ? 1 : local.plain] }"#,
        &[r#"o = [1, "1"]"#],
    );
}
