//! The JSON documents.

use serde_json::{Value as Json, json};

use crate::program::{Folder, each};

#[test]
fn a_change_has_its_three_trees_and_its_place() {
    let folder = Folder::new(
        r#"resource "terraform_data" "a" {
          for_each = toset(["k\"1"])
          input    = { list = [1, sensitive(2)], id = terraform_data.b.id, third = 1 / 4, big = 1e21 }
        }
        resource "terraform_data" "b" {}"#,
    );
    let ran = folder.run(&["plan", "--json"]);
    assert!(ran.clean().contains(r#""big":1000000000000000000000,"#));
    let expected = json!({
        "address": r#"terraform_data.a["k\"1"]"#, "mode": "managed", "type": "terraform_data", "name": "a",
        "index": "k\"1", "provider_name": "terraform.io/builtin/terraform",
        "change": {
            "actions": ["create"], "before": null, "before_sensitive": false,
            "after": { "input": { "big": 1e21, "list": [1, 2], "third": 0.25 }, "triggers_replace": null },
            "after_unknown": { "id": true, "input": { "id": true, "list": [false, false] }, "output": true },
            "after_sensitive": { "input": { "list": [false, true] }, "output": {} },
        },
        "range": {
            "filename": "main.tf",
            "start": { "line": 1, "column": 1, "byte": 0 }, "end": { "line": 1, "column": 30, "byte": 29 },
        },
    });
    assert_eq!(ran.json()["resource_changes"][0], expected);
}

#[test]
fn planned_values_nest_as_the_modules_do() {
    let call = |name: &str| format!("module \"{name}\" {{\n source = \"./{name}\"\n count = 2\n}}\n");
    let resource = "resource \"terraform_data\" \"r\" {}\n";
    let folder = Folder::new(call("bare") + &call("leaf") + resource)
        .with("bare/main.tf", call("deep"))
        .with("bare/deep/main.tf", resource)
        .with("leaf/main.tf", resource);
    let plan = folder.run(&["plan", "--json"]).json();
    let root = &plan["planned_values"]["root_module"];
    let children = &root["child_modules"];
    assert_eq!(each(&root["resources"], "address"), json!(["terraform_data.r"]));
    assert_eq!(
        each(children, "address"),
        json!(["module.bare[0]", "module.bare[1]", "module.leaf[0]", "module.leaf[1]"])
    );
    assert_eq!(children[1]["resources"], Json::Null);
    let deep = &children[1]["child_modules"][1]["resources"];
    assert_eq!(each(deep, "address"), json!(["module.bare[1].module.deep[1].terraform_data.r"]));
    assert_eq!(plan["resource_changes"][6]["module_address"], "module.leaf[1]");
}

#[test]
fn what_has_no_schema_is_open_and_what_is_ephemeral_is_null() {
    let folder = Folder::new(
        r#"
        variable "token" {
          default   = "fleeting"
          ephemeral = true
        }
        ephemeral "random_password" "p" { length = 8 }
        data "aws_ami" "base" {}
        resource "aws_vpc" "v" {
          tags     = { a = "b" }
          token_wo = var.token
        }
        resource "aws_subnet" "s" { count = aws_vpc.v.size }
        output "tags" { value = aws_vpc.v.tags }"#,
    );
    let plan = folder.run(&["plan", "--json"]).json();
    let changes = each(&plan["resource_changes"], "change");
    assert_eq!(each(&changes, "actions"), json!([["read"], ["open"], ["create"], ["create"]]));
    assert_eq!(each(&changes, "after"), json!([{}, null, {}, { "tags": { "a": "b" }, "token_wo": null }]));
    assert_eq!(each(&plan["resource_changes"], "open"), json!([true, true, true, true]));
    assert_eq!(
        plan["planned_values"]["outputs"]["tags"],
        json!({ "sensitive": false, "open": true, "value": { "a": "b" } })
    );
    let deferred = &plan["deferred_changes"][0];
    assert_eq!(deferred["reason"], "instance_count_unknown");
    assert_eq!(deferred["resource_change"]["address"], "aws_subnet.s[*]");
    assert_eq!((&plan["instance_count"], &plan["placeholder_count"]), (&json!(3), &json!(1)));
}

#[test]
fn checks_are_listed_by_block_with_the_worst_status() {
    let child = r#"
        variable "n" {}
        check "small" {
          assert {
            condition     = var.n < 1
            error_message = "Too large."
          }
        }"#;
    let folder = Folder::new("module \"m\" {\n source = \"./m\"\n count = 2\n n = count.index\n}")
        .with("m/main.tf", child);
    let expected = json!([{
        "address": { "kind": "check", "name": "small", "module": "module.m", "to_display": "module.m.check.small" },
        "status": "fail",
        "instances": [
            { "address": { "to_display": "module.m[0].check.small", "module": "module.m[0]" }, "status": "pass" },
            {
                "address": { "to_display": "module.m[1].check.small", "module": "module.m[1]" },
                "status": "fail", "problems": [{ "message": "Too large." }],
            },
        ],
    }]);
    assert_eq!(folder.run(&["plan", "--json"]).json()["checks"], expected);
}

#[test]
fn a_summary_is_the_plan_without_its_instances() {
    let folder = Folder::example("platform");
    let mut plan = folder.run(&["plan", "--json"]).json();
    plan["planned_values"].as_object_mut().unwrap().remove("root_module").unwrap();
    for key in [
        "resource_changes",
        "deferred_changes",
        "variables",
        "prior_state",
        "configuration",
        "relevant_attributes",
    ] {
        plan.as_object_mut().unwrap().remove(key).unwrap();
    }
    assert_eq!(folder.run(&["plan", "--json", "--summary"]).json(), plan);
}

#[test]
fn a_large_plan_has_the_same_bytes_on_any_number_of_threads() {
    let folder =
        Folder::new("resource \"terraform_data\" \"r\" {\n count = 3000\n input = \"é${count.index}\"\n}");
    let [one, four] = ["1", "4"].map(|threads| folder.run(&["plan", "--json", "--threads", threads]));
    assert!(one.clean() == four.clean());
    assert_eq!(each(&one.json()["resource_changes"], "index"), Json::from_iter(0..3000));
}

#[test]
fn validate_gives_each_diagnostic_a_range_and_a_snippet() {
    let folder = Folder::new(
        "locals { text = \"b\" }\nresource \"terraform_data\" \"r\" {\n  count = 3\n  input = local.text + 1\n}",
    );
    let report = folder.run(&["validate", "--json"]).json();
    assert_eq!(
        [&report["valid"], &report["error_count"], &report["warning_count"]],
        [&json!(false), &json!(1), &json!(0)]
    );
    let diagnostic = &report["diagnostics"][0];
    assert_eq!(diagnostic["code"], "invalid_operand");
    assert_eq!((&diagnostic["address"], &diagnostic["others"]), (&json!("terraform_data.r[0]"), &json!(2)));
    assert_eq!(diagnostic["range"]["start"], json!({ "line": 4, "column": 11, "byte": 76 }));
    let snippet = json!({
        "context": null, "code": "  input = local.text + 1", "start_line": 4,
        "highlight_start_offset": 10, "highlight_end_offset": 20,
        "values": [{ "traversal": "local.text", "statement": "is \"b\"" }],
    });
    assert_eq!(diagnostic["snippet"], snippet);
}

#[test]
fn eval_gives_a_value_or_diagnostics() {
    let folder = Folder::new("");
    let value = json!({ "after": [1, null], "after_unknown": [false, true], "after_sensitive": false });
    let expected = json!({ "format_version": "1.0", "value": value, "diagnostics": [] });
    assert_eq!(folder.run(&["eval", "--json", "[1, uuid()]"]).json(), expected);
    for arguments in [&["eval", "--json", "1 +"][..], &["eval", "--json", "--in", "module.absent", "1"]] {
        let ran = folder.run(arguments);
        assert_eq!((ran.status, ran.json().get("value")), (Some(1), None));
        assert_eq!(each(&ran.json()["diagnostics"], "severity"), json!(["error"]));
    }
}

#[test]
fn why_links_its_reasons_by_position() {
    let folder = Folder::new("variable \"v\" { default = 1 }\nlocals { a = var.v + 1 }");
    let reasons = &folder.run(&["why", "--json", "local.a"]).json()["reasons"];
    assert_eq!(each(reasons, "address"), json!(["local.a", "var.v"]));
    assert_eq!(each(reasons, "cause"), json!(["reads", "default"]));
    assert_eq!(each(&each(reasons, "value"), "after"), json!([2, 1]));
    let read = &reasons[0]["reads"][0];
    assert_eq!((&read["reason"], &read["range"]["start"]["line"]), (&json!(1), &json!(2)));
}
