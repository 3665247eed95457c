//! Code that may never be evaluated, and instances that may not be read.

use nigari::Plan;

use crate::support::*;

async fn with_rules(names: &str, content: &str) -> Plan {
    let rules = format!("dynamic \"rule\" {{\nfor_each = {names}\ncontent {{\n{content}\n}}\n}}");
    plan(root(&format!("data \"x_y\" \"d\" {{}}\nresource \"x_z\" \"r\" {{\n{rules}\n}}"))).await
}

#[tokio::test]
async fn a_wrong_name_in_a_dynamic_block_is_an_error_only_once_a_block_is_made() {
    for content in ["host = local.missing", "host = each.value", "inner { host = try(var.missing, 1) }"] {
        for names in ["[]", "data.x_y.d.names"] {
            let plan = with_rules(names, content).await;
            let warning = only(plan.diagnostics());
            assert!(!warning.is_error() && warning.detail().contains("waits for an input"), "{warning}");
            assert!(plan.resources().iter().all(|it| it.outcome() != nigari::Outcome::Failed));
        }
        assert!(only(with_rules("[1, 2]", content).await.diagnostics()).is_error(), "{content}");
    }
}

#[tokio::test]
async fn a_wrong_name_in_a_nested_for_each_is_always_an_error() {
    let plan = with_rules("[]", "dynamic \"inner\" {\nfor_each = local.missing\ncontent {}\n}").await;
    assert!(only(plan.diagnostics()).is_error());
}

/// The names of what each instance requires, the seed aside.
async fn requirements(blocks: &str) -> Vec<String> {
    let seed = "resource \"x\" \"seed\" {}\nlocals { n = x.seed.n }\n";
    let plan = clean_plan(root(&format!("{seed}{blocks}"))).await;
    let others = plan.resources().iter().filter(|it| it.address().name() != "seed");
    others.map(|it| sorted(it.requires().filter(|required| required.name() != "seed")).join(" ")).collect()
}

#[tokio::test]
async fn an_unknown_choice_requires_the_siblings_that_close_no_loop() {
    let three = |input: &str| format!("resource \"x\" \"a\" {{\ncount = 3\ninput = {input}\n}}\n");
    assert_eq!(requirements(&three("x.a[local.n].id")).await, ["", "", ""]);
    assert_eq!(requirements(&three("count.index < 2 ? x.a[local.n].id : 1")).await, ["x.a[2]", "x.a[2]", ""]);
    let one_waits = "count.index == 0 ? x.a[local.n].id : count.index == 1 ? x.a[0].id : 1";
    assert_eq!(requirements(&three(one_waits)).await, ["x.a[2]", "x.a[0]", ""]);
    let through_another =
        three("count.index == 0 ? x.b.id : 1") + "resource \"x\" \"b\" { input = x.a[local.n].id }";
    assert_eq!(requirements(&through_another).await, ["x.b", "", "", "x.a[1] x.a[2]"]);
}

#[tokio::test]
async fn placeholders_that_read_each_other_make_no_loop() {
    let block =
        |name, other| format!("resource \"x\" \"{name}\" {{\ncount = local.n\ninput = x.{other}[0].id\n}}\n");
    assert_eq!(
        requirements(&(block("a", "b") + &block("b", "a") + &block("c", "a"))).await,
        ["", "", "x.a[*]"]
    );
}
