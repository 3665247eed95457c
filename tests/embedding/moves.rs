//! `moved` blocks against the instances that are in the configuration.

use crate::support::{plan, tree};

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}\n")
}

/// The summaries for a root module that has `rest`, and calls `child` with `arguments`.
async fn summaries(arguments: &str, rest: &str, child: &str) -> Vec<String> {
    let main = format!(
        "{rest}module \"m\" {{\nsource = \"./m\"\n{arguments}\n}}\nresource \"t_x\" \"two\" {{ count = 2 }}"
    );
    let plan = plan(tree(&[("main.tf", &main), ("m/main.tf", child), ("n/main.tf", "")])).await;
    plan.diagnostics().iter().map(|it| it.summary().to_owned()).collect()
}

#[tokio::test]
async fn what_is_moved_may_not_exist() {
    let child = "resource \"t_x\" \"c\" {}\nmodule \"n\" { source = \"../n\" }";
    for (arguments, from, to, exists) in [
        ("", "t_x.two", "t_x.d", true),
        ("", "t_x.two", "t_x.two[0]", false),
        ("", "module.m.t_x.c", "t_x.d", true),
        ("", "module.m.t_x.c", "module.m.t_x.c[0]", true),
        ("", "module.m.module.n", "module.n", true),
        ("count = 0", "module.m", "module.n", true),
        ("count = 1", "module.m.t_x.c", "t_x.d", false),
        ("count = 1", "module.m", "module.m[0]", false),
        ("count = length(t_x.two)", "module.m[1].t_x.c", "t_x.d", true),
        ("count = length(t_x.two)", "module.m[2].t_x.c", "t_x.d", false),
        ("count = t_x.two[0].unknown", "module.m[0].t_x.c", "t_x.d", false),
        ("for_each = { k = 1 }", "module.m[\"k\"]", "module.n", true),
    ] {
        let expected = Vec::from_iter(exists.then_some("Moved object still exists"));
        assert_eq!(summaries(arguments, &moved(from, to), child).await, expected, "{arguments}: {from}");
    }
}

#[tokio::test]
async fn a_move_counts_in_each_instance_of_its_module() {
    let child = moved("t_x.c[0]", "t_x.d") + "resource \"t_x\" \"c\" { count = var.n }\nvariable \"n\" {}";
    for (count, exists) in [(0, false), (1, false), (2, true)] {
        let expected = Vec::from_iter(exists.then_some("Moved object still exists"));
        assert_eq!(summaries(&format!("count = {count}\nn = count.index"), "", &child).await, expected);
    }
}

#[tokio::test]
async fn moves_in_two_modules_must_agree_where_they_meet() {
    for (arguments, from, to, is_ambiguous) in [
        ("", "module.m.t_x.old", "t_x.other", true),
        ("", "t_x.other", "module.m.t_x.new", true),
        ("", "module.m.t_x.old", "module.m.t_x.new", false),
        ("count = 1", "module.m[0].t_x.old", "t_x.other", true),
        ("count = 1", "module.m[1].t_x.old", "t_x.other", false),
    ] {
        let expected = Vec::from_iter(is_ambiguous.then_some("Ambiguous move"));
        assert_eq!(
            summaries(arguments, &moved(from, to), &moved("t_x.old", "t_x.new")).await,
            expected,
            "{from}"
        );
    }
}
