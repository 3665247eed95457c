//! Diagnostics as buffers and the disk change.

use serde_json::json;

use crate::support::{Editor, each};

#[test]
fn they_come_and_go_with_an_unsaved_buffer() {
    let mut editor =
        Editor::editing(&[("main.tf", "locals { a = 1 }"), ("b.tf", "locals { b = local.a + 1 }")]);
    editor.diagnostics("main.tf", &[]);
    editor.set("main.tf", "locals { a = \"x\" }");
    let found = editor.diagnostics("b.tf", &["invalid_operand"]);
    assert!(found[0]["message"].as_str().unwrap().ends_with("\nlocal.a is \"x\"."), "{found}");
    editor.set("main.tf", "locals {\n a = 1 +\n}");
    editor.diagnostics("main.tf", &["syntax_error"]);
    editor.diagnostics("b.tf", &[]);
    editor.close("main.tf");
    editor.diagnostics("main.tf", &[]);
}

#[test]
fn a_refused_value_is_marked_where_it_is_set() {
    let mut editor = Editor::editing(&[
        ("main.tf", "variable \"n\" { type = number }"),
        ("terraform.tfvars", "n = \"x\""),
    ]);
    let found = editor.diagnostics("terraform.tfvars", &["invalid_variable_value"]);
    assert_eq!(found[0]["range"]["start"], json!({"line": 0, "character": 4}));
}

#[test]
fn each_member_of_a_cycle_is_related() {
    let mut editor = Editor::editing(&[
        ("a.tf", "locals {\n a = local.b\n c = local.a\n}"),
        ("b.tf", "locals { b = local.c }"),
    ]);
    let found = editor.diagnostics("a.tf", &["dependency_cycle"]);
    let related = each(&found[0]["relatedInformation"], |it| {
        format!("{} {}", editor.name_of(&it["location"]), it["message"].as_str().unwrap())
    });
    let expected = [
        "a.tf:2:5 local.a waits for local.b",
        "b.tf:1:13 local.b waits for local.c",
        "a.tf:3:5 local.c waits for local.a",
    ];
    assert_eq!(related, expected);
}

#[test]
fn a_variable_file_is_checked_against_its_module() {
    let mut editor = Editor::new(&[("a/main.tf", "variable \"n\" { type = number }"), ("a/env/.keep", "")]);
    for name in ["a/terraform.tfvars", "a/env/prod.tfvars"] {
        editor.set(name, "n = \"x\"\nother = 1");
        editor.diagnostics(name, &["invalid_variable_value", "value_for_undeclared_variable"]);
        editor.set(name, "n = \"7\"");
        editor.diagnostics(name, &[]);
        assert_eq!(editor.hover(name, "|n"), "7");
        editor.close(name);
    }
    editor.set("elsewhere.tfvars", "n = (");
    editor.diagnostics("elsewhere.tfvars", &["syntax_error"]);
}

#[test]
fn they_follow_the_disk() {
    let mut editor = Editor::editing(&[("main.tf", "locals { a = [file(\"data/f\"), local.b] }")]);
    editor.diagnostics("main.tf", &["invalid_function_argument", "undeclared_local"]);
    editor.store("draft", "locals { b = 1 }");
    std::fs::rename(editor.top.join("draft"), editor.top.join("b.tf")).unwrap();
    editor.diagnostics("main.tf", &["invalid_function_argument"]);
    editor.store("data/f", "text");
    editor.diagnostics("main.tf", &[]);
    std::fs::remove_dir_all(editor.top.join("data")).unwrap();
    editor.diagnostics("main.tf", &["invalid_function_argument"]);
}

#[cfg(unix)]
#[test]
fn a_buffer_is_read_through_a_link_to_its_file() {
    let mut editor =
        Editor::new(&[("a/main.tf", "locals { a = local.b }"), ("shared/b.tf", "locals { b = 1 }")]);
    std::os::unix::fs::symlink("../shared/b.tf", editor.top.join("a/b.tf")).unwrap();
    editor.open("a/main.tf");
    editor.set("shared/b.tf", "");
    editor.diagnostics("a/main.tf", &["undeclared_local"]);
}

#[test]
fn what_is_absent_is_no_mistake() {
    let text = "variable \"v\" {}\nmodule \"m\" { source = \"a/b/c\" }";
    let found = Editor::editing(&[("main.tf", text)]).diagnostics("main.tf", &["module_not_installed"]);
    assert_eq!(found[0]["severity"], 3);
}

#[test]
fn file_functions_keep_to_the_repository() {
    let mut editor =
        Editor::editing(&[("main.tf", "locals { a = file(\"../outside\") }"), ("../outside", "hunter")]);
    assert!(editor.hover("main.tf", "|a =").starts_with("(unknown)"));
    assert!(!json!(editor.log).to_string().contains("hunter"));
}

#[test]
fn a_variable_file_is_not_held_against_a_module_that_it_is_not_for() {
    let files = [
        ("shared/prod/db.tfvars", "size = 1"),
        ("shared/common.tf", "variable \"a\" {}"),
        ("db/main.tf", "variable \"size\" {}"),
    ];
    let mut editor = Editor::editing(&files);
    editor.diagnostics(files[0].0, &[]);
    assert_eq!(editor.hover(files[0].0, "|size"), "no hover");
    editor.open("db/main.tf");
    editor.configure(json!({"varFiles": [files[0].0]}));
    assert_eq!(editor.hover(files[0].0, "|size"), "1");
}
