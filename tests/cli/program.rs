//! Runs the program in a folder, with an empty environment.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value as Json;
use tempfile::TempDir;

pub struct Folder {
    pub path: PathBuf,
    /// Stands for the home directory too, so that no cache is left behind.
    scratch: TempDir,
    environment: Vec<(String, String)>,
}

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new(main: impl AsRef<[u8]>) -> Folder {
        Folder::empty().with("main.tf", main)
    }

    pub fn empty() -> Folder {
        let scratch = TempDir::new().unwrap();
        Folder { path: scratch.path().to_owned(), scratch, environment: Vec::new() }
    }

    pub fn example(name: &str) -> Folder {
        Folder { path: Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name), ..Folder::empty() }
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Folder {
        let path = self.scratch.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Folder {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path.join(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nigari"));
        command.args(arguments).current_dir(&self.path).env_clear().env("HOME", self.scratch.path());
        command.envs(self.environment.clone());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn pipe(&self, input: &str, arguments: &[&str]) -> Ran {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        file.rewind().unwrap();
        self.command(arguments).stdin(file).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    /// The results of a run that had nothing to complain of.
    #[track_caller]
    pub fn clean(&self) -> &str {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""), "{}", self.stdout);
        &self.stdout
    }

    /// The one line that it printed.
    #[track_caller]
    pub fn json(&self) -> Json {
        assert_eq!((self.stdout.lines().count(), self.stderr.as_str()), (1, ""));
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn transcript(&self) -> String {
        format!("status {}\n--- stdout\n{}--- stderr\n{}", self.status.unwrap(), self.stdout, self.stderr)
    }
}

/// One key of each object in an array.
#[track_caller]
pub fn each(array: &Json, key: &str) -> Json {
    array.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
