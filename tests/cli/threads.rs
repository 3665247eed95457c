//! The program where the system gives it little room for threads.

use std::process::{Command, Output};

fn plan_within(kilobytes: u32) -> Output {
    let script = format!("ulimit -v {kilobytes} && exec \"$0\" plan --summary --threads 8 examples/platform");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_nigari")]).current_dir(env!("CARGO_MANIFEST_DIR"));
    shell.output().unwrap()
}

#[test]
fn a_small_plan_needs_under_two_gigabytes_of_address_space() {
    let ran = plan_within(2_000_000);
    assert_eq!(ran.status.code(), Some(0), "{}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn threads_that_cannot_start_are_an_error_and_no_panic() {
    let ran = plan_within(150_000);
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.code() == Some(1) && said.contains("thread") && !said.contains("panicked"), "{said}");
}
