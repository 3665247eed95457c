//! Short ways to write a test file, and a provider with one type.

use std::sync::LazyLock;
use std::time::SystemTime;

use nigari_api::{Engine, HostError, MemoryFiles, Nesting, Options, Providers, Schema, SchemaRequest, Type};
use nigari_test::{Report, Tests};

/// In each text `;` stands for a line break.
pub fn tests(files: &[(&str, &str)]) -> Tests {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(2).unwrap());
    let files =
        files.iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, text.replace(';', "\n")));
    Tests::new(&ENGINE, ".", files.clone(), Options::new(".").files(files).clock(SystemTime::UNIX_EPOCH))
}

pub fn one(main: &str, test: &str) -> Tests {
    tests(&[("main.tf", main), ("a.tftest.hcl", test)])
}

/// A run with these lines, and an assertion for each condition.
pub fn run(name: &str, lines: &str, conditions: &[&str]) -> String {
    let assertions =
        conditions.iter().map(|it| format!("assert {{;condition = {it};error_message = \"Wrong.\";}};"));
    format!("run \"{name}\" {{;{lines};{}}};", String::from_iter(assertions))
}

pub const PLAN: &str = "command = plan";

pub fn text(report: &Report) -> String {
    let mut text = Vec::new();
    report.write_text(&mut text, false).unwrap();
    String::from_utf8(text).unwrap()
}

/// The text, the JSON and the XML.
pub fn all_forms(report: &Report) -> String {
    let mut all = text(report).into_bytes();
    report.write_json(&mut all, SystemTime::UNIX_EPOCH).unwrap();
    report.write_junit(&mut all).unwrap();
    String::from_utf8(all).unwrap()
}

/// Each run's status, with the codes of its diagnostics.
#[track_caller]
pub fn check(tests: Tests, expected: &[&str]) -> Report {
    let report = tests.run();
    let runs = report.files().iter().flat_map(|file| file.runs());
    let outcomes = runs
        .map(|run| run.diagnostics().fold(run.status().name().to_owned(), |all, it| all + " " + it.code()));
    let found = Vec::from_iter(report.diagnostics().iter().map(|it| it.code().to_owned()).chain(outcomes));
    assert_eq!(found, expected, "{}", text(&report));
    report
}

pub struct Typed;

impl Providers for Typed {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let rule = Schema::new().optional("port", Type::NUMBER).computed("id", Type::STRING);
        let thing = Schema::new()
            .computed("id", Type::STRING)
            .optional("name", Type::STRING)
            .optional("size", Type::NUMBER)
            .computed("size", Type::NUMBER)
            .computed("zones", Type::list(Type::STRING))
            .computed("pin", Type::STRING)
            .sensitive("pin", Type::STRING)
            .block("rule", Nesting::List, rule);
        Ok(Some(if request.resource_type().is_some() {
            thing
        } else {
            Schema::new().optional("region", Type::STRING)
        }))
    }
}
