//! How staleness spreads from an edit to all that read it, and how it ends.

use std::mem::{replace, take};

use smallvec::SmallVec;

use super::{Key, Records, Request};
use crate::Program;

impl<P: Program> Records<P> {
    /// Has a record's node run again.
    pub(super) fn outdate(&mut self, key: Key) {
        self.records[key].is_outdated = true;
        self.due.push(key);
        let mut unvisited = vec![key];
        while let Some(key) = unvisited.pop() {
            if !replace(&mut self.records[key].is_stale, true) {
                self.each_reader(key, |records, reader| {
                    records.records[reader].awaited += 1;
                    unvisited.push(reader);
                });
            }
        }
    }

    /// Makes a stale record valid, and with it all that were stale only because of it, unless it has changed.
    pub(super) fn validate(&mut self, key: Key, has_changed: bool) {
        let mut unvisited = SmallVec::<[_; 4]>::from_elem((key, has_changed), 1);
        while let Some((key, has_changed)) = unvisited.pop() {
            let record = &mut self.records[key];
            record.is_outdated = false;
            if !replace(&mut record.is_stale, false) {
                continue;
            }
            let (read, has_offspring) = (key, record.brood.is_some());
            self.each_reader(read, |records, key| {
                let is_reached = has_changed && !(has_offspring && records.is_only_made_by(key, read));
                let reader = &mut records.records[key];
                reader.awaited -= 1;
                reader.is_outdated |= is_reached;
                match (reader.awaited, reader.is_outdated) {
                    (0, true) => records.due.push(key),
                    (0, false) => unvisited.push((key, false)),
                    _ => {}
                }
            });
        }
    }

    /// Whether a record is among another's offspring, and has not asked for that one's answer.
    fn is_only_made_by(&self, key: Key, maker: Key) -> bool {
        self.maker_of(key).contains(&maker) && !self.records[key].reads[1..].contains(&maker)
    }

    /// The outdated requests that wait for nothing, and have not been given before.
    pub(crate) fn take_due(&mut self) -> Vec<Request<P>> {
        let started = replace(&mut self.started, self.due.len());
        let records = self.due[started..].iter().filter_map(|key| self.records.get(*key));
        records.filter(|it| it.is_outdated && it.awaited == 0).map(|it| it.request.clone()).collect()
    }

    pub(super) fn set_reads(&mut self, key: Key, reads: SmallVec<[Key; 2]>) {
        let record = &mut self.records[key];
        if record.reads == reads {
            return;
        }
        record.version = record.version.wrapping_add(1);
        let (version, mut awaited) = (record.version, 0);
        take(&mut record.reads).into_iter().for_each(|lost| self.suspect(lost));
        for read in &reads {
            let readers = &self.records[*read].readers;
            // Old entries go when the list would grow, so they cost no more than a share of it.
            if readers.len() == readers.capacity() && readers.spilled() {
                self.each_reader(*read, |_, _| {});
                let readers = &mut self.records[*read].readers;
                readers.reserve(readers.len());
            }
            self.records[*read].readers.push((key, version));
            awaited += u32::from(self.records[*read].is_stale);
        }
        (self.records[key].reads, self.records[key].awaited) = (reads, awaited);
    }

    pub(super) fn is_current(&self, (reader, version): (Key, u32)) -> bool {
        self.records.get(reader).is_some_and(|record| record.version == version)
    }

    /// Visits a reader once for each time that it has read the record.
    fn each_reader(&mut self, key: Key, mut visit: impl FnMut(&mut Records<P>, Key)) {
        let mut readers = take(&mut self.records[key].readers);
        readers.retain(|reader| self.is_current(*reader));
        readers.iter().for_each(|(reader, _)| visit(self, *reader));
        self.records[key].readers = readers;
    }
}
