use crate::calls::calling;
use crate::fixture::check;

const CHILD: &str =
    "resource \"a_b\" \"c\" {}\nmodule \"n\" { source = \"../n\" }\n-- n/main.tf --\nlocals {}";

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}\n")
}

#[test]
fn what_is_removed_may_not_be_declared_below() {
    let removing = |from| {
        calling(
            "count = 0",
            &format!("removed {{\nfrom = {from}\nlifecycle {{ destroy = false }}\n}}"),
            CHILD,
        )
    };
    check(&removing("module.m.a_b.c"), &["error main.tf:5 Removed object still exists"]);
    check(&removing("module.m.module.n"), &["error main.tf:5 Removed object still exists"]);
    check(&removing("module.m.a_b.other"), &[]);
}

#[test]
fn moves_in_two_modules_can_form_a_loop() {
    let beside = |from, to| calling("", &moved(from, to), &moved("a_b.old", "a_b.new"));
    check(&beside("a_b.x", "module.m.a_b.old"), &[]);
    check(&beside("module.m.a_b.old", "module.m.a_b.new"), &[]);
    check(&beside("module.m.a_b.new", "module.m.a_b.old"), &["error main.tf:5 Moves form a loop"]);
}

#[test]
fn moves_in_one_module_must_agree() {
    let after = |from, to| moved("a_b.c", "a_b.d") + &moved(from, to);
    check(&after("a_b.c", "a_b.d"), &[]);
    check(&after("a_b.c[0]", "a_b.e"), &[]);
    check(&after("a_b.c", "a_b.e"), &["error main.tf:5 Ambiguous move"]);
    check(&after("a_b.e", "a_b.d"), &["error main.tf:5 Ambiguous move"]);
}

#[test]
fn moves_of_a_part_and_of_its_whole_can_form_a_loop() {
    for (first, second, is_loop) in [
        (("a_b.c", "a_b.d"), ("a_b.d", "a_b.c"), true),
        (("a_b.c[0]", "a_b.d[0]"), ("a_b.d", "a_b.c"), true),
        (("a_b.c", "a_b.d[0]"), ("a_b.d", "a_b.c"), true),
        (("a_b.c[0]", "a_b.d[0]"), ("a_b.d[1]", "a_b.c[0]"), false),
        (("a_b.c[0]", "a_b.c[1]"), ("a_b.c", "a_b.d"), false),
        (("module.a[0]", "module.b[0]"), ("module.b", "module.a"), true),
        (("module.a", "module.b"), ("module.b.a_b.c", "module.a.a_b.c"), true),
        (("module.a", "module.b"), ("module.a.a_b.c", "module.b.a_b.d"), true),
        (("module.a", "module.b"), ("module.b.a_b.c", "module.b.a_b.d"), false),
        (("module.a", "module.b"), ("module.a.a_b.c", "a_b.c"), false),
        (("module.a", "module.a.module.b"), ("a_b.c", "a_b.d"), false),
    ] {
        let errors = Vec::from_iter(is_loop.then_some("error main.tf:1 Moves form a loop"));
        check(&(moved(first.0, first.1) + &moved(second.0, second.1)), &errors);
    }
}

#[test]
fn a_move_holds_in_every_instance_of_its_module() {
    let beside = |from, to| calling("count = 1", &moved(from, to), &moved("a_b.old", "a_b.new"));
    check(&beside("module.m", "module.m[0]"), &[]);
    check(&beside("module.m[0].a_b.old", "module.m[0].a_b.new"), &[]);
    check(&beside("module.m[0].a_b.new", "module.m[0].a_b.old"), &["error main.tf:5 Moves form a loop"]);
}
