use crate::fixture::files;

const CHILD: &str = r#"
    -- m/main.tf --
    variable "a" { default = 1 }
    output "fixed" { value = 1 }
    output "echo" { value = var.a }"#;

/// Checks that there is no cycle, or one whose first reference is on `line` and which walks `blocks`.
#[track_caller]
fn check(text: &str, expected: Option<(usize, &str)>) {
    let fixture = files(&format!("{text}{CHILD}"));
    fixture.check(&[]);
    let fixture = fixture.with(|environment| environment.strict = true);
    let Some((line, blocks)) = expected else {
        fixture.check(&[]);
        return;
    };
    let detail = &fixture.check(&[&format!("error main.tf:{line} Cycle between blocks")]).problems[0].detail;
    assert!(detail.contains(&format!(": {blocks}.")), "{detail}");
}

fn resource(name: &str, body: &str) -> String {
    format!("resource \"a_b\" \"{name}\" {{\n{body}\n}}\n")
}

fn call(arguments: &str) -> String {
    format!("module \"m\" {{\nsource = \"./m\"\n{arguments}\n}}\n")
}

#[test]
fn a_resource_is_one_block() {
    check(&resource("c", "count = 2\nx = count.index == 0 ? 0 : a_b.c[0].id"), Some((3, "a_b.c -> a_b.c")));
    check(
        &(resource("c", "x = a_b.d.id") + &resource("d", "depends_on = [a_b.c]")),
        Some((2, "a_b.c -> a_b.d -> a_b.c")),
    );
    check(&resource("c", "depends_on = [a_b.c]"), None);
    check(&resource("c", "provisioner \"local-exec\" { command = a_b.c.id }"), None);
}

#[test]
fn one_output_is_not_the_whole_module() {
    for read in ["module.m[0].fixed", "try(module.m[0].absent, 1)"] {
        check(&call(&format!("a = {read}\ncount = 1")), None);
    }
    check(&call("a = module.m.echo"), Some((3, "module.m.var.a -> module.m.output.echo -> module.m.var.a")));
    for read in ["module.m[count.index].fixed", "module.m[*].fixed", "length(module.m)"] {
        let walk = "module.m.var.a -> module.m (all of it) -> module.m.var.a";
        check(&call(&format!("a = {read}\ncount = 1")), Some((3, walk)));
    }
}

#[test]
fn depends_on_holds_back_all_of_a_module() {
    let walk = "module.m -> a_b.c -> module.m.output.fixed -> module.m";
    check(&(call("depends_on = [a_b.c]") + &resource("c", "x = module.m.fixed")), Some((3, walk)));
    check(&(call("a = a_b.c.id") + &resource("c", "depends_on = [module.m.fixed]")), None);
}

#[test]
fn a_resource_waits_for_its_provider() {
    let text = format!("provider \"a\" {{ x = a_b.c.id }}\n{}", resource("c", ""));
    check(&text, Some((1, "provider.a -> a_b.c -> provider.a")));
}

#[test]
fn a_variable_waits_for_what_its_rules_read() {
    let variable = |read| {
        format!(
            "variable \"v\" {{\ndefault = 1\nvalidation {{\ncondition = var.v == {read}\nerror_message = \"No.\"\n}}\n}}\n"
        )
    };
    check(&variable("1"), None);
    check(&(variable("local.l") + "locals { l = var.v }"), Some((4, "var.v -> local.l -> var.v")));
}

#[test]
fn a_long_cycle_is_shortened() {
    let ring: String = (0..100).map(|at| format!("l{at} = local.l{}\n", (at + 1) % 100)).collect();
    let ends = |numbers: [u32; 5]| numbers.map(|at| format!("local.l{at}")).join(" -> ");
    let walk = format!("{} -> (91 more) -> {}", ends([0, 1, 2, 3, 4]), ends([96, 97, 98, 99, 0]));
    check(&format!("locals {{\n{ring}}}"), Some((2, &walk)));
}
