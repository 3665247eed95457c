//! Where git keeps what the name of a revision stands for.

use std::path::PathBuf;

use crate::{GitError, Repository};

/// The files, and then the folders, of which one changes when a branch, a tag or `HEAD` moves.
pub fn reference_paths(repository: &Repository) -> Result<(Vec<PathBuf>, Vec<PathBuf>), GitError> {
    let path =
        |name| Ok(repository.work_tree().join(repository.0.git.run(&["rev-parse", "--git-path", name])?));
    let files = vec![path("HEAD")?, path("FETCH_HEAD")?, path("packed-refs")?];
    let (mut folders, mut unvisited) = (Vec::new(), vec![path("refs")?, path("reftable")?]);
    while let Some(folder) = unvisited.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        unvisited.extend(entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()));
        folders.push(folder);
    }
    Ok((files, folders))
}
