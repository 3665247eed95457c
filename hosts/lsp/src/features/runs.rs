//! Which module the names in a test file belong to. A `run` may name another than the one under test.

use std::path::{Path, PathBuf};

use nigari_api::language::Declaration;

use crate::client::real_path;
use crate::file::{File, Role};
use crate::project::Snapshot;

/// The module whose names a place in any file uses. `None` if that is a remote one.
pub fn module_at(byte: usize, file: &File, snapshot: &Snapshot) -> Option<PathBuf> {
    let own = snapshot.module_of(file);
    if file.role() == Role::Test { module_in_test(byte, file, own) } else { Some(own.into()) }
}

pub fn module_in_test(byte: usize, file: &File, tested: &Path) -> Option<PathBuf> {
    let run = file.document().declarations().iter().find(|run| run.bytes().contains(&byte));
    run.map_or(Some(tested.into()), |run| module_of(run, file, tested))
}

pub fn module_of(run: &Declaration, file: &File, tested: &Path) -> Option<PathBuf> {
    let Some((.., source)) = run.arguments().next() else { return Some(tested.into()) };
    let source = file.text.slice(source.bytes()).trim_matches('"');
    (source.starts_with("./") || source.starts_with("../")).then(|| real_path(&tested.join(source)))
}

pub fn named<'a>(address: &str, file: &'a File) -> Option<&'a Declaration> {
    file.document().declarations().iter().find(|run| file.role() == Role::Test && run.address() == address)
}
