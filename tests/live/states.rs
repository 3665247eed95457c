//! Which nodes an edit runs against a state, and what its changes tell. Each update is held against a fresh evaluation.

use nigari::{Action, Change, Changes, Options, State, StateObject, Value};

use crate::support::Edited;

const MAIN: &str = r#"resource "terraform_data" "many" {
  count = 20
  input = "same"
}

resource "terraform_data" "base" {
  input = "same"
}

resource "terraform_data" "top" {
  input = "same"
  lifecycle {
    create_before_destroy = false
    replace_triggered_by  = [terraform_data.base]
  }
}

resource "terraform_data" "new" {}

import {
  to = terraform_data.new
  id = "one"
}
"#;

/// It has two objects with no block, and one past the count.
fn project() -> Edited {
    let names = ["base", "top", "gone", "other"].map(String::from).into_iter();
    let mut state = State::new();
    for name in names.chain((0..21).map(|at| format!("many[{at}]"))) {
        let texts = ["id", "input", "output"].map(|it| (it, Value::from("same")));
        let value = Value::object(texts).with("triggers_replace", Value::null());
        state.insert(StateObject::new(format!("terraform_data.{name}").parse().unwrap(), value));
    }
    Edited::with(Options::new(".").state(state), &[("main.tf", MAIN)])
}

fn listed(changes: impl IntoIterator<Item = Change>) -> Vec<String> {
    let text = |it: Change| format!("{}{} {:?}", it.address().name(), it.address().key(), it.action());
    changes.into_iter().map(text).collect()
}

fn actions(changes: &Changes) -> Vec<String> {
    listed(changes.instances().iter().filter_map(|it| it.change()).chain(changes.leftovers().to_vec()))
}

#[test]
fn no_edit_and_a_comment_run_no_node() {
    let mut project = project();
    for changes in [project.check(), project.replace("main.tf", "resource", "# A word.\nresource")] {
        assert_eq!(
            (changes.nodes_run(), actions(&changes).len(), changes.former_leftovers().len()),
            (0, 0, 0)
        );
    }
}

#[test]
fn an_update_runs_the_instance_that_it_triggers() {
    let changes =
        project().replace("main.tf", "\"base\" {\n  input = \"same\"", "\"base\" {\n  input = \"other\"");
    assert_eq!(actions(&changes), ["base Update", "top DeleteThenCreate"]);
    // And the import, which is held against each edited resource.
    assert_eq!(changes.nodes_run(), 3);
}

#[test]
fn creating_first_spreads_to_an_instance_that_does_not_run() {
    let mut project = project();
    let changes = project.replace("main.tf", "\"base\" {", "\"base\" {\n  triggers_replace = 1");
    assert_eq!(actions(&changes), ["base DeleteThenCreate", "top DeleteThenCreate"]);
    let changes = project.replace("main.tf", "= false", "= true");
    assert_eq!(actions(&changes), ["base CreateThenDelete", "top CreateThenDelete"]);
    assert_eq!(changes.nodes_run(), 2);
    let changes = project.replace("main.tf", "= true", "= false");
    assert_eq!(actions(&changes), ["base DeleteThenCreate", "top DeleteThenCreate"]);
}

#[test]
fn leftovers_come_and_go_with_the_keys() {
    let mut project = project();
    let changes = project.replace("main.tf", "= 20", "= 19");
    assert_eq!((actions(&changes), changes.removed().len()), (vec!["many[19] Delete".into()], 1));
    let changes = project.replace("main.tf", "= 19", "= 21");
    assert_eq!(actions(&changes), ["many[19] NoOp", "many[20] NoOp"]);
    assert_eq!(listed(changes.former_leftovers().to_vec()), ["many[19] Delete", "many[20] Delete"]);
}

#[test]
fn an_error_in_another_file_defers_the_leftovers() {
    let mut project = project();
    project.write("terraform.tfvars", "= 1");
    let changes = project.check();
    assert!(changes.leftovers().iter().all(|it| it.deferral().is_some()));
    assert_eq!((changes.leftovers().len(), changes.nodes_run()), (3, 3));
    project.remove("terraform.tfvars");
    assert_eq!(actions(&project.check()), ["gone Delete", "many[20] Delete", "other Delete"]);
}

#[test]
fn an_import_runs_its_own_instance() {
    let changes = project().replace("main.tf", "\"one\"", "\"two\"");
    let change = changes.instances()[0].change().unwrap();
    assert_eq!((change.importing().unwrap().as_str(), changes.nodes_run()), (Some("two"), 3));
}

#[test]
fn a_move_takes_a_leftover_to_an_instance() {
    let mut project = project();
    project.replace(
        "main.tf",
        "import",
        "resource \"terraform_data\" \"a\" {\n  input = \"same\"\n}\n\nimport",
    );
    project.write("moves.tf", "moved {\n  from = terraform_data.gone\n  to = terraform_data.a\n}\n");
    let changes = project.check();
    assert_eq!(changes.instances()[0].change().map(|it| it.action()), Some(Action::NoOp));
    assert_eq!(listed(changes.former_leftovers().to_vec()), ["gone Delete"]);
    let changes = project.replace("moves.tf", "gone", "other");
    assert_eq!(actions(&changes), ["a NoOp", "gone Delete"]);
}

#[test]
fn deletions_with_no_order_come_and_go_with_an_edit() {
    let object = |name: &str| {
        let value = Value::object([("id", Value::from("i")), ("triggers_replace", Value::from(1))]);
        let value = value.with("input", Value::null()).with("output", Value::null());
        StateObject::new(format!("terraform_data.{name}").parse().unwrap(), value)
    };
    let mut state = State::new();
    state.insert(object("a"));
    state.insert(
        object("b").with_dependencies([object("a").address().clone()]).with_create_before_destroy(true),
    );
    let main = "resource \"terraform_data\" \"a\" {\n  triggers_replace = 1\n}\n";
    let mut project = Edited::with(Options::new(".").state(state), &[("main.tf", main)]);
    for (old, new, codes) in [("= 1", "= 2", &["deletion_cycle"][..]), ("= 2", "= 1", &[])] {
        project.replace("main.tf", old, new);
        let plan = project.fresh().plan().wait().unwrap();
        assert_eq!(Vec::from_iter(plan.diagnostics().iter().map(|it| it.code())), codes);
    }
}
