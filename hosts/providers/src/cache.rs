//! What is slow to learn about a plugin's files, kept between runs.
//!
//! An entry is a checksum, a fingerprint of the files that it is about, and its contents. One that fails
//! either test is a miss, so the folder can be damaged, shared or deleted at any time.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use bytes::Bytes;
use sha2::{Digest, Sha256};

/// Changes with the layout of an entry.
const FORMAT: &str = "1";

/// What a shell changes from one command to the next.
const SHELL_BOOKKEEPING: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

pub struct Entry {
    directory: PathBuf,
    path: PathBuf,
    fingerprint: [u8; 32],
}

impl Entry {
    /// The place for one `kind` of fact about `subject`, which holds for as long as `files` do not change.
    pub fn new(directory: &Path, kind: &str, subject: &Path, files: &[PathBuf]) -> Option<Entry> {
        let mut fingerprint = Sha256::new_with_prefix(FORMAT);
        for file in files {
            fingerprint.update(file.file_name()?.as_encoded_bytes());
            fingerprint.update(identity(&fs::metadata(file).ok()?));
        }
        // Named by the subject alone, so that a new entry takes the place of a stale one.
        let name = Sha256::digest(subject.canonicalize().ok()?.as_os_str().as_encoded_bytes());
        let path = directory.join(format!("{kind}-{}", BASE64_URL_SAFE_NO_PAD.encode(&name[..18])));
        Some(Entry { directory: directory.into(), path, fingerprint: fingerprint.finalize().into() })
    }

    /// Has it hold only for as long as the environment that plugins inherit stays the same, too. A provider can
    /// make an argument optional because a variable gives it a default, and does not say which.
    pub fn in_this_environment(self) -> Entry {
        let is_lasting = |name: &OsString| !SHELL_BOOKKEEPING.iter().any(|it| name == it);
        let variables: BTreeMap<_, _> = env::vars_os().filter(|(name, _)| is_lasting(name)).collect();
        let fingerprint = Sha256::new_with_prefix(self.fingerprint).chain_update(format!("{variables:?}"));
        Entry { fingerprint: fingerprint.finalize().into(), ..self }
    }

    pub fn read(&self) -> Option<Bytes> {
        let bytes = Bytes::from(fs::read(&self.path).ok()?);
        let (checksum, rest) = bytes.split_first_chunk()?;
        let contents = rest.strip_prefix(&self.fingerprint)?;
        (crc32fast::hash(contents) == u32::from_le_bytes(*checksum)).then(|| bytes.slice_ref(contents))
    }

    /// A cache that cannot be written only costs time.
    pub fn write(&self, parts: &[&[u8]]) {
        if let Err(error) = self.replace(parts) {
            tracing::debug!(path = %self.path.display(), %error, "the cache was not written");
        }
    }

    fn replace(&self, parts: &[&[u8]]) -> io::Result<()> {
        let mut checksum = crc32fast::Hasher::new();
        parts.iter().for_each(|part| checksum.update(part));
        fs::create_dir_all(&self.directory)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(&checksum.finalize().to_le_bytes())?;
        file.write_all(&self.fingerprint)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        file.persist(&self.path)?;
        Ok(())
    }
}

/// The time of the last change to the inode moves with every write, and cannot be set back.
#[cfg(unix)]
fn identity(file: &fs::Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{:?}", (file.len(), file.modified().ok(), file.ino(), file.ctime(), file.ctime_nsec()))
}

#[cfg(not(unix))]
fn identity(file: &fs::Metadata) -> String {
    format!("{:?}", (file.len(), file.modified().ok(), file.created().ok()))
}
