//! What becomes of an instance that fails, and of those that need it.

use nigari::{Diagnostic, HostError, Outcome, Phase, Request, Response, Value};

use crate::support::*;

const MAIN: &str = r#"resource "t_x" "bad" {
      size     = 3
      password = sensitive("hunter2")
    }
    resource "t_x" "after" { peer = upper(t_x.bad.id) }
    resource "t_x" "counted" { count = t_x.bad.size }
    resource "t_x" "apart" {}
    output "after" { value = t_x.bad.id }
    output "apart" { value = t_x.apart.id }"#;

/// The one diagnostic of a run in which the host treats `t_x.bad` like this, whatever the phase.
async fn failure(misbehave: fn(&Request) -> Result<Response, HostError>) -> Diagnostic {
    let glue = move || {
        FnGlue(move |request: Request| async move {
            if request.address().name() == "bad" { misbehave(&request) } else { Ok(created(&request)) }
        })
    };
    let (planned, applied) =
        (plan(root(MAIN).glue(glue())).await, plan(root(MAIN).phase(Phase::Apply).glue(glue())).await);
    for plan in [&planned, &applied] {
        assert_eq!(only(plan.diagnostics()).address(), Some("t_x.bad"));
        assert!(!plan.outputs()["after"].is_known());
        assert_eq!(plan.outputs()["apart"], "t_x.apart".into());
    }
    assert_eq!(planned.diagnostics(), applied.diagnostics());
    only(planned.diagnostics()).clone()
}

#[tokio::test]
async fn a_hosts_error_is_a_diagnostic_on_its_instance_and_shows_no_secret() {
    let error = failure(|_| Err("the server refused hunter2".into())).await;
    assert_eq!((error.detail(), error.location().unwrap().line()), ("the server refused (sensitive)", 1));
}

#[tokio::test]
async fn a_hosts_panic_is_a_diagnostic_on_its_instance() {
    assert!(failure(|_| panic!("out of cheese")).await.detail().contains("panicked"));
}

#[tokio::test]
async fn a_result_that_is_no_object_is_a_diagnostic_on_its_instance() {
    assert_eq!(failure(|_| Ok(Value::from(7).into())).await.summary(), "Invalid result from the host");
    assert_eq!(failure(|_| Ok(Value::null().into())).await.summary(), "Invalid result from the host");
}

#[tokio::test]
async fn a_hosts_diagnostic_is_placed_at_the_argument_that_it_names() {
    fn too_small() -> Diagnostic {
        Diagnostic::error("Too small", "").at(["size"])
    }
    let returned = failure(|_| Err(too_small().into())).await;
    assert_eq!((returned.summary(), returned.location().unwrap().line()), ("Too small", 2));
    assert_eq!(failure(|request| Ok(created(request).with_diagnostics([too_small()]))).await, returned);
}

#[tokio::test]
async fn a_hosts_warning_leaves_the_result_standing() {
    let glue =
        FnGlue(async |it: Request| Ok(created(&it).with_diagnostics([Diagnostic::warning("Old", "")])));
    let plan = plan(root(r#"resource "t_x" "a" { count = 3 }"#).glue(glue)).await;
    let warning = only(plan.diagnostics());
    assert_eq!((warning.is_error(), warning.address(), warning.others()), (false, Some("t_x.a[0]"), 2));
    assert!(plan.resources().iter().all(|instance| instance.outcome() == Outcome::Resolved));
}

#[tokio::test]
async fn apply_resolves_nothing_whose_configuration_precondition_or_upstream_failed() {
    let main = r#"
        resource "t_x" "good" {}
        resource "t_x" "mistaken" { size = 1 + "one" }
        resource "t_x" "guarded" {
          lifecycle {
            precondition {
              condition     = t_x.good.id == "other"
              error_message = "Not that one."
            }
          }
        }
        resource "t_x" "reader" { peer = t_x.mistaken.id }
        resource "t_x" "catcher" { peer = try(t_x.guarded.id, "none") }
        resource "t_x" "waiter" { depends_on = [t_x.guarded] }
        resource "t_x" "far" { depends_on = [t_x.reader] }
        module "m" {
          source     = "./m"
          depends_on = [t_x.mistaken]
        }
        provider "t" {
          alias = "broken"
          token = t_x.mistaken.id
        }
        resource "t_x" "elsewhere" { provider = t.broken }"#;
    let recorder = Recorder::default();
    let options = tree(&[("main.tf", main), ("m/main.tf", r#"resource "t_x" "inner" {}"#)]);
    let plan = plan(options.phase(Phase::Apply).glue(recorder.clone())).await;
    assert_eq!(recorder.addresses(), ["t_x.good"]);
    assert_eq!(
        texts(plan.diagnostics().iter().map(|it| it.address().unwrap())),
        ["t_x.mistaken", "t_x.guarded"]
    );
    assert_eq!(plan.resources().iter().filter(|it| it.outcome() == Outcome::Failed).count(), 8);
}

#[tokio::test]
async fn a_failed_postcondition_holds_back_what_follows_in_apply() {
    let main = r#"
        resource "t_x" "a" {
          lifecycle {
            postcondition {
              condition     = self.id == "other"
              error_message = "Not that one."
            }
          }
        }
        resource "t_x" "b" { peer = t_x.a.id }"#;
    let recorder = Recorder::default();
    let plan = plan(root(main).phase(Phase::Apply).glue(recorder.clone())).await;
    assert_eq!(recorder.addresses(), ["t_x.a"]);
    assert!(only(plan.diagnostics()).detail().contains("Not that one."));
}

#[tokio::test]
async fn an_error_of_a_data_source_in_a_check_is_a_warning() {
    let main = r#"
        check "health" {
          data "t_x" "probe" {}
          assert {
            condition     = data.t_x.probe.status == 200
            error_message = "Down."
          }
        }"#;
    let plan = plan(root(main).glue(FnGlue(async |_| Err("no route".into())))).await;
    let [failure, undecided] = plan.diagnostics() else { panic!("{:?}", plan.diagnostics()) };
    assert_eq!(
        (plan.has_errors(), failure.detail(), undecided.summary()),
        (false, "no route", "Assertion not decided")
    );
}

#[tokio::test]
async fn apply_resolves_nothing_of_a_configuration_that_is_not_whole() {
    let sound = "resource \"t_x\" \"sound\" {}\n";
    for (lost, is_partial) in [
        ("resource \"t_x\" \"disk\" {\n encrypted true\n}", false),
        ("resouce \"t_x\" \"disk\" {}", false),
        ("module \"m\" { source = \"example/absent/t\" }", false),
        ("module \"m\" { source = \"example/absent/t\" }", true),
    ] {
        let recorder = Recorder::default();
        let options = root(&format!("{sound}{lost}")).partial(is_partial).phase(Phase::Apply);
        let plan = plan(options.glue(recorder.clone())).await;
        assert_eq!(recorder.addresses(), NOTHING, "{lost}");
        assert_eq!(plan.diagnostics().iter().filter(|it| it.is_error()).count(), 1, "{lost}");
        assert_eq!(plan.resources().last().map(|it| it.outcome()), Some(Outcome::Failed), "{lost}");
    }
}

#[tokio::test]
async fn apply_with_no_clock_does_not_begin_if_it_may_need_one() {
    for call in ["timestamp()", "plantimestamp()", r#"templatestring(local.text, {})"#] {
        let main = format!(
            "resource \"t_x\" \"first\" {{}}\nresource \"t_x\" \"b\" {{\n count = t_x.first.id == \"\" ? 0 : 1\n at = {call}\n}}\nlocals {{ text = \"$${{timestamp()}}\" }}"
        );
        let (recorder, options) = (Recorder::default(), root(&main).phase(Phase::Apply));
        let refused = plan(options.clone().glue(recorder.clone())).await;
        assert_eq!((only(refused.diagnostics()).summary(), recorder.addresses().len()), ("No clock", 0));
        clean_plan(options.clock(std::time::UNIX_EPOCH).glue(recorder.clone())).await;
        assert_eq!(recorder.addresses(), ["t_x.b[0]", "t_x.first"]);
    }
}

#[tokio::test]
async fn a_read_that_fails_in_a_check_fails_the_check() {
    let main = "check \"c\" {\n data \"t_x\" \"d\" {}\n assert {\n condition = data.t_x.d.ok\n error_message = \"No.\"\n}\n}";
    let plan = plan(root(main).glue(FnGlue(|_| async { Err("it is down".into()) }))).await;
    let [check] = plan.checks() else { panic!("{:?}", plan.checks()) };
    assert_eq!((check.address(), check.status()), ("check.c", nigari::CheckStatus::Fail));
    assert_eq!(check.messages().collect::<Vec<_>>(), ["Host failed: it is down"]);
}
