//! A module instance: where it is, and which nodes it has.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use nigari_model::{
    InstanceKeys, Module, ModuleAddress, ModuleTree, Outline, Owner, Repeat, ResourceAddress,
};
use nigari_values::{Marks, Provenance};

use crate::family::Family;
use crate::nodes::{Member, Node};
use crate::registry::NodeId;

/// Holds no value: those are had only by asking its nodes.
pub struct Frame {
    pub tree: Arc<ModuleTree>,
    pub address: ModuleAddress,
    pub origin: Origin,
    /// The tracking marks of what decided that it, and those above it, exist.
    pub marks: Marks,
    /// What the unknown keys in its address derive from.
    pub waits_for: Provenance,
    /// The nearest call above it that has a `depends_on`.
    pub held_by: Option<NodeId>,
    /// Set at once; the nodes need the frame first.
    nodes: OnceLock<Box<[NodeId]>>,
    /// Where each kind of node starts in `nodes`, after the module instance itself.
    starts: [u32; KINDS + 1],
    /// The one instance of each resource that is not repeated, which is reached without asking the block.
    singles: Box<[OnceLock<Arc<Family>>]>,
}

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

/// The kinds of declaration that have a node, in the order of their nodes. Single instances follow.
const OWNERS: [fn(u32) -> Owner; 8] = [
    Owner::Variable,
    Owner::Local,
    Owner::Provider,
    Owner::Resource,
    Owner::Call,
    Owner::Output,
    Owner::Check,
    Owner::Import,
];
const KINDS: usize = OWNERS.len() + 1;

fn counts(outline: &Outline) -> [usize; KINDS] {
    let Outline { variables, locals, providers, resources, calls, outputs, checks, imports, .. } = outline;
    let (resources, checks, imports) = (resources.len(), checks.len(), imports.len());
    [
        variables.len(),
        locals.len(),
        providers.len(),
        resources,
        calls.len(),
        outputs.len(),
        checks,
        imports,
        resources,
    ]
}

impl Frame {
    /// How many nodes an instance of a module starts with, and how many of them are resource instances.
    pub fn size(outline: &Outline) -> (usize, usize) {
        let singles = outline.resources.iter().filter(|resource| resource.repeat == Repeat::Once).count();
        (1 + counts(outline)[..OWNERS.len()].iter().sum::<usize>() + singles, singles)
    }

    pub fn new(tree: Arc<ModuleTree>, address: ModuleAddress, origin: Origin) -> Frame {
        let counts = counts(tree.module.outline());
        let mut starts = [1; KINDS + 1];
        (0..KINDS).for_each(|kind| starts[kind + 1] = starts[kind] + counts[kind] as u32);
        let singles = (0..counts[KINDS - 1]).map(|_| OnceLock::new()).collect();
        let (marks, waits_for, nodes) = (Marks::NONE, Provenance::NONE, OnceLock::new());
        Frame { tree, address, origin, marks, waits_for, held_by: None, nodes, starts, singles }
    }

    pub fn populate(self, add: &mut dyn FnMut(Node) -> NodeId) -> Arc<Frame> {
        let frame = Arc::new(self);
        let mut nodes = Vec::with_capacity(frame.starts[KINDS] as usize);
        nodes.push(add(Node::ModuleInstance(frame.clone())));
        for (kind, owner) in OWNERS.iter().enumerate() {
            nodes.extend(
                (0..frame.range(kind).len() as u32).map(|at| add(Node::Declared(frame.clone(), owner(at)))),
            );
        }
        for (index, resource) in (0..).zip(&frame.outline().resources) {
            let single = || Member { frame: frame.clone(), index, family: None, position: 0 };
            let is_single = resource.repeat == Repeat::Once && !frame.is_hypothetical();
            nodes.push(if is_single { add(Node::ResourceInstance(single())) } else { nodes[0] });
        }
        frame.nodes.get_or_init(|| nodes.into());
        frame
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

    /// The module instance's own node.
    pub fn id(&self) -> NodeId {
        self.all()[0]
    }

    pub fn node(&self, owner: Owner) -> NodeId {
        let (kind, index) = kind_of(owner);
        self.all()[(self.starts[kind] + index) as usize]
    }

    /// The nodes of one kind of declaration.
    pub fn nodes(&self, kind: fn(u32) -> Owner) -> &[NodeId] {
        &self.all()[self.range(kind_of(kind(0)).0)]
    }

    /// The node of a resource's instance, if the resource is not repeated.
    pub fn single_node(&self, resource: u32) -> Option<NodeId> {
        Some(self.all()[(self.starts[KINDS - 1] + resource) as usize]).filter(|node| *node != self.id())
    }

    pub fn single(&self, resource: u32) -> Option<&Arc<Family>> {
        let node = self.single_node(resource)?;
        let make =
            || Family::single(self.node(Owner::Resource(resource)), self.resource_address(resource), node);
        Some(self.singles[resource as usize].get_or_init(|| Arc::new(make())))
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

    fn all(&self) -> &[NodeId] {
        self.nodes.wait()
    }

    fn range(&self, kind: usize) -> Range<usize> {
        self.starts[kind] as usize..self.starts[kind + 1] as usize
    }
}

fn kind_of(owner: Owner) -> (usize, u32) {
    match owner {
        Owner::Variable(index) => (0, index),
        Owner::Local(index) => (1, index),
        Owner::Provider(index) => (2, index),
        Owner::Resource(index) => (3, index),
        Owner::Call(index) => (4, index),
        Owner::Output(index) => (5, index),
        Owner::Check(index) => (6, index),
        // A `removed` block has no node, and nothing asks for one.
        Owner::Import(index) | Owner::Removed(index) => (7, index),
    }
}
