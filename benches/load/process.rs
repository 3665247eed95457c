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

/// `None` if it outlasts `patience`.
fn measure(command: &mut Command, directory: &Path, patience: Option<Duration>) -> Option<Measured> {
    let output = tempfile::NamedTempFile::new().unwrap();
    command
        .current_dir(directory)
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .stdout(File::create(&output).unwrap());
    let started = Instant::now();
    let mut child = command.spawn().unwrap();
    let mut megabytes = 0.0;
    match patience {
        None => megabytes = child.wait4().unwrap().rusage.maxrss as f64 / 1e6,
        Some(patience) => {
            while child.try_wait().unwrap().is_none() {
                if started.elapsed() > patience {
                    child.kill().and_then(|()| child.wait()).unwrap();
                    return None;
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
    Some(Measured { time: started.elapsed(), megabytes, output: fs::read_to_string(output).unwrap() })
}

pub fn nigari(directory: &Path, flags: &[&str]) -> Measured {
    measure(Command::new(env!("CARGO_BIN_EXE_nigari")).args(["plan", "--json"]).args(flags), directory, None)
        .unwrap()
}

/// The median of several runs, whose answer is checked.
pub fn plan(directory: &Path, flags: &[&str], runs: usize, answer: Option<usize>) -> Measured {
    let mut all: Vec<_> = (0..runs).map(|_| nigari(directory, flags)).collect();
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
    all.swap_remove(runs / 2)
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
        measure(offline(peer).args(["init", "-backend=false", &plugin_flag]), directory, None);
    }
    let run = measure(
        offline(peer).args(["plan", "-json", "-input=false", "-lock=false"]),
        directory,
        Some(PATIENCE),
    )?;
    // Its stream of events leaves the values of outputs out, so only the outcome can be checked.
    assert!(
        run.output.contains(if answer.is_some() { "\"change_summary\"" } else { "Cycle" }),
        "{peer} failed"
    );
    Some(run.time)
}
