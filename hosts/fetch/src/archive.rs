//! Unpacks an archive, inside one folder and within a size.
//!
//! Links are made last, when every folder exists, so nothing is ever written through one.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tar::EntryType;

use crate::cache::plain_path;
use crate::links::link;

/// What each file, folder and link counts as, so that a great many empty ones pass the limit too.
const ENTRY_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Zip,
    Tar,
    TarGzip,
}

pub(crate) fn unpack(archive: impl Read + Seek, format: Format, into: &Path, limit: u64) -> io::Result<()> {
    let mut unpacking = Unpacking { into, limit, used: 0, links: Vec::new() };
    let archive = BufReader::new(archive);
    match format {
        Format::Zip => unpacking.zip(archive),
        Format::Tar => unpacking.tar(archive),
        Format::TarGzip => unpacking.tar(MultiGzDecoder::new(archive)),
    }?;
    unpacking.links.iter().try_for_each(|(target, path)| link(target, path))
}

struct Unpacking<'a> {
    into: &'a Path,
    limit: u64,
    used: u64,
    links: Vec<(PathBuf, PathBuf)>,
}

impl Unpacking<'_> {
    fn zip(&mut self, archive: impl Read + Seek) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(archive)?;
        for position in 0..archive.len() {
            let entry = archive.by_index(position)?;
            let path = self.place(Path::new(&entry.name()?.replace('\\', "/")))?;
            if entry.is_dir() {
                fs::create_dir_all(path)?;
            } else if entry.is_symlink() {
                self.links.push((io::read_to_string(entry.take(ENTRY_BYTES))?.into(), path));
            } else {
                self.write(&path, entry.unix_mode().unwrap_or(0), entry)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, archive: impl Read) -> io::Result<()> {
        // Names and entries that are passed over are not written, but are decompressed.
        let mut archive = tar::Archive::new(archive.take(self.limit));
        let result = archive.entries()?.try_for_each(|entry| {
            let entry = entry?;
            let (path, mode) = (self.place(&entry.path()?)?, entry.header().mode().unwrap_or(0));
            let target = entry.link_name()?.unwrap_or_default().into_owned();
            match entry.header().entry_type() {
                EntryType::Directory => fs::create_dir_all(path),
                EntryType::Symlink => {
                    self.count(target.as_os_str().len() as u64).map(|()| self.links.push((target, path)))
                }
                EntryType::Link => self.write(&path, mode, File::open(self.inside(&target)?)?),
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.write(&path, mode, entry)
                }
                _ => Ok(()),
            }
        });
        let mut rest = archive.into_inner();
        // The end holds the checksum.
        let result = result.and_then(|()| io::copy(&mut rest, &mut io::sink()).map(drop));
        if rest.limit() == 0 { Err(self.too_large()) } else { result }
    }

    fn inside(&self, name: &Path) -> io::Result<PathBuf> {
        let outside = || io::Error::other("it names a path outside its own folder");
        Ok(self.into.join(plain_path(name).ok_or_else(outside)?))
    }

    /// The path of an entry, whose folder now exists.
    fn place(&mut self, name: &Path) -> io::Result<PathBuf> {
        let path = self.inside(name)?;
        let folder = path.parent().unwrap_or(self.into);
        let missing = folder.ancestors().take_while(|it| !it.is_dir()).take(ENTRY_BYTES as usize).count();
        self.count(ENTRY_BYTES * (1 + missing as u64))?;
        fs::create_dir_all(folder)?;
        Ok(path)
    }

    fn write(&mut self, path: &Path, mode: u32, contents: impl Read) -> io::Result<()> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if mode & 0o100 == 0 { 0o644 } else { 0o755 });
        let mut file = options.write(true).create(true).truncate(true).open(path)?;
        self.count(io::copy(&mut contents.take((self.limit - self.used).saturating_add(1)), &mut file)?)
    }

    fn count(&mut self, bytes: u64) -> io::Result<()> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit { Err(self.too_large()) } else { Ok(()) }
    }

    fn too_large(&self) -> io::Error {
        io::Error::other(format!("it holds more than the limit of {} bytes", self.limit))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{Cursor, Write};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tempfile::TempDir;
    use zip::write::SimpleFileOptions;

    use super::*;

    /// A kind, a name, and the contents or the target.
    type Entry<'a> = (EntryType, &'a str, &'a str);

    fn packed(format: Format, entries: &[Entry<'_>]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let mut tar = tar::Builder::new(Vec::new());
        for &(kind, name, text) in entries {
            let (mut header, options) = (tar::Header::new_old(), SimpleFileOptions::default());
            let (contents, target) = if kind.is_file() { (text, "") } else { ("", text) };
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
            header.set_entry_type(kind);
            header.set_size(contents.len() as u64);
            header.set_cksum();
            tar.append(&header, contents.as_bytes()).unwrap();
            // A zip file cannot hold a name twice.
            _ = match kind {
                EntryType::Symlink => zip.add_symlink(name, text, options),
                EntryType::Directory => zip.add_directory(name, options),
                _ => zip.start_file(name, options).map(|()| zip.write_all(text.as_bytes()).unwrap()),
            };
        }
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&tar.into_inner().unwrap()).unwrap();
        if format == Format::Zip { zip.finish().unwrap().into_inner() } else { gzip.finish().unwrap() }
    }

    /// Unpacks into `a/b/package`, beside which is a file that is not the package's.
    fn unpacked(archive: Vec<u8>, format: Format, limit: u64) -> (TempDir, Result<PathBuf, String>) {
        let folder = TempDir::new().unwrap();
        let package = folder.path().join("a/b/package");
        fs::create_dir_all(&package).unwrap();
        fs::write(package.with_file_name("x"), "outside").unwrap();
        let result = unpack(Cursor::new(archive), format, &package, limit);
        let result = result.and_then(|()| crate::links::seal(&package));
        assert_eq!(fs::read_to_string(package.with_file_name("x")).unwrap(), "outside");
        let counts = ["a/b", "a", ""].map(|above| fs::read_dir(folder.path().join(above)).unwrap().count());
        assert_eq!(counts, [2, 1, 1]);
        (folder, result.map(|()| package).map_err(|error| error.to_string()))
    }

    const FORMATS: [Format; 2] = [Format::Zip, Format::TarGzip];

    #[test]
    fn a_link_is_kept_only_if_it_stays_inside() {
        let entries = [
            (EntryType::Symlink, "m/near", "../main.tf"),
            (EntryType::Symlink, "m/far", "../../x"),
            (EntryType::Regular, "./main.tf", "inside"),
        ];
        for format in FORMATS {
            let (_folder, package) = unpacked(packed(format, &entries), format, 1 << 20);
            let read = |name| fs::read_to_string(package.as_ref().unwrap().join(name)).ok();
            assert_eq!((read("m/near"), read("m/far")), (Some("inside".into()), None));
        }
    }

    #[test]
    fn a_path_that_leads_out_is_refused() {
        for (format, entry) in [
            (Format::Zip, (EntryType::Regular, "../x", "")),
            (Format::Zip, (EntryType::Regular, "..\\x", "")),
            (Format::TarGzip, (EntryType::Regular, "m/../../x", "")),
            (Format::TarGzip, (EntryType::Link, "m", "../x")),
        ] {
            let error = unpacked(packed(format, &[entry]), format, 1 << 20).1.unwrap_err();
            assert_eq!(error, "it names a path outside its own folder");
        }
    }

    #[test]
    fn contents_and_entries_count_towards_the_limit() {
        let (large, deep) = ("0".repeat(40_000), "d/".repeat(40) + "f");
        for format in FORMATS {
            for entry in [(EntryType::Regular, "f", large.as_str()), (EntryType::Regular, &deep, "")] {
                let result = |limit| unpacked(packed(format, &[entry]), format, limit).1;
                assert_eq!(result(30_000).unwrap_err(), "it holds more than the limit of 30000 bytes");
                assert!(result(200_000).is_ok() && result(u64::MAX).is_ok());
            }
        }
    }

    #[test]
    fn an_archive_that_is_cut_short_is_refused() {
        for format in FORMATS {
            let whole = packed(format, &[(EntryType::Regular, "main.tf", "locals {}")]);
            assert!(unpacked(whole[..whole.len() - 6].into(), format, 1 << 20).1.is_err(), "{format:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_outside_is_written_or_can_be_read(
            format in prop::sample::select(&FORMATS[..]),
            entries in prop::collection::vec((b'0'..=b'2', "[lmx](/[lmx])?", "(\\.\\.|\\.|[lmx])(/(\\.\\.|[lmx]))?"), 1..5),
        ) {
            let entries: Vec<_> = entries.iter().map(|(kind, name, text)| (EntryType::new(*kind), &**name, &**text)).collect();
            if let (_folder, Ok(package)) = unpacked(packed(format, &entries), format, 1 << 20) {
                for path in entries.iter().flat_map(|(_, name, _)| [package.join(name), package.join(name).join("x")]) {
                    prop_assert_ne!(fs::read_to_string(path).unwrap_or_default(), "outside");
                }
            }
        }
    }
}
