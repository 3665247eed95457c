//! The language with no module around it.

use std::time::UNIX_EPOCH;

use nigari::language::{Body, Expression, Scope, Use, function_names, is_incomplete};
use nigari::{Evaluated, MemoryFiles, Nesting, Phase, Schema, Type, Value};

use crate::support::{only, texts};

fn evaluate(scope: &Scope, text: &str) -> Evaluated<Value> {
    scope.evaluate(&Expression::parse("test", text).unwrap())
}

fn json(evaluated: Evaluated<Value>) -> String {
    assert_eq!(evaluated.diagnostics, []);
    serde_json::to_string(&evaluated.value).unwrap()
}

fn written(uses: Vec<Use>) -> Vec<String> {
    texts(uses.iter().map(Use::text))
}

#[test]
fn an_expression_reads_the_hosts_names_and_functions() {
    let scope = Scope::new()
        .value(
            "var",
            Value::object([("names", Value::tuple(["a", "b"])), ("later", Value::unknown(Type::STRING))]),
        )
        .function("acme::slug", [Type::STRING], Type::STRING, |it| {
            Ok(format!("x-{}", it[0].as_str().unwrap()).into())
        });
    assert_eq!(
        json(evaluate(&scope, "[for name in var.names : acme::slug(upper(name))]")),
        r#"["x-A","x-B"]"#
    );
    assert_eq!(json(evaluate(&scope, "<<E\n${var.names[0]}\nE")), r#""a\n""#);
    assert_eq!(json(evaluate(&scope, "provider::terraform::encode_expr([1])")), r#""[1]""#);
    assert_eq!(evaluate(&scope, "length(var.later)").value, Value::unknown(Type::NUMBER));
    let from_json = Expression::parse_json("test", r#"{"first": "${var.names[0]}"}"#).unwrap();
    assert_eq!(json(scope.evaluate(&from_json)), r#"{"first":"a"}"#);
}

#[test]
fn a_mistake_has_a_place_is_reported_once_and_shows_no_secret() {
    assert_eq!(Expression::parse("rule", "1 +\n*").unwrap_err().location().unwrap().to_string(), "rule:2:1");
    assert_eq!(Body::parse("file", "a = 1\nb = )").unwrap_err().location().unwrap().line(), 2);
    let scope = Scope::new().value("secret", Value::from("hunter2").sensitive());
    for (text, place) in
        [("[for n in [1, 2] : absent]", "absent"), ("provider::aws::f()", "provider::aws::f")]
    {
        assert_eq!(only(&evaluate(&scope, text).diagnostics).location().unwrap().text(), place);
    }
    let failed = evaluate(&scope, "tonumber(secret)");
    let error = only(&failed.diagnostics);
    assert!(!format!("{error} {:?} {scope:?}", error.values().collect::<Vec<_>>()).contains("hunter2"));
}

#[test]
fn there_are_no_files_and_no_clock_unless_the_host_gives_them() {
    assert_eq!(json(evaluate(&Scope::new(), r#"fileexists("Cargo.toml")"#)), "false");
    assert!(only(&evaluate(&Scope::new().phase(Phase::Apply), "timestamp()").diagnostics).is_error());
    let files = MemoryFiles::new().with("templates/hello", "Hello, ${name}");
    let scope = Scope::new().files(files, "templates").phase(Phase::Apply).clock(UNIX_EPOCH);
    assert_eq!(json(evaluate(&scope, r#"templatefile("hello", { name = "you" })"#)), r#""Hello, you""#);
    assert_eq!(json(evaluate(&scope, "timestamp()")), r#""1970-01-01T00:00:00Z""#);
}

const JOB: &str = r#"
    name = lower(job.name)
    step { retries = "1" }
    dynamic "step" {
      for_each = job.retries[*]
      content { retries = max(step.value, limits["least"]) }
    }"#;

const JOB_IN_JSON: &str = r#"{
    "name": "${lower(job.name)}",
    "step": { "retries": "1" },
    "dynamic": { "step": {
      "for_each": "${job.retries[*]}",
      "content": { "retries": "${max(step.value, limits[\"least\"])}" }
    } }
}"#;

#[test]
fn a_body_is_decoded_by_a_schema_with_its_dynamic_blocks_in_either_syntax() {
    let step = Schema::new().required("retries", Type::NUMBER);
    let schema = Schema::new().required("name", Type::STRING).sensitive("name", Type::STRING);
    let schema = schema.optional("owner", Type::STRING).block("step", Nesting::List, step);
    let job = Value::object([("name", "Build".into()), ("retries", Value::tuple([0, 5]))]);
    let scope = Scope::new().value("job", job).value("limits", Value::object([("least", 2)]));
    for body in [Body::parse("job", JOB).unwrap(), Body::parse_json("job", JOB_IN_JSON).unwrap()] {
        assert_eq!(written(body.references()), ["job.name", "job.retries", r#"limits["least"]"#]);
        assert_eq!(written(body.function_calls()), ["lower", "max"]);
        let decoded = scope.decode(&body, &schema);
        assert!(decoded.value.get("name").unwrap().is_sensitive());
        assert_eq!(
            json(decoded),
            r#"{"name":"build","owner":null,"step":[{"retries":1},{"retries":2},{"retries":5}]}"#
        );
    }
    let wrong = scope.decode(&Body::parse("job", "\nnmae = 1").unwrap(), &schema);
    assert_eq!(texts(wrong.diagnostics.iter().map(|it| it.location().unwrap())), ["job:1:1", "job:2:1"]);
}

#[test]
fn plain_attributes_admit_no_block() {
    let attributes = |text| Scope::new().attributes(&Body::parse("test", text).unwrap());
    assert_eq!(json(attributes("b = 1 + 1\na = []")), r#"{"a":[],"b":2}"#);
    assert_eq!(only(&attributes("a = 1\nb {}").diagnostics).location().unwrap().line(), 2);
}

#[test]
fn an_expression_lists_its_references_and_calls_in_order() {
    let expression =
        Expression::parse("test", "[for s in a.b[0].c : f(s.id, d[e].x, try(g::h(), 1))]").unwrap();
    assert_eq!(written(expression.references()), ["a.b[0].c", "d", "e"]);
    assert_eq!(written(expression.function_calls()), ["f", "try", "g::h"]);
    assert_eq!(expression.references()[0].location().text(), "a.b[0].c");
}

#[test]
fn a_type_constraint_is_read_out_of_a_block_and_fills_in_its_defaults() {
    let native = r#"input "disks" { type = list(object({ size = optional(number, 8) })) }"#;
    let in_json = r#"{"input": {"disks": {"type": "list(object({ size = optional(number, 8) }))"}}}"#;
    for body in [Body::parse("test", native).unwrap(), Body::parse_json("test", in_json).unwrap()] {
        let block = &body.blocks("input", 1).unwrap()[0];
        let (name, expression) = block.body().arguments().next().unwrap();
        assert_eq!((block.labels()[0].as_str(), name, block.location().line()), ("disks", "type", 1));
        let constraint = expression.type_constraint().unwrap();
        assert_eq!(constraint.ty().element().unwrap().attribute("size"), Some(Type::NUMBER));
        let disks = constraint.convert(&serde_json::from_str(r#"[{}, {"size": "2"}]"#).unwrap()).unwrap();
        assert_eq!(serde_json::to_string(&disks).unwrap(), r#"[{"size":8},{"size":2}]"#);
        assert!(constraint.convert(&true.into()).is_err());
        assert!(body.blocks("input", 3).is_err() && body.blocks("output", 1).unwrap().is_empty());
    }
    let wrong = Expression::parse("test", "list(text)").unwrap().type_constraint().unwrap_err();
    assert_eq!(wrong.location().unwrap().text(), "text");
}

#[test]
fn every_function_that_is_named_can_be_called() {
    assert!(["can", "cidrhost", "upper"].iter().all(|name| function_names().any(|it| it == *name)));
    for name in function_names() {
        let diagnostics = evaluate(&Scope::new(), &format!("{name}()")).diagnostics;
        assert!(diagnostics.iter().all(|it| it.summary() != "Unknown function"), "{name}");
    }
}

#[test]
fn only_what_more_lines_could_close_is_incomplete() {
    for text in ["[1,", "f({", "<<E", "<<E\ntext", "/* note"] {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["", "[1]", "<<E\ntext\nE", "1 +", "\"open", "1)", "1 # ("] {
        assert!(!is_incomplete(text), "{text}");
    }
}

/// What goes before and after `x` for each level of nesting.
const SHAPES: [(&str, &str); 12] = [
    ("(", ")"),
    ("[", "]"),
    ("{a=", "}"),
    ("try(", ")"),
    ("coalesce(", ")"),
    ("\"a${", "}\""),
    ("<<X\n${", "}\nX\n"),
    ("[for a in [1]:", "]"),
    ("\"%{for a in [1]}${", "}%{endfor}\""),
    ("true?", ":1"),
    ("-", ""),
    ("", "+1"),
];

fn nest((before, after): (&str, &str), levels: usize, inside: &str) -> String {
    format!("{}{inside}{}", before.repeat(levels), after.repeat(levels))
}

/// The deepest nest of a shape that is accepted.
fn deepest(shape: (&str, &str), inside: &str) -> String {
    let nests = (1..=48).rev().map(|levels| nest(shape, levels, inside));
    nests.into_iter().find(|text| Expression::parse("test", text).is_ok()).unwrap()
}

#[test]
fn no_nesting_overflows_a_stack_of_two_mebibytes() {
    let test = || {
        assert_eq!(json(evaluate(&Scope::new(), &nest(SHAPES[0], 48, "1"))), "1");
        for shape in SHAPES {
            let refused = Expression::parse("test", &nest(shape, 100_000, "1")).unwrap_err();
            assert_eq!(refused.summary(), "Nesting limit exceeded");
            assert_eq!(evaluate(&Scope::new(), &deepest(shape, "1")).diagnostics, [], "{shape:?}");

            // The deepest expression renders a template that renders itself, or that is as deep.
            let render = "templatestring(t.text, {t = t})";
            for text in [
                format!("${{{render}}}"),
                format!("${{{}}}", nest(shape, 22, render)),
                format!("${{{}}}", nest(shape, 45, render)),
            ] {
                let scope = Scope::new().value("t", Value::object([("text", text)]));
                let diagnostics = evaluate(&scope, &deepest(shape, render)).diagnostics;
                assert!(only(&diagnostics).to_string().contains("nesting depth limit"), "{diagnostics:?}");
            }
        }
        for (function, shape) in
            [("jsondecode", ("[", "]")), ("yamldecode", ("[", "]")), ("regexall", ("(", ")"))]
        {
            for levels in [47, 200, 999, 100_000] {
                let scope = Scope::new().value("text", nest(shape, levels, "1"));
                let call = format!("{function}(text{})", if function == "regexall" { ", \"1\"" } else { "" });
                let evaluated = evaluate(&scope, &deepest(SHAPES[3], &format!("length({call})")));
                assert!(levels != 47 || evaluated.diagnostics.is_empty(), "{evaluated:?}");
                assert!(levels != 100_000 || !evaluated.diagnostics.is_empty(), "{function}");
            }
        }

        let schema = |levels| {
            (0..levels).fold(Schema::new(), |inner, _| Schema::new().block("b", Nesting::List, inner))
        };
        let blocks = |levels| Body::parse("test", &nest(("b {\n", "}\n"), levels, ""));
        // Each block gives a list and an object.
        assert_eq!(Scope::new().decode(&blocks(23).unwrap(), &schema(23)).diagnostics, []);
        let too_deep = Scope::new().decode(&blocks(48).unwrap(), &schema(48));
        assert_eq!(only(&too_deep.diagnostics).summary(), "Nesting depth limit exceeded");
        assert!(blocks(49).is_err() && Body::parse_json("test", &"{\"a\":".repeat(100_000)).is_err());
        let template = serde_json::to_string(&format!("${{{}}}", nest(SHAPES[3], 47, "1"))).unwrap();
        let body = Body::parse_json("test", &nest(("{\"b\":", "}"), 47, &template)).unwrap();
        assert_eq!((Scope::new().attributes(&body).diagnostics, body.function_calls().len()), (vec![], 47));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}
