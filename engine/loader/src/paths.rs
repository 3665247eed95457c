//! Addresses as paths of steps, and the blocks of the tree that they lead through.

use nigari_model::{Endpoint, InstanceKey, Outline, Owner, ResourceMode};
use rustc_hash::FxHashMap;

use crate::tree::Tree;

/// A call or a resource, in its module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Call(&'a str),
    Resource(ResourceMode, &'a str, &'a str),
}

/// A block and one of its instances. [`InstanceKey::Unknown`] stands for all of them.
pub(crate) type Step<'a> = (Name<'a>, InstanceKey);

pub(crate) fn steps(endpoint: &Endpoint) -> Vec<Step<'_>> {
    let (module, resource) = match endpoint {
        Endpoint::Module(module) => (module, None),
        Endpoint::Resource(it) => {
            (it.module(), Some((Name::Resource(it.mode(), it.type_name(), it.name()), it.key().clone())))
        }
    };
    module.steps().map(|(name, key)| (Name::Call(name), key.clone())).chain(resource).collect()
}

/// Finds blocks by name, through an index for each directory that is made when first needed.
pub(crate) struct Blocks<'a> {
    tree: &'a Tree,
    by_directory: FxHashMap<&'a str, FxHashMap<Name<'a>, Owner>>,
}

impl<'a> Blocks<'a> {
    pub fn new(tree: &'a Tree) -> Blocks<'a> {
        Blocks { tree, by_directory: FxHashMap::default() }
    }

    /// The node and the block of each step from `node` down, if all are declared.
    pub fn follow(&mut self, node: usize, steps: &[Step<'a>]) -> Option<Vec<(usize, Owner)>> {
        let mut inside = Some(node);
        let stop = |(name, _): &Step<'a>| {
            let node = inside.take()?;
            let directory = &self.tree.nodes[node].directory;
            let names =
                self.by_directory.entry(&directory.path).or_insert_with(|| index(directory.outline()));
            let block = *names.get(name)?;
            if let Owner::Call(call) = block {
                inside = self.tree.nodes[node].child(call as usize);
            }
            Some((node, block))
        };
        steps.iter().map(stop).collect()
    }
}

fn index(outline: &Outline) -> FxHashMap<Name<'_>, Owner> {
    let calls = outline.calls.iter().zip(0..).map(|(it, at)| (Name::Call(&it.name), Owner::Call(at)));
    let resources = outline
        .resources
        .iter()
        .zip(0..)
        .map(|(it, at)| (Name::Resource(it.mode, &it.type_name, &it.name), Owner::Resource(at)));
    calls.chain(resources).collect()
}
