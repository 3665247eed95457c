use std::collections::HashSet;
use std::sync::Arc;

use nigari_model::{HostFunction, Limit};
use nigari_values::{Marks, Provenance};

use crate::prelude::*;
use crate::testing::{call, check, check_in, environment, evaluate, evaluate_in};
use crate::{Place, call_host_function, lookup, names};

fn from(origin: &'static str, value: Value) -> Value {
    value.marked(&Marks::from(Provenance::of(origin)))
}

fn origins(value: &Value) -> Vec<&'static str> {
    let mut origins: Vec<&str> = value.deep_provenance().origins::<&str>().copied().collect();
    origins.sort_unstable();
    origins
}

#[test]
fn every_function_has_one_name_and_a_core_alias() {
    let all: HashSet<&str> = names().collect();
    assert_eq!(all.len(), names().count());
    // The language has 121. We lack `try` and `can`, and have `list` and `map` to say that they are gone.
    assert_eq!(all.iter().filter(|name| !name.contains("::")).count(), 121);
    assert_eq!(lookup("core::upper").map(Function::name), Some("upper"));
    assert!(lookup("core::provider::terraform::encode_expr").is_none());
}

#[test]
fn the_signature_decides_before_the_body() {
    check(&[
        ("upper(true)", r#""TRUE""#),
        ("upper(null)", "error"),
        ("upper([])", "error"),
        ("upper()", "error"),
        (r#"upper("a", "b")"#, "error"),
        ("upper(unknown.any)", "unknown.string"),
        ("upper(secret(unknown.string))", "secret(unknown.string)"),
        (r#"join("-", ["a", secret(1)])"#, r#"secret("a-1")"#),
        (r#"base64decode(secret("YQ=="))"#, r#"secret("a")"#),
        ("base64decode(secret(unknown.string))", "unknown.string"),
    ]);
    assert!(evaluate("upper(unknown.string)").unwrap().range().not_null);
    assert!(!evaluate("yamlencode(unknown.string)").unwrap().range().not_null);
}

#[test]
fn tracking_marks_outlast_the_language_marks() {
    let failed = from("a", Value::ERROR.flagged(Flags::SENSITIVE));
    let result = call("base64decode", &[failed]).unwrap();
    assert_eq!((result.marks().flags, origins(&result)), (Flags::ERROR, vec!["a"]));

    let list = Value::tuple(vec![from("b", Value::string("x"))]);
    assert_eq!(origins(&call("join", &[from("a", Value::string("")), list]).unwrap()), ["a", "b"]);
}

#[test]
fn a_stand_in_puts_off_every_error() {
    assert!(call("trim", &[Value::NULL, Value::STAND_IN]).unwrap().has(Flags::PENDING));
}

#[test]
fn only_what_is_certain_of_an_open_value_is_used() {
    let open = |source| evaluate(source).unwrap().flagged(Flags::OPEN);
    assert!(!call("jsonencode", &[open("{ a = 1 }")]).unwrap().is_known());
    assert!(!call("join", &[Value::string(""), open(r#"["b", "a"]"#)]).unwrap().is_known());
    for encode in ["jsonencode", "yamlencode"] {
        let is_known = |source| call(encode, &[Value::tuple(vec![open(source)])]).unwrap().is_known();
        assert_eq!([r#""1""#, "1", "true", r#""a""#].map(is_known), [false, false, false, true]);
    }
    let result = call("upper", &[open(r#""a""#)]).unwrap();
    assert_eq!((result.as_str(), result.marks().flags), (Some("A"), Flags::NONE));
}

#[test]
fn no_function_gives_exact_text_for_text_as_written() {
    let samples = [r#""1""#, r#""YQ==""#, r#""10.0.0.0/8""#, r#""2020-01-01T00:00:00Z""#, r#"["a", "b"]"#];
    for (name, sample) in crate::names().flat_map(|name| samples.map(|sample| (name, sample))) {
        let marked = evaluate(sample).unwrap().flagged(Flags::AS_WRITTEN);
        for count in 1..=3 {
            let Ok(result) = call(name, &vec![marked.clone(); count]) else { continue };
            let is_exact = |value: &Value| value.as_str().is_some() && !value.has(Flags::AS_WRITTEN);
            let parts = result.elements().unwrap_or_default().iter().map(|part| result.opened(part));
            assert!(!parts.chain([result.clone()]).any(|it| is_exact(&it)), "{name}({sample}) is {result}");
        }
    }
}

#[test]
fn an_error_names_its_argument() {
    let error = evaluate(r#"cidrhost("10.0.0.0/24", 300)"#).unwrap_err();
    assert_eq!(error.place(), Place::Argument(1));
    let detail = error.into_problem().detail;
    assert!(
        detail.starts_with(r#"The argument "hostnum" of cidrhost must"#) && detail.ends_with("300."),
        "{detail}"
    );
    assert_eq!(evaluate("upper()").unwrap_err().place(), Place::MissingArgument);
}

#[test]
fn no_error_shows_a_sensitive_argument() {
    for source in [
        r#"file(secret("hunter2"))"#,
        r#"fileexists(secret("d/hunter2"))"#,
        r#"cidrhost(secret("hunter2"), 1)"#,
        r#"substr("a", secret("hunter2"), 1)"#,
        r#"yamldecode(secret("*hunter2"))"#,
        r#"jsondecode(secret("{\"hunter2\": 1, \"hunter2\": true}"))"#,
        r#"templatestring("", secret({ "hunter2 " = 1 }))"#,
        r#"provider::terraform::decode_tfvars(secret("hunter2 = 1\nhunter2 = 2"))"#,
    ] {
        let problem = evaluate_in(&environment(&[("d/hunter2/a", b"")]), source).unwrap_err().into_problem();
        assert!(!problem.detail.contains("hunter2"), "{}", problem.detail);
    }
}

#[test]
fn limits_are_their_own_kind_of_error() {
    check(&[
        ("upper(1e100000)", "limit"),
        (r#"join("", [1e100000])"#, "limit"),
        ("jsonencode([1e100000])", "limit"),
        ("yamlencode([1e100000])", "limit"),
        (r#"yamldecode("1e100000: a")"#, "limit"),
        (r#"format("%d", 1e100000)"#, "limit"),
        (r#"format("%.999999999e", 1)"#, "limit"),
        (r#"format("%99999999999999999999999s", "")"#, "limit"),
        (r#"indent(1e15, "\n")"#, "limit"),
        (r#"replace(format("%99999s", ""), "", format("%99999s", ""))"#, "limit"),
        (r#"jsondecode(replace(format("%600s", ""), " ", "["))"#, "limit"),
        (r#"yamldecode(replace(format("%600s", ""), " ", "["))"#, "limit"),
        (r#"yamldecode(replace(format("%600s", ""), " ", "- "))"#, "limit"),
    ]);
    let mut small = environment(&[("long", &[b'a'; 101])]);
    small.limits.set(Limit::FileSize, 100);
    small.limits.set(Limit::ValueSize, 1000);
    let zipped = evaluate(r#"base64gzip(format("%2000s", ""))"#).unwrap();
    check_in(
        &small,
        &[
            (r#"filemd5("long")"#, "limit"),
            (&format!("base64gunzip({zipped})"), "limit"),
            (r#"regexall("", format("%100s", ""))"#, "limit"),
            (r#"fileset(".", "{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}")"#, "limit"),
        ],
    );
}

#[test]
fn a_host_function_sees_plain_known_arguments() {
    let function = HostFunction {
        parameters: vec![Type::String],
        result: Type::String,
        body: Some(Arc::new(|arguments| match arguments[0].as_str() {
            Some("1") if arguments[0].marks().is_empty() => Ok(Value::number(2)),
            other => Err(format!("refused {other:?}")),
        })),
    };
    let run = |source| {
        call_host_function(
            "f",
            &function,
            &mut [evaluate(source).unwrap()],
            &environment(&[]),
            |_| unreachable!(),
        )
    };
    let result = run("secret(1)").unwrap();
    assert_eq!((result.as_str(), result.marks().flags), (Some("2"), Flags::SENSITIVE));
    assert_eq!(run("unknown.any").unwrap(), Value::unknown(Type::String));
    assert!(run("7").unwrap_err().into_problem().detail.contains("refused"));
    assert!(!run("secret(7)").unwrap_err().into_problem().detail.contains("refused"));
}
