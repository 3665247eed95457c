use nigari_model::Limit;

use crate::support::{Case, ONE_THREAD, plan, requirements};

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let plan = plan(text);
    assert_eq!(plan.diagnostics(), []);
    assert_eq!(requirements(&plan), expected);
}

const A: &str = "resource \"t\" \"a\" { count = 2 }\n";

#[test]
fn a_read_whose_error_was_caught_is_required() {
    let text = "resource \"t\" \"a\" { x = \"text\" }\nresource \"t\" \"b\" { x = try(tonumber(t.a.x), 0) }";
    check(text, &["t.a <-", "t.b <- t.a"]);
}

#[test]
fn conditions_provisioners_and_triggers_are_required() {
    let condition = "{\n condition = t.a[1].id != \"\"\n error_message = \"No.\"\n}";
    for inside in [
        &format!("lifecycle {{\n precondition {condition}\n}}"),
        &format!("lifecycle {{\n postcondition {condition}\n}}"),
        "lifecycle { replace_triggered_by = [t.a[1].id] }",
        "provisioner \"local-exec\" { command = t.a[1].id }",
        "x = element(t.a[*].id, 3)",
    ] {
        check(
            &format!("{A}resource \"t\" \"b\" {{\n{inside}\n}}"),
            &["t.a[0] <-", "t.a[1] <-", "t.b <- t.a[1]"],
        );
    }
}

#[test]
fn the_configuration_of_a_provider_instance_is_required_through_modules() {
    check(
        &format!(
            "{A}provider \"p\" {{\n alias = \"each\"\n for_each = {{ x = t.a[0].id, y = t.a[1].id }}\n token = each.value\n}}\n\
             module \"m\" {{\n source = \"./m\"\n for_each = toset([\"y\"])\n providers = {{ p = p.each[each.key] }}\n}}\n\
             -- m/main.tf --\nterraform {{\n required_providers {{\n p = {{ source = \"hashicorp/p\" }}\n}}\n}}\n\
             resource \"p_r\" \"r\" {{}}"
        ),
        &["t.a[0] <-", "t.a[1] <-", "module.m[\"y\"].p_r.r <- t.a[1]"],
    );
}

#[test]
fn a_provider_instance_may_read_a_resource_that_its_sibling_manages() {
    check(
        "provider \"t\" {\n alias = \"each\"\n for_each = toset([\"x\", \"y\"])\n \
         token = each.key == \"x\" ? null : t.r[\"x\"].id\n}\n\
         resource \"t\" \"r\" {\n for_each = { x = 1, y = 1 }\n provider = t.each[each.key]\n}",
        &["t.r[\"x\"] <-", "t.r[\"y\"] <- t.r[\"x\"]"],
    );
}

#[test]
fn an_output_passes_on_its_depends_on() {
    check(
        "module \"m\" { source = \"./m\" }\nresource \"t\" \"b\" { x = module.m.o }\n\
         -- m/main.tf --\nresource \"t\" \"r\" {}\noutput \"o\" {\n value = 1\n depends_on = [t.r]\n}",
        &["t.b <- module.m.t.r", "module.m.t.r <-"],
    );
}

#[test]
fn the_reader_of_a_placeholder_module_requires_what_its_outputs_derive_from() {
    check(
        "resource \"t\" \"seed\" {}\nmodule \"m\" {\n source = \"./m\"\n count = t.seed.n\n}\n\
         resource \"t\" \"b\" { x = module.m[*].o }\n\
         -- m/main.tf --\nresource \"t\" \"r\" {}\noutput \"o\" { value = t.r.id }",
        &["t.b <- t.seed module.m[*].t.r", "t.seed <-", "module.m[*].t.r <- t.seed"],
    );
}

#[test]
fn only_the_output_that_is_read_of_a_placeholder_module_is_required() {
    for read in ["[0].fixed", "[*].fixed", "[1 - 1].fixed"] {
        check(
            &format!(
                "resource \"t\" \"seed\" {{}}\nmodule \"m\" {{\n source = \"./m\"\n count = t.seed.n\n}}\n\
                 resource \"t\" \"b\" {{ x = module.m{read} }}\n-- m/main.tf --\nresource \"t\" \"r\" {{}}\n\
                 output \"o\" {{ value = t.r.id }}\noutput \"fixed\" {{ value = 1 }}"
            ),
            &["t.b <- t.seed", "t.seed <-", "module.m[*].t.r <- t.seed"],
        );
    }
}

#[test]
fn one_mistake_in_many_instances_names_the_lowest() {
    let plan = plan(
        "resource \"t\" \"r\" {\n count = 12\n x = [0, 1][count.index]\n}\noutput \"o\" { value = t.r[5].x + 1 }",
    );
    let [error] = plan.diagnostics() else { panic!("{:?}", plan.diagnostics()) };
    assert_eq!((error.address(), error.others()), (Some("t.r[2]"), 9));
    assert_eq!(plan.instance_count(), 12);
}

#[test]
fn each_failed_validation_of_one_variable_is_reported() {
    let rule = |bound| {
        format!("validation {{\n condition = var.v > {bound}\n error_message = \"Above {bound}.\"\n}}\n")
    };
    let plan = plan(&format!("variable \"v\" {{\n default = 0\n{}{}}}", rule(1), rule(2)));
    let details: String = plan.diagnostics().iter().map(|error| error.detail()).collect();
    assert!(details.contains("Above 1.") && details.contains("Above 2."), "{details}");
}

#[test]
fn strict_refuses_an_unknown_count_once() {
    let mut case = Case::new(
        "resource \"t\" \"a\" {}\nresource \"t\" \"b\" { count = t.a.n }\nresource \"t\" \"c\" { count = length(t.b) }",
    );
    case.environment.strict = true;
    let plan = case.plan();
    assert_eq!(
        plan.diagnostics().iter().map(|error| error.location().unwrap().line()).collect::<Vec<_>>(),
        [2]
    );
}

#[test]
fn the_node_limit_gives_its_diagnostic_alone() {
    for (count, line) in [("1e9", Some(2)), ("60", None)] {
        let mut case = Case::new(&format!(
            "resource \"t\" \"a\" {{ count = 60 }}\nresource \"t\" \"b\" {{ count = {count} }}"
        ));
        case.environment.limits.set(Limit::Nodes, 100);
        let plan = case.plan();
        let [error] = plan.diagnostics() else { panic!("{:?}", plan.diagnostics()) };
        assert!(error.detail().contains("node limit of 100") && plan.resources().is_empty());
        assert_eq!(error.location().map(|location| location.line()), line);
    }
}

#[test]
fn nested_counts_reach_the_node_limit_before_most_instances_are_evaluated() {
    let mut case = Case::new(
        "module \"m\" {\n source = \"./m\"\n count = 500\n}\n-- m/main.tf --\n\
         resource \"t\" \"r\" { count = 100 }\noutput \"o\" { value = t.r[*].id }",
    );
    case.environment.limits.set(Limit::Nodes, 20_000);
    let evaluation = case.start(&ONE_THREAD);
    assert!(evaluation.plan().wait().unwrap().diagnostics()[0].detail().contains("node limit"));
    assert!(evaluation.progress().finished < 4000, "{:?}", evaluation.progress());
}

#[test]
fn a_disabled_resource_is_a_null_of_its_type() {
    let plan = plan(
        "resource \"terraform_data\" \"r\" {\n lifecycle { enabled = false }\n}\noutput \"o\" { value = terraform_data.r }",
    );
    assert!(plan.outputs()["o"].is_null());
    assert_eq!(plan.outputs()["o"].ty().attribute("id"), Some(nigari_host::Type::STRING));
}

#[test]
fn numbers_come_back_from_the_built_in_provider_as_machine_numbers() {
    let plan = plan(
        "resource \"terraform_data\" \"r\" { input = [-0, 2, 3] }\nlocals { n = terraform_data.r.input }\n\
         output \"o\" { value = \"${local.n[0]} ${local.n[1] / local.n[2]}\" }",
    );
    assert_eq!(plan.outputs()["o"], "0 0.6666666666666666667".into());
}

#[track_caller]
fn check_error_lines(text: &str, expected: &[&str]) {
    let plan = plan(text);
    let place = |error: &nigari_host::Diagnostic| {
        error.location().map(|at| format!("{}:{}", at.file(), at.line())).unwrap()
    };
    assert_eq!(
        plan.diagnostics().iter().map(place).collect::<Vec<_>>(),
        expected,
        "{:#?}",
        plan.diagnostics()
    );
}

#[test]
fn the_arguments_of_a_call_with_no_instances_must_fit_its_variables() {
    let call = |value| {
        format!(
            "module \"m\" {{\n source = \"./m\"\n count = 0\n v = {value}\n}}\n-- m/main.tf --\nvariable \"v\" {{ type = number }}"
        )
    };
    check_error_lines(&call("[]"), &["m/main.tf:1"]);
    check_error_lines(&call("count.index"), &[]);
}

#[test]
fn a_placeholder_module_has_only_the_outputs_that_it_declares() {
    let reading = |output| {
        format!(
            "resource \"t\" \"seed\" {{}}\nmodule \"m\" {{\n source = \"./m\"\n count = t.seed.n\n}}\n\
             output \"o\" {{ value = module.m[0].{output} }}\n-- m/main.tf --\noutput \"name\" {{ value = 1 }}"
        )
    };
    check_error_lines(&reading("nmae"), &["main.tf:6"]);
    check_error_lines(&reading("name"), &[]);
}

#[test]
fn a_placeholder_module_may_equal_an_empty_tuple() {
    let plan = plan(
        "resource \"t\" \"seed\" {}\nmodule \"m\" {\n source = \"./m\"\n count = t.seed.n\n}\n\
         output \"o\" { value = module.m == [] }\n-- m/main.tf --\noutput \"name\" { value = 1 }",
    );
    assert!(!plan.outputs()["o"].is_known());
}

#[test]
fn an_import_needs_an_instance_to_go_into() {
    let import = |key| format!("{A}import {{\n to = t.a[{key}]\n id = \"i\"\n}}");
    check_error_lines(&import(2), &["main.tf:2"]);
    check_error_lines(&import(1), &[]);
}

#[test]
fn what_is_known_of_an_instance_survives_an_error_upstream() {
    let plan = plan(
        "locals { bad = [][0] }\nresource \"t\" \"r\" {\n x = local.bad\n n = 2\n}\nresource \"t\" \"s\" { count = t.r.n }",
    );
    assert_eq!((plan.diagnostics().len(), plan.instance_count()), (1, 3));
}

#[test]
fn in_apply_any_failed_requirement_holds_an_instance_back() {
    for read in
        ["provisioner \"local-exec\" { command = t.a.id }", "x = true ? 1 : t.a.id", "depends_on = [t.a]"]
    {
        let mut case =
            Case::new(&format!("resource \"t\" \"a\" {{ x = [][0] }}\nresource \"t\" \"b\" {{\n{read}\n}}"));
        case.environment.phase = nigari_model::Phase::Apply;
        let plan = case.plan();
        assert_eq!(
            (plan.diagnostics().len(), plan.resources()[1].outcome()),
            (1, nigari_host::Outcome::Failed),
            "{read}"
        );
    }
}

#[test]
fn with_no_instances_only_the_condition_of_a_resource_cannot_fail() {
    let rule = "precondition {\n condition = local.a == 2\n error_message = \"No.\"\n}";
    let absent = "module \"m\" {\n source = \"./m\"\n count = 0\n}\n-- m/main.tf --\nlocals { a = 1 }\n";
    check_error_lines(&format!("{absent}output \"o\" {{\n value = 1\n{rule}\n}}"), &["m/main.tf:5"]);
    check_error_lines(&format!("{absent}resource \"t\" \"r\" {{\n lifecycle {{\n{rule}\n}}\n}}"), &[]);
}

#[test]
fn a_version_makes_a_provider_block_a_configuration() {
    let child = "provider \"t\" { version = \"1.0.0\" }";
    let plan = plan(&format!("module \"m\" {{\n source = \"./m\"\n count = 1\n}}\n-- m/main.tf --\n{child}"));
    assert_eq!(plan.diagnostics().iter().filter(|it| it.is_error()).count(), 1, "{:?}", plan.diagnostics());
}

#[test]
fn a_splat_that_is_only_counted_is_still_checked_against_the_schema() {
    let counted = |kind: &str, count: usize, attribute: &str| {
        format!(
            "resource \"{kind}\" \"a\" {{ count = {count} }}\n\
             output \"o\" {{ value = length({kind}.a[*].{attribute}) }}"
        )
    };
    check_error_lines(&counted("terraform_data", 2, "misspelt"), &["main.tf:2"]);
    check_error_lines(&counted("terraform_data", 2, "id"), &[]);
    check_error_lines(&counted("terraform_data", 0, "misspelt"), &[]);
    check_error_lines(&counted("t", 2, "anything"), &[]);
}
