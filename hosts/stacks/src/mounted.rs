//! One folder in the place of another, so that two copies of a configuration have the same paths.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use nigari_api::{DiskFiles, FileKind, Files};

/// The disk, where a path through one folder goes through another instead, even if it then leaves by `..`.
#[derive(Clone)]
pub struct Mounted {
    /// As it was written, and by its real path.
    shown: [PathBuf; 2],
    folder: PathBuf,
    /// The tops of the two copies, where both folders lie at the same path inside them.
    tops: (PathBuf, PathBuf),
    kept: Vec<PathBuf>,
}

impl Mounted {
    /// Both must exist.
    pub fn new(shown_at: &Path, folder: &Path) -> io::Result<Mounted> {
        let (shown, folder) = (shown_at.canonicalize()?, folder.canonicalize()?);
        let mut tops = (shown.clone(), folder.clone());
        let is_deep = |path: &Path| path.ancestors().count() > 2;
        while tops.0.file_name() == tops.1.file_name() && is_deep(&tops.0) && is_deep(&tops.1) {
            _ = (tops.0.pop(), tops.1.pop());
        }
        let kept = Vec::from_iter(folder.starts_with(&tops.0).then(|| folder.clone()));
        Ok(Mounted { shown: [std::path::absolute(shown_at)?, shown], folder, tops, kept })
    }

    /// Leaves a folder where it is, such as a cache that both sides share.
    pub fn keeping(mut self, folder: PathBuf) -> Mounted {
        self.kept.push(folder);
        self
    }

    /// Where a path is on the disk.
    pub fn on_disk(&self, path: &Path) -> PathBuf {
        let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
        if self.kept.iter().any(|kept| path.starts_with(kept) && !self.shown[1].starts_with(kept)) {
            return path;
        }
        if let Some(rest) = self.shown.iter().find_map(|shown| path.strip_prefix(shown).ok()) {
            return self.folder.join(rest);
        }
        // `abspath` gives a way to the rest of the copy that does not pass through the folder.
        let counterpart = path.strip_prefix(&self.tops.0).map(|rest| self.tops.1.join(rest));
        counterpart.ok().filter(|it| it.exists()).unwrap_or(path)
    }
}

/// Where the plugins of a stack on one side of a diff run. A deleted stack has no folder of its own on the disk.
pub fn folder_for_plugins(stack: &Path, mounted: Option<&Mounted>) -> PathBuf {
    let on_disk = mounted.map_or_else(|| Path::new(".").join(stack), |it| it.on_disk(stack));
    on_disk.ancestors().find(|it| it.is_dir()).unwrap_or(&on_disk).into()
}

impl Files for Mounted {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        DiskFiles::default().kind(&self.on_disk(path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(std::fs::File::open(self.on_disk(path))?))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        DiskFiles::default().list(&self.on_disk(path))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        DiskFiles::default().real_path(&self.on_disk(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugins_of_a_deleted_stack_run_in_the_nearest_folder() {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        assert_eq!(folder_for_plugins(&here.join("gone/stack"), None), here);
        assert_eq!(folder_for_plugins(Path::new("gone/stack"), None), Path::new("."));
    }
}
