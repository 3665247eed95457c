//! The file systems that come with nigari.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use nigari_model::{Confined, FileKind, Files, clean_path};

/// As many as Linux follows in one path.
const MOST_LINKS: u32 = 40;
const LONGEST_NAME: usize = 255;

/// The whole disk, for modules and for file functions alike.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DiskFiles;

impl Files for DiskFiles {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(match fs::metadata(path)? {
            found if found.is_file() => FileKind::File,
            found if found.is_dir() => FileKind::Directory,
            _ => FileKind::Other,
        })
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(fs::File::open(path)?))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let mut path = std::path::absolute(Path::new(".").join(path))?;
        for _ in 0..MOST_LINKS {
            let (existing, missing) = split_at_missing(&path)?;
            let Some(name) = missing else { return Ok(existing) };
            // A link that dangles is judged by its target, so that nothing is learnt of what is there.
            let Ok(target) = fs::read_link(existing.join(&name)) else { return Ok(existing.join(name)) };
            path = existing.join(target);
        }
        Ok(path)
    }
}

/// The real path of as much of an absolute path as leads somewhere, and the name that follows.
fn split_at_missing(path: &Path) -> io::Result<(PathBuf, Option<OsString>)> {
    if let Ok(whole) = fs::canonicalize(path) {
        return Ok((whole, None));
    }
    let mut existing = PathBuf::new();
    for name in path {
        match fs::canonicalize(existing.join(name)) {
            Ok(real) => existing = real,
            // Through links the system can open a path that is too long to spell out, so that is not missing.
            Err(error) if error.kind() == ErrorKind::InvalidFilename && name.len() <= LONGEST_NAME => {
                return Err(error);
            }
            Err(_) => return Ok((existing, Some(name.to_owned()))),
        }
    }
    Ok((existing, None))
}

/// One folder of the disk. A path that leads out of it, by `..` or a symbolic link, is refused.
///
/// It guards against what is in the folder, not against another program that changes it meanwhile.
#[derive(Clone)]
pub struct ConfinedFiles {
    folder: PathBuf,
    files: Arc<dyn Files>,
}

impl ConfinedFiles {
    /// Fails if the folder does not exist.
    pub fn new(folder: impl AsRef<Path>) -> io::Result<ConfinedFiles> {
        Ok(ConfinedFiles { folder: fs::canonicalize(folder)?, files: Arc::new(DiskFiles) })
    }

    /// The same folder of other files than the disk's, such as a git revision. Their real paths must be absolute.
    #[must_use]
    pub fn over(self, files: impl Files) -> ConfinedFiles {
        ConfinedFiles { files: Arc::new(files), ..self }
    }

    fn admitted<'a>(&self, path: &'a Path) -> io::Result<&'a Path> {
        self.real_path(path).map(|_| path)
    }
}

impl fmt::Debug for ConfinedFiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ConfinedFiles").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl Files for ConfinedFiles {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.files.kind(self.admitted(path)?)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.files.open(self.admitted(path)?)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.files.list(self.admitted(path)?)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.files.real_path(path)?;
        match real.starts_with(&self.folder) {
            true => Ok(real),
            false => Err(io::Error::new(ErrorKind::PermissionDenied, Confined)),
        }
    }
}

/// Files in memory. A directory exists if a file is in it.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Arc<[u8]>>);

impl MemoryFiles {
    /// No files.
    pub fn new() -> MemoryFiles {
        MemoryFiles::default()
    }

    /// Adds a file, or replaces one.
    pub fn with(mut self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> MemoryFiles {
        self.0.insert(clean_path(path.as_ref()), content.as_ref().into());
        self
    }

    fn below(&self, directory: &Path) -> impl Iterator<Item = &Path> {
        let directory = Some(clean_path(directory)).filter(|path| path != Path::new(".")).unwrap_or_default();
        self.0.range(directory.clone()..).map_while(move |(path, _)| path.strip_prefix(&directory).ok())
    }
}

impl Files for MemoryFiles {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        match self.below(path).next() {
            Some(rest) if rest.as_os_str().is_empty() => Ok(FileKind::File),
            Some(_) => Ok(FileKind::Directory),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(&**self.0.get(&clean_path(path)).ok_or(ErrorKind::NotFound)?))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        if self.kind(path)? != FileKind::Directory {
            return Err(ErrorKind::NotADirectory.into());
        }
        let names: BTreeSet<_> = self.below(path).filter_map(|rest| rest.iter().next()?.to_str()).collect();
        Ok(names.into_iter().filter(|name| !matches!(*name, "/" | "..")).map(String::from).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_has_the_directories_that_its_files_imply() {
        let files = MemoryFiles::new().with("main.tf", "").with("./m/a.tf", "a").with("m/n/b.tf", "");
        assert_eq!(files.list(Path::new(".")).unwrap(), ["m", "main.tf"]);
        assert_eq!(files.list(Path::new("./m/n/..")).unwrap(), ["a.tf", "n"]);
        assert_eq!(io::read_to_string(files.open(Path::new("m/n/../a.tf")).unwrap()).unwrap(), "a");
        assert_eq!(files.kind(Path::new("ma")).unwrap_err().kind(), ErrorKind::NotFound);
    }

    #[cfg(unix)]
    #[test]
    fn confinement_holds_through_links_and_parents() {
        let scratch = tempfile::tempdir().unwrap();
        let inside = scratch.path().join("inside");
        fs::create_dir(&inside).unwrap();
        fs::write(inside.join("own"), "").unwrap();
        fs::write(scratch.path().join("other"), "").unwrap();
        std::os::unix::fs::symlink(scratch.path(), inside.join("link")).unwrap();
        let files = ConfinedFiles::new(&inside).unwrap();
        let kind = |path| files.kind(&inside.join(path)).map_err(|error| error.kind());
        assert_eq!(kind("../inside/own"), Ok(FileKind::File));
        assert_eq!(kind("absent"), Err(ErrorKind::NotFound));
        for path in ["../other", "link/other", "../absent", "link/absent"] {
            assert_eq!(kind(path), Err(ErrorKind::PermissionDenied), "{path}");
        }
    }
}
