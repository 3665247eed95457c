//! Which processes are started, and what is asked of them.

use crate::support::{Project, output};

#[test]
fn one_process_does_everything_for_one_provider_instance() {
    for mode in ["unix", "tcp"] {
        let project = Project::new(
            r#"
            provider "test" { region = "north" }
            resource "test_thing" "a" { text = 1 }
            resource "test_thing" "b" { text = test_thing.a.result }
            output "o" { value = [test_thing.a.text, test_thing.b.text, test_thing.b.id] }
            "#,
        );
        project.write("mode", mode);
        assert_eq!(output(&project.plan()), r#"["1", "north", (unknown)]"#);
        let calls = project.calls(&["start", "schema", "configure", "plan", "shutdown"]);
        assert_eq!(calls, ["start", "schema", "configure north", "plan 1", "plan north", "shutdown"]);
        assert!(!project.has_running_plugin());
    }
}

#[test]
fn with_plugins_files_are_read_outside_the_repository() {
    let elsewhere = Project::new("text");
    let project = Project::new(&format!("output \"o\" {{ value = file({:?}) }}", elsewhere.path("main.tf")));
    assert_eq!(output(&project.plan()), r#""text""#);
}

#[test]
fn nothing_starts_for_a_configuration_that_needs_no_plugin() {
    let project = Project::new(
        "resource \"terraform_data\" \"a\" { input = 1 }\noutput \"o\" { value = terraform_data.a.input }",
    );
    assert_eq!(output(&project.plan()), "1");
    assert!(project.calls(&["start"]).is_empty());
}

#[test]
fn only_the_provider_instances_in_use_get_a_process() {
    let project = Project::new(
        r#"
        provider "test" {
          alias    = "in"
          for_each = toset(["north", "south", "east"])
          region   = each.key
        }
        resource "test_thing" "a" {
          count    = 4
          provider = test.in[count.index < 2 ? "north" : "south"]
        }
        output "o" { value = test_thing.a[*].result }
        "#,
    );
    assert_eq!(output(&project.plan()), r#"["north", "north", "south", "south"]"#);
    assert_eq!([["start"], ["schema"], ["configure"]].map(|names| project.calls(&names).len()), [2, 1, 2]);
}

#[test]
fn equal_configurations_are_validated_once_and_each_gets_the_verdict() {
    let project = Project::new(
        r#"resource "test_thing" "a" { text = "bad" }
        resource "test_thing" "b" { text = "bad" }
        resource "test_thing" "c" { text = "good" }"#,
    );
    let lines: Vec<_> = project.plan().diagnostics().iter().map(|it| it.location().unwrap().line()).collect();
    assert_eq!((lines, project.calls(&["validate"]).len()), (vec![1, 2], 2));
}

#[test]
fn calls_in_flight_are_limited() {
    let project = Project::new(
        r#"
        resource "test_thing" "a" {
          count = 8
          text  = "count calls"
        }
        output "o" { value = distinct(test_thing.a[*].result)[*] == tolist(["0"]) }
        "#,
    );
    assert_eq!(output(&project.plan_with(&project.plugins().parallelism(1))), "true");
}
