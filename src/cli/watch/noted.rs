//! Files that note which of them have been asked for.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use nigari::{FileKind, Files};
use nigari_stacks::Mounted;

use crate::cli::runner::lock;

/// The files that have been read or looked for, and the folders that have been listed. Clones share them.
#[derive(Clone, Default)]
pub struct Reads(Arc<Mutex<(Vec<PathBuf>, Vec<PathBuf>)>>);

impl Reads {
    pub fn add(
        &self,
        files: impl IntoIterator<Item = PathBuf>,
        directories: impl IntoIterator<Item = PathBuf>,
    ) {
        let mut reads = lock(&self.0);
        reads.0.extend(files);
        reads.1.extend(directories);
    }

    pub fn so_far(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        lock(&self.0).clone()
    }

    pub fn take(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        std::mem::take(&mut lock(&self.0))
    }
}

pub struct Noted {
    pub files: Arc<dyn Files>,
    pub mounted: Option<Mounted>,
    pub reads: Reads,
}

impl Noted {
    fn on_disk(&self, path: &Path) -> PathBuf {
        self.mounted.as_ref().map_or_else(|| path.into(), |mounted| mounted.on_disk(path))
    }
}

impl Files for Noted {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let kind = self.files.kind(path);
        // The search for a work tree goes up to the root, through folders that have nothing to do with it.
        self.reads.add((kind.is_err() && !path.ends_with(".git")).then(|| self.on_disk(path)), None);
        kind
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.reads.add(Some(self.on_disk(path)), None);
        self.files.open(path)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.reads.add(None, Some(self.on_disk(path)));
        self.files.list(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.real_path(path)
    }
}
