use nigari_model::{BoundCall, Given, Limit};

use crate::fixture::{Fixture, check, files, module};

/// The call is on line 1, and `rest` starts on line 2.
fn calling(source: &str, rest: &str) -> Fixture {
    files(&format!("module \"m\" {{ source = {source} }}\n{rest}\n-- m/main.tf --\nlocals {{}}"))
}

#[test]
fn a_source_may_use_locals_variables_and_functions() {
    let rest =
        "variable \"v\" { type = object({ a = optional(string, \"M\") }) }\nlocals { l = lower(var.v.a) }";
    let loaded = calling(r#""${path.module}/${local.l}""#, rest).flag("v", "{}").check(&[]);
    assert_eq!(module(&loaded, &["m"]).directory, "m");
}

#[test]
fn each_caller_chooses_its_own_source() {
    let text = r#"
        module "one" {
          source = "./pick"
          which  = "a"
          other  = terraform_data.r.id
        }
        module "two" { source = "./pick" }
        resource "terraform_data" "r" {}
        -- pick/main.tf --
        variable "which" { default = "b" }
        variable "other" { default = null }
        module "m" { source = "../${var.which}" }
        -- a/main.tf --
        locals {}
        -- b/main.tf --
        locals {}"#;
    let loaded = check(text, &[]);
    assert_eq!(["one", "two"].map(|call| module(&loaded, &[call, "m"]).directory.as_str()), ["a", "b"]);
    check(
        &text.replace("var.which", "var.other").replace("null", "\"b\""),
        &["error pick/main.tf:3 Module source is not static"],
    );
}

#[test]
fn a_source_that_cannot_be_used_is_one_error_at_the_source() {
    for (source, rest, summary) in [
        (
            "true ? \"./m\" : local.l",
            "locals { l = a_b.c.id }\nresource \"a_b\" \"c\" {}",
            "Module source is not static",
        ),
        ("try(\"./m\", a_b.c.id)", "resource \"a_b\" \"c\" {}", "Module source is not static"),
        ("module.n.o", "module \"n\" { source = \"./m\" }", "Module source is not static"),
        ("sensitive(\"./m\")", "", "Module source must not be secret"),
        (
            "var.v",
            "variable \"v\" {\ndefault = \"./m\"\nephemeral = true\n}",
            "Module source must not be secret",
        ),
        ("null", "", "Invalid module source"),
        ("[\"./m\"]", "", "Invalid module source"),
        ("\"m\"", "", "Invalid module source"),
        ("\"./absent\"", "", "Unreadable module directory"),
        ("\"./\"", "", "Module calls itself"),
    ] {
        let loaded = calling(source, rest).check(&[&format!("error main.tf:1 {summary}")]);
        assert!(matches!(module(&loaded, &[]).calls[0], BoundCall::Missing { is_error: true }));
    }
}

#[test]
fn what_a_validation_reads_does_not_bear_on_a_source() {
    let rest = r#"
        resource "terraform_data" "r" {}
        variable "v" {
          default = "./m"
          validation {
            condition     = var.v == terraform_data.r.id
            error_message = "No."
          }
        }"#;
    assert_eq!(module(&calling("var.v", rest).check(&[]), &["m"]).directory, "m");
}

#[test]
fn a_loop_of_locals_ends_and_is_left_to_the_supervisor() {
    let loaded = calling("local.a", "locals {\na = local.b\nb = local.a\n}").check(&[]);
    assert!(matches!(module(&loaded, &[]).calls[0], BoundCall::Missing { is_error: true }));
}

#[test]
fn a_long_chain_of_locals_needs_no_stack() {
    let chain: String = (0..30_000).map(|at| format!("l{at} = local.l{}\n", at + 1)).collect();
    let loaded = calling("local.l0", &format!("locals {{\n{chain}l30000 = \"./m\"\n}}")).check(&[]);
    assert_eq!(module(&loaded, &["m"]).directory, "m");
}

#[test]
fn an_unset_variable_in_a_source_depends_on_the_mode() {
    let fixture = || calling("var.v", "variable \"v\" {}");
    fixture().check(&["error main.tf:2 Variable not set"]);
    fixture().validating().check(&["error main.tf:1 Module source is not known"]);
    let loaded = fixture()
        .partial()
        .check(&["warning main.tf:2 Variable not set", "warning main.tf:1 Module source is not known"]);
    assert!(matches!(module(&loaded, &[]).calls[0], BoundCall::Missing { is_error: false }));
    let loaded = fixture().validating().flag("v", "./m").check(&[]);
    assert!(module(&loaded, &["m"]).directory == "m" && matches!(loaded.inputs[..], [Given::Anything]));
}

#[test]
fn a_module_may_not_call_itself_through_others() {
    let text = r#"
        module "a" { source = "./a" }
        -- a/main.tf --
        module "b" { source = "../b" }
        -- b/main.tf --
        module "a" { source = "../a" }"#;
    check(text, &["error b/main.tf:1 Module calls itself"]);
}

/// Each of `depth` modules calls the next one `width` times.
fn ladder(depth: usize, width: usize) -> Fixture {
    let calls = |to: String| {
        (0..width).map(|at| format!("module \"m{at}\" {{ source = \"{to}\" }}\n")).collect::<String>()
    };
    let rungs: String =
        (1..depth).map(|at| format!("-- d{at}/main.tf --\n{}", calls(format!("../d{}", at + 1)))).collect();
    files(&format!("{}{rungs}-- d{depth}/main.tf --\nlocals {{}}", calls("./d1".into())))
}

#[test]
fn calls_nest_up_to_the_limit() {
    ladder(64, 1).check(&[]);
    ladder(65, 1).check(&["error d64/main.tf:1 Module depth limit exceeded"]);
}

#[test]
fn a_tree_that_doubles_is_refused_without_being_built() {
    let fixture = ladder(60, 2).with(|environment| environment.limits.set(Limit::Nodes, u64::MAX));
    assert!(fixture.check(&["error Node limit exceeded"]).root.is_none());
}

#[test]
fn every_path_of_calls_has_its_own_id() {
    let loaded = ladder(3, 2).check(&[]);
    let (mut ids, mut open) = (Vec::new(), vec![module(&loaded, &[])]);
    while let Some(tree) = open.pop() {
        ids.push(tree.id);
        open.extend(tree.calls.iter().filter_map(|call| match call {
            BoundCall::Loaded { child, .. } => Some(&**child),
            BoundCall::Missing { .. } => None,
        }));
    }
    ids.sort_unstable();
    assert_eq!(ids, (0..15).collect::<Vec<_>>());
}
