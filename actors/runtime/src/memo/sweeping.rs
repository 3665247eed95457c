//! Takes away the records that a fresh run would not make, and their effects with them.

use std::mem::take;

use slotmap::SecondaryMap;

use super::{Key, Records};
use crate::{Nodes, Program};

impl<P: Program> Records<P> {
    /// Whether these nodes have never been told to be checked.
    pub(crate) fn add_root(&mut self, nodes: Nodes) -> bool {
        let is_known = self.roots.contains(&nodes);
        let Some(members) = self.members(nodes.group).filter(|it| !(is_known || it.is_checked)) else {
            return false;
        };
        members.is_checked = members.entry.nodes == nodes;
        self.roots.push(nodes);
        self.unchecked.push(nodes);
        true
    }

    /// For when every check has been made. It walks all the records only if one may have become needless.
    pub(crate) fn settle(&mut self, is_still: bool) {
        if is_still {
            self.unchecked.clear();
        }
        let is_unread = |key: &Key| {
            let readers = self.records.get(*key).filter(|_| !self.is_checked(*key)).map(|it| &it.readers);
            readers.is_some_and(|readers| !readers.iter().any(|reader| self.is_current(*reader)))
        };
        if self.needs_sweep || self.suspects.iter().any(is_unread) {
            let needed = self.needed();
            self.remove(self.records.keys().filter(|key| !needed.contains_key(*key)).collect());
        }
        (self.needs_sweep, self.suspects) = (false, Vec::new());
    }

    pub(super) fn needed(&mut self) -> SecondaryMap<Key, ()> {
        let mut needed = SecondaryMap::with_capacity(self.records.capacity());
        let (mut to_check, mut unvisited) = (self.roots.clone(), Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(nodes) = to_check.pop() {
            if let Some(members) = self.groups.get(nodes.group).filter(|_| seen.insert(nodes)) {
                let nodes = if members.is_checked { members.entry.nodes } else { nodes };
                unvisited
                    .extend(self.keys_of(nodes.iter()).iter().filter(|key| self.records[**key].is_check));
            }
            while let Some(key) = unvisited.pop() {
                if let Some(record) = self.records.get(key).filter(|_| needed.insert(key, ()).is_none()) {
                    let fleeting = self.fleeting.get(&key).into_iter().flatten();
                    unvisited.extend(record.reads.iter().chain(fleeting.filter_map(|it| self.keys.get(it))));
                    let is_checked = |it: &&Nodes| self.groups.get(it.group).is_some_and(|it| it.is_checked);
                    let broods = record.brood.iter();
                    to_check.extend(
                        broods.flat_map(|it| it.offspring.iter().filter(is_checked).chain(&it.to_check)),
                    );
                }
            }
        }
        needed
    }

    fn is_checked(&self, key: Key) -> bool {
        let record = &self.records[key];
        record.is_check && self.groups.get(record.request.0.group).is_some_and(|members| members.is_checked)
    }

    /// Notes that a record may have no reader.
    pub(super) fn suspect(&mut self, key: Key) {
        if self.records.contains_key(key) && !self.is_checked(key) {
            self.suspects.push(key);
        }
    }

    pub(super) fn remove_groups(&mut self, groups: &[Nodes]) {
        let keys = groups.iter().flat_map(|nodes| self.take_group(*nodes)).collect();
        self.remove(keys);
    }

    fn take_group(&mut self, nodes: Nodes) -> Vec<Key> {
        self.table.remove(nodes.group);
        self.groups.remove(nodes.group).into_iter().flat_map(|members| members.keys).flatten().collect()
    }

    /// Removes records with all their offspring, and outdates the readers that are left.
    pub(super) fn remove(&mut self, mut keys: Vec<Key>) {
        let mut edges = Vec::new();
        while let Some(key) = keys.pop() {
            if !self.records.contains_key(key) {
                continue;
            }
            self.retire(key);
            let Some(mut record) = self.records.remove(key) else { continue };
            let node = record.request.0;
            self.keys.remove(&record.request);
            if let Some(members) = self.groups.get_mut(node.group) {
                members.keys[node.member()].retain(|other| *other != key);
            }
            if let Some(brood) = &record.brood {
                self.needs_sweep |= !brood.to_check.is_empty();
                brood.offspring.iter().for_each(|nodes| keys.append(&mut self.take_group(*nodes)));
            }
            edges.push((take(&mut record.reads), take(&mut record.readers), record.is_stale));
        }
        for (reads, readers, was_stale) in edges {
            reads.into_iter().for_each(|read| self.suspect(read));
            for reader in readers {
                if self.is_current(reader) {
                    self.records[reader.0].awaited -= u32::from(was_stale);
                    self.outdate(reader.0);
                }
            }
        }
    }
}
