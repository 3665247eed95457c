//! What was written in a resource may be copied and built upon, but decides nothing.

use nigari_values::{Type, Value, convert};

use crate::world::{World, literal_value};
use crate::{check, check_with, outcome};

/// `local.r` is a resource with no schema, and `local.s` one with a schema. `local.dynamic` is an unknown of which
/// OpenTofu knows no more.
#[track_caller]
fn check_read_back(cases: &[(&str, &str)]) {
    let arguments = r#"{ name = "Web", size = "2", port = 80, on = true, cidr = "10.0.0.0/16", blank = "", key_wo = "k",
        none = null, zones = ["b", "a"], no_zones = [], tags = { Name = "x", Empty = "" }, rules = [{ to = "y" }] }"#;
    let open = literal_value(arguments).read_back_without_schema(&[]);
    let rule = Type::object([("to".into(), Type::String), ("note".into(), Type::String)]);
    let ty = Type::object([
        ("name".into(), Type::String),
        ("port".into(), Type::Number),
        ("none".into(), Type::String),
        ("zones".into(), Type::list(Type::String)),
        ("tags".into(), Type::map(Type::String)),
        ("rules".into(), Type::list(rule)),
    ]);
    let decoded = convert(&literal_value(&arguments.replace("to =", "note = null, to =")), &ty).unwrap();
    let locals = [("r", open), ("s", decoded.read_back_with_schema()), ("dynamic", Value::UNKNOWN)];
    let locals = locals.map(|(name, value)| (name.to_owned(), value));
    for is_repeated in [false, true] {
        let observe = |input: &str| {
            let mut world = World::of_locals(locals.to_vec());
            let value = world.run(input, is_repeated);
            outcome(&value, &world.problems)
        };
        check_with(observe, cases);
    }
}

#[test]
fn what_is_not_written_or_is_empty_reads_back_unknown() {
    check_read_back(&[
        ("[local.r.name, local.r.port, local.r.on]", "[written(open('Web')), open(80), open(true)]"),
        ("[local.r.id, local.r.none, local.r.blank, local.r.no_zones, local.r.key_wo]", "[?, ?, ?, ?, ?]"),
        (r#"[local.r.tags["Name"], local.r.tags.Empty, local.r.tags.Other]"#, "[written(open('x')), ?, ?]"),
        ("[local.r.zones[0], local.r.rules[0].to, local.r.zones[5]]", "[?, ?, ?]"),
        (
            "[[for k, v in local.r : k], keys(local.r), merge(local.r, {}), jsonencode(local.r)]",
            "[?, ?, ?, ? string]",
        ),
    ]);
    check(&[(r#"[open.x["other"], open.x[*].n, try(open.x.arn, "fallback")]"#, "[?, [open('1')], ?]")]);
}

#[test]
fn with_a_schema_types_are_exact_and_the_mark_stays() {
    check_read_back(&[
        ("[local.s.name, local.s.port, local.s.none]", "[written('Web'), 80, ? string]"),
        ("[local.s.zones[1], local.s.zones[2], local.s.tags.Other]", "[written('a'), ? string, ? string]"),
        ("local.s.rules[0]", "{note: ? string, to: written('y')}"),
        (r#"[local.s.name == "web", local.s.name == 1, jsonencode(local.s.port)]"#, "[? bool, false, '80']"),
        ("local.s.nmae", "!Unknown attribute"),
        ("local.s.rules[0].ot", "!Unknown attribute"),
    ]);
}

#[test]
fn text_that_is_built_carries_the_mark() {
    check_read_back(&[
        (r#"["a.${local.r.name}", "p${local.r.port}"]"#, "[written('a.Web'), 'p80']"),
        (r#"[lower(local.r.name), format("%s!", local.r.name)]"#, "[written('web'), written('Web!')]"),
        ("cidrsubnets(local.r.cidr, 8)", "list[written('10.0.0.0/24')]"),
        (
            r#"[join(",", ["a", local.r.name]), join(",", local.r.zones)]"#,
            "[written('a,Web'), reworked('b,a')]",
        ),
        ("jsonencode({ a = local.r.name })", r#"written('{"a":"Web"}')"#),
        (
            r#"[trimprefix(local.r.name, "W"), split("/", local.r.cidr)]"#,
            "[reworked('eb'), reworked(list['10.0.0.0', '16'])]",
        ),
        (r#""%{ for z in local.r.zones }${z}%{ endfor }""#, "reworked('ba')"),
        (r#"templatestring("$${a}!", { a = local.r.name })"#, "written('Web!')"),
        (r#"[coalesce(local.r.name, "x"), tostring(local.r.name)]"#, "[written('Web'), written('Web')]"),
        (r#"merge(local.r.tags, { a = "b" }).Name"#, "reworked(open('x'))"),
        ("local.s.rules[*].to", "reworked(list[written('y')])"),
        (r#"[substr("abc", local.r.size, 1), ["a", "b", "c"][local.r.size]]"#, "['c', 'c']"),
    ]);
}

#[test]
fn what_is_marked_decides_nothing() {
    let undecided = [
        r#"local.r.name == "Web""#,
        "local.r.name == local.r.name",
        r#"lower(local.r.name) != "web""#,
        r#"[local.r.name] == ["Web"]"#,
        r#"toset([local.r.name]) == toset(["Web"])"#,
        r#"local.s.zones == tolist(["b", "a"])"#,
        r#"replace(local.r.name, "web", "") != """#,
        r#"tonumber(substr(local.r.cidr, -2, 2)) > 8"#,
        r#"try(split("/", local.r.cidr)[1], null) == null"#,
        r#"startswith(local.r.name, "W")"#,
        r#"startswith("${local.r.name}-${local.r.id}", "W")"#,
        r#"contains(["Web"], local.r.name)"#,
        r#"contains(local.s.zones, "c")"#,
        r#"cidrcontains(local.r.cidr, "10.0.0.1")"#,
        r#"can(regex("^W", local.r.name))"#,
        "can(cidrhost(local.r.cidr, 0))",
        "can(cidrhost(local.r.name, 0))",
        "can({ Web = 1 }[local.r.name])",
        r#"md5(local.r.name) == """#,
        "length(local.r.name) == 3",
        "length(local.s.zones) == 2",
        r#"length(concat(local.r.zones, ["c"])) == 3"#,
        "length(flatten([local.s.zones])) == 2",
        "length([for z in local.r.zones : 1]) == 2",
        r#"length(toset([local.r.name, "web"])) == 2"#,
        r#"length(distinct([local.r.name, "web"])) == 2"#,
        "length({ (local.r.name) = 1 }) == 1",
        "length({ for z in [local.r.name] : z => 1 }) == 1",
        "length(keys(local.s.tags)) == 2",
        "lookup({ Web = 1 }, local.r.name, 2) == 1",
        "zipmap([local.r.name], [1]).Web == 1",
        "max(local.r.zones...) == 1",
    ];
    check_read_back(&undecided.map(|input| (input, "? bool")));
}

#[test]
fn what_holds_for_every_spelling_stays_known() {
    let certain = [
        r#"local.r.name != null && local.r.name != "" && "a${local.r.name}" != """#,
        "local.r.zones != null && local.r.zones != [] && local.r.tags != {}",
        "length(local.r.name) > 0 && length(local.r.zones) > 0",
        "local.r.on && local.r.port == 80 && local.r.size + 1 == 3 && sum([local.r.size]) == 2",
        "can(local.r.name) && can(tonumber(local.r.size))",
        r#"length([local.r.name, "a"]) == 2 && keys({ a = local.r.name })[0] == "a""#,
        r#"length(compact([local.r.name, ""])) == 1 && contains([local.r.name, "a"], "a")"#,
        r#"tolist(toset([{ a = "2", b = local.r.name }, { a = "1", b = "c" }]))[0].a == "1""#,
    ];
    check_read_back(&certain.map(|input| (input, "true")));
    check_read_back(&[(r#"format("%s %s", local.r.name)"#, "!Invalid function argument")]);
}

#[test]
fn compressed_text_decides_nothing_but_its_content_is_exact() {
    check_read_back(&[
        (
            r#"[md5(base64gzip("a")), length(base64gzip("a")), base64gzip("a") == "b"]"#,
            "[? string, ? number, ? bool]",
        ),
        (r#"base64gunzip(tostring([base64gzip("a")][0]))"#, "'a'"),
        ("base64gunzip(base64gzip(local.r.name))", "reworked('Web')"),
    ]);
}

#[test]
fn a_conversion_that_waits_for_a_providers_type_is_unknown() {
    check_read_back(&[
        ("true ? { on = true, n = 3, id = local.r.id } : {}", "?"),
        ("tomap({ on = true, n = 3, id = try(local.r.id, null) })", "? map(any)"),
        ("tomap({ on = true, n = local.r.port })", "? map(any)"),
        (r#"tolist([["a"], local.r.ids])"#, "? list(any)"),
        ("[can(tolist([true, 3, local.r.id])), try(toset([true, 3, local.r.id]), 1)]", "[? bool, ?]"),
        ("[coalesce(true, 3, local.r.id), setunion([true, local.r.id], [3])]", "[open(true), ?]"),
        ("[element(local.r.zones, 0), can(concat(local.r.tags, []))]", "[?, ? bool]"),
        (r#"lookup(tomap({ a = 1, b = local.r.id }), "c", "x")"#, "'x'"),
    ]);
}

#[test]
fn a_type_that_waits_for_a_providers_decides_nothing() {
    check_read_back(&[
        (r#"[(true ? 1 : local.r.id) == "1", (true ? 1 : local.r.id) + 1]"#, "[? bool, 2]"),
        ("(false ? local.r.size : 5) == 5", "? bool"),
        ("[(true ? 1 : local.r.id) == 1, (true ? [] : local.r.ids) == []]", "[? bool, ? bool]"),
        (r#"[(true ? 1 : local.r.id) >= 1, length(true ? ["a"] : local.r.ids)]"#, "[true, 1]"),
        (r#"(true ? ["a"] : local.r.ids) != []"#, "true"),
        ("tolist([{ n = 1, id = local.r.id }, { n = null, id = null }])[0].n == 1", "true"),
        ("true ? { n = 3, id = local.r.id } : {}", "map{id: ?, n: open(3)}"),
        ("true ? { n = 3, id = local.r.id } : { n = 4, id = null }", "{id: ?, n: 3}"),
        ("[tolist([1, local.r.id]), coalesce(1, local.r.id)]", "[list[open(1), ?], open(1)]"),
        (r#"[tolist([1, "a", local.r.id]), true ? "1" : local.r.id]"#, "[list['1', 'a', ? string], '1']"),
        (r#"[local.r.id ? local.r.port : 1, local.r.id ? local.r.size : "x"]"#, "[?, ? string]"),
    ]);
}

#[test]
fn a_conversion_that_no_type_could_save_is_an_error() {
    check_read_back(&[
        (r#"true ? [local.r.id] : "a""#, "!Mismatched results"),
        ("true ? { a = true, id = local.r.id } : { a = 3, id = null }", "!Mismatched results"),
        (r#"tolist([local.r.id, "a", ["b"]])"#, "!Invalid function argument"),
        ("tomap({ on = true, n = 3, id = local.dynamic })", "!Invalid function argument"),
    ]);
}
