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

/// The state that applying a plan with these options leaves.
fn applied(host: &mut Host, mut options: Json) -> Json {
    host.result("evaluate", json!({ "evaluation": "e", "options": options }));
    host.result("evaluation/plan", json!({ "evaluation": "e" }));
    (options["apply"], options["state"], options["state_file"]) = ("e".into(), Json::Null, Json::Null);
    host.result("plan", json!({ "options": options, "include": ["next_state"] }))["next_state"].clone()
}

fn actions(host: &mut Host, main: &str, state: &Json) -> Json {
    let options = json!({ "files": { "main.tf": main }, "state": state });
    each(&host.result("plan", json!({ "options": options, "include": ["changes"] }))["changes"], "action")
}

#[test]
fn a_kept_state_still_forgets_what_is_never_to_be_destroyed() {
    let main = "resource \"terraform_data\" \"a\" {\n lifecycle { destroy = false }\n}";
    let mut host = Host::new();
    let options = json!({ "files": { "main.tf": main }, "state": { "version": 1, "objects": [] } });
    let state = applied(&mut host, options);
    assert_eq!(actions(&mut host, "", &state), json!(["forget"]));
}

#[test]
fn a_kept_state_has_an_object_that_no_plan_has_read_as_its_file_had_it() {
    let main = "resource \"terraform_data\" \"a\" { input = sensitive(\"x\") }\nresource \"terraform_data\" \"b\" {}";
    let typed = json!({ "value": "x", "type": "string" });
    let instance = json!({
        "attributes": { "id": "1", "input": typed, "output": typed, "triggers_replace": null },
        "sensitive_attributes": [[{ "type": "get_attr", "value": "input" }]],
        "identity_schema_version": 2,
    });
    let file = json!({ "version": 4, "resources": [{
        "mode": "managed", "type": "terraform_data", "name": "a", "instances": [instance],
        "provider": "provider[\"terraform.io/builtin/terraform\"]",
    }] });
    let (mut host, file) = (Host::new(), json!({ "path": "state", "text": file.to_string() }));
    let options =
        json!({ "files": { "main.tf": main }, "state_file": file, "targets": ["terraform_data.b"] });
    let state = applied(&mut host, options);
    assert_eq!(actions(&mut host, main, &state), json!(["no_op", "no_op"]));
    let options = json!({ "files": { "main.tf": main }, "state": state, "targets": ["terraform_data.b"] });
    assert_eq!(applied(&mut Host::new(), options)["objects"][0]["identity_version"], 2);
}

#[test]
fn a_diff_gives_the_commands_document_and_refuses_a_state() {
    let mut host = Host::new();
    let mut params =
        json!({ "before_files": files("1"), "options": { "files": files("2") }, "documents": true });
    let diff = host.result("diff", params.clone());
    assert!(diff["stacks"][0]["document"].as_str().unwrap().contains(r#""stack_status":"compared""#));
    params["options"]["destroy"] = true.into();
    assert_eq!(host.ask("diff", params).unwrap_err(), "invalid_params");
}

#[test]
fn the_source_of_a_mock_is_read() {
    let files = json!({
        "main.tf": "data \"a_b\" \"c\" {}\noutput \"o\" { value = data.a_b.c.n }",
        "more/a.tfmock.hcl": "mock_data \"a_b\" { defaults = { n = 7 } }",
    });
    let mocks = json!([{ "path": "m.hcl", "text": "mock_provider \"a\" { source = \"more\" }" }]);
    let plan = Host::new().result("plan", json!({ "options": { "files": files, "mocks": mocks } }));
    assert_eq!(value(&plan["outputs"]["o"]), 7.into());
}

#[test]
fn a_diff_tells_what_both_sides_have() {
    let same = files("[uuid(), local.none]");
    let diff = Host::new().result("diff", json!({ "before_files": same, "options": { "files": same } }));
    assert_eq!(each(&diff["stacks"][0]["diagnostics"], "side"), json!(["both"]));
    let same = files("uuid()");
    let diff = Host::new().result("diff", json!({ "before_files": same, "options": { "files": same } }));
    assert_eq!(each(&diff["stacks"][0]["entries"][0]["changes"], "volatile"), json!([true]));
}
