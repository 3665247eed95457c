//! Follows the files that a result depends on.
//!
//! It watches folders and never files, so it sees a file that is yet to be made, and one that is saved by renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

/// Something that happened on the disk.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Content(PathBuf),
    /// A name came or went.
    Name(PathBuf),
    /// Changes were lost.
    Anything,
}

impl Change {
    pub fn path(&self) -> Option<&Path> {
        if let Change::Content(path) | Change::Name(path) = self { Some(path) } else { None }
    }
}

/// The files that were read or looked for, and the folders that were listed, by absolute paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Followed {
    /// Both hold the real path of each, too.
    files: BTreeSet<PathBuf>,
    directories: BTreeSet<PathBuf>,
    /// By its real path, the others by which a file was read.
    aliases: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Followed {
    pub fn new(files: Vec<PathBuf>, directories: Vec<PathBuf>) -> Followed {
        let mut followed = Followed::default();
        for file in files {
            if let Some(real) = file.canonicalize().ok().filter(|real| *real != file) {
                followed.aliases.entry(real.clone()).or_default().push(file.clone());
                followed.files.insert(real);
            }
            followed.files.insert(file);
        }
        followed.directories.extend(directories.iter().filter_map(|it| it.canonicalize().ok()));
        followed.directories.extend(directories);
        followed
    }

    pub fn is_touched_by(&self, change: &Change) -> bool {
        match change {
            Change::Content(path) => self.files.contains(path),
            Change::Name(path) => {
                let has_below = |all: &BTreeSet<PathBuf>| {
                    all.range(path.clone()..).next().is_some_and(|first| first.starts_with(path))
                };
                has_below(&self.files)
                    || has_below(&self.directories)
                    || path.parent().is_some_and(|folder| self.directories.contains(folder))
            }
            Change::Anything => true,
        }
    }

    /// Whether it is one of the files.
    pub fn reads(&self, path: &Path) -> bool {
        self.files.contains(path)
    }

    /// The folders in which, by the times on the disk, something may have changed before they were watched.
    pub fn changed_since(&self, time: SystemTime) -> impl Iterator<Item = Change> {
        let is_new = move |path: &Path| path.metadata().is_ok_and(|it| may_be_from(&it, time));
        let folders = self.folders().filter(move |folder| is_new(folder));
        let holders = self.files.iter().filter(move |file| is_new(file)).filter_map(|file| file.parent());
        folders.chain(holders.map(PathBuf::from)).map(Change::Name)
    }

    pub fn lists(&self, directory: &Path) -> bool {
        self.directories.contains(directory)
    }

    /// The paths through links by which the file with this real path was read.
    pub fn aliases(&self, real: &Path) -> &[PathBuf] {
        self.aliases.get(real).map_or(&[], Vec::as_slice)
    }

    /// In place of a folder that is missing, the nearest one above it.
    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let holders = self.files.iter().filter_map(|file| file.parent());
        let wanted = BTreeSet::from_iter(holders.chain(self.directories.iter().map(PathBuf::as_path)));
        wanted.into_iter().filter_map(|folder| folder.ancestors().find(|it| it.is_dir()).map(PathBuf::from))
    }
}

/// Whether a file may have been written at a time, or after it. Its own time is rounded down: to a tick of the
/// system's clock, or on some disks to whole seconds.
fn may_be_from(file: &std::fs::Metadata, time: SystemTime) -> bool {
    file.modified().ok().is_none_or(|modified| {
        let is_coarse = modified.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
        modified + Duration::from_millis(if is_coarse { 2000 } else { 20 }) >= time
    })
}

pub struct Watcher {
    system: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    /// `report` is called on another thread, also for the neighbours of what is followed.
    pub fn new(report: impl Fn(Change) + Send + 'static) -> io::Result<Watcher> {
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => match event.kind {
                EventKind::Access(_) => {}
                EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any) => {
                    event.paths.into_iter().map(Change::Content).for_each(&report)
                }
                _ => event.paths.into_iter().map(Change::Name).for_each(&report),
            },
            _ => report(Change::Anything),
        };
        let system = notify::recommended_watcher(handle).map_err(io::Error::other)?;
        Ok(Watcher { system, folders: BTreeSet::new() })
    }

    /// Follows these in place of all before. `true` if a folder is new, so that a change in it may have been
    /// missed. After an error the other folders are still followed.
    pub fn follow<'a>(&mut self, all: impl IntoIterator<Item = &'a Followed>) -> io::Result<bool> {
        let folders = BTreeSet::from_iter(all.into_iter().flat_map(Followed::folders));
        // The system has already forgotten one that was deleted.
        self.folders.difference(&folders).for_each(|gone| _ = self.system.unwatch(gone));
        let mut outcome = Ok(!folders.is_subset(&self.folders));
        // An old folder may have been deleted and made again.
        for folder in &folders {
            if let Err(error) = self.system.watch(folder, RecursiveMode::NonRecursive)
                && folder.is_dir()
            {
                outcome = Err(io::Error::other(error));
            }
        }
        self.folders = folders;
        outcome
    }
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
    fn a_change_before_the_watch_shows_in_the_times() {
        let scratch = tempfile::tempdir().unwrap();
        let (top, now) = (scratch.path().canonicalize().unwrap(), SystemTime::now());
        let (followed, later) =
            (Followed::new(vec![top.join("f")], Vec::new()), now + Duration::from_secs(3600));
        let file = std::fs::File::create(top.join("f")).unwrap();
        assert_eq!(followed.changed_since(later).count(), 0);
        file.set_modified(later).unwrap();
        assert_eq!(Vec::from_iter(followed.changed_since(later)), [Change::Name(top)]);
    }

    #[test]
    fn a_file_is_seen_to_come_in_a_folder_that_was_missing() {
        let (scratch, (sender, changes)) = (tempfile::tempdir().unwrap(), std::sync::mpsc::channel());
        let top = scratch.path().canonicalize().unwrap();
        let followed = Followed::new(vec![top.join("a/f")], Vec::new());
        let mut watcher = Watcher::new(move |change| _ = sender.send(change)).unwrap();
        // The deadline only turns a hang into a failure.
        let wait_for = |wanted| while changes.recv_timeout(Duration::from_secs(120)).unwrap() != wanted {};
        assert!(watcher.follow([&followed]).unwrap() && !watcher.follow([&followed]).unwrap());
        std::fs::create_dir(top.join("a")).unwrap();
        wait_for(Change::Name(top.join("a")));
        assert!(watcher.follow([&followed]).unwrap());
        std::fs::write(top.join("draft"), "").unwrap();
        std::fs::rename(top.join("draft"), top.join("a/f")).unwrap();
        wait_for(Change::Name(top.join("a/f")));
    }
}
