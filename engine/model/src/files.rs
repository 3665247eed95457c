//! The only way to files.

use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Limit, Limits, clean_path};

/// What a path leads to, after symbolic links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A device, pipe or socket, which is never opened.
    Other,
}

/// The files that an evaluation can read: modules, variable files, and those that functions name.
///
/// Each path is the root module's directory joined with what the configuration names, so it may
/// hold `..`. A path that leads nowhere is [`io::ErrorKind::NotFound`].
///
/// # Concurrency
///
/// Methods are called from several of the engine's threads at once, and those threads wait for them,
/// so they should take no longer than a local disk. One file may be read more than once.
pub trait Files: Send + Sync + 'static {
    /// What is at `path`.
    fn kind(&self, path: &Path) -> io::Result<FileKind>;

    /// Opens a regular file.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// The names in a directory, in any order.
    fn list(&self, path: &Path) -> io::Result<Vec<String>>;

    /// Where `path` leads after symbolic links, as far as it exists. The default suits files with no links.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(clean_path(path))
    }
}

impl<F: Files + ?Sized> Files for Arc<F> {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        F::kind(self, path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        F::open(self, path)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        F::list(self, path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        F::real_path(self, path)
    }
}

/// For a host's own reading: a regular file that is no larger than a module's may be by default.
pub fn read_bytes(files: &dyn Files, path: &Path) -> io::Result<Vec<u8>> {
    if files.kind(path)? != FileKind::File {
        return Err(io::Error::other("it is not a regular file"));
    }
    let (limit, mut bytes) = (Limits::default().get(Limit::FileSize), Vec::new());
    let size = files.open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if size as u64 > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// The same, if it is UTF-8.
pub fn read_text(files: &dyn Files, path: &Path) -> io::Result<String> {
    io::read_to_string(&read_bytes(files, path)?[..])
}

/// The cause of an [`io::Error`] about a path that leads out of the folder that files are confined to.
#[derive(Debug)]
pub struct Confined;

impl Confined {
    pub fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Confined>())
    }
}

impl fmt::Display for Confined {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("it is outside the folder that this evaluation is confined to")
    }
}

impl std::error::Error for Confined {}

/// The cause of an [`io::Error`] about a file that a clone lacks. It holds git's id of the contents, by which a
/// diff can still tell whether two sides have the same.
#[derive(Debug)]
pub struct Unfetched(pub String);

impl Unfetched {
    pub fn id_in(error: &io::Error) -> Option<&str> {
        Some(&error.get_ref()?.downcast_ref::<Unfetched>()?.0)
    }
}

impl fmt::Display for Unfetched {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            "this clone lacks what it held in that revision, and nigari fetches nothing. Clone without \
             `--filter`, or run `git fetch --refetch --no-filter`",
        )
    }
}

impl std::error::Error for Unfetched {}
