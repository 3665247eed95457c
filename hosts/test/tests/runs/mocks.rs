//! Mocked providers and overrides, with a schema and without.

use crate::support::{PLAN, Typed, check, one, run, tests, text};

const MAIN: &str = "resource \"t_x\" \"a\" {;count = 2;name = \"n\";rule { port = 80 };};output \"id\" { value = t_x.a[0].id }";

fn mocked(defaults: &str, run: &str) -> String {
    format!("mock_provider \"t\" {{;mock_resource \"t_x\" {{;{defaults};}};}};{run}")
}

#[test]
fn what_is_not_supplied_is_made_up_from_the_address() {
    let conditions = [
        "t_x.a[0].id != t_x.a[1].id",
        "t_x.a[0].size == 0 && length(t_x.a[0].zones) == 0",
        "t_x.a[1].rule[0].id == \"r\"",
    ];
    let runs = run("a", PLAN, &conditions) + &run("b", "state_key = \"other\"", &["output.id == run.a.id"]);
    check(one(MAIN, &mocked("defaults = { rule = { id = \"r\" } }", &runs)).providers(Typed), &["pass"; 2]);
}

#[test]
fn only_what_a_provider_would_compute_can_be_supplied() {
    for defaults in ["name = \"m\"", "colour = 1", "size = \"many\"", "rule = [{}]", "rule = { port = 1 }"] {
        let file = mocked(&format!("defaults = {{ {defaults} }}"), &run("a", PLAN, &[]));
        check(one(MAIN, &file).providers(Typed), &["error invalid_override"]);
    }
}

#[test]
fn values_for_apply_are_unknown_in_the_first_plan() {
    let late = |runs: &str| {
        one(MAIN, &mocked("defaults = { id = \"i\" };override_during = apply", runs)).providers(Typed)
    };
    let known = ["t_x.a[0].id == \"i\""];
    check(late(&run("a", PLAN, &known)), &["error test_assertion_not_decided"]);
    check(late(&(run("a", "", &known) + &run("b", PLAN, &known))), &["pass"; 2]);
}

#[test]
fn a_source_gives_what_the_block_itself_does_not() {
    let shared = "mock_resource \"t_x\" { defaults = { id = \"shared\" } };mock_data \"t_x\" { defaults = { id = \"shared\" } }";
    let own =
        "mock_provider \"t\" {;source = \"./mocks\";mock_data \"t_x\" { defaults = { id = \"own\" } };};";
    let file = own.to_owned() + &run("a", PLAN, &["output.id == \"shared\" && data.t_x.d.id == \"own\""]);
    let main = format!("{MAIN};data \"t_x\" \"d\" {{}}");
    let files = [
        ("main.tf", &*main),
        ("tests/a.tftest.hcl", &file),
        ("mocks/t.tfmock.hcl", shared),
        ("mocks/notes.hcl", "{"),
    ];
    check(tests(&files).providers(Typed), &["pass"]);
}

#[test]
fn with_no_schema_a_supplied_list_is_whole() {
    check(
        one(
            MAIN,
            &mocked("defaults = { zones = [\"a\"] }", &run("a", PLAN, &["length(t_x.a[0].zones) == 1"])),
        ),
        &["pass"],
    );
}

#[test]
fn a_run_chooses_among_mocks() {
    let mock = |alias: &str| {
        format!(
            "mock_provider \"t\" {{;alias = \"{alias}\";mock_resource \"t_x\" {{ defaults = {{ id = \"{alias}\" }} }};}};"
        )
    };
    let runs = run("a", "providers = { t = t.b }", &["output.id == \"b\""])
        + &run("b", "providers = { t = t.c }", &[]);
    check(
        one(MAIN, &(mock("a") + &mock("b") + &runs)).providers(Typed),
        &["pass", "error undeclared_provider_configuration"],
    );
}

#[test]
fn with_no_schema_what_is_written_or_supplied_decides_and_nothing_else_passes() {
    let open =
        |lines, condition| one(MAIN, &mocked("defaults = { size = 3 }", &run("a", lines, &[condition])));
    for lines in [PLAN, ""] {
        check(open(lines, "t_x.a[0].name == \"n\" && t_x.a[1].size == 3"), &["pass"]);
        check(open(lines, "t_x.a[0].name == \"m\""), &["fail test_assertion_failed"]);
        for condition in ["t_x.a[0].id != \"\"", "output.id != \"\"", "output.id == null"] {
            let report = check(open(lines, condition), &["error test_assertion_not_decided"]);
            assert!(
                text(&report).contains("no schema for registry.opentofu.org/hashicorp/t"),
                "{}",
                text(&report)
            );
        }
    }
}
