//! Definitions and references.

use crate::support::{Editor, each};

const ROOT: &str = r#"module "net" {
  source = "../net"
  count  = 1
  cidr   = var.cidr
}
variable "cidr" {}
output "ids" { value = [for n in module.net[*].id : "${n}${n}"] }
"#;
const OTHER: &str = "module \"x\" {\n  source = \"../net\"\n  cidr = 1\n}\nlocals { id = module.x.id }";
const CHILD: &str = "variable \"cidr\" {}\noutput \"id\" { value = var.cidr }";

fn editor() -> Editor {
    let files = [
        ("a/main.tf", ROOT),
        ("a/terraform.tfvars", "cidr = 1"),
        ("b/main.tf", OTHER),
        ("net/main.tf", CHILD),
    ];
    Editor::editing(&files)
}

fn find(editor: &mut Editor, method: &str, name: &str, marked: &str) -> String {
    let found = editor.ask(&format!("textDocument/{method}"), editor.place(name, marked));
    each(&found, |location| editor.name_of(location)).join(" ")
}

#[test]
fn a_definition_may_be_in_another_module() {
    let mut editor = editor();
    for (marked, expected) in [
        ("var.|cidr", "a/main.tf:6:10"),
        ("var.cidr|", "a/main.tf:6:10"),
        ("|cidr   =", "net/main.tf:1:10"),
        ("../|net", "net/main.tf:1:0"),
        ("module.|net[", "a/main.tf:1:8"),
        ("[*].|id", "net/main.tf:2:8"),
        ("${|n}", "a/main.tf:7:28"),
        ("|count", ""),
    ] {
        assert_eq!(find(&mut editor, "definition", "a/main.tf", marked), expected, "{marked}");
    }
    editor.open("a/terraform.tfvars");
    assert_eq!(find(&mut editor, "definition", "a/terraform.tfvars", "|cidr"), "a/main.tf:6:10");
}

#[test]
fn references_are_found_in_every_caller() {
    let mut editor = editor();
    for (marked, expected) in [
        ("\"|cidr\"", "a/main.tf:4:11 a/terraform.tfvars:1:0"),
        ("|cidr   =", "net/main.tf:2:22 a/main.tf:4:2 b/main.tf:3:2"),
        ("[*].|id", "a/main.tf:7:47 b/main.tf:5:23"),
        ("|source", "a/main.tf:2:2 b/main.tf:2:2"),
        ("for |n", "a/main.tf:7:55 a/main.tf:7:59"),
    ] {
        assert_eq!(find(&mut editor, "references", "a/main.tf", marked), expected, "{marked}");
    }
    let mut params = editor.place("a/main.tf", "module.|net[");
    params["context"]["includeDeclaration"] = true.into();
    let found = editor.ask("textDocument/references", params);
    assert_eq!(each(&found, |it| editor.name_of(it)), ["a/main.tf:1:8", "a/main.tf:7:33"]);
}

#[test]
fn an_installed_module_is_found_and_shown_as_it_is_called() {
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "git::https://a.invalid/r", "Dir": ".terraform/modules/m"}]}"#;
    let (main, child) = (
        "module \"m\" {\n source = \"git::https://a.invalid/r\"\n cidr = 5\n}",
        ".terraform/modules/m/main.tf",
    );
    let mut editor =
        Editor::editing(&[("main.tf", main), (".terraform/modules/modules.json", manifest), (child, CHILD)]);
    assert_eq!(find(&mut editor, "definition", "main.tf", "|cidr"), format!("{child}:1:10"));
    editor.open(child);
    assert_eq!(editor.hover(child, "var.|cidr"), "# module.m\n5");
}
