//! `nigari graph`. The page's behaviour is tested in a browser, by `.ci/check-page`.

use serde_json::{Value as Json, json};

use crate::program::{Folder, each};

#[test]
fn instances_providers_and_placeholders_are_listed_in_order() {
    let folder = Folder::new(
        r#"
        resource "terraform_data" "login" { count = 11 }
        provider "aws" { token = terraform_data.login[10].id }
        resource "aws_vpc" "v" { name = terraform_data.login[2].id }
        resource "aws_subnet" "s" { count = aws_vpc.v.size }"#,
    );
    let graph = folder.run(&["graph", "--json"]).json();
    let [subnet, vpc] = [0, 1].map(|at| &graph["resource_instances"][at]);
    assert_eq!([&subnet["address"], &subnet["placeholder"]], [&json!("aws_subnet.s[*]"), &json!(true)]);
    assert_eq!(subnet["waits_for"], json!(["aws_vpc.v"]));
    assert_eq!(vpc["requires"], json!(["terraform_data.login[2]", "terraform_data.login[10]"]));
    assert_eq!(vpc["provider"], "provider.aws");
    let provider = &graph["provider_instances"][0];
    assert_eq!(
        [&provider["address"], &provider["requires"]],
        [&json!("provider.aws"), &json!(["terraform_data.login[10]"])]
    );
    assert_eq!(folder.run(&["graph", "--format", "json", "--threads", "1"]).json(), graph);
    assert!(folder.run(&["graph"]).clean().contains(r#"[label = "aws_subnet.s[*]", style = dashed]"#));
}

#[test]
fn a_cycle_is_marked_and_fails_the_command() {
    let ran = Folder::example("cycle").run(&["graph", "--json"]);
    let graph = ran.json();
    assert_eq!(ran.status, Some(1));
    assert_eq!(each(&graph["resource_instances"], "in_cycle"), json!([true, false, true]));
    let cycle = &graph["cycles"][0];
    assert_eq!(cycle["members"].as_array().unwrap().len(), 4);
    assert_eq!(cycle["members"], graph["diagnostics"][0]["cycle"]);
    assert_eq!(cycle["members"], each(&cycle["edges"], "from"));
}

#[test]
fn the_page_holds_a_shared_set_of_requirements_once() {
    let folder = Folder::new(
        r#"
        resource "terraform_data" "a" { count = 200 }
        resource "terraform_data" "b" {
          count      = 200
          depends_on = [terraform_data.a]
        }"#,
    );
    let ran = folder.run(&["graph", "--format", "html"]);
    let data =
        ran.clean().split(r#"type="application/json">"#).nth(1).unwrap().split("</script>").next().unwrap();
    let page: Json = serde_json::from_str(data).unwrap();
    assert_eq!(page["sets"], json!([[], [[0, 200]]]));
    assert_eq!([0, 399, 400].map(|node| page["nodes"][node]["depth"].as_u64().unwrap()), [1, 2, 0]);
}

#[test]
fn what_many_require_alike_goes_through_a_junction() {
    let main = r#"
        resource "terraform_data" "own" { count = 50 }
        module "m" {
          source = "./m"
          count  = 50
        }
        resource "terraform_data" "whole" {
          count      = 50
          depends_on = [terraform_data.own]
        }
        resource "terraform_data" "scattered" {
          count = 50
          input = [module.m[*].id, terraform_data.own[count.index].id]
        }"#;
    let module = "resource \"terraform_data\" \"a\" {}\nresource \"terraform_data\" \"b\" {}";
    let folder = Folder::new(main)
        .with("m/main.tf", format!("{module}\noutput \"id\" {{ value = terraform_data.a.id }}"));
    let [dot, mermaid] = ["dot", "mermaid"].map(|format| folder.run(&["graph", "--format", format]).stdout);
    assert_eq!((dot.matches("shape = point").count(), mermaid.matches("-->").count()), (2, 2 * 100 + 50));
    assert_eq!(dot.matches("->").count() - dot.matches("dotted").count(), 2 * 100 + 50);
    let graph = folder.run(&["graph", "--json"]).json();
    assert_eq!(
        [50, 100].map(|at| graph["resource_instances"][at]["requires"].as_array().unwrap().len()),
        [51, 50]
    );
}

#[test]
fn focus_keeps_what_a_node_needs_and_what_needs_it() {
    let folder = Folder::new(
        r#"
        resource "a_x" "base" { count = 20 }
        resource "a_x" "middle" {
          count      = 3
          depends_on = [a_x.base]
        }
        resource "a_x" "middle_too" { input = a_x.base[0].id }
        resource "b_x" "other" {}
        module "m" {
          source = "./m"
          count  = 2
          input  = [a_x.middle[count.index].id, b_x.other.id]
        }
        resource "a_x" "loop" { input = a_x.loop.id }"#,
    )
    .with("m/main.tf", "variable \"input\" {}\nresource \"a_x\" \"top\" { input = var.input }");
    let kept = |addresses: &[&str]| {
        let flags = addresses.iter().flat_map(|address| ["--focus", address]);
        let graph = folder.run(&Vec::from_iter(["graph", "--json"].into_iter().chain(flags))).json();
        let names = ["resource_instances", "provider_instances"].map(|it| each(&graph[it], "address"));
        let names =
            Vec::from_iter(names.iter().flat_map(|it| it.as_array().unwrap()).filter_map(Json::as_str));
        let (base, rest): (Vec<_>, Vec<_>) = names.into_iter().partition(|it| it.starts_with("a_x.base"));
        (base.len(), rest.join(" "), graph["cycles"].as_array().unwrap().len())
    };
    assert_eq!(kept(&["a_x.middle[1]"]), (20, "a_x.middle[1] module.m[1].a_x.top provider.a".into(), 0));
    assert_eq!(kept(&["a_x.middle_too", "a_x.loop"]), (1, "a_x.loop a_x.middle_too provider.a".into(), 1));
    let module = "a_x.middle[0] b_x.other module.m[0].a_x.top provider.a provider.b";
    assert_eq!(kept(&["module.m[0]"]), (20, module.into(), 0));
    assert_eq!(kept(&["module.m.a_x.top"]), kept(&["module.m"]));
    assert_eq!(kept(&["a_x.base[7]"]).1.matches("a_x.middle[").count(), 3);
    for absent in ["a_x.mid", "a_x.middle[3]", "", "("] {
        let ran = folder.run(&["graph", "--focus", absent]);
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(1), ""), "{absent}");
    }
}
