//! What is requested of resources and modules, and what a result derives from.

use nigari_expressions::Evaluator;

use crate::world::World;
use crate::{check, check_with, origins, show};

fn requests(input: &str, is_repeated: bool) -> String {
    let mut world = World::new();
    world.run(input, is_repeated);
    world.requests.join(" ")
}

#[test]
fn handles_read_as_the_values_that_they_name() {
    check(&[
        ("three.x[count.index].n + 1", "2"),
        (
            "[three.x[*].id, three.x.*.id[2], three.x[*].tags.a]",
            "[['i0', 'i1', 'i2'], 'i2', ['x', 'x', 'x']]",
        ),
        ("[element(three.x[*].id, 4), element(three.x, -1).id]", "['i1', 'i2']"),
        (
            r#"[keyed.x.b.id, lookup(keyed.x, "c", 0), keys(keyed.x), one.x[*].n]"#,
            "['i1', 0, ['a', 'b'], [0]]",
        ),
        (r#"[module.one, module.one["size"], length(module.one)]"#, "[{name: 'm0', size: 0}, 0, 2]"),
        ("{ for k, m in module.keyed : k => m.name }", "{a: 'm0', b: 'm1'}"),
        ("three.x[3]", "!Invalid index"),
        ("three.x[*].missing", "!Unknown attribute"),
        ("try(three.x[*].missing, 0)", "0"),
        ("module.two[*].missing", "!Unknown output"),
        ("three.x.id", "!Missing instance key"),
        ("keyed.x[*].id", "!Missing instance key"),
        (r#"keyed.x["c"]"#, "!Unknown key"),
        ("keys(three.x)", "!Invalid function argument"),
    ]);
}

#[test]
fn only_what_is_finally_read_is_requested() {
    check_with(
        |input| requests(input, false),
        &[
            ("three.x[count.index].id", "three.x[1]"),
            ("[length(three.x), length(three.x[*].id), keys(keyed.x), [for k, v in keyed.x : k]]", ""),
            ("element(three.x[*].id, count.index)", "three.x[1]"),
            ("three.x.*.id[2]", "three.x[2]"),
            ("three.x[*].id", "three.x[*].id"),
            ("three.x[*].tags.a", "three.x[*]"),
            ("values(keyed.x)[1].id", "keyed.x[b]"),
            ("lookup(keyed.x, each.key, null).id", "keyed.x[b]"),
            ("{ for k, v in keyed.x : k => { v = [v] } }.a.v[0].id", "keyed.x[a]"),
            ("module.one.name", "module.one.name"),
            ("[for m in module.two : m.name]", "module.two[0].name module.two[1].name"),
            ("three.x[local.u.number].id", "three.x[*]"),
            ("module.two[local.u.number].name", "module.two[*].name"),
            ("three.x[local.broken].id", ""),
        ],
    );
}

#[test]
fn a_loop_over_siblings_requests_only_those_that_are_picked() {
    let by_loop = "[for o in own.x : o.id][0]";
    let by_splat = "element([own.x[0], own.x[1]][*].id, 0)";
    check_with(|input| requests(input, false), &[(by_loop, "own.x[0]"), (by_splat, "own.x[0]")]);
    check(&[
        (by_loop, "'i0'"),
        ("[for o in own.x : o.tags.a]", "['x', 'x']"),
        ("[for o in own.x : o.missing][0]", "!Unknown attribute"),
        ("[for o in own.x : try(o.missing, 0)]", "[0, 0]"),
    ]);
}

#[test]
fn functions_that_only_move_siblings_request_those_that_are_picked() {
    let cases = [
        ("slice(own.x[*].id, 0, count.index)", "['i0']"),
        ("[for o in slice(own.x, 0, count.index) : o.id]", "['i0']"),
        ("slice(own.x, 0, count.index)[*].id", "['i0']"),
        (r#"concat(["a"], own.x[*].id)[count.index]"#, "'i0'"),
        ("reverse(own.x)[count.index].n", "0"),
        ("one(slice(own.x, 0, count.index)).n", "0"),
        ("merge({ a = own.x[1] }, { b = own.x[0] })[each.key].n", "0"),
        (r#"zipmap(["b", "a"], own.x[*].n)[each.key]"#, "0"),
        ("coalescelist([], own.x)[count.index - 1].n", "0"),
    ];
    check(&cases);
    check_with(|input| requests(input, false), &cases.map(|(input, _)| (input, "own.x[0]")));
    check(&[
        ("one(own.x)", "!Invalid function argument"),
        ("slice(own.x, 0, 3)", "!Invalid function argument"),
    ]);
    check_with(|input| requests(input, false), &[("concat([1], three.x[*].id)[0]", "three.x[*].id")]);
}

#[test]
fn an_unknown_choice_among_siblings_derives_from_all_and_requests_none() {
    for input in [
        "[for o in own.x : o.id][local.u.number]",
        "reverse(own.x)[local.any].id",
        "element(concat([1], own.x[*].id), local.u.number)",
        "lookup({ a = own.x[0], b = own.x[1] }, local.u.string, null)",
        "slice(own.x, 0, local.u.number)",
        "concat(own.x[*].id, local.u.list)",
    ] {
        let mut world = World::new();
        let value = world.run(input, false);
        assert_eq!((show(&value), world.requests), ("?".to_owned(), Vec::new()), "{input}");
        assert!(origins(&value).contains("own.x[0]") && origins(&value).contains("own.x[1]"), "{input}");
    }
    check_with(|input| requests(input, false), &[("concat(own.x, [one.x])[local.u.number]", "one.x")]);
}

#[test]
fn an_untaken_arm_requests_nothing_that_leads_back() {
    check_with(
        |input| requests(input, false),
        &[
            ("count.index == 1 ? one.x.id : own.x[1].id", "one.x"),
            ("count.index == 1 ? own.x[0].id : three.x[0].id", "own.x[0] three.x[0]"),
            ("count.index == 1 || own.x[1].n > 0", ""),
            ("[for i, o in own.x : i == count.index ? null : o.id]", "own.x[0]"),
            ("local.broken ? own.x[1].id : null", ""),
            ("[own.x[local.u.number].id, element(own.x[*].id, local.u.number)]", ""),
        ],
    );
}

#[test]
fn one_pass_collects_every_request_that_it_can() {
    check_with(
        |input| requests(input, false),
        &[
            (r#""${late.x[0].id}${late.x[1].id}""#, "late.x[0] late.x[1]"),
            ("three.x[late.x[0].n].id", "late.x[0]"),
            ("local.late[one.x.n]", "one.x"),
            ("local.late ? one.x.id : own.x[0].id", "one.x"),
            ("local.late && one.x.n > own.x[0].n", "one.x"),
            ("try(late.x[0].id, one.x.id)", "late.x[0]"),
            ("[for v in local.late : [three.x[v], one.x.id]]", "one.x"),
            ("[for v in late.x : one.x.id if v.n > 0]", "late.x[0] one.x late.x[1] one.x"),
        ],
    );
    check(&[
        ("true ? 1 : local.late", "pending"),
        ("false && local.late", "pending"),
        ("can([local.late, 1][1])", "pending"),
        ("[local.late, 1][1]", "1"),
    ]);
}

#[test]
fn provenance_is_precise_and_never_too_small() {
    let derives_from = |input: &str, is_repeated| {
        origins(&World::new().run(input, is_repeated)).into_iter().collect::<Vec<_>>().join(" ")
    };
    let cases = [
        ("[{ a = local.ids }][0].a[1]", "q"),
        ("[for id in local.ids : upper(id)][1]", "q"),
        ("three.x[one.x.n].id", "one.x three.x[0]"),
        ("[for x in three.x : x.id][1]", "keys(three.x) three.x[1]"),
        ("length(three.x)", "keys(three.x)"),
        ("element(three.x[*].id, 5)", "three.x[2]"),
        ("module.one.name", "module.one.name"),
        ("local.flag ? 1 : local.ids[0]", "flag p"),
        ("true || local.flag", "flag"),
        ("local.ids[local.u.number]", "p q"),
        ("own.x[local.u.number].id", "keys(own.x) own.x[0] own.x[1]"),
        ("{ (local.u.string) = local.ids[0] }", "p"),
        ("[for v in local.u.list : one.x.id]", "one.x"),
        ("[for v in local.ids : v if local.u.bool]", "p q"),
        ("max(one.x.n, local.u.list...)", "one.x"),
        ("try(local.ids[1], null)", "q"),
        ("try(one.x.missing, null)", "one.x"),
        ("try(three.x[9].id, null)", "keys(three.x)"),
        ("try([abs(one.x.n), count.index][1], null)", "one.x"),
        ("try([[for v in [one.x] : v.n], 1][count.index], null)", "one.x"),
        ("try(local.u.string, one.x.id)", "one.x"),
        ("can(one.x.tags.a)", "one.x"),
    ];
    check_with(|input| derives_from(input, false), &cases);
    check_with(|input| derives_from(input, true), &cases);
}

#[test]
fn what_is_the_same_for_all_instances_is_fetched_once() {
    check_with(
        |input| requests(input, true),
        &[
            (r#"join(",", three.x[*].id)"#, "#0"),
            ("[for x in three.x : x.id][count.index]", "#0"),
            (r#""${count.index}${upper(one.x.id)}${lower(local.ids[0])}""#, "#0 #1"),
            ("[for id in [count.index] : [id, [for x in three.x : x.n]]]", "#0"),
            ("values(keyed.x)[count.index].id", "#0 keyed.x[b]"),
            ("element(three.x[*].id, count.index)", "three.x[1]"),
            (r#"[upper("constant"), length(three.x), lookup(local.sizes, each.key, 0)]"#, ""),
            ("[one.x.id, timestamp()]", "one.x"),
            ("count.index == 1 ? null : upper(own.x[1].id)", ""),
            ("count.index == 1 ? upper(own.x[0].id) : null", "#0"),
        ],
    );
    check(&[
        ("[count.index, abs(one.x.id)]", "!Invalid function argument"),
        ("try(abs(one.x.id), count.index)", "1"),
        ("count.index == 1 ? 5 : abs(one.x.id)", "5"),
    ]);
}

#[test]
fn what_is_the_same_for_all_turns_is_computed_once() {
    let inner = "[for x in three.x : x.n][i]";
    let all = "three.x[0] three.x[1] three.x[2]";
    check_with(|input| requests(input, false), &[(&format!("[for i in [0, 1, 2] : {inner}]"), all)]);
    check(&[
        (&format!("[for i in [0, 1, 2] : {inner}]"), "[0, 1, 2]"),
        ("[for a in [1, 2] : [for b in [3, 4] : [for c in [5] : a * c][0] + b]]", "[[8, 9], [13, 14]]"),
        ("[for i in [0, 1] : i == 0 ? null : [for x in [0] : own.x[0].n][0]]", "[null, 0]"),
        ("[for i in [0, 1] : i == 0 ? null : [for x in [0] : {}.a][0]]", "!Unknown attribute"),
        (
            r#"[for n in [1, 2] : templatestring("$${[for i in [0] : [for j in [0] : n]]}", { n = n })]"#,
            "[[[1]], [[2]]]",
        ),
    ]);
}

#[test]
fn for_each_gets_its_elements_as_handles() {
    let mut world = World::new();
    let expr = world.compile("keyed.x", false);
    let instances = Evaluator::new(&mut world).evaluate_lazily(&expr);
    assert_eq!((show(&instances), world.requests.len()), ("{a: ?, b: ?}".to_owned(), 0));
    let second = Evaluator::new(&mut world).force(instances.elements().unwrap()[1].clone(), expr.span());
    assert_eq!(show(&second), "{id: 'i1', n: 1, tags: {a: 'x'}}");
    assert_eq!(world.requests, ["keyed.x[b]"]);
}
