//! What nigari takes, and a strict evaluation refuses before anything is evaluated.

use crate::fixture::files;

const DECLARED: &str = r#"
    variable "v" { default = 0 }
    resource "a_b" "many" { count = 2 }
    module "m" {
      source   = "./m"
      for_each = { k = 1 }
    }
    -- m/main.tf --
    output "o" { value = 1 }"#;

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let fixture = files(&format!("{text}{DECLARED}"));
    fixture.check(&[]);
    fixture.with(|environment| environment.strict = true).check(expected);
}

#[test]
fn lifecycle_arguments_are_as_limited_as_in_opentofu() {
    for (argument, is_refused) in [
        ("create_before_destroy = 1 == 1", false),
        ("create_before_destroy = var.v == 0", true),
        ("prevent_destroy = var.v == 0", false),
        ("ignore_changes = [tags[\"a\"], rules[0]]", false),
        ("ignore_changes = [rules[count.index]]", true),
        ("replace_triggered_by = [a_b.many[count.index].id, a_b.many[0]]", false),
        ("replace_triggered_by = [a_b.many[count.index + 1]]", true),
    ] {
        let text = format!("resource \"a_b\" \"c\" {{\ncount = 1\nlifecycle {{ {argument} }}\n}}");
        check(&text, &Vec::from_iter(is_refused.then_some("error main.tf:3 OpenTofu refuses this")));
    }
}

#[test]
fn the_key_of_a_module_instance_stands_in_brackets() {
    check("locals { a = module.m[\"k\"].o }", &[]);
    check("locals { a = module.m.k.o }", &["error main.tf:1 OpenTofu refuses this"]);
}

#[test]
fn the_instances_of_a_provider_are_constant() {
    let repeating =
        |keys: &str| format!("provider \"a\" {{\nalias = \"x\"\nfor_each = {keys}\nr = module.m\n}}");
    check(&repeating("toset([var.v])"), &[]);
    check(&repeating("module.m"), &["error main.tf:3 OpenTofu refuses this"]);
}

#[test]
fn a_resource_waits_for_what_its_imports_read() {
    let importing = |id: &str| {
        format!("import {{\nto = a_b.many[0]\nid = {id}\n}}\nresource \"a_b\" \"c\" {{ v = a_b.many[1].v }}")
    };
    check(&importing("var.v"), &[]);
    check(&importing("a_b.c.v"), &["error main.tf:3 Cycle between blocks"]);
}

#[test]
fn provisioners_do_not_excuse_a_read_of_a_sibling() {
    let text =
        "resource \"a_b\" \"c\" {\ncount = 2\nv = 1\nprovisioner \"local-exec\" { command = a_b.c[0].id }\n}";
    check(text, &[]);
    check(&text.replace("v = 1", "v = a_b.c[0].v"), &["error main.tf:3 Cycle between blocks"]);
}
