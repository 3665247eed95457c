//! `nigari test` with a plugin.

use crate::support::Project;

/// Runs `nigari test` on one run of a mocked `test_thing`, and says whether it passed and started a plugin.
fn tested(project: &Project, arguments: &str) -> (bool, bool) {
    project.write("main.tf", &format!("resource \"test_thing\" \"a\" {{ {arguments} }}"));
    project.write("a.tftest.hcl", "mock_provider \"test\" {}\nrun \"a\" {}");
    let starts = project.calls(&["start"]).len();
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    (ran.status.success(), project.calls(&["start"]).len() > starts)
}

#[test]
fn a_test_starts_no_plugin_for_what_it_has_accepted() {
    let project = Project::new("");
    for (arguments, first, second) in [
        ("text = \"good\"", (true, true), (true, false)),
        ("text = \"other\"", (true, true), (true, false)),
        ("text = \"bad\"", (false, true), (false, true)),
        ("secret = \"hush\"", (true, true), (true, true)),
    ] {
        assert_eq!(
            [tested(&project, arguments), tested(&project, arguments)],
            [first, second],
            "{arguments}"
        );
    }
    assert!(project.calls(&["configure", "plan"]).is_empty());
}

#[test]
fn only_a_mock_is_checked_by_another_version_than_the_locked_one() {
    let project = Project::new("");
    project.write(".terraform.lock.hcl", "provider \"example.com/hashicorp/test\" { version = \"0.9.0\" }");
    assert!(tested(&project, "").0 && project.plan().has_errors());
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    assert!(String::from_utf8(ran.stdout).unwrap().contains("lacks the locked version 0.9.0"));
    assert!(project.calls(&["configure"]).is_empty());

    project.write("a.tftest.hcl", "run \"a\" { command = plan }");
    let starts = project.calls(&["start"]).len();
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    assert!(!ran.status.success() && String::from_utf8(ran.stdout).unwrap().contains("asks for 0.9.0"));
    assert_eq!(project.calls(&["start"]).len(), starts);
}

#[test]
fn a_test_reads_a_real_data_source_in_apply() {
    let project = Project::new(
        "resource \"terraform_data\" \"a\" { input = \"x\" }\ndata \"test_echo\" \"b\" { text = terraform_data.a.output }",
    );
    let assertion = "assert {\ncondition = data.test_echo.b.result != \"\"\nerror_message = \"\"\n}";
    project.write(
        "a.tftest.hcl",
        &format!("provider \"test\" {{ region = \"north\" }}\nrun \"a\" {{\n{assertion}\n}}"),
    );
    let ran = project.command(&["test", "--plugin-dir", "mirror"]).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stdout));
    assert_eq!(project.calls(&["configure"]), ["configure north"]);
}
