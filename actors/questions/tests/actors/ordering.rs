//! What `depends_on` reaches through modules, values and blocks that have no instances.

use crate::support::{plan, requirements};

const INNER: &str = "\n-- m/main.tf --\nvariable \"v\" { default = null }\nvariable \"unused\" { default = null }\n\
                     resource \"t\" \"r\" { x = var.v }\noutput \"name\" { value = \"n\" }";

/// What `t.last`, whose body is `last`, requires.
#[track_caller]
fn check(others: &str, last: &str, expected: &str) {
    let plan =
        plan(&format!("resource \"t\" \"a\" {{}}\n{others}\nresource \"t\" \"last\" {{\n{last}\n}}{INNER}"));
    assert_eq!(plan.diagnostics(), []);
    let line = requirements(&plan).into_iter().find(|line| line.starts_with("t.last <-"));
    assert_eq!(line, Some(format!("t.last <- {expected}").trim_end().into()), "{others}");
}

fn call(arguments: &str) -> String {
    format!("module \"m\" {{\n source = \"./m\"\n {arguments}\n}}\n")
}

#[test]
fn a_whole_module_in_a_value_stands_for_its_resources() {
    for (arguments, held, expected) in [
        ("", "module.m", "module.m.t.r"),
        ("", "{ first = [module.m] }", "module.m.t.r"),
        ("count = 2", "module.m", "module.m[0].t.r module.m[1].t.r"),
        ("count = 2", "module.m[1]", "module.m[1].t.r"),
        ("count = t.a.size", "[module.m]", "t.a module.m[*].t.r"),
        ("count = 0\n v = t.a.id", "[module.m]", "t.a"),
        ("", "module.m.name", ""),
    ] {
        check(
            &format!("{}locals {{ held = {held} }}", call(arguments)),
            "depends_on = [local.held]",
            expected,
        );
    }
}

#[test]
fn reading_a_whole_module_waits_only_for_its_outputs() {
    check(&call(""), "x = module.m", "");
}

#[test]
fn an_output_passes_on_the_depends_on_of_its_call() {
    check(&call("depends_on = [t.a]"), "x = module.m.name", "t.a");
    check(&call("depends_on = [t.a]\n for_each = { k = 1 }"), "x = [for m in module.m : m.name]", "t.a");
}

#[test]
fn a_module_passes_on_the_arguments_that_its_resources_do_not_require() {
    check(&call("v = t.a.id"), "depends_on = [module.m]", "module.m.t.r");
    check(&call("unused = t.a.id"), "depends_on = [module.m]", "t.a module.m.t.r");
}

#[test]
fn a_target_with_no_instances_passes_on_all_that_it_names() {
    for none in [
        "count = 0\n x = t.a.id",
        "for_each = {}\n x = local.id",
        "lifecycle { enabled = false }\n x = [t.a]",
        "count = 0\n provider = t.other",
        "count = 0\n x = t.empty[0].id",
    ] {
        let others = format!(
            "locals {{ id = t.a.id }}\nprovider \"t\" {{\n alias = \"other\"\n token = t.a.id\n}}\n\
             resource \"t\" \"empty\" {{\n count = 0\n x = t.a.id\n}}\nresource \"t\" \"none\" {{\n {none}\n}}"
        );
        check(&others, "depends_on = [t.none]", "t.a");
    }
}

#[test]
fn a_target_with_no_instances_makes_no_cycle_of_what_it_never_reads() {
    check("resource \"t\" \"none\" {\n count = 0\n x = t.last.id\n}", "depends_on = [t.none]", "");
}
