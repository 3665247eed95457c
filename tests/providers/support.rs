//! A root module beside a mirror that holds the test plugin.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nigari::plugins::Plugins;
use nigari::{Diagnostic, Engine, Evaluation, Options, Plan};
use tempfile::TempDir;

pub const REQUIRED: &str =
    "terraform {\n  required_providers {\n    test = { source = \"hashicorp/test\" }\n  }\n}\n";

pub struct Project(TempDir);

impl Project {
    /// The mirror has version 1.0.0 of `hashicorp/test`, under a host that is not the default one.
    pub fn new(main: &str) -> Project {
        let project = Project(TempDir::new().unwrap());
        project.write("main.tf", main);
        project.install("mirror/example.com/hashicorp/test/1.0.0");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Puts the test plugin in the folder of a version, and gives the folder of its package.
    pub fn install(&self, version: &str) -> PathBuf {
        let plugin = Path::new(env!("CARGO_BIN_EXE_nigari")).with_file_name("nigari-test-plugin");
        assert!(plugin.exists(), "run `cargo build -p nigari-providers` first, or a plain `cargo test`");
        let os = std::env::consts::OS.replace("macos", "darwin");
        let arch = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
        let package = self.path(&format!("{version}/{os}_{arch}"));
        fs::create_dir_all(&package).unwrap();
        std::os::unix::fs::symlink(plugin, package.join("terraform-provider-test_v1")).unwrap();
        package
    }

    /// The program, in this folder and with a home and a cache inside it.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nigari"));
        command.args(arguments).current_dir(self.path("")).env_clear().env("HOME", self.path("home"));
        command
    }

    pub fn plugins(&self) -> Plugins {
        Plugins::from_mirror(self.path("mirror")).working_directory(self.path(""))
    }

    pub fn options(&self, plugins: &Plugins) -> Options {
        Options::new(self.path("")).glue(plugins.clone()).providers(plugins.clone())
    }

    pub fn plan(&self) -> Plan {
        self.plan_with(&self.plugins())
    }

    pub fn plan_with(&self, plugins: &Plugins) -> Plan {
        evaluate(self.options(plugins)).plan().wait().unwrap()
    }

    /// What the plugins have noted, in order, of the calls whose names start with one of these.
    pub fn calls(&self, names: &[&str]) -> Vec<String> {
        let calls = self.notes().into_iter().map(|(_, call)| call);
        calls.filter(|call| names.iter().any(|name| call.starts_with(name))).collect()
    }

    pub fn has_running_plugin(&self) -> bool {
        let probe = |id: &str| Command::new("sh").args(["-c", &format!("kill -0 {id}")]).output();
        self.notes().iter().any(|(id, call)| call == "start" && probe(id).unwrap().status.success())
    }

    fn notes(&self) -> Vec<(String, String)> {
        let text = fs::read_to_string(self.path("calls")).unwrap_or_default();
        text.lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, call)| (id.into(), call.into()))
            .collect()
    }
}

pub fn evaluate(options: Options) -> Evaluation {
    Engine::with_threads(2).unwrap().evaluate(options)
}

/// The output `o` of a plan that has no errors, as text.
#[track_caller]
pub fn output(plan: &Plan) -> String {
    assert!(!plan.has_errors(), "{:#?}", plan.diagnostics());
    plan.outputs()["o"].to_string()
}

#[track_caller]
pub fn only_diagnostic(plan: &Plan) -> &Diagnostic {
    let [diagnostic] = plan.diagnostics() else { panic!("not one diagnostic: {:#?}", plan.diagnostics()) };
    diagnostic
}

/// Checks that there is one diagnostic, where it is, and a part of what it says.
#[track_caller]
pub fn check_diagnostic(plan: &Plan, line: usize, words: &str) {
    let diagnostic = only_diagnostic(plan);
    assert_eq!(diagnostic.location().map(|it| it.line()), Some(line), "{diagnostic}");
    assert!(diagnostic.detail().contains(words), "{diagnostic}");
}
