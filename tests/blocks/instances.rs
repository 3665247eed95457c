use crate::support::{check, planned};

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
        let reader = "output \"o\" { value = length(x.a) }";
        check(&format!("resource \"x\" \"a\" {{\n{argument} #! {cause}\n}}\n{reader}"), &["o = (unknown)"]);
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
    ] {
        // A mistake in a block that may have no instances is only a warning.
        let plan = planned(&format!(
            "variable \"l\" {{ default = [] }}\nresource \"x\" \"a\" {{\n{argument}\nn = var.l[0]\n}}"
        ));
        assert_eq!((plan.placeholder_count(), plan.diagnostics().len()), (1, 1), "{argument}");
        assert_eq!(plan.has_errors(), !may_be_empty, "{argument}");
    }
}

#[test]
fn a_huge_count_meets_the_node_limit() {
    let plan = planned("resource \"x\" \"a\" { count = 1e30 }");
    assert!(plan.diagnostics()[0].detail().contains("node limit"));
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
