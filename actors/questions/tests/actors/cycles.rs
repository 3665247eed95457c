use crate::support::{plan, requirements};

/// Each diagnostic is a cycle, given as its edges: `from -> to (line)`.
#[track_caller]
fn check(text: &str, expected: &[&[&str]]) {
    let edges = |diagnostic: &nigari_host::Diagnostic| -> Vec<String> {
        let line = |edge: &nigari_host::CycleEdge| edge.location().map_or(0, |location| location.line());
        diagnostic
            .cycle_edges()
            .iter()
            .map(|edge| format!("{} -> {} ({})", edge.from(), edge.to(), line(edge)))
            .collect()
    };
    let plan = plan(text);
    assert_eq!(
        plan.diagnostics().iter().map(edges).collect::<Vec<_>>(),
        expected,
        "{:#?}",
        plan.diagnostics()
    );
}

#[test]
fn the_walk_starts_at_the_lowest_address_and_follows_the_references() {
    check(
        "locals {\n z = local.m\n reader = local.z\n a = local.z\n m = local.a\n}",
        &[&["local.a -> local.z (4)", "local.z -> local.m (2)", "local.m -> local.a (5)"]],
    );
}

#[test]
fn gathering_requests_are_not_named() {
    check(
        "resource \"t\" \"a\" {\n count = 2\n x = count.index == 0 ? 0 : 1\n y = t.b.id\n}\n\
         resource \"t\" \"b\" {\n depends_on = [t.a]\n}",
        &[&["t.a[0] -> t.b (4)", "t.b -> t.a[0] (7)", "t.b -> t.a[1] (7)", "t.a[1] -> t.b (4)"]],
    );
}

#[test]
fn modules_with_nothing_in_them_can_form_a_cycle() {
    check(
        "module \"a\" {\n source = \"./m\"\n depends_on = [module.b]\n}\n\
         module \"b\" {\n source = \"./m\"\n depends_on = [module.a]\n}\n\
         resource \"t\" \"r\" { depends_on = [module.a] }\n-- m/main.tf --\n",
        &[&["module.a -> module.b (3)", "module.b -> module.a (7)"]],
    );
}

#[test]
fn a_provider_that_is_configured_from_its_own_resource_is_a_cycle() {
    check(
        "provider \"t\" { token = t_key.k.secret }\nresource \"t_key\" \"k\" {}",
        &[&["provider.t -> t_key.k (1)", "t_key.k -> provider.t (2)"]],
    );
}

#[test]
fn a_cycle_in_code_with_no_instances_is_found_once() {
    let module = "\n-- m/main.tf --\nlocals { a = local.a }";
    check(
        &format!("module \"m\" {{\n source = \"./m\"\n count = 0\n}}{module}"),
        &[&["module.m.local.a -> module.m.local.a (1)"]],
    );
    check(
        "locals { a = local.a }\nresource \"t\" \"r\" {\n count = 0\n x = local.a\n}",
        &[&["local.a -> local.a (1)"]],
    );
}

#[test]
fn members_are_still_listed_with_what_they_require() {
    let plan =
        plan("resource \"t\" \"a\" {\n x = t.b.id\n name = \"kept\"\n}\nresource \"t\" \"b\" { x = t.a.id }");
    assert_eq!(requirements(&plan), ["t.a <- t.b", "t.b <- t.a"]);
    assert_eq!(plan.resources()[0].planned().get("name"), Some("kept".into()));
}

#[test]
fn a_long_ring_is_whole_in_its_members_and_short_in_its_words() {
    let links: String = (0..5000).map(|at| format!("v{at} = local.v{}\n", (at + 1) % 5000)).collect();
    let plan = plan(&format!("locals {{\n{links}}}"));
    let [cycle] = plan.diagnostics() else { panic!("{:?}", plan.diagnostics()) };
    assert_eq!(cycle.cycle_members().len(), 5000);
    assert!(cycle.detail().contains("local.v7 and 4992 more"), "{}", cycle.detail());
}

#[test]
fn an_instance_beside_a_cycle_is_the_same_however_many_siblings_it_has() {
    for count in 1..7 {
        let plan = plan(&format!(
            "resource \"t\" \"a\" {{\n count = 2\n x = count.index == 0 ? 7 : t.b[0].y\n}}\n\
             resource \"t\" \"b\" {{\n count = 1 + {count}\n y = [for a in t.a : a.x][count.index == 0 ? 1 : 0]\n}}"
        ));
        assert_eq!(plan.diagnostics().len(), 1, "{:#?}", plan.diagnostics());
        assert_eq!(plan.resources().last().unwrap().planned().get("y"), Some(7.into()), "with {count}");
    }
}
