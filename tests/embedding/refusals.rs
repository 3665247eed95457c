//! Errors and warnings that need evaluated values.

use crate::support::{plan, root};

/// Each diagnostic, as its line and its summary.
async fn diagnostics(main: &str, is_strict: bool) -> Vec<String> {
    let plan = plan(root(main).strict(is_strict)).await;
    plan.diagnostics()
        .iter()
        .map(|it| format!("{} {}", it.location().unwrap().line(), it.summary()))
        .collect()
}

const NONE: [&str; 0] = [];

fn import(arguments: &str) -> String {
    format!("import {{\n{arguments}\n}}\n")
}

const TARGETS: &str = "resource \"t_x\" \"a\" { count = 3 }\nresource \"t_x\" \"b\" {}\nlocals { one = 1 }";

#[tokio::test]
async fn imports_with_computed_keys_may_not_overlap() {
    let first = import("for_each = [0, 1]\nto = t_x.a[each.value]\nid = 1");
    let with = |key: &str| format!("{first}{}{TARGETS}", import(&format!("to = t_x.a[{key}]\nid = 2")));
    assert_eq!(diagnostics(&with("local.one + 1"), false).await, NONE);
    assert_eq!(diagnostics(&with("t_x.b.unknown"), false).await, NONE);
    assert_eq!(diagnostics(&with("local.one"), false).await, ["1 Imported twice"]);
    assert_eq!(diagnostics(&with("0"), false).await, ["1 Imported twice"]);
}

#[tokio::test]
async fn an_import_has_an_id_or_an_identity() {
    for (arguments, expected) in [
        ("identity = { name = local.one }", None),
        ("identity = \"a\"", Some("2 Invalid `identity` of an import")),
        ("identity = { name = sensitive(1) }", Some("2 Invalid `identity` of an import")),
        ("identity = {}\nid = 1", Some("1 Arguments exclude each other")),
        ("", Some("1 Missing required argument")),
    ] {
        let main = import(&format!("{arguments}\nto = t_x.b")) + TARGETS;
        assert_eq!(diagnostics(&main, true).await, Vec::from_iter(expected), "{arguments}");
    }
}

#[tokio::test]
async fn strict_needs_all_of_an_import_while_it_plans() {
    for arguments in [
        "id = t_x.b.id\nto = t_x.a[0]",
        "identity = { id = t_x.b.id }\nto = t_x.a[0]",
        "to = t_x.a[t_x.b.id]\nid = 1",
        "for_each = t_x.b.ids\nto = t_x.a[each.key]\nid = each.value",
    ] {
        let main = import(arguments) + TARGETS;
        assert_eq!(diagnostics(&main, false).await, NONE);
        assert_eq!(diagnostics(&main, true).await, ["2 OpenTofu refuses this"], "{arguments}");
    }
}

#[tokio::test]
async fn strict_refuses_what_depends_on_the_number_of_instances() {
    let provisioned = |count: u8| {
        format!(
            "resource \"t_x\" \"a\" {{\ncount = {count}\nprovisioner \"local-exec\" {{ command = t_x.a[count.index].id }}\n}}"
        )
    };
    let following = |count: u8| {
        format!(
            "resource \"t_x\" \"a\" {{ count = {count} }}\nresource \"t_x\" \"b\" {{\nlifecycle {{ replace_triggered_by = [t_x.a] }}\n}}"
        )
    };
    for (taken, refused) in [(provisioned(1), provisioned(2)), (following(1), following(0))] {
        assert_eq!(diagnostics(&taken, true).await, NONE);
        assert_eq!(diagnostics(&refused, false).await, NONE);
        assert_eq!(diagnostics(&refused, true).await, ["3 OpenTofu refuses this"]);
    }
}

#[tokio::test]
async fn a_count_cannot_be_ephemeral() {
    let main = "resource \"t_x\" \"a\" { count = var.n }\nvariable \"n\" {\ndefault = 1\nephemeral = true\n}";
    assert_eq!(diagnostics(main, false).await, ["1 Invalid `count` argument"]);
    assert_eq!(diagnostics(&main.replace("ephemeral", "sensitive"), false).await, NONE);
}

#[tokio::test]
async fn an_assertion_that_cannot_be_decided_is_a_warning_in_a_plan() {
    let main = "check \"c\" {\nassert {\ncondition = t_x.b.up\nerror_message = \"Down.\"\n}\n}\nresource \"t_x\" \"b\" {}";
    assert_eq!(diagnostics(main, false).await, ["3 Assertion not decided"]);
    assert!(plan(root(main).phase(nigari::Phase::Validate)).await.diagnostics().is_empty());
}

#[tokio::test]
async fn a_resource_can_ask_to_be_forgotten() {
    let main = "resource \"t_x\" \"a\" {\nlifecycle { destroy = false }\n}\nresource \"t_x\" \"b\" {}";
    let plan = plan(root(main)).await;
    assert_eq!(plan.resources().iter().map(|it| it.lifecycle().destroy()).collect::<Vec<_>>(), [false, true]);
}

#[tokio::test]
async fn an_action_has_the_errors_that_no_input_could_avoid() {
    let action = |value: &str| {
        format!(
            "action \"t_call\" \"a\" {{\ncount = 2\nconfig {{ v = {value} }}\n}}\n\
             resource \"t_x\" \"none\" {{ count = 0 }}\nlocals {{ l = {{ k = 1 }} }}"
        )
    };
    assert_eq!(diagnostics(&action("[t_x.none[count.index].id, upper(local.l.k)]"), false).await, NONE);
    assert_eq!(diagnostics(&action("local.l.typo"), false).await, ["3 Unknown attribute"]);
    assert_eq!(diagnostics(&action("lenght([])"), false).await, ["3 Unknown function"]);
}

#[tokio::test]
async fn a_backend_takes_nothing_sensitive() {
    let backend = |value: &str| {
        format!(
            "terraform {{\nbackend \"http\" {{ password = {value} }}\n}}\nvariable \"v\" {{\ndefault = 1\nsensitive = true\n}}"
        )
    };
    assert_eq!(diagnostics(&backend("nonsensitive(var.v)"), false).await, NONE);
    assert_eq!(diagnostics(&backend("upper(var.v)"), false).await, ["2 Sensitive value in a backend"]);
    assert_eq!(diagnostics(&backend("lenght([])"), false).await, ["2 Unknown function"]);
}

#[tokio::test]
async fn a_resource_does_not_wait_for_the_condition_of_its_trigger() {
    let triggering = |condition: &str| {
        format!(
            r#"resource "t_x" "a" {{
              lifecycle {{
                action_trigger {{
                  events    = [after_create]
                  actions   = [action.t_call.a]
                  condition = {condition}
                }}
              }}
            }}
            resource "t_x" "b" {{ after = t_x.a.id }}
            action "t_call" "a" {{}}"#
        )
    };
    assert_eq!(diagnostics(&triggering("t_x.a.on && t_x.b.on"), true).await, NONE);
    assert_eq!(diagnostics(&triggering("[]"), false).await, ["6 Invalid condition"]);
}

#[tokio::test]
async fn a_removed_block_lends_its_connection_to_its_provisioners() {
    let main = r#"removed {
      from = t_x.a
      lifecycle { destroy = true }
      connection { host = self.ip }
      provisioner "remote-exec" {
        when   = destroy
        inline = ["halt"]
      }
    }"#;
    assert_eq!(diagnostics(main, false).await, NONE);
    let foreign = main.replace("self.ip", "local.ip") + "\nlocals { ip = 1 }";
    assert_eq!(diagnostics(&foreign, false).await, ["4 Reference not allowed in a destroy provisioner"]);
}
