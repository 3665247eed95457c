//! What a plugin is asked in each phase.

use nigari::Phase;

use crate::support::{Project, check_diagnostic, evaluate, output};

#[test]
fn a_placeholder_is_validated_and_not_planned() {
    let project = Project::new(
        r#"
        resource "terraform_data" "u" {}
        resource "test_thing" "a" {
          count = length(terraform_data.u.id)
          text  = "fine"
        }
        "#,
    );
    let plan = project.plan();
    assert_eq!((plan.placeholder_count(), plan.has_errors()), (1, false));
    assert!(!project.calls(&["validate"]).is_empty() && project.calls(&["configure", "plan"]).is_empty());
}

#[test]
fn only_the_plan_phase_plans() {
    let project = Project::new("resource \"test_thing\" \"a\" {}");
    let in_phase = |phase| evaluate(project.options(&project.plugins()).phase(phase)).plan().wait().unwrap();
    assert!(!in_phase(Phase::Validate).has_errors());
    check_diagnostic(&in_phase(Phase::Apply), 1, "nothing is ever applied");
    assert!(project.calls(&["configure", "plan"]).is_empty());
}

#[test]
fn validation_accepts_a_provider_that_the_caller_will_configure() {
    for (block, is_valid) in
        [("", true), ("provider \"test\" {}", true), ("provider \"test\" { token = 1 }", false)]
    {
        let project = Project::new(&format!("{block}\nresource \"test_thing\" \"a\" {{}}"));
        project.write("mode", "needs region");
        let passes =
            |command| project.command(&[command, "--plugin-dir=mirror"]).output().unwrap().status.success();
        assert_eq!([passes("validate"), passes("plan")], [is_valid, false], "{block}");
    }
}

#[test]
fn deferral_is_not_offered() {
    let project = Project::new(
        r#"
        provider "test" { region = "north" }
        resource "test_thing" "a" { text = "defer if offered" }
        output "o" { value = test_thing.a.result }
        "#,
    );
    assert_eq!(output(&project.plan()), r#""north""#);
}
