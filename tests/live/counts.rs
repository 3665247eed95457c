//! Which nodes an edit runs. Each update is also held against a fresh evaluation.

use crate::support::{Edited, addresses};

const MAIN: &str = r#"terraform {
  required_version = ">= 1.0"
}

variable "size" {
  default = 1
}

locals {
  is_large = var.size > 10
  name     = "web"
}

resource "terraform_data" "many" {
  count = 50
  input = "${local.is_large}-${count.index}"
}

resource "terraform_data" "one" {
  input = local.name
}

module "child" {
  source = "./child"
  count  = 3
  given  = 1
}

output "wrong" {
  value = [1][2]
}
"#;

const CHILD: &str = r#"variable "given" {}

resource "terraform_data" "inner" {
  input = var.given > 0
}
"#;

pub fn project() -> Edited {
    Edited::of(&[("main.tf", MAIN), ("child/main.tf", CHILD)])
}

#[test]
fn an_update_with_no_edit_runs_no_node() {
    let changes = project().check();
    assert_eq!((changes.nodes_run(), changes.instances().len(), changes.diagnostics().len()), (0, 0, 1));
}

#[test]
fn a_comment_runs_no_node() {
    let mut project = project();
    for (path, before) in [
        ("main.tf", "terraform {"),
        ("main.tf", "  required_version"),
        ("main.tf", "  count = 50"),
        ("main.tf", "  name  "),
        ("main.tf", "  given"),
        ("child/main.tf", "  input"),
    ] {
        assert_eq!(project.replace(path, before, &format!("# A word.\n{before}")).nodes_run(), 0, "{before}");
    }
}

#[test]
fn a_block_that_moves_runs_no_node() {
    let (mut project, block) =
        (project(), "resource \"terraform_data\" \"one\" {\n  input = local.name\n}\n");
    project.write("main.tf", &format!("{block}{}", MAIN.replace(block, "")));
    assert_eq!(project.check().nodes_run(), 0);
    project.write("other.tf", block);
    assert_eq!(project.replace("main.tf", block, "").nodes_run(), 0);
}

#[test]
fn a_problem_follows_its_place_within_a_block() {
    let changes = project().replace("main.tf", "[1][2]", "  [1][2]");
    assert_eq!((changes.nodes_run(), changes.diagnostics()[0].location().unwrap().start().column), (1, 16));
}

#[test]
fn an_argument_runs_its_own_instance() {
    let changes = project().replace("main.tf", "input = local.name", "input = upper(local.name)");
    assert_eq!((changes.nodes_run(), addresses(&changes)), (1, vec!["terraform_data.one".into()]));
}

#[test]
fn an_equal_answer_stops_the_wave() {
    let mut project = project();
    project.set("size", "2");
    assert_eq!(project.check().nodes_run(), 2);
    project.set("size", "20");
    assert_eq!(project.check().instances().len(), 50);
}

#[test]
fn a_module_keeps_its_instances_when_an_argument_changes() {
    // The call, and in each instance the variable and its reader.
    let changes = project().replace("main.tf", "given  = 1", "given  = 2");
    assert_eq!((changes.nodes_run(), changes.instances().len()), (1 + 3 * 2, 0));
}

#[test]
fn only_the_instances_that_come_or_go_are_changes() {
    let mut project = project();
    let changes = project.replace("main.tf", "= 50", "= 51");
    assert_eq!((changes.nodes_run(), addresses(&changes)), (2, vec!["terraform_data.many[50]".into()]));
    let changes = project.replace("main.tf", "= 51", "= 49");
    assert_eq!((changes.nodes_run(), changes.instances().len(), changes.removed().len()), (1, 0, 2));
}

#[test]
fn a_file_runs_all_that_read_it_and_no_others() {
    let main = "locals {\n  a = file(\"a\")\n  again = file(\"a\")\n  b = fileexists(\"b\")\n}\noutput \"o\" {\n  value = [local.a, local.again, local.b]\n}\n";
    let mut project = Edited::of(&[("main.tf", main), ("a", "1")]);
    assert_eq!(project.replace("a", "1", "2").nodes_run(), 3);
    project.write("b", "");
    assert_eq!(project.check().nodes_run(), 2);
    project.write("c", "");
    assert_eq!(project.check().nodes_run(), 0);
}

#[test]
fn a_cycle_comes_and_goes() {
    let mut project = project();
    let changes = project.replace("main.tf", "\"web\"", "terraform_data.one.input");
    assert_eq!((changes.diagnostics().len(), changes.nodes_run() < 5), (2, true));
    assert_eq!(project.check().diagnostics().len(), 2);
    assert_eq!(project.replace("main.tf", "terraform_data.one.input", "1").diagnostics().len(), 1);
    assert_eq!(project.check().nodes_run(), 0);
}

#[test]
fn code_is_checked_apart_only_while_it_has_no_instance() {
    let main = "resource \"terraform_data\" \"a\" {\n  count = 0\n  input = 1 + \"x\"\n}\n";
    let mut project = Edited::of(&[("main.tf", main)]);
    project.write("main.tf", &main.replace('0', "1").replace("\"x\"", "1"));
    assert_eq!(project.check().diagnostics(), []);
    assert_eq!(project.replace("main.tf", "1 + 1", "2").nodes_run(), 2);
}

#[test]
fn many_edits_of_many_blocks_each_run_one() {
    let block = |at| format!("resource \"terraform_data\" \"r{at}\" {{\n  input = \"old{at}\"\n}}\n");
    let mut project = Edited::of(&[("main.tf", &String::from_iter((0..30).map(block)))]);
    for at in 0..30 {
        assert_eq!(project.replace("main.tf", &format!("old{at}\""), "new\"").nodes_run(), 1);
    }
}
