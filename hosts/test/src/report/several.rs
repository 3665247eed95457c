//! Puts together the report of a command, which may test several modules.

use std::path::Path;

use nigari_api::Diagnostic;

use super::{FileReport, Report};
use crate::Coverage;
use crate::search::clean;

/// One report of several modules' own, each with the folder that its paths are to start with.
pub fn merged<'a>(modules: impl IntoIterator<Item = (&'a Path, Report)>) -> Report {
    let mut all = Report::default();
    for (directory, report) in modules {
        let directory = clean(&directory.to_string_lossy());
        let inside = |path: &str| clean(&format!("{directory}/{path}"));
        all.has_run |= report.has_run;
        all.directories.extend(report.diagnostics.iter().map(|_| directory.clone()));
        all.diagnostics.extend(report.diagnostics);
        let placed = |file: FileReport| FileReport {
            path: inside(&file.path),
            directory: Some(directory.clone()),
            ..file
        };
        all.files.extend(report.files.into_iter().map(placed));
        if let Some(mut own) = report.coverage {
            own.points.iter_mut().for_each(|point| point.path = inside(&point.path));
            all.coverage.get_or_insert_default().points.append(&mut own.points);
        }
        all.touched.files.extend(report.touched.files);
        all.touched.directories.extend(report.touched.directories);
    }
    all.coverage.iter_mut().for_each(Coverage::merge);
    all
}

/// Adds to one module's report what its providers said as they ended.
pub fn with_last_words(mut report: Report, diagnostics: Vec<Diagnostic>) -> Report {
    report.diagnostics.extend(diagnostics);
    report
}
