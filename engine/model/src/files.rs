//! The only way to files.

use std::io::{self, Read};
use std::path::Path;

/// What a path leads to, after symbolic links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}
