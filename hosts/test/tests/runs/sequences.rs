//! What one run leaves to the next, and what stops a file.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nigari_api::{Glue, HostError, Request, Response};

use crate::support::{PLAN, Typed, all_forms, check, one, run, tests};

const DATA: &str = "variable \"v\" { default = 1 };resource \"terraform_data\" \"d\" { input = var.v };\
                    output \"id\" { value = terraform_data.d.id }";

#[test]
fn a_failure_lets_the_file_go_on_and_an_error_does_not() {
    let runs = [run("a", PLAN, &["var.v == 2"]), run("b", PLAN, &["var.absent"]), run("c", PLAN, &[])];
    check(one(DATA, &runs.concat()), &["fail test_assertion_failed", "error undeclared_variable", "skip"]);
}

#[test]
fn a_parallel_run_with_its_own_state_outlives_an_error() {
    let runs =
        [run("a", "", &["var.absent"]), run("b", "state_key = \"b\"", &[]), run("c", "", &[])].concat();
    check(one(DATA, &runs), &["error undeclared_variable", "skip", "skip"]);
    check(
        one(DATA, &format!("test {{ parallel = true }};{runs}")),
        &["error undeclared_variable", "pass", "skip"],
    );
}

#[test]
fn a_state_lasts_from_an_apply_on_for_its_key() {
    let runs = [
        run("a", "", &["terraform_data.d.output == 1"]),
        run("kept", "command = plan;variables { v = 2 }", &["output.id == run.a.id"]),
        run("replaced", "plan_options { replace = [terraform_data.d] }", &["output.id != run.a.id"]),
        run("apart", "command = plan;state_key = \"other\"", &["terraform_data.d.id != \"\""]),
    ];
    check(one(DATA, &runs.concat()), &["pass", "pass", "pass", "error test_assertion_not_decided"]);
}

#[test]
fn a_target_keeps_the_rest_of_the_state() {
    let main = format!("{DATA};resource \"terraform_data\" \"e\" {{ input = var.v }}");
    let targeted = "variables { v = 2 };plan_options { target = [terraform_data.d] }";
    let runs = [
        run("a", "", &[]),
        run("b", targeted, &["terraform_data.d.output == 2", "terraform_data.e.output == 1"]),
        run("c", PLAN, &["terraform_data.e.output == 1"]),
    ];
    check(one(&main, &runs.concat()), &["pass"; 3]);
}

#[test]
fn only_the_instance_that_is_named_may_fail() {
    let main = "resource \"terraform_data\" \"d\" {;count = 3;input = count.index;\
                lifecycle {;postcondition {;condition = self.input == 0;error_message = \"No.\";};};}";
    for (expected, outcome) in [
        ("terraform_data.d", "pass"),
        ("terraform_data.d[1], terraform_data.d[2]", "pass"),
        ("terraform_data.d[1]", "error postcondition_failed"),
        ("terraform_data.d, terraform_data.d[0]", "error test_failure_missing"),
    ] {
        let lines = format!("{PLAN};expect_failures = [{expected}]");
        check(one(main, &run("a", &lines, &["terraform_data.d[2].input == 2"])), &[outcome]);
    }
}

#[test]
fn what_waits_for_an_expected_failure_counts_only_if_no_input_could_mend_it() {
    let main = |local: &str| {
        format!(
            "variable \"v\" {{;validation {{;condition = var.v > 0;error_message = \"No.\";}};}};variable \"at\" {{}};\
             locals {{;both = {{ v = var.v, at = var.at }};picked = {local};}}"
        )
    };
    let file = run("a", "command = plan;variables {;v = 0;at = 5;};expect_failures = [var.v]", &[]);
    check(one(&main("[1][local.both.at]"), &file), &["pass"]);
    check(one(&main("[1][var.at]"), &file), &["error invalid_index"]);
    check(one(&main("[local.both, [1][5]]"), &file), &["error invalid_index"]);
}

#[test]
fn a_runs_variables_read_a_default_before_the_files_value_and_say_so() {
    let own = run("a", "command = plan;variables { both = [var.v, var.w] }", &["var.both == [1, 3]"]);
    check(one(DATA, &format!("variables {{;v = 2;w = 3;}};{own}")), &["pass test_variable_passed_over"]);
}

struct Counting(Arc<AtomicUsize>);

impl Glue for Counting {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        self.0.fetch_add(1, Relaxed);
        let region = request.provider().config().and_then(|it| it.get("region")).unwrap();
        Ok(request.config().with("id", region).into())
    }
}

#[test]
fn a_real_apply_is_refused_before_any_provider_is_asked() {
    let main = "variable \"n\" { default = 1 };resource \"t_x\" \"a\" { count = var.n }";
    let first =
        "provider \"t\" { region = \"north\" };".to_owned() + &run("a", PLAN, &["t_x.a[0].id == \"north\""]);
    for (n, calls, expected) in [(1, 0, ["skip", "error test_apply_refused", "skip"]), (0, 2, ["pass"; 3])] {
        let (counter, file) = (
            Arc::new(AtomicUsize::new(0)),
            [first.clone(), run("b", &format!("variables {{ n = {n} }}"), &[]), run("c", PLAN, &[])],
        );
        let shared = counter.clone();
        check(
            one(main, &file.concat()).providers(Typed).real_providers(move || Counting(shared.clone())),
            &expected,
        );
        assert_eq!(counter.load(Relaxed), calls);
    }
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut file = || {
        let any = |at| {
            let lines = format!(
                "command = {};variables {{ v = {} }}",
                ["plan", "apply"][random.usize(..2)],
                random.u8(..2)
            );
            run(
                &format!("r{at}"),
                &lines,
                &[["var.v == 0", "output.id == \"\"", "terraform_data.d.output == 1"][random.usize(..3)]],
            )
        };
        String::from_iter((0..8).map(any))
    };
    let (a, b, c) = (file(), file(), file());
    let all = tests(&[("main.tf", DATA), ("a.tftest.hcl", &a), ("b.tftest.hcl", &b), ("c.tftest.hcl", &c)])
        .verbose(true);
    assert_eq!(all_forms(&all.clone().threads(1).run()), all_forms(&all.threads(4).run()));
}
