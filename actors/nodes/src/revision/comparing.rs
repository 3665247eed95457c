//! Holds a loaded configuration against the one before it.

use std::sync::Arc;

use nigari_model::{BoundCall, Edits, Given, ModuleTree, Outline, Owner, Phase, Problem};

use super::{Differences, Revision, onlookers};
use crate::Loaded;

impl Loaded {
    /// Goes on with the nodes of `earlier`, which must have had the same options, and tells what has changed for
    /// them. `None` if that cannot be bounded, so that all have to run again.
    pub fn inherit(&mut self, earlier: &Loaded) -> Option<Revision> {
        self.can_inherit().then_some(())?;
        let mut revision = Revision::default();
        revision.compare_providers(self, earlier);
        let mut comparison = Comparison { old: earlier, new: self, revision, callers: Vec::new() };
        comparison.modules(&earlier.root.tree, &self.root.tree)?;
        comparison.inputs();

        let mut revision = comparison.revision;
        let kept = revision.modules.len();
        revision.has_other_modules = kept != self.modules.len() || kept != earlier.modules.len();
        revision.has_other_code |= revision.has_other_modules;
        revision.add_imports(self);
        revision.compare_addresses(self, earlier);
        self.is_revised = true;
        Some(revision)
    }

    /// In apply, impure functions and the files that are written hold for one evaluation. With targets, a host's
    /// call may ask about any node, and none may be called that the targets turn out not to need.
    pub fn can_inherit(&self) -> bool {
        let environment = &self.environment;
        let host_may_ask =
            || self.hosts.has_glue || environment.functions.values().any(|it| it.body.is_none());
        environment.phase != Phase::Apply && (environment.targets.is_empty() || !host_may_ask())
    }
}

/// A walk down the two trees of modules.
pub(super) struct Comparison<'a> {
    pub old: &'a Loaded,
    pub new: &'a Loaded,
    pub revision: Revision,
    /// The edits of the modules above the present one, the nearest last.
    pub callers: Vec<Edits>,
}

impl Comparison<'_> {
    /// `None` if the one is no version of the other.
    fn modules(&mut self, old: &ModuleTree, new: &ModuleTree) -> Option<()> {
        (old.directory == new.directory).then_some(())?;
        let is_same = Arc::ptr_eq(&old.module, &new.module);
        let mut edits = if is_same { Edits::default() } else { new.module.edits_since(&*old.module)? };
        self.revision.shifted.extend(&edits.shifted);
        self.provider_uses(old, new, &mut edits);
        edits = self.calls(old, new, edits);
        onlookers::add(&*new.module, &mut edits);

        let has_other_outputs = outputs(old) != outputs(new);
        let has_other_clashes = !self.has_same_clashes(old, new);
        let revision = &mut self.revision;
        revision.has_other_code |= !is_same
            || has_other_outputs
            || has_other_clashes
            || edits.kept.is_some()
            || !edits.changed.is_empty()
            || (old.id, &old.evaluated_sources) != (new.id, &new.evaluated_sources);
        revision.modules.insert(new.id, Differences { edits, has_other_outputs, has_other_clashes });
        revision.successors.insert(old.id, new.id);
        revision.by_address.insert(self.new.modules[&new.id].address.clone(), new.id);
        Some(())
    }

    fn calls(&mut self, old: &ModuleTree, new: &ModuleTree, mut edits: Edits) -> Edits {
        // A part of a block warns of a deprecated output only if no other part names it.
        if new
            .calls
            .iter()
            .any(|it| matches!(it, BoundCall::Loaded { child, .. } if !child.deprecated_outputs.is_empty()))
        {
            edits.changed.extend(edits.in_part.keys());
        }
        let mut read_otherwise = Vec::new();
        for (call, bound) in (0..).zip(&new.calls) {
            let owner = Owner::Call(call);
            let Some(Owner::Call(was)) = edits.earlier(owner) else { continue };
            let stays = match (&old.calls[was as usize], bound) {
                (BoundCall::Missing { is_error: one }, BoundCall::Missing { is_error: other }) => {
                    one == other
                }
                (BoundCall::Loaded { child: known, .. }, BoundCall::Loaded { child, .. }) => {
                    self.callers.push(edits);
                    let stays = self.modules(known, child).is_some();
                    edits = self.callers.pop().unwrap_or_default();
                    if let Some(inside) = self.revision.modules.get(&child.id) {
                        let has_other_names = inside.edits.kept.is_some();
                        // The call tells the module's size and its outputs.
                        if has_other_names || inside.has_other_outputs {
                            edits.in_part.entry(owner).or_default();
                        }
                        // A read that waits for a module waits for each of its variables.
                        let is_read_otherwise =
                            inside.has_other_outputs || has_other_names && self.new.hosts.has_glue;
                        read_otherwise.extend(is_read_otherwise.then_some(owner));
                    }
                    stays
                }
                _ => false,
            };
            if !stays {
                renew(owner, new.module.outline(), &mut edits);
                read_otherwise.push(owner);
            }
        }
        onlookers::add_readers(&read_otherwise, &*new.module, &mut edits);
        edits
    }

    fn has_same_clashes(&mut self, old: &ModuleTree, new: &ModuleTree) -> bool {
        let placeless = |problem: &Problem| Problem { span: None, ..problem.clone() };
        old.clashes.len() == new.clashes.len()
            && old.clashes.iter().zip(&new.clashes).all(|(old, new)| {
                (&old.path, placeless(&old.problem)) == (&new.path, placeless(&new.problem))
                    && self.revision.compare_places(old.problem.span, new.problem.span)
            })
    }

    fn inputs(&mut self) {
        let Some(mut root) = self.revision.modules.remove(&self.new.root.tree.id) else { return };
        for (given, at) in self.new.inputs.iter().zip(0..) {
            let Some(Owner::Variable(was)) = root.edits.earlier(Owner::Variable(at)) else { continue };
            let is_same = match (&self.old.inputs[was as usize], given) {
                (Given::Nothing, Given::Nothing) | (Given::Anything, Given::Anything) => true,
                (Given::Value(one, was_at), Given::Value(other, is_at)) => {
                    one.is_identical(other) && self.revision.compare_places(*was_at, *is_at)
                }
                _ => false,
            };
            root.edits.changed.extend((!is_same).then_some(Owner::Variable(at)));
        }
        self.revision.modules.insert(self.new.root.tree.id, root);
    }
}

/// All that a caller knows of a module's outputs without asking them.
fn outputs(tree: &ModuleTree) -> impl PartialEq {
    let outline = tree.module.outline();
    (&outline.output_names, outline.skipped.is_empty(), &tree.deprecated_outputs)
}

/// Takes a declaration for a new one, so that it keeps none of its nodes.
pub(super) fn renew(owner: Owner, outline: &Outline, edits: &mut Edits) {
    edits.kept.get_or_insert_with(|| outline.owners().map(|it| (it, it)).collect()).remove(&owner);
    edits.has_other_checks = true;
}
