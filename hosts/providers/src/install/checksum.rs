//! The `h1:` checksum of an unpacked package.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use crate::cache::Entry;

/// The SHA-256 of what `sha256sum` prints for the package's files, in the order of their names.
pub fn of_package(package: &Path, cache: Option<&Path>) -> io::Result<String> {
    let names = file_names(package)?;
    let files: Vec<PathBuf> = names.iter().map(|name| package.join(name)).collect();
    // The names are part of the checksum, and so of what an entry is about.
    let listing = names.join("\n");
    let entry = cache.and_then(|cache| Entry::new(cache, "checksum", package, &files));
    let cached = entry.as_ref().and_then(Entry::read).and_then(|bytes| String::from_utf8(bytes.into()).ok());
    if let Some((hash, _)) = cached.as_ref().and_then(|it| it.split_once('\n')).filter(|it| it.1 == listing) {
        return Ok(hash.to_owned());
    }
    let mut summary = Sha256::new();
    for (name, file) in names.iter().zip(&files) {
        summary.update(format!("{}  {name}\n", of_file(file)?));
    }
    let hash = format!("h1:{}", BASE64_STANDARD.encode(summary.finalize()));
    if let Some(entry) = entry {
        entry.write(&[hash.as_bytes(), b"\n", listing.as_bytes()]);
    }
    Ok(hash)
}

fn file_names(package: &Path) -> io::Result<Vec<String>> {
    let (mut names, mut directories) = (Vec::new(), vec![String::new()]);
    while let Some(directory) = directories.pop() {
        for entry in fs::read_dir(package.join(&directory))? {
            let entry = entry?;
            let name = format!("{directory}{}", entry.file_name().to_string_lossy());
            if entry.file_type()?.is_dir() {
                directories.push(name + "/");
            } else if entry.path().is_file() && !name.contains('\n') {
                names.push(name);
            } else {
                return Err(io::Error::other(format!("{name:?} is not an ordinary file")));
            }
        }
    }
    names.sort();
    Ok(names)
}

/// In hexadecimal.
pub fn of_file(path: &Path) -> io::Result<String> {
    let (mut reader, mut hash) = (BufReader::with_capacity(1 << 18, File::open(path)?), Sha256::new());
    while !reader.fill_buf()?.is_empty() {
        hash.update(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
