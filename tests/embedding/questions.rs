//! What a host can ask, and how little each question evaluates.

use std::sync::{Arc, Mutex};

use nigari::{Error, Evaluation, InstanceKey, ModuleInstance, Type, Value};

use crate::support::*;

const MAIN: &str = r#"
    locals {
      size   = seen("size", 2)
      unused = seen("unused", 0)
    }
    provider "u" { token = seen("token", "t") }
    resource "t_x" "a" {
      count = local.size
      name  = seen("a${count.index}", "a")
    }
    resource "t_x" "b" { for_each = seen("b keys", { k = 1 }) }
    module "m" {
      source   = "./m"
      for_each = seen("m keys", { one = 1, two = 2 })
      number   = seen("m ${each.key}", each.value)
    }
    module "n" {
      source = "./m"
      count  = seen("n count", 1)
      number = 0
    }
    output "first" { value = t_x.a[0].id }"#;

const CHILD: &str = r#"
    variable "number" {}
    resource "t_x" "inner" {}
    output "twice" { value = var.number * 2 }
    output "id" { value = t_x.inner.id }"#;

/// The labels of the `seen` calls that a question evaluates, and then the instances that it resolves.
async fn work(question: impl AsyncFnOnce(&Evaluation)) -> Vec<String> {
    let (seen, recorder) = (Arc::new(Mutex::new(Vec::new())), Recorder::default());
    let log = seen.clone();
    let options = tree(&[("main.tf", MAIN), ("m/main.tf", CHILD)]).glue(recorder.clone());
    let evaluation = start(options.function("seen", [Type::STRING, Type::ANY], Type::ANY, move |it| {
        log.lock().unwrap().push(it[0].as_str().unwrap().to_owned());
        Ok(it[1].clone())
    }));
    question(&evaluation).await;
    assert!(evaluation.waiting().await.unwrap().is_empty());
    let mut labels = sorted(seen.lock().unwrap().iter());
    labels.dedup();
    [labels, recorder.addresses()].concat()
}

fn addresses(modules: &[ModuleInstance]) -> Vec<String> {
    texts(modules.iter().map(ModuleInstance::address))
}

#[tokio::test]
async fn names_evaluate_nothing() {
    let work = work(async |it| {
        let names = ["local.size", "local.unused", "module.m", "module.n", "t_x.a", "t_x.b"];
        assert_eq!(it.root().names().await.unwrap(), names);
    });
    assert_eq!(work.await, NOTHING);
}

#[tokio::test]
async fn outputs_evaluate_only_what_they_read() {
    let work = work(async |it| assert_eq!(it.outputs().await.unwrap()["first"], "t_x.a[0]".into()));
    assert_eq!(work.await, ["a0", "size", "t_x.a[0]"]);
}

#[tokio::test]
async fn listing_children_evaluates_only_their_keys() {
    let all = work(async |it| {
        let children = it.root().children().await.unwrap();
        assert_eq!(addresses(&children), [r#"module.m["one"]"#, r#"module.m["two"]"#, "module.n[0]"]);
    });
    assert_eq!(all.await, ["m keys", "n count"]);
    let one =
        work(async |it| assert_eq!(addresses(&it.root().children_of("n").await.unwrap()), ["module.n[0]"]));
    assert_eq!(one.await, ["n count"]);
}

#[tokio::test]
async fn listing_resources_evaluates_only_their_keys() {
    let all = work(async |it| {
        assert_eq!(texts(it.root().resources().await.unwrap()), ["t_x.a[0]", "t_x.a[1]", r#"t_x.b["k"]"#]);
    });
    assert_eq!(all.await, ["b keys", "size"]);
    let one = work(async |it| assert_eq!(it.root().resources_of("t_x.a").await.unwrap().len(), 2));
    assert_eq!(one.await, ["size"]);
}

#[tokio::test]
async fn an_expression_in_a_child_evaluates_only_what_it_reads() {
    let work = work(async |it| {
        assert!(it.root().child("m", "three").await.unwrap().is_none());
        let child = it.root().child("m", "two").await.unwrap().unwrap();
        assert_eq!(child.evaluate("var.number + 1").await.unwrap().value, 3.into());
    });
    assert_eq!(work.await, ["m keys", "m two"]);
}

#[tokio::test]
async fn one_output_of_a_child_leaves_its_others_alone() {
    let work = work(async |it| {
        assert_eq!(it.root().evaluate(r#"module.m["one"].twice"#).await.unwrap().value, 2.into());
    });
    assert_eq!(work.await, ["m keys", "m one"]);
}

#[tokio::test]
async fn one_resource_or_provider_instance_is_evaluated_alone() {
    let resource = work(async |it| drop(it.resource(&address("t_x.a[1]")).await.unwrap()));
    assert_eq!(resource.await, ["a1", "size", "t_x.a[1]"]);
    let provider = work(async |it| drop(it.root().provider("u", InstanceKey::None).await.unwrap()));
    assert_eq!(provider.await, ["token"]);
}

#[tokio::test]
async fn the_streams_walk_the_whole_tree_and_resolve_nothing() {
    let modules = work(async |it| {
        let (mut stream, mut found) = (it.modules(), Vec::new());
        while let Some(module) = stream.next().await {
            found.push(module.unwrap());
        }
        assert!(found[0].address().is_root());
        assert_eq!(
            sorted(addresses(&found[1..])),
            [r#"module.m["one"]"#, r#"module.m["two"]"#, "module.n[0]"]
        );
    });
    assert_eq!(modules.await, ["m keys", "n count"]);
    let resources = work(async |it| {
        let (mut stream, mut count) = (it.resources(), 0);
        while let Some(found) = stream.next().await {
            count += usize::from(found.is_ok());
        }
        assert_eq!(count, 6);
    });
    assert_eq!(resources.await, ["b keys", "m keys", "n count", "size"]);
}

#[tokio::test]
async fn what_is_not_there_is_not_found() {
    work(async |it| {
        let module = |text: &str| it.module(text.parse().unwrap());
        let errors = [
            it.root().children_of("absent").await.unwrap_err(),
            it.root().resources_of("t_x.absent").await.unwrap_err(),
            it.root().resources_of("local.size").await.unwrap_err(),
            it.root().resources_of("module.m").await.unwrap_err(),
            it.root().resources_of("provider.u").await.unwrap_err(),
            it.resource(&address("t_x.a[2]")).await.unwrap_err(),
            it.resource(&address("t_x.a")).await.unwrap_err(),
            it.resource(&address(r#"t_x.a["0"]"#)).await.unwrap_err(),
            module("module.n[1]").outputs().await.unwrap_err(),
            module("module.n[0].module.deeper").names().await.unwrap_err(),
        ];
        assert!(errors.iter().all(|error| matches!(error, Error::NotFound(_))), "{errors:?}");
    })
    .await;
}

#[tokio::test]
async fn a_mistake_in_a_question_is_no_part_of_the_plan() {
    let evaluation = start(root("locals { a = 1 }"));
    for expression in ["local.a +", "local.b", "local.a.b"] {
        let answer = evaluation.root().evaluate(expression).await.unwrap();
        assert_eq!(only(&answer.diagnostics).location().unwrap().file(), "<expression>");
        assert!(!answer.value.is_known());
    }
    assert_eq!(evaluation.plan().await.unwrap().diagnostics(), []);
    assert_eq!(evaluation.root().evaluate("[local.a]").await.unwrap().value, Value::tuple([1]));
}

#[tokio::test]
async fn an_expression_that_reads_a_failure_gets_its_cause() {
    let root = start(root("locals {\n  a = 1 + \"one\"\n}")).root();
    let answer = root.evaluate("local.a * 2").await.unwrap();
    assert_eq!(only(&answer.diagnostics).address(), Some("local.a"));
}
