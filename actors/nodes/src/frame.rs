//! A module instance: where it is, and which nodes it has.

use std::sync::{Arc, OnceLock};

use nigari_model::{
    InstanceKeys, Module, ModuleAddress, ModuleTree, Outline, Owner, Repeat, ResourceAddress,
};
use nigari_runtime::{NodeId, NodeList, Nodes, Seating, Shape};
use nigari_values::{Marks, Provenance};

use crate::Family;
use crate::doubt::Doubt;
use crate::slots::{Slot, Slots};

/// Holds no value: those are had only by asking its nodes.
#[derive(Clone)]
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
    slots: Slots,
    /// The node of each slot.
    nodes: Seating,
    /// The one instance of each resource that is not repeated, which is reached without asking the block.
    singles: Arc<[OnceLock<Arc<Family>>]>,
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

impl Frame {
    /// The keys that so many instances of a module take.
    pub fn shape(outline: &Outline, instances: usize) -> Shape {
        Shape { units: instances, each: Slots::of(outline).len() }
    }

    /// How many nodes an instance of a module starts with, and how many of them are resource instances.
    pub fn size(outline: &Outline) -> (usize, usize) {
        let singles = outline.resources.iter().filter(|resource| resource.repeat == Repeat::Once).count();
        (Frame::shape(outline, 1).each - outline.resources.len() + singles, singles)
    }

    pub(crate) fn new(tree: Arc<ModuleTree>, address: ModuleAddress, origin: Origin, nodes: Nodes) -> Frame {
        let outline = tree.module.outline();
        Frame {
            slots: Slots::of(outline),
            singles: outline.resources.iter().map(|_| OnceLock::new()).collect(),
            nodes: nodes.into(),
            tree,
            address,
            origin,
            marks: Marks::NONE,
            waits_for: Provenance::NONE,
            held_by: None,
            doubt: Doubt::None,
            is_replaced: false,
        }
    }

    /// The same instance after an edit. If names have changed, `moves` has the offset that each slot had, and the
    /// nodes that no longer stand for what they did come with the frame.
    pub(crate) fn revised(
        &self,
        tree: Arc<ModuleTree>,
        origin: Origin,
        moves: Option<&[Option<usize>]>,
    ) -> (Frame, Vec<NodeId>) {
        let mut frame = Frame { slots: Slots::of(tree.module.outline()), tree, origin, ..self.clone() };
        let Some(moves) = moves else { return (frame, Vec::new()) };
        let single = |at| match moves[frame.offset(Slot::Single(at))].map(|offset| self.slots.at(offset)) {
            Some(Slot::Single(was)) => self.singles[was as usize].clone(),
            _ => OnceLock::new(),
        };
        frame.singles = (0..frame.outline().resources.len() as u32).map(single).collect();
        let (nodes, renewed) = self.nodes.after(moves);
        (Frame { nodes, ..frame }, renewed)
    }

    /// Whether the two are the same to their nodes, but for `each.value`.
    pub(crate) fn is_decided_like(&self, other: &Frame) -> bool {
        (self.held_by, self.doubt, self.is_replaced) == (other.held_by, other.doubt, other.is_replaced)
            && self.marks.is_identical(&other.marks)
            && self.waits_for.is_identical(&other.waits_for)
    }

    /// The keys of its call, and its position among them.
    pub(crate) fn repetition(&self) -> Option<(&InstanceKeys, usize)> {
        if let Origin::Call { keys, position, .. } = &self.origin { Some((keys, *position)) } else { None }
    }

    pub(crate) fn set_nodes(&mut self, nodes: Nodes) {
        self.nodes = nodes.into();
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

    /// All its nodes, with any that an edit has left vacant.
    pub fn all(&self) -> Nodes {
        self.nodes.all()
    }

    /// The module instance's own node.
    pub fn id(&self) -> NodeId {
        self.all().at(0)
    }

    pub fn node(&self, owner: Owner) -> NodeId {
        self.nodes.at(self.offset(Slot::Declared(owner)))
    }

    pub(crate) fn only(&self, owner: Owner) -> Nodes {
        self.nodes.only(self.offset(Slot::Declared(owner)))
    }

    /// The nodes of one kind of declaration.
    pub fn nodes(&self, kind: fn(u32) -> Owner) -> NodeList {
        let (start, count) = self.slots.of_kind(kind);
        self.nodes.list().slice(start, count)
    }

    pub(crate) fn offset(&self, slot: Slot) -> usize {
        self.slots.offset(slot)
    }

    /// `None` if the node is vacant.
    pub(crate) fn slot(&self, node: NodeId) -> Option<Slot> {
        Some(self.slots.at(self.nodes.position(node)?))
    }

    pub(crate) fn is_single(&self, resource: u32) -> bool {
        self.outline().resources[resource as usize].repeat == Repeat::Once && !self.is_hypothetical()
    }

    pub(crate) fn single_node(&self, resource: u32) -> NodeId {
        self.nodes.at(self.offset(Slot::Single(resource)))
    }

    pub(crate) fn single(&self, resource: u32) -> Option<&Arc<Family>> {
        let known = &self.singles[resource as usize];
        let make = || Family::single(self, resource, self.nodes.only(self.offset(Slot::Single(resource))));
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
