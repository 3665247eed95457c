//! What waits for what, and what does not.

use std::sync::{Arc, OnceLock};

use nigari::{Error, Evaluation, Event, Phase, Request, Value};

use crate::support::*;

#[tokio::test]
async fn an_instance_reaches_glue_while_its_upstream_sibling_is_held() {
    let (gate, mut calls) = gate();
    let main = r#"
        resource "t_x" "a" { count = 2 }
        resource "t_x" "b" {
          count = 2
          peer  = t_x.a[count.index].id
        }"#;
    let evaluation = start(root(main).glue(gate));
    let plan = evaluation.plan();
    let held = calls.of("t_x.a[1]").await;
    calls.of("t_x.a[0]").await.create();

    let first = calls.of("t_x.b[0]").await;
    assert_eq!(first.request.config().get("peer"), Some("t_x.a[0]".into()));
    assert_eq!(calls.untaken(), NOTHING);

    first.create();
    held.create();
    calls.of("t_x.b[1]").await.create();
    assert_eq!(plan.await.unwrap().diagnostics(), []);
}

const SLOW_AND_QUICK: [(&str, &str); 2] = [
    (
        "main.tf",
        r#"
        resource "t_x" "sizer" {}
        module "slow" {
          source = "./m"
          count  = t_x.sizer.size
        }
        module "quick" {
          source = "./m"
          count  = 2
        }"#,
    ),
    ("m/main.tf", r#"resource "t_x" "inner" {}"#),
];

#[tokio::test]
async fn one_call_is_listed_while_the_count_of_another_is_held() {
    let (gate, mut calls) = gate();
    let root = start(tree(&SLOW_AND_QUICK).glue(gate)).root();
    let slow = root.children_of("slow");
    let held = calls.of("t_x.sizer").await;

    let quick = root.children_of("quick").await.unwrap();
    assert_eq!(texts(quick.iter().map(|it| it.address())), ["module.quick[0]", "module.quick[1]"]);

    held.answer("size", 1);
    assert_eq!(texts(slow.await.unwrap().iter().map(|it| it.address())), ["module.slow[0]"]);
}

#[tokio::test]
async fn a_stream_goes_on_past_a_held_count() {
    let (gate, mut calls) = gate();
    let evaluation = start(tree(&SLOW_AND_QUICK).glue(gate));
    let (mut resources, mut seen) = (evaluation.resources(), Vec::new());
    for _ in 0..3 {
        seen.push(resources.next().await.unwrap().unwrap());
    }
    assert_eq!(sorted(seen), ["module.quick[0].t_x.inner", "module.quick[1].t_x.inner", "t_x.sizer"]);

    let (last, ()) = tokio::join!(resources.next(), async { calls.of("t_x.sizer").await.answer("size", 1) });
    assert_eq!(last, Some(Ok(address("module.slow[0].t_x.inner"))));
    assert_eq!(resources.next().await, None);
}

#[tokio::test]
async fn a_cycle_is_reported_while_an_unrelated_call_is_pending() {
    let (gate, mut calls) = gate();
    let main = r#"
        resource "t_x" "held" {}
        locals {
          a = local.b
          b = local.a
        }"#;
    let evaluation = start(root(main).glue(gate));
    let unrelated = evaluation.resource(&address("t_x.held"));
    let held = calls.of("t_x.held").await;

    let mut events = evaluation.events();
    let answer = evaluation.root().evaluate("local.a").await.unwrap();
    assert_eq!(sorted(only(&answer.diagnostics).cycle_members()), ["local.a", "local.b"]);
    assert!(matches!(events.next().await, Some(Event::Cycle(members)) if members.len() == 2));

    held.create();
    assert_eq!(unrelated.await.unwrap().value().get("id"), Some("t_x.held".into()));
}

#[tokio::test]
async fn a_loop_through_glue_is_named() {
    let (gate, mut calls) = gate();
    let main = r#"
        resource "t_x" "a" {}
        resource "t_x" "b" { peer = t_x.a.id }
        resource "t_x" "apart" {}"#;
    let evaluation = start(root(main).glue(gate));
    let plan = evaluation.plan();
    let (asker, apart) = (calls.of("t_x.a").await, calls.of("t_x.apart").await);
    let answer = asker.request.evaluation().resource(&address("t_x.b")).await;
    assert_eq!(answer.unwrap_err(), Error::Cycle);

    asker.create();
    apart.create();
    let plan = plan.await.unwrap();
    assert_eq!(sorted(only(plan.diagnostics()).cycle_members()), ["t_x.a", "t_x.b"]);
    assert_eq!(calls.untaken(), NOTHING);
}

#[tokio::test]
async fn calls_that_ask_about_each_other_are_one_cycle() {
    let glue = FnGlue(async |request: Request| {
        let other = if request.address().name() == "a" { "t_x.b.id" } else { "t_x.a.id" };
        request.evaluation().root().evaluate(other).await?;
        Ok(created(&request))
    });
    let plan =
        plan(root("resource \"t_x\" \"a\" {}\nresource \"t_x\" \"b\" {}").glue(glue).concurrency(1)).await;
    assert_eq!(sorted(only(plan.diagnostics()).cycle_members()), ["t_x.a", "t_x.b"]);
}

#[tokio::test]
async fn a_call_may_ask_through_the_handle_that_the_host_keeps() {
    let kept = Arc::new(OnceLock::<Evaluation>::new());
    let handle = kept.clone();
    let glue = FnGlue(move |request: Request| {
        let evaluation = handle.get().cloned().unwrap();
        async move {
            assert_eq!(evaluation.plan().await.unwrap_err(), Error::Cycle);
            if let Some(asks) = request.config().get("asks") {
                evaluation.root().evaluate(asks.as_str().unwrap()).await?;
            }
            Ok(created(&request))
        }
    });
    let main = r#"
        resource "t_x" "a" { asks = "t_x.b.id" }
        resource "t_x" "b" { asks = "t_x.a.id" }
        resource "t_x" "c" { asks = "t_x.d.id" }
        resource "t_x" "d" {}"#;
    let evaluation = kept.get_or_init(|| start(root(main).glue(glue).concurrency(1)));
    let asker = evaluation.resource(&address("t_x.c")).await.unwrap();
    assert_eq!(asker.value().get("id"), Some("t_x.c".into()));
    let plan = evaluation.plan().await.unwrap();
    assert_eq!(sorted(only(plan.diagnostics()).cycle_members()), ["t_x.a", "t_x.b"]);
}

#[tokio::test]
async fn a_loop_through_a_stream_or_an_explanation_is_named_too() {
    let main = r#"
        resource "t_x" "a" {}
        resource "t_x" "b" { count = t_x.a.size }"#;
    for uses_stream in [true, false] {
        let glue = FnGlue(move |request: Request| async move {
            let mut stream = request.evaluation().resources();
            while uses_stream && stream.next().await.transpose()?.is_some() {}
            request.evaluation().why("t_x.b").await?;
            Ok(created(&request))
        });
        let evaluation = start(root(main).glue(glue).concurrency(1));
        assert_eq!(
            sorted(only(evaluation.plan().await.unwrap().diagnostics()).cycle_members()),
            ["t_x.a", "t_x.b"]
        );
    }
}

#[tokio::test]
async fn a_call_that_asks_for_the_whole_plan_is_refused() {
    let glue = FnGlue(async |request: Request| {
        let is_refused = request.evaluation().plan().await.unwrap_err() == Error::Cycle;
        Ok(Value::object([("is_refused", is_refused)]).into())
    });
    let plan = plan(root(r#"resource "t_x" "a" {}"#).glue(glue)).await;
    assert_eq!(plan.resources()[0].value().get("is_refused"), Some(true.into()));
}

#[tokio::test]
async fn glue_can_ask_about_other_instances_with_a_limit_of_one() {
    let glue = FnGlue(async |request: Request| {
        let index = request.config().get("index").unwrap().as_i64().unwrap();
        let mut depth = 0;
        if index < 19 {
            let next = request.evaluation().root().evaluate(&format!("t_x.a[{}].depth", index + 1)).await?;
            depth = next.value.as_i64().unwrap() + 1;
        }
        Ok(Value::object([("depth", depth)]).into())
    });
    let main = r#"
        resource "t_x" "a" {
          count = 20
          index = count.index
        }
        output "depth" { value = t_x.a[0].depth }"#;
    assert_eq!(clean_plan(root(main).glue(glue).concurrency(1)).await.outputs()["depth"], 19.into());
}

#[tokio::test]
async fn as_many_calls_run_at_once_as_the_limit_allows() {
    let (gate, mut calls) = gate();
    let evaluation = start(root(r#"resource "t_x" "a" { count = 12 }"#).glue(gate).concurrency(3));
    let plan = evaluation.plan();
    let mut running = vec![calls.next().await, calls.next().await, calls.next().await];
    // From here on, only the limit holds the others back.
    let handed_over =
        async || evaluation.waiting().await.unwrap().iter().filter(|it| it.waits_for_host()).count();
    eventually(async || handed_over().await == 12).await;
    for _ in 3..12 {
        tokio::task::yield_now().await;
        assert_eq!(calls.untaken(), NOTHING);
        running.remove(0).create();
        running.push(calls.next().await);
    }
    running.into_iter().for_each(Call::create);
    assert_eq!(plan.await.unwrap().instance_count(), 12);
}

#[tokio::test]
async fn a_result_decides_a_later_for_each() {
    let (gate, mut calls) = gate();
    let main = r#"
        resource "t_x" "region" {}
        resource "t_x" "subnet" { for_each = toset(t_x.region.zones) }"#;
    let evaluation = start(root(main).phase(Phase::Apply).glue(gate));
    let plan = evaluation.plan();
    calls.of("t_x.region").await.answer("zones", Value::tuple(["a", "b"]));
    for name in [r#"t_x.subnet["a"]"#, r#"t_x.subnet["b"]"#] {
        let call = calls.of(name).await;
        assert_eq!(texts(call.request.requires()), ["t_x.region"]);
        call.create();
    }
    assert_eq!(plan.await.unwrap().instance_count(), 3);
}
