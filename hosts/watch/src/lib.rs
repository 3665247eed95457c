//! Follows the files that a result depends on.
//!
//! `followed` says which changes matter, by the real paths that `links` finds. `watcher` has the system report them.
//! It watches folders and never files, so it sees a file that is yet to be made, and one that is saved by renaming.

mod followed;
mod links;
mod watcher;

use std::path::{Path, PathBuf};

pub use followed::{CLOCK_TICK, Followed};
pub use watcher::Watcher;

/// Something that happened on the disk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Content(PathBuf),
    /// A name came or went.
    Name(PathBuf),
    /// Changes were lost.
    Anything,
}

impl Change {
    pub fn path(&self) -> Option<&Path> {
        if let Change::Content(path) | Change::Name(path) = self { Some(path) } else { None }
    }
}
