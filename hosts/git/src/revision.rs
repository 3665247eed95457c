use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_host::DiskFiles;
use nigari_model::{FileKind, Files};

use crate::Repository;
use crate::objects::{Entry, Mode};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// The disk as it would be with one commit checked out.
///
/// The commit stands at the path of the work tree, so `path.cwd` and `abspath` are the same for every revision.
/// What lies outside the work tree comes from the disk. So does what git ignores, and any `.terraform` that it does
/// not track, where the commit has nothing by that name. Links and submodules lead where they did in the commit.
///
/// Give it to `Options::repository_files`, so that file functions stay inside the repository.
#[derive(Clone, Debug)]
pub struct Revision {
    repository: Repository,
    commit: Arc<str>,
}

/// What a path with no link in it names.
enum Place {
    Disk,
    /// What is on the disk, and is no folder.
    DiskFile,
    Folder(Repository, Arc<str>),
    File(Repository, Arc<str>),
    /// A submodule that is not checked out.
    Empty,
    /// A submodule whose commit cannot be had.
    Unread(io::Error),
    Absent(io::Error),
}

enum Step {
    To(Place),
    Link(PathBuf),
}

impl Revision {
    pub(crate) fn new(repository: Repository, commit: Arc<str>) -> Revision {
        Revision { repository, commit }
    }

    /// The commit's whole hash.
    pub fn commit(&self) -> &str {
        &self.commit
    }

    /// Follows a path as the system would, as far as it leads.
    fn follow(&self, path: &Path) -> io::Result<(PathBuf, Place)> {
        // `trail` has the place of `real`, and of each folder above it.
        let (mut real, mut trail, mut names) = self.start(&std::path::absolute(Path::new(".").join(path))?);
        let mut links = 0;
        while let Some(name) = names.pop() {
            match trail.last() {
                Some(Place::Absent(_)) => break,
                Some(Place::File(..) | Place::DiskFile) => {
                    return Ok((real.join(name), Place::Absent(ErrorKind::NotADirectory.into())));
                }
                _ if name == "." => {}
                _ if name == ".." => {
                    if real.pop() {
                        trail.pop();
                    }
                }
                here => match self.step(here, &real.join(&name))? {
                    Step::To(place) => {
                        real.push(name);
                        trail.push(place);
                    }
                    Step::Link(_) if links == MOST_LINKS => {
                        return Ok((
                            real.join(name),
                            Place::Absent(io::Error::other("its links form a loop")),
                        ));
                    }
                    Step::Link(target) => {
                        let first;
                        (real, trail, first) = self.start(&real.join(target));
                        names.extend(first);
                        links += 1;
                    }
                },
            }
        }
        Ok((real, trail.pop().unwrap_or(Place::Disk)))
    }

    /// Where to start on an absolute path, and the names that remain, last first.
    fn start(&self, path: &Path) -> (PathBuf, Vec<Place>, Vec<OsString>) {
        let top = self.repository.work_tree();
        let start = if path.starts_with(top) { top } else { path.ancestors().last().unwrap_or(path) };
        let mut trail = Vec::from_iter(start.ancestors().skip(1).map(|_| Place::Disk));
        trail.push(if start == top { self.top() } else { Place::Disk });
        let rest = path.strip_prefix(start).unwrap_or(path);
        (start.into(), trail, rest.iter().rev().map(OsString::from).collect())
    }

    fn top(&self) -> Place {
        Place::Folder(self.repository.clone(), self.commit.clone())
    }

    /// From a folder to `path`, which is a name in it.
    fn step(&self, from: Option<&Place>, path: &Path) -> io::Result<Step> {
        let absent = || Step::To(Place::Absent(not_found()));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(match from {
            Some(Place::Folder(repository, tree)) => match repository.0.objects.tree(tree)?.get(&*name) {
                Some(entry) => step_to_entry(repository, entry, path)?,
                None if repository.ignores(path)? => step_on_disk(path)?,
                None => absent(),
            },
            Some(Place::Empty) => absent(),
            Some(Place::Unread(error)) => Step::To(Place::Absent(io::Error::other(error.to_string()))),
            _ if path == self.repository.work_tree() => Step::To(self.top()),
            _ => step_on_disk(path)?,
        })
    }
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "it is not in that revision")
}

fn step_to_entry(repository: &Repository, Entry { mode, id }: &Entry, path: &Path) -> io::Result<Step> {
    Ok(match mode {
        Mode::Folder => Step::To(Place::Folder(repository.clone(), id.clone())),
        Mode::File => Step::To(Place::File(repository.clone(), id.clone())),
        Mode::Link => Step::Link(String::from_utf8_lossy(&repository.0.objects.bytes(id)?).as_ref().into()),
        Mode::Submodule => Step::To(match repository.submodule(path, id) {
            Ok(Some(inner)) => Place::Folder(inner, id.clone()),
            Ok(None) => Place::Empty,
            Err(error) => Place::Unread(error),
        }),
    })
}

fn step_on_disk(path: &Path) -> io::Result<Step> {
    Ok(match fs::symlink_metadata(path) {
        Ok(found) if found.is_symlink() => Step::Link(fs::read_link(path)?),
        Ok(found) => Step::To(if found.is_dir() { Place::Disk } else { Place::DiskFile }),
        Err(error) => Step::To(Place::Absent(error)),
    })
}

impl Files for Revision {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        match self.follow(path)? {
            (real, Place::Disk | Place::DiskFile) => DiskFiles::default().kind(&real),
            (_, Place::Folder(..) | Place::Empty | Place::Unread(_)) => Ok(FileKind::Directory),
            (_, Place::File(..)) => Ok(FileKind::File),
            (_, Place::Absent(error)) => Err(error),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.follow(path)? {
            (real, Place::Disk | Place::DiskFile) => Ok(Box::new(fs::File::open(real)?)),
            (real, Place::File(repository, blob)) => Ok(repository.open(&real, &blob)?),
            (_, Place::Folder(..) | Place::Empty | Place::Unread(_)) => Err(ErrorKind::IsADirectory.into()),
            (_, Place::Absent(error)) => Err(error),
        }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        match self.follow(path)? {
            (real, Place::Disk | Place::DiskFile) => DiskFiles::default().list(&real),
            (real, Place::Folder(repository, tree)) => {
                let tree = repository.0.objects.tree(&tree)?;
                let mut names = Vec::from_iter(tree.keys().cloned());
                for name in DiskFiles::default().list(&real).unwrap_or_default() {
                    if !tree.contains_key(&name) && repository.ignores(&real.join(&name))? {
                        names.push(name);
                    }
                }
                Ok(names)
            }
            (_, Place::Empty) => Ok(Vec::new()),
            (_, Place::File(..)) => Err(ErrorKind::NotADirectory.into()),
            (_, Place::Absent(error) | Place::Unread(error)) => Err(error),
        }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.follow(path)?.0)
    }
}
