//! Runs `git` so that it writes nothing, connects to nothing, and starts no program that a setting names.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use nigari_model::Code;

use crate::GitError;

/// The only variables of git's own that are passed on. The others, which a hook is given, would have it read
/// another repository than the one that holds the folder, or write a trace.
const KEPT_PREFIXES: [&str; 5] =
    ["GIT_CONFIG_", "GIT_CEILING_", "GIT_DISCOVERY_", "GIT_ATTR_NOSYSTEM", "GIT_EXEC_PATH"];

const FORCED: [(&str, &str); 4] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    // A partial clone would fetch what it lacks. A git too old to know the first is left no way to do so.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
];

/// A monitor is run whenever the index is read. An older git takes any word for its name, even `false`.
const SETTINGS: [&str; 2] = ["core.fsmonitor=", "core.hooksPath=/dev/null"];

#[derive(Clone)]
pub(crate) struct Git {
    pub folder: PathBuf,
    environment: Arc<[(OsString, OsString)]>,
}

impl Git {
    pub fn new(folder: PathBuf, environment: impl Iterator<Item = (OsString, OsString)>) -> Git {
        let safe = |(name, value): (OsString, OsString)| match name.to_string_lossy().to_ascii_uppercase() {
            // A relative entry would find a `git` among the files that are under review.
            upper if upper == "PATH" => {
                let path = env::join_paths(env::split_paths(&value).filter(|it| it.is_absolute())).ok()?;
                (!path.is_empty()).then_some((name, path))
            }
            upper if upper.starts_with("GIT_") && !KEPT_PREFIXES.iter().any(|it| upper.starts_with(it)) => {
                None
            }
            _ => Some((name, value)),
        };
        Git { folder, environment: environment.filter_map(safe).collect() }
    }

    pub fn at(&self, folder: PathBuf) -> Git {
        Git { folder, environment: self.environment.clone() }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.env_clear().envs(self.environment.iter().cloned()).envs(FORCED).stdin(Stdio::null());
        command.arg("-C").arg(&self.folder).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.args(arguments);
        command
    }

    /// What it printed, without the last line break.
    pub fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        let output = self.command(arguments).output().map_err(cannot_run)?;
        let text =
            String::from_utf8_lossy(if output.status.success() { &output.stdout } else { &output.stderr });
        let text = text.strip_suffix('\n').unwrap_or(&text);
        match output.status.success() {
            true => Ok(text.into()),
            false => {
                let detail = format!("Git cannot read {}:\n{text}", self.folder.display());
                Err(GitError::new(Code::UnreadableRepository, detail))
            }
        }
    }

    /// The value of a setting, if it has one. Whatever git takes for true is `true`.
    pub fn setting(&self, name: &str) -> Option<String> {
        let value = self.run(&["config", "--type=bool", "--get", name]);
        value.or_else(|_| self.run(&["config", "--get", name])).ok()
    }
}

pub(crate) fn cannot_run(error: io::Error) -> GitError {
    let detail = format!("The program git cannot be run: {error}. Install it, or compare two folders.");
    GitError::new(Code::UnreadableRepository, detail)
}
