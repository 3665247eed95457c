//! From a node's key to what the node is.

use std::sync::Arc;

use nigari_model::{InstanceKey, Owner, ResourceAddress, Span};
use nigari_runtime::{Check, NodeId, Reads, Seating, Waiting};
use nigari_values::Value;

use crate::doubt::Doubt;
use crate::name::local_name;
use crate::slots::Slot;
use crate::{
    Answer, Effects, Family, FamilyKind, Frame, Language, Loaded, Name, NodeScope, Origin, Pass, Question,
    Revision, key_at, kinds,
};

/// Nodes that get their keys together.
pub enum Group {
    /// The instances of one module call, one after another. The root, a hypothetical instance, and any instance in a
    /// workspace is alone.
    Modules(Arc<[Arc<Frame>]>),
    /// The instances of a repeated resource, or of a provider configuration.
    Instances {
        frame: Arc<Frame>,
        block: Owner,
        family: Arc<Family>,
        seating: Seating,
    },
    Standalone(Box<dyn Standalone>),
}

/// A kind of node that no module declares. It has one question, [`Question::Value`].
///
/// In a workspace it outlasts edits, so it holds addresses, and no frame or number.
pub trait Standalone: Send + Sync + 'static {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting>;

    fn name(&self) -> Name;

    /// Whether it is no part of any instance, so that a problem in it has no address.
    fn is_hypothetical(&self) -> bool {
        false
    }

    /// Whether it has to run again after an edit in a workspace, though the answers that it has read are the same.
    fn is_outdated(&self, _: &Revision) -> bool {
        true
    }

    /// Whether an edit has taken away what it was described from.
    fn is_gone(&self, _: &Revision) -> bool {
        false
    }
}

/// One member of a [`Group`], by name.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// A variable, local, output, resource, provider configuration, module call, check or import.
    Declared(&'a Arc<Frame>, Owner),
    ResourceInstance(Member<'a>),
    ProviderInstance(Member<'a>),
    ModuleInstance(&'a Arc<Frame>),
    Standalone(&'a dyn Standalone),
}

/// One instance of the block at `index`.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub frame: &'a Arc<Frame>,
    pub index: u32,
    pub family: &'a Family,
    pub position: usize,
}

impl<'a> Member<'a> {
    pub(crate) fn key(&self) -> InstanceKey {
        key_at(&self.family.keys, self.position)
    }

    pub fn resource_address(&self) -> ResourceAddress {
        match &self.family.kind {
            FamilyKind::Resource { address, .. } => address.with_key(self.key()),
            _ => self.frame.resource_address(self.index).with_key(self.key()),
        }
    }

    pub fn scope<'s, 'p>(&self, block: Owner, pass: &'s mut Pass<'p>) -> NodeScope<'s, 'p>
    where
        'a: 's,
    {
        pass.scope(self.frame, block).of_instance(&self.family.keys, self.position)
    }
}

impl Group {
    pub fn node(&self, id: NodeId) -> Node<'_> {
        match self {
            Group::Modules(frames) => match slot(frames, id) {
                (frame, Some(Slot::Itself) | None) => Node::ModuleInstance(frame),
                (frame, Some(Slot::Declared(owner))) => Node::Declared(frame, owner),
                (frame, Some(Slot::Single(index))) => match frame.single(index) {
                    Some(family) => Node::ResourceInstance(Member { frame, index, family, position: 0 }),
                    None => Node::Declared(frame, Owner::Resource(index)),
                },
            },
            Group::Instances { frame, block, family, seating } => {
                let position = seating.position(id).unwrap_or_default();
                let member = |index| Member { frame, index, family, position };
                match *block {
                    Owner::Provider(index) => Node::ProviderInstance(member(index)),
                    Owner::Resource(index) => Node::ResourceInstance(member(index)),
                    other => Node::Declared(frame, other),
                }
            }
            Group::Standalone(node) => Node::Standalone(&**node),
        }
    }

    /// What a whole plan asks of a node.
    pub fn check(&self, id: NodeId) -> Option<Check<Question>> {
        let (leaf, branch) = (Some(Check::Leaf(Question::Value)), Some(Check::Branch(Question::Instances)));
        let (frame, slot) = match self {
            Group::Modules(frames) => slot(frames, id),
            Group::Instances { seating, .. } => return seating.position(id).and(leaf),
            Group::Standalone(_) => return leaf,
        };
        match (frame, slot?) {
            (frame, slot) if frame.is_replaced => {
                leaf.filter(|_| matches!(slot, Slot::Declared(Owner::Variable(_))))
            }
            (frame, Slot::Itself) => {
                branch.filter(|_| matches!(frame.origin, Origin::Root) || !frame.tree.clashes.is_empty())
            }
            (frame, Slot::Single(index)) => leaf.filter(|_| frame.is_single(index)),
            (frame, Slot::Declared(Owner::Resource(index))) => branch.filter(|_| !frame.is_single(index)),
            (_, Slot::Declared(Owner::Call(_) | Owner::Provider(_))) => branch,
            (_, Slot::Declared(_)) => leaf,
        }
    }

    pub(crate) fn family(&self) -> Option<&Arc<Family>> {
        if let Group::Instances { family, .. } = self { Some(family) } else { None }
    }

    pub(crate) fn frames(&self) -> &[Arc<Frame>] {
        if let Group::Modules(frames) = self { frames } else { &[] }
    }
}

/// The frame that has a node, and what the node is there unless it is vacant.
fn slot(frames: &[Arc<Frame>], node: NodeId) -> (&Arc<Frame>, Option<Slot>) {
    let frame = frames.get(node.member() / frames[0].all().len()).unwrap_or(&frames[0]);
    (frame, frame.slot(node))
}

impl<'a> Node<'a> {
    /// One pass.
    pub fn answer(
        self,
        question: &Question,
        loaded: &Loaded,
        reads: Reads<'_, Language>,
    ) -> Result<(Answer, Effects), Waiting> {
        let _span = tracing::debug_span!("node", address = %self.name()).entered();
        let mut pass = Pass::new(loaded, reads, self.doubt());
        let answer = match kinds::answer(self, question, &mut pass)? {
            // A member of a cycle has no value, even if a part of its expression has.
            Answer::Value(value) if pass.is_in_cycle() => {
                Answer::Value(Value::ERROR.marked(&value.deep_marks()))
            }
            answer => answer,
        };
        if pass.has_mistake && pass.doubt != Doubt::None {
            pass.ready()?;
            kinds::check_for_any_input(self, &mut pass);
        }
        Ok((answer, pass.effects))
    }

    fn doubt(self) -> Doubt {
        match self {
            Node::Declared(frame, _) | Node::ModuleInstance(frame) => frame.doubt,
            Node::ResourceInstance(it) | Node::ProviderInstance(it) => it.frame.doubt.max(it.family.doubt),
            Node::Standalone(_) => Doubt::None,
        }
    }

    /// The module instance and the declaration that it belongs to.
    pub fn declaration(self) -> Option<(&'a Arc<Frame>, Owner)> {
        match self {
            Node::Declared(frame, owner) => Some((frame, owner)),
            Node::ResourceInstance(member) => Some((member.frame, Owner::Resource(member.index))),
            Node::ProviderInstance(member) => Some((member.frame, Owner::Provider(member.index))),
            _ => None,
        }
    }

    pub fn name(self) -> Name {
        let in_frame = |frame: &Frame, owner, key| Name {
            module: frame.address.clone(),
            local: local_name(frame.outline(), owner),
            key,
        };
        match self {
            Node::Declared(frame, owner) => in_frame(frame, owner, InstanceKey::None),
            Node::ResourceInstance(it) => in_frame(it.frame, Owner::Resource(it.index), it.key()),
            Node::ProviderInstance(it) => in_frame(it.frame, Owner::Provider(it.index), it.key()),
            Node::ModuleInstance(frame) => Name { module: frame.address.clone(), ..Name::default() },
            Node::Standalone(node) => node.name(),
        }
    }

    /// What its check results count for: itself, or the `check` block that it sits in.
    pub fn checked_name(self) -> Name {
        match self {
            Node::ResourceInstance(it)
                if let Some(check) = it.frame.outline().resources[it.index as usize].check =>
            {
                Node::Declared(it.frame, Owner::Check(check)).name()
            }
            _ => self.name(),
        }
    }

    pub fn span(self) -> Option<Span> {
        match self {
            Node::ModuleInstance(frame) => match &frame.origin {
                Origin::Call { caller, call, .. } => Some(caller.outline().declared_at(Owner::Call(*call))),
                _ => None,
            },
            _ => self.declaration().map(|(frame, owner)| frame.outline().declared_at(owner)),
        }
    }

    /// Whether it is no part of any instance, so that a problem in it has no address.
    pub fn is_hypothetical(self) -> bool {
        match self {
            Node::Standalone(node) => node.is_hypothetical(),
            _ => self.declaration().is_some_and(|(frame, _)| frame.is_hypothetical()),
        }
    }

    /// Whether an author would count this request as a step, rather than as our way of gathering others.
    pub fn is_step(self, question: &Question) -> bool {
        match self {
            Node::Declared(_, Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_)) => {
                *question == Question::Instances
            }
            _ => self.declaration().is_some(),
        }
    }
}
