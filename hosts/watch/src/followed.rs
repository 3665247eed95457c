//! What one result has read, and which changes touch that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::Change;
use crate::links::Links;

/// A file's time may lag behind the clock by up to this.
pub const CLOCK_TICK: Duration = Duration::from_millis(20);

/// The files that were read or looked for, and the folders that were listed, by absolute paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Followed {
    /// Both hold the real path of each, too. The links on the way count as files.
    files: BTreeSet<PathBuf>,
    directories: BTreeSet<PathBuf>,
    /// By its real path, the others by which a file was read.
    aliases: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The real folders that hold those.
    holders: BTreeSet<PathBuf>,
    /// The folders between the listed ones, and the one above them all. Only there does it show if one is replaced.
    around: BTreeSet<PathBuf>,
}

impl Followed {
    pub fn new(files: Vec<PathBuf>, directories: Vec<PathBuf>) -> Followed {
        let (mut followed, mut links) = (Followed::default(), Links::default());
        for file in files {
            let real = links.real_path(&file);
            if real != file {
                followed.aliases.entry(real.clone()).or_default().push(file.clone());
                followed.files.insert(file);
            }
            followed.add_real_file(real);
        }
        let listed = BTreeSet::from_iter(directories.iter().map(|it| links.real_path(it)));
        links.passed().for_each(|link| followed.add_real_file(link));
        followed.holders.extend(listed.iter().cloned());
        // They are sorted, so what the first and the last share, all do.
        let ends = listed.first().zip(listed.last());
        if let Some(top) = ends.and_then(|(first, last)| first.ancestors().find(|it| last.starts_with(it))) {
            let inside =
                followed.holders.iter().flat_map(|it| it.ancestors().take_while(|it| it.starts_with(top)));
            followed.around = inside.filter_map(Path::parent).map(PathBuf::from).collect();
        }
        followed.directories.extend(listed.into_iter().chain(directories));
        followed
    }

    fn add_real_file(&mut self, file: PathBuf) {
        self.holders.extend(file.parent().map(PathBuf::from));
        self.files.insert(file);
    }

    pub fn is_touched_by(&self, change: &Change) -> bool {
        match change {
            Change::Content(path) => self.files.contains(path),
            Change::Name(path) => {
                has_below(&self.files, path)
                    || has_below(&self.directories, path)
                    || path.parent().is_some_and(|folder| self.directories.contains(folder))
            }
            Change::Anything => true,
        }
    }

    /// Whether it is one of the files.
    pub fn reads(&self, path: &Path) -> bool {
        self.files.contains(path)
    }

    pub fn lists(&self, directory: &Path) -> bool {
        self.directories.contains(directory)
    }

    /// The paths through links by which the file with this real path was read.
    pub fn aliases(&self, real: &Path) -> &[PathBuf] {
        self.aliases.get(real).map_or(&[], Vec::as_slice)
    }

    /// Whether a change in one of these folders could touch it.
    pub fn needs_any(&self, folders: &BTreeSet<PathBuf>) -> bool {
        folders.iter().any(|folder| has_below(&self.holders, folder))
    }

    /// What may have changed in these folders before they were watched, by the times on the disk. It misses nothing
    /// that was written a [`CLOCK_TICK`] after `time`, or later.
    pub fn changed_since(&self, time: SystemTime, folders: &BTreeSet<PathBuf>) -> Vec<Change> {
        let is_new = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| may_be_after(&it, time));
        let inside = self.files.iter().filter(|file| file.parent().is_some_and(|it| folders.contains(it)));
        let own = self.holders.iter().filter_map(|it| existing(it)).filter(|it| folders.contains(it));
        let written = inside.filter(|file| is_new(file) && !file.is_dir()).cloned().map(Change::Content);
        written.chain(own.filter(is_new).map(Change::Name)).collect()
    }

    /// The folders to watch. The root of all is left out unless it was read.
    pub(crate) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let around = self.around.iter().filter(|it| it.parent().is_some());
        self.holders.iter().chain(around).filter_map(|it| existing(it))
    }
}

fn has_below(all: &BTreeSet<PathBuf>, path: &Path) -> bool {
    all.range(path.to_owned()..).next().is_some_and(|first| first.starts_with(path))
}

/// In place of a folder that is missing, the nearest one above it.
fn existing(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|it| it.is_dir()).map(PathBuf::from)
}

/// Some disks round a file's time down to whole seconds, or to every other.
fn may_be_after(file: &std::fs::Metadata, time: SystemTime) -> bool {
    file.modified().ok().is_none_or(|modified| {
        let is_coarse = modified.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
        modified + Duration::from_secs(if is_coarse { 2 } else { 0 }) > time
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_depends_on_names_and_a_file_on_the_folders_above_it() {
        let followed = Followed::new(vec!["/n/a/b/f".into()], vec!["/n/m".into()]);
        let touches = |path: &str| {
            [Change::Content(path.into()), Change::Name(path.into())].map(|it| followed.is_touched_by(&it))
        };
        assert_eq!(touches("/n/a/b/f"), [true, true]);
        assert_eq!(touches("/n/a"), [false, true]);
        assert_eq!(touches("/n/m/new"), [false, true]);
        assert_eq!(touches("/n/a/b/g"), [false, false]);
    }

    #[test]
    fn only_a_change_after_the_start_shows_in_the_times() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let (file, followed) =
            (std::fs::File::create(top.join("f")).unwrap(), Followed::new(vec![top.join("f")], Vec::new()));
        let (start, new) = (SystemTime::now() + Duration::from_secs(3600), BTreeSet::from([top.clone()]));
        file.set_modified(start - Duration::from_millis(1)).unwrap();
        assert_eq!(followed.changed_since(start, &new), []);
        file.set_modified(start + Duration::from_millis(1)).unwrap();
        assert_eq!(followed.changed_since(start, &new), [Change::Content(top.join("f"))]);
        assert_eq!(followed.changed_since(start, &BTreeSet::new()), []);
    }
}
