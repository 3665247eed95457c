//! Bodies, with a schema and without.

use std::sync::Arc;

use nigari_expressions::{Body, Compiler, Evaluator};
use nigari_hcl_parser::{parse_body, parse_json_body};
use nigari_model::{AttributeSchema, BlockSchema, Config, Decoding, FileId, Limits, Nesting, Schema, Span};
use nigari_values::{PathStep, Type};

use crate::world::World;
use crate::{check_with, origins, outcome, show};

/// Layers are parted by `---`. In native syntax `;` stands for a line break.
fn compile(world: &mut World, input: &str) -> Body {
    let parse = |layer: &str| {
        let parsed = match layer.starts_with('{') {
            true => parse_json_body(layer, 64),
            false => parse_body(&layer.replace(';', "\n"), 64),
        };
        assert_eq!(parsed.errors, [], "{layer}");
        parsed.body
    };
    let bodies: Vec<_> = input.split(" --- ").map(parse).collect();
    let layers: Vec<_> = bodies.iter().map(|body| (body, FileId::default())).collect();
    Compiler::new(world, &Limits::default()).body(&layers)
}

fn decode(world: &mut World, input: &str, schema: Option<&Schema>) -> Config {
    let body = compile(world, input);
    let mut evaluator = Evaluator::new(world);
    let config = evaluator.decode(&body, Decoding { schema, wants_places: true }, Span::default());
    schema.inspect(|schema| evaluator.check_ephemeral(&body, &config.value, schema, Span::default()));
    config
}

#[track_caller]
fn check_bodies(schema: Option<&Schema>, cases: &[(&str, &str)]) {
    let observe = |input: &str| {
        let mut world = World::new();
        let config = decode(&mut world, input, schema);
        outcome(&config.value, &world.problems)
    };
    check_with(observe, cases);
}

fn optional(ty: Type) -> AttributeSchema {
    let mut attribute = AttributeSchema::new(ty);
    attribute.optional = true;
    attribute
}

fn schema_of<const N: usize>(attributes: [(&str, AttributeSchema); N]) -> Schema {
    let mut schema = Schema::default();
    schema.attributes = attributes.map(|(name, attribute)| (name.into(), attribute)).into();
    schema
}

/// One kind of block, `b`, with one argument, `n`.
fn blocks(nesting: Nesting, ty: Type, (min_items, max_items): (usize, usize)) -> Schema {
    let mut schema = Schema::default();
    let body = Arc::new(schema_of([("n", optional(ty))]));
    schema.blocks.insert("b".into(), BlockSchema { nesting, body, min_items, max_items });
    schema
}

fn dynamic(for_each: &str, content: &str) -> String {
    format!(r#"dynamic "b" {{; for_each = {for_each}; content {{; {content}; }}; }}"#)
}

#[test]
fn without_a_schema_a_body_is_as_written() {
    let nested = dynamic("{ k = [1, 2] }", &dynamic("b.value", "n = b.value"));
    check_bodies(
        None,
        &[
            (
                &format!("a = 1; b {{ n = 0 }}; {}; b {{}}", dynamic("[5]", "n = b.value")),
                "{a: 1, b: [{n: 0}, {n: 5}, {}]}",
            ),
            (&nested, "{b: [{b: [{n: 1}, {n: 2}]}]}"),
            (r#"b "x" "y" { n = 1 }; b "x" "z" {}"#, "{b: {x: {y: {n: 1}, z: {}}}}"),
            (
                r#"dynamic "b" {; for_each = ["k"]; iterator = i; labels = [i.value]; content {}; }"#,
                "{b: {k: {}}}",
            ),
            (&dynamic("[]", "n = {}.a"), "{}"),
            (&dynamic("local.u.list", "n = b.value.x"), "{b: ?}"),
            (&dynamic("local.u.list", "n = {}.a"), "{b: ?} ~Unknown attribute"),
            (&dynamic("local.u.list", &dynamic("{}.a", "n = 1")), "{b: ?} ~Unknown attribute"),
            (&dynamic("local.u.list", "c = 1; c {}"), "!Both an argument and a block"),
            (&dynamic("local.u.bool ? [1] : [2]", "n = {}.a"), "!Unknown attribute"),
            (&dynamic("local.u.list", "n = tostring(1e99999999)"), "!Number digits limit exceeded"),
            (&dynamic("keyed.x", "n = b.value.n"), "{b: [{n: 0}, {n: 1}]}"),
            (&dynamic("open.x.two", "n = b.value"), "{b: ?}"),
            (&dynamic("local.late", "n = 1"), "{b: pending}"),
            (&dynamic("null", "n = 1"), "!Not a collection"),
            (r#"b "x" {}; b "x" {}"#, "!Repeated block"),
            (r#"b "x" {}; b {}"#, "!Wrong number of labels"),
            ("b = 1; b {}", "!Both an argument and a block"),
            (r#"dynamic "b" { for_each = [] }"#, "!Invalid dynamic block"),
            ("b { c = local.token }", "{b: [{c: ephemeral('hunter2')}]}"),
        ],
    );
}

#[test]
fn a_later_layer_replaces_what_it_names_and_that_is_never_resolved() {
    let replaced =
        format!("a = undeclared; c = 1; b {{ n = 1 }} --- a = 2; {}", dynamic("[3]", "n = b.value"));
    check_bodies(None, &[(&replaced, "{a: 2, b: [{n: 3}], c: 1}")]);
}

#[test]
fn arguments_follow_their_schema() {
    let [mut name, mut id, mut key] = [(); 3].map(|()| AttributeSchema::new(Type::String));
    (name.required, id.computed, key.optional, key.write_only) = (true, true, true, true);
    let mut nested = AttributeSchema::nested(
        Nesting::Single,
        Arc::new(schema_of([("key", key), ("n", optional(Type::Number))])),
    );
    nested.optional = true;
    let absent = "id: null string, name: 'x'";
    check_bodies(
        Some(&schema_of([("name", name), ("id", id), ("nested", nested)])),
        &[
            (
                r#"name = "x"; nested = { n = "1" }"#,
                &format!("{{{absent}, nested: {{key: null string, n: 1}}}}"),
            ),
            (
                r#"name = "x"; id = null; nested = { key = local.token }"#,
                &format!("{{{absent}, nested: {{key: ephemeral('hunter2'), n: null number}}}}"),
            ),
            (
                r#"name = "x"; id = local.u.list[0]"#,
                "{id: ? string, name: 'x', nested: null object({ key = string, n = number })}",
            ),
            ("name = local.token", "!Ephemeral value not allowed"),
            ("nmae = 1", "!Missing required argument !Unknown argument"),
            ("name = []; id = 1", "!Read-only attribute !Wrong type of argument"),
            ("name = {}.a; nested {}", "!Unknown attribute !Unknown kind of block"),
        ],
    );
}

#[test]
fn blocks_are_gathered_by_their_nesting() {
    let two = r#"b { n = "2" }; b { n = 1 }"#;
    let number = |nesting, bounds| blocks(nesting, Type::Number, bounds);
    let unknown = dynamic("local.u.list", "n = {}.a");
    check_bodies(
        Some(&number(Nesting::List, (1, 2))),
        &[
            (two, "{b: list[{n: 2}, {n: 1}]}"),
            ("", "!Too few b blocks"),
            (&dynamic("[1, 2, 3]", "n = 1"), "!Too many b blocks"),
            (&unknown, "{b: ? list(object({ n = number }))} ~Unknown attribute"),
            (&dynamic("local.u.list", "other = 1"), "!Unknown argument"),
            (&dynamic("sensitive([1])", "n = 2"), "{b: list[{n: sensitive(2)}]}"),
            ("b = [{ n = 1 }]", "!Too few b blocks !Unknown argument"),
        ],
    );
    check_bodies(
        Some(&number(Nesting::Set, (0, 0))),
        &[("b {}; b {}", "{b: set[{n: null number}]}"), ("", "{b: set[]}")],
    );
    check_bodies(Some(&blocks(Nesting::List, Type::Dynamic, (0, 0))), &[(two, "{b: [{n: '2'}, {n: 1}]}")]);
    check_bodies(Some(&number(Nesting::Group, (0, 0))), &[("", "{b: {n: null number}}")]);
    check_bodies(
        Some(&number(Nesting::Single, (0, 0))),
        &[
            ("", "{b: null object({ n = number })}"),
            (two, "!Too many b blocks"),
            (&unknown, "{b: {n: ? number}} ~Unknown attribute"),
        ],
    );
    check_bodies(
        Some(&number(Nesting::Map, (0, 0))),
        &[
            (r#"b "k" { n = 1 }"#, "{b: map{k: {n: 1}}}"),
            (r#"{"b": {"k": {"n": 1}}}"#, "{b: map{k: {n: 1}}}"),
            ("b { n = 1 }", "!Wrong number of labels"),
        ],
    );
}

#[test]
fn a_list_of_objects_can_be_written_as_blocks() {
    let rule = Type::object([("m".into(), Type::Bool), ("n".into(), Type::Number)]);
    check_bodies(
        Some(&schema_of([("b", optional(Type::list(rule)))])),
        &[
            (&dynamic("[7]", "n = b.value"), "{b: list[{m: null bool, n: 7}]}"),
            (&dynamic("[]", "n = 1"), "{b: null list(object({ m = bool, n = number }))}"),
            ("b = []", "{b: list[]}"),
            ("b = []; b {}", "!Unknown argument"),
        ],
    );
}

#[test]
fn json_is_blocks_only_where_a_schema_or_a_dynamic_block_says_so() {
    let commented = r#"{"b": {"//": "${not.a.reference}", "n": "${count.index}"}}"#;
    let mixed = r#"{"b": {"n": 1}, "dynamic": {"b": {"for_each": [2], "iterator": "i", "content": {"n": "${i.value}"}}}}"#;
    check_bodies(
        Some(&blocks(Nesting::List, Type::Number, (0, 0))),
        &[
            (commented, "{b: list[{n: 1}]}"),
            (mixed, "{b: list[{n: 1}, {n: 2}]}"),
            (r#"{"b": [{"n": 1}], "b": {"n": 2}}"#, "{b: list[{n: 1}, {n: 2}]}"),
            (r#"{"b": null}"#, "{b: list[]}"),
            (r#"{"b": {"n": "${undeclared}"}}"#, "!Undeclared"),
            (r#"{"b": {"n": 1, "n": 2}}"#, "!Argument given twice"),
        ],
    );
    check_bodies(
        None,
        &[
            (commented, "{b: {//: ?, n: 1}}"),
            (
                r#"{"a": {"//": "kept", "dynamic": "too", "${each.key}": 1}}"#,
                "{a: {//: 'kept', b: 1, dynamic: 'too'}}",
            ),
            (&format!(r#"{{"a": [{mixed}]}}"#), "{a: [{b: [{n: 1}, {n: 2}]}]}"),
            (r#"{"a": {"k": 1, "k": 2}}"#, "!Key given twice"),
        ],
    );
}

#[test]
fn what_decides_that_there_are_no_blocks_is_still_a_dependency() {
    let input = dynamic("local.flag ? [] : [1]", "n = 1");
    for schema in [None, Some(&blocks(Nesting::List, Type::Number, (0, 0)))] {
        assert_eq!(Vec::from_iter(origins(&decode(&mut World::new(), &input, schema).value)), ["flag"]);
    }
}

#[test]
fn places_lead_from_a_path_to_its_argument() {
    let input = "b { n = 10 }; b { n = 20 }";
    let config = decode(&mut World::new(), input, None);
    let span = config.places.find(&["b".into(), PathStep::Index(1), "n".into(), "deeper".into()]).unwrap();
    assert_eq!(
        (&input[span.start as usize..span.end as usize], &*config.block_names),
        ("20", &["b".into()][..])
    );
}

#[test]
fn plain_attributes_allow_no_blocks() {
    let mut world = World::new();
    let body = compile(&mut world, "a = one.x.id; b {}");
    let value = Evaluator::new(&mut world).attributes(&body);
    assert_eq!(
        (show(&value), outcome(&value, &world.problems)),
        ("{a: 'i0'}".into(), "!Unexpected block".into())
    );
}
