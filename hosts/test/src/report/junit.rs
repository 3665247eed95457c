//! The report as JUnit XML.

use std::io::{self, Write};

use nigari_text::{Palette, Plain};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::text::write_finding;
use super::{Finding, Report, Status};

impl Report {
    /// Writes a test suite for each file, with a test case for each run. Each error that kept a module's tests from
    /// running is a test case too, so that the report never looks clean.
    pub fn write_junit(&self, out: impl Write) -> io::Result<()> {
        let (mut report, mut loading) = (quick_junit::Report::new("nigari test"), TestSuite::new("loading"));
        for (at, error) in self.diagnostics.iter().enumerate().filter(|(_, it)| it.is_error()) {
            let place = error.location().map_or(error.code().into(), ToString::to_string);
            let module = self.directories.get(at).map_or(".", String::as_str);
            loading.add_test_case(case(module, &place, Status::Error, &[error.clone().into()])?);
        }
        report.add_test_suites((loading.tests > 0).then_some(loading));
        for file in &self.files {
            let mut suite = TestSuite::new(text(&file.path));
            for run in &file.runs {
                suite.add_test_case(case(&file.path, run.name(), run.status, &run.findings)?);
            }
            report.add_test_suite(suite);
        }
        report.serialize(out).map_err(io::Error::other)
    }
}

fn case(class: &str, name: &str, status: Status, findings: &[Finding]) -> io::Result<TestCase> {
    let mut outcome = match status {
        Status::Pass => TestCaseStatus::success(),
        Status::Skip => TestCaseStatus::skipped(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(error) = findings.iter().map(|it| &it.diagnostic).find(|it| it.is_error()) {
        let mut all = Vec::new();
        findings.iter().try_for_each(|it| write_finding(&mut all, it, Palette { has_color: false }))?;
        let message = text(error.detail().lines().next().unwrap_or(error.summary()));
        outcome
            .set_type(error.code())
            .set_message(message)
            .set_description(xml(&String::from_utf8_lossy(&all)));
    }
    let mut case = TestCase::new(text(name), outcome);
    case.set_classname(text(class));
    Ok(case)
}

fn text(line: &str) -> String {
    xml(&Plain(line).to_string())
}

/// Besides control characters, these two cannot stand in XML.
fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
