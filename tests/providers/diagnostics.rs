//! What a plugin refuses, and where that is placed.

use crate::support::{Project, check_diagnostic, only_diagnostic};

#[test]
fn a_diagnostic_points_at_the_argument_and_hides_secrets() {
    for (argument, words) in [
        ("text = \"bad news\"", "\"bad news\" will not do"),
        ("text = sensitive(\"bad news\")", "\"(sensitive)\" will not do"),
        ("secret = \"bad news\"", "\"(sensitive)\" will not do"),
        ("password = \"bad news\"", "\"(sensitive)\" will not do"),
    ] {
        let project = Project::new(&format!("resource \"test_thing\" \"a\" {{\n{argument}\n}}"));
        check_diagnostic(&project.plan(), 2, words);
    }
}

#[test]
fn a_provider_that_refuses_its_configuration_says_so_once() {
    let project = Project::new(
        r#"provider "test" {
          region = "nowhere"
        }
        resource "test_thing" "a" { count = 3 }
        data "test_echo" "d" {}
        "#,
    );
    let plan = project.plan();
    check_diagnostic(&plan, 2, "\"nowhere\" will not do");
    assert_eq!(only_diagnostic(&plan).code(), "provider");
    assert_eq!(project.calls(&["configure", "plan", "read"]), ["configure nowhere"]);
}

#[test]
fn a_type_that_the_provider_lacks_is_named() {
    check_diagnostic(&Project::new("resource \"test_think\" \"a\" {}").plan(), 1, "test_thing");
}
