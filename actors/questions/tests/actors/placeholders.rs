//! Mistakes in code that may never run.

use nigari_host::{Outcome, Plan};
use nigari_model::CheckStatus;

use crate::support::plan;

const OPENING: &str = "resource \"t\" \"a\" {}\nresource \"t\" \"none\" { count = 0 }\n";

/// Each diagnostic as `error:LINE` or `warning:LINE`.
fn found(plan: &Plan) -> Vec<String> {
    let text = |it: &nigari_host::Diagnostic| {
        format!("{}:{}", if it.is_error() { "error" } else { "warning" }, it.location().unwrap().line())
    };
    plan.diagnostics().iter().map(text).collect()
}

fn resource(count: &str, body: &str) -> Plan {
    plan(&format!("{OPENING}resource \"t\" \"r\" {{\n count = {count}\n {body}\n}}"))
}

#[test]
fn a_mistake_is_a_warning_only_if_there_may_be_no_instance() {
    assert_eq!(found(&resource("t.a.on ? 1 : 0", "x = t.none[0].id")), ["warning:5"]);
    assert_eq!(found(&resource("t.a.on ? 1 : 2", "x = t.none[0].id")), ["error:5"]);
    assert_eq!(found(&resource("1", "x = t.none[0].id")), ["error:5"]);
}

#[test]
fn a_mistake_that_no_input_avoids_stays_one_error() {
    assert_eq!(found(&resource("t.a.on ? 1 : 0", "x = 1 + \"one\"")), ["error:5"]);
}

#[test]
fn a_count_that_failed_is_the_only_error_of_its_block() {
    assert_eq!(found(&resource("t.none[0].size", "x = t.none[1].id")), ["error:4"]);
}

#[test]
fn a_rule_is_undecided_for_an_instance_that_may_not_exist() {
    let rule =
        "lifecycle {\n precondition {\n condition = length(t.none) > 0\n error_message = \"No.\"\n}\n}";
    let plan = resource("t.a.size", rule);
    assert_eq!(found(&plan), ["warning:7"]);
    assert_eq!(plan.checks()[0].status(), CheckStatus::Unknown);
    assert!(plan.resources().iter().all(|instance| instance.outcome() == Outcome::Resolved));
}

#[test]
fn the_doubt_reaches_all_that_is_inside_a_module() {
    let call = |argument: &str| {
        plan(&format!(
            "{OPENING}module \"m\" {{\n source = \"./m\"\n count = t.a.size\n v = {argument}\n}}\n\
             -- m/main.tf --\nvariable \"v\" {{ type = list(number) }}\nlocals {{ first = var.v[0] }}"
        ))
    };
    assert_eq!(found(&call("[1]")), [""; 0]);
    assert_eq!(found(&call("[]")), ["warning:2"]);
    assert_eq!(found(&call("t.none[0].sizes")), ["warning:6"]);
    assert_eq!(found(&call("\"no list\"")), ["error:1"]);
}
