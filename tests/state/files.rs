//! Reading state format 4.

use nigari::{State, StateErrorKind};
use serde_json::json;

use crate::support::{clean, codes, config, file, lines, plan, stored};

fn sample() -> String {
    let input = json!({"value": [0.1, "hunter2"], "type": ["tuple", ["number", "string"]]});
    let instance = json!({"index_key": "é", "attributes": {"id": "i", "input": input, "output": input},
        "private": "AQI=", "dependencies": ["module.m.aws_vpc.v"], "status": "tainted"});
    serde_json::to_string_pretty(&file(&[("terraform_data.a", instance)])).unwrap()
}

#[test]
fn a_refusal_says_what_is_the_matter_and_quotes_no_value() {
    let whole = sample();
    let twice = file(&[0, 1].map(|_| ("a_b.c", json!({"attributes": {}})))).to_string();
    for (text, kind, words) in [
        (" \n", StateErrorKind::Empty, "empty"),
        (
            r#"{"serial": 1, "meta": {}, "encrypted_data": "eA==", "encryption_version": "v0"}"#,
            StateErrorKind::Encrypted,
            "encrypted",
        ),
        (r#"{"version": 3, "modules": []}"#, StateErrorKind::Older, "older format 3"),
        (r#"{"version": 5, "resources": []}"#, StateErrorKind::Newer, "newer format 5"),
        (r#"{"format_version": "1.0", "values": {}}"#, StateErrorKind::Damaged, "show -json"),
        (r#"{"version": 4}"#, StateErrorKind::Damaged, "missing"),
        (r#"{"version": 4, "resources": "hunter2"}"#, StateErrorKind::Damaged, "line 1"),
        ("{}", StateErrorKind::Damaged, "version"),
        (&whole[..whole.len() / 2], StateErrorKind::Damaged, "cut short"),
        (&whole.replace("AQI=", "!"), StateErrorKind::Damaged, "Base64"),
        (&twice, StateErrorKind::Damaged, "a_b.c twice"),
    ] {
        let error = State::from_json(text.as_bytes()).unwrap_err();
        assert_eq!(error.kind(), kind, "{text}");
        assert!(error.to_string().contains(words) && !error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = sample();
    for text in [
        clean.clone(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("  ", "\t").replace('é', "e\\u0301"),
    ] {
        let object = State::from_json(text.as_bytes()).unwrap().objects().next().unwrap();
        assert_eq!(object.address().to_string(), "terraform_data.a[\"é\"]");
        assert_eq!((object.private(), object.is_tainted()), (&[1, 2][..], true));
        assert_eq!(object.dependencies().next().unwrap().to_string(), "module.m.aws_vpc.v");
        assert_eq!(object.provider(), "provider[\"terraform.io/builtin/terraform\"]");
    }
}

#[test]
fn a_number_keeps_every_digit() {
    let typed = json!({"value": "DIGITS", "type": "number"});
    let text = file(&[("terraform_data.a", json!({"attributes": {"id": "i", "triggers_replace": typed}}))])
        .to_string();
    let state =
        State::from_json(text.replace("\"DIGITS\"", "123456789012345678901234567890").as_bytes()).unwrap();
    let with = |digits| {
        lines(
            clean(
                config(&format!("resource \"td\" \"a\" {{ triggers_replace = {digits} }}"))
                    .state(state.clone()),
            )
            .changes(),
        )
    };
    assert_eq!(with("123456789012345678901234567890"), ["td.a no-op"]);
    let vast = State::from_json(text.replace("\"DIGITS\"", "1e99999").as_bytes()).unwrap();
    assert_eq!(codes(&plan(config("").state(vast))), ["unreadable_object"]);
    assert_eq!(with("123456789012345678901234567891"), ["td.a delete,create CannotUpdate"]);
}

#[test]
fn an_object_that_does_not_fit_fails_alone() {
    let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
    let state = stored(&[
        ("terraform_data.a", json!({"attributes": {"id": ["hunter2"]}})),
        ("terraform_data.b", json!({"attributes": {"id": "i", "unheard_of": deep}})),
    ]);
    let plan = plan(config("resource \"td\" \"a\" {}\nresource \"td\" \"b\" {}").state(state));
    assert_eq!(codes(&plan), ["unreadable_object"]);
    assert!(!plan.diagnostics()[0].detail().contains("hunter2"));
    assert_eq!(lines(plan.changes()), ["td.a update undecided", "td.b no-op"]);
}

#[test]
fn no_damage_makes_the_reader_or_a_plan_panic() {
    let (whole, mut random, mut read) =
        (sample().replace("  ", "").into_bytes(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        let (at, from) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
        bytes[at] = bytes[from];
        if let Ok(state) = State::from_json(&bytes) {
            read += 1;
            assert!(!codes(&plan(config("").state(state))).contains(&"internal_error"));
        }
    }
    assert!(read > 100, "{read}");
}
