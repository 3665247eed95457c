//! What a failed assertion shows, and what it never does.

use crate::support::{PLAN, Typed, all_forms, check, one, run, tests, text};

#[track_caller]
fn shows(main: &str, condition: &str, outcome: &str, lines: &[&str]) {
    let text = text(&check(one(main, &run("a", PLAN, &[condition])), &[outcome]));
    for line in lines {
        assert!(text.contains(line), "{line:?} is not in:\n{text}");
    }
}

#[test]
fn each_part_has_its_value() {
    let condition = "length(local.l) > 1 && alltrue([for n in local.l : n < 2])";
    let lines = [
        "length(local.l) > 1 is true",
        "length(local.l) is 2",
        "local.l is [1, 2]",
        "n < 2] is [true, false]",
    ];
    shows("locals { l = [1, 2] }", condition, "fail test_assertion_failed", &lines);
    shows(
        "locals { n = 2 }",
        "(local.n + 1) * 2 == 5",
        "fail test_assertion_failed",
        &["(local.n + 1) * 2 is 6"],
    );
}

#[test]
fn collections_that_differ_have_a_difference_or_their_types() {
    let main = "locals {;tags = { a = 1, b = 2 };names = tolist([\"a\"]);}";
    shows(main, "local.tags == { a = 1, b = 3 }", "fail test_assertion_failed", &["~ b = 2 -> 3"]);
    shows(
        main,
        "local.names == [\"a\"]",
        "fail test_assertion_failed",
        &["one is list(string) and the other is tuple"],
    );
}

#[test]
fn an_unknown_is_traced_to_its_origin() {
    let main = "resource \"terraform_data\" \"d\" {};locals { id = upper(terraform_data.d.id) };output \"id\" { value = local.id }";
    shows(
        main,
        "local.id == \"\"",
        "error test_assertion_not_decided",
        &["terraform_data.d.id (main.tf:1) is up to its provider"],
    );
    shows(main, "output.id == null", "pass test_unknown_as_null", &[]);
}

#[test]
fn an_unknown_in_a_whole_block_is_traced_through_its_instances() {
    let main = "resource \"terraform_data\" \"d\" { count = 2 };module \"m\" { source = \"./m\" }";
    let child = "resource \"terraform_data\" \"e\" {};output \"id\" { value = terraform_data.e.id }";
    let file = run("a", PLAN, &["contains(terraform_data.d[*].id, values(module.m)[0])"]);
    let text = text(&tests(&[("main.tf", main), ("m/main.tf", child), ("a.tftest.hcl", &file)]).run());
    assert!(
        text.contains("terraform_data.d[1] (main.tf:1) is up to")
            && text.contains("module.m.terraform_data.e.id"),
        "{text}"
    );
}

#[test]
fn no_form_shows_a_secret() {
    let main = "variable \"v\" { sensitive = true };resource \"t_x\" \"a\" { name = var.v };locals { both = { v = var.v, n = 1 } };\
                output \"o\" {;value = local.both;sensitive = true;}";
    let conditions = [
        "var.v != \"hush\"",
        "local.both == { v = \"hush\", n = 2 }",
        "t_x.a.pin != \"hush\"",
        "output.o.v == upper(var.v)",
    ];
    let message = "assert {;condition = t_x.a.id == \"\";error_message = var.v;}";
    let mock = "variables { v = \"hush\" };mock_provider \"t\" {;mock_resource \"t_x\" { defaults = { pin = \"hush\" } };};";
    let native = [
        mock,
        &run("a", &format!("{PLAN};{message}"), &conditions),
        &run("b", "", &conditions),
        &run("c", "variables { v = \"hush\" + 1 }", &[]),
    ];
    let json = r#"{"variables": {"v": "hush"}, "mock_provider": {"t": {}}, "run": {"a": {"assert": {"condition": "${t_x.a.id == 1}", "error_message": ""}}}}"#;
    let files = [("main.tf", main), ("a.tftest.hcl", &native.concat()), ("b.tftest.json", json)];
    let all = all_forms(&tests(&files).providers(Typed).verbose(true).run());
    assert!(all.contains("0 passed, 4 failed") && !all.to_lowercase().contains("hush"), "{all}");
}

#[test]
fn a_message_stays_text_in_xml_and_at_a_terminal() {
    let lines = "assert {;condition = local.n == 2;error_message = \"</failure>\\u001b[2J\\uffff\";}";
    let report = one("locals { n = 1 }", &run("a", lines, &[])).run();
    let mut xml = Vec::new();
    report.write_junit(&mut xml).unwrap();
    let xml = String::from_utf8(xml).unwrap();
    assert_eq!(xml.matches("</failure>").count(), 1, "{xml}");
    assert!(!xml.contains(['\u{1b}', '\u{ffff}']) && !text(&report).contains('\u{1b}'));
}

#[test]
fn no_form_shows_a_secret_that_json_text_names() {
    let main = "output \"o\" { value = jsonencode({ token = \"hush\", user = \"me\" }) }";
    let lines = "assert {;condition = output.o == \"\";error_message = \"It is ${output.o}.\";}";
    let file = run("a", &format!("{PLAN};{lines}"), &[]) + &run("b", lines, &[]);
    let all = all_forms(&one(main, &file).verbose(true).run());
    assert!(all.contains(r#"It is {"token":(hidden),"user":"me"}."#) && !all.contains("hush"), "{all}");
}

#[test]
fn a_verbose_plan_claims_no_update_that_it_cannot_know() {
    let file = "mock_provider \"t\" {};".to_owned() + &run("a", "", &[]) + &run("b", PLAN, &[]);
    let text = text(&one("resource \"t_x\" \"a\" { name = \"n\" }", &file).verbose(true).run());
    assert!(text.contains("t_x.a: undecided"), "{text}");
}
