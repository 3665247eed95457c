//! The stream of `tofu test -json`.

use std::io::{self, Write};
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use nigari_api::internal::holds_secret;
use nigari_text::counted;
use serde_json::{Map, Value as Json, json};

use super::verbose::{self, masked};
use super::{FileReport, Finding, Report, Status};
use crate::{Coverage, PointKind};

/// That of OpenTofu's machine-readable messages.
const UI_VERSION: &str = "1.2";

impl Report {
    /// Writes the messages of `tofu test -json`, one on a line, each with `now` as its time.
    pub fn write_json(&self, out: impl Write, now: SystemTime) -> io::Result<()> {
        let mut stream =
            Stream { out, time: DateTime::<Utc>::from(now).to_rfc3339_opts(SecondsFormat::Micros, true) };
        let (version, none) = (env!("CARGO_PKG_VERSION"), json!({}));
        stream.send(
            "version",
            &format!("nigari {version}"),
            &json!({"nigari": version, "ui": UI_VERSION}),
            None,
        )?;
        for (at, diagnostic) in self.diagnostics.iter().enumerate() {
            let keys =
                self.directories.get(at).map_or(none.clone(), |directory| json!({"@directory": directory}));
            stream.finding(&diagnostic.clone().into(), &keys)?;
        }
        if !self.has_run {
            return Ok(());
        }
        let names =
            |file: &FileReport| (file.path.clone(), Json::from_iter(file.runs.iter().map(|it| it.name())));
        let runs = self.files.iter().map(|file| file.runs.len()).sum();
        let found = format!("Found {} and {}", counted(self.files.len(), "file"), counted(runs, "run block"));
        stream.send(
            "test_abstract",
            &found,
            &none,
            Some(Json::Object(self.files.iter().map(names).collect())),
        )?;
        self.files.iter().try_for_each(|file| stream.file(file))?;
        if let Some(coverage) = &self.coverage {
            stream.send("test_coverage", "Coverage", &none, Some(of_coverage(coverage)))?;
        }
        let summary = json!({
            "status": self.status().name(),
            "passed": self.count(Status::Pass),
            "failed": self.count(Status::Fail),
            "errored": self.count(Status::Error),
            "skipped": self.count(Status::Skip),
        });
        let (word, counts) = self.verdict();
        stream.send("test_summary", &format!("{word} {counts}"), &none, Some(summary))
    }
}

struct Stream<W> {
    out: W,
    time: String,
}

impl<W: Write> Stream<W> {
    fn file(&mut self, file: &FileReport) -> io::Result<()> {
        let (path, status, mut keys) = (&file.path, file.status().name(), json!({"@testfile": file.path}));
        if let Some(directory) = &file.directory {
            keys["@directory"] = json!(directory);
        }
        self.send(
            "test_file",
            &format!("{path}... {status}"),
            &keys,
            Some(json!({"path": path, "status": status})),
        )?;
        for run in &file.runs {
            let (name, status) = (run.name(), run.status.name());
            keys["@testrun"] = json!(name);
            let body = json!({"path": path, "run": name, "status": status});
            self.send("test_run", &format!("  \"{name}\"... {status}"), &keys, Some(body))?;
            match &run.plan {
                Some((plan, true)) => {
                    self.send("test_state", "The state", &keys, Some(verbose::state(plan)?))?
                }
                Some((plan, false)) => {
                    self.send("test_plan", "The plan", &keys, Some(verbose::plan(plan)?))?
                }
                None => {}
            }
            run.findings.iter().try_for_each(|finding| self.finding(finding, &keys))?;
        }
        Ok(())
    }

    fn finding(&mut self, Finding { diagnostic, difference }: &Finding, keys: &Json) -> io::Result<()> {
        let (mut body, mut keys) = (serde_json::to_value(diagnostic)?, keys.clone());
        if let Some([left, right]) = difference.as_ref().filter(|sides| !sides.iter().any(holds_secret)) {
            let (left, right) = (masked(left)?, masked(right)?);
            body["difference"] = json!({
                "before": left["after"], "before_sensitive": false,
                "after": right["after"], "after_unknown": right["after_unknown"], "after_sensitive": false,
            });
        }
        let (level, label) = if diagnostic.is_error() { ("error", "Error") } else { ("warn", "Warning") };
        keys["@level"] = json!(level);
        self.send("diagnostic", &format!("{label}: {}", diagnostic.summary()), &keys, Some(body))
    }

    /// `body` goes under the name of the kind.
    fn send(&mut self, kind: &str, message: &str, keys: &Json, body: Option<Json>) -> io::Result<()> {
        let own = [
            ("@level", "info"),
            ("@message", message),
            ("@module", "tofu.ui"),
            ("@timestamp", &self.time),
            ("type", kind),
        ];
        let mut line = Map::from_iter(own.map(|(key, text)| (key.into(), text.into())));
        line.extend(
            keys.as_object().cloned().into_iter().flatten().chain(body.map(|body| (kind.into(), body))),
        );
        writeln!(self.out, "{}", Json::Object(line))
    }
}

fn of_coverage(coverage: &Coverage) -> Json {
    let points = coverage.points().iter().map(|point| {
        let kind = match point.kind() {
            PointKind::Block => "block",
            PointKind::TrueArm => "true_arm",
            PointKind::FalseArm => "false_arm",
            PointKind::Validation => "validation",
        };
        let start = point.location().start();
        json!({"kind": kind, "path": point.path, "line": start.line, "column": start.column, "runs": point.runs()})
    });
    json!({"format_version": "1.0", "points": Json::from_iter(points)})
}
