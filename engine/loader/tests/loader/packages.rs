use nigari_model::{BoundCall, DEFAULT_HOST};

use crate::fixture::{Fixture, check, files, module};

fn installed(source: &str, version: &str, inner_source: &str) -> Fixture {
    files(&format!(
        r#"
        module "net" {{
          source  = "{source}"
          version = {version}
        }}
        -- .terraform/modules/modules.json --
        {{"Modules": [
          {{"Key": "", "Source": "", "Dir": "."}},
          {{"Key": "net", "Source": "{DEFAULT_HOST}/org/net/aws//a", "Version": "1.2.3", "Dir": ".terraform/modules/net/a"}},
          {{"Key": "net.inner", "Source": "git::https://example.invalid/r.git", "Dir": ".terraform/modules/net.inner"}}
        ]}}
        -- .terraform/modules/net/a/main.tf --
        module "inner" {{ source = "{inner_source}" }}
        -- .terraform/modules/net/b/main.tf --
        locals {{}}
        -- .terraform/modules/net.inner/main.tf --
        locals {{}}"#
    ))
}

#[test]
fn installed_modules_are_found_by_their_path_of_calls() {
    for (inner_source, directory) in [("../b", "net/b"), ("git::https://example.invalid/r.git", "net.inner")]
    {
        let loaded = installed("org/net/aws//a", "\"~> 1.2\"", inner_source).check(&[]);
        assert_eq!(module(&loaded, &["net", "inner"]).directory, format!(".terraform/modules/{directory}"));
    }
}

#[test]
fn a_copy_of_another_source_or_version_is_not_installed() {
    for (source, version) in
        [("org/net/aws//a", "\"~> 1.3\""), ("org/net/aws", "null"), ("org/other/aws//a", "null")]
    {
        installed(source, version, "../b").check(&["error main.tf:1 Module not installed"]);
        let loaded =
            installed(source, version, "../b").partial().check(&["warning main.tf:1 Module not installed"]);
        assert!(matches!(module(&loaded, &[]).calls[0], BoundCall::Missing { is_error: false }));
    }
}

#[test]
fn a_relative_source_stays_in_its_package() {
    installed("org/net/aws//a", "null", "../../net.inner")
        .check(&["error .terraform/modules/net/a/main.tf:1 Module source leaves its package"]);
    check("module \"m\" { source = \"../shared\" }\n-- ../shared/main.tf --\nlocals {}", &[]);
}

#[test]
fn only_a_registry_source_takes_a_version() {
    for source in ["./m", "git::https://example.invalid/r.git"] {
        installed(source, "\"1.0.0\"", "../b").check(&["error main.tf:2 Version on a source that has none"]);
    }
    installed("org/net/aws//a", "\"latest\"", "../b").check(&["error main.tf:3 Invalid version constraint"]);
}

#[test]
fn a_manifest_that_is_not_json_is_named() {
    let fixture =
        installed("org/net/aws//a", "null", "../b").file(".terraform/modules/modules.json", Some(b"{"));
    assert!(
        fixture.check(&["error main.tf:1 Module not installed"]).problems[0].detail.contains("modules.json")
    );
}

#[test]
fn the_host_is_asked_first() {
    let fixture = installed("example.invalid/o/n/s//b", "\"2\"", "../b").host(|request| {
        assert_eq!((request.source, request.version), ("example.invalid/o/n/s", Some("2")));
        assert_eq!(request.call, ["net"]);
        assert!(!request.is_installed);
        Ok(Some("/project/root/.terraform/modules/net".into()))
    });
    assert_eq!(module(&fixture.check(&[]), &["net"]).directory, ".terraform/modules/net/b");
    let refused =
        fixture.host(|_| Err("the mirror is closed".into())).check(&["error main.tf:1 Module not available"]);
    assert!(refused.problems[0].detail.contains("the mirror is closed"));
}

#[test]
fn an_absolute_path_needs_no_installing() {
    let loaded =
        check("module \"m\" { source = \"/project/all//m\" }\n-- ../all/m/main.tf --\nlocals {}", &[]);
    assert_eq!(module(&loaded, &["m"]).directory, "/project/all/m");
}
