//! Plugins and saved schemas on the command line.

use nigari::Options;
use nigari::plugins::Schemas;

use crate::support::{Project, REQUIRED, check_diagnostic, evaluate, output};

#[test]
fn saved_schemas_give_types_with_no_plugin() {
    let schemas = r#"{"format_version": "1.0", "provider_schemas": {"example.com/hashicorp/test": {
        "resource_schemas": {
          "test_unused": {"block": {"attributes": {"a": {"type": "no such type"}}}},
          "test_thing": {"block": {
            "attributes": {
              "id": {"type": "string", "computed": true},
              "size": {"type": "number", "optional": true},
              "row": {"optional": true, "nested_type": {"nesting_mode": "single", "attributes": {
                "a": {"type": "string", "optional": true}, "b": {"type": "bool", "optional": true}}}}},
            "block_types": {"part": {"nesting_mode": "list", "block": {}}}}}},
        "functions": {"half": {"return_type": "number", "parameters": [{"name": "n", "type": "number"}]}}}}}"#;
    let plan = |rest: &str| {
        let project = Project::new(&format!("{REQUIRED}{rest}"));
        let options = Options::new(project.path("")).providers(Schemas::from_json(schemas.into()).unwrap());
        evaluate(options).plan().wait().unwrap()
    };
    let typed = plan(
        r#"
        resource "test_thing" "a" {
          size = "2"
          row  = { a = 1 }
        }
        resource "other_thing" "b" { size = "2" }
        locals { a = test_thing.a }
        output "o" {
          value = [local.a.size, local.a.id, local.a.row.a, length(local.a.part), other_thing.b.size, provider::test::half(2)]
        }
        "#,
    );
    assert_eq!(output(&typed), r#"[2, (unknown), "1", (unknown), "2", (unknown)]"#);
    check_diagnostic(&plan("resource \"test_unused\" \"a\" {}"), 6, "is not valid");
    check_diagnostic(&plan("output \"o\" { value = provider::test::half() }"), 6, "takes 1 argument");
    for text in ["", "{}", r#"{"format_version": "2.0"}"#] {
        assert!(Schemas::from_json(text.into()).is_err(), "{text}");
    }
}

#[test]
fn people_are_not_shown_what_a_data_source_read_or_made_of_a_secret() {
    let project = Project::new(
        r#"
        provider "test" { token = "hunter2" }
        data "test_echo" "derived" { text = sensitive("hunter2") }
        data "test_echo" "read" { text = "content" }
        resource "test_thing" "a" { text = "x${data.test_echo.derived.result}" }
        output "o" { value = data.test_echo.derived.result }
        "#,
    );
    let commands: [(&[&str], &str); 4] = [
        (&["plan"], "o = (hidden)"),
        (&["graph", "--format", "html"], "test_echo.read"),
        (&["why", "output.o"], "derived.result = (hidden)"),
        (&["why", "provider.test.token"], "token = (sensitive)"),
    ];
    for (arguments, expected) in commands {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nigari"));
        command.args(arguments).args(["--plugin-dir", "mirror"]).current_dir(project.path(""));
        let ran = command.env("HOME", project.path("")).env_remove("XDG_CACHE_HOME").output().unwrap();
        let shown = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(ran.status.success() && shown.contains(expected), "{shown}");
        assert!(!shown.to_lowercase().contains("hunter2") && !shown.contains("CONTENT"), "{shown}");
    }
}

#[test]
fn each_side_of_a_diff_runs_its_plugins_in_a_folder_that_exists() {
    let project = Project::new("");
    for (folder, text) in [("old/s", "1"), ("new/s", "2"), ("old/gone", "3")] {
        project.write(
            &format!("{folder}/main.tf"),
            &format!("resource \"test_thing\" \"a\" {{ text = {text} }}"),
        );
    }
    let diff = |arguments: &[&str]| {
        let mut command = project.command(&[&["diff", "-r", "--plugin-dir", "mirror"], arguments].concat());
        let ran = command.env("PATH", std::env::var("PATH").unwrap()).output().unwrap();
        assert!(ran.status.success(), "{ran:?}");
        String::from_utf8(ran.stdout).unwrap()
    };
    assert!(diff(&["old", "new"]).contains("1 removed, 1 changed in 2 of 2 stacks"));
    assert!(std::fs::read_to_string(project.path("old/s/calls")).unwrap().contains("plan 1"));
    for line in [
        "init",
        "add old",
        "-c user.name=test -c user.email=test@example.com commit -m old",
        "rm -r old/gone",
    ] {
        let mut git = std::process::Command::new("git");
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(project.path(""));
        assert!(git.args(line.split(' ')).output().unwrap().status.success(), "{line}");
    }
    assert!(diff(&["--base", "HEAD", "old"]).contains("1 removed in 1 of 2 stacks"));
}
