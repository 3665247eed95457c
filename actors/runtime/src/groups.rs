//! The table that turns a node's key into what the node is.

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

/// Shared by the threads of a run. Each copies an entry the first time that it needs it.
pub(crate) struct Groups<P: Protocol> {
    pub placement: Placement,
    /// `None` once the run has stopped. An entry is `None` only while it is being described.
    entries: Mutex<Option<SlotMap<GroupKey, Option<Entry<P>>>>>,
    named: Mutex<FxHashMap<P::Name, Entry<P>>>,
}

impl<P: Protocol> Groups<P> {
    pub fn new(placement: Placement) -> Groups<P> {
        Groups { placement, entries: Mutex::new(Some(SlotMap::with_key())), named: Mutex::default() }
    }

    pub fn add(
        &self,
        shape: Shape,
        maker: u32,
        role: Role,
        describe: impl FnOnce(Nodes) -> P::Group,
    ) -> Entry<P> {
        let key = lock(&self.entries).as_mut().map(|entries| entries.insert(None)).unwrap_or_default();
        let nodes = Nodes::new(key, shape, self.placement.stripes(shape, maker));
        let entry = Entry { group: Arc::new(describe(nodes)), nodes, role };
        if let Some(slot) = lock(&self.entries).as_mut().and_then(|entries| entries.get_mut(key)) {
            *slot = Some(entry.clone());
        }
        entry
    }

    pub fn intern(&self, name: P::Name, shape: Shape, describe: impl FnOnce(Nodes) -> P::Group) -> Entry<P> {
        let add = || self.add(shape, self.placement.home.into(), Role::Lasting, describe);
        lock(&self.named).entry(name).or_insert_with(add).clone()
    }

    pub fn get(&self, key: GroupKey) -> Option<Entry<P>> {
        lock(&self.entries).as_ref()?.get(key)?.clone()
    }

    pub fn remove(&self, key: GroupKey) -> Option<Entry<P>> {
        lock(&self.entries).as_mut()?.remove(key)?
    }

    /// Gives up all that it holds, and keeps nothing that is added later.
    pub fn close(&self) -> impl Sized + use<P> {
        lock(&self.entries).take()
    }
}

impl<P: Protocol> Clone for Entry<P> {
    fn clone(&self) -> Entry<P> {
        Entry { group: self.group.clone(), nodes: self.nodes, role: self.role }
    }
}
