//! Has the system report the changes in some folders.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{Change, Followed};

/// How often a folder is tried that is there again after each failure.
const TRIES: usize = 8;

pub struct Watcher {
    system: RecommendedWatcher,
    folders: Arc<Folders>,
}

/// Those that are watched. One that is deleted or renamed leaves, since another may come under its name.
#[derive(Default)]
struct Folders(Mutex<BTreeSet<PathBuf>>);

impl Folders {
    fn all(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_change(&self, change: &Change) {
        let mut all = self.all();
        match change {
            Change::Content(_) => {}
            Change::Name(path) => {
                let below = all.range(path.clone()..).take_while(|it| it.starts_with(path));
                Vec::from_iter(below.cloned()).iter().for_each(|lost| _ = all.remove(lost));
            }
            Change::Anything => all.clear(),
        }
    }
}

fn changes_in(event: notify::Result<Event>) -> Vec<Change> {
    let Some(event) = event.ok().filter(|it| !it.need_rescan()) else { return vec![Change::Anything] };
    let kind = match event.kind {
        EventKind::Access(_) => return Vec::new(),
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any) => Change::Content,
        _ => Change::Name,
    };
    event.paths.into_iter().map(kind).collect()
}

impl Watcher {
    /// `report` is called on another thread, also for the neighbours of what is followed.
    pub fn new(report: impl Fn(Change) + Send + 'static) -> io::Result<Watcher> {
        let folders = Arc::new(Folders::default());
        let shared = folders.clone();
        let handle = move |event| {
            for change in changes_in(event) {
                shared.take_change(&change);
                report(change);
            }
        };
        Ok(Watcher { system: notify::recommended_watcher(handle).map_err(io::Error::other)?, folders })
    }

    /// Follows these in place of all before, and gives the folders that are new, where a change may have been missed.
    pub fn follow<'a>(
        &mut self,
        all: impl IntoIterator<Item = &'a Followed>,
    ) -> io::Result<BTreeSet<PathBuf>> {
        let wanted = BTreeSet::from_iter(all.into_iter().flat_map(Followed::folders));
        let before = std::mem::replace(&mut *self.folders.all(), wanted.clone());
        before.difference(&wanted).for_each(|gone| _ = self.system.unwatch(gone));
        let new = &wanted - &before;
        for folder in &new {
            start(folder, || self.system.watch(folder, RecursiveMode::NonRecursive))?;
        }
        Ok(new)
    }
}

/// A folder may be deleted and made again at any moment, as a checkout does it.
fn start(folder: &Path, mut watch: impl FnMut() -> notify::Result<()>) -> io::Result<()> {
    let mut result = Ok(());
    for _ in 0..TRIES {
        let Err(error) = watch() else { return Ok(()) };
        // What may not be read cannot change a result.
        let is_closed =
            matches!(&error.kind, ErrorKind::Io(it) if it.kind() == io::ErrorKind::PermissionDenied);
        if is_closed || !folder.is_dir() {
            return Ok(());
        }
        result = Err(io::Error::other(error));
    }
    result
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_folder_that_was_gone_for_a_moment_is_tried_again() {
        let (here, missing) = (Path::new("."), || Err(notify::Error::path_not_found()));
        let mut results = vec![Ok(()), missing()];
        assert!(start(here, || results.pop().unwrap()).is_ok() && results.is_empty());
        assert!(start(here, missing).is_err());
    }

    #[test]
    fn a_folder_is_watched_anew_each_time_that_it_comes() {
        let (scratch, (sender, changes)) = (tempfile::tempdir().unwrap(), std::sync::mpsc::channel());
        let top = scratch.path().canonicalize().unwrap();
        let followed = Followed::new(vec![top.join("a/f")], vec![top.join("a")]);
        let mut watcher = Watcher::new(move |change| _ = sender.send(change)).unwrap();
        // The deadline only turns a hang into a failure.
        let wait_for = |wanted| while changes.recv_timeout(Duration::from_secs(120)).unwrap() != wanted {};
        assert_eq!([(); 2].map(|()| watcher.follow([&followed]).unwrap().len()), [1, 0]);
        for old in ["b", "c"] {
            fs::create_dir(top.join("a")).unwrap();
            fs::write(top.join("draft"), old).unwrap();
            wait_for(Change::Content(top.join("draft")));
            assert!(watcher.follow([&followed]).unwrap().contains(&top.join("a")));
            fs::rename(top.join("draft"), top.join("a/f")).unwrap();
            wait_for(Change::Name(top.join("a/f")));
            fs::rename(top.join("a"), top.join(old)).unwrap();
        }
    }
}
