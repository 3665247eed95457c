//! How an evaluation ends.

use nigari::{Diagnostic, Engine, Error, Evaluation, Glue, HostError, Limit, Request, Response};

use crate::support::*;

const MAIN: &str = r#"
    resource "t_x" "held" {}
    resource "t_x" "after" {
      count = 500
      peer  = t_x.held.id
    }
    output "last" { value = t_x.after[499].id }"#;

async fn check_cancellation(cancel: fn(Evaluation) -> Option<Evaluation>) {
    let (engine, (gate, mut calls)) = (Engine::with_threads(2).unwrap(), gate());
    let evaluation = engine.evaluate(root(MAIN).glue(gate));
    let (plan, outputs, mut events) = (evaluation.plan(), evaluation.outputs(), evaluation.events());
    let held = calls.of("t_x.held").await;
    eventually(async || engine.live_actors() > 500).await;

    let kept = cancel(evaluation);
    assert_eq!(plan.await.unwrap_err(), Error::Cancelled);
    assert_eq!(outputs.await.unwrap_err(), Error::Cancelled);
    assert_eq!(held.request.evaluation().outputs().await.unwrap_err(), Error::Cancelled);
    assert!(calls.finish().await);
    assert!(held.is_dropped());
    while events.next().await.is_some() {}
    eventually(async || engine.live_actors() == 0).await;

    drop((kept, held));
    assert_eq!(calls.untaken(), NOTHING);
    assert!(!calls.finish().await, "the last call was made twice");
}

#[tokio::test]
async fn a_cancelled_evaluation_leaves_no_actor_behind() {
    check_cancellation(|evaluation| {
        evaluation.cancel();
        evaluation.cancel();
        Some(evaluation)
    })
    .await;
}

#[tokio::test]
async fn dropping_the_last_handle_cancels() {
    check_cancellation(|_| None).await;
}

#[tokio::test]
async fn a_module_instance_keeps_its_evaluation_alive() {
    let module = start(root("locals { a = 1 + 1 }")).root();
    assert_eq!(module.evaluate("local.a").await.unwrap().value, 2.into());
}

#[tokio::test]
async fn cancelling_one_evaluation_spares_another() {
    let ((first_gate, mut first_calls), (second_gate, mut second_calls)) = (gate(), gate());
    let main = r#"resource "t_x" "a" {}"#;
    let (first, second) = (start(root(main).glue(first_gate)), start(root(main).glue(second_gate)));
    let (first_plan, second_plan) = (first.plan(), second.plan());
    let (_lost, spared) = (first_calls.next().await, second_calls.next().await);
    first.cancel();
    assert_eq!(first_plan.await.unwrap_err(), Error::Cancelled);
    spared.create();
    assert_eq!(second_plan.await.unwrap().instance_count(), 1);
}

#[tokio::test]
async fn the_last_call_comes_once_after_all_the_others() {
    let (gate, mut calls) = gate();
    let evaluation = start(root(r#"resource "t_x" "a" {}"#).glue(gate));
    let plan = evaluation.plan();
    let call = calls.next().await;
    assert!(!calls.has_finished());
    call.create();
    plan.await.unwrap();
    assert!(calls.has_finished());

    evaluation.plan().await.unwrap();
    drop(evaluation);
    assert_eq!((calls.finish().await, calls.finish().await), (true, false));
}

#[tokio::test]
async fn the_last_call_comes_even_if_nothing_was_asked_or_loaded() {
    for options in [root(MAIN), tree(&[]), root(MAIN).limit(Limit::Nodes, 2)] {
        let (gate, mut calls) = gate();
        drop(start(options.glue(gate)));
        assert_eq!((calls.finish().await, calls.finish().await), (true, false));
    }
}

#[tokio::test]
async fn past_the_node_limit_the_plan_is_one_diagnostic() {
    let (gate, mut calls) = gate();
    let more = r#"resource "t_x" "more" { count = 500 }"#;
    let evaluation = start(tree(&[("main.tf", MAIN), ("more.tf", more)]).limit(Limit::Nodes, 800).glue(gate));
    assert_eq!(only(evaluation.plan().await.unwrap().diagnostics()).summary(), "Node limit exceeded");
    assert_eq!(evaluation.outputs().await.unwrap_err(), Error::Abandoned);
    assert!(calls.finish().await);
}

#[tokio::test]
async fn what_the_last_call_reports_is_in_the_plan() {
    struct Untidy;
    impl Glue for Untidy {
        async fn resolve(&self, request: Request) -> Result<Response, HostError> {
            Ok(created(&request))
        }

        async fn finish(&self) -> Vec<Diagnostic> {
            vec![Diagnostic::warning("Lease not closed", "")]
        }
    }
    let plan = plan(root(r#"resource "t_x" "a" {}"#).glue(Untidy)).await;
    assert_eq!(only(plan.diagnostics()).summary(), "Lease not closed");
}
