//! Test files are checked, and their names lead into the module. They are not run.

use crate::support::{Editor, each};

const NAME: &str = "tests/a.tftest.hcl";
const TEST: &str = r#"variables { size = 1 }
run "setup" {
  module { source = "./tests/helper" }
  variables { size = 2 }
}
run "main" {
  command = plan
  variables { size = run.setup.id }
  assert {
    condition     = output.id == a_b.c.id
    error_message = "No."
  }
}
"#;
const MODULE: &str = "variable \"size\" {}\nresource \"a_b\" \"c\" {}\noutput \"id\" { value = 1 }";

fn editor() -> Editor {
    Editor::editing(&[(NAME, TEST), ("main.tf", MODULE), ("tests/helper/main.tf", MODULE)])
}

#[test]
fn mistakes_come_and_go() {
    let mut editor = editor();
    editor.diagnostics(NAME, &[]);
    editor.set(NAME, &TEST.replace("= plan", "= destroy").replace("error_message", "message"));
    let found = editor
        .diagnostics(NAME, &["wrong_argument_type", "missing_required_argument", "unsupported_argument"]);
    assert_eq!(found[0]["range"]["start"]["line"], 6);
    editor.set(NAME, "run {");
    editor.diagnostics(NAME, &["syntax_error"]);
    editor.close(NAME);
    editor.diagnostics(NAME, &[]);
}

#[test]
fn a_name_belongs_to_the_module_of_its_run() {
    let mut editor = editor();
    editor.open("main.tf");
    for (method, name, marked, expected) in [
        ("definition", NAME, "|size = 1", "main.tf:1:10"),
        ("definition", NAME, "|size = 2", "tests/helper/main.tf:1:10"),
        ("definition", NAME, "./|tests", "tests/helper/main.tf:1:0"),
        ("definition", NAME, "run.|setup", "tests/a.tftest.hcl:2:5"),
        ("definition", NAME, "setup.|id", "tests/helper/main.tf:3:8"),
        ("definition", NAME, "output.|id", "main.tf:3:8"),
        ("definition", NAME, "a_b.|c", "main.tf:2:16"),
        ("references", NAME, "\"|setup", "tests/a.tftest.hcl:8:21"),
        ("references", "main.tf", "\"|size", "tests/a.tftest.hcl:1:12 tests/a.tftest.hcl:8:14"),
    ] {
        let found = editor.ask(&format!("textDocument/{method}"), editor.place(name, marked));
        assert_eq!(each(&found, |it| editor.name_of(it)).join(" "), expected, "{marked}");
    }
    assert_eq!(editor.complete(NAME, "output.|id"), ["id"]);
    assert_eq!(editor.complete(NAME, "run.|setup"), ["main", "setup"]);
}
