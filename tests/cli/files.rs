//! Files as editors on any system leave them.

use crate::program::Folder;

/// The lines between the place and the detail of the only diagnostic.
fn snippet(main: &str) -> Vec<String> {
    Folder::new(main).run(&["validate"]).stderr.lines().skip(1).take(3).map(String::from).collect()
}

#[test]
fn line_endings_and_a_byte_order_mark_do_not_show() {
    let plain = "locals { a = var.no }\noutput \"o\" {\n  value = 1\n}\n";
    let expected = ["  1 │ locals { a = var.no }", "    │              ^^^^^^"];
    assert_eq!(snippet(plain)[1..], expected);
    for text in [plain.replace('\n', "\r\n"), format!("\u{feff}{plain}"), "locals { a = var.no }".to_owned()]
    {
        assert_eq!(snippet(&text), snippet(plain), "{text:?}");
    }
}

#[test]
fn the_underline_allows_for_tabs_accents_and_wide_characters() {
    let shown = snippet("locals {\n\ta\t= [\"e\u{301}日本\", var.no]\n}");
    assert_eq!(
        shown[1..],
        ["  2 │     a    = [\"e\u{301}日本\", var.no]", "    │                      ^^^^^^"]
    );
}

#[test]
fn a_file_that_ends_too_soon_is_pointed_at() {
    for main in ["locals {", "locals {\r\n", "locals {\n a = <<END\n", "\u{feff}a"] {
        let ran = Folder::new(main).run(&["plan"]);
        assert_eq!((ran.status, ran.stderr.contains('^')), (Some(1), true), "{}", ran.stderr);
    }
}

#[test]
fn variable_files_are_read_alike() {
    let folder = Folder::new("variable \"a\" {}\nvariable \"b\" {}")
        .with("terraform.tfvars", "\u{feff}\ta = \"é\"\r\n")
        .with("b.auto.tfvars.json", "{\r\n\t\"b\": 2\r\n}");
    assert_eq!(folder.run(&["eval", "[var.a, var.b]"]).clean(), "[\"é\", 2]\n");
}

#[test]
fn a_file_that_is_not_utf8_is_named() {
    let folder = Folder::new("").with("latin.tf", b"locals { a = \"caf\xe9\" }");
    let ran = folder.run(&["plan"]);
    assert_eq!(ran.status, Some(1));
    assert!(ran.stderr.contains("latin.tf") && ran.stderr.contains("UTF-8"), "{}", ran.stderr);
    assert_eq!(folder.run(&["plan", "--json"]).json()["errored"], true);
}
