//! Files in memory that lie over other files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use nigari_model::{FileKind, Files, clean_path};

/// By clean path, what each file holds, or `None` for one that is hidden.
pub(crate) type Written = BTreeMap<PathBuf, Option<Arc<Vec<u8>>>>;

pub(crate) struct Overlay {
    pub written: Written,
    pub below: Arc<dyn Files>,
}

impl Overlay {
    /// What is written in a directory, however deep, and whether it is there or hidden.
    fn inside(&self, directory: &Path) -> impl Iterator<Item = (&Path, bool)> {
        let directory = Some(clean_path(directory)).filter(|path| path != Path::new(".")).unwrap_or_default();
        let from = self.written.range(directory.clone()..);
        from.map_while(move |(path, content)| Some((path.strip_prefix(&directory).ok()?, content.is_some())))
    }

    /// Whether a written file is at `path`, or somewhere in it.
    fn has(&self, path: &Path) -> bool {
        self.inside(path).any(|(_, is_there)| is_there)
    }

    /// The files below cannot go up from a folder that they lack.
    fn for_below<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        if !path.components().any(|step| step == Component::ParentDir) {
            return path.into();
        }
        let mut way = PathBuf::new();
        for step in path.components() {
            let is_written_only =
                || way.file_name().is_some() && self.has(&way) && self.below.kind(&way).is_err();
            if step == Component::ParentDir && is_written_only() { _ = way.pop() } else { way.push(step) }
        }
        if way.as_os_str().is_empty() { Path::new(".").into() } else { way.into() }
    }
}

impl Files for Overlay {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        match self.written.get(&clean_path(path)) {
            Some(Some(_)) => Ok(FileKind::File),
            _ if self.has(path) => Ok(FileKind::Directory),
            Some(None) => Err(ErrorKind::NotFound.into()),
            None => self.below.kind(&self.for_below(path)),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.written.get(&clean_path(path)) {
            Some(content) => Ok(Box::new(&content.as_ref().ok_or(ErrorKind::NotFound)?[..])),
            None => self.below.open(&self.for_below(path)),
        }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let mut names = match self.below.list(&self.for_below(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.has(path) => BTreeSet::new(),
            names => BTreeSet::from_iter(names?),
        };
        for (rest, is_there) in self.inside(path) {
            let first = rest.iter().next().and_then(|name| name.to_str());
            match first.filter(|name| !matches!(*name, "/" | "..")) {
                Some(name) if is_there => _ = names.insert(name.into()),
                Some(name) if rest == Path::new(name) => _ = names.remove(name),
                _ => {}
            }
        }
        Ok(names.into_iter().collect())
    }

    /// What only a written file brings into being is no link.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let (path, clean) = (&*self.for_below(path), clean_path(path));
        match clean.parent().zip(clean.file_name()) {
            Some((parent, name)) if self.has(path) && self.below.kind(path).is_err() => {
                Ok(clean_path(&self.real_path(&clean_path(parent))?.join(name)))
            }
            _ => self.below.real_path(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemoryFiles;

    #[test]
    fn what_is_written_adds_replaces_and_hides() {
        let below = Arc::new(MemoryFiles::new().with("a.tf", "old").with("b.tf", "").with("m/c.tf", ""));
        let written = [("a.tf", Some("new")), ("b.tf", None), ("n/o/d.tf", Some("")), ("m/gone.tf", None)];
        let written = written.map(|(path, text)| (path.into(), text.map(|text| Arc::new(text.into()))));
        let files = Overlay { written: written.into(), below };
        assert_eq!(files.list(Path::new(".")).unwrap(), ["a.tf", "m", "n"]);
        assert_eq!(files.list(Path::new("./n")).unwrap(), ["o"]);
        assert_eq!(io::read_to_string(files.open(Path::new("m/../a.tf")).unwrap()).unwrap(), "new");
        assert_eq!(files.kind(Path::new("b.tf")).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(files.kind(Path::new("n/o")).unwrap(), FileKind::Directory);
        assert_eq!(files.real_path(Path::new("./n/o/d.tf")).unwrap(), Path::new("n/o/d.tf"));
    }
}
