//! Variables, the environment, and the flags that shape an evaluation.

use serde_json::json;

use crate::program::{Folder, Ran};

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

#[test]
fn variable_flags_come_from_the_environment_before_the_command_line() {
    let folder = Folder::new(ECHO).with("a b.tfvars", "v = \"file\"").env("TF_VAR_v", "weakest");
    let folder = folder.env("TF_CLI_ARGS_plan", "-refresh=false -out x -var-file 'a b.tfvars' -no-color");
    let planned = |folder: &Folder, flags: &[&str]| {
        folder.run(&[&["plan", "--json"], flags].concat()).json()["output_changes"]["v"]["after"].clone()
    };
    assert_eq!(planned(&folder, &[]), "file");
    assert_eq!(folder.run(&["eval", "var.v"]).clean(), "\"file\"\n");
    assert_eq!(folder.pipe("var.v", &["console"]).clean(), "\"weakest\"\n");
    let folder = folder.env("TF_CLI_ARGS", "-var=\"v=$all of\"\\ them");
    assert_eq!([planned(&folder, &[]), planned(&folder, &["-var", "v=flag"])], ["$all of them", "flag"]);
    for broken in ["-var 'v=hunter2", "-var hunter2", "-var-file"] {
        let ran = Folder::new(ECHO).env("TF_CLI_ARGS", broken).run(&["plan"]);
        assert!(
            ran.status == Some(1) && ran.stderr.contains("TF_CLI_ARGS") && !ran.stderr.contains("hunter2")
        );
    }
}

#[test]
fn a_command_line_for_opentofu_is_taken() {
    let folder = Folder::empty()
        .with("stack/main.tf", format!("{ECHO}\noutput \"cwd\" {{ value = path.cwd }}"))
        .with("stack/a.tfvars", "v = 1")
        .env("CLICOLOR_FORCE", "1");
    let line = [
        "-chdir=stack",
        "plan",
        "-input=false",
        "-lock=false",
        "-no-color",
        "-var-file=a.tfvars",
        "-no-color",
    ];
    assert!(!folder.run(&line).clean().contains('\u{1b}'));
    let outputs = &folder.run(&[&line[..], &["-json"]].concat()).json()["output_changes"];
    assert_eq!(
        [&outputs["v"]["after"], &outputs["cwd"]["after"]],
        [&json!("1"), &json!(folder.path.canonicalize().unwrap())]
    );
}

#[cfg(unix)]
#[test]
fn the_working_directory_has_the_name_that_the_shell_gives_it() {
    let folder = Folder::empty()
        .with("deep/real/main.tf", "")
        .with("deep/other/main.tf", "output \"o\" { value = abspath(\".\") }");
    let top = folder.path.canonicalize().unwrap();
    let (real, link) = (top.join("deep/real"), top.join("link"));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let answer = |pwd: &std::path::Path, arguments: &[&str]| {
        Ran::from(folder.command(arguments).current_dir(&link).env("PWD", pwd).output().unwrap()).json()
    };
    let question = ["eval", "--json", "[path.cwd, abspath(path.root)]"];
    assert_eq!(answer(&link, &question)["value"]["after"], json!([link, link]));
    assert_eq!(answer(&top, &question)["value"]["after"], json!([real, real]));
    assert_eq!(
        answer(&link, &["plan", "--json", "../other"])["output_changes"]["o"]["after"],
        json!(top.join("deep/other"))
    );
}

#[test]
fn the_selected_workspace_is_read_from_the_data_directory() {
    let folder = Folder::empty()
        .with("stack/main.tf", "output \"w\" { value = terraform.workspace }")
        .with("stack/.terraform/environment", "prod")
        .with("stack/elsewhere/environment", "stage\n");
    let workspace = |folder: &Folder| {
        folder.run(&["plan", "--json", "stack"]).json()["output_changes"]["w"]["after"].clone()
    };
    assert_eq!(workspace(&folder), "prod");
    let folder = folder.env("TF_DATA_DIR", "elsewhere");
    assert_eq!(workspace(&folder), "stage");
    assert_eq!(workspace(&folder.env("TF_WORKSPACE", "blue")), "blue");
}

#[test]
fn a_refused_value_is_shown_where_it_is_set() {
    let main = r#"variable "n" { type = number }
variable "v" {
  validation {
    condition     = var.v > 3 && var.v < 10
    error_message = "Out of range."
  }
}
variable "key" {
  type      = number
  sensitive = true
}"#;
    let folder = Folder::new(main).with("terraform.tfvars", "n = \"x\"\nv = 1\nkey = \"hunter2\"\n");
    let text = folder.run(&["plan"]).stderr;
    for place in ["1:5\n  1 │ n = \"x\"\n", "2:5\n  2 │ v = 1\n", "3:7\n"] {
        assert!(text.contains(&format!("set at terraform.tfvars:{place}")), "{text}");
    }
    assert!(text.matches("var.v is 1").count() == 1 && !text.contains("hunter2"), "{text}");
}
