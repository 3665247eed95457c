//! Values on their way to a plugin and back.

use crate::support::{Project, REQUIRED, check_diagnostic, only_diagnostic, output};

#[test]
fn refinements_and_open_types_pass_both_ways() {
    let project = Project::new(
        r#"
        resource "test_thing" "a" {}
        resource "test_thing" "b" { anything = { id = test_thing.a.id, n = [0.1, 1e30] } }
        output "o" { value = [test_thing.b.anything.id == "other", test_thing.b.anything.n == [0.1, 1e30]] }
        "#,
    );
    assert_eq!(output(&project.plan()), "[false, true]");
}

#[test]
fn every_kind_of_nesting_reaches_the_plugin_and_comes_back() {
    let levels = format!("{}text = \"bottom\"\n{}", "level {\n".repeat(30), "}\n".repeat(30));
    let bottom = ".level[0]".repeat(30);
    let project = Project::new(&format!(
        r#"
        resource "test_nest" "n" {{
          rows = [{{ cells = {{ k = {{ text = "cell" }} }} }}]
          list {{ text = "list" }}
          set {{ text = "set" }}
          map "k" {{ text = "map" }}
          {levels}
        }}
        locals {{ n = test_nest.n }}
        output "o" {{
          value = [
            local.n.rows[0].cells.k.text, local.n.rows[0].cells.k.id, local.n.one == null, local.n.group.text == null,
            local.n.list[0].text, [for it in local.n.set : it.text], local.n.map.k.text, local.n{bottom}.text,
          ]
        }}
        "#
    ));
    assert_eq!(
        output(&project.plan()),
        r#"["cell", (unknown), true, true, "list", ["set"], "map", "bottom"]"#
    );
}

#[test]
fn a_write_only_argument_reaches_the_plugin_and_is_not_kept() {
    let project = Project::new(
        r#"
        ephemeral "test_lease" "first" { text = "key" }
        ephemeral "test_lease" "second" { text = "${ephemeral.test_lease.first.result}2" }
        resource "test_thing" "a" {
          text     = "with"
          password = ephemeral.test_lease.second.result
        }
        resource "test_thing" "b" {
          password   = sensitive("x")
          depends_on = [test_thing.a]
        }
        output "o" { value = [test_thing.a.password == null, issensitive(test_thing.b.password)] }
        "#,
    );
    assert_eq!(output(&project.plan()), "[true, true]");
    let calls = project.calls(&["open", "plan with", "close", "shutdown"]);
    assert_eq!(calls, ["open key", "open KEY2", "plan with KEY2", "close KEY2", "close key", "shutdown"]);
}

#[test]
fn functions_convert_and_check_their_arguments() {
    let plan = |call: &str| {
        let rest = format!(
            "resource \"terraform_data\" \"u\" {{}}\noutput \"o\" {{ value = provider::test::{call} }}"
        );
        Project::new(&format!("{REQUIRED}{rest}")).plan()
    };
    assert_eq!(output(&plan(r#"join("-", 1, true)"#)), r#""1-true""#);
    assert_eq!(output(&plan(r#"join("-", terraform_data.u.id)"#)), "(unknown)");
    for (call, words) in [
        ("join()", "at least 1 argument"),
        ("join(null)", "must not be null"),
        ("join([])", "\"separator\""),
        (r#"join("-", "bad news")"#, "\"parts\" is not valid: bad news will not do"),
        ("joint()", "no function named"),
    ] {
        check_diagnostic(&plan(call), 7, words);
    }
    assert!(!only_diagnostic(&plan(r#"join("-", sensitive("bad news"))"#)).detail().contains("bad news"));
}
