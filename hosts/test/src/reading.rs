//! The paths that a result depends on.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use nigari_api::{Evaluation, FileKind, Files};

use crate::lock;

#[derive(Clone, Debug, Default)]
pub struct Touched {
    pub files: BTreeSet<PathBuf>,
    pub directories: BTreeSet<PathBuf>,
}

impl Touched {
    pub fn add(&mut self, other: &Touched) {
        self.files.extend(other.files.iter().cloned());
        self.directories.extend(other.directories.iter().cloned());
    }
}

/// Files that note what is looked for in them. Clones share their notes.
#[derive(Clone)]
pub struct NotedFiles {
    files: Arc<dyn Files>,
    touched: Arc<Mutex<Touched>>,
}

impl NotedFiles {
    pub fn new(files: Arc<dyn Files>) -> NotedFiles {
        NotedFiles { files, touched: Arc::default() }
    }

    /// Adds what an evaluation has read by its own way.
    pub fn note(&self, evaluation: &Evaluation) {
        let mut touched = lock(&self.touched);
        touched.files.extend(evaluation.files_read());
        touched.directories.extend(evaluation.directories_read());
    }

    pub fn add(&self, other: &Touched) {
        lock(&self.touched).add(other);
    }

    pub fn touched(&self) -> Touched {
        lock(&self.touched).clone()
    }
}

impl Files for NotedFiles {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let kind = self.files.kind(path);
        if !matches!(kind, Ok(FileKind::Directory)) {
            lock(&self.touched).files.insert(path.into());
        }
        kind
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.files.open(path)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        lock(&self.touched).directories.insert(path.into());
        self.files.list(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.real_path(path)
    }
}
