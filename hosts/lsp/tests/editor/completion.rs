//! Completion of references.

use crate::support::Editor;

const OTHERS: &str = r#"variable "apps" { default = { web = { port = 80 }, "a b" = { port = 81, tls = true } } }
data "a_zone" "z" { name = "n" }
resource "a_app" "all" {
  for_each = var.apps
  port     = each.value.port
}
module "m" { source = "./m" }
"#;

fn offered(line: &str) -> Vec<String> {
    let mut editor =
        Editor::new(&[("others.tf", OTHERS), ("m/main.tf", "output \"out\" { value = [{ id = 1 }] }")]);
    let text =
        format!("resource \"a_b\" \"c\" {{\n  x = {}\n  for_each = var.apps\n}}\n", line.replace('|', ""));
    editor.set("main.tf", &text);
    editor.complete("main.tf", &format!("x = {line}"))
}

#[test]
fn names_come_with_their_values() {
    assert_eq!(offered("data.|"), ["a_zone.z { name = \"n\" }"]);
    assert_eq!(offered("each.|"), ["key", "value"]);
    let all = offered("lower(|)");
    let names = Vec::from_iter(all.iter().filter_map(|it| it.split(' ').next()));
    let expected = "a_app.all a_b.c data.a_zone.z each.key each.value module.m path.cwd path.module path.root \
                    terraform.workspace var.apps";
    assert_eq!(names.join(" "), expected);
}

#[test]
fn parts_come_from_the_values_of_all_instances() {
    assert_eq!(offered("each.value.|"), ["port 81 | 80", "tls true"]);
    assert_eq!(offered("module.m.o|"), ["out [{ id = 1 }]"]);
    assert_eq!(offered("module.m.out[*].|"), ["id 1"]);
    assert_eq!(offered("module.m.out.|"), ["[0] { id = 1 }"]);
}

#[test]
fn a_key_gets_brackets_where_it_needs_them() {
    assert_eq!(offered("var.apps.|"), ["[\"a b\"] { port = 81, tls = true }", "web { port = 80 }"]);
    for line in ["a_app.all.|", "a_app.all[\"|"] {
        assert_eq!(offered(line), ["[\"a b\"] { port = 81 }", "[\"web\"] { port = 80 }"]);
    }
}

#[test]
fn open_brackets_do_not_stop_it() {
    assert_eq!(offered("merge({ for k, app in var.apps : k => \"${app.|"), ["port 81 | 80", "tls true"]);
    assert_eq!(offered("[each.value.|"), ["port 81 | 80", "tls true"]);
}

#[test]
fn in_json_a_key_is_escaped_for_the_string_around_it() {
    let mut editor = Editor::new(&[("others.tf", OTHERS), ("m/main.tf", "")]);
    for (typed, second) in [("${var.apps.|}", "web"), (r#"${var.apps[\"|\"]}"#, r#"[\"web\"]"#)] {
        editor.set("a.tf.json", &format!(r#"{{"locals": {{"a": "{}"}}}}"#, typed.replace('|', "")));
        let expected = [r#"[\"a b\"] { port = 81, tls = true }"#.into(), format!("{second} {{ port = 80 }}")];
        assert_eq!(editor.complete("a.tf.json", typed), expected);
    }
}
