//! Which inputs a file is shown with.

use serde_json::json;

use crate::support::Editor;

const CHILD: &str =
    "variable \"n\" {}\nlocals { half = 2 / var.n }\nresource \"a_b\" \"c\" { count = var.n }";

fn calling(arguments: &str) -> String {
    format!("module \"m\" {{\n source = \"../m\"\n {arguments}\n}}")
}

#[test]
fn a_child_is_shown_as_each_caller_uses_it() {
    let (a, b) = (calling("n = 1"), calling("for_each = { x = 2 }\n n = each.value"));
    let mut editor = Editor::editing(&[("m/main.tf", CHILD), ("a/main.tf", &a), ("b/main.tf", &b)]);
    assert_eq!(editor.hover("m/main.tf", "|half"), "# a module.m\n2\n\n# b module.m[\"x\"]\n1");
    assert_eq!(editor.hints("m/main.tf"), ["2 = 2 | 1", "3 1 to 2 instances each"]);
    editor.set("a/main.tf", &calling("n = -1"));
    let found = editor.diagnostics("m/main.tf", &["unusable_value"]);
    assert!(found[0]["message"].as_str().unwrap().ends_with("\nStack: a"), "{found}");
    editor.configure(json!({"stack": "b"}));
    assert_eq!(editor.hover("m/main.tf", "|half"), "# module.m[\"x\"]\n1");
    editor.configure(json!({"stack": "m"}));
    assert!(editor.hover("m/main.tf", "|half").starts_with("(unknown)"));
}

#[test]
fn a_module_is_shown_alone_until_a_caller_makes_an_instance() {
    let mut editor = Editor::editing(&[("m/main.tf", CHILD)]);
    assert_eq!(
        editor.hover("m/main.tf", "var.|n"),
        "(unknown)\n# Unknown: var.n is set by no variable file (main.tf:1)"
    );
    editor.store("a/main.tf", &calling("n = -1"));
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("a/main.tf")}}));
    editor.diagnostics("m/main.tf", &["unusable_value"]);
    editor.set("a/main.tf", &calling("count = 0\n n = 1"));
    assert!(editor.hover("m/main.tf", "var.|n").starts_with("# No caller makes an instance"));
}

#[test]
fn settings_choose_the_stack_its_variable_files_and_mocks() {
    let main = "variable \"v\" {}\ndata \"a_b\" \"c\" {}\nlocals { all = [var.v, data.a_b.c.id] }";
    let manifest =
        "version = 1\nstack \"s\" {\n for_each = { x = 1, y = 2 }\n directory = \".\"\n variables = {}\n}";
    let mocks = |id| format!("override_data {{\n target = data.a_b.c\n values = {{ id = {id} }}\n}}");
    let mut editor = Editor::editing(&[
        ("main.tf", main),
        ("nigari.hcl", manifest),
        ("v.tfvars", "v = 1"),
        ("m.hcl", &mocks(2)),
    ]);
    assert!(editor.hover("main.tf", "|all").starts_with("# s[\"x\"], and 1 more\n[(unknown), (unknown)]"));
    editor.configure(json!({"stack": "s[\"y\"]", "varFiles": ["v.tfvars"], "mocks": ["m.hcl"]}));
    assert_eq!(editor.hover("main.tf", "|all"), "[1, 2]");
    editor.diagnostics("main.tf", &[]);
    editor.set("m.hcl", &mocks(3));
    assert_eq!(editor.hover("main.tf", "|all"), "[1, 3]");
    editor.set("m.hcl", "(");
    editor.diagnostics("m.hcl", &["syntax_error"]);
}

#[test]
fn settings_are_asked_for_if_the_editor_keeps_them() {
    let editor =
        Editor::uninitialized(&[("main.tf", "variable \"v\" {}"), ("v.tfvars", "v = 1")], |options| options);
    let mut editor = editor.initialized(json!({"workspace": {"configuration": true}}));
    let id = editor
        .wait(|log| Some(log.iter().find(|it| it["method"] == "workspace/configuration")?["id"].clone()));
    editor.send_body(&json!({"id": id, "result": [{"varFiles": ["v.tfvars"]}]}).to_string());
    editor.open("main.tf");
    assert_eq!(editor.hover("main.tf", "\"|v"), "1");
}

#[test]
fn a_mistake_in_the_settings_is_told_and_none_fetches() {
    let mut editor = Editor::editing(&[("main.tf", "module \"m\" { source = \"a/b/c\" }")]);
    editor.configure(json!({"fetch": true, "stack": "absent", "mocks": ["absent.hcl"]}));
    editor.warning("There is no setting `fetch`");
    editor.warning("names nothing: `absent`");
    editor.configure(json!({"varFiles": "a.tfvars"}));
    editor.warning("lists of paths");
    editor.configure(json!({"fetch": true, "mocks": ["absent.hcl"]}));
    editor.diagnostics("main.tf", &["cannot_read_mocks", "module_not_installed"]);
}

#[test]
fn a_module_outside_the_folder_is_shown_as_an_open_stack_uses_it() {
    let mut editor = Editor::editing(&[("main.tf", &calling("n = 2")), ("../m/main.tf", CHILD)]);
    editor.diagnostics("main.tf", &[]);
    editor.open("../m/main.tf");
    assert_eq!(editor.hover("../m/main.tf", "|half"), "# module.m\n1");
}

#[test]
fn a_manifest_is_followed_on_the_disk() {
    let mut editor = Editor::editing(&[("a/m/main.tf", CHILD)]);
    editor.diagnostics("a/m/main.tf", &[]);
    editor
        .store("nigari.hcl", "version = 1\nstack \"s\" {\n directory = \"a/m\"\n variables = { n = -1 }\n}");
    editor.diagnostics("a/m/main.tf", &["unusable_value"]);
}

#[test]
fn a_caller_counts_before_it_is_saved() {
    let mut editor = Editor::new(&[("m/main.tf", CHILD), ("b/main.tf", "")]);
    editor.set("unsaved/main.tf", &calling("n = 1"));
    editor.diagnostics("unsaved/main.tf", &[]);
    editor.close("unsaved/main.tf");
    editor.open("m/main.tf");
    editor.set("b/main.tf", &calling("n = 2"));
    assert_eq!(editor.hover("m/main.tf", "|half"), "# module.m\n1");
    editor.set("new/main.tf", &calling("n = 1"));
    editor.set("b/main.tf", &(calling("n = 2") + "\nlocals {\n a =\n}"));
    assert_eq!(editor.hover("m/main.tf", "|half"), "# b module.m\n1\n\n# new module.m\n2");
    editor.close("b/main.tf");
    editor.set("new/main.tf", "");
    assert!(editor.hover("m/main.tf", "|half").starts_with("(unknown)"));
    editor.set("nigari.hcl", "version = 1\nstack \"s\" {\n directory = \"m\"\n variables = { n = 4 }\n}");
    assert_eq!(editor.hover("m/main.tf", "|half"), "0.5");
    editor.set("nigari.hcl", "version = 2");
    editor.diagnostics("nigari.hcl", &["unsupported_manifest_version"]);
}

#[test]
fn a_file_of_many_stacks_says_so_and_prefers_those_that_are_open() {
    let mut editor = Editor::new(&[("m/main.tf", CHILD), ("z/main.tf", &calling("n = 4"))]);
    (0..9).for_each(|stack| editor.store(&format!("s{stack}/main.tf"), &calling("n = 1")));
    editor.open("m/main.tf");
    let found = editor.diagnostics("m/main.tf", &["stacks_left_out"]);
    assert!(
        found[0]["message"].as_str().unwrap().contains("10 stacks") && found[0]["severity"] == 3,
        "{found}"
    );
    assert_eq!(editor.hints("m/main.tf")[0], "2 = 2 | …");
    editor.open("z/main.tf");
    assert!(editor.hover("m/main.tf", "|half").contains("# z module.m\n0.5"));
    editor.configure(json!({"stack": "z"}));
    editor.diagnostics("m/main.tf", &[]);
}
