//! Diffs, and plans against a state.

use serde_json::{Value as Json, json};

use crate::host::{Host, each, value};

fn files(input: &str) -> Json {
    json!({ "main.tf": format!("resource \"terraform_data\" \"a\" {{ input = {input} }}") })
}

#[test]
fn a_diff_has_values_but_no_secret_and_leaves_no_evaluation() {
    let mut host = Host::new();
    let (before, after) = (r#"[1, { a = sensitive("hunter2") }]"#, r#"[2, sensitive("swordfish")]"#);
    let diff =
        host.result("diff", json!({ "before_files": files(before), "options": { "files": files(after) } }));
    let changes = &diff["stacks"][0]["entries"][0]["changes"];
    assert_eq!(each(changes, "path_text"), json!(["input[0]", "input[1]"]));
    assert_eq!((value(&changes[0]["after"]), &diff["unchanged"]), (2.into(), &json!(false)));
    assert!(!diff.to_string().contains("hunter2") && !diff.to_string().contains("swordfish"));
    assert_eq!(host.result("status", json!({}))["evaluations"], 0);
    assert_eq!(host.ask("diff", json!({ "base": "HEAD", "before": "." })).unwrap_err(), "invalid_params");
}

#[test]
fn the_state_that_an_apply_leaves_is_that_of_the_next_plan() {
    let mut host = Host::new();
    let empty = json!({ "version": 1, "objects": [] });
    host.result("evaluate", json!({ "evaluation": "e", "options": { "files": files("1"), "state": empty } }));
    let apply = json!({ "options": { "files": files("1"), "apply": "e" }, "include": ["next_state"] });
    assert_eq!(host.ask("plan", apply.clone()).unwrap_err(), "invalid_params");
    host.result("evaluation/plan", json!({ "evaluation": "e" }));
    let state = host.result("plan", apply)["next_state"].clone();
    for (input, action) in [("1", "no_op"), ("2", "update")] {
        let params = json!({ "options": { "files": files(input), "state": state }, "include": ["changes"] });
        assert_eq!(each(&host.result("plan", params)["changes"], "action"), json!([action]));
    }
    let later = json!({ "options": { "state": { "version": 2, "objects": [] } } });
    assert_eq!(host.ask("plan", later).unwrap_err(), "invalid_input");
}
