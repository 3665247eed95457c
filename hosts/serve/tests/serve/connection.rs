//! Malformed input, a host that leaves or does not read, and the schema.

use std::io::Write;

use lsp_server::Message;
use serde_json::{Value as Json, json};

use crate::host::Host;

const ONE: &str = r#"resource "a_b" "c" {}"#;

#[test]
fn the_committed_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/protocol.schema.json");
    let is_current = std::fs::read_to_string(path).unwrap() == nigari_serve::schema();
    assert!(is_current, "run `cargo run -- serve --schema > docs/protocol.schema.json`");
}

#[test]
fn the_docs_name_every_method() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/protocol.md")).unwrap();
    let schema: Json = serde_json::from_str(&nigari_serve::schema()).unwrap();
    for name in ["methods", "callbacks"].iter().flat_map(|kind| schema[kind].as_object().unwrap().keys()) {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn a_malformed_message_gets_its_error_and_the_server_goes_on() {
    let mut host = Host::new();
    let deep = "[".repeat(100_000);
    let cases: [(&[u8], Json, i32); 11] = [
        (b"", json!(null), -32700),
        (b"{\"jsonrpc\":", json!(null), -32700),
        (b"{\"method\":\"\xff\"}", json!(null), -32700),
        (deep.as_bytes(), json!(null), -32700),
        (br#"[{"jsonrpc":"2.0","id":1,"method":"status"}]"#, json!(null), -32600),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"status"}"#, json!(null), -32600),
        (br#"{"jsonrpc":"1.0","id":1,"method":"status"}"#, json!(1), -32600),
        (br#"{"jsonrpc":"2.0","id":"a"}"#, json!("a"), -32600),
        (br#"{"jsonrpc":"2.0","id":2,"method":"nothing"}"#, json!(2), -32601),
        (
            br#"{"jsonrpc":"2.0","id":3,"method":"plan","params":{"options":{"partail":true}}}"#,
            json!(3),
            -32602,
        ),
        (br#"{"jsonrpc":"2.0","id":4,"method":"initialize","params":{"protocol_version":2}}"#, json!(4), 8),
    ];
    for (body, id, code) in cases {
        host.write_body(body);
        let response = host.read_json();
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{response}");
    }
    host.input().write_all(b"Content-Length: 9000000000000000000\r\n\r\n").unwrap();
    assert_eq!(host.read_json()["error"]["code"], -32700);
    host.write_body(br#"{"jsonrpc":"2.0","id":77,"result":null}"#);
    host.notify("nothing", json!({}));
    assert_eq!(host.result("initialize", json!({}))["protocol_version"], 1);
    assert!(host.hang_up().is_empty());
}

#[test]
fn any_damage_to_a_request_gets_exactly_one_response() {
    let variables = json!([{ "name": "v", "value": { "json": [1.5] } }]);
    let options =
        json!({ "files": { "main.tf": "variable \"v\" {}" }, "variables": variables, "clock": 1e9 });
    let params = json!({ "options": options, "include": ["document"] }).to_string();
    let (mut host, mut random) = (Host::new(), fastrand::Rng::with_seed(18));
    let mut results = 0;
    for _ in 0..300 {
        let mut damaged = params.clone().into_bytes();
        let at = random.usize(..damaged.len());
        damaged[at] = *random.choice(b"-9e\"[]{},: x\xff").unwrap();
        host.write_body(
            &[br#"{"jsonrpc":"2.0","id":0,"method":"plan","params":"#, &damaged[..], b"}"].concat(),
        );
        let response = host.read_json();
        assert_ne!(response["error"]["data"]["name"], "internal_error");
        results += usize::from(response["error"].is_null());
    }
    assert!(results > 0 && host.hang_up().is_empty());
}

#[test]
fn an_error_does_not_quote_a_value() {
    let mut host = Host::new();
    let params = json!({ "options": { "variables": [{ "name": "password", "value": "hunter2" }] } });
    host.send("plan", params);
    let response = host.read_json();
    assert!(response["error"]["code"] == -32602 && !response.to_string().contains("hunter2"), "{response}");
}

#[test]
fn the_end_of_input_cancels_what_waits_for_the_host() {
    let mut host = Host::evaluating(ONE, json!({ "callbacks": ["resolve", "finish"] }));
    let id = host.send("evaluation/plan", json!({ "evaluation": "e" }));
    host.callback("resolve");
    let is_cancelled = |message: &Message| match message {
        Message::Response(it) => {
            it.id == id.into() && it.response_result.as_ref().is_err_and(|it| it.code == -32800)
        }
        _ => false,
    };
    assert!(host.hang_up().iter().any(is_cancelled));
}

#[test]
fn a_cancelled_plan_cancels_its_callbacks_and_frees_its_name() {
    let mut host = Host::new();
    let options = json!({ "files": { "main.tf": ONE }, "callbacks": ["resolve"] });
    let id = host.send("plan", json!({ "evaluation": "e", "options": options }));
    let call = host.callback("resolve");
    host.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(host.response(id).unwrap_err(), "cancelled");
    assert_eq!(host.notification().params, json!({ "id": call.id }));
    host.reply(&call, json!(null));
    assert_eq!(host.result("status", json!({}))["evaluations"], 0);
}

#[test]
fn the_server_reads_only_so_far_ahead_of_a_host_that_does_not_read() {
    const REQUESTS: usize = 3000;
    let mut host = Host::evaluating(r#"output "o" { value = format("%10000s", "") }"#, json!({}));
    host.result("evaluation/plan", json!({ "evaluation": "e" }));
    let mut input = host.input().try_clone().unwrap();
    let (sent, count) = std::sync::mpsc::channel();
    let flood = std::thread::spawn(move || {
        for id in 0..REQUESTS {
            let params = json!({ "evaluation": "e" });
            let body = json!({ "jsonrpc": "2.0", "id": id, "method": "evaluation/plan", "params": params });
            let body = format!("{body}{}", " ".repeat(3000));
            input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
            sent.send(()).unwrap();
        }
    });
    let mut written = 0;
    for read in 0..REQUESTS {
        assert!(host.read_json()["result"]["outputs"]["o"].is_object());
        written += count.try_iter().count();
        assert!(written < read + 2400, "{written} requests were taken while {read} responses were read");
    }
    flood.join().unwrap();
}

#[test]
fn the_end_of_input_is_seen_though_the_host_does_not_read() {
    let mut host = Host::evaluating(r#"output "o" { value = format("%100000s", "") }"#, json!({}));
    host.result("evaluation/plan", json!({ "evaluation": "e" }));
    (0..2000).for_each(|_| _ = host.send("evaluation/plan", json!({ "evaluation": "e" })));
    assert!(host.hang_up().len() < 100);
}
