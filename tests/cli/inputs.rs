//! Variables, the environment, and the flags that shape an evaluation.

use serde_json::json;

use crate::program::Folder;

const ECHO: &str = "variable \"v\" { type = string }\noutput \"v\" { value = var.v }";

#[test]
fn the_last_flag_wins_however_it_is_spelt() {
    let folder = Folder::new(ECHO).with("a.tfvars", "v = \"file\"").env("TF_VAR_v", "environment");
    let cases: [(&[&str], &str); 6] = [
        (&[], "environment"),
        (&["--var", "v=flag", "--var-file", "a.tfvars"], "file"),
        (&["--var-file=a.tfvars", "--var=v=a=b"], "a=b"),
        (&["-var", "v=flag", "-var-file=a.tfvars"], "file"),
        (&["-var-file", "a.tfvars", "-var=v=flag"], "flag"),
        (&["--var", "v=1", "--var-file", "a.tfvars", "-var", "v="], ""),
    ];
    for (flags, expected) in cases {
        assert_eq!(
            folder.run(&[&["eval", "var.v"], flags].concat()).clean(),
            format!("{expected:?}\n"),
            "{flags:?}"
        );
    }
}

#[test]
fn a_variable_file_is_found_from_the_working_directory_and_named_from_the_module() {
    let folder = Folder::empty()
        .with("stack/main.tf", ECHO)
        .with("stack/env/bad.tfvars", "v = [")
        .with("ok.tfvars", "v = 1");
    let plan = folder.run(&["plan", "--json", "stack", "--var-file", "ok.tfvars"]).json();
    assert_eq!(plan["output_changes"]["v"]["after"], "1");
    for arguments in
        [["./stack", "--var-file=stack/env/bad.tfvars"], ["-Cstack", "--var-file=env/bad.tfvars"]]
    {
        let plan = folder.run(&[&["plan", "--json"], &arguments[..]].concat()).json();
        assert_eq!(plan["diagnostics"][0]["range"]["filename"], "env/bad.tfvars");
    }
}

#[test]
fn the_workspace_comes_from_the_flag_or_else_the_environment() {
    let question = ["eval", "terraform.workspace"];
    assert_eq!(Folder::new("").env("TF_WORKSPACE", "").run(&question).clean(), "\"default\"\n");
    let folder = Folder::new("").env("TF_WORKSPACE", "blue");
    assert_eq!(folder.run(&question).clean(), "\"blue\"\n");
    assert_eq!(folder.run(&["eval", "terraform.workspace", "--workspace", "green"]).clean(), "\"green\"\n");
}

#[test]
fn the_working_directory_home_and_clock_are_known() {
    let folder = Folder::new("");
    let expression = r#"[path.cwd, pathexpand("~"), timecmp(plantimestamp(), "2020-01-01T00:00:00Z")]"#;
    let answer = folder.run(&["eval", "--json", expression]).json();
    assert_eq!(answer["value"]["after"], json!([folder.path.canonicalize().unwrap(), folder.path, 1]));
}

#[test]
fn partial_forgives_and_strict_refuses() {
    let unset = Folder::new(ECHO);
    assert_eq!([unset.run(&["plan"]).status, unset.run(&["plan", "--partial"]).status], [Some(1), Some(0)]);
    assert_eq!(Folder::example("platform").run(&["plan", "--strict"]).status, Some(1));
}

#[test]
fn a_limit_can_be_lowered() {
    let folder = Folder::new("resource \"terraform_data\" \"r\" { count = 100 }");
    assert!(folder.run(&["plan", "--limit", "nodes=50"]).stderr.contains("node limit of 50"));
    assert!(folder.run(&["plan", "--limit", "file-size=9"]).stderr.contains("file size limit of 9"));
}

#[test]
fn confinement_keeps_file_functions_inside() {
    let folder = Folder::empty()
        .with("stack/main.tf", "output \"o\" { value = file(\"../note\") }")
        .with("note", "outside");
    assert!(folder.run(&["plan", "stack", "--confine", "."]).clean().contains("\"outside\""));
    let confined = folder.run(&["plan", "stack", "--confine", "stack"]);
    assert_eq!((confined.status, confined.stdout.contains("outside")), (Some(1), false));
}

#[test]
fn saved_schemas_give_types() {
    let attributes = json!({ "size": { "type": "number", "optional": true }, "id": { "type": "string", "computed": true } });
    let provider = json!({ "provider": { "block": {} }, "resource_schemas": { "acme_disk": { "block": { "attributes": attributes } } } });
    let schemas =
        json!({ "format_version": "1.0", "provider_schemas": { "example.test/acme/acme": provider } });
    let main = r#"
        terraform {
          required_providers { acme = { source = "example.test/acme/acme" } }
        }
        resource "acme_disk" "d" { size = "5" }"#;
    let folder = Folder::new(main).with("schemas.json", schemas.to_string());
    let change = &folder.run(&["plan", "--json", "--schemas", "schemas.json"]).json()["resource_changes"][0];
    assert_eq!((&change["change"]["after"], change.get("open")), (&json!({ "size": 5 }), None));
}
