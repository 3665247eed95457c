//! Where the nodes of an evaluation live.

use std::sync::Mutex;

use actix::Addr;
use slotmap::SlotMap;

use crate::actor::NodeActor;
use crate::lock;
use crate::nodes::Node;

slotmap::new_key_type! {
    pub struct NodeKey;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub thread: u32,
    pub key: NodeKey,
}

pub struct Slot {
    pub node: Node,
    /// The actor starts with its first message. This is its only address, so it stops when this is dropped.
    pub actor: Option<Addr<NodeActor>>,
}

/// A slot map for each thread. Any thread adds to one, but only its own sends through it.
pub struct Registry(Box<[Part]>);

#[repr(align(128))]
#[derive(Default)]
struct Part(Mutex<SlotMap<NodeKey, Slot>>);

impl Registry {
    pub fn new(threads: usize) -> Registry {
        Registry((0..threads).map(|_| Part::default()).collect())
    }

    /// Calls `adding` with a function that adds a node to `thread`.
    pub fn add<T>(&self, thread: u32, adding: impl FnOnce(&mut dyn FnMut(Node) -> NodeId) -> T) -> T {
        self.with(thread, |slots| {
            adding(&mut |node| NodeId { thread, key: slots.insert(Slot { node, actor: None }) })
        })
    }

    pub fn node(&self, id: NodeId) -> Option<Node> {
        self.with(id.thread, |slots| slots.get(id.key).map(|slot| slot.node.clone()))
    }

    pub fn with<T>(&self, thread: u32, action: impl FnOnce(&mut SlotMap<NodeKey, Slot>) -> T) -> T {
        action(&mut lock(&self.0[thread as usize].0))
    }
}
