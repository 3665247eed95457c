//! Explanations of values.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use nigari::{Error, Options, Type};

use crate::support::*;

/// Each reason's address and cause, in the order found.
async fn why(options: &Options, address: &str) -> Vec<String> {
    let explanation = start(options.clone()).why(address).await.unwrap();
    texts(explanation.reasons().iter().map(|reason| format!("{} {:?}", reason.address(), reason.cause())))
}

fn network() -> Options {
    let main = r#"
        resource "t_x" "vpc" { cidr = "10.0.0.0/16" }
        resource "t_x" "dns" {}
        module "net" {
          source   = "./net"
          settings = { vpc = t_x.vpc.id, zone = t_x.dns.id, cidr = t_x.vpc.cidr }
        }
        resource "t_x" "app" {
          place = module.net.facts.place
          zone  = module.net.facts.zone
        }"#;
    let net = r#"
        variable "settings" {}
        locals { place = "${var.settings.vpc}/${var.settings.cidr}" }
        output "facts" { value = { place = local.place, zone = var.settings.zone } }"#;
    tree(&[("main.tf", main), ("net/main.tf", net)])
}

#[tokio::test]
async fn an_unknown_is_followed_across_modules_along_only_the_part_asked_about() {
    assert_eq!(
        why(&network(), "t_x.app.place").await,
        [
            "t_x.app.place Reads",
            "module.net.output.facts.place Reads",
            "module.net.local.place Reads",
            "module.net.var.settings.vpc Reads",
            "t_x.vpc.id Provider",
        ]
    );
}

#[tokio::test]
async fn an_attribute_that_is_not_written_is_named_however_it_is_read() {
    let main = r#"
        resource "t_x" "a" { cidr = "10.0.0.0/16" }
        resource "t_x" "many" { count = 2 }
        resource "t_x" "per_object" { for_each = { k = t_x.a } }
        locals {
          passed = t_x.a
          later  = local.passed.arn
          keyed  = local.passed["arn"]
          splat  = t_x.many[*].id
          looped = [
            for it in [t_x.a] :
            "${it.cidr}/${it.id}"
          ]
          whole = jsonencode(t_x.a)
          tested = t_x.a.cidr == "10.0.0.0/8"
        }"#;
    let options = root(main);
    let reads = async |name| why(&options, name).await.split_off(1);
    assert_eq!(reads("local.later").await, ["local.passed.arn Reads", "t_x.a.arn Provider"]);
    assert_eq!(reads("local.keyed").await, ["local.passed.arn Reads", "t_x.a.arn Provider"]);
    assert_eq!(reads("local.splat").await, ["t_x.many[0].id Provider", "t_x.many[1].id Provider"]);
    assert_eq!(reads("local.looped").await, ["t_x.a.id Provider"]);
    assert_eq!(reads("local.tested").await, ["t_x.a.cidr Provider"]);
    assert_eq!(reads("local.whole").await, ["t_x.a Provider"]);

    let keys = start(options).why("t_x.per_object").await.unwrap();
    let object = keys.reasons()[0].value().get("k").unwrap();
    assert_eq!(texts(object.entries().map(|(name, _)| name)), ["cidr"]);
}

#[tokio::test]
async fn each_read_has_the_place_of_its_reference() {
    let explanation = start(network()).why("module.net.local.place").await.unwrap();
    let reads: Vec<_> = explanation.reasons()[0].reads().collect();
    let [(Some(location), next)] = reads[..] else { panic!("{explanation:?}") };
    assert_eq!(location.to_string(), "net/main.tf:3:29");
    assert_eq!(explanation.reasons()[next].address(), "module.net.var.settings.vpc");
}

#[tokio::test]
async fn a_known_value_leads_to_its_inputs_defaults_and_literals() {
    let main = r#"
        variable "given" {}
        variable "usual" { default = "b" }
        variable "unset" {}
        locals {
          fixed = "c"
          all   = "${var.given}${var.usual}${local.fixed}"
          open  = "${local.all}${var.unset}"
        }"#;
    let options = root(main).variable("given", "a").partial(true);
    assert_eq!(
        why(&options, "local.all").await,
        ["local.all Reads", "var.given Input", "var.usual Default", "local.fixed Expression"]
    );
    assert_eq!(why(&options, "local.open").await, ["local.open Reads", "var.unset Unset"]);
}

#[tokio::test]
async fn a_sensitive_value_leads_only_to_what_made_it_so_and_is_never_shown() {
    let main = r#"
        variable "user" { default = "me" }
        variable "password" {
          default   = "hunter2"
          sensitive = true
        }
        locals {
          salt = sensitive("pepper")
          url  = "${var.user}:${var.password}:${local.salt}"
        }"#;
    assert_eq!(
        why(&root(main), "local.url").await,
        ["local.url Reads", "var.password DeclaredSensitive", "local.salt Expression"]
    );
    let shown = format!("{:?}", start(root(main)).why("local.url").await.unwrap());
    assert!(!shown.contains("hunter2") && !shown.contains("pepper"), "{shown}");
}

#[tokio::test]
async fn an_output_that_is_declared_sensitive_says_so() {
    let main = "module \"m\" { source = \"./m\" }\nlocals { key = module.m.key }";
    let child = "output \"key\" {\nvalue = \"k\"\nsensitive = true\n}";
    assert_eq!(
        why(&tree(&[("main.tf", main), ("m/main.tf", child)]), "local.key").await,
        ["local.key Reads", "module.m.output.key DeclaredSensitive"]
    );
}

#[tokio::test]
async fn a_placeholder_is_explained_by_what_keeps_its_keys_unknown() {
    let main = r#"
        resource "t_x" "region" {}
        locals { zones = toset(t_x.region.zones) }
        resource "t_x" "subnet" { for_each = local.zones }
        module "m" {
          source = "./m"
          count  = t_x.region.size
        }"#;
    let options = tree(&[("main.tf", main), ("m/main.tf", r#"resource "t_x" "inner" {}"#)]);
    assert_eq!(
        why(&options, "t_x.subnet[*]").await,
        ["t_x.subnet.for_each Instances", "local.zones Reads", "t_x.region.zones Provider"]
    );
    for address in ["module.m[*]", "module.m[*].t_x.inner"] {
        assert_eq!(why(&options, address).await, ["module.m.count Instances", "t_x.region.size Provider"]);
    }
}

#[tokio::test]
async fn each_value_is_followed_into_the_for_each() {
    let main = r#"
        resource "t_x" "a" { count = 2 }
        resource "t_x" "b" {
          for_each = { first = t_x.a[0].id, second = t_x.a[1].id }
          peer     = each.value
        }"#;
    assert_eq!(
        why(&root(main), r#"t_x.b["second"].peer"#).await,
        [r#"t_x.b["second"].peer Reads"#, "t_x.b.for_each.second Reads", "t_x.a[1].id Provider"]
    );
}

#[tokio::test]
async fn an_argument_of_a_provider_instance_is_explained() {
    let main = r#"
        resource "u_x" "cluster" {}
        provider "t" { host = "fixed" }
        provider "t" {
          alias = "inner"
          host  = u_x.cluster.endpoint
        }"#;
    assert_eq!(why(&root(main), "provider.t.host").await, ["provider.t.host Expression"]);
    assert_eq!(
        why(&root(main), "provider.t.inner.host").await,
        ["provider.t.inner.host Reads", "u_x.cluster.endpoint Provider"]
    );
}

#[tokio::test]
async fn an_error_ends_an_explanation_and_a_cycle_does_not_prolong_one() {
    let options = root("locals {\nbad = 1 + \"one\"\nafter = local.bad\na = local.b\nb = local.a\n}");
    assert_eq!(why(&options, "local.after").await, ["local.after Reads", "local.bad Error"]);
    assert_eq!(why(&options, "local.a").await, ["local.a Reads", "local.b Reads"]);
}

#[tokio::test]
async fn what_is_not_there_has_no_explanation() {
    let evaluation = start(network());
    for address in [
        "",
        "local",
        "local.absent",
        "module.net.local.place[",
        "module.net.output.facts.absent",
        "t_x.app[0]",
    ] {
        let answer = evaluation.why(address).await;
        assert!(matches!(answer, Err(Error::NotFound(_))), "{address}: {answer:?}");
    }
}

#[tokio::test]
async fn the_text_around_a_reference_changes_no_answer() {
    let noise = "a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q.r.s.t.u.v.w.x.y.z";
    let main = format!(
        "resource \"t_x\" \"a\" {{}}\nlocals {{\nids = [for it in [t_x.a] : # {noise}\nit.id]\nmade = t_x.a[lower(\"ARN\")]\n}}"
    );
    assert_eq!(why(&root(&main), "local.ids").await, ["local.ids Reads", "t_x.a.id Provider"]);
    assert_eq!(why(&root(&main), "local.made").await, ["local.made Reads", "t_x.a.arn Provider"]);
}

#[tokio::test]
async fn a_whole_resource_leads_on_to_what_it_waits_for() {
    let main = r#"
        resource "t_x" "a" {}
        resource "t_x" "b" { peer = t_x.a.id }
        output "o" { value = jsonencode(t_x.b) }"#;
    assert_eq!(why(&root(main), "output.o").await, ["output.o Reads", "t_x.b Provider", "t_x.a.id Provider"]);
}

#[tokio::test]
async fn a_sensitive_for_each_leads_to_what_made_it_so() {
    let main = r#"
        variable "s" {
          default   = "hunter2"
          sensitive = true
        }
        locals {
          names  = toset(["a", var.s])
          table  = { hunter2 = 1, other = 2 }
          picked = local.table[var.s]
        }
        resource "t_x" "refused" { for_each = local.names }
        resource "t_x" "taken" {
          for_each = { k = { inner = var.s } }
          text     = each.value.inner
        }"#;
    let (options, declared) = (root(main), "var.s DeclaredSensitive");
    assert_eq!(
        why(&options, "t_x.refused").await,
        ["t_x.refused.for_each Instances", "local.names Reads", declared]
    );
    assert_eq!(
        why(&options, r#"t_x.taken["k"].text"#).await[1..],
        ["t_x.taken.for_each.k.inner Reads", declared]
    );
    assert_eq!(why(&options, "local.picked").await[1], "local.table Expression");
}

#[tokio::test]
async fn a_node_is_run_again_once_however_many_of_its_parts_are_reasons() {
    let main = r#"
        locals { table = { for i in range(20) : "k${i}" => t::counted(i) } }
        resource "terraform_data" "r" {
          count = 20
          input = local.table["k${count.index}"]
        }
        output "o" { value = terraform_data.r[*].input }"#;
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let options = root(main).function("t::counted", [Type::NUMBER], Type::NUMBER, move |arguments| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(arguments[0].clone())
    });
    assert_eq!(
        why(&options, "output.o").await.iter().filter(|it| it.starts_with("local.table.k")).count(),
        20
    );
    assert!((20..=60).contains(&calls.load(Ordering::Relaxed)), "{calls:?}");
}
