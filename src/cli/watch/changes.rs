//! Hears of changes on the disk: while a round runs, to cut it short, and after it, to start the next.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};

use nigari_watch::{CLOCK_TICK, Change, Followed, Watcher};

/// An editor saves in several steps. A round starts when the files have been left alone for this long.
const CALM: Duration = Duration::from_millis(40);
const LONGEST_DELAY: Duration = Duration::from_secs(1);
/// After so many in a row a round may end, or a file that keeps changing would keep all results away.
const MOST_CUTS: usize = 10;

pub struct Changes {
    watcher: Watcher,
    receiver: Receiver<Change>,
    followed: Vec<Arc<Followed>>,
    /// Since this round began, whether or not they matter.
    heard: BTreeSet<Change>,
    /// A tick of the clock before this round began.
    began: SystemTime,
    is_cut: bool,
    cuts: usize,
}

impl Changes {
    pub fn new() -> io::Result<Changes> {
        let (sender, receiver) = channel();
        let (watcher, began) = (Watcher::new(move |change| _ = sender.send(change))?, SystemTime::now());
        std::thread::sleep(CLOCK_TICK);
        let (followed, heard, is_cut, cuts) = Default::default();
        Ok(Changes { watcher, receiver, followed, heard, began, is_cut, cuts })
    }

    /// Whether this round has been told that it is outdated.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// Whether a file that was read has changed since this round began. A new name may be only an editor's scratch file.
    pub fn is_outdated(&mut self) -> bool {
        self.heard.extend(self.receiver.try_iter());
        self.is_cut |= self.cuts < MOST_CUTS && self.heard.iter().any(|change| self.is_edit(change));
        self.is_cut
    }

    pub fn is_edit(&self, change: &Change) -> bool {
        change.path().is_some_and(|path| self.followed.iter().any(|it| it.reads(path)))
    }

    fn matters(&self, change: &Change) -> bool {
        self.followed.iter().any(|it| it.is_touched_by(change))
    }

    /// Follows these as well as all that it did.
    pub fn widen(&mut self, more: Vec<Arc<Followed>>) -> io::Result<()> {
        let mut all = std::mem::take(&mut self.followed);
        all.retain(|old| !more.contains(old));
        self.follow([all, more].concat())
    }

    /// A folder is watched only once it has been read, so what happened there in between shows only in its times.
    pub fn follow(&mut self, all: Vec<Arc<Followed>>) -> io::Result<()> {
        self.followed = all;
        let new = self.watcher.follow(self.followed.iter().map(Arc::as_ref))?;
        let concerned = self.followed.iter().filter(|it| it.needs_any(&new));
        self.heard.extend(concerned.flat_map(|it| it.changed_since(self.began, &new)));
        Ok(())
    }

    /// Waits until something that is followed has changed, and then for the rest of that edit.
    pub fn next(&mut self) -> BTreeSet<Change> {
        self.cuts = if std::mem::take(&mut self.is_cut) { self.cuts + 1 } else { 0 };
        let mut changes = std::mem::take(&mut self.heard);
        changes.retain(|it| self.matters(it));
        if changes.is_empty() {
            changes.extend(self.receiver.iter().find(|it| self.matters(it)));
        }
        let (first, mut last) = (Instant::now(), Instant::now());
        while first.elapsed() < LONGEST_DELAY
            && let Some(rest) = CALM.checked_sub(last.elapsed())
            && let Ok(change) = self.receiver.recv_timeout(rest)
        {
            if self.matters(&change) {
                changes.insert(change);
                last = Instant::now();
            }
        }
        self.began = SystemTime::now() - CLOCK_TICK;
        changes
    }
}
