//! Where errors are, what they say, and what they keep to themselves.

use nigari_expressions::Evaluator;
use nigari_model::{Problem, Span};

use crate::world::World;
use crate::{check, check_with, show};

fn problems(input: &str) -> Vec<Problem> {
    let mut world = World::new();
    world.run(input, false);
    world.problems
}

fn text(input: &str, span: Span) -> &str {
    &input[span.start as usize..span.end as usize]
}

#[test]
fn an_error_is_at_the_part_that_is_wrong() {
    check_with(
        |input| {
            problems(input).iter().map(|it| text(input, it.span.unwrap())).collect::<Vec<_>>().join(" | ")
        },
        &[
            ("local.sizes.medium.x", ".medium"),
            ("1 + local.ids", "local.ids"),
            ("(1 + null)", "1 + null"),
            ("{}.a ? 1 : []", ".a | 1 : []"),
            ("max((true ? [] : []))", "true ? [] : []"),
            ("max(1, [])", "[]"),
            ("abs()", ")"),
            ("nothing(1)", "nothing"),
            (r#""a${null}b${[]}""#, "null | []"),
            ("[for v in [1, 2, 3] : v.x]", ".x"),
        ],
    );
}

#[test]
fn an_error_shows_the_values_of_its_references() {
    let values = |input: &str| {
        let values = problems(input).remove(0).values;
        values
            .iter()
            .map(|(span, value)| format!("{} is {value}", text(input, *span)))
            .collect::<Vec<_>>()
            .join("; ")
    };
    check_with(
        values,
        &[
            ("local.sizes[each.key]", r#"local.sizes is an object with 2 attributes; each.key is "b""#),
            ("count.index + three.x[1].id", r#"three.x[1].id is "i1""#),
            ("three.x[count.index + 5]", "three.x is a resource with 3 instances; count.index is 1"),
            ("[for v in local.ids : -v]", r#"v is "p""#),
            ("-local.secret", "local.secret is a sensitive value"),
        ],
    );
}

#[test]
fn an_error_says_what_to_do() {
    for (input, advice) in [
        ("three.x.id", "`three.x[count.index].id`"),
        ("module.keyed.name", "`module.keyed[each.key].name`"),
        ("module.one.nam", r#"Did you mean "name"?"#),
        ("local.sizes.smal", r#"Did you mean "small"?"#),
        ("lenght([])", r#"Did you mean "length"?"#),
        ("try({}.a, [][0])", "Argument 2: There are no elements"),
        (r#"templatestring("\n$${nmae}", { name = 1 })"#, "line 2"),
    ] {
        let detail = problems(input).remove(0).detail;
        assert!(detail.contains(advice), "{input}: {detail}");
    }
}

#[test]
fn no_message_shows_a_secret_or_a_key_that_came_from_one() {
    for input in [
        "local.sizes[local.secret]",
        "keyed.x[local.token]",
        "module.one[local.secret]",
        "{ (local.secret) = 1 }.hunter3",
        "true ? { (local.secret) = 1 } : []",
        "{ for v in [1, 2] : local.secret => v }",
        "tonumber(local.secret)",
        "provider::any::fail(local.secret)",
        "try(tonumber(local.secret), local.sizes[local.secret])",
        r#"[for v in sensitive(["hunter2"]) : tonumber(v)]"#,
        r#"[for v in sensitive(["hunter2"]) : local.sizes[v]]"#,
        r#"[for v in sensitive(["hunter2"]) : provider::any::fail(v)]"#,
        r#"{ for v in sensitive(["hunter2", "hunter2"]) : v => 1 }"#,
        r#"templatestring("$${{}[v]}", { v = local.secret })"#,
        r#"templatestring(sensitive("$${hunter2}"), {})"#,
    ] {
        let problems = format!("{:?}", problems(input));
        assert!(problems.contains("Error") && !problems.contains("hunter2"), "{input}: {problems}");
    }
}

#[test]
fn one_mistake_gives_one_error() {
    check(&[
        ("[-{}.a.b[0], 1][0].c", "!Unknown attribute"),
        (r#"(1 + "x").y"#, "!Invalid operand"),
        ("(local.broken + 1).y", "failed(?)"),
        ("true ? [local.broken] : 1", "failed(?)"),
        ("try(local.broken.x, 1)", "failed(?)"),
        ("true ? 1 : local.broken", "1"),
        ("[try({}.a, 1), can({}.a), false && {}.a, {}.a || true]", "[1, false, false, true]"),
    ]);
}

#[test]
fn muted_errors_are_counted_and_show_in_the_result() {
    let mut world = World::new();
    let expr = world.compile("[{}.a, 1][1]", false);
    let mut evaluator = Evaluator::new(&mut world);
    assert_eq!(show(&evaluator.muted(|it| it.evaluate(&expr))), "failed(?)");
    assert_eq!(evaluator.error_count(), 1);
    assert_eq!(world.problems, []);
}

#[test]
fn a_key_is_suggested_among_very_many() {
    let mut world = World::new();
    world.run(r#"{ for i in range(1000) : "user${i}name" => i }["usre517name"]"#, false);
    assert!(world.problems[0].detail.ends_with(r#"Did you mean "user517name"?"#), "{:?}", world.problems);
}
