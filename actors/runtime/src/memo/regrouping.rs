//! Groups that change while most of their records stay.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Records;
use crate::{Group, NodeId, Nodes, Program, Protocol};

/// A new description of a group.
pub struct Regrouping<P: Protocol> {
    /// All that it has now, which may be more or fewer.
    pub nodes: Nodes,
    pub group: Arc<P::Group>,
    /// Those that have come, gone, or taken another's key.
    pub renewed: Vec<NodeId>,
    /// Those that stay, and have to run again.
    pub outdated: Vec<NodeId>,
}

impl<P: Program> Records<P> {
    /// Each group, in no order.
    pub fn groups(&self) -> Vec<(Nodes, Arc<Group<P>>)> {
        self.table.all()
    }

    /// No actor of the present run may belong to the group yet.
    pub fn regroup(&mut self, Regrouping { nodes, group, renewed, outdated }: Regrouping<P::Protocol>) {
        self.remove(self.keys_of(renewed.iter().copied()));
        self.keys_of(outdated).into_iter().for_each(|key| self.outdate(key));
        let Some(entry) = self.table.replace(nodes, group) else { return };
        let Some(members) = self.groups.get_mut(nodes.group) else { return };
        members.entry = entry;
        members.keys.resize(nodes.len(), Default::default());
        if members.is_checked {
            renewed.into_iter().for_each(|node| self.owe_check(node));
        }
    }

    /// Forgets groups with all their records. Whoever has read or checked one of those runs again.
    pub fn forget_groups(&mut self, groups: &[Nodes]) {
        if groups.is_empty() {
            return;
        }
        self.remove_groups(groups);
        self.table.free_names();
        let gone = FxHashSet::from_iter(groups.iter().map(|nodes| nodes.group));
        let broods = self.records.iter().filter_map(|(key, record)| Some((key, record.brood.as_ref()?)));
        let checkers = broods.filter(|(_, brood)| brood.to_check.iter().any(|it| gone.contains(&it.group)));
        Vec::from_iter(checkers.map(|(key, _)| key)).into_iter().for_each(|key| self.outdate(key));
    }
}
