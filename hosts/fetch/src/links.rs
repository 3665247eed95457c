//! Keeps a package from naming anything outside itself.

use std::path::Path;
use std::{fs, io};

/// Where a link that led out, or nowhere, leads now. To read it is an error, so no file is silently missing.
const NOWHERE: &str = "link-out-of-the-package";

/// Cuts each link that does not end inside `package`, and removes git's own files, which hold its address.
pub(crate) fn seal(package: &Path) -> io::Result<()> {
    let package = package.canonicalize()?;
    let mut folders = vec![package.clone()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
            let (path, kind) = (entry.path(), entry.file_type()?);
            if entry.file_name().eq_ignore_ascii_case(".git") {
                if kind.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
            } else if kind.is_dir() {
                folders.push(path);
            } else if kind.is_symlink() && !path.canonicalize().is_ok_and(|end| end.starts_with(&package)) {
                fs::remove_file(&path)?;
                link(Path::new(NOWHERE), &path)?;
            }
        }
    }
    Ok(())
}

#[cfg(unix)]
pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, path)
}
