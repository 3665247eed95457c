//! Options, plans and lazy questions.

use serde_json::{Value as Json, json};

use crate::host::{Host, each, value};

const MAIN: &str = r#"
    variable "size" { default = 2 }
    provider "cloud" { region = "eu" }
    resource "cloud_network" "main" { password = "hunter2" }
    resource "cloud_route" "to" { for_each = toset(cloud_network.main.zones) }
    module "disk" {
      source = "./disk"
      count  = var.size
    }
    moved {
      from = cloud_network.old
      to   = cloud_network.main
    }
    output "id" { value = cloud_network.main.id }
"#;

const DISK: &str = r#"
    resource "cloud_disk" "this" {
      lifecycle { prevent_destroy = true }
      provisioner "local-exec" { command = "mount ${self.id}" }
    }
"#;

fn host() -> Host {
    Host::evaluating(MAIN, json!({ "files": { "disk/main.tf": DISK } }))
}

fn ask(host: &mut Host, method: &str, mut params: Json) -> Result<Json, String> {
    params["evaluation"] = "e".into();
    host.ask(method, params)
}

#[test]
fn a_plan_has_the_parts_that_were_asked_for() {
    let mut host = host();
    let plan =
        ask(&mut host, "evaluation/plan", json!({ "include": ["resources", "needs", "details"] })).unwrap();
    let (network, route) = (&plan["resources"][0], &plan["resources"][1]);
    assert!(value(&network["values"]).get("password").unwrap().is_hidden());
    assert_eq!(each(&route["needs"], "address"), json!(["cloud_network.main.zones"]));
    assert_eq!(route["details"]["waits_for"], json!(["cloud_network.main"]));
    assert_eq!((&plan["instance_count"], &plan["complete"]), (&json!(3), &json!(false)));

    let plan = ask(&mut host, "evaluation/plan", json!({ "include": ["document"] })).unwrap();
    let document: Json = serde_json::from_str(plan["document"].as_str().unwrap()).unwrap();
    assert!(plan["resources"].is_null() && document["placeholder_count"] == 1);
}

#[test]
fn each_question_has_the_answer_of_the_library() {
    let host = &mut host();
    let disk = "module.disk[1].cloud_disk.this";
    let this = json!({ "json": { "id": "d1" } });
    for (method, params, pointer, expected) in [
        ("module/children", json!({}), "", json!(["module.disk[0]", "module.disk[1]"])),
        ("module/children", json!({ "name": "disk", "key": 2 }), "", json!([])),
        ("module/resources", json!({ "module": "module.disk[1]" }), "", json!([disk])),
        ("module/resources", json!({ "name": "cloud_route.to" }), "", json!(["cloud_route.to[*]"])),
        ("module/names", json!({ "module": "module.disk[0]" }), "", json!(["cloud_disk.this"])),
        ("module/provider", json!({ "name": "cloud" }), "/config/parts/0/0/string", json!("eu")),
        ("module/refactoring", json!({}), "/value/moved/0/from", json!("cloud_network.old")),
        ("module/evaluate", json!({ "expression": "local.x" }), "/diagnostics/0/severity", json!("error")),
        ("evaluation/resource", json!({ "address": disk }), "/range/filename", json!("disk/main.tf")),
        ("evaluation/prevent_destroy", json!({ "address": disk }), "/value", json!(true)),
        ("evaluation/why", json!({ "address": "output.id" }), "/1/cause", json!("provider")),
        ("evaluation/loading_errors", json!({}), "", json!([])),
        ("evaluation/waiting", json!({}), "", json!([])),
        ("evaluation/paths_read", json!({}), "/directories", json!([".", "disk"])),
    ] {
        let answer = ask(host, method, params).unwrap();
        assert_eq!(answer.pointer(pointer), Some(&expected), "{method}: {answer}");
    }
    let found =
        ask(host, "evaluation/provisioners", json!({ "address": disk, "when": "create", "this": this }));
    assert_eq!(value(&found.unwrap()["value"][0]["config"]).get("command"), Some("mount d1".into()));
}

#[test]
fn each_failure_has_its_name() {
    let host = &mut host();
    assert_eq!(ask(host, "evaluation/resource", json!({ "address": "a_b.c" })).unwrap_err(), "not_found");
    assert_eq!(ask(host, "evaluation/resource", json!({ "address": "?" })).unwrap_err(), "invalid_params");
    assert_eq!(ask(host, "evaluate", json!({ "options": {} })).unwrap_err(), "invalid_params");
    ask(host, "evaluation/cancel", json!({})).unwrap();
    assert_eq!(ask(host, "module/outputs", json!({})).unwrap_err(), "cancelled");
    ask(host, "evaluation/release", json!({})).unwrap();
    assert_eq!(ask(host, "module/outputs", json!({})).unwrap_err(), "unknown_handle");
    for (options, expected) in [
        (json!({ "mocks": [{ "path": "m.hcl", "text": "{" }] }), "invalid_input"),
        (json!({ "files": { "a": { "base64": "?" } } }), "invalid_params"),
        (json!({ "files": {}, "fetch": true }), "invalid_params"),
        (json!({ "clock": -1 }), "invalid_params"),
        (json!({ "variables": [{ "name": "a" }] }), "invalid_params"),
    ] {
        assert_eq!(ask(host, "evaluate", json!({ "options": options })).unwrap_err(), expected);
    }
    ask(host, "evaluate", json!({ "options": { "files": { "main.tf": MAIN }, "limits": { "nodes": 1 } } }))
        .unwrap();
    assert_eq!(ask(host, "module/outputs", json!({})).unwrap_err(), "abandoned");
}

#[test]
fn no_digit_of_a_number_is_lost_in_either_form() {
    let (mut host, digits) = (Host::new(), "123456789012345678901234567890.000000000000000000001");
    let params = format!(r#"{{"expression":"n","values":{{"n":{{"json":{digits}}}}}}}"#);
    host.write_body(
        format!(r#"{{"jsonrpc":"2.0","id":0,"method":"language/evaluate","params":{params}}}"#).as_bytes(),
    );
    let lossless = host.response(0).unwrap()["value"].clone();
    let params = json!({ "expression": "tostring(n)", "values": { "n": lossless } });
    assert_eq!(value(&host.result("language/evaluate", params)["value"]).as_str(), Some(digits));
}

#[test]
fn a_body_is_decoded_by_a_schema() {
    let port = json!({ "nesting": "list", "body": { "attributes": { "number": { "type": "number" } } } });
    let params = json!({ "filename": "a.hcl", "text": "port { number = \"80\" }", "schema": { "blocks": { "port": port } } });
    let decoded = value(&Host::new().result("language/decode", params)["value"]);
    assert_eq!(decoded.to_serde(), Ok(json!({ "port": [{ "number": 80 }] })));
}

#[test]
fn a_stream_gives_everything_and_then_closes() {
    let host = &mut host();
    let [events, resources] =
        ["events", "resources"].map(|of| ask(host, "stream/open", json!({ "of": of })).unwrap());
    ask(host, "evaluation/plan", json!({})).unwrap();
    for (stream, kind) in [(events, "finished"), (resources, "resource")] {
        let mut next = || ask(host, "stream/next", json!({ "stream": stream }));
        let batches = std::iter::from_fn(|| next().unwrap().as_array().cloned().filter(|it| !it.is_empty()));
        assert_eq!(batches.flatten().filter(|item| item["kind"] == kind).count(), 4);
        assert_eq!(next().unwrap_err(), "unknown_handle");
    }
}
