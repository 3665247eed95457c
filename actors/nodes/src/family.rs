//! The instances of one block.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use nigari_model::{InstanceKey, InstanceKeys, Owner, ProviderSource, ResourceAddress};
use nigari_runtime::{NodeId, NodeList, Nodes};
use nigari_values::{Keys, Marks, Provenance, Referent, Type, Value, convert};
use smallvec::{SmallVec, smallvec};

use crate::doubt::Doubt;
use crate::{Frame, Group};

static ONE: LazyLock<Arc<InstanceKeys>> = LazyLock::new(|| Arc::new(InstanceKeys::One));

/// A block's answer to `Instances`: their keys and their nodes, but none of their values.
#[derive(Clone)]
pub struct Family {
    pub block: NodeId,
    pub keys: Arc<InstanceKeys>,
    /// The tracking marks of what decided the keys.
    pub marks: Marks,
    pub kind: FamilyKind,
    /// One for each key, or one placeholder; none if the block could not be expanded at all.
    pub nodes: NodeList,
    pub doubt: Doubt,
}

#[derive(Clone)]
pub enum FamilyKind {
    /// `all` is the union of `origins`, each of which holds one instance's address.
    Resource {
        address: ResourceAddress,
        origins: SmallVec<[Provenance; 1]>,
        all: Provenance,
        provider: ProviderSource,
    },
    Module {
        /// In a workspace there are none, since an answer outlasts the code in a frame. See [`Family::child`].
        frames: Arc<[Arc<Frame>]>,
        outputs: Keys,
    },
    /// A resource whose `enabled` is false, with the type of the null that it reads as.
    Disabled(Type),
    /// A call whose module is missing, with what the host supplies as its value.
    Supplied(Value),
    Other,
}

impl Family {
    pub(crate) fn single(frame: &Frame, resource: u32, nodes: Nodes) -> Family {
        let (address, provider) =
            (frame.resource_address(resource), frame.tree.routes[resource as usize].source.clone());
        let all = Provenance::of(address.clone());
        Family {
            block: frame.node(Owner::Resource(resource)),
            keys: ONE.clone(),
            marks: Marks::NONE,
            kind: FamilyKind::Resource { address, origins: smallvec![all.clone()], all, provider },
            nodes: nodes.into(),
            doubt: Doubt::None,
        }
    }

    /// Stands for instances that could not be had, even as a placeholder.
    pub(crate) fn failed(block: NodeId, marks: Marks) -> Family {
        let keys = Arc::new(InstanceKeys::Unknown(Value::UNKNOWN));
        Family {
            block,
            keys,
            marks,
            kind: FamilyKind::Other,
            nodes: NodeList::default(),
            doubt: Doubt::Undecided,
        }
    }

    /// The instance of a module at a position. `group` finds the group of a node, unless the evaluation has ended.
    pub fn child(
        &self,
        position: usize,
        group: impl FnOnce(NodeId) -> Option<Arc<Group>>,
    ) -> Option<Cow<'_, Arc<Frame>>> {
        match &self.kind {
            FamilyKind::Module { frames, .. } if frames.is_empty() && position < self.nodes.len() => {
                group(self.nodes.at(position))?.frames().first().cloned().map(Cow::Owned)
            }
            FamilyKind::Module { frames, .. } => frames.get(position).map(Cow::Borrowed),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(*self.keys, InstanceKeys::Unknown(_))
    }

    pub fn origin(&self, position: usize) -> Provenance {
        match &self.kind {
            FamilyKind::Resource { origins, .. } => origins[position].clone(),
            _ => Provenance::NONE,
        }
    }

    /// The instance that has a key, or the placeholder that covers it.
    pub fn position(&self, key: &InstanceKey) -> Option<usize> {
        let position = match (&*self.keys, key) {
            (InstanceKeys::One, InstanceKey::None) | (InstanceKeys::Unknown(_), _) => 0,
            (InstanceKeys::Count(_), InstanceKey::Index(index)) => *index,
            (InstanceKeys::Each(keys, _), InstanceKey::Name(name)) => keys.position(name)?,
            _ => return None,
        };
        (position < self.nodes.len()).then_some(position)
    }

    /// The same as a range, which with no key has all the instances.
    pub fn positions(&self, key: Option<&InstanceKey>) -> Range<usize> {
        key.map_or(0..self.nodes.len(), |key| self.position(key).map_or(0..0, |at| at..at + 1))
    }

    /// The key that a string or number stands for among these instances.
    pub fn key_of(&self, value: &Value) -> InstanceKey {
        let ty = if let InstanceKeys::Count(_) = *self.keys { Type::Number } else { Type::String };
        convert(value, &ty).map_or(InstanceKey::Unknown, |key| instance_key(&key))
    }

    /// The instances' values as the one value that an expression sees.
    pub fn assemble(&self, mut values: Vec<Value>) -> Value {
        let whole = match &*self.keys {
            InstanceKeys::One => values.pop().unwrap_or(Value::ERROR),
            InstanceKeys::Disabled if let FamilyKind::Disabled(ty) = &self.kind => Value::null(ty.clone()),
            InstanceKeys::Disabled => Value::NULL,
            InstanceKeys::Count(_) => Value::tuple(values),
            InstanceKeys::Each(keys, _) => Value::object_of(keys.clone(), values),
            InstanceKeys::Unknown(_) => Value::UNSEEN.marked(&Value::tuple(values).deep_marks().tracking()),
        };
        whole.marked(&self.marks)
    }
}

pub(crate) fn instance_key(value: &Value) -> InstanceKey {
    let index = || value.as_number()?.to_usize().map(InstanceKey::Index);
    value.as_str().map(InstanceKey::from).or_else(index).unwrap_or(InstanceKey::Unknown)
}

pub fn count(keys: &InstanceKeys) -> usize {
    match keys {
        InstanceKeys::One | InstanceKeys::Unknown(_) => 1,
        InstanceKeys::Disabled => 0,
        InstanceKeys::Count(count) => *count,
        InstanceKeys::Each(keys, _) => keys.len(),
    }
}

pub fn key_at(keys: &InstanceKeys, position: usize) -> InstanceKey {
    match keys {
        InstanceKeys::One | InstanceKeys::Disabled => InstanceKey::None,
        InstanceKeys::Count(_) => InstanceKey::Index(position),
        InstanceKeys::Each(keys, _) => keys[position].as_str().into(),
        InstanceKeys::Unknown(_) => InstanceKey::Unknown,
    }
}

impl Referent for Family {
    fn count(&self) -> usize {
        self.nodes.len()
    }

    fn keys(&self) -> Option<&Keys> {
        if let InstanceKeys::Each(keys, _) = &*self.keys { Some(keys) } else { None }
    }

    fn outputs(&self) -> Option<&Keys> {
        if let FamilyKind::Module { outputs, .. } = &self.kind { Some(outputs) } else { None }
    }

    fn marks(&self) -> &Marks {
        &self.marks
    }

    fn origin(&self, position: usize) -> Provenance {
        Family::origin(self, position)
    }

    fn origins(&self) -> Provenance {
        if let FamilyKind::Resource { all, .. } = &self.kind { all.clone() } else { Provenance::NONE }
    }
}
