//! The table that turns a node's key into what the node is.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use crate::placement::Placement;
use crate::{NodeId, Nodes, Protocol, Shape, lock};

slotmap::new_key_type! {
    pub struct GroupKey;
}

/// Only a description: a node costs nothing, and does nothing, until it is asked.
pub(crate) struct Entry<P: Protocol> {
    pub group: Arc<P::Group>,
    pub nodes: Nodes,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Lasting,
    /// Put from outside, perhaps by a call that this node waits for. It is forgotten once it has answered.
    Visitor {
        on_behalf_of: Option<NodeId>,
    },
}

/// The groups of one run, or of all the runs of a memo.
pub(crate) struct Table<P: Protocol> {
    /// An entry is `None` only while it is being described.
    entries: Mutex<SlotMap<GroupKey, Option<Entry<P>>>>,
    /// It is locked before `entries`.
    named: Mutex<FxHashMap<P::Name, GroupKey>>,
}

/// A run's way to its table, shared by its threads. Each copies an entry the first time that it needs it.
pub(crate) struct Groups<P: Protocol> {
    pub placement: Placement,
    table: Arc<Table<P>>,
    /// Set under both of the table's locks, after which the run leaves nothing more there.
    is_closed: AtomicBool,
}

impl<P: Protocol> Groups<P> {
    pub fn new(placement: Placement, table: Arc<Table<P>>) -> Groups<P> {
        Groups { placement, table, is_closed: AtomicBool::new(false) }
    }

    pub fn add(
        &self,
        shape: Shape,
        maker: u32,
        role: Role,
        describe: impl FnOnce(Nodes) -> P::Group,
    ) -> Entry<P> {
        let key = lock(&self.table.entries).insert(None);
        let nodes = Nodes::new(key, shape, self.placement.stripes(shape, maker));
        let entry = Entry { group: Arc::new(describe(nodes)), nodes, role };
        let mut entries = lock(&self.table.entries);
        match entries.get_mut(key) {
            Some(slot) if !self.is_closed() => *slot = Some(entry.clone()),
            _ => _ = entries.remove(key),
        }
        entry
    }

    pub fn intern(&self, name: P::Name, shape: Shape, describe: impl FnOnce(Nodes) -> P::Group) -> Entry<P> {
        let mut named = lock(&self.table.named);
        named.get(&name).and_then(|key| self.get(*key)).unwrap_or_else(|| {
            let entry = self.add(shape, self.placement.home.into(), Role::Lasting, describe);
            named.extend((!self.is_closed()).then_some((name, entry.nodes.group)));
            entry
        })
    }

    pub fn get(&self, key: GroupKey) -> Option<Entry<P>> {
        self.table.get(key).filter(|_| !self.is_closed())
    }

    pub fn remove(&self, key: GroupKey) -> Option<Entry<P>> {
        self.table.remove(key)
    }

    /// Gives up all that it holds, or for a memo only its visitors, and keeps nothing that is added later.
    pub fn close(&self, is_memo: bool) -> impl Sized + use<P> {
        let (_named, mut entries) = (lock(&self.table.named), lock(&self.table.entries));
        let mut gone = Vec::new();
        if self.is_closed.swap(true, Relaxed) {
            return gone;
        }
        entries.retain(|_, entry| {
            let stays = is_memo && entry.as_ref().is_some_and(|entry| entry.role == Role::Lasting);
            gone.extend(entry.take_if(|_| !stays));
            stays
        });
        gone
    }

    fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }
}

impl<P: Protocol> Table<P> {
    pub fn get(&self, key: GroupKey) -> Option<Entry<P>> {
        lock(&self.entries).get(key)?.clone()
    }

    pub fn remove(&self, key: GroupKey) -> Option<Entry<P>> {
        lock(&self.entries).remove(key)?
    }

    pub fn all(&self) -> Vec<(Nodes, Arc<P::Group>)> {
        lock(&self.entries).values().flatten().map(|entry| (entry.nodes, entry.group.clone())).collect()
    }

    /// `None` if the group is gone.
    pub fn replace(&self, nodes: Nodes, group: Arc<P::Group>) -> Option<Entry<P>> {
        let mut entries = lock(&self.entries);
        let entry = entries.get_mut(nodes.group)?.as_mut()?;
        (entry.nodes, entry.group) = (nodes, group);
        Some(entry.clone())
    }

    /// Drops the names of the groups that are gone.
    pub fn free_names(&self) {
        let (mut named, entries) = (lock(&self.named), lock(&self.entries));
        named.retain(|_, key| entries.contains_key(*key));
    }

    /// No key that it has given is given again.
    pub fn clear(&self) {
        lock(&self.named).clear();
        lock(&self.entries).clear();
    }
}

impl<P: Protocol> Default for Table<P> {
    fn default() -> Table<P> {
        Table { entries: Mutex::default(), named: Mutex::default() }
    }
}

impl<P: Protocol> Clone for Entry<P> {
    fn clone(&self) -> Entry<P> {
        Entry { group: self.group.clone(), nodes: self.nodes, role: self.role }
    }
}
