//! Runs a program to its end, and measures it.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use wait4::Wait4;

/// A peer is stopped after this long, and is then known only to take longer.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Measured {
    pub time: Duration,
    pub megabytes: f64,
    pub output: String,
}

/// The flag with which this program runs the binary and reports on it, in place of any benchmark.
pub const MEASURE: &str = "--measure";

/// A child's peak memory starts at its parent's, so the parent must be a new, small process.
pub fn report_on_binary(flags: &[String]) {
    let started = Instant::now();
    let child = Command::new(env!("CARGO_BIN_EXE_nigari")).args(flags).stderr(Stdio::null()).spawn();
    let usage = child.unwrap().wait4().unwrap().rusage;
    eprint!("{} {}", started.elapsed().as_secs_f64(), usage.maxrss);
}

pub fn nigari(directory: &Path, flags: &[&str]) -> Measured {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([MEASURE, "plan", "--json"]).args(flags).current_dir(directory);
    let report =
        String::from_utf8(command.stdout(File::create(&output).unwrap()).output().unwrap().stderr).unwrap();
    let figures: Vec<f64> = report.split(' ').map(|figure| figure.parse().unwrap()).collect();
    let output = fs::read_to_string(output).unwrap();
    Measured { time: Duration::from_secs_f64(figures[0]), megabytes: figures[1] / 1e6, output }
}

/// The median of several runs, whose answer is checked.
pub fn checked_median(mut all: Vec<Measured>, answer: Option<usize>) -> Measured {
    assert!(all.iter().all(|run| run.output == all[0].output), "the runs differ");
    let plan: Json = serde_json::from_str(&all[0].output).unwrap();
    let diagnostics = plan["diagnostics"].as_array().unwrap();
    match answer {
        Some(answer) => assert_eq!(
            (&plan["output_changes"]["check"]["after"], &diagnostics[..]),
            (&answer.into(), &[][..])
        ),
        None => assert!(diagnostics.len() == 1 && diagnostics[0]["cycle"].is_array()),
    }
    all.sort_by_key(|run| run.time);
    all.swap_remove(all.len() / 2)
}

/// Those of OpenTofu and Terraform that are on the PATH.
pub fn peers() -> Vec<&'static str> {
    ["tofu", "terraform"].into_iter().filter(|peer| offline(peer).arg("version").output().is_ok()).collect()
}

fn offline(peer: &str) -> Command {
    let mut command = Command::new(peer);
    command.env("CHECKPOINT_DISABLE", "1").env("TF_CLI_CONFIG_FILE", "/dev/null");
    command
}

/// The time of one `plan`, after an `init` that is not counted. `None` if it outlasts [`PATIENCE`].
pub fn peer_plan(peer: &str, directory: &Path, answer: Option<usize>) -> Option<Duration> {
    let no_plugins = tempfile::tempdir().unwrap();
    let plugin_flag = format!("-plugin-dir={}", no_plugins.path().display());
    if fs::read_dir(directory).unwrap().any(|entry| entry.unwrap().path().is_dir()) {
        offline(peer).args(["init", "-backend=false", &plugin_flag]).current_dir(directory).output().unwrap();
    }
    let (output, mut command) = (tempfile::NamedTempFile::new().unwrap(), offline(peer));
    command.args(["plan", "-json", "-input=false", "-lock=false", "-refresh=false"]).current_dir(directory);
    let started = Instant::now();
    let mut child = command.stdout(File::create(&output).unwrap()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait()).unwrap();
            return None;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let (time, output) = (started.elapsed(), fs::read_to_string(output).unwrap());
    // Its stream of events leaves the values of outputs out, so only the outcome can be checked.
    assert!(output.contains(if answer.is_some() { "\"change_summary\"" } else { "Cycle" }), "{peer} failed");
    Some(time)
}
