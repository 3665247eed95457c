//! The folder that all stacks and processes share.
//!
//! ```text
//! modules-v1/packages/HASH/   the files of one commit or archive, which never change
//! modules-v1/notes/HASH       the directory in `packages` that a source last led to
//! modules-v1/partial/         work under way
//! ```
//!
//! All is made in `partial` and then renamed, so what is in place is whole and no lock is needed. A name is a
//! hash, so a source neither chooses a path nor leaves a credential in one.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::links;

/// Changes with the layout.
const FOLDER: &str = "modules-v1";

/// Work that is this much older than our own was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// By this file, backup programs and the search for stacks know a cache.
const TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");

#[derive(Clone)]
pub(crate) struct Cache(PathBuf);

impl Cache {
    pub fn new(folder: &Path) -> Cache {
        // The engine would take a relative path from the root module, and git from its own folder.
        Cache(std::path::absolute(folder).unwrap_or_else(|_| folder.into()).join(FOLDER))
    }

    pub fn packages(&self) -> PathBuf {
        self.0.join("packages")
    }

    pub fn package(&self, key: &[&str]) -> Option<PathBuf> {
        Some(self.packages().join(name_of(key))).filter(|package| package.is_dir())
    }

    pub fn recall(&self, key: &[&str]) -> Option<PathBuf> {
        let noted = fs::read_to_string(self.0.join("notes").join(name_of(key))).ok()?;
        let path = plain_path(&noted).filter(|path| path.iter().next().is_some())?;
        Some(self.packages().join(path)).filter(|directory| directory.is_dir())
    }

    pub fn note(&self, key: &[&str], directory: &Path) -> Result<(), String> {
        if self.recall(key).as_deref() == Some(directory) {
            return Ok(());
        }
        let write = || {
            self.create()?;
            let inside = directory.strip_prefix(self.packages()).map_err(io::Error::other)?;
            let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
            let mut file = NamedTempFile::new_in(self.0.join("partial"))?;
            file.write_all(names.join("/").as_bytes())?;
            file.persist(self.0.join("notes").join(name_of(key)))?;
            Ok(())
        };
        write().map_err(|error| self.unwritable(error))
    }

    /// An empty folder to work in.
    pub fn scratch(&self) -> Result<TempDir, String> {
        let make = || {
            self.create()?;
            let scratch = TempDir::new_in(self.0.join("partial"))?;
            _ = self.clear_abandoned(scratch.path().metadata()?.modified()?);
            Ok(scratch)
        };
        make().map_err(|error| self.unwritable(error))
    }

    /// Makes a package of a scratch folder.
    pub fn keep(&self, key: &[&str], scratch: TempDir) -> Result<PathBuf, String> {
        links::seal(scratch.path()).map_err(|error| self.unwritable(error))?;
        let package = self.packages().join(name_of(key));
        match fs::rename(scratch.path(), &package) {
            Ok(()) => _ = scratch.keep(),
            // Another process came first, with the same files.
            Err(_) if package.is_dir() => {}
            Err(error) => return Err(self.unwritable(error)),
        }
        Ok(package)
    }

    pub fn unwritable(&self, error: io::Error) -> String {
        format!("The cache {} cannot be written: {error}.", self.0.display())
    }

    fn create(&self) -> io::Result<()> {
        let mut folders = DirBuilder::new();
        // Modules may be private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        for name in ["packages", "notes", "partial"] {
            folders.recursive(true).create(self.0.join(name))?;
        }
        if self.0.join(TAG.0).exists() { Ok(()) } else { fs::write(self.0.join(TAG.0), TAG.1) }
    }

    fn clear_abandoned(&self, now: SystemTime) -> io::Result<()> {
        for entry in fs::read_dir(self.0.join("partial"))? {
            let (path, found) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
            if now.duration_since(found.modified()?).is_ok_and(|age| age > ABANDONED_AFTER) {
                _ = if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            }
        }
        Ok(())
    }
}

fn name_of(key: &[&str]) -> String {
    let add =
        |hash: Sha256, part: &&str| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    base16ct::lower::encode_string(&key.iter().fold(Sha256::new(), add).finalize()[..16])
}

/// A relative path that can only lead down, without its `.` steps.
pub(crate) fn plain_path(path: impl AsRef<Path>) -> Option<PathBuf> {
    let steps = path.as_ref().components().filter(|step| *step != Component::CurDir);
    steps.map(|step| matches!(step, Component::Normal(_)).then_some(step)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_of_two_copies_stays() {
        let folder = TempDir::new().unwrap();
        let cache = Cache::new(folder.path());
        let copies = ["first", "second"].map(|text| {
            let scratch = cache.scratch().unwrap();
            fs::write(scratch.path().join("file"), text).unwrap();
            scratch
        });
        assert_eq!(cache.package(&["key"]), None);
        let [first, second] = copies.map(|scratch| cache.keep(&["key"], scratch).unwrap());
        assert_eq!((&first, fs::read_to_string(second.join("file")).unwrap()), (&second, "first".into()));
        assert_eq!(fs::read_dir(cache.0.join("partial")).unwrap().count(), 0);
        assert_eq!(cache.package(&["ke", "y"]), None);
    }

    #[test]
    fn a_damaged_note_is_a_miss() {
        let folder = TempDir::new().unwrap();
        let cache = Cache::new(folder.path());
        let package = cache.keep(&["package"], cache.scratch().unwrap()).unwrap();
        cache.note(&["key"], &package).unwrap();
        assert_eq!(cache.recall(&["key"]), Some(package));
        for text in ["", ".", "..", "/", "gone"] {
            fs::write(cache.0.join("notes").join(name_of(&["key"])), text).unwrap();
            assert_eq!(cache.recall(&["key"]), None, "{text}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn only_old_work_is_cleared() {
        let folder = TempDir::new().unwrap();
        let cache = Cache::new(folder.path());
        let [old, recent] = [(); 2].map(|()| cache.scratch().unwrap().keep());
        fs::File::open(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        cache.scratch().unwrap();
        assert_eq!((old.exists(), recent.exists()), (false, true));
    }
}
