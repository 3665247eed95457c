//! Ctrl-C and SIGTERM, while a plugin keeps the evaluation waiting.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::program::{Folder, Ran};

const MAIN: &str = r#"
terraform {
  required_providers { slow = { source = "example.test/acme/slow" } }
}
resource "slow_thing" "stuck" {}
output "o" { value = slow_thing.stuck.id }
"#;

/// Says that it has started, and never shakes hands.
const PLUGIN: &str = "#!/bin/sh\necho $$ > starting && /bin/mv starting started\nexec /bin/sleep 600\n";

pub fn send(signal: &str, process: &str) -> bool {
    Command::new("/bin/sh").args(["-c", "kill -s $0 $1", signal, process]).output().unwrap().status.success()
}

/// Also asserts that the plugin is gone.
fn stopped_by(signal: &str) -> Ran {
    let system = std::env::consts::OS.replace("macos", "darwin");
    let machine = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let plugin = format!("mirror/example.test/acme/slow/1.0.0/{system}_{machine}/terraform-provider-slow");
    let folder = Folder::new(MAIN).with(&plugin, PLUGIN);
    fs::set_permissions(folder.path.join(plugin), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = folder.command(&["plan", "--plugin-dir", "mirror", "--trace", "trace.json"]);
    let mut nigari = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path.join("started").exists() && nigari.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    if nigari.try_wait().unwrap().is_none() {
        send(signal, &nigari.id().to_string());
    }
    let ran = Ran::from(nigari.wait_with_output().unwrap());
    assert_eq!(ran.stdout, "", "{}", ran.stderr);
    assert!(!send("0", folder.read("started").trim()), "the plugin is still there");
    assert!(serde_json::from_str::<serde_json::Value>(&folder.read("trace.json")).is_ok());
    ran
}

#[test]
fn ctrl_c_says_what_was_waiting_and_ends_the_plugin() {
    let ran = stopped_by("INT");
    assert_eq!(ran.status, Some(130));
    assert!(ran.stderr.contains("output.o (main.tf:6) waits for slow_thing.stuck"), "{}", ran.stderr);
    assert!(ran.stderr.contains("waits for its provider"), "{}", ran.stderr);
}

#[test]
fn sigterm_ends_the_plugin_quietly() {
    let ran = stopped_by("TERM");
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(143), ""));
}
