//! What a compiled module says of itself.

use nigari_config::{Options, module_files};
use nigari_model::{Owner, Symbol};

use crate::compiled;

#[test]
fn tofu_files_hide_their_namesakes_and_hidden_files_are_ignored() {
    let names = [
        "#a.tf#",
        ".b.tf",
        "c.tf",
        "c.tf.json",
        "c.tofu",
        "d.TF",
        "e.tf.json",
        "e.tofu.json",
        "f.tf~",
        "g.tf",
    ];
    assert_eq!(module_files(&names.map(String::from)), ["c.tf.json", "c.tofu", "e.tofu.json", "g.tf"]);
}

#[test]
fn settings_are_read_into_the_outline() {
    let text = r#"terraform {
          required_version = "< 0.1"
          backend "s3" { bucket = var.anything }
          required_providers {
            old = "~> 1.0"
            aws = { source = "acme/aws", configuration_aliases = [aws.west] }
          }
        }
-- override.tf
        terraform { required_version = ">= 1.0" }"#;
    let compiled = compiled(text, &Options::default());
    let outline = compiled.module.outline();
    assert_eq!(compiled.problems, []);
    assert_eq!(outline.required_providers[0].version.as_deref(), Some("~> 1.0"));
    assert!(outline.provider_source("aws").as_str().ends_with("/acme/aws"));
    assert_eq!(outline.required_providers[1].aliases, [Some("west".into())]);
}

#[test]
fn a_provider_can_have_the_name_of_a_keyword() {
    let text = r#"terraform {
          required_providers {
            null = { configuration_aliases = [null.left] }
          }
        }
        resource "null_resource" "r" { provider = null.left }"#;
    let compiled = compiled(text, &Options::default());
    assert_eq!(compiled.problems, []);
    assert_eq!(compiled.module.outline().required_providers[0].aliases, [Some("left".into())]);
}

#[test]
fn each_of_many_mistakes_gets_its_suggestion() {
    let locals: String = (0..3000).map(|at| format!("name{at} = local.nmae{at}\n")).collect();
    let problems = compiled(&format!("locals {{\n{locals}}}"), &Options::default()).problems;
    assert_eq!(problems.len(), 3000);
    assert!(problems[2999].detail.ends_with("named \"nmae999\". Did you mean \"name999\"?"));
}

#[test]
fn depends_on_keeps_keys_and_outputs_and_drops_what_has_no_effect() {
    let text = r#"resource "x" "a" { count = 1 }
        module "m" { source = "./m" }
        resource "x" "b" { depends_on = [x.a[0], "x.a", module.m.out, x.b, path.module] }"#;
    let module = compiled(text, &Options::default()).module;
    let entries = module.depends_on(Owner::Resource(1)).iter();
    let entries: Vec<_> = entries
        .map(|it| (it.reference.symbol, it.key.is_some(), it.reference.attribute.as_deref()))
        .collect();
    let (resource, call) = (Symbol::Resource(0), Symbol::Call(0));
    assert_eq!(entries, [(resource, true, None), (resource, false, None), (call, false, Some("out"))]);
    assert_eq!(module.references(Owner::Resource(1)).len(), 3);
}
