//! Which configuration of a provider each resource instance gets.

use nigari::{Error, InstanceKey, ProviderInstance, Request};

use crate::support::*;

const REGIONS: &str = r#"
    provider "t" { region = "home" }
    provider "t" {
      alias  = "backup"
      region = "vault"
    }
    provider "t" {
      alias    = "by_region"
      for_each = toset(["eu", "us"])
      region   = each.key
    }"#;

fn described(provider: &ProviderInstance) -> String {
    let region = provider.config().map(|config| config.get("region").map(|region| region.to_string()));
    format!("{} {}", provider.address(), region.map_or("unknown".into(), Option::unwrap_or_default))
}

#[tokio::test]
async fn an_instance_gets_the_default_an_alias_or_one_of_many() {
    let main = r#"
        resource "t_x" "plain" {}
        resource "t_x" "aliased" { provider = t.backup }
        resource "t_x" "regional" {
          for_each = toset(["us"])
          provider = t.by_region[each.key]
        }
        resource "u_x" "implied" {}"#;
    let recorder = Recorder::default();
    clean_plan(tree(&[("main.tf", main), ("providers.tf", REGIONS)]).glue(recorder.clone())).await;
    let of = |address| recorder.request(address).provider().clone();
    assert_eq!(described(&of("t_x.plain")), r#"provider.t "home""#);
    assert_eq!(described(&of("t_x.aliased")), r#"provider.t.backup "vault""#);
    assert_eq!(described(&of(r#"t_x.regional["us"]"#)), r#"provider.t.by_region["us"] "us""#);
    assert_eq!(of("t_x.aliased").location_of(["region"]).unwrap().text(), r#""vault""#);
    let implied = of("u_x.implied");
    assert_eq!((implied.address(), implied.location()), ("provider.u", None));
    assert_eq!(implied.config().unwrap().entries().count(), 0);
}

#[tokio::test]
async fn a_module_inherits_providers_or_is_passed_them() {
    let main = r#"
        module "heir" { source = "./leaf" }
        module "passed" {
          source    = "./middle"
          for_each  = toset(["eu"])
          providers = { t = t.by_region[each.key], t.second = t.backup }
        }"#;
    let middle = r#"
        terraform {
          required_providers {
            t = { configuration_aliases = [t.second] }
          }
        }
        resource "t_x" "second" { provider = t.second }
        module "leaf" { source = "../leaf" }"#;
    let leaf = r#"resource "t_x" "a" {}"#;
    let files =
        [("main.tf", main), ("providers.tf", REGIONS), ("middle/main.tf", middle), ("leaf/main.tf", leaf)];
    let plan = clean_plan(tree(&files)).await;
    assert_eq!(
        sorted(plan.resources().iter().map(|it| format!("{}: {}", it.address(), described(it.provider())))),
        [
            r#"module.heir.t_x.a: provider.t "home""#,
            r#"module.passed["eu"].module.leaf.t_x.a: provider.t.by_region["eu"] "eu""#,
            r#"module.passed["eu"].t_x.second: provider.t.backup "vault""#,
        ]
    );
}

#[tokio::test]
async fn the_choice_of_instance_may_be_unknown() {
    let main = r#"
        resource "t_x" "chooser" {}
        resource "t_x" "a" { provider = t.by_region[t_x.chooser.region] }"#;
    let (gate, mut calls) = gate();
    let evaluation = start(tree(&[("main.tf", main), ("providers.tf", REGIONS)]).glue(gate));
    let _asked = evaluation.resource(&address("t_x.a"));
    calls.of("t_x.chooser").await.answer("region", nigari::Value::unknown(nigari::Type::STRING));
    let request = calls.of("t_x.a").await.request;
    assert_eq!(described(request.provider()), "provider.t.by_region[*] unknown");
    assert_eq!(texts(request.requires()), ["t_x.chooser"]);
}

#[tokio::test]
async fn a_key_that_the_provider_lacks_is_an_error() {
    let main = r#"resource "t_x" "a" { provider = t.by_region["mars"] }"#;
    let recorder = Recorder::default();
    let plan = plan(tree(&[("main.tf", main), ("providers.tf", REGIONS)]).glue(recorder.clone())).await;
    assert_eq!(only(plan.diagnostics()).location().unwrap().file(), "main.tf");
    assert_eq!(recorder.addresses(), NOTHING);
}

#[tokio::test]
async fn what_configures_a_provider_is_required_by_its_resources() {
    let main = r#"
        resource "u_x" "cluster" {}
        provider "t" { region = u_x.cluster.id }
        resource "t_x" "a" {}"#;
    let recorder = Recorder::default();
    clean_plan(root(main).glue(recorder.clone())).await;
    let request: Request = recorder.request("t_x.a");
    assert_eq!(described(request.provider()), r#"provider.t "u_x.cluster""#);
    assert_eq!(texts(request.provider().requires()), ["u_x.cluster"]);
    assert_eq!(texts(request.requires()), ["u_x.cluster"]);
}

#[tokio::test]
async fn a_provider_configured_from_a_resource_that_it_manages_is_a_named_cycle() {
    let plan = plan(root("provider \"t\" { region = t_x.a.region }\nresource \"t_x\" \"a\" {}")).await;
    assert_eq!(sorted(only(plan.diagnostics()).cycle_members()), ["provider.t", "t_x.a"]);
}

#[tokio::test]
async fn a_provider_instance_can_be_asked_for_by_name() {
    let root = start(tree(&[("main.tf", r#"resource "u_x" "a" {}"#), ("providers.tf", REGIONS)])).root();
    let found = async |name, key: InstanceKey| root.provider(name, key).await.map(|it| described(&it));
    assert_eq!(found("t", InstanceKey::None).await.unwrap(), r#"provider.t "home""#);
    assert_eq!(found("t.by_region", "eu".into()).await.unwrap(), r#"provider.t.by_region["eu"] "eu""#);
    assert_eq!(found("u", InstanceKey::None).await.unwrap(), "provider.u ");
    for (name, key) in
        [("t.by_region", "mars".into()), ("t.by_region", InstanceKey::None), ("v", InstanceKey::None)]
    {
        assert!(matches!(found(name, key).await, Err(Error::NotFound(_))), "{name}");
    }
}
