//! Which nodes run when a declaration, a module or an instance comes or goes.

use crate::counts::project;
use crate::support::{Edited, addresses};

/// The nodes that run when `text` is added to a file, and when it is taken out again.
#[track_caller]
fn comes_and_goes(project: &mut Edited, path: &str, text: &str) -> (usize, usize) {
    (project.replace(path, "", text).nodes_run(), project.replace(path, text, "").nodes_run())
}

#[test]
fn a_value_that_nothing_reads_runs_only_itself() {
    let mut project = project();
    for text in
        ["locals {\n  a = 1\n}\n", "variable \"a\" {\n  default = 1\n}\n", "output \"a\" {\n  value = 1\n}\n"]
    {
        assert_eq!(comes_and_goes(&mut project, "main.tf", text), (1, 0), "{text}");
        // The call counts its nodes again.
        assert_eq!(comes_and_goes(&mut project, "child/main.tf", text), (1 + 3, 1), "{text}");
    }
}

#[test]
fn a_resource_runs_its_instances_and_the_check_of_its_module() {
    let mut project = project();
    assert_eq!(comes_and_goes(&mut project, "main.tf", "resource \"acme_thing\" \"a\" {}\n"), (2, 1));
    let text = "resource \"terraform_data\" \"a\" {\n  count = 4\n}\n";
    assert_eq!(comes_and_goes(&mut project, "main.tf", text), (1 + 1 + 4, 1));
    assert_eq!(comes_and_goes(&mut project, "child/main.tf", text), (2 + 3 * 5, 2));
}

#[test]
fn a_module_call_runs_only_its_own_module() {
    let text = "module \"a\" {\n  source = \"./child\"\n  given = 1\n}\n";
    // The root's list of modules, the call, the module's check and its two nodes.
    assert_eq!(comes_and_goes(&mut project(), "main.tf", text), (5, 1));
}

#[test]
fn a_new_name_runs_what_has_read_the_old_one_and_what_reads_the_new() {
    let mut project = project();
    let changes = project.replace("main.tf", "  name  ", "  alias ");
    assert_eq!((changes.nodes_run(), changes.diagnostics().len()), (2, 2));
    let changes = project.replace("main.tf", "local.name", "local.alias");
    assert_eq!((changes.nodes_run(), changes.diagnostics().len()), (1, 1));
}

#[test]
fn a_syntax_error_runs_only_what_it_hides() {
    let mut project = project();
    assert_eq!(project.replace("main.tf", "\"web\"", "^^").nodes_run(), 2);
    assert_eq!(project.replace("main.tf", "^^", "\"web\"").nodes_run(), 2);
}

#[test]
fn blocks_with_no_node_run_no_instance() {
    let text = "moved {\n  from = terraform_data.old\n  to = terraform_data.one\n}\n";
    assert_eq!(comes_and_goes(&mut project(), "main.tf", text), (1, 1));
}

#[test]
fn an_override_runs_only_what_it_overrides() {
    let mut project = project();
    project.write("override.tf", "resource \"terraform_data\" \"one\" {\n  input = 2\n}\n");
    assert_eq!(project.check().nodes_run(), 1);
}

#[test]
fn a_provider_runs_only_its_own_resources() {
    let mut project = project();
    project.replace("main.tf", "", "resource \"acme_thing\" \"a\" {}\n");
    // The block, its instance, the resource and the module's check.
    assert_eq!(project.replace("main.tf", "", "provider \"acme\" {\n  region = 1\n}\n").nodes_run(), 4);
    assert_eq!(project.replace("main.tf", "  region", "  # A word.\n  region").nodes_run(), 0);
}

const KEYED: &str = r#"variable "sizes" {
  type    = map(number)
  default = { b = 1, c = 1, d = 1, e = 1 }
}

resource "terraform_data" "each" {
  for_each = var.sizes
  input    = each.value
}

module "each" {
  source   = "./child"
  for_each = var.sizes
  size     = each.value
  name     = "fixed"
}
"#;

fn keyed() -> Edited {
    let child = "variable \"size\" {}\nvariable \"name\" {}\nresource \"terraform_data\" \"large\" {\n  input = var.size > 5\n}\nresource \"terraform_data\" \"named\" {\n  input = var.name\n}\n";
    Edited::of(&[("main.tf", KEYED), ("child/main.tf", child)])
}

#[test]
fn another_element_runs_only_what_reads_it() {
    // The variable and both blocks; the instance; and in the module one variable and its reader.
    let changes = keyed().replace("main.tf", "c = 1", "c = 9");
    assert_eq!(changes.nodes_run(), 3 + 1 + 2);
    assert_eq!(
        addresses(&changes),
        ["terraform_data.each[\"c\"]", "module.each[\"c\"].terraform_data.large"]
    );
}

#[test]
fn a_key_runs_only_its_own_instances() {
    let mut project = keyed();
    assert_eq!(project.replace("main.tf", "b = 1", "a = 1, b = 1").nodes_run(), 3 + 1 + 4);
    let changes = project.replace("main.tf", "c = 1, ", "");
    assert_eq!((changes.nodes_run(), changes.removed().len()), (3, 3));
    assert_eq!(project.replace("main.tf", "a = 1", "z = 1").nodes_run(), 3 + 1 + 4);
}

#[test]
fn an_argument_runs_only_its_own_variable() {
    // The call, and in each instance the variable and its reader.
    assert_eq!(keyed().replace("main.tf", "\"fixed\"", "\"other\"").nodes_run(), 1 + 4 * 2);
}
