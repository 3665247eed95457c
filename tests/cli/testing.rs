//! `nigari test`: its flags, its stream and its exit status.

use serde_json::{Value as Json, json};

use crate::program::Folder;

const MAIN: &str = "variable \"n\" { default = 1 }";
const TEST: &str =
    "run \"one\" {\n  assert {\n    condition = var.n == 1\n    error_message = \"Not one.\"\n  }\n}\n";

fn messages(stdout: &str, kind: &str) -> Vec<Json> {
    let all = stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    all.filter(|it| it["type"] == kind).map(|it| it[kind].clone()).collect()
}

#[test]
fn the_example_passes_with_no_provider() {
    let ran = Folder::example("platform").run(&["test"]);
    assert!(
        ran.status == Some(0) && ran.stdout.ends_with("Success! 5 passed, 0 failed.\n"),
        "{}",
        ran.stdout
    );
}

#[test]
fn flags_are_opentofus_with_one_dash_too() {
    let folder = Folder::new(MAIN).with("unit/a.tftest.hcl", TEST).with("unit/b.tftest.hcl", TEST);
    let ran = folder.run(&[
        "test",
        "-json",
        "-verbose",
        "-test-directory=unit",
        "-filter=unit/b.tftest.hcl",
        "-var=n=2",
        "-junit-xml=r.xml",
    ]);
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(1), ""));
    assert_eq!(
        messages(&ran.stdout, "test_run"),
        [json!({"path": "unit/b.tftest.hcl", "run": "one", "status": "fail"})]
    );
    assert_eq!(messages(&ran.stdout, "diagnostic")[0]["detail"], "Not one.");
    assert_eq!(messages(&ran.stdout, "test_state").len(), 1);
    assert!(folder.read("r.xml").contains(r#"<failure message="Not one." type="test_assertion_failed">"#));
}

#[test]
fn a_broken_module_fails_a_recursive_run_and_spares_the_others() {
    let folder = Folder::empty().with("a/main.tf", "locals {").with("a/x.tftest.hcl", TEST);
    let ran =
        folder.with("b/main.tf", MAIN).with("b/tests/x.tftest.hcl", TEST).run(&["test", "-r", "--json"]);
    assert_eq!(
        messages(&ran.stdout, "test_file"),
        [json!({"path": "b/tests/x.tftest.hcl", "status": "pass"})]
    );
    assert_eq!((ran.status, &messages(&ran.stdout, "test_summary")[0]["status"]), (Some(1), &json!("error")));
}

#[test]
fn a_provisioner_never_runs() {
    let block =
        "resource \"terraform_data\" \"d\" {\n  provisioner \"local-exec\" { command = \": > ran\" }\n}";
    let folder = Folder::new(format!("{MAIN}\n{block}")).with("a.tftest.hcl", TEST);
    assert_eq!(folder.run(&["test", "--lcov", "lcov.info"]).status, Some(0));
    assert!(!folder.path.join("ran").exists() && folder.read("lcov.info").contains("SF:main.tf"));
}
