//! What is not known is never guessed, and what may be secret is not shown.

use nigari::{Action, Limit, PathStep, Phase, State};
use serde_json::json;

use crate::support::{addresses, applied, clean, config, document, edited, lines, plan, stored};

fn network() -> State {
    let attributes = json!({"id": "vpc-1", "cidr": "10.0.0.0/16", "size": 2, "key": "hunter2", "tags": {"a": "b"},
        "rule": [{"port": 80, "token": "hunter2", "note": "hunter2"}]});
    let typed = json!({"value": "vpc-1", "type": "string"});
    let mut state = stored(&[
        ("aws_vpc.v", json!({"attributes": attributes})),
        ("terraform_data.reader", json!({"attributes": {"id": "r", "triggers_replace": typed}})),
        ("terraform_data.follower", json!({"attributes": {"id": "f"}})),
    ]);
    state.set_output("id", "vpc-1".into());
    state
}

const NETWORK: &str = r#"
    resource "aws_vpc" "v" {
      cidr = "10.1.0.0/16"
      size = "2"
      tags = { a = "b" }
      rule { port = 80 }
    }
    resource "td" "reader" { triggers_replace = aws_vpc.v.id }
    resource "td" "follower" {
      lifecycle { replace_triggered_by = [aws_vpc.v] }
    }
    output "id" { value = aws_vpc.v.id }"#;

#[test]
fn with_no_provider_an_object_and_all_that_rests_on_it_are_undecided() {
    let plan = clean(config(NETWORK).state(network()));
    let expected =
        ["aws_vpc.v update undecided", "td.follower update undecided", "td.reader update undecided"];
    assert_eq!(lines(plan.changes()), expected);
    assert_eq!(plan.changes()[0].differences(), [[PathStep::from("cidr")]]);
    assert!(plan.resources().iter().all(|it| !it.value().get("id").unwrap().is_known()));
    assert!(plan.output_changes()[0].is_undecided());
    assert_eq!(document(&plan)["resource_changes"][0]["undecided"], true);
}

#[test]
fn with_no_schema_only_what_is_written_is_shown() {
    let ignoring =
        NETWORK.replace("rule { port = 80 }", "rule { port = 80 }\n lifecycle { ignore_changes = all }");
    for text in [NETWORK, &ignoring, ""] {
        let plan = clean(config(text).state(network()));
        let shown = format!("{:?}", plan.changes()[0].shown());
        assert!(!shown.contains("hunter2") && !shown.contains("vpc-1"), "{shown}");
        assert_eq!(shown.contains("10.0.0.0/16"), !text.is_empty(), "{shown}");
    }
}

#[test]
fn a_secret_is_hidden_on_both_sides_and_in_its_copy() {
    for (earlier, later) in
        [("\"hunter2\"", "sensitive(\"hunter2\")"), ("sensitive(\"hunter2\")", "\"hunter2\"")]
    {
        let [earlier, later] = [earlier, later].map(|it| format!("resource \"td\" \"a\" {{ input = {it} }}"));
        let plan = edited(&earlier, &later);
        assert_eq!(lines(plan.changes()), ["td.a update"]);
        assert!(!format!("{:?}", plan.changes()[0].shown()).contains("hunter2"));
    }
}

#[test]
fn what_opentofu_would_know_proves_no_change() {
    let earlier = "resource \"td\" \"a\" { triggers_replace = 1 }";
    for source in [
        "var.unset",
        "module.far.x",
        "data.aws_ami.a.id",
        "data.terraform_remote_state.s.outputs.x",
        "provider::aws::f()",
        "md5(base64gzip(\"\"))",
    ] {
        let text = format!(
            "{}\nvariable \"unset\" {{}}\nmodule \"far\" {{ source = \"a/b/c\" }}\ndata \"aws_ami\" \"a\" {{}}\n\
             data \"terraform_remote_state\" \"s\" {{ backend = \"local\" }}\n\
             terraform {{\n required_providers {{\n aws = {{ source = \"hashicorp/aws\" }}\n}}\n}}",
            earlier.replace('1', source)
        );
        let plan = plan(config(&text).state(applied(earlier)).partial(true));
        assert_eq!(lines(plan.changes()).last().unwrap(), "td.a update undecided", "{source}");
    }
    let unknown_to_all = edited(earlier, &earlier.replace('1', "uuid()"));
    assert_eq!(lines(unknown_to_all.changes()), ["td.a delete,create CannotUpdate"]);
}

#[test]
fn an_object_is_deferred_wherever_its_deletion_would_be_a_guess() {
    let child = "\n-- m/main.tf --\nresource \"td\" \"r\" {}";
    let state = applied(&format!(
        "resource \"td\" \"a\" {{ count = 1 }}\nmodule \"m\" {{\n source = \"./m\"\n count = 1\n}}{child}"
    ));
    let counted = |count: &str| {
        format!(
            "resource \"td\" \"n\" {{}}\nresource \"td\" \"a\" {{ count = {count} }}\nmodule \"m\" {{\n source = \"./m\"\n count = {count}\n}}{child}"
        )
    };
    let missing = "resource \"td\" \"a\" { count = 1 }\nmodule \"m\" {\n source = \"a/b/c\"\n count = 1\n}";
    for (text, expected) in [
        (
            counted("length(td.n.id)"),
            &["td.a[0] no-op UnknownInstances", "module.m[0].td.r no-op UnknownInstances"][..],
        ),
        (counted("tonumber(\"x\")"), &["td.a[0] no-op Errors", "module.m[0].td.r no-op Errors"]),
        ("resource \"td\" \"z\" {{".into(), &["td.a[0] no-op Errors", "module.m[0].td.r no-op Errors"]),
        (missing.into(), &["module.m[0].td.r no-op UnreadModule"]),
    ] {
        let plan = plan(config(&text).state(state.clone()).partial(true));
        assert!(plan.changes().iter().all(|it| it.action() != Action::Delete), "{text}");
        assert_eq!(lines(plan.deferred()), expected, "{text}");
        assert_eq!(plan.next_state().objects().count(), 2, "{text}");
    }
}

#[test]
fn an_evaluation_that_is_abandoned_keeps_the_state() {
    let state = applied("resource \"td\" \"a\" {}\noutput \"o\" { value = 1 }");
    let plan = plan(
        config("resource \"td\" \"a\" { count = 100 }")
            .state(state)
            .limit(Limit::Nodes, 50)
            .phase(Phase::Apply),
    );
    assert!(plan.has_errors());
    assert_eq!(
        (addresses(&plan.next_state()), plan.next_state().outputs().count()),
        (vec!["td.a".into()], 1)
    );
}

#[test]
fn an_object_needs_the_provider_configuration_that_made_it() {
    let mut state = network();
    let vpc = state.get(&"aws_vpc.v".parse().unwrap()).unwrap();
    state.insert(vpc.with_provider(r#"provider["registry.opentofu.org/hashicorp/aws"].eu"#).unwrap());
    assert_eq!(plan(config("").state(state.clone())).diagnostics()[0].code(), "provider_configuration_gone");
    clean(config("provider \"aws\" { alias = \"eu\" }").state(state));
}
