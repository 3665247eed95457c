//! The files that the `source` of a `mock_provider` names.

use std::io;
use std::path::{Path, PathBuf};

use nigari_host::internal::coded_error;
use nigari_host::{Diagnostic, Location};
use nigari_model::{Code, Files, clean_path, read_text};

use crate::mocks::{Mocks, Scope};

#[derive(Clone)]
pub struct Source {
    pub provider: String,
    /// Of a file or a folder.
    pub path: String,
    pub is_late: bool,
    pub location: Location,
}

pub fn read(
    mut mocks: Mocks,
    files: &dyn Files,
    directory: &Path,
    is_test: bool,
) -> Result<Mocks, Vec<Diagnostic>> {
    for source in std::mem::take(&mut mocks.sources) {
        let unreadable = |path: &Path, error: io::Error| {
            let detail = format!("{}: {error}", path.display());
            vec![coded_error(Code::CannotReadMocks, detail).located(source.location.clone())]
        };
        let (start, mut scope) = (clean_path(Path::new(&source.path)), Scope::default());
        for path in paths(&start, files, directory).map_err(|error| unreadable(&start, error))? {
            let text = read_text(files, &directory.join(&path)).map_err(|error| unreadable(&path, error))?;
            scope.add(crate::file::read_source(&path.to_string_lossy(), &text, is_test, source.is_late)?);
        }
        scope.add(mocks.providers.remove(&source.provider).unwrap_or_default());
        mocks.providers.insert(source.provider, scope);
    }
    Ok(mocks)
}

fn paths(start: &Path, files: &dyn Files, directory: &Path) -> io::Result<Vec<PathBuf>> {
    let is_of_mocks = |name: &str| name.ends_with(".tfmock.hcl") || name.ends_with(".tfmock.json");
    if is_of_mocks(&start.to_string_lossy()) {
        return Ok(vec![start.into()]);
    }
    let mut names = files.list(&directory.join(start))?;
    names.retain(|name| !name.starts_with('.') && is_of_mocks(name));
    names.sort();
    Ok(names.iter().map(|name| start.join(name)).collect())
}
