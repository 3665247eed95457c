//! Plugins that misbehave.

use std::fs;
use std::io::Read;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nigari::{Options, Plan};
use tokio::signal::unix::SignalKind;

use crate::support::{Project, check_diagnostic, evaluate, only_diagnostic, output};

/// Three instances that need the plugin, and an output that does not.
pub fn project(text: &str) -> Project {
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

pub fn require(project: &Project, requirement: &str) {
    project.write(
        "versions.tf",
        &format!("terraform {{\nrequired_providers {{\ntest = {{ {requirement} }}\n}}\n}}"),
    );
}

#[track_caller]
pub fn check_fault(project: &Project, plan: &Plan, words: &[&str]) {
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
pub fn run(command: &mut Command) -> (bool, String) {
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
