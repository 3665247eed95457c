//! Which files a watch runs again.

use nigari_test::{Kept, Status};

use crate::support::{PLAN, run, tests};

/// The statuses of the files `a` and `b`, when both would fail but only `edited` is known to have changed.
fn after(edited: &str, more: &[(&str, &str)]) -> Vec<Status> {
    let (a, b) =
        (run("a", PLAN, &["output.o == 1"]), run("b", PLAN, &["output.o == 1", r#"file("note") == var.v"#]));
    let project = |main, more: &[(&str, &str)]| {
        let files =
            [("main.tf", main), ("note", "x"), ("tests/a.tftest.hcl", &a), ("tests/b.tftest.hcl", &b)];
        tests(&[&files[..], &[("terraform.tfvars", r#"v = "x""#)], more].concat())
    };
    let mut kept = Kept::default();
    let first = kept.run(&project(r#"variable "v" {};output "o" { value = 1 }"#, &[]));
    assert_eq!(first.status(), Status::Pass);
    kept.forget(|files, _| files.iter().any(|path| path.ends_with(edited)));
    let report = kept.run(&project(r#"variable "v" {};output "o" { value = 2 }"#, more));
    assert!(first.files_read().iter().all(|path| report.files_read().contains(path)));
    report.files().iter().map(|file| file.status()).collect()
}

#[test]
fn only_the_files_that_an_edit_reaches_run_again() {
    use Status::{Fail, Pass};
    assert_eq!(after("README.md", &[]), [Pass, Pass]);
    assert_eq!(after("tests/a.tftest.hcl", &[]), [Fail, Pass]);
    assert_eq!(after("main.tf", &[]), [Fail, Fail]);
    assert_eq!(after("terraform.tfvars", &[]), [Fail, Fail]);
    assert_eq!(after("note", &[])[1], Fail);
    assert_eq!(after("tests/new.auto.tfvars", &[("tests/new.auto.tfvars", "")]), [Fail, Fail]);
}
