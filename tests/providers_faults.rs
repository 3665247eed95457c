//! Plugins that are hard to find, or that misbehave.
#![cfg(all(unix, feature = "cli", feature = "providers"))]

mod providers_support;

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nigari::plugins::Plugins;
use nigari::{Options, Plan};
use providers_support::{Project, check_diagnostic, evaluate, only_diagnostic, output};
use sha2::{Digest, Sha256};
use tokio::signal::unix::SignalKind;

/// Of a package whose program is the word `text`.
const HASH_OF_TEXT: &str = "h1:NPKIJRMy9m7TP4VDsRXRS0pD35Uvvh34dAlo+kRQkD8=";

/// Three instances that need the plugin, and an output that does not.
fn project(text: &str) -> Project {
    Project::new(&format!(
        r#"provider "test" {{}}
        resource "test_thing" "a" {{
          count  = 2
          text   = "{text}"
          secret = "hunter2"
        }}
        resource "test_thing" "b" {{}}
        resource "terraform_data" "kept" {{ input = "kept" }}
        resource "test_thing" "none" {{ count = 0 }}
        output "o" {{ value = terraform_data.kept.input }}
        "#
    ))
}

#[track_caller]
fn check_fault(project: &Project, plan: &Plan, words: &[&str]) {
    let diagnostic = only_diagnostic(plan);
    assert!(diagnostic.is_error() && words.iter().all(|it| diagnostic.detail().contains(it)), "{diagnostic}");
    assert_eq!(plan.outputs()["o"].as_str(), Some("kept"));
    assert!(!project.has_running_plugin());
}

#[test]
fn a_missing_provider_is_one_error() {
    let project = project("fine");
    fs::remove_dir_all(project.path("mirror")).unwrap();
    check_fault(&project, &project.plan(), &["hashicorp/test is not in the mirror"]);
}

#[test]
fn a_failed_start_is_one_error_with_or_without_a_cached_schema() {
    for (mode, words) in [
        ("exit", &["exit status: 3", "no licence for this machine"][..]),
        ("babble", &["\"good morning\" in place of a handshake", "confused"]),
        ("hang", &["did not start within"]),
        ("deaf", &["did not start within"]),
    ] {
        let project = project("fine");
        let cached = || project.plugins().cache_directory(project.path("cache"));
        assert!(!project.plan_with(&cached()).has_errors());
        project.write("mode", mode);
        for plugins in [project.plugins(), cached()] {
            let never_answers = matches!(mode, "hang" | "deaf");
            let plugins =
                if never_answers { plugins.start_timeout(Duration::from_millis(50)) } else { plugins };
            check_fault(&project, &project.plan_with(&plugins), words);
        }
    }
}

#[test]
fn a_provider_with_no_block_fails_once_too() {
    let project = project("fine");
    let main = fs::read_to_string(project.path("main.tf")).unwrap();
    project.write("main.tf", &main.replace("provider \"test\" {}", ""));
    let plan = || project.plan_with(&project.plugins().cache_directory(project.path("cache")));
    assert!(!plan().has_errors());
    project.write("mode", "exit");
    check_fault(&project, &plan(), &["exit status: 3"]);
}

#[test]
fn a_death_in_a_function_is_not_caught_by_try() {
    let project = project("fine");
    require(&project, r#"source = "hashicorp/test""#);
    project.write(
        "call.tf",
        r#"output "p" { value = try(nonsensitive(provider::test::join("crash", sensitive("hunter3"))), 0) }"#,
    );
    let plan = project.plan();
    check_fault(&project, &plan, &["out of luck with (sensitive)"]);
    assert!(plan.outputs().get("p").is_none_or(|it| !it.is_known()));
}

#[test]
fn a_death_in_a_call_is_one_error_that_hides_secrets() {
    let project = project("crash");
    check_fault(&project, &project.plan(), &["exit status: 2", "out of luck with (sensitive)"]);
}

#[test]
fn a_plugin_that_prints_a_lot_is_not_blocked() {
    assert_eq!(output(&project("chatter").plan()), r#""kept""#);
}

#[test]
fn a_plugin_that_will_not_leave_is_killed() {
    let project = project("fine");
    project.write("mode", "stubborn");
    assert!(!project.plan().has_errors() && !project.has_running_plugin());
}

#[test]
fn a_result_is_held_to_the_schema_and_the_configuration() {
    check_diagnostic(&project("garble").plan(), 2, "does not have the type");
    check_diagnostic(&project("rewrite").plan(), 4, "does not keep test_thing.text");
    for (text, planned) in [("rewrite as legacy", "rewritten"), ("defer", "defer")] {
        let plan = project(text).plan();
        let first = plan.resources().iter().find(|it| it.address().name() == "a").unwrap();
        assert_eq!((plan.has_errors(), first.planned().get("text")), (false, Some(planned.into())));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn shutting_down_ends_a_plugin_that_hangs() {
    for (mode, text) in [("hang", "fine"), ("unix", "hang")] {
        let project = project(text);
        project.write("mode", mode);
        let (signal, plugins) = (UnixListener::bind(project.path("signal")).unwrap(), project.plugins());
        let evaluation = evaluate(project.options(&plugins));
        let plan = tokio::spawn(evaluation.plan().into_future());
        signal.accept().unwrap();
        plugins.shut_down().await;
        assert!(!project.has_running_plugin());
        assert!(plan.await.unwrap().unwrap().has_errors());
        assert_eq!(project.calls(&["start"]).len(), 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn dropping_the_last_clone_kills_the_plugins() {
    let project = project("fine");
    project.write("mode", "hang");
    let signal = UnixListener::bind(project.path("signal")).unwrap();
    // With no `Glue`, nothing calls `finish`.
    let evaluation = evaluate(Options::new(project.path("")).providers(project.plugins()));
    let plan = tokio::spawn(evaluation.plan().into_future());
    let (mut plugin, _) = signal.accept().unwrap();
    evaluation.cancel();
    assert!(plan.await.unwrap().is_err());
    drop(evaluation);
    assert_eq!(plugin.read(&mut [0]).unwrap(), 0);
}

#[test]
fn no_plugin_outlives_a_signal() {
    for (name, mode, text) in [("INT", "hang", "fine"), ("INT", "unix", "hang"), ("TERM", "unix", "hang")] {
        let project = project(text);
        project.write("mode", mode);
        let signal = UnixListener::bind(project.path("signal")).unwrap();
        let mut command = project.command(&["plan", "--plugin-dir", "mirror"]);
        fs::create_dir(project.path("tmp")).unwrap();
        command.env("TMPDIR", project.path("tmp"));
        let mut nigari = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        signal.accept().unwrap();
        Command::new("sh").args(["-c", &format!("kill -{name} {}", nigari.id())]).status().unwrap();
        assert!(!nigari.wait().unwrap().success());
        assert!(!project.has_running_plugin(), "{name} while it hangs in mode {mode}");
        assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn no_plugin_outlives_a_signal_that_is_not_caught() {
    // A background shell or `nohup` has these ignored, and a child inherits that. It inherits no handler.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
    let _handlers = runtime.block_on(async {
        [SignalKind::hangup(), SignalKind::quit()].map(|kind| tokio::signal::unix::signal(kind).unwrap())
    });
    for (name, whom) in [("HUP", ""), ("QUIT", ""), ("KILL", ""), ("HUP", "-")] {
        let project = project("hang");
        let signal = UnixListener::bind(project.path("signal")).unwrap();
        fs::create_dir(project.path("tmp")).unwrap();
        let mut command = project.command(&["plan", "--plugin-dir", "mirror"]);
        command.env("TMPDIR", project.path("tmp")).process_group(0);
        let mut nigari = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (mut plugin, _) = signal.accept().unwrap();
        Command::new("sh").args(["-c", &format!("kill -{name} {whom}{}", nigari.id())]).status().unwrap();
        assert!(!nigari.wait().unwrap().success());
        // The deadline only turns a hang into a failure.
        let deadline = Instant::now() + Duration::from_secs(120);
        plugin.set_read_timeout(Some(deadline - Instant::now())).unwrap();
        assert_eq!(plugin.read(&mut [0]).ok(), Some(0), "the plugin outlived SIG{name}");
        while fs::read_dir(project.path("tmp")).unwrap().count() > 0 {
            assert!(Instant::now() < deadline, "its socket outlived SIG{name}");
            std::thread::yield_now();
        }
    }
}

#[test]
fn a_temporary_folder_may_be_too_long_for_a_socket() {
    let project = project("fine");
    let spare = 100usize.saturating_sub(project.path("").as_os_str().len());
    for (mode, length) in [("unix", spare), ("older", spare), ("unix", spare.saturating_sub(20))] {
        let temporary = project.path(&"t".repeat(length));
        fs::create_dir_all(&temporary).unwrap();
        project.write("mode", mode);
        let (is_clean, said) =
            run(project.command(&["plan", "--plugin-dir=mirror"]).env("TMPDIR", temporary));
        assert!(is_clean, "{said}");
    }
}

/// Whether it succeeds, and its diagnostics.
fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_cached_schema_is_not_used_in_another_environment() {
    let project = project("fine");
    project.write("mode", "needs region");
    let plans = |name| run(project.command(&["plan", "--plugin-dir=mirror"]).env(name, "north")).0;
    assert_eq!(["PWD", "OLDPWD", "TEST_REGION", "PWD"].map(plans), [false, false, true, false]);
    assert_eq!(project.calls(&["schema"]).len(), 3);
}

#[test]
fn the_schema_is_asked_for_again_only_if_the_cache_is_damaged() {
    let project = project("fine");
    let schema_calls = || {
        assert!(!project.plan_with(&project.plugins().cache_directory(project.path("cache"))).has_errors());
        project.calls(&["schema"]).len()
    };
    assert_eq!([schema_calls(), schema_calls()], [1, 1]);
    let entry = fs::read_dir(project.path("cache")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&entry).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&entry, bytes).unwrap();
    assert_eq!([schema_calls(), schema_calls()], [2, 2]);
    fs::write(&entry, "").unwrap();
    assert_eq!([schema_calls(), schema_calls()], [3, 3]);
}

#[test]
fn a_plugin_that_needs_the_schema_call_always_gets_it() {
    let project = project("fine");
    project.write("mode", "needs schema call");
    for runs in 1..=2 {
        assert!(!project.plan_with(&project.plugins().cache_directory(project.path("cache"))).has_errors());
        assert_eq!(project.calls(&["schema"]).len(), runs);
    }
}

fn require(project: &Project, requirement: &str) {
    project.write(
        "versions.tf",
        &format!("terraform {{\nrequired_providers {{\ntest = {{ {requirement} }}\n}}\n}}"),
    );
}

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
