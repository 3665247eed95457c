//! From what has changed in the code to the nodes that run it.

use std::sync::Arc;

use nigari_model::{BoundCall, FileId, Owner, Problem, Sources};
use nigari_runtime::{Fate, NodeId, Nodes, Program, Records};

use super::Revision;
use super::regrouping::Regrouper;
use crate::{Answer, Effects, Frame, Group, Language, Loaded, Origin, Question};

fn outdated(question: &Question) -> Fate {
    match question {
        // The new code may number its shared expressions otherwise.
        Question::Shared(_) => Fate::Forgotten,
        _ => Fate::Outdated,
    }
}

fn outdated_if(is_outdated: bool) -> Fate {
    if is_outdated { Fate::Outdated } else { Fate::Stays }
}

impl Revision {
    /// Makes the records of `earlier` hold for `loaded`, and gives that its root's nodes.
    pub fn apply<P: Program<Protocol = Language>>(
        &self,
        records: &mut Records<P>,
        earlier: &Loaded,
        loaded: &mut Loaded,
    ) {
        let mut groups = records.groups();
        loaded.root = match self.has_other_code {
            true => self.regroup(records, &mut groups, earlier, loaded),
            false => Arc::new(earlier.root.revised(loaded.root.tree.clone(), Origin::Root, None).0),
        };
        if !self.is_empty() {
            groups.iter().for_each(|(nodes, group)| self.reach(*nodes, group, records));
        }
    }

    /// Leaves in `groups` those that stay, as they are now, and gives the root.
    fn regroup<P: Program<Protocol = Language>>(
        &self,
        records: &mut Records<P>,
        groups: &mut Vec<(Nodes, Arc<Group>)>,
        earlier: &Loaded,
        loaded: &Loaded,
    ) -> Arc<Frame> {
        let (known, mut gone) = (std::mem::take(groups), Vec::new());
        let mut regrouper = Regrouper::new(self, loaded, &known);
        for (nodes, group) in &known {
            let is_gone = matches!(&**group, Group::Standalone(node) if node.is_gone(self));
            match regrouper.group(*nodes, group).filter(|_| !is_gone) {
                Some(change) => {
                    groups.push((change.nodes, change.group.clone()));
                    records.regroup(change);
                }
                None => gone.push(*nodes),
            }
        }
        records.forget_groups(&gone);
        regrouper.frame(&earlier.root).map_or(&loaded.root, |(root, _)| root).clone()
    }

    fn reach<P: Program<Protocol = Language>>(&self, all: Nodes, group: &Group, records: &mut Records<P>) {
        let is_reached = match group {
            Group::Modules(frames) => return frames.iter().for_each(|it| self.reach_frame(it, records)),
            Group::Instances { frame, block, .. } => {
                self.modules[&frame.tree.id].edits.changed.contains(block)
            }
            Group::Standalone(node) => node.is_outdated(self),
        };
        if is_reached {
            records.revise(all.iter(), outdated);
        }
    }

    fn reach_frame<P: Program<Protocol = Language>>(&self, frame: &Frame, records: &mut Records<P>) {
        let differences = &self.modules[&frame.tree.id];
        let edits = &differences.edits;
        records.revise(edits.changed.iter().flat_map(|owner| nodes_of(frame, *owner)), outdated);
        for (block, names) in &edits.in_part {
            let has_other_argument = names.iter().any(|name| !matches!(name.as_str(), "count" | "for_each"));
            records.revise([frame.node(*block)], |question| match question {
                Question::Shared(_) if has_other_argument => outdated(question),
                // A block with no instances is done when all that it refers to is.
                _ => outdated_if(matches!(question, Question::Instances | Question::Done)),
            });
        }
        let is_call_changed = self.reach_variables(frame, records);
        records.revise([frame.id()], |question| match question {
            Question::Value => outdated_if(differences.has_other_outputs),
            Question::Done => outdated_if(edits.kept.is_some()),
            Question::ProviderKey(_) if is_call_changed => Fate::Forgotten,
            Question::Instances => {
                outdated_if(self.has_other_modules && matches!(frame.origin, Origin::Root))
            }
            _ => Fate::Stays,
        });

        // A call with no instances evaluates its module's variables.
        for (call, bound) in (0..).zip(&frame.tree.calls).take_while(|_| frame.is_hypothetical()) {
            if let BoundCall::Loaded { child, .. } = bound
                && let Some(inside) = self.modules.get(&child.id)
                && inside.edits.changed.iter().any(|it| matches!(it, Owner::Variable(_)))
            {
                records.revise([frame.node(Owner::Call(call))], outdated);
            }
        }
    }

    /// A module instance evaluates what its call says. Whether all of that has changed.
    fn reach_variables<P: Program<Protocol = Language>>(
        &self,
        frame: &Frame,
        records: &mut Records<P>,
    ) -> bool {
        let Origin::Call { caller, call, .. } = &frame.origin else { return false };
        let (edits, call) = (&self.modules[&caller.tree.id].edits, Owner::Call(*call));
        let (is_changed, variables) = (edits.changed.contains(&call), frame.nodes(Owner::Variable));
        let declared = &frame.outline().variables;
        let position = |name| declared.binary_search_by(|it| it.name.cmp(name)).ok();
        let named =
            edits.in_part.get(&call).into_iter().flatten().filter_map(position).map(|at| variables.at(at));
        records.revise(variables.iter().take_while(|_| is_changed).chain(named), outdated);
        is_changed
    }

    /// Whether a result has a problem, or a decision, whose places no longer hold.
    pub fn displaces(&self, answer: &Answer, effects: &Effects, sources: &Sources) -> bool {
        let spans = |it: &Problem| Vec::from_iter(it.values.iter().map(|(span, _)| *span).chain(it.span));
        let spans =
            effects.all_problems(answer).flat_map(spans).chain(effects.decisions.iter().map(|it| it.0));
        let mut spans = spans.filter(|it| it.file != FileId::default());
        spans.any(|span| self.shifted.contains(&span.file) || sources.place(span).is_none())
    }
}

/// Those that a declaration has in a frame's own group.
fn nodes_of(frame: &Frame, owner: Owner) -> impl Iterator<Item = NodeId> {
    let single = if let Owner::Resource(at) = owner { Some(frame.single_node(at)) } else { None };
    (!matches!(owner, Owner::Removed(_))).then(|| frame.node(owner)).into_iter().chain(single)
}
