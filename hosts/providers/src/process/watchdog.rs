//! Ends a plugin if this process dies with no chance to do so itself.

use std::io::{self, PipeWriter, Write};
use std::path::Path;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// Reads the plugin's id, waits for the end of its input, and cleans up.
const SCRIPT: &str = r#"read -r plugin && { read -r _; kill -s KILL "$plugin"; }; command -p rm -rf -- "$1""#;

/// A shell that waits on a pipe whose other end only this process holds, so that the system closes it however
/// this process ends. Dropping it calls it off.
pub struct Watchdog {
    /// Killed before the pipe is closed, since by then the plugin's id may be another process's.
    shell: Child,
    pipe: PipeWriter,
}

impl Watchdog {
    /// It starts before the plugin does. A plugin that starts as this process dies, and so is never named to
    /// it, ends when it writes its handshake to a closed pipe.
    pub fn start(socket_directory: &Path) -> io::Result<Watchdog> {
        let (input, pipe) = io::pipe()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "nigari-watchdog"]).arg(socket_directory).env_clear().current_dir("/");
        command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        // A signal to our whole group must not reach it. The plugin stays in ours, where it can use the terminal.
        #[cfg(unix)]
        command.process_group(0);
        Ok(Watchdog { shell: command.spawn()?, pipe })
    }

    pub fn guard(&mut self, plugin: u32) -> io::Result<()> {
        self.pipe.write_all(format!("{plugin}\n").as_bytes())
    }

    /// Calls it off and waits for it to end.
    pub async fn dismiss(mut self) {
        _ = self.shell.kill().await;
    }
}
