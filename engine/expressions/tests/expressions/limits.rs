//! Input that is too large is refused once, and nothing catches the refusal.

use nigari_model::Limit;
use nigari_values::{Flags, Value};

use crate::world::World;
use crate::{check, check_with, outcome};

const DIGITS: &str = "!Number digits limit exceeded";

#[test]
fn a_long_number_can_be_used_but_not_written_out() {
    check(&[
        ("1e99999999 > 1", "true"),
        ("1e99999999", DIGITS),
        ("{ a = [1e9000 * 1e9000] }", DIGITS),
        (r#""1e99999" + 0"#, DIGITS),
        (r#"jsondecode("[1e99999]")"#, DIGITS),
        ("try(tostring(1e99999999), 1)", DIGITS),
        (r#"can("x${1e99999999}")"#, DIGITS),
        ("can({ (1e99999999) = 1 })", DIGITS),
        (r#"can(true ? [1e99999999] : ["a"])"#, DIGITS),
        ("try(tostring(one.x.n + 1e99999999), count.index)", DIGITS),
    ]);
}

#[test]
fn loops_and_templates_stop_at_their_limits() {
    let tight = |input: &str| {
        let mut world = World::with(|environment| {
            environment.limits.set(Limit::Iterations, 5_000);
            environment.limits.set(Limit::ValueSize, 20_000);
            environment.limits.set(Limit::NestingDepth, 24);
        });
        world.outcome(input)
    };
    check_with(
        tight,
        &[
            ("length([for a in range(99) : a if [for b in range(9) : b] != []])", "99"),
            ("length([for a in range(99) : a if [for b in range(99) : b] != []])", "99"),
            ("can([for a in range(99) : a if [for b in range(99) : a] != []])", "!Iteration limit exceeded"),
            ("try([for a in range(99) : range(99)], {}.a)", "!Value size limit exceeded"),
            (r#"can(templatefile("t", { n = -1 }))"#, "!Nesting depth limit exceeded"),
        ],
    );
}

#[test]
fn a_value_that_keeps_growing_is_refused() {
    for (step, limit) in [
        ("[local.last, local.last]", "!Value size limit exceeded"),
        ("{ a = local.last, (each.key) = local.last }", "!Value size limit exceeded"),
        (r#""${local.last}${local.last}""#, "!Value size limit exceeded"),
        ("[local.last]", "!Nesting depth limit exceeded"),
    ] {
        let mut world = World::with(|environment| {
            environment.limits.set(Limit::ValueSize, 1 << 20);
            environment.limits.set(Limit::NestingDepth, 40);
        });
        world.locals.push(("last".to_owned(), Value::string("x")));
        let mut value = Value::NULL;
        for _ in 0..60 {
            value = world.run(step, false);
            world.locals.last_mut().unwrap().1 = value.clone();
        }
        assert!(value.deep_flags().has(Flags::ERROR));
        assert!(outcome(&value, &world.problems).starts_with(limit), "{step}");
    }
}
