//! The diagnostics that no evaluation gives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nigari_api::Diagnostic;
use nigari_api::internal::{Code, coded_warning};

use super::Project;
use super::choice::MOST_STACKS;
use super::diagnostics::{Report, report};
use crate::file::Role;

/// `crowded` has how many stacks reach each file that too many do.
pub(super) fn outside_sessions(project: &Project, crowded: &BTreeMap<PathBuf, usize>) -> Report {
    let (buffers, client, mut all) = (&project.inputs.buffers, &*project.client, Report::new());
    // What has no place of its own is shown in `file`.
    let mut add = |found: &[Diagnostic], directory: &Path, file: Option<&PathBuf>| {
        for (path, diagnostics) in report(found, directory, buffers, client) {
            all.entry(path.or(file.cloned())).or_default().extend(diagnostics);
        }
    };
    for (path, file) in buffers {
        match file.role() {
            Role::Variables if !project.sessions.iter().any(|it| it.files.contains(path)) => {
                add(file.document().errors(), file.folder(), Some(path))
            }
            Role::Test => {
                let module = file.tested_module(buffers, client);
                let name = path.strip_prefix(module).unwrap_or(path).to_string_lossy();
                add(&nigari_test::mistakes_in(&name, &client.disk.under([file]), module), module, Some(path))
            }
            _ => {}
        }
    }
    for (path, count) in crowded {
        let detail = format!(
            "{count} stacks reach this file, and it is checked in {MOST_STACKS} of them. To see another, open one of \
             its files, or name it in the setting `stack`."
        );
        add(&[coded_warning(Code::StacksLeftOut, detail)], path, Some(path));
    }
    for survey in project.surveys.all.values().filter(|_| !buffers.is_empty()) {
        add(&survey.diagnostics, &survey.top, None);
    }
    all
}
