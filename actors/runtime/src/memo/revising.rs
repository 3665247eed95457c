//! What the program does to the records before a run starts.

use std::mem::take;

use super::Records;
use crate::{Answer, NodeId, Nodes, Program, Question};

/// What an edit means for one record.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Stays,
    /// Its node runs again. If the answer is the same, its readers do not.
    Outdated,
    /// Its question, which is no check, may no longer make sense, and so waits for a reader to ask it.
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
        take(&mut self.unchecked).into_iter().flat_map(Nodes::iter).for_each(|node| self.owe_check(node));
        Vec::from_iter(self.fleeting.keys().copied()).into_iter().for_each(|key| self.outdate(key));
        self.due.retain(|key| self.records.get(*key).is_some_and(|record| record.is_outdated));
        self.suspects.retain(|key| self.records.contains_key(*key));
        for keys in [&mut self.due, &mut self.suspects] {
            keys.sort_unstable();
            keys.dedup();
        }
    }

    /// Decides on each question that these nodes have been asked.
    pub fn revise(&mut self, nodes: impl IntoIterator<Item = NodeId>, fate: impl Fn(&Question<P>) -> Fate) {
        for key in self.keys_of(nodes) {
            match self.records.get(key).map(|record| fate(&record.request.1)) {
                None | Some(Fate::Stays) => {}
                Some(Fate::Outdated) => self.outdate(key),
                Some(Fate::Forgotten) => self.remove(vec![key]),
            }
        }
    }

    /// Outdates some of the notable records.
    pub fn revise_notable(&mut self, mut is_outdated: impl FnMut(&Answer<P>, &P::Effects) -> bool) {
        let mut keys = Vec::from_iter(self.notable.iter().copied());
        keys.retain(|key| self.records[*key].result.as_ref().is_some_and(|it| is_outdated(&it.0, &it.1)));
        keys.into_iter().for_each(|key| self.outdate(key));
    }
}
