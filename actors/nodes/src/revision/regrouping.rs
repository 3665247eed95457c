//! Describes the groups of the last evaluation again, with today's code and today's numbers.

use std::sync::Arc;

use nigari_model::Owner;
use nigari_runtime::{NodeId, Nodes, Regrouping};
use rustc_hash::FxHashMap;

use super::Revision;
use crate::slots::{Slot, Slots};
use crate::{Frame, Group, Language, Loaded, Origin};

pub(super) struct Regrouper<'a> {
    revision: &'a Revision,
    loaded: &'a Loaded,
    /// Each module instance as its own group has it. Others may have it with an earlier `each.value`.
    known: FxHashMap<NodeId, &'a Arc<Frame>>,
    /// `None` for one that is gone.
    revised: FxHashMap<NodeId, Option<Revised>>,
    /// For each module whose names have changed: for each of its slots, the offset that it had.
    moves: FxHashMap<usize, Vec<Option<usize>>>,
}

/// A frame, and those of its nodes that no longer stand for what they did.
type Revised = (Arc<Frame>, Vec<NodeId>);

impl<'a> Regrouper<'a> {
    pub fn new(
        revision: &'a Revision,
        loaded: &'a Loaded,
        groups: &'a [(Nodes, Arc<Group>)],
    ) -> Regrouper<'a> {
        let frames = groups.iter().flat_map(|(_, group)| group.frames());
        let known = frames.map(|frame| (frame.id(), frame)).collect();
        Regrouper { revision, loaded, known, revised: FxHashMap::default(), moves: FxHashMap::default() }
    }

    /// `None` if its declaration or its module is gone. A [`Standalone`](crate::Standalone) stays as it is.
    pub fn group(&mut self, nodes: Nodes, group: &Arc<Group>) -> Option<Regrouping<Language>> {
        let (nodes, group, renewed) = match &**group {
            Group::Modules(frames) => {
                let (frame, renewed) = self.frame(frames.first()?)?.clone();
                (frame.all(), Arc::new(Group::Modules([frame].into())), renewed)
            }
            Group::Instances { frame, block, family, seating } => {
                let (frame, family, seating) =
                    (self.frame(frame)?.0.clone(), family.clone(), seating.clone());
                let block = self.successor(&frame, family.block, *block)?;
                (nodes, Arc::new(Group::Instances { frame, block, family, seating }), Vec::new())
            }
            Group::Standalone(_) => (nodes, group.clone(), Vec::new()),
        };
        Some(Regrouping { nodes, group, renewed, outdated: Vec::new() })
    }

    pub fn frame(&mut self, stored: &Frame) -> Option<&Revised> {
        let id = stored.id();
        if !self.revised.contains_key(&id) {
            let revised = self.known.get(&id).copied().and_then(|frame| self.revise(frame));
            self.revised.insert(id, revised);
        }
        self.revised[&id].as_ref()
    }

    fn revise(&mut self, frame: &Frame) -> Option<Revised> {
        let id = *self.revision.successors.get(&frame.tree.id)?;
        let (differences, tree) = (&self.revision.modules[&id], &self.loaded.modules[&id].tree);
        let mut origin = frame.origin.clone();
        if let Origin::Call { caller, call, .. } = &mut origin {
            let node = caller.node(Owner::Call(*call));
            *caller = self.frame(caller)?.0.clone();
            let Owner::Call(now) = self.successor(caller, node, Owner::Call(*call))? else { return None };
            *call = now;
        }
        let moves = differences.edits.kept.as_ref().map(|kept| {
            let (before, after) = (Slots::of(frame.outline()), Slots::of(tree.module.outline()));
            let earlier = |offset| match after.at(offset) {
                Slot::Itself => Some(Slot::Itself),
                Slot::Declared(owner) => kept.get(&owner).copied().map(Slot::Declared),
                Slot::Single(at) => match kept.get(&Owner::Resource(at))? {
                    Owner::Resource(was) => Some(Slot::Single(*was)),
                    _ => None,
                },
            };
            let moves = || (0..after.len()).map(|offset| Some(before.offset(earlier(offset)?))).collect();
            &self.moves.entry(id).or_insert_with(moves)[..]
        });
        let (revised, mut renewed) = frame.revised(tree.clone(), origin, moves);
        // They decide whether the instance itself is checked.
        renewed.extend(differences.has_other_clashes.then(|| revised.id()));
        Some((Arc::new(revised), renewed))
    }

    /// Today's number of the declaration that had this node and this number, in a revised frame.
    fn successor(&self, frame: &Frame, node: NodeId, was: Owner) -> Option<Owner> {
        let Slot::Declared(owner) = frame.slot(node)? else { return None };
        (self.revision.modules[&frame.tree.id].edits.earlier(owner) == Some(was)).then_some(owner)
    }
}
