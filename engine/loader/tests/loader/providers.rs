use nigari_model::{Configuration, KeyChoice, ProviderSource, RouteTarget};

use crate::fixture::{check, files, module};

/// One line for each provider block that the tests share, in a file of its own.
const BLOCKS: &str = r#"
    -- providers.tf --
    provider "aws" { region = "r" }
    provider "aws" { alias = "one" }
    provider "aws" {
      alias    = "many"
      for_each = toset(["a"])
    }"#;

/// The numbers of the aliases in `BLOCKS`.
const MANY: u32 = 1;
const ONE: u32 = 2;

const RESOURCE: &str = "resource \"aws_vpc\" \"v\" {}";

/// `arguments` start on line 3.
fn calling(arguments: &str, child: &str) -> String {
    format!("module \"m\" {{\nsource = \"./m\"\n{arguments}\n}}{BLOCKS}\n-- m/main.tf --\n{child}")
}

fn requiring(name: &str, source: &str, aliases: &str) -> String {
    let entry = format!("{name} = {{ source = \"{source}\", configuration_aliases = [{aliases}] }}");
    format!("terraform {{\nrequired_providers {{ {entry} }}\n}}\n")
}

fn using(provider: &str) -> String {
    format!("resource \"aws_vpc\" \"v\" {{ provider = {provider} }}\n")
}

fn target(configuration: &Configuration, calls: &[&str]) -> RouteTarget {
    module(configuration, calls).routes[0].target
}

fn block(distance: u32, provider: u32, key: KeyChoice) -> RouteTarget {
    RouteTarget::Block { distance, provider, key }
}

#[test]
fn a_default_is_inherited_by_source_and_else_implied() {
    let loaded =
        check(&calling("providers = {}", &(requiring("cloud", "hashicorp/aws", "") + &using("cloud"))), &[]);
    assert_eq!((target(&loaded, &["m"]), loaded.implied_providers), (block(1, 0, KeyChoice::None), vec![]));
    let loaded = check(&calling("", &(requiring("aws", "other/aws", "") + RESOURCE)), &[]);
    assert_eq!(target(&loaded, &["m"]), RouteTarget::Implied(0));
    assert_eq!(loaded.implied_providers, [ProviderSource::parse("other/aws").unwrap()]);
}

#[test]
fn a_passed_instance_keeps_its_key_through_further_calls() {
    let inner = format!(
        "module \"n\" {{\nsource = \"../n\"\nproviders = {{ aws = aws.x }}\n}}\n-- n/main.tf --\n{}{RESOURCE}",
        requiring("aws", "aws", "")
    );
    let text = calling(
        "providers = { aws = aws, aws.x = aws.many[\"a\"] }",
        &(requiring("aws", "aws", "aws.x") + &inner),
    );
    assert_eq!(target(&check(&text, &[]), &["m", "n"]), block(2, MANY, KeyChoice::Call { entry: 1 }));
}

#[test]
fn an_empty_block_gives_way_to_what_is_passed() {
    let child = using("aws.x") + "provider \"aws\" { alias = \"x\" }";
    assert_eq!(
        target(&check(&calling("count = 1\nproviders = { aws.x = aws.one }", &child), &[]), &["m"]),
        block(1, ONE, KeyChoice::None)
    );
    assert_eq!(target(&check(&calling("count = 1", &child), &[]), &["m"]), block(0, 0, KeyChoice::None));
}

#[test]
fn a_key_is_given_exactly_where_the_block_has_for_each() {
    assert_eq!(
        target(&check(&(using("aws.many[\"a\"]") + BLOCKS), &[]), &[]),
        block(0, MANY, KeyChoice::Resource)
    );
    check(&(using("aws.many") + BLOCKS), &["error main.tf:1 Provider instance key missing"]);
    check(&(using("aws.one[\"a\"]") + BLOCKS), &["error main.tf:1 Provider has no instance keys"]);
    let child = requiring("aws", "aws", "aws.x") + &using("aws.x[\"a\"]");
    check(
        &calling("providers = { aws.x = aws.many[\"a\"] }", &child),
        &["error m/main.tf:4 Provider has no instance keys"],
    );
}

#[test]
fn one_mistake_in_a_call_is_one_error_and_breaks_the_route() {
    let expecting = |source| requiring("aws", source, "aws.x") + &using("aws.x");
    for (arguments, child, error) in [
        ("", expecting("aws"), "main.tf:1 Provider configuration not passed"),
        ("", using("aws.one"), "m/main.tf:1 Undeclared provider configuration"),
        (
            "providers = { aws.x = aws.absent }",
            expecting("aws"),
            "main.tf:3 Undeclared provider configuration",
        ),
        ("providers = { aws.x = aws.many }", expecting("aws"), "main.tf:3 Provider instance key missing"),
        ("providers = { aws.x = aws.one }", expecting("other/aws"), "main.tf:3 Wrong provider passed"),
        (
            "providers = { aws = aws }",
            format!("{RESOURCE}\nprovider \"aws\" {{ a = 1 }}"),
            "main.tf:3 Provider is configured twice",
        ),
    ] {
        assert_eq!(
            target(&check(&calling(arguments, &child), &[&format!("error {error}")]), &["m"]),
            RouteTarget::Broken
        );
    }
}

#[test]
fn a_name_that_the_module_does_not_declare_still_works_for_a_provider_without_a_source() {
    let loaded = check(
        &calling("providers = { aws = aws.one }", RESOURCE),
        &["warning main.tf:3 Module does not expect this provider"],
    );
    assert_eq!(target(&loaded, &["m"]), block(1, ONE, KeyChoice::None));
}

#[test]
fn a_default_that_is_only_inherited_cannot_be_passed_on() {
    let inner = format!(
        "module \"n\" {{\nsource = \"../n\"\nproviders = {{ aws = aws }}\n}}\n-- n/main.tf --\n{RESOURCE}"
    );
    check(&calling("", &inner), &["error m/main.tf:3 Undeclared provider configuration"]);
}

#[test]
fn nothing_above_a_module_that_configures_a_provider_may_repeat_or_wait() {
    let child = "module \"n\" { source = \"../n\" }\n-- n/main.tf --\nprovider \"aws\" { region = \"r\" }";
    for arguments in ["count = 1", "for_each = {}", "lifecycle { enabled = true }", "depends_on = [local.a]"]
    {
        let text = calling(arguments, child) + "\n-- locals.tf --\nlocals { a = 1 }";
        check(&text, &["error main.tf:3 Module with its own provider configuration"]);
    }
    check(&calling("depends_on = []", child), &[]);
    check(&calling("count = 1", "provider \"aws\" {\nalias = \"x\"\nfor_each = {}\n}"), &[]);
}

#[test]
fn a_root_that_expects_an_alias_can_be_validated_but_not_planned() {
    let fixture = || files(&(requiring("aws", "aws", "aws.x") + &using("aws.x")));
    fixture().check(&["error main.tf:4 Undeclared provider configuration"]);
    fixture().partial().check(&["warning main.tf:2 Provider configuration not passed"]);
    assert_eq!(target(&fixture().validating().check(&[]), &[]), RouteTarget::Implied(0));
}

#[test]
fn a_provider_should_not_share_its_for_each_with_what_uses_it() {
    let repeating = |provider: &str, resource: &str| {
        format!(
            "resource \"a_b\" \"c\" {{\nfor_each = {resource}\nprovider = a.x[each.key]\n}}\n\
             provider \"a\" {{\nalias = \"x\"\nfor_each = {provider}\n}}\nlocals {{\nall = []\nsome = []\n}}"
        )
    };
    check(
        &repeating("toset( local.all )", "toset(local.all)"),
        &["warning main.tf:2 Provider and its user share a `for_each`"],
    );
    check(&repeating("toset(local.all)", "toset(local.some)"), &[]);
    check(&repeating("{ k = 1 }", "{ k = 1 }"), &[]);
}
