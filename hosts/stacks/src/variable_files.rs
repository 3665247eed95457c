//! Variable files that a change edits. One that only a pipeline's flag names would otherwise go unseen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use nigari_api::language::{Body, Scope};
use nigari_api::{Diagnostic, Files, Value};
use nigari_host::internal::coded_warning;
use nigari_model::{Code, clean_path, read_bytes};

pub fn is_variable_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

/// Those whose values differ between two sides, and that nothing has been seen to read.
#[derive(Default)]
pub struct VariableFiles(BTreeMap<PathBuf, Edited>);

struct Edited {
    shown: PathBuf,
    real: Option<PathBuf>,
}

impl VariableFiles {
    pub(crate) fn edited(before: &impl Files, after: &impl Files, paths: BTreeSet<PathBuf>) -> VariableFiles {
        let is_edited = |path: &PathBuf| match [read_bytes(before, path).ok(), read_bytes(after, path).ok()] {
            [earlier, later] if earlier == later => false,
            texts => {
                let [earlier, later] = texts.map(|text| values_in(path, str::from_utf8(&text?).ok()?));
                earlier.is_none() || earlier != later
            }
        };
        let edited = paths.into_iter().filter(is_edited).filter_map(|shown| {
            let real = after.real_path(&shown).ok();
            Some((clean_path(&std::path::absolute(&shown).ok()?), Edited { shown, real }))
        });
        VariableFiles(edited.collect())
    }

    /// Takes note of what an evaluation has read. `files` tell where a link among them leads.
    pub fn pass_over(&mut self, read: &[PathBuf], files: &impl Files) {
        if self.0.is_empty() {
            return;
        }
        for path in read.iter().filter(|path| is_variable_file(&path.to_string_lossy())) {
            let real = files.real_path(path).ok();
            self.0.retain(|known, edited| known != path && (real.is_none() || edited.real != real));
        }
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let detail = |edited: &Edited| {
            format!(
                "{} differs, but no stack reads it, so what it changes is not listed. Name it in the `var_files` of a \
                 stack in nigari.hcl, or with --var-file.",
                edited.shown.display()
            )
        };
        self.0.values().map(|edited| coded_warning(Code::UnreadVariableFile, detail(edited))).collect()
    }
}

/// `None` if it has a mistake.
fn values_in(path: &Path, text: &str) -> Option<BTreeMap<String, Value>> {
    let name = path.to_string_lossy();
    let body = if name.ends_with(".json") { Body::parse_json(&name, text) } else { Body::parse(&name, text) }
        .ok()?;
    let values = body.arguments().map(|(name, written)| {
        Some((name.to_owned(), Some(Scope::new().evaluate(&written).value).filter(Value::is_wholly_known)?))
    });
    values.collect()
}
