use crate::Input::{JsonBody, JsonLiteral, JsonNative, JsonTemplate};
use crate::check;

#[test]
fn readings() {
    let text = r#"{"k": ["${a}", -1.5e3, null, true], "${b}": "$${c}"}"#;
    check(JsonTemplate(text), "{'k'=[(lone a) (Negate 1.5e3) #null #true] (lone b)='${c}'}");
    check(JsonLiteral(text), "{'k'=['${a}' (Negate 1.5e3) #null #true] '${b}'='$${c}'}");
    check(JsonNative(r#"{"p.x": ["list(any)"], "q": "a[\"k\"]"}"#), "{p.x=[list(any)] 'q'=a['k']}");
    check(JsonTemplate(r#"{"k": 1, "k": 2}"#), "!1:10 Key given twice");
}

#[test]
fn escapes_are_decoded_first() {
    check(JsonLiteral("\u{feff}\"\\ud83e\\udd80\\/\\b\\ud800!\""), "'🦀/\u{8}\u{fffd}!'");
    check(JsonTemplate(r#""\u0024{f(\"\\t\")}""#), "(lone f('\t'))");
}

#[test]
fn errors_land_inside_their_string() {
    check(JsonTemplate(r#"["é${a b}"]"#), "!1:8 Unclosed template sequence");
    check(JsonTemplate(r#"["\n\"${a b}"]"#), "!1:11 Unclosed template sequence");
    check(JsonTemplate(r#"["\u0041é${a b}"]"#), "!1:2 Unclosed template sequence");
}

#[test]
fn text_that_is_not_json() {
    check(JsonLiteral(""), "!1:1 Invalid JSON");
    check(JsonLiteral("[1,\n]"), "!1:3 Invalid JSON");
    check(JsonLiteral("{\"a\": 1\n\"b\": 2}"), "!2:1 Invalid JSON");
    check(JsonLiteral("[\n{\"a\": 1\n"), "!2:1 Invalid JSON");
    check(JsonLiteral("[01]"), "!1:3 Invalid JSON");
    check(JsonLiteral(r#""a\x""#), "!1:3 Invalid JSON");
    check(JsonLiteral("\"\t\""), "!1:2 Invalid JSON");
    check(JsonBody("7"), "!1:1 Expected a JSON object skipped<7>");
}

#[test]
fn blocks() {
    check(
        JsonBody(
            r#"{"//": 0, "resource": [{"t": {"a": {"//": 0, "x": 1, "lifecycle": null}, "b": [{}, {"lifecycle": {}}]}}]}"#,
        ),
        "resource t a{x=json<1>} resource t b{} resource t b{lifecycle{}}",
    );
    check(
        JsonBody(r#"[{"locals": {"a": 1}}, {"locals": {"b": {"//": 2}}}]"#),
        r#"locals{a=json<1>} locals{b=json<{"//": 2}>}"#,
    );
    check(JsonBody(r#"{"a": 1, "a": 2}"#), "a=json<1> !1:10 Argument set twice");
    check(JsonBody(r#"{"resource": {"t": {}}}"#), "!1:20 Block without a label");
    check(
        JsonBody(r#"{"resource": "t", "locals": [3]}"#),
        "!1:14 Expected a JSON object !1:30 Expected a JSON object",
    );
}
