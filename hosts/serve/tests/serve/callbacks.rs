//! Calls to the host, and its questions from inside them.

use serde_json::{Value as Json, json};

use crate::host::{Host, each, value};

fn planning(main: &str, options: Json) -> (Host, i32) {
    let mut host = Host::evaluating(main, options);
    let id = host.send("evaluation/plan", json!({ "evaluation": "e" }));
    (host, id)
}

#[test]
fn calls_are_open_at_once_and_their_results_decide_later_instances() {
    let main = r#"
        resource "cloud_network" "main" {
          count = 3
          zones = toset(["a"])
        }
        resource "cloud_route" "to" { for_each = setunion(cloud_network.main[0].zones, cloud_network.main[*].id) }
    "#;
    let (mut host, id) = planning(main, json!({ "phase": "apply", "callbacks": ["resolve", "finish"] }));
    for call in [(); 3].map(|()| host.callback("resolve")).iter().rev() {
        host.reply(call, json!({ "attributes": { "json": { "id": format!("n{}", call.params["key"]) } } }));
    }
    for _ in 0..4 {
        let call = host.callback("resolve");
        assert_eq!(
            host.result("call/details", json!({ "call": call.id }))["requires"].as_array().unwrap().len(),
            3
        );
        host.reply(&call, json!({ "attributes": { "json": {} } }));
    }
    let last = host.callback("finish");
    host.reply(&last, json!([{ "severity": "warning", "summary": "Done" }]));
    let plan = host.response(id).unwrap();
    assert_eq!(each(&plan["resources"], "key"), json!([0, 1, 2, "a", "n0", "n1", "n2"]));
    assert_eq!(each(&plan["diagnostics"], "summary"), json!(["Done"]));
}

#[test]
fn a_loop_through_the_host_is_a_cycle() {
    let main = r#"
        resource "a_b" "first" {}
        resource "a_b" "second" { after = a_b.first.id }
    "#;
    let (mut host, id) = planning(main, json!({ "callbacks": ["resolve"], "concurrency": 1 }));
    let call = host.callback("resolve");
    let question = json!({ "evaluation": "e", "call": call.params["call"], "address": "a_b.second" });
    assert_eq!(host.ask("evaluation/resource", question).unwrap_err(), "cycle");
    host.reply(&call, json!(null));
    assert_eq!(
        each(&host.response(id).unwrap()["diagnostics"], "cycle"),
        json!([["a_b.first", "a_b.second"]])
    );
}

#[test]
fn an_answer_that_does_not_fit_fails_its_instance_alone_and_is_not_quoted() {
    let (mut host, id) = planning(r#"resource "a_b" "c" { count = 3 }"#, json!({ "callbacks": ["resolve"] }));
    for _ in 0..3 {
        let call = host.callback("resolve");
        let answers = [json!("hunter2"), json!({ "attributes": { "json": "hunter2" } }), json!(null)];
        host.reply(&call, answers[call.params["key"].as_u64().unwrap() as usize].clone());
    }
    let plan = host.response(id).unwrap();
    assert_eq!(each(&plan["resources"], "outcome"), json!(["failed", "failed", "resolved"]));
    assert!(!plan.to_string().contains("hunter2"));
}

#[test]
fn an_ephemeral_value_reaches_the_callback_but_not_the_plan() {
    let main = r#"
        variable "token" {
          ephemeral = true
          default   = "hunter2"
        }
        provider "a" { login = var.token }
        resource "a_b" "c" {}
    "#;
    let (mut host, id) = planning(main, json!({ "callbacks": ["resolve"] }));
    let call = host.callback("resolve");
    let login =
        value(&host.result("call/details", json!({ "call": call.id }))["provider"]["config"]).get("login");
    assert!(login.is_some_and(|it| it.is_ephemeral() && it.as_str() == Some("hunter2")));
    host.reply(&call, json!(null));
    assert!(!host.response(id).unwrap().to_string().contains("hunter2"));
}

#[test]
fn modules_functions_and_schemas_come_from_the_host() {
    let main = r#"
        module "m" { source = "acme/disk/cloud" }
        output "o" { value = acme::slug(module.m.size) }
    "#;
    let inner = "resource \"a_b\" \"c\" { size = \"7\" }\noutput \"size\" { value = a_b.c.size }";
    let function = json!({ "name": "acme::slug", "parameters": ["string"], "result": "string" });
    let options = json!({ "files": { "kept/main.tf": inner }, "callbacks": ["module_source", "schema"], "functions": [function] });
    let (mut host, id) = planning(main, options);

    let call = host.callback("module_source");
    let question = json!({ "evaluation": "e", "call": call.id });
    assert_eq!(host.ask("module/outputs", question).unwrap_err(), "cycle");
    host.reply(&call, json!("kept"));
    for schema in [json!({}), json!({ "attributes": { "size": { "type": "number" } } })] {
        let call = host.callback("schema");
        host.reply(&call, schema);
    }
    let call = host.callback("function");
    assert_eq!(value(&call.params["arguments"][0]).as_str(), Some("7"));
    host.reply(&call, json!({ "json": "seven" }));

    let plan = host.response(id).unwrap();
    assert_eq!((value(&plan["outputs"]["o"]).as_str(), &plan["diagnostics"]), (Some("seven"), &json!([])));
}
