//! What the program does to the records before a run starts.

use std::mem::take;
use std::sync::Arc;

use super::{Key, Records};
use crate::{Answer, Group, Nodes, Program, Question};

/// What an edit means for one record.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Stays,
    /// Its node runs again. If the answer is the same, its readers do not.
    Outdated,
    /// Its answer and its offspring are gone. Unless it is a check, its question may no longer make sense, and so
    /// waits for a reader to ask it.
    Forgotten,
}

impl<P: Program> Records<P> {
    /// Forgets every record and every group.
    pub fn clear(&mut self) {
        self.table.clear();
        *self = Records::over(self.table.clone());
    }

    /// Takes up what the last run left undone, and outdates what lasts for only one.
    pub fn resume(&mut self) {
        self.sweep_aside();
        (self.made, self.started) = (0, 0);
        for node in take(&mut self.unchecked).into_iter().flat_map(Nodes::iter) {
            if let Some(question) = self.check_of(node)
                && !self.has(node, question.clone())
                && let Some(key) = self.key_of(&(node, question))
            {
                self.set_reads(key, self.maker_of(key));
                self.due.push(key);
            }
        }
        Vec::from_iter(self.fleeting.keys().copied()).into_iter().for_each(|key| self.outdate(key));
        self.due.retain(|key| self.records.get(*key).is_some_and(|record| record.is_outdated));
        self.suspects.retain(|key| self.records.contains_key(*key));
        for keys in [&mut self.due, &mut self.suspects] {
            keys.sort_unstable();
            keys.dedup();
        }
    }

    /// Each group that has a record.
    pub fn groups(&self) -> impl Iterator<Item = (Nodes, &Arc<Group<P>>)> {
        self.groups.values().map(|members| (members.entry.nodes, &members.entry.group))
    }

    /// Decides on each question that these nodes have been asked.
    pub fn revise(&mut self, nodes: Nodes, fate: impl Fn(&Question<P>) -> Fate) {
        let Some(members) = self.groups.get(nodes.group) else { return };
        let keys = nodes.iter().flat_map(|node| &members.keys[node.member()]);
        let fates = Vec::from_iter(keys.map(|key| (*key, fate(&self.records[*key].request.1))));
        for (key, fate) in fates {
            match fate {
                _ if !self.records.contains_key(key) => {}
                Fate::Stays => {}
                Fate::Outdated => self.outdate(key),
                Fate::Forgotten => self.forget(key),
            }
        }
    }

    /// Outdates some of the notable records.
    pub fn revise_notable(&mut self, mut is_outdated: impl FnMut(&Answer<P>, &P::Effects) -> bool) {
        let mut keys = Vec::from_iter(self.notable.iter().copied());
        keys.retain(|key| self.records[*key].result.as_ref().is_some_and(|it| is_outdated(&it.0, &it.1)));
        keys.into_iter().for_each(|key| self.outdate(key));
    }

    /// Forgets some of the groups that are found by name, so that the names get new ones.
    pub fn forget_named(&mut self, is_gone: impl Fn(&Group<P>) -> bool) {
        let gone = self.table.take_named(is_gone);
        self.remove_groups(&gone);
    }

    fn forget(&mut self, key: Key) {
        if !self.records[key].is_check {
            return self.remove(vec![key]);
        }
        self.outdate(key);
        self.retire(key);
        if let Some(brood) = self.records[key].brood.take() {
            self.lose_checks(&brood);
            self.remove_groups(&brood.offspring);
        }
    }
}
