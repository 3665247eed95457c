//! The parts of the plan's JSON that tell what is written.

use nigari::Options;
use serde_json::{Value as Json, json};

use crate::support::*;

async fn document(options: Options) -> Json {
    let mut text = Vec::new();
    clean_plan(options).await.write_json(&mut text).unwrap();
    serde_json::from_slice(&text).unwrap()
}

async fn first_resource(files: &[(&str, &str)]) -> Json {
    document(tree(files)).await["configuration"]["root_module"]["resources"][0].take()
}

#[tokio::test]
async fn an_expression_is_its_constant_value_and_its_references() {
    let others = "variable \"v\" { default = { k = [1] } }\nresource \"t_z\" \"z\" { count = 1 }\n\
                  module \"m\" {\n source = \"./m\"\n for_each = { k = 1 }\n}";
    for (written, expected) in [
        ("[for n in [1, 2] : n + 1]", json!({"constant_value": [2, 3]})),
        ("null", json!({"constant_value": null})),
        ("upper(\"a\")", json!({})),
        ("true ? {} : var.v", json!({"constant_value": {}, "references": ["var.v"]})),
        ("var.v[\"k\"][0]", json!({"references": ["var.v[\"k\"][0]", "var.v[\"k\"]", "var.v"]})),
        ("t_z.z[0].id", json!({"references": ["t_z.z[0].id", "t_z.z[0]", "t_z.z"]})),
        ("t_z.z[*].id", json!({"references": ["t_z.z"]})),
        ("t_z.z[length(path.root) - 1].id", json!({"references": ["t_z.z", "path.root"]})),
        ("module.m[\"k\"].o", json!({"references": ["module.m[\"k\"].o", "module.m[\"k\"]"]})),
        ("[for var in var.v : var[0]]", json!({"references": ["var.v"]})),
    ] {
        let main = format!("{others}\nresource \"t_a\" \"a\" {{ x = {written} }}");
        let resource =
            first_resource(&[("main.tf", &main), ("m/main.tf", "output \"o\" { value = 1 }")]).await;
        assert_eq!(resource["expressions"]["x"], expected, "{written}");
    }
}

#[tokio::test]
async fn a_block_is_shown_with_its_overrides_and_without_what_the_language_takes() {
    let main = "resource \"t_z\" \"z\" {}\nresource \"t_a\" \"a\" {\n count = 1\n kept = 1\n size = 1\n disk { n = 1 }\n\
                lifecycle { create_before_destroy = true }\n provisioner \"local-exec\" { command = \"true\" }\n}";
    let over = r#"{"resource": {"t_a": {"a": {"size": 2, "count": 3}}}}"#;
    let expected = json!({
        "address": "t_a.a", "mode": "managed", "type": "t_a", "name": "a", "provider_config_key": "t",
        "provisioners": [{"type": "local-exec", "expressions": {"command": {"constant_value": "true"}}}],
        "expressions": {
            "kept": {"constant_value": 1}, "size": {"constant_value": 2}, "disk": [{"n": {"constant_value": 1}}],
        },
        "count_expression": {"constant_value": 3},
    });
    for main in [main.to_owned(), format!("\u{feff}{}", main.replace('\n', "\r\n"))] {
        assert_eq!(first_resource(&[("main.tf", &main), ("a_override.tf.json", over)]).await, expected);
    }
}

#[tokio::test]
async fn a_resource_names_the_provider_configuration_that_it_inherits() {
    let main = "terraform {\n required_providers {\n t = { source = \"hashicorp/t\", version = \"< 4, ~> 3.1, >= 3\" }\n}\n}\n\
                provider \"t\" { alias = \"eu\" }\nmodule \"m\" {\n source = \"./m\"\n providers = { t = t.eu }\n}";
    let child = "terraform {\n required_providers {\n t = { source = \"hashicorp/t\" }\n}\n}\nresource \"t_a\" \"a\" {}";
    let configuration = &document(tree(&[("main.tf", main), ("m/main.tf", child)])).await["configuration"];
    let call = &configuration["root_module"]["module_calls"]["m"];
    assert_eq!(
        (&call["source"], &call["module"]["resources"][0]["provider_config_key"]),
        (&json!("./m"), &json!("t.eu"))
    );
    assert_eq!(texts(configuration["provider_config"].as_object().unwrap().keys()), ["t", "t.eu"]);
    assert_eq!(configuration["provider_config"]["t.eu"]["version_constraint"], ">= 3.0.0, ~> 3.1, < 4.0.0");
}

#[tokio::test]
async fn relevant_attributes_are_followed_through_locals_and_modules() {
    let main = "resource \"t_z\" \"z\" {}\nlocals {\n used = t_z.z.tags[\"a\"]\n unused = t_z.z.other\n}\n\
                module \"m\" {\n source = \"./m\"\n v = local.used\n}";
    let child = "variable \"v\" {}\nresource \"t_a\" \"a\" { x = var.v }";
    let plan = document(tree(&[("main.tf", main), ("m/main.tf", child)])).await;
    assert_eq!(plan["relevant_attributes"], json!([{"resource": "t_z.z", "attribute": ["tags", "a"]}]));
}

#[tokio::test]
async fn a_variable_is_listed_as_it_was_given_unless_it_is_ephemeral() {
    let main = "variable \"n\" { type = number }\nvariable \"d\" { default = 1 }\nvariable \"e\" { ephemeral = true }";
    let plan = document(root(main).variable("n", "5").variable("e", "short-lived")).await;
    assert_eq!(plan["variables"], json!({"d": {"value": 1}, "n": {"value": "5"}}));
    assert!(!plan.to_string().contains("short-lived"));
}

#[tokio::test]
async fn a_placeholder_is_among_the_changes_and_makes_the_plan_incomplete() {
    let rule = "lifecycle {\n precondition {\n condition = t_z.z.on\n error_message = \"No.\"\n}\n}";
    let main = |count| {
        format!(
            "resource \"t_z\" \"z\" {{}}\nresource \"t_a\" \"a\" {{\n count = {count}\n port = 22\n {rule}\n}}"
        )
    };
    let plan = document(root(&main("t_z.z.size"))).await;
    let (change, planned) =
        (&plan["resource_changes"][0], &plan["planned_values"]["root_module"]["resources"][0]);
    assert_eq!((&change["placeholder"], &change["change"]["after"]), (&json!(true), &json!({"port": 22})));
    assert_eq!((&planned["placeholder"], &plan["complete"]), (&json!(true), &json!(false)));

    let plan = document(root(&main("0"))).await;
    assert_eq!((&plan["complete"], &plan["checks"][0]["status"]), (&json!(true), &json!("pass")));
}

#[tokio::test]
async fn an_output_that_is_null_makes_no_attribute_relevant() {
    let module = "resource \"t_z\" \"z\" { count = 0 }\noutput \"o\" { value = one(t_z.z[*].id) }";
    let main = format!("{module}\nmodule \"m\" {{ source = \"./m\" }}");
    let plan = document(tree(&[("main.tf", &main), ("m/main.tf", module)])).await;
    assert_eq!(plan["relevant_attributes"], json!([]));
}
