//! How a plugin is found, and held to the lock file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use nigari::plugins::Plugins;
use sha2::{Digest, Sha256};

use crate::faults::{check_fault, project, require, run};
use crate::support::{Project, only_diagnostic};

/// Of a package whose program is the word `text`.
const HASH_OF_TEXT: &str = "h1:NPKIJRMy9m7TP4VDsRXRS0pD35Uvvh34dAlo+kRQkD8=";

#[test]
fn the_newest_allowed_version_is_taken_from_a_mirror() {
    let project = project("fine");
    for version in ["1.9.0", "1.10.0", "2.0.0", "3.0.0-rc1"] {
        let package = project.install(&format!("mirror/example.com/hashicorp/test/{version}"));
        fs::remove_file(package.join("terraform-provider-test_v1")).unwrap();
    }
    for (requirement, words) in [
        (r#"source = "hashicorp/test""#, "/2.0.0/"),
        (r#"version = "~> 1.0""#, "/1.10.0/"),
        (r#"version = "3.0.0-rc1""#, "/3.0.0-rc1/"),
        (r#"version = "> 4""#, "at 1.0.0, 1.9.0, 1.10.0, 2.0.0, 3.0.0-rc1, but"),
        (r#"source = "example.org/hashicorp/test""#, "is not in the mirror"),
    ] {
        require(&project, requirement);
        check_fault(&project, &project.plan(), &[words]);
    }
}

#[test]
fn an_installed_provider_is_held_to_the_lock_file() {
    let project = project("fine");
    let plan = || {
        let plugins = Plugins::installed(project.path("")).working_directory(project.path(""));
        project.plan_with(&plugins.cache_directory(project.path("cache")))
    };
    let lock = |version, hashes: &[&str]| lock(&project, version, hashes);
    let program = project
        .install(".terraform/providers/example.com/hashicorp/test/1.0.0")
        .join("terraform-provider-test_v1");
    check_fault(&project, &plan(), &["no .terraform.lock.hcl lists it"]);
    lock("1.1.0", &[]);
    check_fault(&project, &plan(), &["Version 1.1.0", "is not installed"]);
    lock("1.0.0", &[]);
    assert!(!plan().has_errors());

    fs::remove_file(&program).unwrap();
    fs::write(&program, "text").unwrap();
    lock("1.0.0", &["zh:00", HASH_OF_TEXT]);
    check_fault(&project, &plan(), &["cannot be started"]);
    fs::write(&program, "other text").unwrap();
    check_fault(&project, &plan(), &["matches no checksum"]);
    require(&project, r#"version = "> 1""#);
    check_fault(&project, &plan(), &["is locked at 1.0.0"]);
}

fn lock(project: &Project, version: &str, hashes: &[&str]) {
    let entry =
        format!("provider \"example.com/hashicorp/test\" {{\nversion = {version:?}\nhashes = {hashes:?}\n}}");
    project.write(".terraform.lock.hcl", &entry);
}

#[test]
fn providers_are_found_in_the_data_directory() {
    let project = project("fine");
    project.install("elsewhere/providers/example.com/hashicorp/test/1.0.0");
    lock(&project, "1.0.0", &[]);
    let plans = |name| run(project.command(&["plan", "--providers"]).env("TF_DATA_DIR", name)).0;
    assert_eq!(["", "elsewhere"].map(plans), [false, true]);
}

#[test]
fn a_mirror_is_held_to_the_lock_file() {
    let project = project("fine");
    let newer = project.install("mirror/example.com/hashicorp/test/2.0.0");
    fs::remove_file(newer.join("terraform-provider-test_v1")).unwrap();
    project.write(".terraform.lock.hcl", "provider \"example.com/acme/other\" { version = \"1.0.0\" }");
    check_fault(&project, &project.plan(), &["/2.0.0/"]);
    lock(&project, "1.0.0", &[]);
    assert!(!project.plan().has_errors());
    lock(&project, "1.5.0", &[]);
    check_fault(&project, &project.plan(), &["at 1.0.0, 2.0.0, but .terraform.lock.hcl asks for 1.5.0"]);
    fs::write(newer.join("terraform-provider-test_v1"), "other text").unwrap();
    lock(&project, "2.0.0", &[HASH_OF_TEXT]);
    check_fault(&project, &project.plan(), &["matches no checksum"]);
    require(&project, r#"version = "< 2""#);
    check_fault(&project, &project.plan(), &["is locked at 2.0.0"]);
}

/// Replaces the mirror's package with an archive, whose program is made from the test plugin's path.
fn zip_package(project: &Project, program: impl Fn(&Path) -> String) -> PathBuf {
    let plugin = project.install("unpacked");
    let platform = plugin.file_name().unwrap().display();
    let folder = project.path("mirror/example.com/hashicorp/test");
    fs::remove_dir_all(folder.join("1.0.0")).unwrap();
    let path = folder.join(format!("terraform-provider-test_1.0.0_{platform}.zip"));
    let mut archive = zip::ZipWriter::new(fs::File::create(&path).unwrap());
    let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
    archive.start_file("terraform-provider-test_v1", options).unwrap();
    archive.write_all(program(&plugin.join("terraform-provider-test_v1")).as_bytes()).unwrap();
    archive.finish().unwrap();
    path
}

#[test]
fn a_zipped_package_is_unpacked_and_a_damaged_copy_replaced() {
    let project = project("fine");
    let archive = zip_package(&project, |plugin| format!("#!/bin/sh\nexec {plugin:?}\n"));
    let cached = || project.plan_with(&project.plugins().cache_directory(project.path("cache")));
    assert!(!project.plan().has_errors() && !cached().has_errors());

    let hash: String =
        Sha256::digest(fs::read(&archive).unwrap()).iter().map(|it| format!("{it:02x}")).collect();
    lock(&project, "1.0.0", &[&format!("zh:{hash}")]);
    fs::write(project.path(&format!("cache/package-{hash}/terraform-provider-test_v1")), "damage").unwrap();
    assert!(!project.plan().has_errors() && !cached().has_errors());

    lock(&project, "1.0.0", &["zh:00", HASH_OF_TEXT]);
    check_fault(&project, &cached(), &["matches no checksum"]);
    fs::write(&archive, "no archive").unwrap();
    check_fault(&project, &cached(), &["cannot be unpacked"]);
}

#[test]
fn a_zipped_package_may_be_locked_by_its_files() {
    let project = project("fine");
    zip_package(&project, |_| "text".into());
    lock(&project, "1.0.0", &["zh:00", HASH_OF_TEXT]);
    assert!(!only_diagnostic(&project.plan()).detail().contains("checksum"));
}

#[test]
fn a_development_override_wins_over_every_version_and_checksum() {
    for (file, variable) in [
        ("home/.tofurc", None),
        ("home/.terraformrc", None),
        ("home/.terraform.d/mine.tfrc", None),
        ("named", Some(("TF_CLI_CONFIG_FILE", "named"))),
        ("shared/opentofu/tofurc", Some(("XDG_CONFIG_HOME", "shared"))),
    ] {
        let project = project("fine");
        require(&project, r#"version = "9.0.0""#);
        lock(&project, "1.0.0", &[HASH_OF_TEXT]);
        let build = project.install("build");
        project.write(
            file,
            &format!("provider_installation {{ dev_overrides {{ \"hashicorp/test\" = {build:?} }} }}"),
        );
        for flag in ["--providers", "--plugin-dir=mirror"] {
            let (is_clean, said) = run(project.command(&["plan", flag]).envs(variable));
            assert!(is_clean && said.contains("Provider is overridden"), "{file}: {said}");
        }
    }
}
