//! What files hold, in short, so that a diff can tell whether something that reads them would get the same.
//!
//! A digest is hidden, since it may be that of a secret. An unknown with no term means that it cannot be told.

use std::path::{Path, PathBuf};

use nigari_model::{Cost, Environment, FileKind, ReadError, Unfetched, clean_path};
use nigari_values::{ArcStr, Fingerprint, Flags, Value};
use sha2::{Digest, Sha256};

/// A folder with more entries or bytes than this is not read.
const MOST_ENTRIES: usize = 10_000;
const MOST_BYTES: usize = 128 << 20;

/// Of what a path names: a file, or all the files below a folder. If the path is not known, of all that it could
/// name below the folder that it is known to begin with, but for configuration files and hidden ones.
pub fn digests(path: &Value, environment: &Environment) -> Value {
    let prefix = path.range().prefix.unwrap_or_default();
    let (place, is_named) = match path.as_str() {
        Some(path) => (path, true),
        None if path.is_known() => return Value::NULL,
        None => (prefix.rsplit_once('/').map_or(".", |(folder, _)| folder), false),
    };
    if place.starts_with('~') {
        return Value::NULL;
    }
    let place = clean_path(Path::new(place));
    let key = Fingerprint::new("digests").text(&place.to_string_lossy().into()).code(is_named);
    let digests = environment.once(key, || {
        let digests = of_place(place, is_named, environment).unwrap_or(Value::UNKNOWN);
        let cost = Cost::of(0, digests.size());
        (digests, cost)
    });
    // The names of the files would give a secret path away.
    digests.flagged(if path.has(Flags::LANGUAGE) { Flags::HIDDEN } else { Flags::NONE })
}

fn of_place(top: PathBuf, takes_all: bool, environment: &Environment) -> Option<Value> {
    let (mut unvisited, mut files, mut entries, mut bytes) = (vec![top], Vec::new(), 0, 0);
    while let Some(path) = unvisited.pop() {
        match environment.may_look_at(&path).then(|| environment.kind(&path)) {
            Some(Ok(FileKind::Directory)) => {
                let names = environment.list(&path).ok()?;
                entries += names.len();
                let counts = |name: &&String| if takes_all { !is_of_a_tool(name) } else { is_data(name) };
                unvisited.extend(names.iter().filter(counts).map(|name| clean_path(&path.join(name))));
            }
            Some(Ok(FileKind::File)) if environment.may_read(&path) => {
                let digest = match environment.read(&path) {
                    Ok(contents) => {
                        bytes += contents.len();
                        Value::string(format!("{:?}", &Sha256::digest(contents)[..]))
                    }
                    Err(ReadError::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => continue,
                    // A clone may leave out large files. It differs from any that can be read.
                    Err(ReadError::Io(error)) => {
                        Value::string(Unfetched::id_in(&error).unwrap_or("unreadable"))
                    }
                    Err(ReadError::TooLarge(_)) => return None,
                };
                files.push((ArcStr::from(path.to_string_lossy()), digest.flagged(Flags::HIDDEN)));
            }
            // What is missing, or lies outside the repository, is no part of an edit to it.
            _ => {}
        }
        if entries > MOST_ENTRIES || bytes > MOST_BYTES {
            return None;
        }
    }
    Some(Value::object(files.into_iter().map(|(name, digest)| (nigari_values::normalize(name), digest))))
}

fn is_of_a_tool(name: &str) -> bool {
    matches!(name, ".git" | ".terraform")
}

fn is_data(name: &str) -> bool {
    let stem = name.strip_suffix(".json").unwrap_or(name);
    !name.starts_with('.') && ![".tf", ".tofu", ".tfvars", ".tfstate"].iter().any(|it| stem.ends_with(it))
}
