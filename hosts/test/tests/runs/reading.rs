//! Test files that are sound, and that are not.

use nigari_test::Status;

use crate::support::{PLAN, all_forms, check, one, run, tests};

const MAIN: &str = "variable \"v\" { default = 1 };output \"o\" { value = var.v }";

#[test]
fn a_mistake_in_a_file_is_placed_and_stops_all() {
    for (text, code, line) in [
        ("run \"a\" {", "syntax_error", 1),
        (";locals {}", "unsupported_block", 2),
        ("run \"a b\" {}", "invalid_name", 1),
        ("run {}", "wrong_label_count", 1),
        ("run \"a\" {;colour = 1;}", "unsupported_argument", 2),
        ("run \"a\" {;command = destroy;}", "wrong_argument_type", 2),
        ("run \"a\" {;expect_failures = var.v;}", "wrong_argument_type", 2),
        ("run \"a\" {;assert { condition = var.v };}", "missing_required_argument", 2),
        ("run \"a\" {;assert {;condition = true;error_message = \"\";};}", "condition_checks_nothing", 3),
        ("variables {};variables {}", "repeated_block", 2),
        ("provider \"t\" {};provider \"t\" {}", "duplicate_declaration", 2),
        ("run \"a\" {;plan_options {;mode = refresh-only;refresh = false;};}", "exclusive_arguments", 2),
        ("run \"a\" {;module { source = \"./absent\" };}", "unreadable_directory", 2),
        ("override_resource {;target = t_x.a[0];}", "invalid_target", 2),
        ("mock_provider \"t\" {;override_during = never;}", "wrong_argument_type", 2),
        ("mock_provider \"t\" {;source = \"./absent\";}", "cannot_read_mocks", 2),
    ] {
        let report = check(
            tests(&[("main.tf", MAIN), ("a.tftest.hcl", text), ("b.tftest.hcl", "run \"b\" {}")]),
            &[code],
        );
        assert_eq!(
            (report.diagnostics()[0].location().unwrap().line(), report.status()),
            (line, Status::Error),
            "{text}"
        );
    }
}

#[test]
fn a_json_condition_that_cannot_be_parsed_is_a_syntax_error() {
    let json = r#"{"run": {"a": {"assert": {"condition": "${var.v == }", "error_message": ""}}}}"#;
    check(tests(&[("main.tf", MAIN), ("a.tftest.json", json)]), &["syntax_error"]);
}

#[test]
fn line_ends_a_byte_order_mark_and_json_change_nothing() {
    let clean = run("a", "command = plan;variables { v = 2 }", &["output.o == 2", "output.o == 3"]);
    let json = r#"{"run": {"a": {"command": "plan", "variables": {"v": 2}, "assert": [
        {"condition": "${output.o == 2}", "error_message": ""}, {"condition": "${output.o == 3}", "error_message": ""}]}}}"#;
    let variants = [
        clean.replace(';', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace(' ', "\t").trim_end_matches(';').into(),
    ];
    for (name, text) in
        variants.iter().map(|it| ("a.tftest.hcl", it.as_str())).chain([("a.tftest.json", json)])
    {
        check(tests(&[("main.tf", MAIN), (name, text)]), &["fail test_assertion_failed"]);
    }
}

#[test]
fn a_filter_picks_files_and_warns_of_one_that_is_not_there() {
    let files = [
        ("main.tf", MAIN),
        ("a.tftest.hcl", &run("a", PLAN, &["output.o == 0"])),
        ("tests/b.tftest.hcl", "run \"b\" {}"),
    ];
    check(
        tests(&files).filter("./tests/b.tftest.hcl").filter("b.tftest.hcl"),
        &["test_filter_unmatched", "pass"],
    );
}

#[test]
fn a_damaged_file_is_run_or_refused() {
    let lines = "command = plan;variables { v = upper(\"é\") };expect_failures = [];override_module { target = module.m }";
    let sound =
        "mock_provider \"t\" { alias = \"a\" };".to_owned() + &run("a", lines, &["output.o == [var.v]"]);
    let (sound, mut random) = (Vec::from_iter(sound.chars()), fastrand::Rng::with_seed(7));
    for _ in 0..200 {
        let (mut text, at) = (sound.clone(), random.usize(..sound.len() - 8));
        text.splice(
            at..at + random.usize(..8),
            sound[random.usize(..sound.len())..].iter().copied().take(random.usize(..8)),
        );
        let report = one(MAIN, &String::from_iter(text)).run();
        assert!(report.files().len() == 1 || report.diagnostics().iter().all(|it| it.location().is_some()));
        assert_eq!(all_forms(&report).contains("Success!"), report.status() == Status::Pass);
    }
}
