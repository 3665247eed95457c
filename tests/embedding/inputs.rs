//! What a host sets for an evaluation.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, UNIX_EPOCH};

use nigari::{HostError, ModuleSources, Phase, SourceRequest, Type, Value};

use crate::support::*;

#[tokio::test]
async fn impure_functions_give_values_only_in_apply() {
    let main = r#"
        output "now"     { value = timestamp() }
        output "planned" { value = plantimestamp() }
        output "random"  { value = length(uuid()) }"#;
    let options = root(main).clock(UNIX_EPOCH + Duration::from_secs(86_400));
    let known = |outputs: &BTreeMap<String, Value>| {
        texts(
            outputs
                .iter()
                .filter(|(_, value)| value.is_known())
                .map(|(name, value)| format!("{name}={value}")),
        )
    };
    let planned = clean_plan(options.clone()).await;
    assert_eq!(known(planned.outputs()), [r#"planned="1970-01-02T00:00:00Z""#]);
    let applied = clean_plan(options.phase(Phase::Apply)).await;
    assert_eq!(applied.outputs()["now"], "1970-01-02T00:00:00Z".into());
    assert_eq!(applied.outputs()["random"], 36.into());
}

#[tokio::test]
async fn validation_takes_every_root_variable_as_unknown() {
    let main = "variable \"n\" { default = 1 }\noutput \"n\" { value = var.n }";
    assert!(!clean_plan(root(main).phase(Phase::Validate)).await.outputs()["n"].is_known());
}

#[tokio::test]
async fn later_variables_win() {
    let main = r#"
        variable "a" {}
        variable "b" {}
        variable "c" {}
        variable "d" { type = list(number) }
        output "all" { value = [var.a, var.b, var.c, var.d[0]] }"#;
    let files = [("main.tf", main), ("terraform.tfvars", "b = 2\nc = 0"), ("more.tfvars", "c = 0\nd = [0]")];
    let options = tree(&files).variable_file("more.tfvars").variable("c", 3).variable_text("d", "[4]");
    let plan = clean_plan(options.environment_variable("a", "1").environment_variable("b", "0")).await;
    assert_eq!(plan.outputs()["all"].to_string(), r#"["1", 2, 3, 4]"#);
}

#[tokio::test]
async fn what_the_host_leaves_out_is_not_taken_from_the_process() {
    let main =
        r#"output "all" { value = [terraform.workspace, path.cwd, pathexpand("~/x"), plantimestamp()] }"#;
    let bare = clean_plan(root(main)).await;
    let known: Vec<_> = bare.outputs()["all"].elements().filter(Value::is_known).collect();
    assert_eq!(known, ["default".into()]);

    let options = tree(&[("/repo/main.tf", main)]).working_directory("/repo").home_directory("/home/me");
    let full = clean_plan(options.workspace("blue").clock(UNIX_EPOCH)).await;
    assert_eq!(full.outputs()["all"], Value::tuple(["blue", "/repo", "/home/me/x", "1970-01-01T00:00:00Z"]));
}

#[tokio::test]
async fn partial_forgives_an_unset_variable_and_strict_refuses_an_unknown_count() {
    let options = root("variable \"n\" {}\nresource \"t_x\" \"a\" { count = var.n }");
    assert!(only(plan(options.clone()).await.diagnostics()).is_error());
    let partial = plan(options.partial(true)).await;
    assert_eq!((partial.has_errors(), partial.placeholder_count()), (false, 1));

    let options = root("resource \"t_x\" \"a\" {}\nresource \"t_x\" \"b\" { count = t_x.a.size }");
    assert_eq!(clean_plan(options.clone()).await.placeholder_count(), 1);
    assert_eq!(only(plan(options.strict(true)).await.diagnostics()).location().unwrap().text(), "t_x.a.size");
}

#[tokio::test]
async fn an_extra_function_gets_converted_arguments_and_passes_on_their_marks() {
    let options = root("resource \"t_x\" \"a\" {}").function(
        "acme::twice",
        [Type::NUMBER],
        Type::NUMBER,
        |it| match it[0].as_i64() {
            Some(13) => panic!("unlucky"),
            Some(whole) => Ok((whole * 2).into()),
            None => Err("it is not whole".into()),
        },
    );
    let root = start(options).root();
    let evaluate = async |expression| root.evaluate(expression).await.unwrap();
    assert_eq!(evaluate(r#"acme::twice("21")"#).await.value, 42.into());
    assert!(evaluate("acme::twice(sensitive(1))").await.value.is_sensitive());
    assert_eq!(evaluate("acme::twice(t_x.a.size)").await.value.ty(), Type::NUMBER);
    assert!(only(&evaluate("acme::twice(0.5)").await.diagnostics).detail().contains("it is not whole"));
    assert!(only(&evaluate("acme::twice(13)").await.diagnostics).is_error());
}

#[derive(Clone, Default)]
struct Catalogue(Arc<Mutex<Vec<String>>>);

impl ModuleSources for Catalogue {
    async fn find(&self, request: SourceRequest) -> Result<Option<PathBuf>, HostError> {
        let name = request.call().last().unwrap().to_owned();
        let call = request.call().collect::<Vec<_>>().join("/");
        self.0.lock().unwrap().push(format!("{call} {} {:?}", request.source(), request.version()));
        match name.as_str() {
            "refused" => Err("it is not in the catalogue".into()),
            "panics" => panic!("the catalogue is on fire"),
            _ => Ok(Some("vendor/net".into())),
        }
    }
}

#[tokio::test]
async fn a_module_source_is_asked_for_once_for_each_call() {
    let inner = r#"
        module "net" {
          source  = "modules.example.com/acme/net/aws"
          version = "~> 2.1"
          count   = 3
        }
        output "names" { value = module.net[*].name }"#;
    let files = [
        ("main.tf", "module \"app\" { source = \"./app\" }\noutput \"names\" { value = module.app.names }"),
        ("app/main.tf", inner),
        ("vendor/net/main.tf", r#"output "name" { value = "net" }"#),
    ];
    let catalogue = Catalogue::default();
    let plan = clean_plan(tree(&files).module_sources(catalogue.clone())).await;
    assert_eq!(plan.outputs()["names"], Value::tuple(["net"; 3]));
    assert_eq!(*catalogue.0.lock().unwrap(), [r#"app/net modules.example.com/acme/net/aws Some("~> 2.1")"#]);
}

#[tokio::test]
async fn a_module_source_that_fails_is_an_error_at_its_call() {
    for (name, detail) in [("refused", "it is not in the catalogue"), ("panics", "panicked")] {
        let main = format!(
            "output \"other\" {{ value = 1 }}\nmodule \"{name}\" {{ source = \"modules.example.com/a/b/c\" }}"
        );
        let plan = plan(root(&main).module_sources(Catalogue::default())).await;
        let error = only(plan.diagnostics());
        assert!(error.is_error() && error.detail().contains(detail), "{error}");
        assert_eq!((error.location().unwrap().line(), &plan.outputs()["other"]), (2, &1.into()));
    }
}

#[tokio::test]
async fn values_go_in_and_come_out_through_serde() {
    let main = r#"
        variable "ports" { type = map(list(number)) }
        output "next" { value = { for name, ports in var.ports : name => [for port in ports : port + 1] } }"#;
    let ports = Value::from_serde(&BTreeMap::from([("web", [79, 442])])).unwrap();
    let plan = clean_plan(root(main).variable("ports", ports)).await;
    let next: BTreeMap<String, Vec<u16>> = plan.outputs()["next"].to_serde().unwrap();
    assert_eq!(next, BTreeMap::from([("web".into(), vec![80, 443])]));
    assert_eq!(serde_json::to_string(&plan.outputs()["next"]).unwrap(), r#"{"web":[80,443]}"#);
}

#[test]
fn serde_keeps_every_64_bit_integer_and_refuses_what_is_no_number() {
    assert_eq!(Value::from_serde(&u64::MAX).unwrap().to_serde(), Ok(u64::MAX));
    assert_eq!(Value::from_serde(&i64::MIN).unwrap().to_serde(), Ok(i64::MIN));
    let infinite = nigari::language::Expression::parse("e", "1 / 0").unwrap();
    assert!(nigari::language::Scope::new().evaluate(&infinite).value.to_serde::<Option<f64>>().is_err());
}

#[tokio::test]
async fn the_workspace_is_the_one_that_is_named_or_else_selected() {
    let main = ("main.tf", r#"output "name" { value = try(terraform.workspace, "caught") }"#);
    let options = tree(&[
        main,
        (".terraform/environment", "prod\r\n"),
        ("data/environment", "test"),
        ("bad/environment", "a b"),
    ]);
    for (options, name) in [
        (options.clone(), "prod"),
        (options.clone().workspace("blue"), "blue"),
        (options.clone().data_directory("data"), "test"),
        (options.clone().data_directory("absent"), "default"),
    ] {
        assert_eq!(clean_plan(options).await.outputs()["name"].as_str(), Some(name));
    }
    let broken = plan(options.data_directory("bad")).await;
    assert_eq!(only(broken.diagnostics()).summary(), "Unreadable workspace");
    assert_eq!(broken.outputs()["name"].as_str(), None);
}

#[tokio::test]
async fn installed_modules_are_in_the_data_directory() {
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "o/n/s", "Dir": "data/modules/m/inner"}]}"#;
    let options = tree(&[
        ("main.tf", r#"module "m" { source = "o/n/s" }"#),
        ("data/modules/modules.json", manifest),
        ("data/modules/m/inner/main.tf", r#"module "n" { source = "../other" }"#),
        ("data/modules/m/other/main.tf", r#"resource "t_x" "a" {}"#),
    ]);
    assert_eq!(clean_plan(options.data_directory("data")).await.instance_count(), 1);
}

#[tokio::test]
async fn a_folder_with_no_configuration_can_be_questioned() {
    let options = tree(&[("notes.txt", "Hello")]);
    let evaluation = start(options.clone());
    let answer = evaluation.root().evaluate(r#"file("notes.txt")"#).await;
    assert_eq!(answer.unwrap().value.as_str(), Some("Hello"));
    assert_eq!(only(plan(options.clone()).await.diagnostics()).summary(), "No configuration files");
    clean_plan(options.allow_empty(true)).await;
}

#[cfg(unix)]
#[tokio::test]
async fn links_in_a_checkout_neither_break_it_nor_read_outside_it() {
    let folder = tempfile::tempdir().unwrap();
    let checkout = folder.path().join("checkout");
    std::fs::create_dir_all(checkout.join(".terraform")).unwrap();
    std::fs::write(
        checkout.join("main.tf"),
        "variable \"v\" { default = 1 }\noutput \"v\" { value = var.v }",
    )
    .unwrap();
    std::os::unix::fs::symlink("absent", checkout.join("terraform.tfvars")).unwrap();
    let passed_over = plan(nigari::Options::new(&checkout)).await;
    assert!(!only(passed_over.diagnostics()).is_error());
    assert_eq!(passed_over.outputs()["v"].to_string(), "1");

    std::fs::write(folder.path().join("token"), "outside").unwrap();
    std::fs::write(checkout.join("main.tf"), "output \"v\" { value = terraform.workspace }").unwrap();
    std::os::unix::fs::symlink("../../token", checkout.join(".terraform/environment")).unwrap();
    let refused = plan(nigari::Options::new(&checkout)).await;
    assert!(refused.has_errors() && refused.outputs()["v"].as_str().is_none());
}
