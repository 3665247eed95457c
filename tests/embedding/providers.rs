//! Schemas, validation and functions that a host supplies.

use std::sync::{Arc, Mutex};

use nigari::{
    Diagnostic, FunctionCall, HostError, Nesting, Options, Providers, Request, Schema, SchemaRequest, Type,
    ValidationRequest, Value,
};

use crate::support::*;

/// Notes each schema and function that it is asked for.
#[derive(Default)]
struct Cloud(Mutex<Vec<String>>);

impl Providers for Cloud {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let type_name = request.resource_type().map_or("provider", |(_, name)| name);
        let versions = texts(request.provider().version_constraints());
        self.0.lock().unwrap().push(format!("{} {versions:?} {type_name}", request.provider().source()));
        let server = Schema::new()
            .required("size", Type::NUMBER)
            .computed("id", Type::STRING)
            .computed("key", Type::STRING)
            .sensitive("key", Type::STRING)
            .optional("password", Type::STRING)
            .write_only("password", Type::STRING)
            .optional("note", Type::STRING)
            .block("disk", Nesting::List, Schema::new().required("gigabytes", Type::NUMBER));
        match type_name {
            "provider" => Ok(Some(Schema::new().optional("region", Type::STRING))),
            "t_server" => Ok(Some(server)),
            "t_open" => Ok(None),
            _ => Err("no such type".into()),
        }
    }

    async fn validate(&self, request: ValidationRequest) -> Vec<Diagnostic> {
        let refused = [("size", Value::from(0)), ("region", "moon".into())].into_iter();
        let found = refused.filter(|(name, value)| request.config().get(*name).as_ref() == Some(value));
        found.map(|(name, _)| Diagnostic::error("Refused", "").at([name])).collect()
    }

    async fn call(&self, call: FunctionCall) -> Result<Value, HostError> {
        self.0.lock().unwrap().push(format!("{}()", call.name()));
        match (call.name(), call.arguments()[0].as_str()) {
            ("shout", Some(text)) => Ok(text.to_uppercase().into()),
            ("shout", None) => Ok(Value::unknown(Type::STRING)),
            _ => Err("no such function".into()),
        }
    }
}

/// `main` starts on the first line.
fn with_cloud(main: &str) -> (Options, Arc<Cloud>) {
    let versions = r#"terraform {
          required_providers {
            t = { source = "providers.example.com/acme/t", version = ">= 1.2" }
          }
        }"#;
    let cloud = Arc::new(Cloud::default());
    (tree(&[("main.tf", main), ("versions.tf", versions)]).providers(cloud.clone()), cloud)
}

#[tokio::test]
async fn a_schema_is_asked_for_once_and_shapes_the_value() {
    let (options, cloud) = with_cloud(
        r#"resource "t_server" "a" {
          count = 5
          size  = "2"
          disk { gigabytes = 10 }
        }
        resource "t_open" "b" { size = "2" }
        resource "terraform_data" "c" {}"#,
    );
    let evaluation = start(options);
    assert_eq!(evaluation.plan().await.unwrap().diagnostics(), []);
    let server = evaluation.resource(&address("t_server.a[0]")).await.unwrap();
    let get = |name| server.value().get(name).unwrap();
    assert_eq!((get("size"), get("note").is_known(), get("id").is_known()), (2.into(), false, false));
    assert!(get("key").is_sensitive() && !server.is_open());
    assert_eq!(
        get("disk").ty().to_string(),
        Type::list(Type::object([("gigabytes", Type::NUMBER)])).to_string()
    );
    assert!(evaluation.resource(&address("t_open.b")).await.unwrap().is_open());

    let asked = ["provider", "t_open", "t_server"]
        .map(|it| format!(r#"providers.example.com/acme/t [">= 1.2"] {it}"#));
    assert_eq!(sorted(cloud.0.lock().unwrap().iter()), asked);
}

#[tokio::test]
async fn a_schema_that_fails_is_one_error_and_keeps_the_instances_from_glue() {
    let recorder = Recorder::default();
    let plan = plan(with_cloud(r#"resource "t_absent" "a" { count = 3 }"#).0.glue(recorder.clone())).await;
    assert!(only(plan.diagnostics()).detail().contains("no such type"));
    assert_eq!(recorder.addresses(), NOTHING);
}

#[tokio::test]
async fn validation_is_placed_at_its_argument_and_reaches_code_with_no_instances() {
    let (options, _) = with_cloud(
        r#"resource "t_server" "refused" {
          size = 0
        }
        resource "t_server" "none" {
          count = 0
          size  = 0
        }
        provider "t" {
          alias  = "far"
          region = "moon"
        }
        resource "t_server" "fine" { size = 1 }"#,
    );
    let recorder = Recorder::default();
    let plan = plan(options.glue(recorder.clone())).await;
    let found =
        plan.diagnostics().iter().map(|it| format!("{} {}", it.location().unwrap().line(), it.summary()));
    assert_eq!(texts(found), ["2 Refused", "6 Refused", "10 Refused"]);
    assert_eq!(recorder.addresses(), ["t_server.fine"]);
}

#[tokio::test]
async fn a_result_that_does_not_fit_the_schema_is_refused() {
    let glue = FnGlue(async |request: Request| Ok(request.config().with("size", "large").into()));
    let plan = plan(with_cloud(r#"resource "t_server" "a" { size = 1 }"#).0.glue(glue)).await;
    let error = only(plan.diagnostics());
    assert!(error.address() == Some("t_server.a") && error.detail().contains("size"), "{error}");
}

#[tokio::test]
async fn a_write_only_argument_reaches_glue_and_never_the_result() {
    let main = |argument| {
        let variable = "variable \"secret\" { ephemeral = true }";
        let main =
            format!("{variable}\nresource \"t_server\" \"a\" {{\nsize = 1\n{argument} = var.secret\n}}");
        with_cloud(&main).0.variable("secret", "hunter2")
    };
    let recorder = Recorder::default();
    let accepted = clean_plan(main("password").glue(recorder.clone())).await;
    let given = recorder.request("t_server.a").config().get("password").unwrap();
    assert_eq!((given.as_str(), given.is_ephemeral()), (Some("hunter2"), true));
    assert!(accepted.resources()[0].value().get("password").unwrap().is_null());

    assert_eq!(only(plan(main("note")).await.diagnostics()).location().unwrap().line(), 4);
}

#[tokio::test]
async fn a_providers_function_is_called_and_its_error_can_be_caught() {
    let root = start(with_cloud(r#"resource "t_open" "a" {}"#).0).root();
    let evaluate = async |expression| root.evaluate(expression).await.unwrap();
    assert_eq!(evaluate(r#"provider::t::shout(provider::t::shout("a"))"#).await.value, "A".into());
    assert!(evaluate(r#"provider::t::shout(sensitive("a"))"#).await.value.is_sensitive());
    assert_eq!(evaluate("provider::t::shout(t_open.a.id)").await.value.ty(), Type::STRING);
    assert_eq!(evaluate("try(provider::t::whisper(1), 2)").await.value, 2.into());
    assert!(
        only(&evaluate("provider::t::whisper(1)").await.diagnostics).detail().contains("no such function")
    );
}
