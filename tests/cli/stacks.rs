//! `nigari stacks`, and commands on many stacks.

use serde_json::{Value as Json, json};

use crate::program::{Folder, Ran, each};

const SITE: &str = r#"
variable "size" {}
variable "zone" { default = "none" }
module "m" { source = "../../modules/m" }
output "o" { value = "${terraform.workspace} ${var.size} ${var.zone} ${basename(path.cwd)}" }
"#;

const MANIFEST: &str = r#"
version = 1
stack "site" {
  for_each  = { test = "a", live = "b" }
  directory = "stacks/site"
  var_files = ["values/${each.key}.tfvars"]
  variables = { zone = each.value }
  workspace = each.key
}
"#;

fn repository() -> Folder {
    Folder::empty()
        .with(".git/HEAD", "")
        .with("nigari.hcl", MANIFEST)
        .with("values/test.tfvars", "size = 1\nzone = \"lost\"")
        .with("values/live.tfvars", "size = 2")
        .with("modules/m/main.tf", "resource \"terraform_data\" \"d\" {}")
        .with("stacks/site/main.tf", SITE)
        .with("stacks/dns/main.tf", "output \"o\" { value = terraform.workspace }")
}

fn documents(ran: &Ran) -> Json {
    ran.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()).collect()
}

#[test]
fn stacks_are_listed_from_any_folder() {
    let folder = repository();
    assert_eq!(folder.run(&["stacks"]).clean(), "stacks/dns\nsite[\"live\"]\nsite[\"test\"]\n");
    let inside = folder.run(&["-C", "stacks/site", "stacks", "--json"]).json();
    let live = json!({"name": "site[\"live\"]", "directory": ".", "var_files": ["../../values/live.tfvars"], "workspace": "live"});
    assert_eq!((&inside["stacks"][0], inside["stacks"].as_array().unwrap().len()), (&live, 2));
}

#[test]
fn each_stack_has_its_own_inputs_and_flags_win() {
    let folder = repository().env("TF_WORKSPACE", "inherited");
    let outputs = |flags: &[&str]| {
        let plans = documents(&folder.run(&[&["plan", "--json"], flags].concat()));
        let output = |plan: &Json| json!([plan["stack"], plan["output_changes"]["o"]["after"]]);
        Json::from_iter(plans.as_array().unwrap().iter().map(output))
    };
    let all = json!([
        ["stacks/dns", "inherited"],
        ["site[\"live\"]", "live 2 b site"],
        ["site[\"test\"]", "test 1 a site"]
    ]);
    assert_eq!(outputs(&["--recursive"]), all);
    assert_eq!(outputs(&["--recursive", "stacks", "./stacks/site"]), all);
    let one = outputs(&["--stack", "site[\"test\"]", "--var", "zone=c", "--workspace", "w"]);
    assert_eq!(one, json!([["site[\"test\"]", "w 1 c site"]]));
    assert_eq!(outputs(&["--stack", "site"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_stack_that_fails_is_named_in_the_summary() {
    let folder = repository().with("stacks/dns/main.tf", "output \"o\" { value = local.gone }");
    let ran = folder.run(&["validate", "-r"]);
    let expected = "stacks/dns is not valid: 1 error.\nsite[\"live\"] (stacks/site) is valid.\n\
                    site[\"test\"] (stacks/site) is valid.\nIn all: 3 stacks, 1 error.\n  failed: stacks/dns\n";
    assert_eq!((ran.status, ran.stdout.as_str()), (Some(1), expected));
    assert!(ran.stderr.starts_with("In stacks/dns:\n"), "{}", ran.stderr);
    let plans = folder.run(&["plan", "-r", "--summary"]).stdout;
    assert!(
        plans.ends_with("\n\nIn all: 3 stacks, 2 resources, 1 error.\n  failed: stacks/dns\n"),
        "{plans}"
    );
    let several = documents(&folder.run(&["validate", "--json", "modules/m", "stacks/dns"]));
    assert_eq!(
        [each(&several, "directory"), each(&several, "valid")],
        [json!(["modules/m", "stacks/dns"]), json!([true, false])]
    );
}

#[test]
fn to_find_nothing_is_no_success() {
    let folder = repository();
    for flags in [["-r", "values"], ["-r", "absent"], ["--stack", "sit"]] {
        let ran = folder.run(&[&["validate"], &flags[..]].concat());
        assert!(ran.status == Some(1) && ran.stderr.starts_with("Error:"), "{}", ran.transcript());
    }
}

#[cfg(unix)]
#[test]
fn a_search_stays_in_the_repository() {
    let folder =
        Folder::empty().with("private/main.tf", "hunter").with("r/.git/HEAD", "").with("r/a/main.tf", "");
    for (target, name) in [("../private", "r/out"), ("..", "r/a/loop")] {
        std::os::unix::fs::symlink(target, folder.path.join(name)).unwrap();
    }
    assert_eq!(folder.run(&["stacks", "r"]).clean(), "r/a\n");
    let mut folder = folder;
    for line in
        ["password = \"hunter\"", "var_files = [\"out/main.tf\"]", "workspace = file(\"../private/main.tf\")"]
    {
        folder = folder
            .with("r/nigari.hcl", format!("version = 1\nstack \"a\" {{\ndirectory = \"a\"\n{line}\n}}"));
        let shown = folder.run(&["plan", "-r", "r"]).transcript();
        assert!(shown.contains("at r/nigari.hcl:4") && !shown.contains("hunter"), "{shown}");
    }
}
