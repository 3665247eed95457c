//! Unpacks a zipped package: once if there is a cache, and otherwise for each evaluation.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;
use zip::ZipArchive;

use super::{Package, checksum};
use crate::cache::Entry;

pub(super) fn unpack(archive: &Path, cache: Option<&Path>) -> io::Result<Package> {
    // A cache that cannot be written only costs time.
    if let Some(package) = cache.and_then(|cache| in_cache(archive, cache).ok()) {
        return Ok(package);
    }
    let (hash, scratch) = (checksum::of_file(archive)?, extract(archive, TempDir::with_prefix("nigari")?)?);
    let directory = scratch.path().to_owned();
    Ok(Package { directory, archive_checksum: Some(format!("zh:{hash}")), scratch: Some(scratch) })
}

/// The archive's entry holds its own checksum and that of its files, by which a damaged copy is known.
fn in_cache(archive: &Path, cache: &Path) -> io::Result<Package> {
    let entry =
        Entry::new(cache, "archive", archive, &[archive.to_owned()]).ok_or(io::ErrorKind::NotFound)?;
    let place = |hash: &str| cache.join(format!("package-{hash}"));
    let package = |hash: &str| Package { archive_checksum: Some(format!("zh:{hash}")), ..place(hash).into() };
    let is_whole =
        |hash: &str, files: &str| checksum::of_package(&place(hash), Some(cache)).is_ok_and(|it| it == files);
    let noted = entry.read().and_then(|bytes| String::from_utf8(bytes.into()).ok()).unwrap_or_default();
    if let Some((hash, _)) = noted.split_once(' ').filter(|(hash, files)| is_whole(hash, files)) {
        return Ok(package(hash));
    }
    fs::create_dir_all(cache)?;
    let (hash, scratch) = (checksum::of_file(archive)?, extract(archive, TempDir::new_in(cache)?)?);
    let files = checksum::of_package(scratch.path(), None)?;
    // Another process may have unpacked it meanwhile, and be running it.
    if fs::rename(scratch.path(), place(&hash)).is_err() && !is_whole(&hash, &files) {
        fs::remove_dir_all(place(&hash))?;
        fs::rename(scratch.path(), place(&hash))?;
    }
    entry.write(&[format!("{hash} {files}").as_bytes()]);
    Ok(package(&hash))
}

fn extract(archive: &Path, into: TempDir) -> io::Result<TempDir> {
    ZipArchive::new(File::open(archive)?)?.extract(into.path())?;
    Ok(into)
}
