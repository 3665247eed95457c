//! `aws_iam_policy_document` without its provider. Each expected text is what version 6.46 gave.

use nigari::{Limit, Outcome, Plan, Value};

use crate::support::{Recorder, clean_plan, only, plan, root};

fn policy(body: &str) -> String {
    format!(
        "resource \"aws_s3_bucket\" \"b\" {{ bucket = \"logs\" }}\n\
         data \"aws_iam_policy_document\" \"d\" {{\n{body}\n}}\n\
         output \"d\" {{ value = data.aws_iam_policy_document.d }}\n"
    )
}

fn statement(body: &str) -> String {
    format!("statement {{\n{body}\n}}\n")
}

fn principals(kind: &str, identifiers: &str) -> String {
    format!("principals {{\ntype = \"{kind}\"\nidentifiers = {identifiers}\n}}\n")
}

fn condition(variable: &str, values: &str) -> String {
    format!("condition {{\ntest = \"T\"\nvariable = \"{variable}\"\nvalues = {values}\n}}\n")
}

fn given(argument: &str, statements: &str) -> String {
    let text = Value::from(format!("{{\"Statement\":[{statements}]}}"));
    format!("{argument}_policy_documents = [{text}]\n")
}

fn attribute(plan: &Plan, name: &str) -> Value {
    plan.outputs()["d"].get(name).unwrap()
}

fn document(plan: &Plan) -> String {
    plan.resources()[0].document().unwrap().to_string()
}

#[tokio::test]
async fn a_policy_has_the_providers_bytes() {
    let plan = clean_plan(root(&policy(&statement("")))).await;
    let indented = "{\n  \"Version\": \"2012-10-17\",\n  \"Statement\": [\n    {\n      \"Effect\": \"Allow\"\n    }\n  ]\n}";
    assert_eq!(attribute(&plan, "json").as_str(), Some(indented));
    assert_eq!(attribute(&plan, "id").as_str(), Some("4084240444"));
    assert!(!attribute(&plan, "json").is_open());
    assert_eq!(plan.resources()[0].outcome(), Outcome::Resolved);
}

#[tokio::test]
async fn statements_are_spelt_and_merged_as_the_provider_does() {
    let own = |body: &str, json: &str| (statement(body), format!(r#"{{"Effect":"Allow",{json}}}"#));
    let source = |written: &str, json: &str| (given("source", written), json.to_owned());
    for (body, statements) in [
        own(r#"actions = ["", "a", "a"]"#, r#""Action":["a",""]"#),
        own(r#"actions = ["&{a}<\u2028"]"#, r#""Action":"\u0026{a}\u003c\u2028""#),
        own(r#"not_resources = ["&{a}", "%", "$${a}"]"#, r#""NotResource":["${a}","%","${a}"]"#),
        own(&principals("AWS", "[]"), r#""Principal":{"AWS":[]}"#),
        own(&(principals("AWS", "[]") + &principals("AWS", r#"["a"]"#)), r#""Principal":{"AWS":["a"]}"#),
        own(&principals("*", r#"["*"]"#).repeat(2), r#""Principal":"*""#),
        own(&principals("*", r#"["*", "a"]"#), r#""Principal":{"*":["a","*"]}"#),
        own(&principals("AWS", r#"["&{a}", "%"]"#), r#""Principal":{"AWS":["%","${a}"]}"#),
        own(&condition("v", "[]"), r#""Condition":{"T":{"v":[]}}"#),
        own(&condition("v", "[1, true, 1]"), r#""Condition":{"T":{"v":["1","true","1"]}}"#),
        source(
            r#"{"sid":"a","EFFECT":"x","action":"b","Actions":"c"}"#,
            r#"{"Sid":"a","Effect":"x","Action":"b"}"#,
        ),
        source(r#"{"Action":["b","a","b"],"Resource":[]}"#, r#"{"Action":["b","a","b"],"Resource":[]}"#),
        source(
            r#"{"Principal":{"AWS":["a","c"],"B":["a"]}}"#,
            r#"{"Principal":{"AWS":["c","a"],"B":["a"]}}"#,
        ),
        source(
            r#"{"Condition":{"T":{"u":1,"v":["a"],"w":false}}}"#,
            r#"{"Condition":{"T":{"v":"a","w":"false"}}}"#,
        ),
        (
            given("source", r#"{"Sid":"a"},{"Sid":"b"},{}"#)
                + &statement("sid = \"b\"")
                + &given("override", r#"{"Sid":"a","Effect":"1"},{"Sid":"a","Effect":"2"},{"Sid":"c"}"#),
            r#"{"Sid":"a","Effect":"2"},{"Sid":"b","Effect":"Allow"},{},{"Sid":"c"}"#.into(),
        ),
    ] {
        let expected = format!(r#"{{"Version":"2012-10-17","Statement":[{statements}]}}"#);
        let plan = clean_plan(root(&policy(&body))).await;
        assert_eq!(attribute(&plan, "minified_json").as_str(), Some(&*expected), "{body}");
    }
}

#[tokio::test]
async fn what_the_provider_refuses_is_an_error_where_opentofu_places_it() {
    for (body, line) in [
        (statement("effect = \"allow\""), 4),
        (statement("actions = [null]"), 4),
        (statement("sid = \"a\"").repeat(2), 2),
        (statement("principals { type = \"AWS\" }"), 4),
        (statement("resources = [\"&{a}\"]") + "version = \"2008-10-17\"", 2),
        (given("source", r#"{"Sid":"a"},{"Sid":"a"}"#), 2),
        (given("source", r#"{"Principal":["a"]}"#), 2),
        (given("override", "{"), 3),
    ] {
        let plan = plan(root(&policy(&body))).await;
        assert_eq!(only(plan.diagnostics()).location().unwrap().line(), line, "{body}");
        assert_eq!(plan.resources()[0].outcome(), Outcome::Failed);
    }
}

#[tokio::test]
async fn an_unknown_leaves_the_text_unknown_and_the_document_in_place() {
    let body = statement(&format!(
        "actions = [\"s3:*\"]\nresources = [\"a\", aws_s3_bucket.b.arn]\n{}{}",
        principals("AWS", "aws_s3_bucket.b.readers"),
        condition("v", "[aws_s3_bucket.b.id]"),
    ));
    let plan = clean_plan(root(&policy(&body))).await;
    assert!(!attribute(&plan, "json").is_known());
    assert_eq!(plan.resources()[0].outcome(), Outcome::PutOff);
    let expected = "{ Statement = [{ Action = \"s3:*\", Condition = { T = { v = (unknown) } }, Effect = \"Allow\", \
        Principal = { AWS = (unknown) }, Resource = [\"a\", (unknown)] }], Version = \"2012-10-17\" }";
    assert_eq!(document(&plan), expected);
}

#[tokio::test]
async fn no_unknown_anywhere_gives_a_known_text_or_an_error() {
    let inside = "sid = \"s\"\neffect = \"Deny\"\nactions = [\"a\", \"b\"]\nnot_resources = [\"r\"]\n";
    let body = "policy_id = \"p\"\nversion = \"2012-10-17\"\nsource_policy_documents = [\"{}\"]\n".to_owned()
        + "override_policy_documents = [\"{}\"]\n"
        + &statement(&(inside.to_owned() + &principals("*", "[\"*\"]") + &condition("v", "[\"x\"]")));
    assert!(attribute(&clean_plan(root(&policy(&body))).await, "json").is_known());
    let strings = Vec::from_iter(body.match_indices('"').map(|(at, _)| at));
    let lists = Vec::from_iter(body.match_indices(['[', ']']).map(|(at, _)| at));
    for ends in strings.chunks(2).chain(lists.chunks(2)) {
        let mut body = body.clone();
        body.replace_range(ends[0]..=ends[1], "aws_s3_bucket.b.arn");
        let plan = clean_plan(root(&policy(&body))).await;
        assert!(!attribute(&plan, "json").is_known() && document(&plan).contains("(unknown)"), "{body}");
    }
}

#[tokio::test]
async fn a_policy_made_from_what_is_written_is_open() {
    let plan = clean_plan(root(&policy(&statement("resources = [\"arn:${aws_s3_bucket.b.bucket}\"]")))).await;
    let json = attribute(&plan, "json");
    assert!(json.is_open() && json.as_str().unwrap().contains("arn:logs"));
    assert!(!attribute(&plan, "id").is_known());
}

#[tokio::test]
async fn a_secret_hides_the_text_and_its_own_part_of_the_document() {
    let secret = condition("sts:ExternalId", "[sensitive(\"hunter2\")]");
    let text = "resource \"a_b\" \"c\" { policy = data.aws_iam_policy_document.d.json }";
    let main =
        |body: &str| policy(body).replace("output \"d\" { value = data.aws_iam_policy_document.d }", text);
    let known = clean_plan(root(&main(&statement(&secret)))).await;
    let text = known.resources()[1].planned().get("policy").unwrap();
    assert!(text.is_hidden() && !text.is_sensitive() && text.as_str().unwrap().contains("hunter2"));

    let unknown = clean_plan(root(&main(&statement(&(secret + "actions = [aws_s3_bucket.b.id]"))))).await;
    assert!(document(&unknown).contains("Condition = (hidden), Effect = \"Allow\""));

    let repeated = plan(root(&main(&statement("sid = sensitive(\"hunter2\")").repeat(2)))).await;
    assert!(!only(repeated.diagnostics()).to_string().contains("hunter2"));
}

#[tokio::test]
async fn what_another_provider_may_read_otherwise_stays_unknown() {
    let requiring =
        |provider: &str| format!("terraform {{\nrequired_providers {{ aws = {{ {provider} }} }}\n}}\n");
    for main in [
        policy("newer_argument = 1"),
        policy(&statement("newer_block {}")),
        policy("") + &requiring("source = \"acme/aws\""),
        policy("") + &requiring("version = \"~> 4.0\""),
    ] {
        assert!(!attribute(&clean_plan(root(&main)).await, "json").is_known(), "{main}");
    }
    let recent = policy("") + &requiring("version = \">= 4.0, < 7\"");
    assert!(attribute(&clean_plan(root(&recent)).await, "json").is_known());
}

#[tokio::test]
async fn policies_count_towards_the_limits() {
    let source = given("source", &format!("{{\"Action\":\"{}\"}}", "a".repeat(20_000)));
    let copies = |count: usize| root(&policy(&format!("count = {count}\n{source}")));
    clean_plan(copies(5).limit(Limit::TotalMemory, 1 << 20)).await;
    let many = plan(copies(50).limit(Limit::TotalMemory, 1 << 20)).await;
    assert_eq!(only(many.diagnostics()).summary(), "Total memory limit exceeded");
    let large = plan(copies(1).limit(Limit::ValueSize, 30_000)).await;
    assert_eq!(only(large.diagnostics()).summary(), "Value size limit exceeded");
    assert_eq!(large.resources()[0].outcome(), Outcome::Failed);
}

#[tokio::test]
async fn glue_is_asked_in_its_place() {
    let recorder = Recorder::default();
    clean_plan(root("data \"aws_iam_policy_document\" \"d\" {}").glue(recorder.clone())).await;
    assert_eq!(recorder.addresses(), ["data.aws_iam_policy_document.d"]);
}

#[tokio::test]
async fn without_a_schema_an_argument_of_the_wrong_type_leaves_the_policy_unread() {
    for argument in [r#"actions = "s3:*""#, r#"actions = [["s3:*"]]"#] {
        let plan = plan(root(&policy(&statement(argument)))).await;
        let warning = only(plan.diagnostics());
        assert_eq!((warning.code(), warning.location().unwrap().line()), ("wrong_argument_type", 4));
        assert_eq!((plan.has_errors(), plan.resources()[0].outcome()), (false, Outcome::PutOff));
    }
}
