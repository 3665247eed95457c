//! A module instance: where it is, and which nodes it has.

use std::sync::{Arc, OnceLock};

use nigari_model::{
    InstanceKeys, Module, ModuleAddress, ModuleTree, Outline, Owner, Repeat, ResourceAddress,
};
use nigari_runtime::{NodeId, Nodes, Shape};
use nigari_values::{Marks, Provenance};

use crate::Family;
use crate::doubt::Doubt;

/// Holds no value: those are had only by asking its nodes.
pub struct Frame {
    pub tree: Arc<ModuleTree>,
    pub address: ModuleAddress,
    pub origin: Origin,
    /// The tracking marks of what decided that it, and those above it, exist.
    pub(crate) marks: Marks,
    /// What the unknown keys in its address derive from.
    pub(crate) waits_for: Provenance,
    /// The nearest call above it that has a `depends_on`.
    pub(crate) held_by: Option<NodeId>,
    pub(crate) doubt: Doubt,
    /// An override stands in for it, so only its variables are evaluated.
    pub is_replaced: bool,
    nodes: Nodes,
    /// Where each of [`KINDS`] starts among its nodes, and where the last one ends.
    starts: [u32; KINDS.len() + 1],
    /// The one instance of each resource that is not repeated, which is reached without asking the block.
    singles: Box<[OnceLock<Arc<Family>>]>,
    /// Set in a workspace's view of a frame, whose `singles` are those of the frame itself.
    stored: Option<Arc<Frame>>,
}

#[derive(Clone)]
pub enum Origin {
    Root,
    Call {
        caller: Arc<Frame>,
        call: u32,
        keys: Arc<InstanceKeys>,
        position: usize,
    },
    /// Code with no instances is checked in this frame, where variables, resources and calls are unknown.
    Hypothetical,
}

/// What one of a frame's nodes is.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Itself,
    Declared(Owner),
    /// The instance of a resource. It is never asked if the resource is repeated.
    Single(u32),
}

type Kind = (fn(u32) -> Slot, fn(&Outline) -> usize);

/// In the order of their checks. Readers come first, since what they start needs no check of its own.
const KINDS: [Kind; 10] = [
    (|_| Slot::Itself, |_| 1),
    (|at| Slot::Declared(Owner::Output(at)), |outline| outline.outputs.len()),
    (|at| Slot::Declared(Owner::Call(at)), |outline| outline.calls.len()),
    (|at| Slot::Declared(Owner::Resource(at)), |outline| outline.resources.len()),
    (Slot::Single, |outline| outline.resources.len()),
    (|at| Slot::Declared(Owner::Provider(at)), |outline| outline.providers.len()),
    (|at| Slot::Declared(Owner::Local(at)), |outline| outline.locals.len()),
    (|at| Slot::Declared(Owner::Variable(at)), |outline| outline.variables.len()),
    (|at| Slot::Declared(Owner::Check(at)), |outline| outline.checks.len()),
    (|at| Slot::Declared(Owner::Import(at)), |outline| outline.imports.len()),
];

impl Slot {
    /// Its place in [`KINDS`], and its position among those of that kind.
    fn place(self) -> (usize, u32) {
        match self {
            // A `removed` block has no node, and nothing asks for one.
            Slot::Itself | Slot::Declared(Owner::Removed(_)) => (0, 0),
            Slot::Declared(Owner::Output(at)) => (1, at),
            Slot::Declared(Owner::Call(at)) => (2, at),
            Slot::Declared(Owner::Resource(at)) => (3, at),
            Slot::Single(at) => (4, at),
            Slot::Declared(Owner::Provider(at)) => (5, at),
            Slot::Declared(Owner::Local(at)) => (6, at),
            Slot::Declared(Owner::Variable(at)) => (7, at),
            Slot::Declared(Owner::Check(at)) => (8, at),
            Slot::Declared(Owner::Import(at)) => (9, at),
        }
    }
}

impl Frame {
    /// The keys that so many instances of a module take.
    pub fn shape(outline: &Outline, instances: usize) -> Shape {
        Shape { units: instances, each: KINDS.iter().map(|(_, count)| count(outline)).sum() }
    }

    /// How many nodes an instance of a module starts with, and how many of them are resource instances.
    pub fn size(outline: &Outline) -> (usize, usize) {
        let singles = outline.resources.iter().filter(|resource| resource.repeat == Repeat::Once).count();
        (Frame::shape(outline, 1).each - outline.resources.len() + singles, singles)
    }

    pub(crate) fn new(tree: Arc<ModuleTree>, address: ModuleAddress, origin: Origin, nodes: Nodes) -> Frame {
        let (outline, mut starts) = (tree.module.outline(), [0; KINDS.len() + 1]);
        for (kind, (_, count)) in KINDS.iter().enumerate() {
            starts[kind + 1] = starts[kind] + count(outline) as u32;
        }
        let singles = outline.resources.iter().map(|_| OnceLock::new()).collect();
        let (marks, waits_for, doubt) = (Marks::NONE, Provenance::NONE, Doubt::None);
        Frame {
            tree,
            address,
            origin,
            marks,
            waits_for,
            held_by: None,
            doubt,
            is_replaced: false,
            nodes,
            starts,
            singles,
            stored: None,
        }
    }

    /// This frame with another version of its code, and of its caller.
    pub(crate) fn view(
        self: &Arc<Frame>,
        tree: Arc<ModuleTree>,
        current_caller: Option<Arc<Frame>>,
    ) -> Frame {
        let mut origin = self.origin.clone();
        if let (Origin::Call { caller, .. }, Some(current)) = (&mut origin, current_caller) {
            *caller = current;
        }
        let (address, marks, waits_for) = (self.address.clone(), self.marks.clone(), self.waits_for.clone());
        Frame {
            tree,
            address,
            origin,
            marks,
            waits_for,
            singles: Box::default(),
            stored: Some(self.clone()),
            ..**self
        }
    }

    pub(crate) fn is_view(&self) -> bool {
        self.stored.is_some()
    }

    /// What to put in a group or an answer: the frame that this is a view of, or else itself.
    pub(crate) fn stored(self: &Arc<Frame>) -> &Arc<Frame> {
        self.stored.as_ref().unwrap_or(self)
    }

    pub(crate) fn set_nodes(&mut self, nodes: Nodes) {
        self.nodes = nodes;
    }

    pub fn module(&self) -> &dyn Module {
        &*self.tree.module
    }

    pub fn outline(&self) -> &Outline {
        self.module().outline()
    }

    pub fn is_hypothetical(&self) -> bool {
        matches!(self.origin, Origin::Hypothetical)
    }

    pub fn caller(&self) -> Option<&Arc<Frame>> {
        if let Origin::Call { caller, .. } = &self.origin { Some(caller) } else { None }
    }

    /// All its nodes. The first is the module instance's own.
    pub fn all(&self) -> Nodes {
        self.nodes
    }

    pub(crate) fn id(&self) -> NodeId {
        self.nodes.at(0)
    }

    pub fn node(&self, owner: Owner) -> NodeId {
        self.only(owner).at(0)
    }

    pub(crate) fn only(&self, owner: Owner) -> Nodes {
        self.nodes.slice(self.offset(Slot::Declared(owner)), 1)
    }

    /// The nodes of one kind of declaration.
    pub fn nodes(&self, kind: fn(u32) -> Owner) -> Nodes {
        let (kind, _) = Slot::Declared(kind(0)).place();
        self.nodes.slice(self.starts[kind] as usize, (self.starts[kind + 1] - self.starts[kind]) as usize)
    }

    pub(crate) fn offset(&self, slot: Slot) -> usize {
        let (kind, position) = slot.place();
        (self.starts[kind] + position) as usize
    }

    pub(crate) fn slot(&self, offset: usize) -> Slot {
        let kind = self.starts[1..KINDS.len()].partition_point(|start| *start as usize <= offset);
        KINDS[kind].0(offset as u32 - self.starts[kind])
    }

    pub(crate) fn is_single(&self, resource: u32) -> bool {
        self.outline().resources[resource as usize].repeat == Repeat::Once && !self.is_hypothetical()
    }

    pub(crate) fn single_node(&self, resource: u32) -> NodeId {
        self.nodes.at(self.offset(Slot::Single(resource)))
    }

    pub(crate) fn single(&self, resource: u32) -> Option<&Arc<Family>> {
        if let Some(stored) = &self.stored {
            return stored.single(resource);
        }
        let known = &self.singles[resource as usize];
        let make =
            || Family::single(self, resource, self.nodes.slice(self.offset(Slot::Single(resource)), 1));
        known.get().or_else(|| self.is_single(resource).then(|| known.get_or_init(|| Arc::new(make()))))
    }

    pub fn resource_address(&self, resource: u32) -> ResourceAddress {
        let declared = &self.outline().resources[resource as usize];
        ResourceAddress::new(self.address.clone(), declared.mode, &declared.type_name, &declared.name)
    }

    pub fn repeat(&self, block: Owner) -> Repeat {
        match block {
            Owner::Resource(index) => self.outline().resources[index as usize].repeat,
            Owner::Call(index) => self.outline().calls[index as usize].repeat,
            Owner::Provider(index) => self.outline().providers[index as usize].repeat,
            _ => Repeat::Once,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KINDS;

    #[test]
    fn each_kind_knows_its_place() {
        for (kind, (slot, _)) in KINDS.iter().enumerate().skip(1) {
            assert_eq!(slot(7).place(), (kind, 7));
        }
    }
}
