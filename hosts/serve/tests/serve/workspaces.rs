//! Edits, and what they change.

use serde_json::{Value as Json, json};

use crate::host::{Host, each, value};

const MAIN: &str = r#"
    variable "size" { default = 1 }
    resource "a_b" "sized" { size = var.size }
    resource "a_b" "fixed" {}
"#;

fn open(options: Json) -> Host {
    let mut host = Host::new();
    host.result("workspace/open", json!({ "evaluation": "w", "options": options }));
    host
}

fn update(host: &mut Host, mut edits: Json) -> Result<Json, String> {
    edits["evaluation"] = "w".into();
    host.ask("workspace/update", edits)
}

#[test]
fn each_update_tells_what_differs_and_takes_over_the_name() {
    let host = &mut open(json!({ "files": { "main.tf": MAIN } }));
    for (edits, instances, removed) in [
        (json!({}), json!(["fixed", "sized"]), json!([])),
        (json!({ "variables": { "size": { "json": 2 } } }), json!(["sized"]), json!([])),
        (json!({ "files": { "more.tf": "resource \"a_b\" \"more\" {}" } }), json!(["more"]), json!([])),
        (
            json!({ "revert": ["more.tf"], "variables": { "size": null } }),
            json!(["sized"]),
            json!(["a_b.more"]),
        ),
    ] {
        let changes = update(host, edits).unwrap();
        assert_eq!((each(&changes["instances"], "name"), &changes["removed"]), (instances, &removed));
    }
    assert_eq!(update(host, json!({ "variable_texts": { "size": "x" }, "lazy": true })), Ok(json!(null)));
    let refused = json!({ "variables": { "size": null }, "options": { "clock": -1 } });
    assert_eq!(update(host, refused).unwrap_err(), "invalid_params");
    update(host, json!({})).unwrap();
    let size = host.result("module/evaluate", json!({ "evaluation": "w", "expression": "var.size" }));
    assert_eq!(value(&size["value"]).as_str(), Some("x"));
}

#[test]
fn an_update_cancels_the_one_that_is_still_running() {
    let host = &mut open(json!({ "files": { "main.tf": MAIN }, "callbacks": ["resolve"] }));
    let first = host.send("workspace/update", json!({ "evaluation": "w" }));
    host.callback("resolve");
    let changes = update(host, json!({ "files": { "main.tf": "" } })).unwrap();
    assert_eq!(
        (host.response(first).unwrap_err().as_str(), &changes["instances"]),
        ("cancelled", &json!([]))
    );
}
