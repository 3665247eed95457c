use nigari_config::Options;
use nigari_model::{InstanceKeys, Instances, Owner};
use nigari_values::Flags;

use crate::plan::Plan;
use crate::{check, compiled};

fn instances(argument: &str) -> Instances {
    let compiled = compiled(&format!("resource \"x\" \"a\" {{\n{argument}\n}}"), &Options::default());
    compiled.module.instances(Owner::Resource(0), &mut Plan::new(&compiled))
}

#[test]
fn what_cannot_decide_instances_is_refused() {
    for (argument, cause) in [
        ("count = -1", "whole number"),
        ("count = 1.5", "whole number"),
        ("count = null", "must be a number"),
        ("for_each = null", "use `{}`"),
        ("for_each = [\"a\"]", "toset"),
        ("for_each = toset([1])", "to strings"),
        ("for_each = toset([\"a\", null])", "holds null"),
        ("for_each = sensitive({})", "cannot be sensitive"),
        ("lifecycle { enabled = 1 }", "true or false"),
        ("lifecycle { enabled = sensitive(true) }", "cannot be sensitive"),
    ] {
        check(
            &format!("resource \"x\" \"a\" {{\n{argument} #! {cause}\n}}\nlocals {{ a = length(x.a) }}"),
            &[],
        );
        let Instances { keys, marks, .. } = instances(argument);
        assert!(matches!(keys, InstanceKeys::Unknown(_)) && marks.flags.has(Flags::ERROR), "{argument}");
    }
}

#[test]
fn unknown_instances_may_be_none_unless_a_refinement_rules_that_out() {
    for (argument, may_be_empty) in [
        ("count = uuid() == \"a\" ? 1 : 0", true),
        ("count = uuid() == \"a\" ? 1 : 2", false),
        ("count = length(uuid())", true),
        ("count = length(\"a-${uuid()}\")", false),
        ("for_each = toset(split(\",\", uuid()))", true),
        ("for_each = toset([uuid(), \"a\"])", false),
        ("lifecycle { enabled = uuid() == \"a\" }", true),
        ("count = -1", true),
    ] {
        let found = instances(argument);
        assert!(matches!(found.keys, InstanceKeys::Unknown(_)), "{argument}");
        assert_eq!(found.may_be_empty, may_be_empty, "{argument}");
    }
}

#[test]
fn a_huge_count_saturates() {
    assert!(matches!(instances("count = 1e30").keys, InstanceKeys::Count(usize::MAX)));
}

#[test]
fn count_with_for_each_is_one_mistake() {
    check(
        r#"resource "x" "a" {
          for_each = {} #! Keep only one
          count    = 1
          name     = "${each.key}${count.index}"
        }
        locals { a = [x.a.id, x.a[0].id] }"#,
        &[],
    );
}

#[test]
fn marks_stay_on_elements_and_off_keys() {
    check(
        r#"resource "x" "a" {
          count = sensitive(1)
          n     = count.index
        }
        resource "x" "b" {
          for_each = { secret = sensitive(1), read = x.a[0].n }
          n        = each.value
        }"#,
        &[
            "x.a[0] = { n = 0 }",
            r#"x.b["secret"] = { n = (sensitive) }"#,
            r#"x.b["read"] = { n = 0 } <- x.a[0]"#,
        ],
    );
}

#[test]
fn for_each_over_a_block_pairs_the_instances() {
    check(
        r#"resource "x" "a" { for_each = toset(["p", "q"]) }
        resource "x" "b" {
          for_each = x.a
          id       = each.value.id
        }"#,
        &[r#"x.b["p"] = { id = (unknown) } <- x.a["p"]"#, r#"x.b["q"] = { id = (unknown) } <- x.a["q"]"#],
    );
}

#[test]
fn an_unknown_or_open_collection_gives_a_placeholder() {
    check(
        r#"resource "x" "a" { tags = { k = "v" } }
        resource "x" "open" { for_each = x.a.tags }
        resource "x" "set" { for_each = toset(["k", x.a.id]) }
        resource "x" "counted" { count = x.a.n }
        resource "x" "enabled" {
          lifecycle { enabled = x.a.on }
        }"#,
        &[
            "x.open[*] = {} <- x.a",
            "x.set[*] = {} <- x.a",
            "x.counted[*] = {} <- x.a",
            "x.enabled[*] = {} <- x.a",
        ],
    );
}
