//! Which nodes an edit runs with a `Glue`, with targets, in a diff and for coverage. Each update is held against a
//! fresh evaluation.

use nigari::{Diff, Options, State, StateObject, Value};

use crate::recorder::Recorder;
use crate::support::{Edited, addresses};

const MAIN: &str = r#"variable "size" {
  default = 1
}

locals {
  is_large = var.size > 10 ? "yes" : "no"
  is_read  = data.acme_facts.first.read > 5
  name     = "${acme_thing.second.id}-x"
}

data "acme_facts" "first" {}

resource "acme_thing" "second" {
  input = local.is_read
}

resource "acme_thing" "third" {
  count = 2
  input = [local.name, local.is_large]
}

resource "acme_thing" "apart" {
  input = var.size
}
"#;

fn project(options: Options) -> Edited {
    Edited::with(options, &[("main.tf", MAIN)])
}

/// What the last update called for, ahead of the fresh evaluation that it was held against.
fn called(glue: &Recorder) -> Vec<String> {
    let calls = glue.take();
    calls[calls.len() - 2].iter().map(|call| call.split(' ').next().unwrap().into()).collect()
}

#[test]
fn only_what_calls_the_glue_or_reads_another_reply_runs_again() {
    let glue = Recorder::default();
    let mut project = project(Options::new(".").glue(glue.clone()));
    assert_eq!(project.check().nodes_run(), 5);
    let mut order = called(&glue);
    order.retain(|it| it != "acme_thing.apart");
    assert_eq!(
        (&order[..2], order.len()),
        (&["data.acme_facts.first".into(), "acme_thing.second".into()][..], 4)
    );

    glue.change_cloud(1);
    let changes = project.check();
    assert_eq!((changes.nodes_run(), addresses(&changes)), (6, vec!["data.acme_facts.first".into()]));
    assert_eq!(changes.diagnostics()[0].summary(), "Last words");
}

#[test]
fn the_glue_is_not_asked_to_delete_an_object_that_has_its_instance_back() {
    let (glue, mut state) = (Recorder::default(), State::new());
    state.insert(StateObject::new("acme_thing.third[2]".parse().unwrap(), Value::object([("id", "i")])));
    let mut project = project(Options::new(".").glue(glue.clone()).state(state));
    let deletes = || glue.take().concat().iter().any(|call| call.contains("Delete"));
    assert!(deletes());
    project.replace("main.tf", "count = 2", "count = 3");
    assert!(!deletes());
}

#[test]
fn with_targets_only_what_they_need_runs() {
    let mut project = project(Options::new(".").target("acme_thing.third[1]".parse().unwrap()));
    assert_eq!(project.check().nodes_run(), 0);
    project.set("size", "2");
    assert_eq!(project.check().nodes_run(), 2);
    assert_eq!(project.replace("main.tf", "input = var.size", "input = 3").nodes_run(), 0);
    let changes = project.replace("main.tf", "[local.name, ", "[");
    assert_eq!((addresses(&changes), changes.removed().len()), (vec!["acme_thing.third[1]".into()], 2));
}

#[test]
fn in_a_diff_a_term_that_is_made_alike_stops_the_wave() {
    let main = r#"
        resource "terraform_data" "first" { input = 1 }
        locals { name = "${terraform_data.first.id}-x" }
        resource "terraform_data" "second" { input = local.name }
    "#;
    let mut project = Edited::with(Options::new(".").traced(), &[("main.tf", main)]);
    assert_eq!(project.check().nodes_run(), 0);
    // The instance, the local, and the node for the backend and the versions.
    assert_eq!(project.replace("main.tf", "= 1", "= 2").nodes_run(), 3);
    assert_eq!(project.replace("main.tf", "-x", "-y").nodes_run(), 3);
}

#[test]
fn in_a_diff_what_decides_a_placeholder_reaches_the_instances_below_it() {
    let main = r#"
        resource "terraform_data" "first" {}
        locals { size = length(terraform_data.first.id) + 1 }
        module "child" {
          source = "./child"
          count  = local.size
        }
    "#;
    let files = [("main.tf", main), ("child/main.tf", r#"resource "terraform_data" "inner" {}"#)];
    let mut project = Edited::with(Options::new(".").traced(), &files);
    let before = project.fresh().plan().wait().unwrap();
    project.write("main.tf", &main.replace("+ 1", "+ 2"));
    let after = project.workspace.update().evaluation().plan().wait().unwrap();
    assert_eq!(Diff::between(Some(&before), Some(&after)).unwrap().entries().len(), 1);
}

#[test]
fn a_decision_goes_with_the_run_of_the_node_that_made_it() {
    let mut project = project(Options::new(".").record_decisions(true));
    for (size, outcome, nodes) in [("2", false, 3), ("20", true, 5), ("20", true, 0)] {
        project.set("size", size);
        let update = project.workspace.update();
        assert_eq!(project.compare(&update).unwrap().nodes_run(), nodes);
        let decisions = update.evaluation().decisions().wait().unwrap();
        assert_eq!(
            Vec::from_iter(decisions.iter().map(|(at, it)| (at.text(), *it))),
            [("var.size > 10".into(), outcome)]
        );
    }
}
