//! From what has changed in the code to the nodes that run it.

use nigari_model::{FileId, Owner, Problem, Sources};
use nigari_runtime::{Fate, Nodes};

use super::Revision;
use super::comparing::children;
use crate::frame::Slot;
use crate::{Answer, Effects, Family, Group, Origin, Question};

/// Some nodes, and what becomes of their answer to each question.
pub type Reached = (Nodes, fn(&Question) -> Fate);

fn outdated(question: &Question) -> Fate {
    match question {
        // The new code may number its shared expressions otherwise.
        Question::Shared(_) => Fate::Forgotten,
        _ => Fate::Outdated,
    }
}

fn without_provider_keys(question: &Question) -> Fate {
    if let Question::ProviderKey(_) = question { Fate::Forgotten } else { Fate::Stays }
}

impl Revision {
    /// Adds those of a group's nodes, which are `all`, that run code which has changed.
    pub fn reach(&self, all: Nodes, group: &Group, reached: &mut Vec<Reached>) {
        let is_reached = match group {
            Group::Modules(family) => return self.reach_modules(family, reached),
            Group::Instances { frame, block, .. } => {
                self.modules.get(&frame.tree.id).is_some_and(|it| it.changed.contains(block))
            }
            Group::Standalone(node) => node.is_outdated(self),
            Group::Viewed(..) => false,
        };
        reached.extend(is_reached.then_some((all, outdated as _)));
    }

    fn reach_modules(&self, family: &Family, reached: &mut Vec<Reached>) {
        let Some(frame) = family.frames().first().filter(|it| !self.is_renumbered(it.tree.id)) else {
            return;
        };
        for owner in self.changed(frame.tree.id).filter(|owner| !matches!(owner, Owner::Removed(_))) {
            reached.push((family.column(owner), outdated));
            if let Owner::Resource(at) = owner {
                reached.push((family.nodes.shifted(frame.offset(Slot::Single(at))), outdated));
            }
        }
        for (at, child) in children(&frame.tree) {
            let has_other_variable = || self.changed(child.id).any(|it| matches!(it, Owner::Variable(_)));
            if self.is_renumbered(child.id) {
                reached.push((family.column(Owner::Call(at)), |_| Fate::Forgotten));
            } else if frame.is_hypothetical() && has_other_variable() {
                reached.push((family.column(Owner::Call(at)), outdated));
            }
        }
        // A module instance evaluates what its call says.
        if let Origin::Call { caller, call, .. } = &frame.origin
            && self.modules.get(&caller.tree.id).is_some_and(|it| it.changed.contains(&Owner::Call(*call)))
        {
            let variables = 0..frame.outline().variables.len() as u32;
            reached.extend(variables.map(|at| (family.column(Owner::Variable(at)), outdated as _)));
            reached.push((family.nodes, without_provider_keys));
        }
    }

    /// Whether a group is the hypothetical instance of a module that is renumbered.
    pub fn renumbers(&self, group: &Group) -> bool {
        let frame = group.family().and_then(|family| family.frames().first());
        frame.is_some_and(|frame| self.is_renumbered(frame.tree.id))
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
